#include "ui/code/diff_panes.h"

#include <QBoxLayout>
#include <QScrollBar>
#include <QTimer>

#include <utility>

#include "ui/code/code_view.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {
namespace {

using Kind = CodeLine::Kind;

std::array<CodeLine, 2> sidesOf(const LineDiff& diff, const DiffRow& row) {
    std::array<CodeLine, 2> sides = {CodeLine{Kind::Filler}, CodeLine{Kind::Filler}};
    if (row.before != 0) {
        sides[0] = {row.isChanged ? Kind::Removed : Kind::Same, row.before, 0, diff.before.at(row.before)};
    }
    if (row.after != 0) {
        sides[1] = {row.isChanged ? Kind::Added : Kind::Same, 0, row.after, diff.after.at(row.after)};
    }
    if (row.isChanged && row.before != 0 && row.after != 0) {
        ChangedWords words = changedWords(sides[0].text, sides[1].text);
        sides[0].changedWords = std::move(words.before);
        sides[1].changedWords = std::move(words.after);
    }
    return sides;
}

struct Layout {
    std::array<std::vector<CodeLine>, 2> lines;
    std::vector<std::size_t> rowOfLine;
    std::array<std::vector<std::size_t>, 2> lineOfRow;
};

Layout sideBySideLayout(const LineDiff& diff) {
    Layout layout;
    for (std::size_t row = 0; row < diff.rows.size(); ++row) {
        auto [left, right] = sidesOf(diff, diff.rows[row]);
        layout.lines[0].push_back(std::move(left));
        layout.lines[1].push_back(std::move(right));
        layout.rowOfLine.push_back(row);
    }
    layout.lineOfRow = {layout.rowOfLine, layout.rowOfLine};
    return layout;
}

/// Each change shows its removed lines, then its added ones.
Layout unifiedLayout(const LineDiff& diff) {
    Layout sides = sideBySideLayout(diff);
    Layout layout{.lineOfRow = sides.lineOfRow};
    const auto place = [&](std::size_t side, std::size_t row) {
        if (sides.lines[side][row].kind == Kind::Filler) {
            return;
        }
        layout.lineOfRow[side][row] = layout.rowOfLine.size();
        if (!diff.rows[row].isChanged || sides.lines[1 - side][row].kind == Kind::Filler) {
            layout.lineOfRow[1 - side][row] = layout.rowOfLine.size();
        }
        layout.rowOfLine.push_back(row);
        layout.lines[0].push_back(sides.lines[side][row]);
    };
    for (std::size_t begin = 0, end = 1; begin < diff.rows.size(); begin = end++) {
        if (!diff.rows[begin].isChanged) {
            sides.lines[0][begin].after = diff.rows[begin].after;
            place(0, begin);
            continue;
        }
        while (end < diff.rows.size() && diff.rows[end].isChanged) {
            ++end;
        }
        for (const std::size_t side : {0, 1}) {
            for (std::size_t row = begin; row < end; ++row) {
                place(side, row);
            }
        }
    }
    return layout;
}

/// In columns, at most.
std::size_t longestLine(const Layout& layout) {
    std::size_t longest = 0;
    for (const std::vector<CodeLine>& lines : layout.lines) {
        for (const CodeLine& line : lines) {
            longest =
                std::max(longest, line.text.size() + 3 * static_cast<std::size_t>(std::ranges::count(line.text, '\t')));
        }
    }
    return longest;
}

}  // namespace

DiffPanes::DiffPanes() : panes_{new CodeView, new CodeView}, captions_{new ElidedLabel, new ElidedLabel} {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(0);
    for (const std::size_t side : {0, 1}) {
        CodeView* pane = panes_[side];
        pane->setObjectName(side == 0 ? "beforePane" : "afterPane");
        // Both panes always have the scroll bar, so that they show the same number of rows.
        pane->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
        setRole(captions_[side], "caption");
        QFrame* frame = makeCard(side == 0 ? "" : "divided", 0);
        layoutOf(frame)->setSpacing(0);
        layoutOf(frame)->addWidget(captions_[side]);
        layoutOf(frame)->addWidget(pane, 1);
        frame->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        row->addWidget(frame, 1);
        pane->lead(panes_[1 - side]);
        connect(pane, &CodeView::resized, this, &DiffPanes::align, Qt::QueuedConnection);
        connect(pane, &CodeView::foldClicked, this, [this](std::size_t line) { openFold(rowOfPaneLine_[line]); });
        connect(pane, &CodeView::lineClicked, this,
                [this](std::size_t line) { Q_EMIT rowClicked(content_.lines->rows[rowOfPaneLine_[line]]); });
    }
    setFocusProxy(panes_[0]);
}

void DiffPanes::setCaptions(const QString& before, const QString& after) {
    names_ = {before, after};
    captions_[0]->setText(isUnified_ ? before + "  →  " + after : before);
    captions_[1]->setText(after);
    panes_[0]->setAccessibleName(before);
    panes_[1]->setAccessibleName(after);
}

void DiffPanes::setContent(DiffContent content, bool isSameFile) {
    std::size_t topLine = 0;
    for (std::size_t row = topRow(); isSameFile && topLine == 0 && row < content_.lines->rows.size(); ++row) {
        topLine = content_.lines->rows[row].before;
    }
    const int offset = isSameFile ? panes_[0]->horizontalScrollBar()->value() : 0;
    if (!isSameFile) {
        opened_.clear();
        uncovered_.clear();
    }
    // The panes point into the old text until they are loaded again.
    const DiffContent old = std::exchange(content_, std::move(content));
    currentRows_.clear();
    load();
    if (topLine > 1 && topLine <= rowOfLine_[0].size()) {
        panes_[0]->setTopLine(paneLineOfRow_[0][rowOfLine_[0][topLine - 1]]);
    }
    panes_[0]->setOffset(offset);
}

void DiffPanes::setUnified(bool unified) {
    isUnified_ = unified;
    panes_[1]->parentWidget()->setVisible(!unified);
    setCaptions(names_[0], names_[1]);
    const std::vector<std::size_t> current = currentRows_;
    setContent(content_, true);
    outline(current);
    if (!current.empty()) {
        scrollToRow(current.front());
    }
}

void DiffPanes::setWrapped(bool wrapped) {
    const std::size_t top = panes_[0]->topLine();
    isWrapped_ = wrapped;
    for (CodeView* pane : panes_) {
        pane->setWrapped(wrapped);
    }
    align();
    panes_[0]->setTopLine(top);
}

/// Wrapped lines differ in height, so the shorter of each row is padded.
void DiffPanes::align() {
    if (isWrapped_ && !isUnified_) {
        panes_[0]->alignWith(*panes_[1]);
    }
}

void DiffPanes::setContext(std::size_t lines) {
    context_ = lines;
    opened_.clear();
    fold();
    if (!currentRows_.empty()) {
        scrollToRow(currentRows_.front());
    }
}

void DiffPanes::setToolTips(const ToolTips& toolTips) {
    for (CodeView* pane : panes_) {
        pane->setToolTips([toolTips](const CodeLine& line, std::size_t byte) {
            return line.after != 0 ? toolTips(1, line.after, byte) : toolTips(0, line.before, byte);
        });
    }
}

void DiffPanes::load() {
    const LineDiff& diff = *content_.lines;
    rowOfLine_ = {};
    for (std::size_t row = 0; row < diff.rows.size(); ++row) {
        if (diff.rows[row].before != 0) {
            rowOfLine_[0].push_back(row);
        }
        if (diff.rows[row].after != 0) {
            rowOfLine_[1].push_back(row);
        }
    }
    Layout layout = isUnified_ ? unifiedLayout(diff) : sideBySideLayout(diff);
    const std::size_t longest = longestLine(layout);
    rowOfPaneLine_ = std::move(layout.rowOfLine);
    paneLineOfRow_ = std::move(layout.lineOfRow);
    for (const std::size_t side : {0, 1}) {
        panes_[side]->setLines(std::move(layout.lines[side]), content_.language);
        panes_[side]->setExtent(std::max(diff.before.count(), diff.after.count()), isUnified_ ? 2 : 1, longest);
        panes_[side]->highlight(searched_);
    }
    std::erase_if(content_.marks,
                  [&](const auto& mark) { return mark.first == 0 || mark.first > diff.before.count(); });
    std::map<std::size_t, Tone> marks;
    for (const auto& [line, tone] : content_.marks) {
        if (tone != Tone::Plain) {
            marks[paneLineOfRow_[0][rowOfLine_[0][line - 1]]] = tone;
        }
    }
    panes_[0]->setMarks(marks);
    panes_[0]->setVerticalScrollBarPolicy(isUnified_ ? Qt::ScrollBarAsNeeded : Qt::ScrollBarAlwaysOff);
    align();
    fold();
}

void DiffPanes::fold() {
    const std::vector<DiffRow>& rows = content_.lines->rows;
    std::vector<std::size_t> kept;
    for (const auto& [line, tone] : content_.marks) {
        kept.push_back(rowOfLine_[0][line - 1]);
    }
    for (const std::size_t line : uncovered_) {
        if (line <= rowOfLine_[0].size()) {
            kept.push_back(rowOfLine_[0][line - 1]);
        }
    }
    std::vector<IndexRange> folds;
    // A file without changes or marks is not folded, because all of it would be hidden.
    if (context_ != SIZE_MAX && content_.marks.size() + content_.lines->added + content_.lines->removed > 0) {
        for (const IndexRange& fold : foldedRows(rows, context_, kept)) {
            if (opened_.lower_bound(rows[fold.begin].before) == opened_.upper_bound(rows[fold.end - 1].before)) {
                folds.push_back({paneLineOfRow_[0][fold.begin], paneLineOfRow_[0][fold.end - 1] + 1});
            }
        }
    }
    const std::size_t top = panes_[0]->topLine();
    panes_[0]->setFolds(folds);
    panes_[1]->setFolds(isUnified_ ? std::vector<IndexRange>() : folds);
    panes_[0]->setTopLine(top);
}

void DiffPanes::openFold(std::size_t row) {
    opened_.insert(content_.lines->rows[row].before);
    fold();
}

std::size_t DiffPanes::topRow() const {
    return panes_[0]->topLine() < rowOfPaneLine_.size() ? rowOfPaneLine_[panes_[0]->topLine()] : 0;
}

void DiffPanes::outline(const std::vector<std::size_t>& rows) {
    currentRows_ = rows;
    std::vector<std::size_t> lines;
    for (const std::size_t row : rows) {
        lines.insert(lines.end(), {paneLineOfRow_[0][row], paneLineOfRow_[1][row]});
    }
    panes_[0]->setCurrentLines(lines);
    panes_[1]->setCurrentLines(lines);
}

void DiffPanes::scrollToRow(std::size_t row) {
    if (panes_[0]->isFolded(paneLineOfRow_[0][row])) {
        uncovered_.insert(content_.lines->rows[row].before);
        fold();
    }
    panes_[0]->reveal(paneLineOfRow_[0][row]);
    const CodeView* pane = panes_[isUnified_ ? 0 : 1];
    const std::size_t line = paneLineOfRow_[1][row];
    const std::vector<TextRange>& words = pane->lines()[line].changedWords;
    panes_[0]->setOffset(words.empty() ? 0 : pane->offsetShowing(line, words.front().begin));
}

void DiffPanes::showEvent(QShowEvent* /*event*/) {
    // A jump made while hidden did not know the panes' size.
    QTimer::singleShot(0, this, [this] {
        if (!currentRows_.empty()) {
            scrollToRow(currentRows_.front());
        }
    });
}

void DiffPanes::showLines(const std::vector<std::size_t>& before, const std::vector<std::size_t>& after, bool scrolls) {
    std::vector<std::size_t> rows;
    for (const std::size_t side : {0, 1}) {
        for (const std::size_t line : side == 0 ? before : after) {
            if (line >= 1 && line <= rowOfLine_[side].size()) {
                rows.push_back(rowOfLine_[side][line - 1]);
            }
        }
    }
    outline(rows);
    if (scrolls && !rows.empty()) {
        scrollToRow(rows.front());
    }
}

bool DiffPanes::stepChange(int direction) {
    const std::vector<DiffRow>& rows = content_.lines->rows;
    const std::size_t step = direction > 0 ? 1 : SIZE_MAX;
    std::size_t row = !currentRows_.empty() ? currentRows_.front() + step : direction > 0 ? 0 : rows.size() - 1;
    while (row < rows.size() && !(rows[row].isChanged && (row == 0 || !rows[row - 1].isChanged))) {
        row += step;
    }
    std::vector<std::size_t> change;
    for (; row < rows.size() && rows[row].isChanged; ++row) {
        change.push_back(row);
    }
    if (!change.empty()) {
        outline(change);
        scrollToRow(change.front());
    }
    return !change.empty();
}

std::pair<std::size_t, std::size_t> DiffPanes::find(const std::string& text, int direction) {
    searched_ = text;
    std::set<std::size_t> rows;
    std::array<std::map<std::size_t, std::size_t>, 2> hits;
    for (const std::size_t side : {0, 1}) {
        hits[side] = panes_[side]->highlight(text);
        for (const auto& [line, byte] : hits[side]) {
            rows.insert(rowOfPaneLine_[line]);
        }
    }
    if (rows.empty()) {
        return {0, 0};
    }
    const std::size_t from = currentRows_.empty() ? topRow() : currentRows_.front();
    auto hit = direction > 0 && !currentRows_.empty() ? rows.upper_bound(from) : rows.lower_bound(from);
    if (direction < 0) {
        hit = std::prev(hit == rows.begin() ? rows.end() : hit);
    } else if (hit == rows.end()) {
        hit = rows.begin();
    }
    outline({*hit});
    scrollToRow(*hit);
    for (const std::size_t side : {0, 1}) {
        const std::size_t pane = isUnified_ ? 0 : side;
        if (const auto found = hits[pane].find(paneLineOfRow_[side][*hit]); found != hits[pane].end()) {
            panes_[0]->setOffset(panes_[pane]->offsetShowing(found->first, found->second));
        }
    }
    return {static_cast<std::size_t>(std::distance(rows.begin(), hit)) + 1, rows.size()};
}

}  // namespace npuwb::ui
