#include "tests/ui/window_fixture.h"

#include <QAbstractButton>
#include <QApplication>
#include <QDialog>
#include <QDropEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QTest>
#include <QTimer>

#include "ui/project/session.h"

namespace npuwb::test {
namespace {

int columnIndex(const ui::TableView& table, const QString& title) {
    for (int column = 0; column < table.model()->columnCount(); ++column) {
        if (table.model()->headerData(column, Qt::Horizontal) == title) {
            return column;
        }
    }
    throw std::runtime_error("no column " + title.toStdString());
}

}  // namespace

WindowFixture::WindowFixture() : settings(QString::fromStdString(scratch.path("settings.ini")), QSettings::IniFormat) {
    // The sample project is unpacked there.
    qputenv("XDG_CACHE_HOME", scratch.path("cache").c_str());
    restart();
}

void WindowFixture::restart() {
    if (window) {
        if (window->project().isModified()) {
            answerQuestion("discardChanges");
        }
        window->close();
    }
    window = std::make_unique<ui::MainWindow>(settings, scratch.path("recovery"));
    ui::followSuccessors(window);
    window->resize(1366, 768);
    window->show();
    EXPECT_TRUE(QTest::qWaitForWindowActive(window.get()));
    EXPECT_TRUE(waitUntil([this] { return !window->findChild<ui::Page*>("overview")->isBusy(); }));
}

void WindowFixture::drop(const std::vector<std::string>& paths) {
    QList<QUrl> urls;
    for (const std::string& path : paths) {
        urls << QUrl::fromLocalFile(QString::fromStdString(path));
    }
    QMimeData data;
    data.setUrls(urls);
    QDragEnterEvent enter({400, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(window.get(), &enter);
    EXPECT_TRUE(enter.isAccepted());
    QDropEvent release({400, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(window.get(), &release);
}

bool WindowFixture::waitUntil(const std::function<bool()>& condition) {
    return QTest::qWaitFor(condition, 120'000);
}

void WindowFixture::waitUntilIdle() {
    EXPECT_TRUE(waitUntil([this] { return !window->isBusy(); }));
    QTest::qWait(1);
}

void WindowFixture::click(const QString& nameOrText) {
    for (QAbstractButton* button : window->findChildren<QAbstractButton*>()) {
        if (button->isVisible() && (button->objectName() == nameOrText || button->text() == nameOrText)) {
            return QTest::mouseClick(button, Qt::LeftButton);
        }
    }
    FAIL() << "no button " << nameOrText.toStdString();
}

void WindowFixture::trigger(const char* action) {
    auto* found = window->findChild<QAction*>(action);
    ASSERT_NE(found, nullptr) << action << " is unknown, or its page is not built yet";
    found->trigger();
}

void WindowFixture::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
    // No window manager gives the focus back after a dialog, and shortcuts need it.
    window->activateWindow();
    EXPECT_TRUE(QTest::qWaitForWindowActive(window.get()));
    QTest::keyClick(window->windowHandle(), key, modifiers);
}

void WindowFixture::type(const char* field, const QString& text) {
    auto* edit = find<QLineEdit>(field);
    edit->setFocus();
    edit->selectAll();
    QTest::keyClick(edit, Qt::Key_Backspace);
    QTest::keyClicks(edit, text);
}

void WindowFixture::clickCell(const char* table, int row, const QString& column) {
    auto* view = find<ui::TableView>(table);
    QTest::mouseClick(view->viewport(), Qt::LeftButton, {},
                      view->visualRect(view->model()->index(row, columnIndex(*view, column))).center());
}

void WindowFixture::inDialog(const std::function<void(QWidget*)>& use) {
    QTimer::singleShot(5, [use] {
        QApplication::activeModalWidget() != nullptr ? use(QApplication::activeModalWidget()) : inDialog(use);
    });
}

void WindowFixture::answerQuestion(const char* button) {
    inDialog([button](QWidget* dialog) { dialog->findChild<QAbstractButton*>(button)->click(); });
}

void WindowFixture::answerFileDialog(const std::string& path) {
    inDialog([path](QWidget* dialog) {
        dialog->findChild<QAbstractItemView*>("listView")->clearSelection();
        dialog->findChild<QLineEdit*>("fileNameEdit")->setText(QString::fromStdString(path));
        qobject_cast<QDialog*>(dialog)->accept();
    });
}

std::vector<std::string> WindowFixture::column(const char* table, const QString& title) const {
    const auto* view = find<ui::TableView>(table);
    std::vector<std::string> cells(static_cast<std::size_t>(view->model()->rowCount()));
    for (int row = 0; std::string & cell : cells) {
        cell = view->model()->index(row++, columnIndex(*view, title)).data().toString().toStdString();
    }
    return cells;
}

std::string WindowFixture::pageText() const {
    QString text;
    for (const QLabel* label : window->currentPage()->findChildren<QLabel*>()) {
        text += label->isVisible() ? label->text() + "\n" : "";
    }
    return text.toStdString();
}

std::string pdfText(const std::string& path) {
    const CommandResult done = run("pdftotext", {"-layout", path, "-"});
    EXPECT_EQ(done.errors, "");
    return done.output;
}

}  // namespace npuwb::test
