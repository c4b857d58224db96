#include "core/source/notebook.h"

#include <re2/re2.h>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/source/ipython.h"
#include "core/source/line_diff.h"

namespace npuwb {
namespace {

constexpr std::string_view cellHeading = "# In cell ";

std::string_view withoutLineEnd(std::string_view line) {
    line.remove_suffix(line.ends_with("\r\n") ? 2 : line.ends_with('\n') ? 1 : 0);
    return line;
}

std::string marginOf(const StoredCell& cell) {
    const auto first =
        std::ranges::find_if(cell.lines, [](const StoredLine& line) { return !trimmed(line.text).empty(); });
    if (first == cell.lines.end()) {
        return {};
    }
    const std::string indentation = first->text.substr(0, first->text.find_first_not_of(" \t"));
    return first->text.starts_with(">>> ") ? ">>> " : indentation;
}

std::string withoutMargin(std::string line, const std::string& margin) {
    static const RE2 prompt(R"(\A(?:>>>|\.\.\.)(?: |(\r?\n)|\z))", RE2::Latin1);
    if (margin.starts_with('>')) {
        RE2::Replace(&line, prompt, "\\1");
    } else if (line.starts_with(margin)) {
        line.erase(0, margin.size());
    }
    return line;
}

/// For each line after the edit, which one it was before, if it is unchanged.
std::vector<std::optional<std::size_t>> keptLines(const std::vector<std::string>& before,
                                                  const std::vector<std::string_view>& after) {
    std::vector<Change> changes = findChanges(std::vector<std::string_view>(before.begin(), before.end()), after);
    changes.push_back({{before.size(), before.size()}, {after.size(), after.size()}});
    std::vector<std::optional<std::size_t>> kept;
    std::size_t old = 0;
    for (const Change& change : changes) {
        while (old < change.before.begin) {
            kept.emplace_back(old++);
        }
        kept.resize(change.after.end);
        old = change.before.end;
    }
    return kept;
}

}  // namespace

Notebook::Notebook(std::string json) : json_(std::move(json)), stored_(readNotebookJson(json_)) {
    if (!otherLanguage().empty()) {
        stored_.codeCells.clear();
    }
    std::size_t codeBytes = 0;
    for (const StoredCell& cell : stored_.codeCells) {
        for (const StoredLine& line : cell.lines) {
            codeBytes += line.text.size();
            if (contains(line.text, cellHeading)) {
                const auto marks = static_cast<std::size_t>(std::ranges::count(line.text, '#'));
                headingMark_ = " " + std::string(std::max(marks, headingMark_.size()), '#');
            }
        }
    }
    if (codeBytes > limits::sourceBytes) {
        throw Error(msg("The size of its code is {}, which is over the limit of {}", formatBytes(codeBytes),
                        formatBytes(limits::sourceBytes)));
    }
    for (const StoredCell& cell : stored_.codeCells) {
        addCell(cell);
    }
}

std::string_view Notebook::otherLanguage() const {
    return contains(stored_.language, "python") ? std::string_view() : stored_.language;
}

std::string Notebook::headingOf(const StoredCell& cell) const {
    return std::string(cellHeading) + std::to_string(cell.number) + headingMark_;
}

void Notebook::addCell(const StoredCell& stored) {
    Cell& cell = cells_.emplace_back(Cell{script_.size(), marginOf(stored)});
    for (const StoredLine& line : stored.lines) {
        cell.lines.push_back(withoutMargin(line.text, cell.margin));
    }
    if (!cell.lines.empty() && !cell.lines.back().ends_with('\n')) {
        cell.lines.back() += cell.lines.front().ends_with("\r\n") ? "\r\n" : "\n";
    }
    script_ += headingOf(stored) + "\n";
    // The parser gets blanks instead of the heading, so that no rule treats it as a comment on the first statement.
    code_ += std::string(headingOf(stored).size(), ' ') + "\n";

    const std::string source = join(cell.lines, "");
    const PythonOfCell python = pythonOfCell(source);
    for (const TextRange& command : python.commands) {
        commands_.push_back({script_.size() + command.begin, script_.size() + command.end});
    }
    if (python.errorOffset) {
        syntaxErrors_.push_back(script_.size() + *python.errorOffset);
    }
    script_ += source;
    code_ += python.code;
}

std::pair<std::size_t, std::size_t> Notebook::cellAt(std::size_t offset) const {
    const auto index =
        static_cast<std::size_t>(std::ranges::upper_bound(cells_, offset, {}, &Cell::start) - cells_.begin());
    return index == 0 ? std::pair<std::size_t, std::size_t>()
                      : std::pair(stored_.codeCells[index - 1].number, cells_[index - 1].start);
}

std::vector<std::vector<std::string_view>> Notebook::linesByCell(std::string_view edited) const {
    static const RE2 anyHeading(std::string(cellHeading) + R"(\d+(.*))", RE2::Latin1);
    std::vector<std::vector<std::string_view>> cells;
    const auto nextHeading = [&] {
        return cells.size() < cells_.size() ? headingOf(stored_.codeCells[cells.size()]) : std::string();
    };
    const auto damage = [](std::string_view heading) {
        return Error(
            msg("The line {} is missing or was moved. Lines like this one mark the start of the notebook's cells. Keep "
                "them unchanged, and put no code above the first one.",
                inQuotes(heading)));
    };
    while (!edited.empty()) {
        const std::string_view line = edited.substr(0, std::min(edited.find('\n'), edited.size() - 1) + 1);
        edited.remove_prefix(line.size());
        const std::string words(trimmed(line));
        if (std::string mark; RE2::FullMatch(words, anyHeading, &mark) && mark == headingMark_) {
            if (words != nextHeading()) {
                throw damage(nextHeading().empty() ? words : nextHeading());
            }
            cells.emplace_back();
        } else if (!cells.empty()) {
            cells.back().push_back(line);
        } else if (!words.empty()) {
            throw damage(nextHeading());
        }
    }
    if (cells.size() < cells_.size()) {
        throw damage(nextHeading());
    }
    return cells;
}

TextEdit Notebook::editOf(std::size_t index, const std::vector<std::string_view>& lines) const {
    const StoredCell& cell = stored_.codeCells[index];
    const std::vector<StoredLine>& old = cell.lines;
    const auto bytes = [&](std::size_t begin, std::size_t end) { return json_.substr(begin, end - begin); };
    const bool isList = json_[cell.value.begin] == '[';
    const std::string indentation =
        isList ? bytes(cell.value.begin + 1, json_.find_first_not_of(" \t\r\n", cell.value.begin + 1)) : "";
    const std::string usualGap = !isList          ? ""
                                 : old.size() > 1 ? bytes(old[0].stored.end, old[1].stored.begin)
                                                  : "\"," + indentation + "\"";
    const bool endsOpen = old.empty() || !old.back().text.ends_with('\n');

    const std::vector<std::optional<std::size_t>> kept = keptLines(cells_[index].lines, lines);
    std::string text;
    for (std::size_t line = 0; line < lines.size(); ++line) {
        const std::optional<std::size_t> was = kept[line];
        if (line > 0) {
            const bool followsSame = was && *was > 0 && kept[line - 1] == *was - 1;
            text += followsSame ? bytes(old[*was - 1].stored.end, old[*was].stored.begin) : usualGap;
        }
        const bool isOpen = endsOpen && line + 1 == lines.size();
        if (was && old[*was].text.ends_with('\n') != isOpen) {
            text += bytes(old[*was].stored.begin, old[*was].stored.end);
        } else {
            const std::string margin = trimmed(lines[line]).empty() ? "" : cells_[index].margin;
            text += spelledAsIn(stored_, margin + std::string(isOpen ? withoutLineEnd(lines[line]) : lines[line]));
        }
    }
    if (old.empty()) {
        return {cell.value, isList ? "[\"" + text + "\"]" : "\"" + text + "\""};
    }
    return {{old.front().stored.begin, old.back().stored.end}, text};
}

std::string Notebook::withScript(std::string_view edited) const {
    const std::vector<std::vector<std::string_view>> cells = linesByCell(edited);
    std::vector<TextEdit> edits;
    for (std::size_t index = 0; index < cells.size(); ++index) {
        if (!std::ranges::equal(cells[index], cells_[index].lines)) {
            edits.push_back(editOf(index, cells[index]));
        }
    }
    return applyEdits(json_, edits).text;
}

}  // namespace npuwb
