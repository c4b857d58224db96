#include "ui/code/code_view.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <utility>

#include "core/base/strings.h"
#include "ui/code/colours.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace npuwb::ui {
namespace {

using Kind = CodeLine::Kind;

// Scintilla reserves the indicators from 8 up for the application.
constexpr int removedWord = 8;
constexpr int addedWord = 9;
constexpr int searchHit = 10;

QColor backgroundOf(Kind kind) {
    const Theme& theme = currentTheme();
    switch (kind) {
    case Kind::Removed: return mixed(theme.surface, theme.bad, 0.11F);
    case Kind::Added: return mixed(theme.surface, theme.good, 0.12F);
    case Kind::Filler: return mixed(theme.surface, theme.window, 0.8F);
    default: return theme.surface;
    }
}

}  // namespace

CodeView::CodeView() {
    setFrameShape(NoFrame);
    setAcceptDrops(false);
    viewport()->setAcceptDrops(false);
    send(SCI_SETCODEPAGE, SC_CP_UTF8);
    send(SCI_SETUNDOCOLLECTION, 0);
    send(SCI_SETMODEVENTMASK, 0);
    send(SCI_SETREADONLY, 1);
    send(SCI_SETTABWIDTH, 4);
    send(SCI_SETEXTRAASCENT, 2);
    send(SCI_SETEXTRADESCENT, 1);
    send(SCI_SETMARGINWIDTHN, 1, 0);
    send(SCI_SETMARGINLEFT, 0, 2);
    for (const Kind kind : {Kind::Removed, Kind::Added, Kind::Filler}) {
        send(SCI_MARKERDEFINE, static_cast<std::size_t>(kind), SC_MARK_BACKGROUND);
    }
    for (const std::size_t indicator : {removedWord, addedWord, searchHit}) {
        send(SCI_INDICSETSTYLE, indicator, INDIC_FULLBOX);
        send(SCI_INDICSETUNDER, indicator, 1);
        send(SCI_INDICSETALPHA, indicator, indicator == searchHit ? 110 : 55);
        send(SCI_INDICSETOUTLINEALPHA, indicator, indicator == searchHit ? 255 : 55);
    }
    // Zooming one pane would break the alignment.
    connect(this, &CodeView::SCN_ZOOM, this, [this] {
        if (send(SCI_GETZOOM) != 0) {
            send(SCI_SETZOOM, 0);
        }
    });
    applyColours();
}

long CodeView::send(unsigned message, std::size_t first, long second) const {
    return SendScintilla(message, first, second);
}

void CodeView::applyColours() {
    applyCodeColours(*this, language_);
    for (const Kind kind : {Kind::Removed, Kind::Added, Kind::Filler}) {
        SendScintilla(SCI_MARKERSETBACK, static_cast<unsigned long>(kind), backgroundOf(kind));
    }
    SendScintilla(SCI_INDICSETFORE, removedWord, currentTheme().bad);
    SendScintilla(SCI_INDICSETFORE, addedWord, currentTheme().good);
    SendScintilla(SCI_INDICSETFORE, searchHit, currentTheme().seriesColour(2));
}

void CodeView::setLines(std::vector<CodeLine> lines, SourceLanguage language) {
    lines_ = std::move(lines);
    folds_.clear();
    current_.clear();
    if (std::exchange(language_, language) != language) {
        applyColours();
    }
    std::string text;
    for (const CodeLine& line : lines_) {
        text.append(line.text).append(&line == &lines_.back() ? "" : "\n");
    }
    send(SCI_SETREADONLY, 0);
    send(SCI_CLEARALL);
    send(SCI_MARKERDELETEALL, SIZE_MAX);
    SendScintilla(SCI_APPENDTEXT, text.size(), text.data());
    send(SCI_SETREADONLY, 1);
    for (std::size_t i = 0; i < lines_.size(); ++i) {
        if (lines_[i].kind != Kind::Same) {
            send(SCI_MARKERADD, i, static_cast<long>(lines_[i].kind));
        }
        for (const TextRange& word : lines_[i].changedWords) {
            indicate(lines_[i].kind == Kind::Added ? addedWord : removedWord, i, word);
        }
    }
}

void CodeView::indicate(int indicator, std::size_t line, const TextRange& range) {
    send(SCI_SETINDICATORCURRENT, static_cast<std::size_t>(indicator));
    send(SCI_INDICATORFILLRANGE, static_cast<std::size_t>(send(SCI_POSITIONFROMLINE, line)) + range.begin,
         static_cast<long>(range.end - range.begin));
}

void CodeView::setExtent(std::size_t largestNumber, int numberColumns, std::size_t longestLine) {
    const QFontMetrics metrics(codeFont());
    numberWidth_ = metrics.horizontalAdvance(QString::number(std::max<std::size_t>(largestNumber, 100))) + 6;
    numberColumns_ = numberColumns;
    send(SCI_SETMARGINWIDTHN, 0, gutterWidth());
    send(SCI_SETSCROLLWIDTH, (longestLine + 2) * static_cast<std::size_t>(metrics.horizontalAdvance('m')));
}

int CodeView::gutterWidth() const {
    return numberColumns_ * numberWidth_ + 2 * static_cast<int>(send(SCI_TEXTHEIGHT)) - 2;
}

void CodeView::setFolds(const std::vector<IndexRange>& folds) {
    folds_.clear();
    send(SCI_SHOWLINES, 0, send(SCI_GETLINECOUNT) - 1);
    for (const IndexRange& fold : folds) {
        folds_[fold.begin] = fold.size();
        send(SCI_HIDELINES, fold.begin + 1, static_cast<long>(fold.end - 1));
    }
}

void CodeView::setMarks(std::map<std::size_t, Tone> marks) {
    marks_ = std::move(marks);
    viewport()->update();
}

void CodeView::setCurrentLines(std::vector<std::size_t> lines) {
    current_ = std::move(lines);
    viewport()->update();
}

std::map<std::size_t, std::size_t> CodeView::highlight(const std::string& text) {
    send(SCI_SETINDICATORCURRENT, searchHit);
    send(SCI_INDICATORCLEARRANGE, 0, send(SCI_GETLENGTH));
    const std::string wanted = lowerCase(text);
    std::map<std::size_t, std::size_t> hits;
    for (std::size_t i = 0; i < lines_.size() && !wanted.empty(); ++i) {
        const std::string line = lowerCase(lines_[i].text);
        for (std::size_t at = line.find(wanted); at != std::string::npos; at = line.find(wanted, at + wanted.size())) {
            hits.try_emplace(i, at);
            indicate(searchHit, i, {at, at + wanted.size()});
        }
    }
    return hits;
}

void CodeView::lead(CodeView* follower) {
    follower_ = follower;
    connect(verticalScrollBar(), &QScrollBar::valueChanged, this, &CodeView::pullFollower);
    connect(horizontalScrollBar(), &QScrollBar::valueChanged, this, &CodeView::pullFollower);
    // The scroll bars emit no signal when a key or a selection scrolls the view.
    connect(this, &CodeView::SCN_UPDATEUI, this, [this](int what) {
        if ((what & (SC_UPDATE_V_SCROLL | SC_UPDATE_H_SCROLL)) != 0 && hasFocus()) {
            pullFollower();
        }
    });
}

void CodeView::setWrapped(bool wrapped) {
    send(SCI_ANNOTATIONCLEARALL);
    send(SCI_ANNOTATIONSETVISIBLE, ANNOTATION_STANDARD);
    send(SCI_SETWRAPINDENTMODE, SC_WRAPINDENT_INDENT);
    send(SCI_SETWRAPMODE, wrapped ? SC_WRAP_WORD : SC_WRAP_NONE);
    setHorizontalScrollBarPolicy(wrapped ? Qt::ScrollBarAlwaysOff : Qt::ScrollBarAlwaysOn);
    // Scintilla learns the width to wrap at when it paints.
    viewport()->repaint();
}

void CodeView::alignWith(CodeView& other) {
    for (CodeView* view : {this, &other}) {
        view->viewport()->repaint();
    }
    for (std::size_t line = 0; line < std::min(lines_.size(), other.lines_.size()); ++line) {
        const long excess = send(SCI_WRAPCOUNT, line) - other.send(SCI_WRAPCOUNT, line);
        for (const auto& [view, missing] : {std::pair(this, -excess), {&other, excess}}) {
            if (view->send(SCI_ANNOTATIONGETLINES, line) != std::max(missing, 0L)) {
                const std::string padding =
                    " " + std::string(static_cast<std::size_t>(std::max(missing - 1, 0L)), '\n');
                view->SendScintilla(SCI_ANNOTATIONSETTEXT, line, missing > 0 ? padding.c_str() : nullptr);
            }
        }
    }
    pullFollower();
}

void CodeView::resizeEvent(QResizeEvent* event) {
    QsciScintillaBase::resizeEvent(event);
    Q_EMIT resized();
}

void CodeView::pullFollower() {
    if (follower_ != nullptr && !lines_.empty()) {
        // Each view wraps its off-screen lines at a different time, so the views are aligned by text line, and not by
        // display line.
        const long intoLine = send(SCI_GETFIRSTVISIBLELINE) - send(SCI_VISIBLEFROMDOCLINE, topLine());
        follower_->send(SCI_SETFIRSTVISIBLELINE,
                        static_cast<std::size_t>(follower_->send(SCI_VISIBLEFROMDOCLINE, topLine()) + intoLine));
        if (follower_->send(SCI_GETXOFFSET) != send(SCI_GETXOFFSET)) {
            follower_->send(SCI_SETXOFFSET, static_cast<std::size_t>(send(SCI_GETXOFFSET)));
        }
    }
}

void CodeView::setOffset(int offset) {
    horizontalScrollBar()->setValue(offset);
    pullFollower();
}

bool CodeView::isFolded(std::size_t line) const {
    return folds_.contains(line) || send(SCI_GETLINEVISIBLE, line) == 0;
}

std::size_t CodeView::topLine() const {
    return lineAt(0);
}

void CodeView::setTopLine(std::size_t line) {
    send(SCI_SETFIRSTVISIBLELINE, static_cast<std::size_t>(send(SCI_VISIBLEFROMDOCLINE, line)));
    pullFollower();
}

void CodeView::reveal(std::size_t line) {
    const long shown = send(SCI_VISIBLEFROMDOCLINE, line);
    const long top = send(SCI_GETFIRSTVISIBLELINE);
    const long height = send(SCI_LINESONSCREEN);
    if (shown < top + 1 || shown > top + height - 4) {
        send(SCI_SETFIRSTVISIBLELINE, static_cast<std::size_t>(std::max(0L, shown - height / 3)));
        pullFollower();
    }
}

int CodeView::offsetShowing(std::size_t line, std::size_t byte) const {
    const long position = send(SCI_POSITIONFROMLINE, line) + static_cast<long>(byte);
    const int x = static_cast<int>(send(SCI_POINTXFROMPOSITION, 0, position) + send(SCI_GETXOFFSET)) - gutterWidth();
    const int room = viewport()->width() - gutterWidth();
    return x < room * 4 / 5 ? 0 : x - room / 2;
}

QRect CodeView::rectOf(std::size_t line) const {
    const auto height = static_cast<int>(send(SCI_TEXTHEIGHT));
    const long shown = send(SCI_VISIBLEFROMDOCLINE, line);
    return {0, static_cast<int>(shown - send(SCI_GETFIRSTVISIBLELINE)) * height, viewport()->width(),
            static_cast<int>(std::max(1L, send(SCI_VISIBLEFROMDOCLINE, line + 1) - shown)) * height};
}

std::size_t CodeView::lineAt(int y) const {
    const long shown = send(SCI_GETFIRSTVISIBLELINE) + std::max(0, y) / send(SCI_TEXTHEIGHT);
    return static_cast<std::size_t>(send(SCI_DOCLINEFROMVISIBLE, static_cast<std::size_t>(shown)));
}

bool CodeView::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip || !toolTips_) {
        return QsciScintillaBase::viewportEvent(event);
    }
    showToolTip(*static_cast<QHelpEvent*>(event));
    return true;
}

void CodeView::showToolTip(const QHelpEvent& event) {
    const QPoint point = event.pos();
    const std::size_t line = lineAt(point.y());
    const long position = send(SCI_CHARPOSITIONFROMPOINTCLOSE, static_cast<std::size_t>(point.x()), point.y());
    const bool isOnText = position >= 0 && line < lines_.size() && !folds_.contains(line);
    const QString html =
        isOnText ? toolTips_(lines_[line], static_cast<std::size_t>(position - send(SCI_POSITIONFROMLINE, line))) : "";
    QToolTip::showText(event.globalPos(), html, viewport(), rectOf(line));
}

void CodeView::paintEvent(QPaintEvent* event) {
    QsciScintillaBase::paintEvent(event);
    QPainter painter(viewport());
    painter.fillRect(0, 0, gutterWidth(), viewport()->height(), currentTheme().surface);
    const auto height = static_cast<int>(send(SCI_TEXTHEIGHT));
    for (int y = 0; y < viewport()->height() && lineAt(y) < lines_.size(); y += height) {
        folds_.contains(lineAt(y)) ? paintFold(painter, lineAt(y)) : paintGutter(painter, lineAt(y));
    }
}

void CodeView::paintGutter(QPainter& painter, std::size_t line) const {
    const Theme& theme = currentTheme();
    const CodeLine& code = lines_[line];
    const QRect row = rectOf(line);
    const auto side = static_cast<int>(send(SCI_TEXTHEIGHT));
    painter.fillRect(QRect(0, row.top(), gutterWidth() + 2, row.height()), backgroundOf(code.kind));
    if (const auto mark = marks_.find(line); mark != marks_.end()) {
        paintIcon(painter, QRectF(5, row.top() + 2, side - 4, side - 4), iconNameOf(mark->second),
                  theme.colour(mark->second));
    }
    painter.setFont(codeFont());
    painter.setPen(code.kind == Kind::Same ? mixed(theme.muted, theme.surface, 0.2F) : theme.text);
    for (int column = 0; const std::size_t number : {code.before, code.after}) {
        if (number != 0) {
            painter.drawText(
                QRect(side + std::min(column, numberColumns_ - 1) * numberWidth_, row.top(), numberWidth_ - 2, side),
                Qt::AlignRight | Qt::AlignVCenter, QString::number(number));
        }
        ++column;
    }
    if (code.kind == Kind::Removed || code.kind == Kind::Added) {
        painter.setPen(code.kind == Kind::Added ? theme.good : theme.bad);
        painter.drawText(QRect(gutterWidth() - side + 2, row.top(), side - 2, side), Qt::AlignCenter,
                         code.kind == Kind::Added ? "+" : "−");
    }
    if (isAmong(line, current_)) {
        painter.fillRect(0, row.top(), 3, row.height(), theme.accent);
        if (!isAmong(line - 1, current_)) {
            painter.fillRect(0, row.top(), row.width(), 1, theme.accent);
        }
        if (!isAmong(line + 1, current_)) {
            painter.fillRect(0, row.bottom(), row.width(), 1, theme.accent);
        }
    }
}

void CodeView::paintFold(QPainter& painter, std::size_t line) const {
    const Theme& theme = currentTheme();
    const QRect row = rectOf(line);
    painter.fillRect(row, mixed(theme.surface, theme.selection, 0.6F));
    const auto side = static_cast<int>(send(SCI_TEXTHEIGHT));
    paintIcon(painter,
              QRectF(gutterWidth() - 2 * side + 4, row.top() + (row.height() - side) / 2.0 + 1, side - 2, side - 2),
              "unfold", theme.accent);
    painter.setFont(scaledFont(0.9));
    painter.setPen(theme.muted);
    painter.drawText(row.adjusted(gutterWidth() + 2, 0, 0, 0), Qt::AlignVCenter,
                     say("{} unchanged lines", folds_.at(line)));
}

void CodeView::changeEvent(QEvent* event) {
    QsciScintillaBase::changeEvent(event);
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) {
        applyColours();
    }
}

void CodeView::keyPressEvent(QKeyEvent* event) {
    event->matches(QKeySequence::Copy) ? copySelection() : QsciScintillaBase::keyPressEvent(event);
}

void CodeView::mousePressEvent(QMouseEvent* event) {
    const std::size_t line = lineAt(event->pos().y());
    if (folds_.contains(line)) {
        Q_EMIT foldClicked(line);
        return;
    }
    QsciScintillaBase::mousePressEvent(event);
    if (event->button() == Qt::LeftButton && line < lines_.size()) {
        Q_EMIT lineClicked(line);
    }
}

void CodeView::mouseMoveEvent(QMouseEvent* event) {
    QsciScintillaBase::mouseMoveEvent(event);
    viewport()->setCursor(folds_.contains(lineAt(event->pos().y())) ? Qt::PointingHandCursor
                          : event->pos().x() < gutterWidth()        ? Qt::ArrowCursor
                                                                    : Qt::IBeamCursor);
}

void CodeView::contextMenuEvent(QContextMenuEvent* event) {
    QMenu menu;
    menu.addAction(say("Copy"), this, &CodeView::copySelection)->setEnabled(send(SCI_GETSELECTIONEMPTY) == 0);
    menu.exec(event->globalPos());
}

/// The filler lines are not copied, because they are not in the file.
void CodeView::copySelection() const {
    const auto begin = static_cast<std::size_t>(send(SCI_GETSELECTIONSTART));
    const auto end = static_cast<std::size_t>(send(SCI_GETSELECTIONEND));
    std::string text;
    for (auto line = static_cast<std::size_t>(send(SCI_LINEFROMPOSITION, begin)); line < lines_.size(); ++line) {
        const auto start = static_cast<std::size_t>(send(SCI_POSITIONFROMLINE, line));
        if (start >= end) {
            break;
        }
        if (lines_[line].kind != Kind::Filler) {
            const std::size_t from = std::max(begin, start);
            text += (std::string(lines_[line].text) + "\n").substr(from - start, end - from);
        }
    }
    if (!text.empty()) {
        QGuiApplication::clipboard()->setText(toQt(text));
    }
}

}  // namespace npuwb::ui
