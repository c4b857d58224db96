#pragma once

#include <map>

#include "core/loss/read/fields.h"
#include "core/loss/read/log.h"

namespace npuwb {

/// Gathers the points that a reader finds into series.
class LossCollector {
public:
    explicit LossCollector(std::string path) : path_(std::move(path)) {}

    /// On the `Point` axis, `x` is ignored. Steps that restart in each `epoch` are renumbered through the whole run.
    void add(std::string_view name, LossAxis axis, double x, double y, std::optional<double> epoch = {});
    /// The values of one line or row. A step without an epoch belongs to the last epoch that was stated.
    void add(const LossFields& fields);
    /// Appends the series, sorted by step. If a name was logged on several axes, the shorter series get the axis added
    /// to their names. With `hasExactSteps`, a repeated step always means a restart, never the next round of a loop.
    void moveInto(LossLog& log, bool hasExactSteps = false);

private:
    /// Turns the steps within each epoch into steps of the run.
    struct StepCounter {
        double stepOfRun(double step, double epoch);

        std::map<double, double> epochStarts;
        double start = 0;
        double firstStep = 0;
        double lastStep = 0;
        double lastEpoch = 0;
        double spacing = 0;
    };

    std::string path_;
    /// The points are in the order of the log until `moveInto`.
    std::vector<LossSeries> series_;
    std::vector<StepCounter> counters_;
    std::map<LossAxis, std::map<std::string, std::size_t, std::less<>>> places_;
    double statedEpoch_ = -1;
    std::size_t points_ = 0;
    std::size_t pointsOverLimit_ = 0;
};

}  // namespace npuwb
