#include "ui/runs/log_view.h"

#include <QScrollBar>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/io/bytes.h"
#include "core/io/files.h"
#include "core/io/text_decoding.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/job_runner.h"

namespace npuwb::ui {
namespace {

constexpr std::uint64_t largestLogRead = 128 << 10;
constexpr std::size_t longestLogLine = 2000;

/// What is left once a progress bar has drawn over its earlier states.
std::string_view lastDrawnPart(std::string_view line) {
    const std::size_t end = line.find_last_not_of("\r\b");
    return end == std::string_view::npos ? line.substr(0, 0) : line.substr(line.find_last_of("\r\b", end) + 1);
}

QString shownLogLine(std::string_view line) {
    // The view would show a trailing carriage return as a line break.
    line = lastDrawnPart(line.substr(0, line.find_last_not_of('\r') + 1));
    const std::string_view shown = wholeCharacters(line, longestLogLine);
    const std::string& encoding = JobRunner::encoding();
    const std::string text = encoding.empty() ? std::string(shown) : TextDecoder(encoding).decode(shown);
    return toQt(displayable(withoutTerminalCodes(text)) + (shown.size() < line.size() ? "…" : ""));
}

}  // namespace

LogView::LogView() {
    setObjectName("runLog");
    setRole(this, "log");
    setReadOnly(true);
    setFont(codeFont());
    setLineWrapMode(NoWrap);
    setMaximumBlockCount(mostLines);
    setPlaceholderText(say("This step has written nothing to its log."));
    timer_.setInterval(150);
    connect(&timer_, &QTimer::timeout, this, &LogView::readMore);
    QScrollBar* bar = verticalScrollBar();
    connect(bar, &QScrollBar::valueChanged, this, [this, bar](int value) { followsTail_ = value == bar->maximum(); });
    connect(bar, &QScrollBar::rangeChanged, this, [this, bar] {
        if (followsTail_) {
            bar->setValue(bar->maximum());
        }
    });
}

void LogView::setFile(const std::string& path, bool mayGrow) {
    if (path != path_) {
        path_ = path;
        offset_ = 0;
        openLine_.clear();
        clear();
        followsTail_ = true;
    }
    mayGrow ? timer_.start() : timer_.stop();
    readMore();
}

void LogView::showEvent(QShowEvent* event) {
    QPlainTextEdit::showEvent(event);
    readMore();
}

void LogView::readMore() {
    // While the user reads further up, the text stays as it is.
    const std::uint64_t size = isVisible() && (followsTail_ || !timer_.isActive()) ? stampOf(path_).size : 0;
    if (size <= offset_) {
        return;
    }
    const bool skips = size - offset_ > largestLogRead;
    const std::uint64_t start = skips ? size - largestLogRead : offset_;
    offset_ = size;
    try {
        std::string bytes = openFile(path_)->slice(start, size - start);
        if (skips) {
            clear();
            openLine_.clear();
            bytes.replace(0, bytes.find('\n') + 1, "…\n");
        }
        appendBytes(bytes);
    } catch (const Error& error) {
        setPlainText(toQt(error.message()));
    }
}

void LogView::appendBytes(const std::string& bytes) {
    const std::string text = openLine_ + bytes;
    const std::vector<std::string_view> lines = split(text, '\n');
    QStringList shown;
    for (std::size_t i = lines.size() - std::min<std::size_t>(lines.size(), mostLines); i < lines.size(); ++i) {
        shown.append(shownLogLine(lines[i]));
    }
    openLine_ = lastDrawnPart(lines.back()).substr(0, longestLogLine + 1);
    openLine_ += text.ends_with('\r') ? "\r" : "";

    const bool followedTail = followsTail_;
    QTextCursor cursor(document());
    cursor.movePosition(QTextCursor::End);
    cursor.movePosition(QTextCursor::StartOfBlock, QTextCursor::KeepAnchor);
    cursor.insertText(shown.join('\n'));
    if (followedTail) {
        verticalScrollBar()->setValue(verticalScrollBar()->maximum());
    }
}

}  // namespace npuwb::ui
