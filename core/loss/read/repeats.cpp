#include "core/loss/read/repeats.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace npuwb {
namespace {

bool isSameLoss(double first, double second) {
    return first == second || (std::isnan(first) && std::isnan(second));
}

/// TensorFlow's logger and absl's each print the same line.
void dropEchoes(LossSeries& series) {
    const std::size_t half = series.y.size() / 2;
    for (std::size_t i = 0; i < half; ++i) {
        if (series.x[2 * i] != series.x[2 * i + 1] || !isSameLoss(series.y[2 * i], series.y[2 * i + 1])) {
            return;
        }
    }
    for (std::vector<double>* values : {&series.x, &series.y}) {
        for (std::size_t i = 0; 2 * i < values->size(); ++i) {
            (*values)[i] = (*values)[2 * i];
        }
        values->resize(values->size() - half);
    }
}

/// The start index of each stretch, followed by the size of the series.
template <typename StartsAnew>
std::vector<std::size_t> stretchesOf(const std::vector<double>& x, const StartsAnew& startsAnew) {
    std::vector<std::size_t> starts = {0};
    for (std::size_t i = 1; i < x.size(); ++i) {
        if (startsAnew(x[i - 1], x[i])) {
            starts.push_back(i);
        }
    }
    starts.push_back(x.size());
    return starts;
}

void spreadOverEpochs(LossSeries& series) {
    const std::vector<std::size_t> starts = stretchesOf(series.x, std::not_equal_to());
    const std::size_t epochs = starts.size() - 1;
    const std::size_t repeats = series.x.size() - epochs;
    // A few repeats come from resuming a run.
    if (repeats < 2 || repeats * 20 < series.x.size()) {
        return;
    }
    // One or two epochs do not show how long an epoch is, so a run that stopped early would look whole.
    if (epochs < 3) {
        series.axis = LossAxis::Point;
        std::iota(series.x.begin(), series.x.end(), 1.0);
        return;
    }
    double width = 1;
    for (std::size_t i = 0; i < epochs; ++i) {
        const bool isLast = i + 1 == epochs;
        const double epoch = series.x[starts[i]];
        width = !isLast && series.x[starts[i + 1]] > epoch ? series.x[starts[i + 1]] - epoch : width;
        const std::size_t count = std::max(starts[i + 1] - starts[i], isLast ? starts[i] - starts[i - 1] : 0);
        for (std::size_t point = starts[i]; point < starts[i + 1]; ++point) {
            series.x[point] = epoch + width * static_cast<double>(point - starts[i]) / static_cast<double>(count);
        }
    }
}

/// Steps that repeat the same range belong to epochs that the log does not name, so they are renumbered.
void countOnRounds(LossSeries& series) {
    const std::vector<std::size_t> starts = stretchesOf(series.x, std::greater());
    const std::size_t rounds = starts.size() - 1;
    const double first = series.x.front();
    const double last = series.x[starts[1] - 1];
    for (std::size_t i = 1; i < rounds; ++i) {
        if (series.x[starts[i]] != first || (i + 1 < rounds && series.x[starts[i + 1] - 1] != last)) {
            return;
        }
    }
    if (rounds < 3) {
        return;
    }
    const double length = last - first + *std::ranges::upper_bound(&series.x[0], &series.x[starts[1]], first) - first;
    for (std::size_t i = 1; i < rounds; ++i) {
        std::for_each(&series.x[starts[i]], series.x.data() + starts[i + 1],
                      [&](double& x) { x += length * static_cast<double>(i); });
    }
    series.isCountedOn = true;
}

/// Returns the first value of each step.
std::vector<double> keepLastOfEachStep(LossSeries& series) {
    std::vector<double> firstValues;
    const auto gravity = [](double loss) {
        return std::isfinite(loss) ? std::pair(loss == 0 ? 1 : 0, loss) : std::pair(2, 0.0);
    };
    std::vector<std::size_t> order(series.x.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return series.x[i]; });
    const std::vector<double> x = std::exchange(series.x, {});
    const std::vector<double> y = std::exchange(series.y, {});
    for (const std::size_t i : order) {
        if (series.x.empty() || series.x.back() != x[i]) {
            series.x.push_back(x[i]);
            series.y.push_back(y[i]);
            series.worst.push_back(y[i]);
            firstValues.push_back(y[i]);
            continue;
        }
        series.replaced += isSameLoss(series.y.back(), y[i]) ? 0 : 1;
        series.y.back() = y[i];
        if (gravity(y[i]) > gravity(series.worst.back())) {
            series.worst.back() = y[i];
        }
    }
    if (series.replaced == 0) {
        series.worst = {};
    }
    return firstValues;
}

}  // namespace

std::optional<LossSeries> settleRepeats(LossSeries& series, bool hasExactSteps) {
    const auto rises = [&] { return std::ranges::adjacent_find(series.x, std::greater_equal()) == series.x.end(); };
    if (!hasExactSteps && !rises()) {
        dropEchoes(series);
        series.axis == LossAxis::Epoch ? spreadOverEpochs(series) : countOnRounds(series);
    }
    series.lastLogged = series.x.back();
    std::vector<double> firstValues = rises() ? std::vector<double>() : keepLastOfEachStep(series);
    if (hasExactSteps || series.replaced < std::max(series.x.size() * 9 / 10, fewestLossPoints)) {
        return std::nullopt;
    }
    return LossSeries{.name = series.name + " #1",
                      .axis = series.axis,
                      .x = series.x,
                      .y = std::move(firstValues),
                      .lastLogged = series.lastLogged};
}

}  // namespace npuwb
