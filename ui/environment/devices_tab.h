#pragma once

#include <QTimer>

#include <optional>

#include "core/environment/devices/history.h"
#include "core/environment/devices/kept_status.h"
#include "ui/environment/device_poller.h"
#include "ui/environment/environment_tab.h"

class QLabel;
class QStackedWidget;

namespace npuwb::ui {

class ChipBoard;
class EmptyState;
class IconLabel;

/// A card for each chip of the host, refreshed while the tab is visible, or for each chip in a pasted text.
class DevicesTab : public EnvironmentTab {
    Q_OBJECT

public:
    explicit DevicesTab(const TabServices& services);

    void setHost(std::shared_ptr<Host> host) override;
    void loadSample() override;
    void reload() override;
    void storeIn(Project& project) const override;
    void restoreFrom(const Project& project) override;
    std::string command() const override;
    TabReport report() const override;
    Message stamp() const override;
    std::vector<QAction*> commands() const override;

    /// Both show the output of `npu-smi info` instead of the host's, until the user goes back. The project keeps it.
    void showText(const std::string& text, const Message& source);
    void openFile(const std::string& path);

    /// Resets the tab. Instead of the host's chips, it shows the kept status, or else the chips of these checks.
    /// `checks` may be null.
    void showSaved(const EnvResult* checks);
    void setInterval(std::chrono::milliseconds interval) { poller_.setInterval(interval); }

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void createActions();
    void createWidgets(const TabServices& services);
    QWidget* createBar();
    QWidget* createNotice();

    void startImport(const std::function<DeviceReading(const Job&)>& read, const std::string& path);
    void takeImport(const DeviceHistory& history, const std::string& path, bool isKept = false);
    void showKept();
    void dropKept();
    void returnToHost();
    /// Call it after a change of `imported_`, `isPaused_` or `isOnScreen_`.
    void followWatchState();

    const DeviceHistory& shown() const { return imported_ ? *imported_ : poller_.history(); }
    void refresh();
    void refreshEmptyState();
    void refreshAge();

    DevicePoller poller_;
    JobRunner* importRunner_;
    /// Pasted, opened or the sample.
    std::optional<DeviceHistory> imported_;
    std::string importedPath_;
    KeptStatus kept_;
    bool showsKept_ = false;
    bool isPaused_ = false;
    bool isOnScreen_ = false;
    QTimer ageTimer_;

    QAction* paste_ = nullptr;
    QAction* pause_ = nullptr;
    QAction* back_ = nullptr;
    QAction* showKept_ = nullptr;
    QAction* dropKept_ = nullptr;
    QAction* exportHistory_ = nullptr;
    QAction* copyRemedy_ = nullptr;

    QWidget* bar_ = nullptr;
    IconLabel* summaryIcon_ = nullptr;
    QLabel* summary_ = nullptr;
    QLabel* age_ = nullptr;
    QWidget* pauseButton_ = nullptr;
    QWidget* backButton_ = nullptr;
    QWidget* showKeptButton_ = nullptr;
    QWidget* dropKeptButton_ = nullptr;
    QWidget* pasteButton_ = nullptr;
    QWidget* notice_ = nullptr;
    QLabel* noticeText_ = nullptr;
    QWidget* noticeRetry_ = nullptr;
    QWidget* noticeCopy_ = nullptr;
    QStackedWidget* stack_ = nullptr;
    EmptyState* empty_ = nullptr;
    ChipBoard* board_ = nullptr;
};

}  // namespace npuwb::ui
