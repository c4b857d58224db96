#include "ui/page/host_errors.h"

#include "core/host/host.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/text.h"

namespace npuwb::ui {

void startOnHost(JobRunner* runner, JobRunner::Work work) {
    runner->start([runner, work = std::move(work)](const Job& job, const JobRunner::Deliver& deliver) {
        try {
            work(job, deliver);
        } catch (const HostError& error) {
            deliver([runner, error] { Q_EMIT runner->failed(error); });
        }
    });
}

QWidget* makeRemedyBox(const Error& error) {
    const auto* fault = dynamic_cast<const HostError*>(&error);
    return fault == nullptr || fault->command().empty()
               ? nullptr
               : makeCodeBox(say("In a terminal on this machine"), toQt(fault->command()));
}

}  // namespace npuwb::ui
