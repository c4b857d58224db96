#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace npuwb {

/// Runs `work(0)` to `work(count - 1)` on all cores. If several throw, the lowest index wins, so that the error
/// does not depend on timing.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work);

/// Computes parts in parallel and hands them to `merge` in order, so that sums do not depend on the thread count.
template <typename Part, typename Compute, typename Merge>
void reduceInOrder(std::size_t count, const Compute& compute, const Merge& merge) {
    constexpr std::size_t partsHeld = 256;
    for (std::size_t first = 0; first < count; first += partsHeld) {
        std::vector<Part> parts(std::min(partsHeld, count - first));
        parallelFor(parts.size(), [&](std::size_t i) { parts[i] = compute(first + i); });
        for (Part& part : parts) {
            merge(part);
        }
    }
}

/// Three stages over a ring of `slots` buffers. `produce` and `consume` run in order and `transform` in parallel;
/// `produce` returns false at the end.
struct Pipeline {
    std::size_t slots = 1;
    std::function<bool(std::size_t slot)> produce;
    std::function<void(std::size_t slot)> transform;
    std::function<void(std::size_t slot)> consume;
};
void runPipeline(const Pipeline& pipeline);

std::size_t threadCount();

/// Caps the number of threads while it lives.
class ThreadLimit {
public:
    explicit ThreadLimit(std::size_t threads);

private:
    std::shared_ptr<void> control_;
};

}  // namespace npuwb
