#include <filesystem>

#include "core/adapter/mixlist.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/porting/lint/option_faults.h"

namespace npuwb::lint {
namespace {

constexpr std::uint64_t largestMixlistFile = 1 << 20;

/// All that is wrong with one list, as one fault.
void addMixlistFault(const Json& mixlist, Node place, const Message& origin, std::vector<OptionFault>& faults) {
    constexpr std::size_t mostShown = 8;
    std::vector<Message> parts = {origin};
    Level level = Level::Info;
    if (const Message why = whyMixlistIsRefused(mixlist); !why.empty()) {
        parts.push_back(why);
        level = Level::Error;
    } else {
        std::vector<MixlistWarning> warnings = mixlistWarnings(mixlist);
        std::ranges::stable_partition(warnings, &MixlistWarning::isCertain);
        for (const MixlistWarning& warning : std::span(warnings).first(std::min(warnings.size(), mostShown))) {
            parts.push_back(warning.text);
            level = warning.isCertain ? Level::Warning : level;
        }
        if (warnings.size() > mostShown) {
            parts.push_back(msg("… and {} more.", warnings.size() - mostShown));
        }
    }
    if (parts.size() > 1) {
        faults.push_back({.rule = mixlistRule, .place = place, .message = joinMessages(parts), .level = level});
    }
}

/// The texts that are written out in an expression, in their order.
std::vector<std::string> textsWithin(Node expression) {
    std::vector<std::string> texts;
    for (const Node string : expression.all("string")) {
        if (const std::optional<TextRange> content = plainContentOf(string)) {
            texts.emplace_back(
                string.text().substr(content->begin - string.range().begin, content->end - content->begin));
        }
    }
    return texts;
}

/// For a path that is built at run time, its literal end.
std::string writtenPathOf(const OptionUse& use) {
    if (const std::string* text = use.literal.text()) {
        return *text;
    }
    const std::string path = use.value ? join(textsWithin(use.value), "/") : "";
    return path.substr(std::min(path.find_first_not_of('/'), path.size()));
}

/// The script may be started in its own folder or in any folder above it. Nothing outside the source folder is read.
std::optional<std::string> findMixlistFile(const std::string& project, const std::string& script,
                                           const std::string& written) {
    for (std::filesystem::path folder = script; folder.has_relative_path();) {
        folder = folder.parent_path();
        const std::string path = project / folder / written;
        std::error_code ignored;
        if (std::filesystem::is_regular_file(path, ignored) && liesWithin(realPath(path), realPath(project)) &&
            stampOf(path).size <= largestMixlistFile) {
            return path;
        }
    }
    return std::nullopt;
}

}  // namespace

void findMixlistFileFaults(const OptionSet& set, const std::string& project, const std::string& script,
                           std::vector<OptionFault>& faults) {
    for (const OptionUse& use : set.uses) {
        if (project.empty() || use.option == nullptr || use.option->key != "modify_mixlist") {
            continue;
        }
        const std::string written = writtenPathOf(use);
        if (const std::optional<std::string> path = findMixlistFile(project, script, written)) {
            try {
                addMixlistFault(readMixlist(*path), use.place(), msg("In {}:", written), faults);
            } catch (const Error& error) {
                faults.push_back(
                    {.rule = mixlistRule, .place = use.place(), .message = error.message(), .level = Level::Error});
            }
        }
    }
}

void findMixlistLiteralFaults(Node module, std::vector<OptionFault>& faults) {
    if (!contains(module.text(), "-list")) {
        return;
    }
    const auto keyOf = [](Node pair) { return join(textsWithin(pair.field("key")), ""); };
    std::map<Node, Json> mixlists;
    for (const Node part : module.all("pair")) {
        const Node list = part.parent().parent();
        if (list.is("pair") && part.field("value").is("list") && isAnyOf(keyOf(part), {"to-add", "to-remove"}) &&
            isAnyOf(keyOf(list), {"black-list", "white-list", "gray-list"})) {
            mixlists[list.parent()][keyOf(list)][keyOf(part)] = textsWithin(part.field("value"));
        }
    }
    for (const auto& [place, mixlist] : mixlists) {
        addMixlistFault(mixlist, place, {}, faults);
    }
}

}  // namespace npuwb::lint
