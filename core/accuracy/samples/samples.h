#pragma once

#include "core/accuracy/compare_result.h"
#include "core/accuracy/metrics/element_limit.h"
#include "core/accuracy/pairing/table_items.h"

namespace npuwb {

ElementLimit elementLimitOf(const Comparison& comparison);

/// An output as samples, each with a row of values: the scores of its classes, or else all that it holds.
class Samples {
public:
    struct Place {
        std::size_t sample = 0;
        std::size_t column = 0;
    };

    explicit Samples(const Comparison& comparison);

    std::size_t count() const { return count_; }
    /// The width of the widest sample.
    std::size_t width() const { return width_; }
    std::size_t widthOf(std::size_t sample) const { return items_ ? items_->rows[sample].size() : width_; }
    /// The samples are the items of a long table, so a column means something else in each.
    bool areItems() const { return items_ != nullptr; }

    Place placeOf(std::size_t element) const;
    std::size_t elementAt(const Place& place) const;
    std::vector<double> read(const Tensor& tensor, const Place& first, std::size_t count) const;

    std::string nameOf(std::size_t sample) const;
    std::string columnNameOf(const Place& place) const;

private:
    std::shared_ptr<const AlignedPair> pair_;
    /// The columns are formed by the axes from this one up to, but not including, the end axis.
    std::size_t firstAxis_ = 0;
    std::size_t endAxis_ = 0;
    std::size_t width_ = 1;
    std::size_t stride_ = 1;
    std::size_t count_ = 0;
    std::shared_ptr<const TableItems> items_;
};

/// An element of each of the worst samples: changed decisions first, then NaN and Inf, then what a check has found.
std::vector<std::size_t> elementsOfWorstSamples(const Comparison& comparison, const Samples& samples, std::size_t most);

}  // namespace npuwb
