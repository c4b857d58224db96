#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QTest>

#include <semaphore>

#include "tests/support/fixtures.h"
#include "ui/widgets/job_runner.h"
#include "ui/widgets/table_view.h"

namespace npuwb::test {
namespace {

Table exampleTable() {
    return {{{msg("File"), Align::Left}, {msg("Max diff")}},
            {{Cell::verbatim("<b>a"), Cell::number(9.123456789)},
             {Cell::verbatim("b"), Cell::number(nan)},
             {Cell::verbatim("c"), Cell::number(std::nullopt)},
             {Cell::verbatim("=d"), Cell::number(10)}}};
}

TEST(TableModel, SortsByValueWithNanAsWorstAndFilters) {
    ui::TableModel model;
    const QAbstractItemModelTester tester(&model, QAbstractItemModelTester::FailureReportingMode::Fatal);
    model.setTable(exampleTable());
    model.sort(1, Qt::DescendingOrder);
    EXPECT_THAT((std::array{model.sourceRow(0), model.sourceRow(1), model.sourceRow(2), model.sourceRow(3)}),
                ElementsAre(1, 3, 0, 2));
    model.setFilter("<B>");
    ASSERT_EQ(model.rowCount(), 1);
    EXPECT_THAT(model.index(0, 0).data(Qt::ToolTipRole).toString().toStdString(), HasSubstr("&lt;b&gt;a"));
}

TEST(TableView, CopiesFullPrecisionAndKeepsItsRow) {
    ui::TableView view;
    view.setTable(exampleTable());
    view.setCurrentRow(3);
    view.setTable(exampleTable());
    EXPECT_EQ(view.currentIndex().row(), 3);
    view.selectAll();
    QTest::keyClick(&view, Qt::Key_C, Qt::ControlModifier);
    EXPECT_EQ(QApplication::clipboard()->text().toStdString(), "<b>a\t9.123456789\nb\tNaN\nc\t\n'=d\t10\n");
}

TEST(JobRunner, DropsWhatASupersededJobDelivers) {
    std::vector<int> delivered;
    std::binary_semaphore secondHasStarted(0);
    std::binary_semaphore firstHasDelivered(0);
    ui::JobRunner runner;
    runner.start([&](const Job& job, const ui::JobRunner::Deliver& deliver) {
        secondHasStarted.acquire();
        EXPECT_TRUE(job.stop.stop_requested());
        deliver([&] { delivered.push_back(1); });
        firstHasDelivered.release();
    });
    runner.start([&](const Job&, const ui::JobRunner::Deliver& deliver) {
        secondHasStarted.release();
        firstHasDelivered.acquire();
        deliver([&] { delivered.push_back(2); });
    });
    ASSERT_TRUE(QTest::qWaitFor([&] { return !runner.isBusy(); }, 60'000));
    EXPECT_THAT(delivered, ElementsAre(2));
}

}  // namespace
}  // namespace npuwb::test
