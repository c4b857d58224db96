#include "ui/window/host_dialog.h"

#include <QCompleter>
#include <QDialogButtonBox>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>

#include "core/host/ssh_config.h"
#include "core/io/files.h"
#include "ui/page/host_errors.h"
#include "ui/page/layouts.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"

namespace npuwb::ui {
namespace {

QComboBox* makeTypedChoice(const char* name, const std::string& text) {
    auto* box = new ComboBox;
    box->setObjectName(name);
    box->setEditable(true);
    box->setInsertPolicy(QComboBox::NoInsert);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    box->completer()->setCompletionMode(QCompleter::PopupCompletion);
    box->completer()->setFilterMode(Qt::MatchContains);
    box->setEditText(toQt(text));
    return box;
}

/// Keeps what was typed.
void offerChoices(QComboBox* box, const std::vector<std::string>& choices) {
    const QSignalBlocker quiet(box);
    const QString typed = box->currentText();
    box->clear();
    for (const std::string& choice : choices) {
        box->addItem(toQt(choice));
    }
    box->setCurrentIndex(-1);
    box->setEditText(typed);
}

std::string typedIn(const QComboBox* box) {
    return box->currentText().trimmed().toStdString();
}

/// No shell stands between the dialog and ssh, so "~" is expanded here.
std::string localPathIn(const QLineEdit* field) {
    const QString text = field->text().trimmed();
    return text.isEmpty() ? std::string()
                          : absolutePath(toPath(text.startsWith("~/") ? QDir::homePath() + text.mid(1) : text));
}

}  // namespace

HostDialog::HostDialog(const std::optional<HostSpec>& edited, QWidget* parent)
    : QDialog(parent), isThisMachine_(edited && edited->isThisMachine()), outcome_(new QVBoxLayout) {
    const HostSpec start = edited.value_or(HostSpec());
    ssh_ = makeTypedChoice("sshName", start.ssh);
    sshConfig_ = new QLineEdit(toQt(start.sshConfig));
    prefix_ = new QLineEdit(toQt(start.prefix));
    cannScript_ = makeTypedChoice("cannScript", start.cannScript);
    python_ = makeTypedChoice("python", start.python);
    setWindowTitle(isThisMachine_ ? say("This machine") : edited ? say("Edit host") : say("Add host"));

    auto* form = new QFormLayout;
    form->setHorizontalSpacing(12);
    form->setVerticalSpacing(8);
    auto* connection = new QWidget(this);
    connection->hide();
    addConnectionRows(isThisMachine_ ? new QFormLayout(connection) : form);
    form->addRow(makeHeading(say("Software")));
    form->addRow(
        makeProse(say("Leave these empty to find them automatically. Test connection lists the choices."), "muted"));
    form->addRow(say("CANN script"), cannScript_);
    form->addRow(say("Python"), python_);

    setLayout(columnOf({form, outcome_, nullptr, createButtons()}, 12, {16, 14, 16, 14}));
    setMinimumWidth(fontMetrics().averageCharWidth() * 88);
    forgetTest();
    connect(&tester_, &JobRunner::failed, this, &HostDialog::showProblem);
}

void HostDialog::addConnectionRows(QFormLayout* form) {
    sshConfig_->setObjectName("sshConfig");
    prefix_->setObjectName("prefix");
    ssh_->lineEdit()->setPlaceholderText(say("An alias or user@name; empty for a container on this machine"));
    sshConfig_->setPlaceholderText(say("Optional; by default ~/.ssh/config"));
    prefix_->setPlaceholderText(say("Optional, for a container: docker exec -i NAME"));
    const auto chooseConfig = [this] {
        if (const auto path = askForFile(this, say("Choose an SSH configuration"))) {
            sshConfig_->setText(toQt(*path));
            listAliases();
        }
    };
    QBoxLayout* configRow =
        rowOf({sshConfig_, makeIconButton(icon("folder"), say("Choose an SSH configuration"), chooseConfig)});
    form->addRow(makeHeading(say("Connection")));
    form->addRow(makeProse(say("The connection uses your own ssh, with your keys, agent and jump hosts. Nothing is "
                               "installed on the host, and no password is stored."),
                           "muted"));
    form->addRow(say("SSH host"), ssh_);
    form->addRow(say("SSH configuration"), configRow);
    form->addRow(say("Command prefix"), prefix_);
    form->addItem(new QSpacerItem(0, 6));
    if (!isThisMachine_) {
        listAliases();
    }
    connect(sshConfig_, &QLineEdit::editingFinished, this, &HostDialog::listAliases);
    connect(ssh_, &QComboBox::editTextChanged, this, &HostDialog::forgetTest);
    connect(sshConfig_, &QLineEdit::textChanged, this, &HostDialog::forgetTest);
    connect(prefix_, &QLineEdit::textChanged, this, &HostDialog::forgetTest);
}

QLayout* HostDialog::createButtons() {
    QPushButton* test =
        makeButton(makeAction(this, "testConnection", say("Test connection"), [this] { testConnection(); }));
    test->setAutoDefault(false);
    auto* buttons = new QDialogButtonBox;
    QPushButton* save = buttons->addButton(say("Save"), QDialogButtonBox::AcceptRole);
    setRole(save, "primary");
    save->setDefault(true);
    buttons->addButton(say("Cancel"), QDialogButtonBox::RejectRole);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    return rowOf({test, {buttons, 1}});
}

HostSpec HostDialog::spec() const {
    return {.ssh = typedIn(ssh_),
            .sshConfig = typedIn(ssh_).empty() ? std::string() : localPathIn(sshConfig_),
            .prefix = prefix_->text().trimmed().toStdString(),
            .cannScript = typedIn(cannScript_),
            .python = typedIn(python_)};
}

HostSpec HostDialog::validSpec() const {
    HostSpec typed = spec();
    if (!isThisMachine_ && typed.isThisMachine()) {
        throw Error(msg("Give an SSH host, or a command prefix for a container on this machine."));
    }
    if (!typed.sshConfig.empty() && (!pathExists(typed.sshConfig) || isFolder(typed.sshConfig))) {
        throw Error::in(typed.sshConfig, msg("there is no such file. Leave the field empty to use ~/.ssh/config."));
    }
    requireUsable(typed);
    return typed;
}

void HostDialog::accept() {
    try {
        validSpec();
    } catch (const Error& error) {
        tester_.abandon();
        return showProblem(error);
    }
    QDialog::accept();
}

void HostDialog::listAliases() {
    try {
        offerChoices(ssh_, sshAliases(localPathIn(sshConfig_)));
    } catch (const Error&) {
        // Saving and testing say what is wrong with the file.
        offerChoices(ssh_, {});
    }
}

void HostDialog::testConnection() {
    try {
        const HostSpec tested = validSpec();
        showOutcome({.title = msg("Connecting to {}…", hostLabel(tested))});
        startOnHost(&tester_, [this, tested](const Job& job, const JobRunner::Deliver& deliver) {
            deliver([this, tested, setup = findHostSetup(*openHost(tested), job)] { showSetup(tested, setup); });
        });
    } catch (const Error& error) {
        showProblem(error);
    }
}

void HostDialog::forgetTest() {
    tester_.abandon();
    clearLayout(outcome_);
    offerChoices(cannScript_, {std::string(noCannScript)});
    offerChoices(python_, {});
    for (QComboBox* box : {cannScript_, python_}) {
        box->lineEdit()->setPlaceholderText(say("Found automatically"));
    }
}

void HostDialog::showSetup(const HostSpec& tested, const HostSetup& setup) {
    std::vector<std::string> scripts = setup.cannScripts;
    scripts.emplace_back(noCannScript);
    offerChoices(cannScript_, scripts);
    offerChoices(python_, setup.pythons);
    if (tested.cannScript.empty() && !setup.cannScript.empty()) {
        cannScript_->lineEdit()->setPlaceholderText(say("Found automatically: {}", setup.cannScript));
    }
    if (tested.python.empty() && !setup.python.empty()) {
        python_->lineEdit()->setPlaceholderText(say("Found automatically: {}", setup.python));
    }
    const Message cann = tested.cannScript == noCannScript ? msg("No CANN script is loaded.")
                         : setup.cannScript.empty()        ? msg("No CANN script was found.")
                         : setup.cannVersion.empty()       ? msg("CANN script: {}", setup.cannScript)
                                                           : msg("CANN {}: {}", setup.cannVersion, setup.cannScript);
    const bool lacksSomething = setup.python.empty() || (setup.cannScript.empty() && tested.cannScript != noCannScript);
    showOutcome({lacksSomething ? Tone::Warning : Tone::Good,
                 msg("Connected: {}, {}", hostLabel(tested), setup.arch),
                 {cann, setup.python.empty() ? msg("No Python was found.") : msg("Python: {}", setup.python)}});
}

void HostDialog::showProblem(const Error& error) {
    showOutcome({Tone::Bad, msg("This host cannot be used yet"), {error.message()}}, makeRemedyBox(error));
}

void HostDialog::showOutcome(const Callout& outcome, QWidget* remedy) {
    clearLayout(outcome_);
    for (QWidget* widget : {makeCallout(outcome), remedy}) {
        if (widget != nullptr) {
            outcome_->addWidget(widget);
            widget->show();
        }
    }
    resize(width(), std::max(height(), layout()->totalHeightForWidth(width())));
}

}  // namespace npuwb::ui
