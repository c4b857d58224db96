#include "core/accuracy/samples/samples.h"

#include <set>

#include "core/base/strings.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

std::string joinedLabels(const AlignedPair& pair, std::size_t element,
                         const std::function<bool(std::size_t)>& isWanted) {
    const Shape& shape = pair.tensors.shape();
    const Shape coordinates = unravel(element, shape);
    std::vector<std::string> labels;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (isWanted(axis) && (shape[axis] > 1 || pair.nameAlong(axis, 0))) {
            labels.push_back(pair.labelAlong(axis, coordinates[axis]));
        }
    }
    return labels.empty() ? "0" : labels.size() == 1 ? labels.front() : "[" + join(labels, ", ") + "]";
}

/// An element of the row or column that a check found at fault. Its errors may all be small.
std::optional<std::size_t> elementFoundBy(const OutputCheck& found, const Comparison& comparison) {
    const Survey& survey = comparison.survey();
    const SliceFigures& slices = survey.slices;
    const std::string& id = found.check.id;
    const WorstSlice* slice = id == "slice"                                ? &slices.relative
                              : id == "small-slice"                        ? &slices.small
                              : id == "whole-numbers"                      ? &slices.whole
                              : id != "slice-spread"                       ? nullptr
                              : found.check.figure == slices.spread.figure ? &slices.spread
                                                                           : &slices.coarseSpread;
    if (slice != nullptr) {
        return slice->index * (slice->axis ? strideOf(comparison.tensors().shape(), *slice->axis) : 1);
    }
    return id == "row-cosine"                           ? std::optional(survey.decisions.lowestCosineAt)
           : id == "outlier" && survey.metrics.grossest ? std::optional(survey.metrics.grossest->index)
                                                        : std::nullopt;
}

}  // namespace

ElementLimit elementLimitOf(const Comparison& comparison) {
    const bool isUsual = comparison.criteria.empty() || comparison.toleranceHoldsBesideCriteria;
    ElementLimit limit{comparison.tolerance, comparison.metrics().floor, false, isUsual};
    for (const Criterion& criterion : comparison.criteria) {
        if (criterion.measure == Measure::MaxDiff && (!limit.isApplied || criterion.limit < limit.at(0))) {
            limit = {.tolerance = criterion.limit, .isAbsolute = true};
        }
    }
    return limit;
}

Samples::Samples(const Comparison& comparison) : pair_(comparison.measured->aligned) {
    const Shape& shape = pair_->tensors.shape();
    if (const std::optional<std::size_t> axis = comparison.nature().classAxis) {
        firstAxis_ = *axis;
        endAxis_ = *axis + 1;
        stride_ = strideOf(shape, *axis);
    } else {
        // A lone sample has a first axis of 1, unless it is only a column of numbers.
        const bool isColumn = squeezed(shape).size() == 1 && shape.front() > 1;
        endAxis_ = shape.size();
        firstAxis_ = isColumn ? endAxis_ : std::min<std::size_t>(1, endAxis_);
    }
    for (std::size_t axis = firstAxis_; axis < endAxis_; ++axis) {
        width_ *= shape[axis];
    }
    count_ = pair_->tensors.count() / std::max<std::size_t>(width_, 1);
    if (width_ == 1) {
        items_ = comparison.nature().items ? comparison.nature().items : itemsOfTable(*pair_);
    }
    if (items_) {
        count_ = items_->rows.size();
        width_ = std::ranges::max_element(items_->rows, {}, std::ranges::size)->size();
    }
}

Samples::Place Samples::placeOf(std::size_t element) const {
    if (areItems()) {
        const std::size_t item = items_->itemOfRow[element];
        const std::vector<std::size_t>& rows = items_->rows[item];
        return {item, static_cast<std::size_t>(std::ranges::lower_bound(rows, element) - rows.begin())};
    }
    return stride_ == 1 ? Place{element / width_, element % width_}
                        : Place{element / stride_ / width_ * stride_ + element % stride_, element / stride_ % width_};
}

std::size_t Samples::elementAt(const Place& place) const {
    return areItems() ? items_->rows[place.sample][place.column]
                      : (place.sample / stride_ * width_ + place.column) * stride_ + place.sample % stride_;
}

std::vector<double> Samples::read(const Tensor& tensor, const Place& first, std::size_t count) const {
    if (!areItems() && stride_ == 1) {
        return tensor.values(elementAt(first), count);
    }
    std::vector<double> values(count);
    for (std::size_t i = 0; i < count; ++i) {
        values[i] = tensor.at(elementAt({first.sample, first.column + i}));
    }
    return values;
}

std::string Samples::nameOf(std::size_t sample) const {
    const std::size_t element = elementAt({sample, 0});
    if (areItems()) {
        return items_->names[sample];
    }
    // The files of a folder that differ in length are joined along their first axis.
    if (const std::vector<Segment>& files = pair_->segments;
        !files.empty() && files.size() != count_ && !pair_->rowNames) {
        const Segment& file = *std::prev(std::ranges::upper_bound(files, element, {}, &Segment::first));
        return width_ == 1 ? pair_->locate(element)
                           : file.name + " [" + std::to_string((element - file.first) / width_) + "]";
    }
    return joinedLabels(*pair_, element, [&](std::size_t axis) { return axis < firstAxis_ || axis >= endAxis_; });
}

std::string Samples::columnNameOf(const Place& place) const {
    const std::size_t element = elementAt(place);
    if (areItems()) {
        return items_->namesWithinItems[element];
    }
    return joinedLabels(*pair_, element, [&](std::size_t axis) { return axis >= firstAxis_ && axis < endAxis_; });
}

std::vector<std::size_t> elementsOfWorstSamples(const Comparison& comparison, const Samples& samples,
                                                std::size_t most) {
    std::vector<std::size_t> elements;
    std::set<std::size_t> taken;
    const auto take = [&](std::size_t element) {
        if (elements.size() < most && taken.insert(samples.placeOf(element).sample).second) {
            elements.push_back(element);
        }
    };
    const auto takeChanges = [&](const std::optional<DecisionCounts>& decisions) {
        for (const Flip& flip : decisions ? std::span(decisions->changes) : std::span<const Flip>()) {
            if (!flip.isTie) {
                take(flip.index);
            }
        }
    };
    const Metrics& metrics = comparison.metrics();
    const ElementLimit limit = elementLimitOf(comparison);
    takeChanges(comparison.judgement.decisions);
    for (const Element& element : metrics.firstNonFiniteMismatches) {
        take(element.index);
    }
    for (const Element& element : metrics.worst) {
        if (limit.isBrokenBy(element)) {
            take(element.index);
        }
    }
    for (const OutputCheck& check : comparison.judgement.checks) {
        if (const std::optional<std::size_t> element =
                check.passes() ? std::nullopt : elementFoundBy(check, comparison)) {
            take(*element);
        }
    }
    takeChanges(comparison.judgement.ranking);
    for (const Element& element : metrics.worst) {
        take(element.index);
    }
    return elements;
}

}  // namespace npuwb
