#include "core/porting/kept_operators.h"

#include <set>

#include "core/base/error.h"
#include "core/base/resources.h"
#include "core/base/strings.h"
#include "core/porting/fix_builder.h"
#include "core/porting/fix_settling.h"
#include "core/porting/project_tree.h"

namespace npuwb {
namespace {

std::string_view keepModuleText() {
    return resource(std::string("python/") + keepModuleName);
}

std::string textIfReadable(const std::string& path) try { return readFile(path); } catch (const Error&) {
    // The file is then treated as the user's own file, and a finding reports that.
    return {};
}

bool hasInTree(const PortResult& result, const char* path) {
    return std::ranges::count(result.tree, path, &TreeEntry::path) > 0;
}

void addWholeFile(PortResult& result, PortedFile file, std::string_view rule, Message change, std::string text) {
    const TextRange all{0, file.source.text().size()};
    file.fixes.push_back(makeFix(ruleById(rule), file, all, std::move(change)));
    file.fixes.back().edits = {{all, std::move(text), 1}};
    finishFile(file);
    const auto place = std::ranges::lower_bound(result.files, file.path, {}, &PortedFile::path);
    result.files.insert(place, std::move(file));
}

void replaceKeepList(PortResult& result) {
    const std::string path = result.request.input + "/" + keepListName;
    const FileStamp stamp = stampOf(path);
    const std::string old = readFile(path);
    const std::string text = keepListText(result.request.kept);
    if (namesInKeepList(old) != namesInKeepList(text)) {
        addWholeFile(result,
                     {.path = keepListName,
                      .language = SourceLanguage::Other,
                      .source = SourceText::decode(old),
                      .stamp = stamp},
                     "keep-dtype-list", msg("Replace the list of operators that stay in float32"), text);
    }
}

}  // namespace

std::string keepListText(const std::vector<std::string>& names) {
    return std::string(trimmed(toText({{"kept", names}}))) + "\n";
}

std::optional<std::vector<std::string>> namesInKeepList(std::string_view text) {
    const Json json = Json::parse(text, nullptr, false);
    if (!json.is_object() || !json.contains("kept") || !json.at("kept").is_array()) {
        return std::nullopt;
    }
    std::set<std::string> names;
    for (const Json& name : json.at("kept")) {
        if (!name.is_string()) {
            return std::nullopt;
        }
        names.insert(name.get<std::string>());
    }
    return std::vector(names.begin(), names.end());
}

bool isKeepModule(const std::string& path) {
    const std::string_view firstLine = keepModuleText().substr(0, keepModuleText().find('\n'));
    return fileName(path) == keepModuleName && contains(textIfReadable(path), firstLine);
}

std::vector<std::string> foreignKeepFiles(const PortResult& result) {
    const std::string folder = result.request.input + "/";
    std::vector<std::string> foreign;
    for (const TreeEntry& entry : result.tree) {
        // Only a regular file is safe: writing to a link would change its target, and a package of the same name would
        // hide the module.
        const bool isFile = entry.kind == TreeEntry::Kind::File;
        if ((entry.path == keepModuleName && !(isFile && isKeepModule(folder + entry.path))) ||
            (entry.path == keepListName && !(isFile && namesInKeepList(textIfReadable(folder + entry.path)))) ||
            entry.path == fileStem(keepModuleName) + "/__init__.py") {
            foreign.push_back(entry.path);
        }
    }
    return foreign;
}

bool keepsAnyOperator(const PortResult& result) {
    const PortRequest& request = result.request;
    return !request.kept.empty() ||
           (!request.isTuned && hasInTree(result, keepListName) &&
            !namesInKeepList(textIfReadable(request.input + "/" + keepListName)).value_or(Words()).empty());
}

void addKeepFiles(PortResult& result, bool replacesList) {
    const std::vector<std::string>& kept = result.request.kept;
    const auto refuse = [&](const Message& why) {
        result.findings.push_back(makeFinding("keep-dtype-manual", "", 0, why));
    };
    if (const std::vector<std::string> foreign = foreignKeepFiles(result); !foreign.empty()) {
        const bool isDamaged = foreign == Words{keepListName} && hasInTree(result, keepModuleName);
        return kept.empty() ? void()
               : isDamaged
                   ? refuse(msg("{} is not a JSON list of names, so no operator is kept in float32", keepListName))
                   : refuse(msg("Your code has its own {}, so no operator is kept in float32", listOf(foreign)));
    }
    if (hasInTree(result, keepListName) && replacesList) {
        replaceKeepList(result);
    }
    if (kept.empty()) {
        return;
    }
    if (std::ranges::none_of(result.files, &PortedFile::isEntry)) {
        return refuse(msg("No Python entry script was found, so no operator is kept in float32"));
    }
    if (!hasInTree(result, keepModuleName)) {
        addWholeFile(result, {.path = keepModuleName, .language = SourceLanguage::Other, .isNew = true}, "keep-dtype",
                     msg("Add the module that marks the operators that stay in float32"),
                     std::string(keepModuleText()));
    }
    if (!hasInTree(result, keepListName)) {
        addWholeFile(result, {.path = keepListName, .language = SourceLanguage::Other, .isNew = true}, "keep-dtype",
                     msg("Add the list of operators that stay in float32: {}", listOf(kept)), keepListText(kept));
    }
}

}  // namespace npuwb
