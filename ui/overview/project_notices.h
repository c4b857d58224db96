#pragma once

#include <QWidget>

#include <functional>

#include "core/base/error.h"

class QBoxLayout;
class QPushButton;

namespace npuwb {
struct InputProblem;
}

namespace npuwb::ui {

class ProjectCommands;
class ProjectSession;

/// What waits for the user's decision: a changed project file, abandoned work, inputs that are missing or changed, and
/// someone else's host. Hidden while there is nothing.
class ProjectNotices : public QWidget {
    Q_OBJECT

public:
    ProjectNotices(ProjectSession& project, ProjectCommands& commands);

Q_SIGNALS:
    void failed(const npuwb::Error& error);
    void rebuilt();

private:
    void rebuild();
    QBoxLayout* addCard(const char* iconName, const QString& title, const std::vector<QPushButton*>& buttons);
    QPushButton* makeChoice(const char* name, const QString& text, const std::function<void()>& choose);
    void addChangedFile();
    void addAbandonedWork();
    void addInputProblems();
    void addForeignHost();
    void relink(const InputProblem& problem);

    ProjectSession& project_;
    ProjectCommands& commands_;
    QBoxLayout* cards_;
};

}  // namespace npuwb::ui
