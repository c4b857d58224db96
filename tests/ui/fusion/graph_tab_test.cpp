#include "ui/fusion/graph_tab.h"

#include <QAction>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QTest>
#include <QXmlStreamReader>

#include "core/host/process.h"
#include "core/io/files.h"
#include "core/io/sample_files.h"
#include "tests/ui/window_fixture.h"
#include "ui/fusion/graph_canvas.h"
#include "ui/fusion/graph_painting.h"

namespace npuwb::test {
namespace {

constexpr const char* fusedSampleNode = "autofuse_reduce_0_Square_ReduceMean";
constexpr const char* fusedActivation = "autofuse_pointwise_1_BiasAdd_Pow_Tanh";

std::string sampleGraphs() {
    return unpackSample("fusion") + "/on/classifier/graphs";
}

class FusionGraphTab : public WindowFixture {
protected:
    FusionGraphTab() {
        drop({sampleGraphs()});
        waitUntilIdle();
    }

    ui::GraphTab& tab() const {
        for (ui::PageTab* candidate : window->findChildren<ui::PageTab*>()) {
            if (auto* graphTab = dynamic_cast<ui::GraphTab*>(candidate)) {
                return *graphTab;
            }
        }
        throw std::runtime_error("there is no Graph tab");
    }
    ui::GraphCanvas& canvas(const char* name) const { return dynamic_cast<ui::GraphCanvas&>(*find<QWidget>(name)); }
    std::string selected() const { return find<QLabel>("graphNodeName")->text().toStdString(); }
    bool counts(const QString& text) const {
        return waitUntil([&] { return find<QLabel>("graphCount")->text() == text; });
    }
};

TEST_F(FusionGraphTab, OpensAFolderAtItsFusedNodeAndSearches) {
    EXPECT_EQ(selected(), fusedSampleNode);
    EXPECT_EQ(canvas("graphBefore").drawing().centres.size(), 4);
    EXPECT_THAT(tab().report().make({}).stamp.text(), HasSubstr("Synthetic"));
    find<QLineEdit>("graphSearch")->setText("TANH");
    ASSERT_TRUE(counts("1 of 18"));
    EXPECT_EQ(selected(), fusedActivation);
    find<QLineEdit>("graphSearch")->clear();
    find<QComboBox>("graphScope")->setCurrentIndex(2);
    ASSERT_TRUE(counts("2 of 18"));
    clickCell("graphNodes", 1, "Type");
    EXPECT_EQ(selected(), "correct/Sum");
    trigger("swapGraphs");
    waitUntilIdle();
    EXPECT_TRUE(counts("0 of 36"));
}

TEST_F(FusionGraphTab, ShowsTheNodeThatHoldsAnOperatorAndKeepsItAfterAnError) {
    tab().showNode(sampleGraphs() + "/ge_proto_00000002_graph_1_Build.txt", "classifier/hidden/Pow");
    waitUntilIdle();
    EXPECT_EQ(selected(), fusedActivation);
    tab().open({scratch.write("ge_onnx_00001_graph_1_Build.pbtxt", "ir_version: 6\n")});
    waitUntilIdle();
    EXPECT_THAT(errorText(), HasSubstr("DUMP_GRAPH_FORMAT=ge_proto"));
    EXPECT_TRUE(counts("18 of 18"));
}

TEST_F(FusionGraphTab, WorksWithoutDot) {
    const QByteArray path = qgetenv("PATH");
    qputenv("PATH", scratch.path("none").c_str());
    tab().reload();
    waitUntilIdle();
    qputenv("PATH", path);
    EXPECT_THAT(canvas("graphAfter").drawing().problem.text(), HasSubstr("graphviz"));
    EXPECT_EQ(errorText(), "");
    EXPECT_EQ(column("graphNodes", "Node").size(), 18);
}

TEST_F(FusionGraphTab, AClickSelectsAndTheSvgKeepsNamesAsText) {
    if (!findProgram("dot")) {
        GTEST_SKIP() << "needs Graphviz";
    }
    tab().open({scratch.write("g.txt", R"(graph { op { name: "a" type: "Data" }
        op { name: "<b>&\001" type: "Abs" input: "a:0" } })")});
    waitUntilIdle();
    const ui::GraphCanvas& picture = canvas("graphAfter");
    QTest::mouseClick(picture.viewport(), Qt::LeftButton, {},
                      picture.mapFromScene(ui::areaOfNode(picture.drawing().picture.nodes.at(1)).center()));
    EXPECT_THAT(selected(), HasSubstr("<b>&"));
    answerFileDialog(scratch.path("g.svg"));
    trigger("exportGraphSvg");
    QXmlStreamReader svg(QByteArray::fromStdString(readFile(scratch.path("g.svg"))));
    ASSERT_TRUE(svg.readNextStartElement());
    EXPECT_THAT(svg.readElementText(QXmlStreamReader::IncludeChildElements).toStdString(), HasSubstr("<b>&"));
    EXPECT_FALSE(svg.hasError());
}

}  // namespace
}  // namespace npuwb::test
