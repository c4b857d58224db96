#include "ui/loss/loss_inputs.h"

#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>

#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "ui/theme/elision.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/action_button.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/error_host.h"
#include "ui/widgets/file_dialogs.h"

namespace npuwb::ui {
namespace {

void showLogName(QPushButton* button, const std::string& name, const std::string& path,
                 const std::vector<std::string>& more) {
    const QFontMetrics metrics = button->fontMetrics();
    const QString first = elided(metrics, toQt(Message::verbatim(name)), Qt::ElideMiddle,
                                 metrics.averageCharWidth() * (more.empty() ? 24 : 18));
    button->setText(path.empty()   ? say("Choose…")
                    : more.empty() ? buttonTextOf(first)
                                   : buttonTextOf(first) + " +" + QString::number(more.size()));
    button->setToolTip(toolTipOf(toQt(Message::verbatim(more.empty() ? path : path + "\n" + join(more, "\n")))));
}

}  // namespace

LossInputs::LossInputs(LossSession& session)
    : session_(session),
      clear_(makeAction(this, "newLossComparison", say("New comparison"), [this] { session_.submit({}); })),
      chooseReference_(makeAction(this, "chooseReferenceLog", say("Change reference…"),
                                  [this] { choose(&LossRequest::reference); })),
      chooseCandidate_(makeAction(this, "chooseCandidateLog", say("Change candidate…"),
                                  [this] { choose(&LossRequest::candidate); })),
      addReference_(
          makeAction(this, "addReferenceLog", say("Add a reference…"), [this] { add(&LossRequest::moreReferences); })),
      addCandidate_(
          makeAction(this, "addCandidateLog", say("Add a candidate…"), [this] { add(&LossRequest::moreCandidates); })),
      swap_(makeAction(this, "swapLogs", say("Swap"),
                       [this] {
                           session_.edit([](LossRequest& request) {
                               std::swap(request.reference, request.candidate);
                               std::swap(request.moreReferences, request.moreCandidates);
                           });
                       })),
      reference_(new QPushButton),
      candidate_(new QPushButton),
      series_(new ComboBox),
      pattern_(new QLineEdit),
      seeded_(new QCheckBox(say("Seeded"))),
      tolerance_(new QLineEdit) {
    layOut();
    connect(&session_, &LossSession::requestChanged, this, &LossInputs::refresh);
    connect(&session_, &LossSession::changed, this, &LossInputs::refresh);
    refresh();
}

void LossInputs::layOut() {
    series_->setObjectName("lossSeries");
    series_->setMaximumWidth(fontMetrics().averageCharWidth() * 22);
    pattern_->setObjectName("lossPattern");
    pattern_->setPlaceholderText(say("automatic"));
    pattern_->setClearButtonEnabled(true);
    pattern_->setToolTip(
        toolTipOf(say("For logs in another format: a regular expression with a group for the step and one for the "
                      "loss, as in {}. Press Return to apply it.",
                      R"(it=(\d+) L=(\S+))")));
    seeded_->setObjectName("seeded");
    seeded_->setToolTip(say("Randomness was fixed in both runs: compare point by point"));
    tolerance_->setObjectName("lossTolerance");
    tolerance_->setAccessibleName(say("Tolerance"));
    tolerance_->setPlaceholderText(toQt(formatNumber(lossLimits().seeded)));
    tolerance_->setToolTip(say("The relative difference allowed at each point. Press Return to apply it."));
    tolerance_->setFixedWidth(fontMetrics().averageCharWidth() * 9);
    QToolButton* addRun = makeIconButton(icon("add"), say("Add a run"), [] {});
    addRun->setPopupMode(QToolButton::InstantPopup);
    addRun->addActions({addReference_, addCandidate_});

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    const auto addField = [row](const QString& title, QWidget* field, int spaceBefore, int stretch) {
        QLabel* label = makeLabel(title, "muted");
        label->setContentsMargins(spaceBefore, 0, 0, 0);
        label->setBuddy(field);
        row->addWidget(label);
        row->addWidget(field, stretch);
    };
    addField(say("Reference"), reference_, 0, 0);
    row->addWidget(iconButtonFor(swap_, "swap"));
    addField(say("Candidate"), candidate_, 0, 0);
    row->addWidget(addRun);
    addField(say("Series"), series_, 8, 0);
    addField(say("Pattern"), pattern_, 8, 1);
    row->addSpacing(8);
    row->addWidget(seeded_);
    row->addWidget(tolerance_);

    connect(reference_, &QPushButton::clicked, chooseReference_, &QAction::trigger);
    connect(candidate_, &QPushButton::clicked, chooseCandidate_, &QAction::trigger);
    connect(series_, &QComboBox::activated, this, [this] {
        const QVariant name = series_->currentData();
        session_.edit([&](LossRequest& request) {
            request.series = name.isValid() ? std::optional(name.toByteArray().toStdString()) : std::nullopt;
        });
    });
    connect(pattern_, &QLineEdit::editingFinished, this, &LossInputs::applyPattern);
    connect(pattern_, &QLineEdit::textEdited, this, [this](const QString& text) {
        if (text.isEmpty()) {
            applyPattern();
        }
    });
    connect(seeded_, &QCheckBox::clicked, this, [this](bool isOn) {
        session_.edit([&](LossRequest& request) {
            request.seeded = isOn;
            request.tolerance.reset();
        });
    });
    connect(tolerance_, &QLineEdit::editingFinished, this, &LossInputs::applyTolerance);
}

void LossInputs::applyTolerance() {
    const std::string text = tolerance_->text().trimmed().toStdString();
    try {
        const auto tolerance = text.empty() ? std::nullopt : std::optional(parseTolerance(text));
        setRole(tolerance_, "");
        if (session_.request().seeded && tolerance != session_.request().tolerance) {
            session_.edit([&](LossRequest& request) { request.tolerance = tolerance; });
        }
    } catch (const Error&) {
        setRole(tolerance_, "invalid");
    }
}

void LossInputs::applyPattern() {
    const auto pattern = pattern_->text().isEmpty() ? std::nullopt : std::optional(pattern_->text().toStdString());
    if (pattern != session_.request().pattern) {
        session_.edit([&](LossRequest& request) {
            request.pattern = pattern;
            request.series.reset();
        });
    }
}

void LossInputs::choose(std::string LossRequest::*side) {
    const QString title = side == &LossRequest::reference ? say("Change reference") : say("Change candidate");
    if (const auto path = isFolder(session_.request().*side) ? askForFolder(this, title) : askForFile(this, title)) {
        LossRequest request = session_.request().isSample() ? LossRequest() : session_.request();
        request.*side = *path;
        (side == &LossRequest::reference ? request.moreReferences : request.moreCandidates).clear();
        session_.submit(request);
    }
}

void LossInputs::add(std::vector<std::string> LossRequest::*side) {
    const QString title = side == &LossRequest::moreReferences ? say("Add a reference") : say("Add a candidate");
    if (const auto path =
            isFolder(session_.request().reference) ? askForFolder(this, title) : askForFile(this, title)) {
        session_.edit([&](LossRequest& request) { (request.*side).push_back(*path); });
    }
}

void LossInputs::showLogs(const LossRequest& request) {
    const bool hasAny = !request.reference.empty() || !request.candidate.empty();
    clear_->setEnabled(hasAny);
    swap_->setEnabled(hasAny);
    addReference_->setEnabled(request.isComplete() && !request.isSample() && !request.seeded);
    addCandidate_->setEnabled(request.isComplete() && !request.isSample());
    const std::vector<std::string> names = request.isComplete()
                                               ? distinctNames({request.reference, request.candidate})
                                               : std::vector{fileName(request.reference), fileName(request.candidate)};
    showLogName(reference_, names[0], request.reference, request.moreReferences);
    showLogName(candidate_, names[1], request.candidate, request.moreCandidates);
}

void LossInputs::refresh() {
    const LossRequest& request = session_.request();
    const LossComparison* result = session_.result() ? &session_.result()->worst() : nullptr;
    showLogs(request);
    // A pattern that has just failed stays in its field, to be corrected.
    const bool hasPatternFailed =
        session_.failedRequest() && session_.failedRequest()->paths() == request.paths() && pattern_->isModified();
    if (const QString pattern = toQt(request.pattern.value_or("")); pattern != pattern_->text() && !hasPatternFailed) {
        pattern_->setText(pattern);
    }
    seeded_->setChecked(request.seeded);
    seeded_->setEnabled(request.seeded || request.moreReferences.empty());
    tolerance_->setVisible(request.seeded);
    tolerance_->setText(request.tolerance ? toQt(formatNumber(*request.tolerance, NumberStyle::Exact)) : QString());
    setRole(tolerance_, "");

    series_->clear();
    const std::vector<std::string> common = result ? result->commonSeries() : std::vector<std::string>();
    const auto keyOf = [](const std::string& name) { return QVariant(QByteArray::fromStdString(name)); };
    // The main losses of two logs can have different names, so no single series name selects both.
    if (result == nullptr || result->reference().log->mainLoss() == nullptr ||
        !isAmong(result->reference().log->mainLoss()->name, common)) {
        series_->addItem(say("Main loss"));
    }
    for (const std::string& name : common) {
        series_->addItem(toQt(Message::verbatim(name)), keyOf(name));
    }
    series_->setCurrentIndex(result ? std::max(0, series_->findData(keyOf(result->reference().series->name))) : 0);
    series_->setEnabled(series_->count() > 1);
}

}  // namespace npuwb::ui
