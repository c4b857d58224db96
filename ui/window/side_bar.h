#pragma once

#include <QFrame>

#include <vector>

class QListWidget;

namespace npuwb::ui {

class Page;
class ProjectSession;

/// The host selector, and the pages in the order of the work, each with its state.
class SideBar : public QFrame {
    Q_OBJECT

public:
    SideBar(const std::vector<Page*>& pages, QWidget* hostSelector, const ProjectSession& project);

    void setCurrent(const Page* page);

Q_SIGNALS:
    void pageChosen(npuwb::ui::Page* page);

private:
    void refresh();

    std::vector<Page*> pages_;
    const ProjectSession& project_;
    QListWidget* list_;
};

}  // namespace npuwb::ui
