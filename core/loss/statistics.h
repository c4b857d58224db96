#pragma once

#include <cmath>
#include <span>
#include <vector>

namespace npuwb {

using LossValues = std::span<const double>;

/// The range of the finite values. `low` is above `high` if there are none.
struct LossRange {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;

    void include(double value);
    bool isEmpty() const { return low > high; }
    double width() const { return high - low; }
    /// A point of another run that is further than this outside the range is a spike.
    double spikeMargin() const;
};

/// Values above `limit` are left out.
LossRange lossRangeOf(LossValues values, double limit = INFINITY);
/// NaN for no values.
double lossMedian(std::vector<double> values);

/// The standard deviation of one point around the trend of at least three values. Spikes add little to it.
double lossNoise(LossValues values);

/// The unit of the last decimal that the values were printed with; 0 if they have full precision.
double lastPrintedDigit(LossValues values);

}  // namespace npuwb
