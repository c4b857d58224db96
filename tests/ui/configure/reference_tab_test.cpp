#include "ui/configure/reference_tab.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QHelpEvent>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QTest>
#include <QTextDocumentFragment>
#include <QToolButton>
#include <QToolTip>

#include "tests/ui/window_fixture.h"
#include "ui/code/code_view.h"
#include "ui/configure/configure_page.h"

namespace npuwb::test {
namespace {

class ReferenceTabTest : public WindowFixture {
protected:
    ReferenceTabTest() {
        window->showPage("configure");
        window->findChild<ui::ConfigurePage*>()->showReference("");
        QCoreApplication::processEvents();
    }

    void search(const QString& text) {
        find<QLineEdit>("referenceSearch")->setText(text);
        QCoreApplication::processEvents();
    }
    std::string shownName() const { return find<QLabel>("entryName")->text().toStdString(); }
};

TEST_F(ReferenceTabTest, SearchesFromTheKeyboardAndCopiesTheCode) {
    const std::string total = std::to_string(apiEntries().size());
    EXPECT_EQ(find<QLabel>("referenceCount")->text().toStdString(), total + " of " + total);
    find<QListWidget>("referenceList")->setFocus();
    press(Qt::Key_F, Qt::ControlModifier);
    ASSERT_EQ(window->focusWidget(), find<QLineEdit>("referenceSearch"));
    QTest::keyClicks(window->focusWidget(), "hvd.allreduce");
    QCoreApplication::processEvents();
    EXPECT_EQ(shownName(), "hccl_ops.allreduce");
    EXPECT_EQ(find<QLabel>("referenceCount")->text().toStdString(), "3 of " + total);

    std::vector<std::string> copied;
    for (QToolButton* button : window->currentPage()->findChildren<QToolButton*>("copyCode")) {
        if (button->isVisible()) {
            button->click();
            copied.push_back(QGuiApplication::clipboard()->text().toStdString());
        }
    }
    EXPECT_THAT(copied,
                AllOf(Contains("from npu_bridge.hccl import hccl_ops"), Contains(HasSubstr("(loss, \"sum\")"))));

    QTest::keyClick(find<QLineEdit>("referenceSearch"), Qt::Key_Down);
    EXPECT_EQ(shownName(), "npu_allreduce");
}

TEST_F(ReferenceTabTest, FiltersByPackageAndOffersAWayOut) {
    find<QComboBox>("referenceScope")->setCurrentIndex(2);
    search("hvd.allreduce");
    EXPECT_EQ(shownName(), "npu.distribute.all_reduce");
    search("LARSV2");
    click("Search all packages");
    EXPECT_EQ(shownName(), "npu_ops.LARSV2");
}

TEST_F(ReferenceTabTest, SuggestsANameAndKeepsTheQueryAsText) {
    search("NPUEstimater");
    click("Show NPUEstimator");
    EXPECT_EQ(shownName(), "NPUEstimator");
    search("<b>zzz</b>");
    EXPECT_THAT(pageText(), HasSubstr("<b>zzz</b>"));
    click("Show everything");
    EXPECT_EQ(shownName(), apiEntries().front().name);
}

class ApiHover : public WindowFixture {
protected:
    /// The text of the tooltip over the last line that has `word`.
    std::string hover(const char* pane, const std::string& word) {
        auto* view = find<ui::CodeView>(pane);
        std::size_t line = view->lines().size() - 1;
        while (view->lines().at(line).text.find(word) == std::string::npos) {
            --line;
        }
        const long position = view->SendScintilla(ui::CodeView::SCI_POSITIONFROMLINE, line) +
                              static_cast<long>(view->lines()[line].text.find(word)) + 1;
        const QPoint point(static_cast<int>(view->SendScintilla(ui::CodeView::SCI_POINTXFROMPOSITION, 0UL, position)),
                           view->rectOf(line).center().y());
        QToolTip::hideText();
        waitUntil([] { return !QToolTip::isVisible(); });
        QHelpEvent event(QEvent::ToolTip, point, view->viewport()->mapToGlobal(point));
        QCoreApplication::sendEvent(view->viewport(), &event);
        return QToolTip::isVisible() ? QTextDocumentFragment::fromHtml(QToolTip::text()).toPlainText().toStdString()
                                     : "";
    }
};

TEST_F(ApiHover, ExplainsAdapterNamesInBothPanesAndInTheUnifiedView) {
    drop({scratch.write("model/train.py",
                        "import tensorflow as tf\nfrom npu_bridge.npu_init import npu_ops as ops\n"
                        "def dropout(x): return x\n"
                        "dropout(1)\nsess = tf.Session()\nops.LARSV2(w, g, 0, 1)\n")});
    waitUntilIdle();
    EXPECT_THAT(hover("afterPane", "npu_config_proto("), HasSubstr("Adds the NpuOptimizer entry"));
    EXPECT_THAT(hover("beforePane", "LARSV2"), HasSubstr("npu_ops.LARSV2(input_weight"));
    EXPECT_EQ(hover("beforePane", "dropout(1)"), "");
    click("Unified");
    EXPECT_THAT(hover("beforePane", "npu_config_proto("), HasSubstr("tf.ConfigProto"));
}

}  // namespace
}  // namespace npuwb::test
