#include "ui/environment/setup_tab.h"

#include <QAction>
#include <QClipboard>
#include <QGridLayout>
#include <QGuiApplication>
#include <QLineEdit>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QStackedWidget>
#include <QTimer>

#include "core/base/strings.h"
#include "core/environment/commands.h"
#include "core/environment/setup/progress.h"
#include "core/environment/setup/report.h"
#include "core/environment/setup/script.h"
#include "core/io/files.h"
#include "ui/code/code_view.h"
#include "ui/page/host_errors.h"
#include "ui/page/layouts.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/text.h"
#include "ui/widgets/error_host.h"
#include "ui/widgets/job_runner.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {
namespace {

enum SetupView { StepView, ScriptView, AdviceView };

constexpr std::array setupArchs = {Arch::Arm, Arch::X86};
constexpr std::array setupStacks = {Stack::Tf2, Stack::Tf1};

}  // namespace

SetupTab::SetupTab(const TabServices& services)
    : runner_(services.addRunner()),
      typingPause_(new QTimer(this)),
      view_(new ComboBox),
      notice_(makeProse()),
      noticeCard_(makeCard("warning", 8)),
      progress_(makeLabel({}, "muted")),
      steps_(new TableView),
      panes_(new QStackedWidget),
      details_(new BlocksView),
      scriptView_(new CodeView) {
    typingPause_->setSingleShot(true);
    typingPause_->setInterval(500);
    connect(typingPause_, &QTimer::timeout, this, &SetupTab::replan);

    steps_->setObjectName("setupSteps");
    steps_->setEmptyText(say("Correct the option to see the plan."));
    connect(steps_, &TableView::currentRowChanged, this, [this](std::size_t row) {
        if (!isShowingPlan_ && plan_) {
            chosenStep_ = plan_->steps.at(row).id;
            if (view_->currentIndex() == AdviceView) {
                view_->setCurrentIndex(StepView);
            }
            showDetails();
        }
    });
    notice_->setObjectName("setupNotice");
    layoutOf(noticeCard_)->addWidget(notice_);
    progress_->setObjectName("setupProgress");

    setLayout(
        columnOf({makeOptions(),
                  noticeCard_,
                  {splitBetween(Qt::Horizontal, titledCard({makeHeading(say("Steps")), nullptr, progress_}, steps_),
                                makeDetails(), 42),
                   1}},
                 8));
    replan();
}

QLineEdit* SetupTab::makeField(const char* name, const QString& placeholder, const QString& toolTip) {
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setPlaceholderText(placeholder);
    field->setToolTip(toolTipOf(toolTip));
    connect(field, &QLineEdit::textChanged, this, [this] { typingPause_->start(); });
    connect(field, &QLineEdit::editingFinished, this, [this] {
        if (typingPause_->isActive()) {
            replan();
        }
    });
    return field;
}

QWidget* SetupTab::makeOptions() {
    const auto makeChoice = [this](const char* name) {
        auto* box = new ComboBox;
        box->setObjectName(name);
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        connect(box, &QComboBox::activated, this, [this, box] {
            followsHost_ = followsHost_ && box == python_;
            replan();
        });
        return box;
    };
    arch_ = makeChoice("setupArch");
    for (const Arch arch : setupArchs) {
        arch_->addItem(toQt(archId(arch)));
    }
    stack_ = makeChoice("setupStack");
    for (const Stack stack : setupStacks) {
        stack_->addItem(toQt(stackTitle(stack)));
    }
    python_ = makeChoice("setupPython");
    workDir_ = makeField("setupWorkDir", toQt(defaultWorkDir), say("The script's work folder on the host"));
    adapter_ = makeField("setupAdapter", say("Found in the work folder"),
                         say("The adapter's wheel or legacy .run installer on the host"));
    mirror_ =
        makeField("setupMirror", say("None"), say("A prefix for the address of each download that has a pinned hash"));

    const std::vector<std::pair<QString, QWidget*>> options = {
        {say("Architecture"), arch_},   {say("Stack"), stack_},     {say("Python"), python_},
        {say("Work folder"), workDir_}, {say("Adapter"), adapter_}, {say("Mirror"), mirror_}};
    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(10);
    int place = 0;
    for (const auto& [title, widget] : options) {
        QLabel* label = makeLabel(title, "muted");
        label->setBuddy(widget);
        grid->addWidget(label, place / 3, place % 3 * 2);
        grid->addWidget(widget, place / 3, place % 3 * 2 + 1);
        grid->setColumnStretch(place % 3 * 2 + 1, place % 3 == 0 ? 3 : 4);
        ++place;
    }
    QFrame* card = makeCard("card", 8);
    layoutOf(card)->addLayout(grid);
    return card;
}

QWidget* SetupTab::makeDetails() {
    save_ = decorated(makeAction(this, "saveSetupScript", say("Save script…"), [this] { saveScript(); }), "export");
    const auto copy = [this] {
        if (typingPause_->isActive()) {
            replan();
        }
        if (plan_) {
            QGuiApplication::clipboard()->setText(toQt(script_));
        }
    };
    copy_ = decorated(makeAction(this, "copySetupScript", say("Copy script"), copy), "copy");
    view_->setObjectName("setupView");
    view_->addItems({say("Selected step"), say("Whole script"), say("How to run it, and limits")});
    connect(view_, &QComboBox::currentIndexChanged, this, &SetupTab::showDetails);
    details_->setObjectName("setupDetails");
    scriptView_->setObjectName("setupScript");
    panes_->addWidget(details_);
    panes_->addWidget(scriptView_);
    return titledCard({view_, nullptr, makeButton(copy_), makeButton(save_, "primary")}, panes_);
}

void SetupTab::setHost(std::shared_ptr<Host> host) {
    host_ = std::move(host);
    checks_.reset();
    chosenStep_.clear();
    followsHost_ = true;
    replan();
}

void SetupTab::setChecks(const std::shared_ptr<const EnvResult>& checks) {
    checks_ = checks;
    if (checks && followsHost_) {
        arch_->setCurrentIndex(findArch(checks->setup.arch) == Arch::X86 ? 1 : 0);
        stack_->setCurrentIndex(checks->stack == Stack::Tf1 ? 1 : 0);
    }
    replan();
}

void SetupTab::showStep(const std::string& id) {
    chosenStep_ = id;
    view_->setCurrentIndex(StepView);
    if (plan_) {
        showPlan(*plan_);
    }
}

SetupRequest SetupTab::request() const {
    const auto textOf = [](const QLineEdit* field) { return field->text().trimmed().toStdString(); };
    return {.arch = setupArchs.at(static_cast<std::size_t>(arch_->currentIndex())),
            .stack = setupStacks.at(static_cast<std::size_t>(stack_->currentIndex())),
            .workDir = textOf(workDir_),
            .mirror = textOf(mirror_),
            .adapter = textOf(adapter_)};
}

void SetupTab::offerInterpreter(const std::string& python) {
    QStringList items = {say("Its own environment")};
    if (!python.empty()) {
        items.prepend(toQt(python));
    }
    if (python_->count() != items.size() || python_->itemText(0) != items.first()) {
        python_->clear();
        python_->addItems(items);
    }
    python_->setEnabled(!python.empty());
}

void SetupTab::replan() {
    typingPause_->stop();
    runner_->abandon();
    try {
        offerInterpreter(checks_ ? fittedToHost(request(), *checks_).python : std::string());
        SetupPlan plan =
            planSetup(checks_ ? fittedToHost(request(), *checks_, python_->currentIndex() == 1) : request());
        if (checks_) {
            tickFromChecks(plan, *checks_);
        }
        showPlan(std::move(plan));
    } catch (const Error& error) {
        showWrongOption(error);
        return;
    }
    // Checks from a snapshot or a project say nothing of the chosen host.
    if (host_ && !plan_->host.empty() && checks_->devices.origin == ReadingOrigin::Live) {
        startOnHost(runner_, [this, host = host_, unticked = plan_](const Job& job, const JobRunner::Deliver& deliver) {
            SetupPlan plan = *unticked;
            tickFromHost(plan, *host, job);
            deliver([this, plan] { showPlan(plan); });
        });
    }
}

void SetupTab::showWrongOption(const Error& error) {
    plan_.reset();
    setRole(noticeCard_, "bad");
    notice_->setText(toQt(error.message()));
    noticeCard_->show();
    progress_->clear();
    steps_->setTable({});
    showScript();
    showDetails();
    Q_EMIT changed();
}

void SetupTab::showPlan(SetupPlan plan) {
    const QScopedValueRollback guard(isShowingPlan_, true);
    plan_ = std::make_shared<const SetupPlan>(std::move(plan));
    setRole(noticeCard_, "warning");
    notice_->setText(toQt(joinMessages(plan_->warnings, "\n")));
    noticeCard_->setVisible(!plan_->warnings.empty());
    progress_->setText(checks_ ? toQt(summaryOf(*plan_)) : say("Run the checks to see which steps are done"));
    steps_->setTable(stepTable(*plan_));
    const std::vector<SetupStep>& steps = plan_->steps;
    auto current = std::ranges::find(steps, chosenStep_, &SetupStep::id);
    if (current == steps.end()) {
        current = std::ranges::find_if(steps, &SetupStep::isLeft);
    }
    steps_->setCurrentRow(std::min(static_cast<std::size_t>(current - steps.begin()), steps.size() - 1));
    showScript();
    showDetails();
    Q_EMIT changed();
}

void SetupTab::showScript() {
    save_->setEnabled(plan_ != nullptr);
    copy_->setEnabled(plan_ != nullptr);
    std::string script = plan_ ? setupScript(*plan_) : std::string();
    if (script == script_) {
        return;
    }
    scriptView_->setLines({}, SourceLanguage::Other);
    script_ = std::move(script);
    std::vector<CodeLine> lines;
    std::size_t longest = 0;
    for (const std::string_view line : split(trimmed(script_), '\n')) {
        lines.push_back({.after = lines.size() + 1, .text = line});
        longest = std::max(longest, line.size());
    }
    scriptView_->setExtent(lines.size(), 1, longest);
    scriptView_->setLines(std::move(lines), SourceLanguage::Other);
}

void SetupTab::showDetails() {
    const int view = view_->currentIndex();
    panes_->setCurrentIndex(view == ScriptView ? 1 : 0);
    if (!plan_) {
        details_->setBlocks({});
        return;
    }
    const SetupStep& step = plan_->steps.at(steps_->currentRow().value_or(0));
    if (view != ScriptView) {
        details_->setBlocks(view == StepView ? stepDetails(*plan_, step) : setupAdvice(*plan_));
    } else if (!isShowingPlan_ && sender() == steps_) {
        const std::string_view before = std::string_view(script_).substr(0, script_.find(step.code));
        // The step's heading stands two lines above its code.
        scriptView_->setTopLine(static_cast<std::size_t>(std::ranges::count(before, '\n')) - 2);
    }
}

void SetupTab::saveScript() {
    if (typingPause_->isActive()) {
        replan();
    }
    if (!plan_) {
        return;
    }
    const std::string script = script_;
    if (const auto file = askForOutput(this, say("Save the set-up script"), toQt(setupScriptName(plan_->request)),
                                       {say("Shell script (*.sh)")})) {
        saveOrReport(this, file->path(), [&] { saveSetupScript(script, *file); });
    }
}

void SetupTab::restoreFrom(const Project& /*project*/) {
    for (QLineEdit* field : {workDir_, adapter_, mirror_}) {
        field->clear();
    }
    chosenStep_.clear();
    followsHost_ = true;
    arch_->setCurrentIndex(0);
    stack_->setCurrentIndex(0);
    setChecks(checks_);
}

std::string SetupTab::command() const {
    if (!plan_) {
        return {};
    }
    const SetupRequest typed = request();
    const bool isForHost = host_ && !plan_->host.empty() && checks_->devices.origin != ReadingOrigin::Sample;
    return commandLine(SetupCommand{.host = isForHost ? host_->spec() : HostSpec(),
                                    .arch = isForHost ? std::nullopt : std::optional(typed.arch),
                                    .stack = typed.stack,
                                    .workDir = typed.workDir,
                                    .adapter = typed.adapter,
                                    .mirror = typed.mirror,
                                    .wantsNewEnvironment = isForHost && python_->currentIndex() == 1,
                                    .script = setupScriptName(plan_->request)});
}

TabReport SetupTab::report() const {
    if (!plan_) {
        return {};
    }
    return {
        .fileName = "setup-plan.pdf",
        .inputs = checks_ && !checks_->snapshot.empty() ? std::vector{checks_->snapshot} : std::vector<std::string>(),
        .make = [plan = plan_](const Job&) { return setupDocument(*plan); }};
}

}  // namespace npuwb::ui
