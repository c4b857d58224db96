#pragma once

#include <functional>
#include <memory>

#include "core/environment/check.h"
#include "ui/page/page_tab.h"

namespace npuwb::ui {

class JobRunner;

/// What a tab needs from its page.
struct TabServices {
    /// A runner whose progress and errors the page shows. Background polling uses a plain `JobRunner` instead.
    std::function<JobRunner*()> addRunner;
    /// Opens the host selector.
    std::function<void()> chooseHost;
};

/// One tab of the Environment page.
class EnvironmentTab : public PageTab {
public:
    /// Called at the start and whenever another host is chosen. The tab drops what it knew of the last one.
    virtual void setHost(std::shared_ptr<Host> host) = 0;
    /// The latest checks of that host, or null.
    virtual void setChecks(const std::shared_ptr<const EnvResult>& /*checks*/) {}
};

}  // namespace npuwb::ui
