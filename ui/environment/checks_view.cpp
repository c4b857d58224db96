#include "ui/environment/checks_view.h"

#include <QAction>
#include <QEvent>
#include <QPushButton>
#include <QTimer>

#include "core/environment/report.h"
#include "ui/page/layouts.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/text.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {
namespace {

Message whenChecked(const EnvResult& result) {
    const Message host = hostLabel(result.host);
    if (isSample(result)) {
        return msg("{}, a made-up host", host);
    }
    const auto age = std::chrono::floor<std::chrono::minutes>(std::chrono::system_clock::now() - result.takenAt);
    const auto minutes = static_cast<std::size_t>(std::max<std::int64_t>(age.count(), 0));
    const std::size_t hours = minutes / 60;
    // "This machine" in a snapshot is the one that saved it.
    const Message name = result.snapshot.empty() || !result.host.isThisMachine() ? host : msg("Snapshot");
    return minutes == 0 ? msg("{}, checked just now", name)
           : hours == 0 ? plural(minutes, "{}, checked {} minute ago", "{}, checked {} minutes ago", name, minutes)
           : hours < 48 ? plural(hours, "{}, checked {} hour ago", "{}, checked {} hours ago", name, hours)
                        : msg("{}, checked {} days ago", name, hours / 24);
}

}  // namespace

ChecksView::ChecksView(const std::vector<QWidget*>& tools)
    : verdict_(new QVBoxLayout),
      age_(new ElidedLabel),
      table_(new TableView),
      details_(new BlocksView),
      linkRow_(new QWidget) {
    table_->setObjectName("checks");
    table_->viewport()->installEventFilter(this);
    setRole(age_, "muted");
    std::vector<QWidget*> top = {age_, nullptr};
    top.insert(top.end(), tools.begin(), tools.end());
    setLayout(columnOf({verdict_, {splitBetween(Qt::Horizontal, titledCard(top, table_), createDetails(), 67), 1}}, 8));

    connect(table_, &TableView::currentRowChanged, this, &ChecksView::showDetails);
    auto* clock = new QTimer(this);
    connect(clock, &QTimer::timeout, this, &ChecksView::showAge);
    clock->start(std::chrono::seconds(20));
}

QWidget* ChecksView::createDetails() {
    const auto diagnose = [this] {
        Q_EMIT diagnosisWanted(selected().output, isSample(*result_)
                                                      ? msg("Sample: output of the check {}", selected().id)
                                                      : msg("Output of the check {}", selected().id));
    };
    showStep_ = decorated(
        makeAction(this, "showSetupStep", say("Set-up step"), [this] { Q_EMIT stepWanted(selected().setupStep); }),
        "checklist", say("Show the step of the set-up plan that fixes this"));
    diagnose_ = decorated(makeAction(this, "diagnoseOutput", say("Diagnose the output"), diagnose), "report",
                          say("Give what this probe printed to the log doctor"));
    auto* row = new QHBoxLayout(linkRow_);
    row->setContentsMargins(12, 6, 12, 9);
    for (QAction* link : links()) {
        QPushButton* button = makeButton(link);
        row->addWidget(button);
        connect(link, &QAction::enabledChanged, button, &QWidget::setVisible);
        link->setEnabled(false);
    }
    row->addStretch();
    QFrame* card = makeCard("card", 3);
    layoutOf(card)->setSpacing(0);
    layoutOf(card)->addWidget(details_, 1);
    layoutOf(card)->addWidget(linkRow_);
    return card;
}

void ChecksView::setResult(std::shared_ptr<const EnvResult> result) {
    result_ = std::move(result);
    clearLayout(verdict_);
    if (result_) {
        verdict_->addWidget(makeCallout(verdictCallout(*result_)));
        table_->setTable(checkTable(*result_));
        table_->setCurrentRow(firstProblemOf(*result_).value_or(0));
    }
    showDetails();
    showAge();
}

void ChecksView::selectCheck(std::string_view id) {
    table_->setCurrentRow(
        static_cast<std::size_t>(std::ranges::find(result_->checks, id, &Check::id) - result_->checks.begin()));
}

void ChecksView::selectProblem(int direction) {
    const TableModel& shown = table_->tableModel();
    const int count = shown.rowCount();
    for (int step = 0, row = shown.shownRow(table_->currentRow().value_or(0)); step < count; ++step) {
        row = (row + count + direction) % count;
        const CheckStatus status = result_->checks.at(shown.sourceRow(row)).status;
        if (status == CheckStatus::Fail || status == CheckStatus::Warn) {
            return table_->setCurrentRow(shown.sourceRow(row));
        }
    }
}

bool ChecksView::eventFilter(QObject* /*watched*/, QEvent* event) {
    // Only once it is laid out does the list know how many rows it can show.
    if (event->type() == QEvent::Resize) {
        QTimer::singleShot(0, this, [this] { table_->scrollTo(table_->currentIndex()); });
    }
    return false;
}

const Check& ChecksView::selected() const {
    return result_->checks.at(table_->currentRow().value_or(0));
}

void ChecksView::showDetails() {
    details_->setBlocks(result_ ? checkDetails(selected()) : Blocks());
    showStep_->setEnabled(result_ && !selected().setupStep.empty());
    diagnose_->setEnabled(result_ && !selected().output.empty());
    linkRow_->setVisible(showStep_->isEnabled() || diagnose_->isEnabled());
}

void ChecksView::showAge() {
    if (result_) {
        age_->setText(toQt(whenChecked(*result_)));
    }
}

}  // namespace npuwb::ui
