#include <QAction>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPointer>
#include <QTabBar>
#include <QTest>
#include <QToolButton>

#include <set>

#include "tests/ui/window_fixture.h"
#include "ui/project/session.h"
#include "ui/widgets/fitting_row.h"

namespace npuwb::test {
namespace {

/// A screen of 1366x768 at a scale of 125 %.
constexpr QSize smallScreen(1093, 614);

class SmallScreen : public WindowFixture, public testing::WithParamInterface<Language> {
protected:
    SmallScreen() {
        setLanguage(GetParam());
        restart();
    }
    ~SmallScreen() override { setLanguage(Language::English); }

    static void settle() {
        for (int round = 0; round < 6; ++round) {
            QCoreApplication::processEvents();
        }
    }

    void expectFits(const std::string& place) {
        waitUntilIdle();
        settle();
        // The page's own needs, since the window stays as large as an earlier page has made it.
        const QSize needed = window->size() - window->currentPage()->size() + window->currentPage()->minimumSizeHint();
        EXPECT_LE(needed.width(), smallScreen.width()) << place;
        EXPECT_LE(needed.height(), smallScreen.height()) << place;
    }

    /// Each tab of each tab bar that is in view, and those of the bars that they bring into view.
    void visitTabs(const std::string& place, std::set<const QTabBar*> outer = {}) {
        expectFits(place);
        for (const QPointer<QTabBar> bar : window->currentPage()->findChildren<QTabBar*>()) {
            if (bar != nullptr && bar->isVisible() && outer.insert(bar).second) {
                for (int tab = 0; tab < bar->count(); ++tab) {
                    bar->setCurrentIndex(tab);
                    bar == window->currentPage()->tabBar() ? visitTabs(place + "/" + std::to_string(tab), outer)
                                                           : expectFits(place + "/" + bar->tabText(tab).toStdString());
                }
            }
        }
    }

    void visitPages() {
        for (const std::string& id : workStepIds()) {
            window->showPage(QString::fromStdString(id));
            settle();
            visitTabs(id);
        }
        window->showPage("overview");
        expectFits("overview");
    }
};

TEST_P(SmallScreen, NoPageWidensTheWindow) {
    window->resize(smallScreen);
    visitPages();
    window->loadSample();
    waitUntilIdle();
    visitPages();
    EXPECT_EQ(window->size(), smallScreen);
}

TEST_P(SmallScreen, TheTestedSettingsAndThePortsHeadlineAreWholeAt1366) {
    window->loadSample();
    waitUntilIdle();
    settle();
    const auto* tested = find<QLabel>("testedSettings");
    EXPECT_TRUE(tested->wordWrap());
    EXPECT_GE(tested->height(), tested->heightForWidth(tested->width()));
    window->showPage("port");
    settle();
    EXPECT_GE(find<QLabel>("headline")->width(), find<QLabel>("headline")->sizeHint().width());

    const auto* copy = dynamic_cast<ui::FoldingButton*>(find<QPushButton>("copyCommand"));
    window->resize(smallScreen);
    settle();
    EXPECT_TRUE(copy->isFolded());
    window->resize(1920, 1080);
    settle();
    EXPECT_FALSE(copy->isFolded());
}

INSTANTIATE_TEST_SUITE_P(Languages, SmallScreen, testing::Values(Language::English, Language::Chinese));

TEST(TabScrollButtons, ShowAnArrow) {
    QTabBar bar;
    for (int tab = 0; tab < 9; ++tab) {
        bar.addTab("A long title");
    }
    bar.resize(300, bar.sizeHint().height());
    bar.show();
    for (QToolButton* button : bar.findChildren<QToolButton*>()) {
        const QImage picture = button->grab().toImage();
        const QPoint centre = picture.rect().center();
        EXPECT_NE(picture.pixel(centre), picture.pixel(centre.x(), 3));
    }
}

/// On X11 Qt's fields claim Ctrl+E and more. Off screen they claim fewer keys, so this one claims all.
class GreedyField : public QLineEdit {
public:
    using QLineEdit::QLineEdit;

protected:
    bool event(QEvent* event) override {
        if (event->type() != QEvent::ShortcutOverride) {
            return QLineEdit::event(event);
        }
        event->accept();
        return true;
    }
};

using Shortcuts = WindowFixture;

TEST_F(Shortcuts, AllWorkInAFieldApartFromThoseThatEditIt) {
    window->loadSample();
    waitUntilIdle();
    auto* field = new GreedyField(window.get());
    field->show();
    field->setFocus();
    std::set<std::string> claimed;
    for (const QAction* action : window->findChildren<QAction*>()) {
        for (const QKeySequence& keys : action->shortcuts()) {
            QKeyEvent event(QEvent::ShortcutOverride, keys[0].key(), keys[0].keyboardModifiers());
            event.ignore();
            QCoreApplication::sendEvent(field, &event);
            if (event.isAccepted() && keys[0].keyboardModifiers() != Qt::NoModifier) {
                claimed.insert(keys.toString().toStdString());
            }
        }
    }
    EXPECT_THAT(claimed, testing::IsSubsetOf(std::vector<std::string>{"Ctrl+V", "Ctrl+Z", "Ctrl+Shift+Z", "Ctrl+C"}));
    EXPECT_TRUE(claimed.contains("Ctrl+Z"));

    bool isAsked = false;
    inDialog([&](QWidget* dialog) { isAsked = dialog->close(); });
    press(Qt::Key_E, Qt::ControlModifier);
    EXPECT_TRUE(isAsked);
}

}  // namespace
}  // namespace npuwb::test
