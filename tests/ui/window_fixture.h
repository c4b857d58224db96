#pragma once

#include <QSettings>

#include <memory>

#include "tests/support/fixtures.h"
#include "ui/widgets/table_view.h"
#include "ui/window/main_window.h"

namespace npuwb::test {

/// Drives the real window as a user would: by drops, clicks, keys and dialogs.
class WindowFixture : public testing::Test {
protected:
    WindowFixture();

    /// Closes the window, discarding unsaved changes, and opens another on the same settings.
    void restart();
    void drop(const std::vector<std::string>& paths);
    void waitUntilIdle();
    static bool waitUntil(const std::function<bool()>& condition);

    template <typename Widget>
    Widget* find(const char* name) const {
        for (Widget* widget : window->findChildren<Widget*>(name)) {
            if (widget->isVisible()) {
                return widget;
            }
        }
        throw std::runtime_error(std::string("nothing visible is named ") + name);
    }

    /// Clicks the visible button of that name or text.
    void click(const QString& nameOrText);
    void trigger(const char* action);
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    void type(const char* field, const QString& text);
    void clickCell(const char* table, int row, const QString& column);
    /// Calls `use` on the next modal dialog.
    static void inDialog(const std::function<void(QWidget*)>& use);
    /// Clicks the button of that name in the next modal dialog.
    static void answerQuestion(const char* button);
    static void answerFileDialog(const std::string& path);

    std::vector<std::string> column(const char* table, const QString& title) const;
    /// All labels that are visible on the current page.
    std::string pageText() const;
    std::string errorText() const { return window->currentPage()->errorText().toStdString(); }

    Scratch scratch;
    QSettings settings;
    std::unique_ptr<ui::MainWindow> window;
};

std::string pdfText(const std::string& path);

}  // namespace npuwb::test
