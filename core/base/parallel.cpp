#include "core/base/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <mutex>

namespace npuwb {

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work) {
    if (count == 1) {
        work(0);
        return;
    }
    std::mutex mutex;
    std::exception_ptr failure;
    std::atomic<std::size_t> failedAt = count;
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t index) {
        if (index > failedAt) {
            return;
        }
        try {
            work(index);
        } catch (...) {
            const std::scoped_lock lock(mutex);
            if (index < failedAt) {
                failedAt = index;
                failure = std::current_exception();
            }
        }
    });
    if (failure) {
        std::rethrow_exception(failure);
    }
}

void runPipeline(const Pipeline& pipeline) {
    std::size_t produced = 0;
    const auto produce = [&](tbb::flow_control& flow) {
        const std::size_t slot = produced++ % pipeline.slots;
        if (!pipeline.produce(slot)) {
            flow.stop();
        }
        return slot;
    };
    const auto transform = [&](std::size_t slot) {
        pipeline.transform(slot);
        return slot;
    };
    tbb::parallel_pipeline(
        pipeline.slots, tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, produce) &
                            tbb::make_filter<std::size_t, std::size_t>(tbb::filter_mode::parallel, transform) &
                            tbb::make_filter<std::size_t, void>(tbb::filter_mode::serial_in_order, pipeline.consume));
}

std::size_t threadCount() {
    return static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
}

ThreadLimit::ThreadLimit(std::size_t threads)
    : control_(std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads)) {}

}  // namespace npuwb
