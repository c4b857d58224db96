// The inputs and commands of LossPage: each submits a changed request.

#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QLineEdit>
#include <QPushButton>

#include "core/accuracy/loss_report.h"
#include "core/base/strings.h"
#include "ui/loss/loss_page.h"
#include "ui/loss/loss_plot.h"
#include "ui/widgets/action_button.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/empty_state.h"
#include "ui/widgets/error_host.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/job_runner.h"
#include "ui/widgets/text.h"

namespace npuwb::ui {
namespace {

void showLogName(QPushButton* button, const std::string& name, const std::string& path) {
    const QFontMetrics metrics = button->fontMetrics();
    button->setText(path.empty() ? say("Choose…")
                                 : buttonTextOf(metrics.elidedText(toQt(Message::verbatim(name)), Qt::ElideMiddle,
                                                                   metrics.averageCharWidth() * 24)));
    button->setToolTip(toolTipOf(toQt(Message::verbatim(path))));
}

}  // namespace

void LossPage::createActions() {
    const auto swap = [this] { edit([](LossRequest& request) { std::swap(request.reference, request.candidate); }); };
    actions_ = {
        .clear = makeAction(this, "newLossComparison", say("New comparison"), [this] { submit({}); }),
        .reference = makeAction(this, "chooseReferenceLog", say("Change reference…"),
                                [this] { choose(&LossRequest::reference); }),
        .candidate = makeAction(this, "chooseCandidateLog", say("Change candidate…"),
                                [this] { choose(&LossRequest::candidate); }),
        .swap = makeAction(this, "swapLogs", say("Swap"), swap),
        .exportPoints = makeAction(this, "exportLossPoints", say("Export points…"), [this] { exportPoints(); }),
    };
}

std::vector<QAction*> LossPage::commands() const {
    std::vector<QAction*> all = {actions_.clear, actions_.reference, actions_.candidate, actions_.swap, nullptr};
    std::ranges::copy(plot_->commands(), std::back_inserter(all));
    all.insert(all.end(), {nullptr, actions_.exportPoints, copyCommandAction()});
    return all;
}

QWidget* LossPage::createInputs() {
    reference_ = new QPushButton;
    candidate_ = new QPushButton;
    series_ = new ComboBox;
    series_->setObjectName("lossSeries");
    series_->setMaximumWidth(fontMetrics().averageCharWidth() * 22);
    pattern_ = new QLineEdit;
    pattern_->setObjectName("lossPattern");
    pattern_->setPlaceholderText(say("automatic"));
    pattern_->setClearButtonEnabled(true);
    pattern_->setToolTip(
        toolTipOf(say("For lines of another form: a regular expression with a group for the step and "
                      "one for the loss, as in {}. Return applies it.",
                      R"(it=(\d+) L=(\S+))")));
    seeded_ = new QCheckBox(say("Seeded"));
    seeded_->setObjectName("seeded");
    seeded_->setToolTip(say("Randomness was fixed in both runs: compare point by point"));

    auto* bar = new QWidget;
    auto* row = new QHBoxLayout(bar);
    row->setContentsMargins(0, 0, 0, 0);
    const auto addField = [row](const QString& title, QWidget* field, int spaceBefore, int stretch) {
        QLabel* label = makeLabel(title, "muted");
        label->setContentsMargins(spaceBefore, 0, 0, 0);
        label->setBuddy(field);
        row->addWidget(label);
        row->addWidget(field, stretch);
    };
    addField(say("Reference"), reference_, 0, 0);
    row->addWidget(iconButtonFor(actions_.swap, "swap"));
    addField(say("Candidate"), candidate_, 0, 0);
    addField(say("Series"), series_, 8, 0);
    addField(say("Pattern"), pattern_, 8, 1);
    row->addSpacing(8);
    row->addWidget(seeded_);

    connect(reference_, &QPushButton::clicked, actions_.reference, &QAction::trigger);
    connect(candidate_, &QPushButton::clicked, actions_.candidate, &QAction::trigger);
    connect(series_, &QComboBox::activated, this, [this] {
        const QVariant name = series_->currentData();
        edit([&](LossRequest& request) {
            request.series = name.isValid() ? std::optional(name.toByteArray().toStdString()) : std::nullopt;
        });
    });
    connect(pattern_, &QLineEdit::editingFinished, this, &LossPage::applyPattern);
    connect(pattern_, &QLineEdit::textEdited, this, [this](const QString& text) {
        if (text.isEmpty()) {
            applyPattern();
        }
    });
    connect(seeded_, &QCheckBox::clicked, this,
            [this](bool isOn) { edit([&](LossRequest& request) { request.seeded = isOn; }); });
    return bar;
}

void LossPage::applyPattern() {
    const auto pattern = pattern_->text().isEmpty() ? std::nullopt : std::optional(pattern_->text().toStdString());
    if (pattern != request_.pattern) {
        edit([&](LossRequest& request) {
            request.pattern = pattern;
            request.series.reset();
        });
    }
}

void LossPage::edit(const std::function<void(LossRequest&)>& change) {
    LossRequest request = request_;
    change(request);
    submit(request);
}

void LossPage::choose(std::string LossRequest::*side) {
    const QString title = side == &LossRequest::reference ? say("Change reference") : say("Change candidate");
    if (const auto path = isFolder(request_.*side) ? askForFolder(this, title) : askForFile(this, title)) {
        LossRequest request = request_.isSample() ? LossRequest() : request_;
        request.*side = *path;
        submit(request);
    }
}

void LossPage::exportPoints() {
    const auto file = askForOutput(this, say("Export points"), "loss", {"CSV (*.csv)", "Excel (*.xlsx)"});
    if (!file || !result_) {
        return;
    }
    saver_->start([this, file = *file, result = result_](const Job& /*job*/, const JobRunner::Deliver& deliver) {
        saveLossPoints(*result, file);
        deliver([this, path = file.path()] { showWritten(path); });
    });
}

void LossPage::refreshInputs() {
    const bool hasAny = !request_.reference.empty() || !request_.candidate.empty();
    inputs_->setVisible(hasAny);
    actions_.clear->setEnabled(hasAny);
    actions_.swap->setEnabled(hasAny);
    const std::vector<std::string> names =
        request_.isComplete() ? distinctNames(request_.paths())
                              : std::vector{fileName(request_.reference), fileName(request_.candidate)};
    showLogName(reference_, names[0], request_.reference);
    showLogName(candidate_, names[1], request_.candidate);
    if (const QString pattern = toQt(request_.pattern.value_or("")); pattern != pattern_->text()) {
        pattern_->setText(pattern);
    }
    seeded_->setChecked(request_.seeded);

    series_->clear();
    const std::vector<std::string> common = result_ ? result_->commonSeries() : std::vector<std::string>();
    const auto keyOf = [](const std::string& name) { return QVariant(QByteArray::fromStdString(name)); };
    // The main losses of two logs can have different names, which no one name chooses.
    if (!result_ || result_->reference.log->mainLoss() == nullptr ||
        !isAmong(result_->reference.log->mainLoss()->name, common)) {
        series_->addItem(say("Main loss"));
    }
    for (const std::string& name : common) {
        series_->addItem(toQt(Message::verbatim(name)), keyOf(name));
    }
    series_->setCurrentIndex(result_ ? std::max(0, series_->findData(keyOf(result_->reference.series->name))) : 0);
    series_->setEnabled(series_->count() > 1);

    if (request_.isComplete() || !hasAny) {
        empty_->setText(
            say("Compare two training runs"),
            say("Drop the log of a CPU or GPU run and that of an NPU run. Keras and Estimator output, lines "
                "of your own, CSVLogger files, and TensorBoard event files or folders all work."));
    } else if (request_.candidate.empty()) {
        empty_->setText(say("Now add the NPU run"),
                        say("The reference is {}. Drop the log to compare with it.", names[0]));
    } else {
        empty_->setText(say("Now add the reference"),
                        say("{} is the candidate. Drop the log of the CPU or GPU run.", names[1]));
    }
}

}  // namespace npuwb::ui
