#include "ui/environment/chip_details.h"

#include <QBoxLayout>
#include <QGridLayout>

#include "core/environment/devices/report.h"
#include "ui/environment/history_chart.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {
namespace {

QString chipChartTitle(ChipMeasure measure, const Chip& chip) {
    return measure == ChipMeasure::Load          ? say("AI Core")
           : measure == ChipMeasure::Memory      ? toQt(memoryName(chip))
           : measure == ChipMeasure::Temperature ? say("Temperature")
                                                 : say("Power");
}

QString chipFactsLine(const Chip& chip, const DeviceStatus& status) {
    std::vector<Message> parts;
    for (const Fact& fact : chipFacts(chip).facts) {
        parts.push_back(joinMessages({fact.name, fact.value}));
    }
    if (status.driverVersion) {
        parts.push_back(msg("Driver {}", *status.driverVersion));
    }
    return toQt(joinMessages(parts, "  ·  "));
}

bool haveSameTexts(const Table& left, const Table& right) {
    return left.columns.size() == right.columns.size() &&
           std::ranges::equal(left.rows, right.rows, [](const auto& first, const auto& second) {
               return std::ranges::equal(first, second, {}, &Cell::display, &Cell::display);
           });
}

}  // namespace

ChipDetails::ChipDetails()
    : title_(makeHeading({}, 1.05)),
      facts_(makeProse({}, "muted")),
      advice_(makeCard("warning", 7)),
      adviceText_(makeProse()),
      noHistory_(makeProse(say("This is a single reading. Watch a host to see its history."), "muted")),
      chartArea_(new QWidget),
      chartGrid_(new QGridLayout(chartArea_)),
      processes_(new TableView),
      body_(new QHBoxLayout) {
    setRole(this, "card");
    layoutOf(advice_)->addWidget(adviceText_);
    processes_->setObjectName("chipProcesses");
    processes_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    processes_->setMinimumHeight(fontMetrics().height() * 5);
    chartGrid_->setContentsMargins({});
    chartGrid_->setHorizontalSpacing(18);
    chartGrid_->setVerticalSpacing(6);
    for (const ChipMeasure measure :
         {ChipMeasure::Load, ChipMeasure::Memory, ChipMeasure::Temperature, ChipMeasure::Power}) {
        charts_.push_back(new HistoryChart(measure));
        charts_.back()->setObjectName("chipHistory");
    }
    body_->setSpacing(16);
    body_->addWidget(chartArea_, 7);
    body_->addWidget(processes_);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 9, 12, 8);
    column->setSpacing(3);
    column->addWidget(title_);
    column->addWidget(facts_);
    column->addWidget(advice_);
    column->addSpacing(5);
    column->addLayout(body_, 1);
    column->addWidget(noHistory_);
    arrangeCharts();
}

void ChipDetails::setChip(const Chip& chip, const DeviceReading& reading, const DeviceHistory& history) {
    title_->setText(toQt(chip.label() + "  " + chip.name));
    facts_->setText(chipFactsLine(chip, reading.status));
    adviceText_->setText(toQt(explainHealth(chip)));
    setRole(advice_, chip.healthTone() == Tone::Bad ? "bad" : "warning");
    advice_->setVisible(chip.healthTone() != Tone::Good);

    const ChipTrace& trace = history.traceOf(chip);
    const bool hasHistory = reading.origin == ReadingOrigin::Live || trace.size() > 1;
    chartArea_->setVisible(hasHistory);
    noHistory_->setVisible(!hasHistory);
    for (HistoryChart* chart : charts_) {
        chart->setTrace(chipChartTitle(chart->measure(), chip), trace, history.isStale());
    }
    processes_->setEmptyText(toQt(explainNoProcesses(reading.status)));
    // Setting the same rows again would drop the user's selection at every reading.
    if (Table table = processTable(reading.status, &chip); !haveSameTexts(table, processes_->tableModel().table())) {
        body_->setStretchFactor(processes_, table.columns.size() > 3 ? 5 : 3);
        processes_->setTable(std::move(table));
    }
    processes_->viewport()->update();
}

void ChipDetails::resizeEvent(QResizeEvent* event) {
    QFrame::resizeEvent(event);
    arrangeCharts();
}

void ChipDetails::arrangeCharts() {
    const int columns = height() < fontMetrics().height() * 19 ? 4 : 2;
    if (std::exchange(chartColumns_, columns) == columns) {
        return;
    }
    int place = 0;
    for (HistoryChart* chart : charts_) {
        chartGrid_->removeWidget(chart);
        chartGrid_->addWidget(chart, place / columns, place % columns);
        ++place;
    }
}

}  // namespace npuwb::ui
