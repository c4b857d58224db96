#pragma once

#include <optional>

#include "core/environment/devices/history.h"
#include "ui/environment/environment_tab.h"

class QLabel;
class QStackedWidget;
class QTimer;

namespace npuwb::ui {

class ChipBoard;
class EmptyState;
class IconLabel;

/// A card for each chip of the host, read again and again while the tab is visible; or those of a pasted text.
class DevicesTab : public EnvironmentTab {
    Q_OBJECT

public:
    explicit DevicesTab(const TabServices& services);

    void setHost(std::shared_ptr<Host> host) override;
    void loadSample() override;
    void reload() override;
    std::string command() const override;
    TabReport report() const override;
    Message stamp() const override;
    std::vector<QAction*> commands() const override;

    /// Both show the output of `npu-smi info` instead of the host's, until the user goes back.
    void showText(const std::string& text, const Message& source);
    void openFile(const std::string& path);

    /// Starts anew, with the chips of these checks in the place of the host's. `checks` may be null.
    void showSaved(const EnvResult* checks);

    /// The time between the end of one reading and the start of the next.
    void setInterval(std::chrono::milliseconds interval);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void createActions(const TabServices& services);
    void createWidgets();
    QWidget* createBar();
    QWidget* createNotice();

    void readHost(JobRunner* runner);
    void takeHostReading(const DeviceReading& reading);
    void takeHostFault(const Message& fault, const std::string& command, bool triesAgain);
    void startImport(const std::function<DeviceReading(const Job&)>& read, const std::string& path);
    void takeImport(const DeviceHistory& history, const std::string& path);
    void returnToHost();
    /// Starts or stops reading, after anything that `isWatching` depends on has changed.
    void followWatchState();
    void schedulePoll();
    bool isWatching() const;

    const DeviceHistory& shown() const { return imported_ ? *imported_ : live_; }
    void refresh();
    void refreshEmptyState();
    void refreshAge();

    std::shared_ptr<Host> host_;
    DeviceHistory live_;
    /// Pasted, opened or the sample.
    std::optional<DeviceHistory> imported_;
    std::string importedPath_;
    std::string faultCommand_;
    /// Reading again unasked would not help.
    bool awaitsUser_ = false;
    bool isPaused_ = false;
    bool isOnScreen_ = false;
    std::chrono::milliseconds interval_ = usualDeviceInterval;

    JobRunner* hostRunner_;
    JobRunner* importRunner_;
    JobRunner* poller_;
    QTimer* pollTimer_;
    QTimer* ageTimer_;

    QAction* paste_ = nullptr;
    QAction* pause_ = nullptr;
    QAction* back_ = nullptr;
    QAction* retry_ = nullptr;
    QAction* exportHistory_ = nullptr;
    QAction* copyRemedy_ = nullptr;
    QAction* chooseHost_ = nullptr;
    QAction* sample_ = nullptr;

    QWidget* bar_ = nullptr;
    IconLabel* summaryIcon_ = nullptr;
    QLabel* summary_ = nullptr;
    QLabel* age_ = nullptr;
    QWidget* pauseButton_ = nullptr;
    QWidget* backButton_ = nullptr;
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
