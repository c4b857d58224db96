#pragma once

#include <functional>
#include <map>
#include <vector>

#include "core/report/verdict.h"
#include "core/source/line_diff.h"
#include "core/source/source_text.h"
#include "ui/code/scintilla.h"

class QHelpEvent;

namespace npuwb::ui {

struct CodeLine {
    enum class Kind { Same, Removed, Added, Filler };

    Kind kind = Kind::Same;
    /// The numbers in its gutter; 0 for none.
    std::size_t before = 0;
    std::size_t after = 0;
    /// Must outlive the view's use of the line.
    std::string_view text;
    std::vector<TextRange> changedWords;
};

/// One read-only pane of a diff. Lines are given by their index, from 0.
/// Folded lines stay in the document, so that the lexer sees where a long string or comment began.
class CodeView : public QsciScintillaBase {
    Q_OBJECT

public:
    CodeView();

    void setLines(std::vector<CodeLine> lines, SourceLanguage language);
    const std::vector<CodeLine>& lines() const { return lines_; }
    /// Both panes of a diff get the same extent, so that they scroll in the same way.
    void setExtent(std::size_t largestNumber, int numberColumns, std::size_t longestLine);
    void setFolds(const std::vector<IndexRange>& folds);
    void setMarks(std::map<std::size_t, Tone> marks);
    void setCurrentLines(std::vector<std::size_t> lines);
    const std::vector<std::size_t>& currentLines() const { return current_; }

    /// Marks every occurrence, whatever its case, and returns the first in each line that has one.
    std::map<std::size_t, std::size_t> highlight(const std::string& text);

    /// `follower` scrolls whenever this view does.
    void lead(CodeView* follower);
    void setWrapped(bool wrapped);
    /// Gives each line the same height in both views, which must have as many lines.
    void alignWith(CodeView& other);
    bool isFolded(std::size_t line) const;
    std::size_t topLine() const;
    void setTopLine(std::size_t line);
    /// Scrolls only if the line is near an edge or out of sight.
    void reveal(std::size_t line);
    void setOffset(int offset);
    /// The horizontal scroll position at which this byte of a line can be read.
    int offsetShowing(std::size_t line, std::size_t byte) const;
    /// In the viewport.
    QRect rectOf(std::size_t line) const;

    /// Gives the HTML of the tooltip for a byte of a line, or nothing.
    using ToolTips = std::function<QString(const CodeLine& line, std::size_t byte)>;
    void setToolTips(ToolTips toolTips) { toolTips_ = std::move(toolTips); }

Q_SIGNALS:
    void lineClicked(std::size_t line);
    void foldClicked(std::size_t line);
    void resized();

protected:
    bool viewportEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    long send(unsigned message, std::size_t first = 0, long second = 0) const;
    void indicate(int indicator, std::size_t line, const TextRange& range);
    void applyColours();
    void pullFollower();
    std::size_t lineAt(int y) const;
    int gutterWidth() const;
    void paintGutter(QPainter& painter, std::size_t line) const;
    void paintFold(QPainter& painter, std::size_t line) const;
    void copySelection() const;
    void showToolTip(const QHelpEvent& event);

    std::vector<CodeLine> lines_;
    SourceLanguage language_ = SourceLanguage::Other;
    /// The first line of each fold, which is painted over, and the fold's length.
    std::map<std::size_t, std::size_t> folds_;
    std::map<std::size_t, Tone> marks_;
    std::vector<std::size_t> current_;
    ToolTips toolTips_;
    CodeView* follower_ = nullptr;
    int numberWidth_ = 0;
    int numberColumns_ = 1;
};

}  // namespace npuwb::ui
