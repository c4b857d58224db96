#include "core/accuracy/samples/samples.h"

#include <set>

#include "core/base/strings.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

constexpr std::string_view afterItem = " · ";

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
        groupByItem();
    }
}

void Samples::groupByItem() {
    items_ = pair_->rowsByItem();
    if (items_.empty()) {
        return;
    }
    placesInItems_.assign(count_, {count_, 0});
    for (std::size_t item = 0; item < items_.size(); ++item) {
        width_ = std::max(width_, items_[item].size());
        for (std::size_t column = 0; column < items_[item].size(); ++column) {
            placesInItems_[items_[item][column]] = {item, column};
        }
    }
    for (std::size_t row = 0; row < count_; ++row) {
        if (placesInItems_[row].sample == count_) {
            placesInItems_[row] = {items_.size(), 0};
            items_.push_back({row});
        }
    }
    count_ = items_.size();
}

Samples::Place Samples::placeOf(std::size_t element) const {
    if (areItems()) {
        return placesInItems_[element];
    }
    return stride_ == 1 ? Place{element / width_, element % width_}
                        : Place{element / stride_ / width_ * stride_ + element % stride_, element / stride_ % width_};
}

std::size_t Samples::elementAt(const Place& place) const {
    return areItems() ? items_[place.sample][place.column]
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
        const std::string& row = (*pair_->rowNames)[element];
        return row.substr(0, row.find(afterItem));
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
        const std::string& row = (*pair_->rowNames)[element];
        const std::size_t end = row.find(afterItem);
        return end == std::string::npos ? row : row.substr(end + afterItem.size());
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
