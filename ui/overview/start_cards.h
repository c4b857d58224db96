#pragma once

#include <QFrame>

#include "ui/page/page.h"

namespace npuwb::ui {

QWidget* makeDropCard(const ShellActions& shell);

/// The recent projects, and the recent files.
class RecentCard : public QFrame {
    Q_OBJECT

public:
    explicit RecentCard(RecentList& recent);

Q_SIGNALS:
    void chosen(const npuwb::ui::RecentEntry& entry);
    void rebuilt();

protected:
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void rebuild();
    void addEntries(const QString& title, bool areProjects, const QString& whenEmpty);
    void fitTitles();

    RecentList& recent_;
    QBoxLayout* rows_;
};

}  // namespace npuwb::ui
