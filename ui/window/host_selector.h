#pragma once

#include <QPushButton>

#include <optional>

#include "core/host/host_spec.h"

namespace npuwb::ui {

class HostList;

/// Shows the chosen host in the side bar. Its menu chooses, adds, edits and removes hosts.
class HostSelector : public QPushButton {
    Q_OBJECT

public:
    explicit HostSelector(HostList& hosts);

    /// For the menu bar too.
    QMenu* hostMenu() const { return menu_; }
    void popUp();
    void editChosen();

Q_SIGNALS:
    void snapshotChosen(const std::string& path);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void addHost();
    void followHost();
    void listHosts();

    HostList& hosts_;
    QMenu* menu_;
    QAction* edit_;
    QAction* remove_;
    QAction* endOfHosts_;
};

}  // namespace npuwb::ui
