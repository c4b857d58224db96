#pragma once

#include <atomic>

#include "core/accuracy/compare_result.h"
#include "ui/page/session.h"

namespace npuwb::ui {

using ResultPointer = std::shared_ptr<const CompareResult>;

class ComparisonSession : public Session<CompareRequest, CompareResult> {
public:
    ComparisonSession();

    /// Tries the request that failed again, with an option that its error offered.
    void retryWith(const std::string& option, const std::string& value);

    /// The costlier metrics of a large pair are computed only while they are wanted.
    void setDetailsWanted(bool wanted);

private:
    explicit ComparisonSession(const std::shared_ptr<std::atomic<bool>>& areDetailsWanted);

    /// Shared with the job.
    std::shared_ptr<std::atomic<bool>> areDetailsWanted_;
};

}  // namespace npuwb::ui
