#pragma once

#include <QWidget>

#include <functional>

#include "core/base/job.h"
#include "core/report/document.h"

namespace npuwb {
struct Project;
}

namespace npuwb::ui {

/// What Export PDF saves while a tab is in front. An empty `make` disables it.
struct TabReport {
    QString fileName;
    std::vector<std::string> inputs;
    std::function<Document(const Job&)> make;
};

/// One tab of a `TabbedPage`.
class PageTab : public QWidget {
    Q_OBJECT

public:
    virtual void loadSample() {}
    virtual void reload() {}
    /// These four are as those of `Page`.
    virtual void storeIn(Project& /*project*/) const {}
    virtual void restoreFrom(const Project& /*project*/) {}
    virtual std::string command() const { return {}; }
    virtual bool hasActiveRun() const { return false; }

    virtual TabReport report() const { return {}; }
    /// Set while the tab shows sample data.
    virtual Message stamp() const { return {}; }
    virtual std::vector<QAction*> commands() const { return {}; }

Q_SIGNALS:
    /// The report, the stamp or the command has changed.
    void changed();
    void workChanged();
    /// Of a command other than `command`.
    void copyWanted(const std::string& command);
};

}  // namespace npuwb::ui
