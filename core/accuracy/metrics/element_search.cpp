#include "core/accuracy/metrics/element_search.h"

namespace npuwb {

bool ElementFilter::accepts(const Element& element) const {
    if (!element.isFinite()) {
        return kind == Kind::NonFiniteMismatches && element.isNonFiniteMismatch();
    }
    const double size = limit ? limit->shareOf(element) : std::abs(element.diff());
    return size == 0 ? kind == Kind::ExactMatches
                     : kind == Kind::Range && size >= low && (size < high || std::isinf(high));
}

std::vector<Element> findElements(const TensorPair& pair, const ElementFilter& filter, std::size_t most,
                                  const Job& job) {
    Progress progress(job, msg("Listing elements"), pair.count());
    std::vector<Element> found;
    scanWhile(pair, job, [&](const PairBlock& block) {
        for (std::size_t i = 0; i < block.size() && found.size() < most; ++i) {
            if (const Element element{block.first + i, block.reference[i], block.candidate[i]};
                filter.accepts(element)) {
                found.push_back(element);
            }
        }
        progress.advance(block.size());
        return found.size() < most;
    });
    return found;
}

}  // namespace npuwb
