#include "ui/accuracy/comparison_actions.h"

#include <QMenu>

#include "core/accuracy/dropped_files.h"
#include "core/base/strings.h"
#include "ui/accuracy/options_dialog.h"
#include "ui/accuracy/verdicts_panel.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {
namespace {

/// Asks for results of the same kind as the reference: one folder, or files.
std::vector<std::string> askForResults(QWidget* parent, const QString& title, bool folder, bool several) {
    if (!folder && several) {
        return askForFiles(parent, title);
    }
    const auto path = folder ? askForFolder(parent, title) : askForFile(parent, title);
    return path ? std::vector{*path} : std::vector<std::string>();
}

void dropCandidate(CompareRequest& request, std::size_t index) {
    request.candidates.erase(request.candidates.begin() + static_cast<std::ptrdiff_t>(index));
}

void swapCandidate(CompareRequest& request, std::size_t index) {
    request = withSwapped(request, index);
}

}  // namespace

ComparisonActions::ComparisonActions(ComparisonSession& session, VerdictsPanel& verdicts, QWidget* page)
    : QObject(page),
      add(decorated(
          makeAction(
              page, "addCandidate", say("Add candidate…"), [this] { addCandidates(); }, QKeySequence("Ctrl+Shift+A")),
          "add", say("Compare another NPU result"))),
      remove(makeAction(
          page, "removeCandidate", say("Remove candidate"), [this] { editSelected(dropCandidate); },
          QKeySequence::Delete)),
      swap(decorated(makeAction(page, "swap", say("Swap"), [this] { editSelected(swapCandidate); }), "swap",
                     say("Make the selected candidate the reference"))),
      reference(makeAction(page, "chooseReference", say("Change reference…"), [this] { chooseReference(); })),
      labels(makeAction(page, "chooseLabels", say("Choose labels…"), [this] { chooseLabels(); })),
      options(decorated(makeAction(page, "options", say("Options…"), [this] { editOptions(); }), "options",
                        say("Settings for all outputs, outputs to leave out, and the type and shape of raw files"))),
      session_(session),
      verdicts_(verdicts),
      page_(page) {
    verdicts.summary().addActions({swap, remove});
    connect(&verdicts.summary(), &TableView::clicked, this, &ComparisonActions::showModeMenu);
}

const Comparison& ComparisonActions::selected() const {
    return session_.result()->comparisons[verdicts_.selected()];
}

/// The latest request may be ahead of the rows shown, so the candidate is looked up by its path.
void ComparisonActions::editSelected(const std::function<void(CompareRequest&, std::size_t)>& change) {
    CompareRequest request = session_.request();
    const Comparison& selected = ComparisonActions::selected();
    // While a swap is still being compared, the candidate's place in the request has the file that is shown as the
    // reference.
    const bool isInPlace = selected.candidate < request.candidates.size() &&
                           isAnyOf(request.candidates[selected.candidate].path,
                                   {selected.input->path, session_.result()->request.reference});
    const auto index = isInPlace ? selected.candidate
                                 : static_cast<std::size_t>(std::ranges::find(request.candidates, selected.input->path,
                                                                              &CandidateRequest::path) -
                                                            request.candidates.begin());
    if (index < request.candidates.size()) {
        change(request, index);
        session_.submit(request);
    }
}

void ComparisonActions::setMode(const std::string& mode) {
    editSelected([&](CompareRequest& request, std::size_t index) { request.candidates[index].mode = mode; });
}

void ComparisonActions::showModeMenu(const QModelIndex& cell) {
    const TableView& summary = verdicts_.summary();
    if (cell.column() != summary.menuColumn()) {
        return;
    }
    auto* menu = new QMenu(page_);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->setToolTipsVisible(true);
    for (const PrecisionMode& mode : precisionModes()) {
        QAction* action =
            menu->addAction(toQt(mode.name + "\t" + formatNumber(mode.tier.tolerance, NumberStyle::Setting)), this,
                            [this, &mode] { setMode(mode.name); });
        action->setToolTip(toolTipOf(toQt(mode.summary)));
        action->setCheckable(true);
        action->setChecked(&mode == selected().mode);
    }
    menu->popup(summary.viewport()->mapToGlobal(summary.visualRect(cell).bottomLeft()));
}

void ComparisonActions::addCandidates() {
    const std::vector<std::string> paths =
        askForResults(page_, say("Add candidate"), session_.result()->reference->format() == "folder", true);
    if (!paths.empty()) {
        session_.edit([&](CompareRequest& request) {
            for (const std::string& path : paths) {
                request.candidates.push_back({.path = path});
            }
        });
    }
}

void ComparisonActions::chooseReference() {
    for (const std::string& path :
         askForResults(page_, say("Change reference"), session_.result()->reference->format() == "folder", false)) {
        session_.edit([&](CompareRequest& request) { request.reference = path; });
    }
}

void ComparisonActions::chooseLabels() {
    if (const auto path = askForFile(page_, say("Choose labels"))) {
        session_.edit([&](CompareRequest& request) {
            request.labels = path;
            request.labelsKey.reset();
        });
    }
}

void ComparisonActions::editOptions() {
    OptionsDialog dialog(session_.request(), *session_.result(), page_);
    if (dialog.exec() == QDialog::Accepted) {
        session_.submit(dialog.request());
    }
}

}  // namespace npuwb::ui
