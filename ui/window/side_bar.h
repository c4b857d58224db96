#pragma once

#include <QFrame>

#include <vector>

class QListWidget;

namespace npuwb::ui {

class LazyPage;
class Page;
class ProjectSession;

/// The host selector, and the pages in the order of the work, each with its state.
class SideBar : public QFrame {
    Q_OBJECT

public:
    SideBar(const std::vector<LazyPage*>& pages, QWidget* hostSelector, const ProjectSession& project);

    void setCurrent(const Page* page);

Q_SIGNALS:
    void pageChosen(npuwb::ui::LazyPage* page);

private:
    void refresh();

    std::vector<LazyPage*> pages_;
    const ProjectSession& project_;
    QListWidget* list_;
};

}  // namespace npuwb::ui
