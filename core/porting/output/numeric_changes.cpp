#include "core/porting/output/numeric_changes.h"

#include <fmt/core.h>

#include <array>
#include <map>
#include <set>

#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/io/bytes.h"
#include "core/io/files.h"
#include "core/porting/kept_operators.h"
#include "core/source/line_diff.h"

namespace npuwb {
namespace {

using RulesByLine = std::map<std::size_t, std::set<std::string>>;

/// Many rules write precision settings, into a session's config or the global options. So they are recognised by the
/// line's text, and not by the rule.
bool setsPrecision(std::string_view line) {
    constexpr std::array words = {"precision_mode",   "npu_precision",  "modify_mixlist",
                                  "customize_dtypes", "implmode",       "fusion_switch_file",
                                  "keep_dtype",       "HF32_EXECUTION", "tensor_float_32"};
    return std::ranges::any_of(words, [&](const char* word) { return contains(line, word); });
}

/// One file, from its source through the port's fixes to the text that is run.
class NumericDiff {
public:
    NumericDiff(const PortedFile& file, const std::vector<bool>& applied, const std::string& finalText)
        : file_(file), whole_(diffLines(file.source.text(), finalText)) {
        const PortedText fixed = portedText(file, applied);
        const LineDiff byPort = diffLines(file.source.text(), fixed.text);
        RulesByLine ofFixed;
        for (std::size_t index = 0; index < file.fixes.size(); ++index) {
            if (applied[index]) {
                noteHelpers(file.fixes[index]);
            }
            if (applied[index] && altersNumerics(*file.fixes[index].rule)) {
                noteFix(file.fixes[index], fixed.written[index], byPort, ofFixed);
            }
        }
        std::map<std::size_t, std::size_t> sourceLineOf;
        for (const DiffRow& row : byPort.rows) {
            sourceLineOf[row.after] = row.before;
        }
        std::size_t lastAfter = 0;
        for (const DiffRow& row : diffLines(fixed.text, finalText).rows) {
            lastAfter = std::max(lastAfter, row.after);
            if (!row.isChanged) {
                ofAfter_[row.after] = ofFixed[row.before];
            } else if (row.after != 0) {
                editedAfter_.insert(row.after);
            } else {
                removedByHand_.insert(sourceLineOf[row.before]);
                besideRemoval_.insert({lastAfter, lastAfter + 1});
            }
        }
        collect();
    }

    bool isEmpty() const { return hunks_.empty(); }

    Message causes() const {
        return joinMessages(
            {listOf({rules_.begin(), rules_.end()}), setsPrecision_ ? msg("precision settings") : Message(),
             isEdited_ ? msg("edited by hand") : Message()},
            ", ");
    }

    bool isEdited() const { return isEdited_; }

    std::vector<std::string> lines() const {
        const TextLines before = maskedLines(whole_.before);
        const TextLines after = maskedLines(whole_.after);
        std::vector<std::string> lines;
        for (const IndexRange& hunk : hunks_) {
            const std::span rows = std::span(whole_.rows).subspan(hunk.begin, hunk.size());
            lines.push_back(headerOf(hunk.begin));
            if (hunk.begin > 0) {
                lines.push_back(marked(' ', after.at(whole_.rows[hunk.begin - 1].after)));
            }
            for (const DiffRow& row : rows) {
                if (row.before != 0) {
                    lines.push_back(marked('-', before.at(row.before)));
                }
            }
            addNewLines(rows, after, lines);
        }
        return lines;
    }

private:
    /// Masks the whole text at once, because a secret may span several lines and a diff shows only some of them.
    static TextLines maskedLines(const TextLines& lines) {
        std::string text;
        for (std::size_t line = 1; line <= lines.count(); ++line) {
            text.append(lines.at(line)).push_back('\n');
        }
        const LineDiff masking = diffLines(text, maskSecrets(text));
        std::string masked;
        for (const DiffRow& row : masking.rows) {
            if (row.before != 0) {
                masked.append(row.after == 0 ? secretMask : masking.after.at(row.after)).push_back('\n');
            }
        }
        return TextLines(masked);
    }

    static std::string marked(char mark, std::string_view line) {
        constexpr std::size_t longest = 240;
        return mark + displayable(wholeCharacters(line, longest)) + (line.size() > longest ? "…" : "");
    }

    std::string headerOf(std::size_t row) const {
        const DiffRow above = row == 0 ? DiffRow{1, 1} : whole_.rows[row - 1];
        const std::size_t cell = file_.source.cellOf(above.before + (row == 0 ? 0 : 1)).first;
        return cell != 0 ? fmt::format("@@ cell {} @@", cell) : fmt::format("@@ -{} +{} @@", above.before, above.after);
    }

    void noteFix(const Fix& fix, const std::vector<TextRange>& written, const LineDiff& byPort, RulesByLine& ofFixed) {
        const auto note = [&](const TextLines& lines, const TextRange& range, RulesByLine& rules) {
            for (std::size_t line = lines.lineOf(range.begin); !range.empty() && line <= lines.lineOf(range.end - 1);
                 ++line) {
                rules[line].insert(fix.rule->id);
            }
        };
        for (const TextEdit& edit : fix.edits) {
            note(byPort.before, edit.range, ofBefore_);
        }
        for (const TextRange& range : written) {
            note(byPort.after, range, ofFixed);
        }
    }

    /// The helper functions that a fix calls are in the header that all fixes share.
    void noteHelpers(const Fix& fix) {
        for (const HeaderLine& line : fix.header) {
            if (line.stage == HeaderLine::Stage::Helpers) {
                const std::vector<std::string_view> lines = split(trimmed(line.text), '\n');
                const std::string start(trimmed(lines.front()));
                helperLengths_[start] = lines.size();
                if (altersNumerics(*fix.rule)) {
                    helperRules_[start].insert(fix.rule->id);
                }
            }
        }
    }

    /// The lines of a helper that starts here, if it is as the port wrote it and sets no precision. Otherwise 0.
    std::size_t foldableLengthAt(std::size_t first) const {
        const auto helper = helperLengths_.find(std::string(trimmed(whole_.after.at(first))));
        if (helper == helperLengths_.end() || first + helper->second > whole_.after.count() + 1) {
            return 0;
        }
        for (std::size_t line = first; line < first + helper->second; ++line) {
            if (editedAfter_.contains(line) || besideRemoval_.contains(line) || setsPrecision(whole_.after.at(line))) {
                return 0;
            }
        }
        return helper->second;
    }

    void addNewLines(std::span<const DiffRow> rows, const TextLines& after, std::vector<std::string>& lines) const {
        std::size_t foldedUntil = 0;
        for (const DiffRow& row : rows) {
            if (row.after == 0 || row.after < foldedUntil || trimmed(after.at(row.after)).empty()) {
                continue;
            }
            lines.push_back(marked('+', after.at(row.after)));
            if (const std::size_t length = foldableLengthAt(row.after); length > 2) {
                lines.emplace_back("+    ...");
                foldedUntil = row.after + length;
            }
        }
    }

    bool isCode(std::string_view line) const {
        const std::string_view code = trimmed(line);
        return !code.empty() && !code.starts_with(file_.language == SourceLanguage::Cpp ? "//" : "#");
    }

    /// Notes why the row is shown, if it is.
    bool takeRow(const DiffRow& row) {
        const std::string_view before = row.before == 0 ? "" : whole_.before.at(row.before);
        const std::string_view after = row.after == 0 ? "" : whole_.after.at(row.after);
        if (!isCode(before) && !isCode(after)) {
            return false;
        }
        std::set<std::string> rules = ofBefore_[row.before];
        for (const auto* more : {&ofAfter_[row.after], &helperRules_[std::string(trimmed(after))]}) {
            rules.insert(more->begin(), more->end());
        }
        const bool isEdited = editedAfter_.contains(row.after) ||
                              (row.before == 0 && besideRemoval_.contains(row.after)) ||
                              (row.before != 0 && removedByHand_.contains(row.before));
        const bool isSetting = rules.empty() && (setsPrecision(before) || setsPrecision(after));
        rules_.insert(rules.begin(), rules.end());
        isEdited_ |= isEdited;
        setsPrecision_ |= isSetting;
        return isEdited || isSetting || !rules.empty();
    }

    /// A run of changed rows is shown whole, or not at all.
    void collect() {
        for (std::size_t first = 0; first < whole_.rows.size(); ++first) {
            std::size_t end = first;
            bool isShown = false;
            for (; end < whole_.rows.size() && whole_.rows[end].isChanged; ++end) {
                isShown |= takeRow(whole_.rows[end]);
            }
            hunks_.insert(hunks_.end(), isShown ? 1 : 0, IndexRange{first, end});
            first = end;
        }
    }

    const PortedFile& file_;
    LineDiff whole_;
    RulesByLine ofBefore_;
    RulesByLine ofAfter_;
    std::map<std::string, std::set<std::string>> helperRules_;
    std::map<std::string, std::size_t> helperLengths_;
    std::set<std::size_t> editedAfter_;
    std::set<std::size_t> besideRemoval_;
    std::set<std::size_t> removedByHand_;
    std::vector<IndexRange> hunks_;
    std::set<std::string> rules_;
    bool setsPrecision_ = false;
    bool isEdited_ = false;
};

/// Nothing for a file that is missing or is no text.
std::optional<SourceText> sourceIn(const std::string& folder, const std::string& path, const Job& job) try {
    const std::string bytes = readFile(folder + "/" + path);
    return isNotebookPath(path) ? SourceText::decodeNotebook(bytes) : SourceText::decode(bytes, job.encoding);
} catch (const Error&) {
    return std::nullopt;
}

class NumericChangeWriter {
public:
    void add(const PortedFile& file, const std::vector<bool>& applied, const std::string& finalText) {
        constexpr std::size_t mostFiles = 20;
        constexpr std::size_t mostLines = 90;
        if (finalText == file.source.text()) {
            return;
        }
        const NumericDiff diff(file, applied, finalText);
        if (diff.isEmpty()) {
            return;
        }
        if (file.isNew && file.path == keepModuleName && !diff.isEdited()) {
            blocks_.emplace_back(Paragraph{
                msg("NPU Workbench adds the module {}. It marks the operators that stay in float32.", file.path)});
        } else if (shown_++ >= mostFiles) {
            notShown_.push_back(file.path);
        } else {
            std::vector<std::string> lines = diff.lines();
            const std::size_t count = lines.size();
            lines.resize(std::min(count, mostLines));
            blocks_.emplace_back(Code{msg("{}: {}", file.path, diff.causes()), join(lines, "\n"), true});
            if (count > mostLines) {
                blocks_.emplace_back(
                    Paragraph{msg("The diff of {} has {} more lines.", file.path, formatCount(count - mostLines)),
                              Tone::Warning});
            }
        }
    }

    Blocks finish() && {
        if (!notShown_.empty()) {
            blocks_.emplace_back(Paragraph{
                msg("These files also have changes of this kind: {}.", listOf(notShown_, 100)), Tone::Warning});
        }
        if (blocks_.empty()) {
            blocks_.emplace_back(Paragraph{msg("The port changes no line that is known to affect numerical results.")});
        }
        return std::move(blocks_);
    }

private:
    Blocks blocks_;
    std::size_t shown_ = 0;
    std::vector<std::string> notShown_;
};

}  // namespace

bool altersNumerics(const Rule& rule) {
    return rule.effect != Effect::None || contains(rule.id, "loss-scale") || rule.id.starts_with("cudnn-") ||
           isAnyOf(rule.id, {"precision-mode", "keep-dtype", "strategy-optimizer", "grappler-options"});
}

Blocks numericChanges(const PortResult& port, const Decisions& decisions, const PortedTree* tree, const Job& job) {
    const bool isWritten = tree != nullptr && tree->failure.empty();
    NumericChangeWriter writer;
    std::set<std::string_view> known;
    for (const PortedFile& file : port.files) {
        job.throwIfCancelled();
        if (!file.isNew && file.source.text().empty()) {
            continue;
        }
        known.insert(file.path);
        const std::vector<bool> applied = appliedFixes(port, file, decisions);
        if (!isWritten) {
            writer.add(file, applied, reviewedText(port, file, decisions).text);
        } else if (const std::optional<SourceText> written = sourceIn(tree->folder, file.path, job)) {
            writer.add(file, applied, written->text());
        }
    }
    for (const PortedFile& added : isWritten ? std::span(tree->analysis.files) : std::span<const PortedFile>()) {
        if (!known.contains(added.path) && !added.isNew && !added.source.text().empty()) {
            writer.add({.path = added.path,
                        .language = added.language,
                        .source = sourceIn(port.request.input, added.path, job).value_or(SourceText())},
                       {}, added.source.text());
        }
    }
    Blocks blocks = std::move(writer).finish();
    blocks.insert(
        blocks.begin(),
        Paragraph{
            joinMessages({isWritten
                              ? msg("The diff is from the source code to the current contents of the ported folder {}.",
                                    fileName(tree->folder))
                              : msg("The diff is from the source code to the code that the port would write."),
                          msg("Every hand edit of code is shown, because its effect is not known. Data files and "
                              "settings files are not compared."),
                          msg("Three dots replace the body of a function that the port added.")}),
            Tone::Muted});
    return blocks;
}

}  // namespace npuwb
