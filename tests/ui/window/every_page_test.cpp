
#include <QAbstractItemView>
#include <QAction>
#include <QLabel>
#include <QTabWidget>
#include <QTest>
#include <QTextDocument>

#include "core/project/project_json.h"
#include "tests/support/dump_writer.h"
#include "tests/ui/window_fixture.h"
#include "ui/project/session.h"

namespace npuwb::test {
namespace {

const std::string oddName = "=cmd()<b>x %1 {} $(id) 'q'";
const std::vector<QString> pageIds = {"overview", "environment", "port",   "configure", "accuracy",
                                      "loss",     "operators",   "fusion", "runs"};

class EveryPage : public WindowFixture {
protected:
    /// Inputs for each page, in which every name is `oddName` or holds it.
    std::vector<std::vector<std::string>> oddInputs() const {
        const auto write = [&](const std::string& ending, const std::string& content) {
            return scratch.write(oddName + "/" + oddName + ending, content);
        };
        const std::string key = "{\"" + oddName + "\": ";
        const std::string source = write("/" + oddName + ".py", "import tensorflow as tf\ntf.Session()  # <b>x\n");
        const std::string curve = "step," + oddName + " loss\n1,3\n2,2\n3,1\n";
        const std::string operatorName = "<b>x%1{}";
        writeReference(scratch, oddName + "/cpu", operatorName, {2}, {1, 2});
        writeDump(scratch, oddName + "/npu", {.name = operatorName, .outputs = {{.shape = {2}, .values = {1, 9}}}});
        return {
            {write("_cpu.json", key + "[1, 2]}"), write("_npu.json", key + "[1, 9]}")},
            {parentFolder(source)},
            {write("_gpu.csv", curve), write("_npu.csv", curve)},
            {scratch.path(oddName + "/cpu"), scratch.path(oddName + "/npu")},
            {write(".log", "[ERROR] GE(1,python): EL0004 " + oddName + "\n")},
            {write(".txt", "graph { name: \"<b>x\" op { name: \"" + oddName + "\" type: \"<b>x\" } }")},
            {write("_op_summary.csv", "Op Name,OP Type,Task Duration(us)\n" + oddName + ",<b>x,5\n")},
        };
    }

    /// Counts the texts that hold the name, and fails where Qt would take its tag for markup.
    void look(const QString& text, Qt::TextFormat format, const QObject* owner) {
        const bool isMarkup = format == Qt::RichText || (format == Qt::AutoText && Qt::mightBeRichText(text));
        sightings += text.contains(isMarkup ? "&lt;b&gt;x" : "<b>x") ? 1 : 0;
        EXPECT_FALSE(text.contains(isMarkup ? "<b>x" : "&lt;b&gt;x"))
            << owner->metaObject()->className() << " " << owner->objectName().toStdString() << ": "
            << text.toStdString();
    }

    void lookAtWindow() {
        for (const QWidget* widget : window->findChildren<QWidget*>()) {
            look(widget->toolTip(), Qt::AutoText, widget);
            if (const auto* label = qobject_cast<const QLabel*>(widget)) {
                look(label->text(), label->textFormat(), label);
            }
            const auto* view = qobject_cast<const QAbstractItemView*>(widget);
            for (int row = 0; view != nullptr && view->model() != nullptr && row < view->model()->rowCount(); ++row) {
                for (int column = 0; view->model()->hasIndex(row, column); ++column) {
                    look(view->model()->index(row, column).data(Qt::ToolTipRole).toString(), Qt::AutoText, view);
                }
            }
        }
    }

    int sightings = 0;
};

TEST_F(EveryPage, ShowsOddNamesAsTextAndSoDoesTheReport) {
    for (const std::vector<std::string>& paths : oddInputs()) {
        SCOPED_TRACE(paths.front());
        drop(paths);
        waitUntilIdle();
        EXPECT_EQ(errorText(), "");
        sightings = 0;
        lookAtWindow();
        EXPECT_GT(sightings, 0);
        for (QTabWidget* tabs : window->currentPage()->findChildren<QTabWidget*>()) {
            for (int tab = 0; tabs->isVisible() && tab < tabs->count(); ++tab) {
                tabs->setCurrentIndex(tab);
                waitUntilIdle();
                lookAtWindow();
            }
        }
    }
    window->showPage("overview");
    window->project().setDetails({.title = oddName, .author = oddName});
    waitUntilIdle();
    lookAtWindow();
    answerFileDialog(scratch.path("report.pdf"));
    press(Qt::Key_E, Qt::ControlModifier);
    waitUntilIdle();
    const std::string text = pdfText(scratch.path("report.pdf"));
    EXPECT_THAT(text, AllOf(HasSubstr(oddName), HasSubstr("<b>x%1{}"), Not(HasSubstr("&lt;"))));
}

TEST_F(EveryPage, SurvivesBeingClosedAtAnyMomentOfItsJob) {
    for (std::size_t i = 0; i < pageIds.size(); ++i) {
        window->loadSample();
        window->showPage(pageIds[i]);
        ASSERT_TRUE(window->isBusy());
        QTest::qWait(static_cast<int>(i * i * 5));
        window.reset();
        restart();
        EXPECT_THAT(pageText(), HasSubstr("Not started"));
    }
}

TEST_F(EveryPage, ShowsTheLaterInputWhenItChangesInMidJob) {
    window->loadSample();
    ASSERT_TRUE(window->isBusy());
    const std::vector<std::vector<std::string>> inputs = oddInputs();
    for (const std::vector<std::string>& paths : inputs) {
        drop(paths);
    }
    waitUntilIdle();
    for (const std::vector<std::string>& paths : inputs) {
        SCOPED_TRACE(paths.front());
        EXPECT_THAT(toText(projectToJson(window->project().current())), HasSubstr(paths.front()));
    }
}

}  // namespace
}  // namespace npuwb::test
