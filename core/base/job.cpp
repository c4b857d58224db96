#include "core/base/job.h"

#include <algorithm>

namespace npuwb {

void Job::throwIfCancelled() const {
    if (stop.stop_requested()) {
        throw Cancelled();
    }
}

Progress::Progress(const Job& job, Message stage, std::uint64_t total)
    : job_(job), stage_(std::move(stage)), total_(std::max<std::uint64_t>(total, 1)) {
    if (job_.onProgress) {
        job_.onProgress(stage_, 0);
    }
}

void Progress::advance(std::uint64_t amount) {
    job_.throwIfCancelled();
    if (!job_.onProgress) {
        return;
    }
    const std::uint64_t before = done_.fetch_add(amount);
    const std::uint64_t percent = std::min<std::uint64_t>(100 * (before + amount) / total_, 100);
    if (percent != 100 * before / total_) {
        job_.onProgress(stage_, static_cast<double>(percent) / 100);
    }
}

}  // namespace npuwb
