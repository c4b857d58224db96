#pragma once

#include <QSettings>
#include <QTemporaryDir>
#include <QWidget>

#include "core/fusion/run.h"
#include "ui/runs/form_fields.h"

namespace npuwb::ui {

class CasesList;

/// What to run: the ticked cases with their options, or the user's script.
class CasesForm : public QWidget {
    Q_OBJECT

public:
    CasesForm();

    bool isForScript() const;
    const FusionCase& currentCase() const;
    std::size_t tickedCount() const;
    /// Without ids. This and the next four throw `Error` for an entry that cannot be used.
    FusionCaseOptions caseOptions() const;
    FusionCaseOptions tickedCases() const;
    RunOptions runOptions() const;
    /// As far as they are given.
    FusionRunRequest entries(const std::string& editorFlags) const;
    FusionRunRequest request(const std::string& editorFlags) const;

    void fill(const FusionRunRequest& request);
    void useEditorFlags();

Q_SIGNALS:
    void changed();

private:
    QWidget* createCases();
    QWidget* createScript();

    /// The entries last as long as the window.
    QTemporaryDir folder_;
    QSettings entries_;
    FormValues* values_;
    CasesList* list_;
};

}  // namespace npuwb::ui
