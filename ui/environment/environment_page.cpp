#include "ui/environment/environment_page.h"

#include "core/base/strings.h"
#include "core/environment/snapshot.h"
#include "core/environment/step.h"
#include "core/io/files.h"
#include "core/project/project.h"
#include "ui/environment/checks_tab.h"
#include "ui/environment/devices_tab.h"
#include "ui/environment/doctor_tab.h"
#include "ui/environment/setup_tab.h"
#include "ui/page/host_list.h"
#include "ui/theme/text.h"
#include "ui/widgets/job_bar.h"
#include "ui/widgets/job_runner.h"

namespace npuwb::ui {

EnvironmentPage::EnvironmentPage(HostList& hosts) : TabbedPage(stepPageInfo(WorkStep::Environment)), hosts_(hosts) {
    createTabs();
    connect(&hosts_, &HostList::hostChanged, this, &EnvironmentPage::followHost);
    followHost();
}

void EnvironmentPage::createTabs() {
    const TabServices services{[this] { return addTabRunner(); }, [this] { Q_EMIT hostChoiceWanted(); }};
    devices_ = new DevicesTab(services);
    checks_ = new ChecksTab(services);
    setup_ = new SetupTab(services);
    doctor_ = new DoctorTab(services);
    tabs_ = {devices_, checks_, setup_, doctor_};
    addTab(devices_, "devices", say("Devices"));
    addTab(checks_, "checks", say("Checks"));
    addTab(setup_, "setup", say("Set-up plan"));
    addTab(doctor_, "doctor", say("Log doctor"));

    connect(checks_, &ChecksTab::resultChanged, this, &EnvironmentPage::followChecks);
    connect(checks_, &ChecksTab::hostEdited, &hosts_, &HostList::replaceChosen);
    connect(checks_, &ChecksTab::hostEditWanted, this, &EnvironmentPage::hostEditWanted);
    connect(checks_, &ChecksTab::stepWanted, this, [this](const std::string& id) {
        select(setup_);
        setup_->showStep(id);
    });
    connect(checks_, &ChecksTab::diagnosisWanted, this, [this](const std::string& output, const Message& source) {
        doctor_->showText(output, source);
        select(doctor_);
    });
}

StepState EnvironmentPage::state() const {
    if (const std::shared_ptr<const EnvResult>& last = checks_->lastResult()) {
        return environmentState(*last);
    }
    const bool hasFailed = !errorText().isEmpty() && (checks_->holdsChecks() || doctor_->holdsUnreadLogs());
    return stateWithoutResult(WorkStep::Environment, hasFailed);
}

void EnvironmentPage::restoreFrom(const Project& project) {
    TabbedPage::restoreFrom(project);
    devices_->showSaved(checks_->result().get());
    if (checks_->holdsChecks()) {
        select(checks_);
    }
}

bool EnvironmentPage::holdsUnstoredWork() const {
    return checks_->isBusy() || doctor_->isBusy() || doctor_->report().make;
}

void EnvironmentPage::completeSample() {
    // A project keeps no made-up readings of chips.
    if (!devices_->report().make || !devices_->stamp().empty()) {
        devices_->loadSample();
    }
}

void EnvironmentPage::readAgain() {
    Project part;
    doctor_->storeIn(part);
    doctor_->open(part.logs);
}

void EnvironmentPage::diagnose(const std::string& log) {
    doctor_->open({log});
    select(doctor_);
}

void EnvironmentPage::open(const std::vector<std::string>& paths) {
    endRestoring();
    try {
        const ContentKind kind = detectContent(paths.front());
        if (kind == ContentKind::Snapshot) {
            // Each is listed in the host selector, and the last one is shown.
            std::ranges::for_each(paths, [this](const std::string& path) { openSnapshot(path); });
            return;
        }
        if (kind == ContentKind::DeviceText && paths.size() > 1) {
            throw Error(msg("Open one output of npu-smi at a time."));
        }
        clearError();
        if (kind == ContentKind::DeviceText) {
            devices_->openFile(paths.front());
            select(devices_);
        } else {
            doctor_->open(paths);
            select(doctor_);
        }
        Q_EMIT used({info().id, toQt(listOf(distinctNames(paths), 3)), paths});
    } catch (const Error& error) {
        showError(error);
    }
}

void EnvironmentPage::openSnapshot(const std::string& path) {
    endRestoring();
    try {
        if (!isSnapshotFile(openFile(path))) {
            throw Error::in(path, msg("this is not a snapshot. Save one on the host with npuwb env --json."));
        }
        hosts_.choose({.snapshot = absolutePath(path)});
        select(checks_);
        Q_EMIT used({info().id, toQt(fileName(path)), {absolutePath(path)}});
    } catch (const Error& error) {
        showError(error);
    }
}

void EnvironmentPage::loadSample() {
    // The plan has no sample of its own, and follows the checks.
    const PageTab* wanted = !isVisible() ? nullptr : currentTab() == setup_ ? checks_ : currentTab();
    clearError();
    for (EnvironmentTab* tab : tabs_) {
        const bool holdsWork = tab->report().make || (tab == checks_ && (checks_->isBusy() || checks_->holdsChecks()));
        if (tab == wanted || !holdsWork) {
            tab->loadSample();
        }
    }
}

void EnvironmentPage::followHost() {
    clearError();
    jobBar()->showNote({});
    for (EnvironmentTab* tab : tabs_) {
        tab->setHost(hosts_.host());
    }
    followTab();
}

void EnvironmentPage::followChecks() {
    for (EnvironmentTab* tab : tabs_) {
        tab->setChecks(checks_->result());
    }
    followTab();
    Q_EMIT stateChanged();
}

PageTab* EnvironmentPage::mainTab() const {
    return checks_;
}

Message EnvironmentPage::currentStamp() const {
    // The checks decide which steps of the plan are done, so the plan is labelled as a sample if they are one.
    const Message stamp = currentTab()->stamp();
    return stamp.empty() && currentTab() == setup_ ? checks_->stamp() : stamp;
}

}  // namespace npuwb::ui
