#pragma once

#include <vector>

#include "core/accuracy/metrics/element_limit.h"

namespace npuwb {

/// The elements of one bar of the error histogram.
struct ElementFilter {
    enum class Kind { Range, ExactMatches, NonFiniteMismatches };

    Kind kind = Kind::Range;
    /// For a range: `low <= |d| < high`, without exact matches.
    double low = 0;
    double high = 0;
    /// If set, `low` and `high` apply to the error divided by this limit.
    std::optional<ElementLimit> limit;

    bool accepts(const Element& element) const;
};

/// The first `most` elements that the filter accepts, in index order.
std::vector<Element> findElements(const TensorPair& pair, const ElementFilter& filter, std::size_t most,
                                  const Job& job = {});

}  // namespace npuwb
