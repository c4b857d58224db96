#include "core/accuracy/metrics/judgement.h"

#include "core/base/number_format.h"

namespace npuwb {
namespace {

constexpr std::size_t examplesKept = 5;
constexpr double largestFloat16 = 65504;

}  // namespace

Assessment assessMetrics(const Metrics& metrics, double tolerance) {
    const bool isOver = breaksLimit(metrics.maxScaledDiff.value_or(0), tolerance);
    Assessment assessment{
        {{"nonfinite", "", failsIf(metrics.nonFiniteMismatches > 0), metrics.nonFiniteMismatches, 0, "nonfinite"},
         {"element-limit", "", failsIf(isOver), metrics.maxScaledDiff, tolerance}}};
    if (metrics.finitePairs == 0) {
        assessment.gaps.push_back({"", msg("No value is finite on both sides.")});
    } else {
        assessment.checks.push_back({"relative-l2", "", suspectIf(metrics.relativeL2 >= suspectRelativeL2),
                                     metrics.relativeL2, suspectRelativeL2});
    }
    return assessment;
}

Message explainVerdict(const Metrics& metrics, double tolerance) {
    const double worst = metrics.maxScaledDiff.value_or(0);
    const std::string limit = formatNumber(tolerance, NumberStyle::Setting);
    const Message overLimit =
        !breaksLimit(worst, tolerance) ? Message()
        : tolerance == 0
            ? msg("Values differ, by up to {}, and a tolerance of 0 asks for equal ones.", *metrics.maxDiff)
            : msg("The worst error, {}, is {} times the tolerance of {}.", worst, worst / tolerance, limit);
    if (const std::size_t count = metrics.nonFiniteMismatches; count > 0) {
        return joinMessages(
            {plural(count, "{} value is NaN or Inf where the other side is not the same.",
                    "{} values are NaN or Inf where the other side is not the same.", formatCount(count)),
             overLimit});
    }
    if (!overLimit.empty()) {
        return overLimit;
    }
    if (metrics.finitePairs == 0) {
        return msg("Every value is NaN or Inf on both sides, so nothing could be measured.");
    }
    if (*metrics.relativeL2 >= suspectRelativeL2) {
        return msg(
            "Every element is within the tolerance of {}, but the relative L2 error is {}: the values are too small "
            "for the limit to mean much.",
            limit, *metrics.relativeL2);
    }
    if (worst == 0) {
        return msg("All compared values are equal.");
    }
    const Message scaling =
        metrics.maxScaledDiff == metrics.maxDiff
            ? Message()
            : msg("Errors count relative to the size of values above 1; the largest difference itself is {}.",
                  *metrics.maxDiff);
    return joinMessages({msg("The worst error, {}, is within the tolerance of {}.", worst, limit), scaling});
}

const ToleranceTier* strictestPassingTier(const Metrics& metrics) {
    for (const ToleranceTier& tier : toleranceTiers()) {
        if (judge(metrics, tier.tolerance) == Verdict::Pass) {
            return &tier;
        }
    }
    return nullptr;
}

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
    any.merge(later.any);
    nonFinite.merge(later.nonFinite);
    saturated.merge(later.saturated);
}

std::size_t rowCount(const Shape& shape) {
    const Shape axes = squeezed(shape);
    return axes.empty() ? 1 : axes.front();
}

Failures locateFailures(const TensorPair& pair, const Metrics& metrics, double tolerance, const Job& job) {
    if (judge(metrics, tolerance) != Verdict::Fail && metrics.reference.maxMagnitude <= largestFloat16) {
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
