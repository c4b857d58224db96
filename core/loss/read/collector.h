#pragma once

#include <map>

#include "core/loss/read/log.h"

namespace npuwb {

bool namesALoss(std::string_view name);

/// Gathers the points that a reader finds into series.
class LossCollector {
public:
    explicit LossCollector(std::string path) : path_(std::move(path)) {}

    /// On the `Point` axis, `x` is ignored.
    void add(std::string_view name, LossAxis axis, double x, double y);
    /// Appends the series, sorted by step. Of a name that came on several axes, the longest series is kept.
    void moveInto(LossLog& log);

private:
    std::string path_;
    std::vector<LossSeries> series_;
    std::map<LossAxis, std::map<std::string, std::size_t, std::less<>>> places_;
    std::size_t points_ = 0;
    std::size_t pointsOverLimit_ = 0;
};

}  // namespace npuwb
