#include "core/accuracy/metrics/slices.h"

#include "core/accuracy/metrics/block_kernel.h"
#include "core/base/limits.h"

namespace npuwb {
namespace {

/// A longer axis has no totals for each index, so that memory stays bounded.
constexpr std::size_t longestTotalledAxis = std::size_t{1} << 17;
constexpr std::size_t longestRun = std::size_t{1} << 20;
constexpr double fewestValues = 8;

/// For rows that are too short for the metrics to measure one by one.
SliceSums sumsOfShortRun(const double* reference, const double* candidate, std::size_t count) {
    SliceSums sums;
    for (std::size_t i = 0; i < count; ++i) {
        const double r = reference[i];
        const double d = candidate[i] - r;
        sums.merge({1, r != 0 ? 1.0 : 0.0, r, r * r, std::abs(r), d * d, std::abs(d)});
    }
    return sums;
}

void keepWorse(WorstSlice& worst, WorstSlice place, double figure) {
    if (figure > worst.figure) {
        place.figure = figure;
        worst = place;
    }
}

}  // namespace

SliceMeasurer::SliceMeasurer(const Shape& shape, double floor, double significant, bool columnsAreQuantities)
    : shape_(shape), floor_(floor), significant_(significant), columnsAreQuantities_(columnsAreQuantities) {
    const Shape sizes = squeezed(shape);
    width_ = sizes.size() > 1 && sizes.back() <= longestRun ? sizes.back() : 1;
    std::size_t totalled = 1;
    for (std::size_t axis = shape.size(), seen = 0, runs = 1; width_ > 1 && axis-- > 0;) {
        if (shape[axis] == 1) {
            continue;
        }
        // With two axes, the rows are the runs themselves.
        const bool isTotalled = shape[axis] <= longestTotalledAxis && (seen == 0 || sizes.size() > 2);
        totalled += isTotalled ? shape[axis] : 0;
        if (seen++ == 0) {
            columnAxis_ = isTotalled ? std::optional(axis) : std::nullopt;
            continue;
        }
        if (isTotalled) {
            axes_.push_back({axis, shape[axis], runs});
        }
        runs *= shape[axis];
    }
    const std::size_t fitting = std::clamp<std::size_t>(24 * mebibyte / (totalled * sizeof(SliceSums)), 2, 64);
    parts_.resize(std::min(fitting, elementCount(shape) / blockValues + 1));
}

void SliceMeasurer::add(const MeasuredBlock& measured) {
    const PairBlock& block = measured.values;
    for (std::size_t i = 0; !measured.isFinite && i < block.size(); ++i) {
        if (!block.isFinite(i)) {
            block.reference[i] = block.candidate[i] = 0;
        }
    }
    Part& part = parts_[block.part];
    if (columnAxis_) {
        part.columns.resize(columnTotalCount * width_);
        addColumnTotals(block.reference, block.candidate, part.columns);
    }
    while (part.axes.size() < axes_.size()) {
        part.axes.emplace_back(axes_[part.axes.size()].size);
    }
    if (width_ == 1 || width_ == measured.runLength) {
        for (std::size_t start = 0; const SliceSums& run : measured.runs) {
            addRun(run, {.index = block.first + start, .length = std::min(measured.runLength, block.size() - start)},
                   part);
            start += measured.runLength;
        }
    } else if (static_cast<double>(width_) >= fewestValues || !axes_.empty()) {
        for (std::size_t start = 0; start < block.size(); start += width_) {
            addRun(sumsOfShortRun(&block.reference[start], &block.candidate[start], width_),
                   {.index = block.first + start, .length = width_}, part);
        }
    }
}

void SliceMeasurer::addRun(const SliceSums& run, WorstSlice place, Part& part) const {
    if (run.count >= fewestValues) {
        rank(run, place, part.figures);
    }
    for (std::size_t i = 0; i < axes_.size(); ++i) {
        part.axes[i][place.index / (width_ * axes_[i].runs) % axes_[i].size].merge(run);
    }
}

void SliceMeasurer::rank(const SliceSums& sums, WorstSlice place, SliceFigures& figures) const {
    if (sums.largestError == 0) {
        return;
    }
    // Among many short slices, some look small or whole by chance.
    const std::size_t siblings = place.axis ? shape_[*place.axis] : elementCount(shape_) / place.length;
    const bool isOneOfFew = siblings <= 16 && width_ > 1;
    const double own = std::max(1.0, sums.largest);
    if (floor_ >= 10 * own && 2 * sums.nonZero >= sums.count && sums.count >= (isOneOfFew ? 3 : fewestValues)) {
        keepWorse(figures.small, place, sums.largestError / own);
    }
    const auto isWhole = [](double value) { return value == std::trunc(value); };
    if ((isOneOfFew || sums.count >= fewestValues) && sums.largest < (sums.count < 4 ? 0x1p14 : 0x1p22) &&
        isWhole(sums.largest) && isWhole(sums.largestError) && isWhole(sums.sum) && isWhole(sums.squares) &&
        isWhole(sums.errorSquares)) {
        keepWorse(figures.whole, place, sums.largestError);
    }
    if (sums.nonZero < fewestValues || sums.largestError <= significant_) {
        return;
    }
    const double relative = std::sqrt(sums.errorSquares / sums.squares);
    keepWorse(figures.relative, place, relative);

    const double deviation = std::sqrt(std::max(0.0, 1 - sums.sum * sums.sum / sums.count / sums.squares));
    const double least = !columnsAreQuantities_ ? 1e-2 : !place.axis ? 3e-3 : isOneOfFew ? 1e-3 : 1e-2;
    if (width_ > 1 && sums.count >= 2 * fewestValues && deviation > least) {
        keepWorse(figures.spread, place, relative / deviation);
        keepWorse(figures.coarseSpread, place, deviation > 5 * least ? relative / deviation : 0);
    }
}

SliceFigures SliceMeasurer::finish() const {
    SliceFigures figures;
    for (const Part& part : parts_) {
        for (const auto worst : {&SliceFigures::relative, &SliceFigures::spread, &SliceFigures::coarseSpread,
                                 &SliceFigures::small, &SliceFigures::whole}) {
            keepWorse(figures.*worst, part.figures.*worst, (part.figures.*worst).figure);
        }
    }
    for (std::size_t column = 0; columnAxis_ && column < width_; ++column) {
        SliceSums sums{.count = static_cast<double>(elementCount(shape_)) / static_cast<double>(width_)};
        for (const Part& part : parts_) {
            const auto total = [&](std::size_t i) {
                return part.columns.empty() ? 0 : part.columns[i * width_ + column];
            };
            sums.merge({0, total(0), total(1), total(2), total(3), total(4), total(5)});
        }
        rank(sums, {.axis = columnAxis_, .index = column}, figures);
    }
    for (std::size_t i = 0; i < axes_.size(); ++i) {
        for (std::size_t index = 0; index < axes_[i].size; ++index) {
            SliceSums sums;
            for (const Part& part : parts_) {
                sums.merge(part.axes.empty() ? SliceSums() : part.axes[i][index]);
            }
            rank(sums, {.axis = axes_[i].number, .index = index}, figures);
        }
    }
    return figures;
}

}  // namespace npuwb
