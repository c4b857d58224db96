#include "core/porting/review.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/base/strings.h"

namespace npuwb {
namespace {

std::string importStatement(const std::string& module, const std::vector<std::string>& names) {
    constexpr std::size_t longestLine = 100;
    const std::string start = "from " + module + " import ";
    const std::string line = start + join(names, ", ");
    return line.size() <= longestLine || names.size() == 1 ? line
                                                           : start + "(\n" + "\t" + join(names, ",\n\t") + ",\n)";
}

/// A tab in the statements stands for the file's own unit of indentation.
std::string inFileStyle(std::string_view statements, const SourceText& source, std::size_t offset) {
    const std::string& text = source.text();
    const std::string_view unit = contains(text, "\n\t") && !contains(text, "\n    ") ? "\t" : "    ";
    std::string styled;
    for (const char c : statements) {
        styled += c == '\n' ? source.newlineAt(offset) : c == '\t' ? unit : std::string_view(&c, 1);
    }
    return styled;
}

std::string headerText(const PortedFile& file, const std::set<HeaderLine>& lines) {
    std::string text;
    for (auto line = lines.begin(); line != lines.end();) {
        if (line->module.empty()) {
            const auto importsFromIt = [&](const HeaderLine& other) {
                return line->text == "import " + other.module || other.text.starts_with(line->text + " as ");
            };
            text += line->stage == HeaderLine::Stage::Names && std::ranges::any_of(lines, importsFromIt)
                        ? ""
                        : line->text + "\n";
            ++line;
            continue;
        }
        const std::string& module = line->module;
        std::vector<std::string> names;
        for (; line != lines.end() && line->module == module; ++line) {
            names.push_back(line->text);
        }
        text += importStatement(module, names) + "\n";
    }
    const bool followsUnfinishedLine = file.source.lineStart(file.headerOffset) != file.headerOffset;
    return inFileStyle(followsUnfinishedLine && !text.empty() ? "\n" + text.substr(0, text.size() - 1) : text,
                       file.source, file.headerOffset);
}

}  // namespace

std::vector<bool> appliedFixes(const PortResult& result, const PortedFile& file, const Decisions& decisions) {
    std::vector<bool> applied;
    for (const Fix& fix : file.fixes) {
        const auto decision = decisions.find(fix.id);
        // A port leaves code that was ported by hand alone, so it only offers the lint's fixes.
        const bool byDefault = (fix.rule->kind == RuleClass::Safe || !result.request.safeOnly) &&
                               (!fix.rule->isLint || result.request.lintOnly);
        applied.push_back(!fix.followsOthers &&
                          (decision == decisions.end() ? byDefault : decision->second == FixDecision::Accepted));
    }
    const auto isApplied = [&](std::size_t index) -> bool { return applied[index]; };
    for (bool changed = true; std::exchange(changed, false);) {
        for (std::size_t index = 0; index < applied.size(); ++index) {
            if (applied[index] && !std::ranges::all_of(file.fixes[index].onlyWith, isApplied)) {
                applied[index] = false;
                changed = true;
            }
        }
    }
    for (std::size_t index = 0; index < applied.size(); ++index) {
        for (const std::size_t needed : file.fixes[index].needs) {
            applied[needed] = applied[needed] || applied[index];
        }
    }
    return applied;
}

bool isUnreviewed(const Fix& fix, const Decisions& decisions) {
    return fix.rule->kind == RuleClass::Review && !fix.rule->isLint && !fix.followsOthers &&
           !decisions.contains(fix.id);
}

std::vector<TextEdit> editsOf(const PortedFile& file, const std::vector<bool>& applied) {
    std::set<HeaderLine> header;
    std::vector<TextEdit> edits(1);
    for (std::size_t index = 0; index < file.fixes.size(); ++index) {
        if (!applied[index]) {
            continue;
        }
        header.insert(file.fixes[index].header.begin(), file.fixes[index].header.end());
        edits.insert(edits.end(), file.fixes[index].edits.begin(), file.fixes[index].edits.end());
    }
    edits.front() = {{file.headerOffset, file.headerOffset}, headerText(file, header)};
    return edits;
}

PortedText portedText(const PortedFile& file, const std::vector<bool>& applied) {
    EditedText edited = applyEdits(file.source.text(), editsOf(file, applied));

    PortedText ported{std::move(edited.text), std::vector<std::vector<TextRange>>(file.fixes.size())};
    for (std::size_t index = 0, next = 1; index < file.fixes.size(); ++index) {
        if (!applied[index]) {
            continue;
        }
        if (file.fixes[index].edits.empty()) {
            ported.written[index].push_back(edited.placed.front());
        }
        for (std::size_t i = 0; i < file.fixes[index].edits.size(); ++i) {
            ported.written[index].push_back(edited.placed[next++]);
        }
    }
    return ported;
}

PortCounts countPort(const PortResult& result, const Decisions& decisions) {
    PortCounts counts;
    const auto countFindings = [&](const std::vector<Finding>& findings) {
        for (const Finding& finding : findings) {
            ++counts.findings.at(static_cast<std::size_t>(finding.level));
        }
    };
    countFindings(result.findings);
    for (const PortedFile& file : result.files) {
        const std::vector<bool> applied = appliedFixes(result, file, decisions);
        counts.filesAnalysed += file.isNew ? 0 : 1;
        counts.filesChanged += isAmong(true, applied) ? 1 : 0;
        counts.lines += file.source.lineCount();
        countFindings(file.findings);
        for (std::size_t index = 0; index < applied.size(); ++index) {
            const Fix& fix = file.fixes[index];
            ++(!applied[index]                     ? counts.notApplied
               : fix.rule->kind == RuleClass::Safe ? counts.safeApplied
                                                   : counts.reviewApplied);
            counts.unreviewed += isUnreviewed(fix, decisions) ? 1 : 0;
            counts.offered += fix.rule->isLint && !applied[index] && !decisions.contains(fix.id) ? 1 : 0;
            counts.findings.at(static_cast<std::size_t>(fix.finding.level)) +=
                fix.rule->isLint && !applied[index] ? 1 : 0;
        }
    }
    return counts;
}

}  // namespace npuwb
