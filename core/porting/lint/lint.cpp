#include "core/porting/lint/lint.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/number_format.h"
#include "core/base/parallel.h"
#include "core/base/strings.h"
#include "core/porting/lint/lint_projects.h"
#include "core/porting/port.h"
#include "core/porting/project_tree.h"
#include "core/porting/review.h"
#include "core/porting/rule_context.h"

namespace npuwb {
namespace {

LintEntry lintEntryOf(const PortedFile& file, std::size_t fixIndex) {
    std::vector<bool> applied(file.fixes.size());
    applied[fixIndex] = true;
    LintEntry entry{file.fixes[fixIndex].finding};
    const SourceText& source = file.source;
    for (TextEdit& edit : editsOf(file, applied)) {
        if (!edit.range.empty() || !edit.text.empty()) {
            entry.fix.push_back({source.lineOf(edit.range.begin), columnOf(source, edit.range.begin),
                                 source.lineOf(edit.range.end), columnOf(source, edit.range.end),
                                 std::move(edit.text)});
        }
    }
    return entry;
}

void writeFixedFile(const std::string& path, const PortedFile& file, const std::vector<bool>& applied) {
    if (stampOf(path) != file.stamp) {
        throw Error(msg("The file changed while it was checked, so no fix was written. Run the command again."));
    }
    if (isLink(path)) {
        throw Error(
            msg("This is a link, so no fix was written. To fix the file that it points to, give {}.", realPath(path)));
    }
    writeFile(path, file.source.encode(portedText(file, applied).text));
}

/// Lints one source folder once. Returns whether a file was rewritten, which makes `result.entries` out of date.
bool lintOnce(const LintProject& project, const LintRequest& request, bool writes, LintResult& result, const Job& job) {
    std::vector<std::string> judged;
    for (const auto& [path, shown] : project.judged) {
        judged.push_back(path);
    }
    const PortResult analysis =
        lintFiles({.input = project.folder, .lintOnly = true, .disabledRules = request.disabledRules}, judged,
                  project.others, job);
    result.entries.clear();
    bool hasWritten = false;
    for (const PortedFile& file : analysis.files) {
        const auto add = [&](std::vector<LintEntry>& list, LintEntry entry) {
            entry.finding.file = project.judged.at(file.path);
            if (entry.finding.level >= request.lowestLevel) {
                list.push_back(std::move(entry));
            }
        };
        std::vector<bool> applied;
        for (const Fix& fix : file.fixes) {
            applied.push_back(writes && fix.finding.level >= request.lowestLevel);
        }
        if (isAmong(true, applied)) {
            try {
                writeFixedFile(project.folder + "/" + file.path, file, applied);
                hasWritten = true;
            } catch (const Error& error) {
                add(result.entries, {makeFinding("file-not-fixed", file.path, 0, error.message())});
                applied.assign(applied.size(), false);
            }
        }
        for (std::size_t index = 0; index < applied.size(); ++index) {
            add(applied[index] ? result.fixed : result.entries, lintEntryOf(file, index));
        }
        for (const Finding& finding : file.findings) {
            add(result.entries, {finding});
        }
    }
    return hasWritten;
}

void sortByPlace(std::vector<LintEntry>& entries) {
    for (LintEntry& entry : entries) {
        entry.finding.line = std::max<std::size_t>(entry.finding.line, 1);
        entry.finding.column = std::max<std::size_t>(entry.finding.column, 1);
    }
    std::ranges::stable_sort(entries, {}, [](const LintEntry& entry) {
        return std::tie(entry.finding.file, entry.finding.line, entry.finding.column, entry.finding.rule);
    });
}

Json lintEntriesJson(const std::vector<LintEntry>& entries) {
    Json list = Json::array();
    for (const auto& [finding, fix] : entries) {
        Json edits = Json::array();
        for (const LintEdit& edit : fix) {
            edits.push_back({{"line", edit.line},
                             {"column", edit.column},
                             {"end_line", edit.endLine},
                             {"end_column", edit.endColumn},
                             {"text", edit.text}});
        }
        list.push_back({{"rule", finding.rule},
                        {"file", finding.file},
                        {"line", finding.line},
                        {"column", finding.column},
                        {"level", levelId(finding.level)},
                        {"message", finding.message.text()},
                        {"fix", fix.empty() ? Json() : Json{{"edits", edits}}}});
        if (finding.cell > 0) {
            list.back().update({{"cell", finding.cell}, {"cell_line", finding.cellLine}});
        }
    }
    return list;
}

}  // namespace

std::size_t LintResult::count(Level level) const {
    return static_cast<std::size_t>(
        std::ranges::count(entries, level, [](const LintEntry& entry) { return entry.finding.level; }));
}

LintResult lintPaths(const LintRequest& request, const Job& job) {
    std::ranges::for_each(request.disabledRules, ruleById);
    LintProjects found = findLintProjects(request.paths, job);
    std::vector<LintResult> parts(found.projects.size());
    Progress progress(job, msg("Applying the rules"), parts.size());
    parallelFor(parts.size(), [&](std::size_t index) {
        // One fix may reveal the next problem: a corrected option name shows that its value is wrong.
        int roundsLeft = request.writesFixes ? 5 : 0;
        while (lintOnce(found.projects[index], request, roundsLeft > 0, parts[index],
                        parts.size() == 1 ? job : job.silent())) {
            --roundsLeft;
        }
        progress.advance(1);
    });
    LintResult result;
    for (Finding& finding : found.findings) {
        if (!request.disabledRules.contains(finding.rule)) {
            result.entries.push_back({std::move(finding)});
        }
    }
    for (std::size_t index = 0; index < parts.size(); ++index) {
        result.filesChecked += found.projects[index].judged.size();
        std::ranges::move(parts[index].entries, std::back_inserter(result.entries));
        std::ranges::move(parts[index].fixed, std::back_inserter(result.fixed));
    }
    sortByPlace(result.entries);
    sortByPlace(result.fixed);
    return result;
}

Level parseLevel(std::string_view id) {
    for (const Level level : {Level::Info, Level::Warning, Level::Error}) {
        if (id == levelId(level)) {
            return level;
        }
    }
    throw Error(msg("{} is not a level. Give --level error, warning or info.", inQuotes(id)));
}

std::string lintLine(const Finding& finding) {
    std::string line = fmt::format("{}:{}:{}: {} {} {}", finding.file, lineLabelOf(finding), finding.column,
                                   levelId(finding.level), finding.rule, finding.message.text());
    std::ranges::replace_if(
        line, [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
    return line;
}

Message lintSummary(const LintResult& result) {
    const Message files = plural(result.filesChecked, "{} file", "{} files", formatCount(result.filesChecked));
    const auto fixable = static_cast<std::size_t>(
        std::ranges::count_if(result.entries, [](const LintEntry& entry) { return !entry.fix.empty(); }));
    const std::size_t fixed = result.fixed.size();
    return joinMessages(
        {fixed > 0 ? plural(fixed, "Wrote {} fix.", "Wrote {} fixes.", formatCount(fixed)) : Message(),
         result.entries.empty()
             ? msg("Nothing to report in {}.", files)
             : msg("Checked {}. Errors: {}, warnings: {}, advice: {}.", files, formatCount(result.count(Level::Error)),
                   formatCount(result.count(Level::Warning)), formatCount(result.count(Level::Info))),
         fixable > 0 ? msg("--fix can correct {} of them.", formatCount(fixable)) : Message()});
}

Json toJson(const LintResult& result) {
    return {{"files_checked", result.filesChecked},
            {"counts",
             {{"error", result.count(Level::Error)},
              {"warning", result.count(Level::Warning)},
              {"info", result.count(Level::Info)}}},
            {"findings", lintEntriesJson(result.entries)},
            {"fixed", lintEntriesJson(result.fixed)}};
}

Options optionsOf(LintRequest& request) {
    return {{"PATH", pathValue(&request.paths), "",
             msg("Python or C++ files, one source folder, or a folder of source folders")},
            {"--fix", &request.writesFixes, "", msg("Write the fixes that are certain into the files")},
            {"--disable", &request.disabledRules, "RULE", msg("Switch a rule off")},
            {"--level", wordValue(&request.lowestLevel, "text", parseLevel, levelId), "LEVEL",
             msg("The lowest level to report: info, warning or error")}};
}

Assessment LintResult::assessment() const {
    return assessCounts(count(Level::Error), count(Level::Warning));
}

}  // namespace npuwb
