#include "core/accuracy/metrics/failures.h"

namespace npuwb {
namespace {

constexpr std::size_t examplesKept = 5;
constexpr double largestFloat16 = 65504;

}  // namespace

void RowTally::add(std::size_t row) {
    if (elements++ > 0 && row == lastRow) {
        return;
    }
    if (rows++ < examplesKept) {
        examples.push_back(row);
    }
    lastRow = row;
}

void RowTally::merge(const RowTally& later) {
    if (later.elements == 0) {
        return;
    }
    const std::size_t shared = elements > 0 && lastRow == later.examples.front() ? 1 : 0;
    examples.insert(examples.end(), later.examples.begin() + static_cast<std::ptrdiff_t>(shared), later.examples.end());
    examples.resize(std::min(examples.size(), examplesKept));
    elements += later.elements;
    rows += later.rows - shared;
    lastRow = later.lastRow;
}

void Failures::merge(const Failures& later) {
    overLimit += later.overLimit;
    largestWithinLimit = std::max(largestWithinLimit, later.largestWithinLimit);
    any.merge(later.any);
    nonFinite.merge(later.nonFinite);
    saturated.merge(later.saturated);
}

std::size_t rowCount(const Shape& shape) {
    const Shape axes = squeezed(shape);
    return axes.empty() ? 1 : axes.front();
}

Failures locateFailures(const TensorPair& pair, const Metrics& metrics, double tolerance, const Job& job) {
    if (metrics.nonFiniteMismatches == 0 && !breaksLimit(metrics.maxScaledDiff.value_or(0), tolerance) &&
        metrics.reference.maxMagnitude <= largestFloat16) {
        return {};
    }
    const std::size_t width = pair.count() / rowCount(pair.shape());
    return scanPair<Failures>(pair, job, msg("Locating failures"), [&](Failures& found, const PairBlock& block) {
        std::size_t row = block.first / width;
        for (std::size_t i = 0, nextRow = (row + 1) * width - block.first; i < block.size(); ++i) {
            if (i == nextRow) {
                ++row;
                nextRow += width;
            }
            const Element element{block.first + i, block.reference[i], block.candidate[i]};
            if (std::abs(element.candidate) == largestFloat16 && std::abs(element.reference) > largestFloat16) {
                found.saturated.add(row);
            }
            if (!fails(element, metrics.floor, tolerance)) {
                found.largestWithinLimit = std::max(found.largestWithinLimit, element.scaledDiff(metrics.floor));
                continue;
            }
            found.any.add(row);
            if (element.isFinite()) {
                ++found.overLimit;
            } else {
                found.nonFinite.add(row);
            }
        }
    });
}

}  // namespace npuwb
