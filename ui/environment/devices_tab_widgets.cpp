#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QPushButton>
#include <QStackedWidget>

#include "core/environment/devices/report.h"
#include "core/report/table_export.h"
#include "ui/environment/chip_board.h"
#include "ui/environment/devices_tab.h"
#include "ui/page/empty_state.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/error_host.h"

namespace npuwb::ui {

void DevicesTab::createActions(const TabServices& services) {
    const auto paste = [this] { showText(QGuiApplication::clipboard()->text().toStdString(), msg("Pasted text")); };
    const auto pause = [this] {
        isPaused_ = !isPaused_;
        followWatchState();
    };
    const auto exportHistory = [this] {
        if (const auto file = askForOutput(this, say("Export history"), "history", {"CSV (*.csv)", "Excel (*.xlsx)"})) {
            saveOrReport(this, file->path(), [&] { saveTable(historyTable(shown()), *file); });
        }
    };
    paste_ = decorated(makeAction(this, "pasteDevices", say("Paste npu-smi output"), paste, QKeySequence::Paste),
                       "paste", say("Show the output of npu-smi info that is on the clipboard"));
    paste_->setIconText(say("Paste"));
    addAction(paste_);
    pause_ = makeAction(this, "pauseDevices", say("Pause"), pause);
    back_ = decorated(makeAction(this, "backToHost", say("Back to the host"), [this] { returnToHost(); }), "undo");
    exportHistory_ = makeAction(this, "exportDeviceHistory", say("Export history…"), exportHistory);
    retry_ = makeAction(this, "retryDevices", say("Try again"), [this] { reload(); });
    copyRemedy_ = decorated(makeAction(this, "copyHostRemedy", say("Copy command"),
                                       [this] { QGuiApplication::clipboard()->setText(toQt(faultCommand_)); }),
                            "copy");
    chooseHost_ =
        decorated(makeAction(this, "chooseDevicesHost", say("Choose a host…"), services.chooseHost), "server");
    sample_ = decorated(makeAction(this, "sampleDevices", say("Load sample"), [this] { loadSample(); }), "sample");
}

void DevicesTab::createWidgets() {
    empty_ = new EmptyState({chooseHost_, paste_, sample_},
                            say("If the host cannot be reached from here, run this there and paste what it prints"),
                            "npu-smi info");
    board_ = new ChipBoard;
    stack_ = new QStackedWidget;
    stack_->addWidget(empty_);
    stack_->addWidget(board_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 8, 0, 0);
    column->setSpacing(8);
    column->addWidget(createBar());
    column->addWidget(createNotice());
    column->addWidget(stack_, 1);
}

QWidget* DevicesTab::createBar() {
    summaryIcon_ = new IconLabel;
    summary_ = makeHeading({});
    summary_->setObjectName("devicesSummary");
    summary_->setMinimumWidth(1);
    age_ = new ElidedLabel;
    age_->setObjectName("devicesAge");
    setRole(age_, "muted");
    pauseButton_ = makeButton(pause_);
    backButton_ = makeButton(back_);
    pasteButton_ = makeButton(paste_);
    bar_ = new QWidget;
    auto* row = new QHBoxLayout(bar_);
    row->setContentsMargins(2, 0, 0, 0);
    row->addWidget(summaryIcon_);
    row->addWidget(summary_);
    row->addSpacing(8);
    row->addWidget(age_, 1);
    row->addWidget(pauseButton_);
    row->addWidget(backButton_);
    row->addWidget(pasteButton_);
    return bar_;
}

QWidget* DevicesTab::createNotice() {
    noticeText_ = makeProse();
    noticeText_->setObjectName("devicesNotice");
    noticeCopy_ = makeButton(copyRemedy_);
    noticeRetry_ = makeButton(retry_);
    notice_ = new QFrame;
    setRole(notice_, "warning");
    auto* row = new QHBoxLayout(notice_);
    row->setContentsMargins(12, 7, 8, 7);
    row->addWidget(new IconLabel(icon("warning", Tone::Warning)));
    row->addWidget(noticeText_, 1);
    row->addWidget(noticeCopy_);
    row->addWidget(noticeRetry_);
    return notice_;
}

void DevicesTab::refresh() {
    const DeviceHistory& history = shown();
    const std::optional<DeviceReading>& reading = history.latest();
    const bool hasChips = history.hasChips();
    const bool isLive = !imported_ && host_ && !host_->spec().isSnapshot();

    // Another tab has a Ctrl+V of its own.
    paste_->setEnabled(isOnScreen_);
    pause_->setEnabled(isLive && hasChips);
    pause_->setText(isPaused_ ? say("Resume") : say("Pause"));
    decorated(pause_, isPaused_ ? "run" : "pause")->setIconText(pause_->text());
    back_->setEnabled(imported_.has_value());
    exportHistory_->setEnabled(isLive && hasChips);
    copyRemedy_->setStatusTip(toolTipOf(toQt(faultCommand_)));

    const Paragraph summary = reading && hasChips ? summariseChips(reading->status) : Paragraph();
    const Tone tone = history.isStale() ? Tone::Muted : summary.tone;
    summary_->setText(toQt(summary.text));
    summaryIcon_->setIcon(icon(iconNameOf(tone), tone));
    for (QWidget* widget : std::initializer_list<QWidget*>{summaryIcon_, summary_, pasteButton_}) {
        widget->setVisible(hasChips);
    }
    pauseButton_->setVisible(pause_->isEnabled());
    backButton_->setVisible(back_->isEnabled());
    bar_->setVisible(hasChips || imported_ || (reading && hasProblem(*reading)));

    const bool hasFault = !history.fault().empty();
    const Message notice = hasFault ? history.fault() : reading && hasChips ? explainGaps(reading->status) : Message();
    noticeText_->setText(toQt(hasFault && hasChips ? msg("These figures are out of date. {}", notice) : notice));
    noticeRetry_->setVisible(hasFault);
    noticeCopy_->setVisible(hasFault && !faultCommand_.empty());
    notice_->setVisible(!notice.empty());

    board_->setHistory(history);
    stack_->setCurrentWidget(hasChips ? static_cast<QWidget*>(board_) : empty_);
    refreshEmptyState();
    refreshAge();
    Q_EMIT changed();
}

void DevicesTab::refreshEmptyState() {
    const Message host = hostLabel(host_ ? host_->spec() : HostSpec());
    const std::optional<DeviceReading>& reading = shown().latest();
    empty_->setIcon(reading && hasProblem(*reading) ? icon("bad", Tone::Bad) : icon("environment", Tone::Info));
    if (reading) {
        const bool isDesktop =
            !imported_ && host_ && host_->spec().isThisMachine() && reading->outcome == SmiOutcome::NotInstalled;
        empty_->setText(toQt(noChipsTitle(*reading)),
                        isDesktop ? say("This machine has no npu-smi, as is usual for a desktop. Choose the "
                                        "server that has the NPU, paste its status, or look at a sample.")
                                  : toQt(explainNoChips(*reading)));
    } else if (shown().fault().empty()) {
        empty_->setText(say("Looking for chips…"), toQt(host));
    } else {
        empty_->setText(say("No reading yet"), toQt(host));
    }
}

void DevicesTab::refreshAge() {
    const std::optional<DeviceReading>& reading = shown().latest();
    const Message age = reading ? describeAge(*reading, std::chrono::system_clock::now()) : Message();
    age_->setText(toQt(isPaused_ && !imported_ ? msg("{} (paused)", age) : age));
}

}  // namespace npuwb::ui
