#pragma once

#include <QDialog>

#include <optional>

#include "core/environment/check.h"
#include "ui/widgets/job_runner.h"

class QBoxLayout;
class QComboBox;
class QFormLayout;
class QLineEdit;

namespace npuwb::ui {

/// Adds a host or edits one. Of this machine, only the CANN script and the interpreter can be changed.
class HostDialog : public QDialog {
public:
    HostDialog(const std::optional<HostSpec>& edited, QWidget* parent);

    HostSpec spec() const;
    void accept() override;

private:
    void addConnectionRows(QFormLayout* form);
    QLayout* createButtons();
    HostSpec validSpec() const;
    void listAliases();
    void testConnection();
    void forgetTest();
    void showSetup(const HostSpec& tested, const HostSetup& setup);
    void showProblem(const Error& error);
    void showOutcome(const Callout& outcome, QWidget* remedy = nullptr);

    bool isThisMachine_;
    QComboBox* ssh_;
    QLineEdit* sshConfig_;
    QLineEdit* prefix_;
    QComboBox* cannScript_;
    QComboBox* python_;
    QBoxLayout* outcome_;
    JobRunner tester_;
};

}  // namespace npuwb::ui
