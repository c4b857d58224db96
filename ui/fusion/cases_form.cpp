#include "ui/fusion/cases_form.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <QCheckBox>

#include "core/base/error.h"
#include "ui/fusion/cases_list.h"
#include "ui/page/layouts.h"
#include "ui/runs/run_forms.h"
#include "ui/runs/script_rows.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {
namespace {

std::vector<std::string> allCaseIds() {
    std::vector<std::string> ids;
    std::ranges::transform(fusionCases(), std::back_inserter(ids), &FusionCase::id);
    return ids;
}

void fillCaseOptions(FormValues& values, const FusionCaseOptions& options) {
    values.setText("stack", options.stack);
    values.setText("dtype", options.dtype);
    values.setText("shape", fmt::format("{}", fmt::join(options.shape, ", ")));
    values.setText("steps", std::to_string(options.steps));
}

}  // namespace

CasesForm::CasesForm()
    : entries_(folder_.filePath("entries.ini"), QSettings::IniFormat),
      values_(new FormValues(entries_, this)),
      list_(new CasesList) {
    fillCaseOptions(*values_, {});
    FormRows subject(*values_);
    subject.addChoice({"fusionSubject", say("Run")},
                      {{"cases", say("The ticked cases")}, {"script", say("My own script")}});
    FormRows options(*values_);
    addOptionRows(options);
    FormRows files(*values_);
    addFileRows(files);
    QWidget* cases = createCases();
    QWidget* script = createScript();
    setLayout(
        columnOf({subject.widget(), {cases, 1}, {script, 1}, options.widget(), files.widget()}, 4, {10, 8, 10, 0}));
    files.showWhile("fusionSubject", "script", true);
    script->hide();

    connect(values_, &FormValues::changed, this, [this, cases, script] {
        (isForScript() ? cases : script)->hide();
        (isForScript() ? script : cases)->show();
        Q_EMIT changed();
    });
    connect(list_, &QListWidget::currentRowChanged, this, &CasesForm::changed);
    connect(list_, &QListWidget::itemChanged, this, &CasesForm::changed);
}

QWidget* CasesForm::createCases() {
    auto* all = new QCheckBox;
    all->setObjectName("allCases");
    const auto showCount = [this, all] {
        const std::size_t count = tickedCount();
        all->setText(say("{} of {} ticked", count, fusionCases().size()));
        all->setCheckState(count == 0                      ? Qt::Unchecked
                           : count == fusionCases().size() ? Qt::Checked
                                                           : Qt::PartiallyChecked);
    };
    showCount();
    connect(list_, &QListWidget::itemChanged, all, showCount);
    connect(all, &QCheckBox::clicked, this, [this] {
        list_->tickOnly(tickedCount() < fusionCases().size() ? allCaseIds() : std::vector<std::string>());
    });
    QBoxLayout* top = rowOf({all, nullptr, makeLabel(say("Fusion pass needed"), "muted")}, -1, {7, 4, 18, 0});

    std::vector<FieldChoice> dtypes;
    std::ranges::transform(fusionCaseDtypes(), std::back_inserter(dtypes), [](const std::string& name) {
        return FieldChoice{toQt(name), toQt(name)};
    });
    FormRows rows(*values_);
    rows.addChoice({"stack", say("Stack")},
                   {{"tf1", "TensorFlow 1.15"}, {"tf2", say("TensorFlow 2.6.5, compat mode")}});
    rows.addChoice({"dtype", say("Data type")}, dtypes);
    rows.addPair({"shape", say("Shape"), "128, 192", say("The shape of the main input, with two to five axes.")},
                 {"steps", say("Step count"), say("Default"), say("How many times each case is computed on the NPU.")});
    rows.addChoice({"flagSource", say("Flags")},
                   {{"own", say("Each case's own passes")}, {"editor", say("As in the editor")}});
    rows.widget()->setContentsMargins(0, 4, 0, 0);

    return paneOf(columnOf({top, {list_, 1}, rows.widget()}, 4));
}

QWidget* CasesForm::createScript() {
    FormRows rows(*values_);
    addScriptRows(rows, *values_);
    return paneOf(columnOf(
        {rows.widget(),
         makeProse(say("The script runs three times: on the CPU, with fusion off, and with the flags from the editor."),
                   "muted"),
         nullptr}));
}

bool CasesForm::isForScript() const {
    return values_->text("fusionSubject") == "script";
}

const FusionCase& CasesForm::currentCase() const {
    return list_->currentCase();
}

std::size_t CasesForm::tickedCount() const {
    return list_->tickedIds().size();
}

FusionCaseOptions CasesForm::caseOptions() const {
    FusionCaseOptions options{.stack = values_->text("stack"), .dtype = values_->text("dtype")};
    if (const std::string shape = values_->text("shape"); !shape.empty()) {
        options.shape = parseShape(shape);
    }
    if (const std::optional<int> steps = values_->number("steps", say("Step count"), 1)) {
        options.steps = static_cast<std::size_t>(*steps);
    }
    return options;
}

FusionCaseOptions CasesForm::tickedCases() const {
    FusionCaseOptions options = caseOptions();
    options.ids = list_->tickedIds();
    if (options.ids.empty()) {
        throw Error(msg("Tick at least one case."));
    }
    return options;
}

RunOptions CasesForm::runOptions() const {
    return optionsOf(*values_);
}

FusionRunRequest CasesForm::entries(const std::string& editorFlags) const {
    FusionRunRequest request{.options = runOptions()};
    if (isForScript() || values_->text("flagSource") == "editor") {
        // A run treats empty flags as the default flags, so "off" must be written out.
        request.flags = editorFlags.empty() ? FusionFlags{.enabled = false}.text() : editorFlags;
    }
    if (isForScript()) {
        readScriptRows(*values_, request);
    } else {
        request.cases = tickedCases();
        // The file rows are hidden, and the cases have no source folder to copy.
        request.options.files = {};
    }
    return request;
}

FusionRunRequest CasesForm::request(const std::string& editorFlags) const {
    FusionRunRequest request = entries(editorFlags);
    if (isForScript()) {
        requireCompleteScript(request);
    }
    return request;
}

void CasesForm::fill(const FusionRunRequest& request) {
    {
        const QSignalBlocker oneChange(this);
        list_->tickOnly(request.cases.ids.empty() ? allCaseIds() : request.cases.ids);
        values_->set("fusionSubject", request.script.empty() ? "cases" : "script");
        values_->set("flagSource", request.flags.empty() ? "own" : "editor");
        fillOptions(*values_, request.options);
        fillCaseOptions(*values_, request.cases);
        fillScriptRows(*values_, request);
    }
    Q_EMIT changed();
}

void CasesForm::useEditorFlags() {
    if (!isForScript()) {
        values_->set("flagSource", "editor");
    }
}

}  // namespace npuwb::ui
