// The commands of AccuracyPage: each asks the user if it must, then submits a changed request.

#include <QMenu>

#include "core/accuracy/dropped_files.h"
#include "core/accuracy/result_tables.h"
#include "core/base/table_export.h"
#include "ui/accuracy/accuracy_page.h"
#include "ui/accuracy/detail_tabs.h"
#include "ui/accuracy/histogram_panel.h"
#include "ui/accuracy/options_dialog.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/error_host.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/table_view.h"
#include "ui/widgets/text.h"

namespace npuwb::ui {
namespace {

/// Of the same kind as the reference: one folder, or files.
std::vector<std::string> askForResults(QWidget* parent, const QString& title, bool folder, bool several) {
    if (!folder && several) {
        return askForFiles(parent, title);
    }
    const auto path = folder ? askForFolder(parent, title) : askForFile(parent, title);
    return path ? std::vector{*path} : std::vector<std::string>();
}

}  // namespace

void AccuracyPage::createActions() {
    const auto remove = [this] {
        editSelected([](CompareRequest& request, std::size_t index) {
            request.candidates.erase(request.candidates.begin() + static_cast<std::ptrdiff_t>(index));
        });
    };
    const auto swap = [this] {
        editSelected([](CompareRequest& request, std::size_t index) { request = withSwapped(request, index); });
    };
    const auto exportMetrics = [this] {
        if (const auto file = askForOutput(this, say("Export metrics"), "metrics", {"CSV (*.csv)", "Excel (*.xlsx)"});
            file && shown_) {
            saveOrReport(this, file->path(), [&] { saveTable(exportTable(*shown_), *file); });
        }
    };
    actions_ = {
        .add = decorated(
            makeAction(
                this, "addCandidate", say("Add candidate…"), [this] { addCandidates(); }, QKeySequence("Ctrl+Shift+A")),
            "add", say("Compare another NPU result")),
        .swap = decorated(makeAction(this, "swap", say("Swap"), swap), "swap",
                          say("Make the selected candidate the reference")),
        .remove = makeAction(this, "removeCandidate", say("Remove candidate"), remove, QKeySequence::Delete),
        .reference = makeAction(this, "chooseReference", say("Change reference…"), [this] { chooseReference(); }),
        .labels = makeAction(this, "chooseLabels", say("Choose labels…"), [this] { chooseLabels(); }),
        .options = decorated(makeAction(this, "options", say("Options…"), [this] { editOptions(); }), "options",
                             say("Outputs, and the type and shape of raw files")),
        .next = makeAction(
            this, "nextFailure", say("Next failure"), [this] { selectFailure(1); }, QKeySequence("F7")),
        .previous = makeAction(
            this, "previousFailure", say("Previous failure"), [this] { selectFailure(-1); }, QKeySequence("Shift+F7")),
        .exportMetrics = makeAction(this, "exportMetrics", say("Export metrics…"), exportMetrics),
        .clear = makeAction(this, "newComparison", say("New comparison"), [this] { session_.submit({}); }),
    };
}

std::vector<QAction*> AccuracyPage::commands() const {
    std::vector<QAction*> all = {actions_.clear,     actions_.add,      actions_.remove,  actions_.swap,
                                 actions_.reference, actions_.labels,   actions_.options, nullptr,
                                 actions_.next,      actions_.previous, nullptr};
    std::ranges::copy(histograms_->commands(), std::back_inserter(all));
    all.push_back(nullptr);
    std::ranges::copy(details_->commands(), std::back_inserter(all));
    all.insert(all.end(), {nullptr, actions_.exportMetrics, copyCommandAction()});
    return all;
}

/// The latest request may be ahead of the rows shown, so the candidate is looked up by its path.
void AccuracyPage::editSelected(const std::function<void(CompareRequest&, std::size_t)>& change) {
    CompareRequest request = session_.request();
    const Comparison& selected = shown_->comparisons[summary_->currentRow().value_or(0)];
    const bool isInPlace = selected.candidate < request.candidates.size() &&
                           request.candidates[selected.candidate].path == selected.input->path;
    const auto index = isInPlace ? selected.candidate
                                 : static_cast<std::size_t>(std::ranges::find(request.candidates, selected.input->path,
                                                                              &CandidateRequest::path) -
                                                            request.candidates.begin());
    if (index < request.candidates.size()) {
        change(request, index);
        session_.submit(request);
    }
}

void AccuracyPage::setMode(const std::string& mode) {
    editSelected([&](CompareRequest& request, std::size_t index) { request.candidates[index].mode = mode; });
}

void AccuracyPage::showModeMenu(const QModelIndex& cell) {
    if (cell.column() != summary_->menuColumn()) {
        return;
    }
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->setToolTipsVisible(true);
    for (const PrecisionMode& mode : precisionModes()) {
        QAction* action =
            menu->addAction(toQt(mode.name + "\t" + formatNumber(mode.tier.tolerance, NumberStyle::Setting)), this,
                            [this, &mode] { setMode(mode.name); });
        action->setToolTip(toolTipOf(toQt(mode.summary)));
        action->setCheckable(true);
        action->setChecked(&mode == shown_->comparisons[summary_->currentRow().value_or(0)].mode);
    }
    menu->popup(summary_->viewport()->mapToGlobal(summary_->visualRect(cell).bottomLeft()));
}

void AccuracyPage::addCandidates() {
    const std::vector<std::string> paths =
        askForResults(this, say("Add candidate"), shown_->reference->isFolder(), true);
    if (paths.empty()) {
        return;
    }
    CompareRequest request = session_.request();
    for (const std::string& path : paths) {
        request.candidates.push_back({.path = path});
    }
    session_.submit(request);
}

void AccuracyPage::chooseReference() {
    for (const std::string& path : askForResults(this, say("Change reference"), shown_->reference->isFolder(), false)) {
        CompareRequest request = session_.request();
        request.reference = path;
        session_.submit(request);
    }
}

void AccuracyPage::chooseLabels() {
    if (const auto path = askForFile(this, say("Choose labels"))) {
        CompareRequest request = session_.request();
        request.labels = path;
        request.labelsKey.reset();
        session_.submit(request);
    }
}

void AccuracyPage::editOptions() {
    std::vector<std::string> compared;
    for (const Comparison& comparison : shown_->comparisons) {
        compared.push_back(comparison.output);
    }
    OptionsDialog dialog(session_.request(), shown_->availableKeys, compared, this);
    if (dialog.exec() == QDialog::Accepted) {
        session_.submit(dialog.request());
    }
}

void AccuracyPage::selectFailure(int direction) {
    const std::size_t count = shown_->comparisons.size();
    for (std::size_t step = 0, row = summary_->currentRow().value_or(0); step < count; ++step) {
        row = (row + (direction > 0 ? 1 : count - 1)) % count;
        if (shown_->comparisons[row].verdict != Verdict::Pass) {
            return summary_->setCurrentRow(row);
        }
    }
}

}  // namespace npuwb::ui
