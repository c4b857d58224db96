#pragma once

#include <QWidget>

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <set>

#include "core/report/verdict.h"
#include "core/source/line_diff.h"
#include "core/source/source_text.h"

namespace npuwb::ui {

class CodeView;
class ElidedLabel;

struct DiffContent {
    QString title;
    /// Shown above the panes.
    QString note;
    SourceLanguage language = SourceLanguage::Other;
    std::shared_ptr<const LineDiff> lines = std::make_shared<const LineDiff>();
    /// Lines of the left side that are never folded, and get an icon unless their tone is plain.
    std::map<std::size_t, Tone> marks;
};

/// Lays a `LineDiff` out in two panes that scroll together, or in one, and folds what is unchanged.
class DiffPanes : public QWidget {
    Q_OBJECT

public:
    DiffPanes();

    void setCaptions(const QString& before, const QString& after);
    /// With `isSameFile`, the position and the opened folds stay.
    void setContent(DiffContent content, bool isSameFile);
    const DiffContent& content() const { return content_; }
    void setUnified(bool unified);
    void setWrapped(bool wrapped);
    void setContext(std::size_t lines);
    /// Gives the HTML of the tooltip for a byte of a line of side 0 or 1, or nothing.
    using ToolTips = std::function<QString(std::size_t side, std::size_t line, std::size_t byte)>;
    void setToolTips(const ToolTips& toolTips);

    /// Outlines these lines of each side, and scrolls to the first of `before`, or else of `after`.
    void showLines(const std::vector<std::size_t>& before, const std::vector<std::size_t>& after, bool scrolls = true);
    /// False if there is no further change in that direction.
    bool stepChange(int direction);

    /// Highlights `text`, and goes to the next or previous line that contains it. With direction 0, the current line
    /// counts too. Returns the position of that line among the matching lines, from 1, and their count.
    std::pair<std::size_t, std::size_t> find(const std::string& text, int direction);

Q_SIGNALS:
    void rowClicked(const npuwb::DiffRow& row);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void load();
    void fold();
    void align();
    void outline(const std::vector<std::size_t>& rows);
    void scrollToRow(std::size_t row);
    void openFold(std::size_t row);
    std::size_t topRow() const;

    DiffContent content_;
    std::array<CodeView*, 2> panes_;
    std::array<ElidedLabel*, 2> captions_;
    std::array<QString, 2> names_;
    bool isUnified_ = false;
    bool isWrapped_ = false;
    std::size_t context_ = 3;
    /// For each side, the row of each of its lines, from line 1.
    std::array<std::vector<std::size_t>, 2> rowOfLine_;
    /// The row of each line of a pane, and for each side, the pane's line of each row.
    std::vector<std::size_t> rowOfPaneLine_;
    std::array<std::vector<std::size_t>, 2> paneLineOfRow_;
    /// Lines of the left side: one in each fold that was opened, and those that a jump uncovered.
    std::set<std::size_t> opened_;
    std::set<std::size_t> uncovered_;
    std::vector<std::size_t> currentRows_;
    std::string searched_;
};

}  // namespace npuwb::ui
