#include "core/porting/dependency_files.h"

#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/porting/project_tree.h"

namespace npuwb {
namespace {

bool isRequirementList(std::string_view path) {
    return isAnyOf(fileExtension(path), {".txt", ".in", ".pip"}) &&
           (contains(lowerCase(fileName(path)), "requirement") || fileName(parentFolder(path)) == "requirements");
}

/// Normalises the name as pip does, and removes the line's comment.
std::string normalised(std::string_view line) {
    std::string text = lowerCase(line.substr(0, line.find('#')));
    std::ranges::replace(text, '_', '-');
    return text;
}

}  // namespace

bool isDependencyFile(std::string_view path) {
    const std::string name = lowerCase(fileName(path));
    const bool isCondaFile =
        isAnyOf(fileExtension(path), {".yml", ".yaml"}) && (contains(name, "environment") || contains(name, "conda"));
    return isRequirementList(path) || isCondaFile || name.starts_with("dockerfile") ||
           isAnyOf(name, {"setup.py", "setup.cfg", "pyproject.toml", "pipfile"});
}

std::optional<int> pinnedTensorFlow(std::string_view text) {
    for (const std::string_view line : split(text, '\n')) {
        const std::string entry = normalised(line);
        const std::vector<std::string> words = wordsOf(entry);
        const auto name = std::ranges::find(words, "tensorflow");
        const auto version =
            name == words.end() ? name : name + (name + 1 != words.end() && isAnyOf(name[1], {"gpu", "cpu"}) ? 2 : 1);
        if (version == words.end() || !isAnyOf(*version, {"1", "2"})) {
            continue;
        }
        // ">= 1.11" allows both major versions.
        if (contains(entry, "<2") || contains(entry, "< 2")) {
            return 1;
        }
        if (*version == "2" || !contains(entry, ">")) {
            return parseInteger<int>(*version);
        }
    }
    return std::nullopt;
}

void portDependencies(PortedFile& file, const ProjectSettings& settings) {
    constexpr std::string_view gpuPackage = "tensorflow-gpu";
    const SourceText& source = file.source;
    for (std::size_t start = 0; start < source.text().size() && settings.isOn("gpu-dependency");
         start = source.nextLineStart(start)) {
        const std::string line =
            normalised(std::string_view(source.text()).substr(start, source.lineEnd(start) - start));
        const std::size_t name = line.find(gpuPackage);
        if (name == std::string::npos || line[name + gpuPackage.size()] == '-') {
            continue;
        }
        // A hash or an address belongs to the old package, so such a line is left to the user.
        if (!isRequirementList(file.path) || !trimmed(line).starts_with(gpuPackage) ||
            line.find_first_of("\\@") != std::string::npos || contains(line, "--hash")) {
            file.findings.push_back(
                makeFinding("gpu-dependency", file.path, source.lineOf(start), msg("{} is required here", gpuPackage)));
            continue;
        }
        const std::string replacement = settings.target == Target::Tf1 ? "tensorflow==1.15.0" : "tensorflow==2.6.5";
        const TextRange requirement{start + name,
                                    start + name + trimmed(std::string_view(line).substr(0, line.find(';'))).size()};
        file.fixes.push_back(
            makeFix(ruleById("gpu-dependency"), file, requirement, msg("Require {} instead", replacement)));
        file.fixes.back().edits = {{requirement, replacement}};
    }
}

}  // namespace npuwb
