#pragma once

#include <QPlainTextEdit>
#include <QTimer>

#include <string>

namespace npuwb::ui {

/// The end of a log file as a terminal would show it. It reads on a timer, so that a fast-growing log costs no more
/// than a slow one. It follows the end unless the user has scrolled away.
class LogView : public QPlainTextEdit {
public:
    static constexpr int mostLines = 2000;

    LogView();

    void setFile(const std::string& path, bool mayGrow);
    const std::string& file() const { return path_; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    void readMore();
    void appendBytes(const std::string& bytes);

    std::string path_;
    std::uint64_t offset_ = 0;
    /// The bytes of the last line, which has no end yet.
    std::string openLine_;
    bool followsTail_ = true;
    QTimer timer_;
};

}  // namespace npuwb::ui
