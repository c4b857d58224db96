#include "core/loss/read/collector.h"

#include <cmath>

#include "core/base/limits.h"
#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/loss/read/names.h"
#include "core/loss/read/repeats.h"

namespace npuwb {
namespace {

/// Without a limit, names that contain a counter would make a new series for each line. Losses have a separate
/// allowance of the same size.
constexpr std::size_t mostLossSeries = 1000;
constexpr std::size_t pointsBetweenMemoryChecks = std::size_t{1} << 22;

}  // namespace

double LossCollector::StepCounter::stepOfRun(double step, double epoch) {
    if (epochStarts.empty()) {
        firstStep = step;
        epochStarts[epoch] = 0;
    } else if (epoch != lastEpoch) {
        const bool startsAgain = step < lastStep || step == firstStep;
        const double next = start + lastStep + (spacing > 0 ? std::max(0.0, spacing - step) : step == 0 ? 1 : 0);
        start = epochStarts.try_emplace(epoch, startsAgain ? next : start).first->second;
    } else if (step > lastStep) {
        spacing = step - lastStep;
    }
    lastStep = step;
    lastEpoch = epoch;
    return start + step;
}

void LossCollector::add(std::string_view name, LossAxis axis, double x, double y, std::optional<double> epoch) {
    auto& places = places_[axis];
    auto place = places.find(name);
    if (place == places.end()) {
        if (series_.size() >= mostLossSeries * (namesALoss(name) ? 2 : 1)) {
            pointsOverLimit_ += namesALoss(name) ? 1 : 0;
            return;
        }
        place = places.emplace(name, series_.size()).first;
        series_.push_back({.name = std::string(name), .axis = axis});
        counters_.emplace_back();
    }
    if (++points_ % pointsBetweenMemoryChecks == 0) {
        requireMemory(path_, points_ * 2 * sizeof(double));
    }
    LossSeries& series = series_[place->second];
    series.x.push_back(axis == LossAxis::Point           ? static_cast<double>(series.x.size() + 1)
                       : axis == LossAxis::Step && epoch ? counters_[place->second].stepOfRun(x, *epoch)
                                                         : x);
    series.y.push_back(y);
}

void LossCollector::add(const LossFields& fields) {
    statedEpoch_ = fields.epoch.value_or(statedEpoch_);
    const LossAxis axis = fields.step ? LossAxis::Step : fields.epoch ? LossAxis::Epoch : LossAxis::Point;
    // Two losses of one line can have one name, as in "[G] loss: 1 [D] loss: 2".
    constexpr std::size_t mostToldApart = 32;
    const bool tellsApart = axis != LossAxis::Point && fields.values.size() <= mostToldApart;
    for (auto field = fields.values.begin(); field != fields.values.end(); ++field) {
        const auto twins =
            std::count_if(tellsApart ? fields.values.begin() : field, field, [&](const LossField& other) {
                return other.name == field->name && other.isEvaluation == field->isEvaluation;
            });
        std::string name;
        if (field->isEvaluation || twins > 0) {
            name = (field->isEvaluation ? "eval/" : "") + std::string(field->name) +
                   (twins > 0 ? " #" + std::to_string(twins + 1) : "");
        }
        add(name.empty() ? field->name : name, axis, fields.step.value_or(statedEpoch_), field->value, statedEpoch_);
    }
}

void LossCollector::moveInto(LossLog& log, bool hasExactSteps) {
    const auto earlier = std::ssize(log.series);
    const auto rank = [](const LossSeries& one) {
        return std::pair(one.axis != LossAxis::Point && one.x.size() > 1, one.x.size());
    };
    for (std::size_t i = 0; i < series_.size(); ++i) {
        LossSeries& series = series_[i];
        series.isCountedOn = counters_[i].start > 0;
        std::optional<LossSeries> firstValues = settleRepeats(series, hasExactSteps);
        const auto same = std::ranges::find(log.series, series.name, &LossSeries::name);
        if (same != log.series.end()) {
            if (same - log.series.begin() >= earlier && rank(series) > rank(*same)) {
                std::swap(series, *same);
            }
            series.name += " (" + std::string(axisId(series.axis)) + ")";
        }
        log.series.push_back(std::move(series));
        if (firstValues && namesALoss(firstValues->name)) {
            log.series.push_back(std::move(*firstValues));
        }
    }
    if (pointsOverLimit_ > 0) {
        log.gaps.push_back(msg("Values that were left out because there are more than {} series: {}.",
                               formatCount(mostLossSeries), formatCount(pointsOverLimit_)));
    }
}

}  // namespace npuwb
