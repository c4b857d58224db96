// The commands of OperatorsPage.

#include <QAction>

#include "core/base/files.h"
#include "core/base/table_export.h"
#include "core/dumps/dump_report.h"
#include "core/dumps/vendor_csv.h"
#include "core/project/dump_folders.h"
#include "ui/operators/dump_inputs.h"
#include "ui/operators/operator_list.h"
#include "ui/operators/operators_page.h"
#include "ui/operators/tensor_panel.h"
#include "ui/widgets/chart_view.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/error_host.h"
#include "ui/widgets/text.h"

namespace npuwb::ui {

void OperatorsPage::createActions() {
    const auto swap = [this] { session_.submit(withSwappedDumps(session_.request())); };
    const auto goToCause = [this] { list_->select(shown_->cause->op.value_or(0)); };
    const auto showInGraph = [this] {
        if (const auto op = list_->selected()) {
            Q_EMIT nodeWanted(shown_->graphFile, shown_->operators[*op].name);
        }
    };
    actions_ = {
        .clear = makeAction(this, "newDumpComparison", say("New comparison"), [this] { session_.submit({}); }),
        .swap =
            decorated(makeAction(this, "swapDumps", say("Swap"), swap), "swap", say("Make the NPU dump the reference")),
        .goToCause = makeAction(this, "goToCause", say("Go to the cause"), goToCause),
        .showInGraph = makeAction(this, "showInGraph", say("Show in graph"), showInGraph),
        .exportChart = makeAction(this, "exportErrorChart", say("Export chart…"), [this] { chart_->askAndSave(); }),
        .exportCsv = decorated(makeAction(this, "exportDumpCsv", say("Export CSV…"), [this] { exportCsv(); }), "report",
                               say("Save a row for each tensor, with the columns of msaccucmp")),
    };
}

std::vector<QAction*> OperatorsPage::commands() const {
    std::vector<QAction*> all = {actions_.clear};
    std::ranges::copy(inputs_->commands(), std::back_inserter(all));
    all.insert(all.end(), {actions_.swap, nullptr, actions_.goToCause, actions_.showInGraph});
    std::ranges::copy(list_->commands(), std::back_inserter(all));
    all.push_back(nullptr);
    std::ranges::copy(tensors_->commands(), std::back_inserter(all));
    all.insert(all.end(), {nullptr, actions_.exportChart, actions_.exportCsv, copyCommandAction()});
    return all;
}

void OperatorsPage::exportCsv() {
    const DumpResultPointer result = shown_;
    const auto file =
        askForOutput(this, say("Export CSV"), "result", {"CSV (*.csv)", "Excel (*.xlsx)"}, {result->graphFile});
    if (!file) {
        return;
    }
    writer_->start([this, result, file = *file](const Job& job, const JobRunner::Deliver& deliver) {
        saveTable(vendorTable(*result, job), file);
        deliver([this, path = file.path()] { showWritten(path); });
    });
}

}  // namespace npuwb::ui
