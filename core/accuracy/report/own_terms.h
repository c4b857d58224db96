#pragma once

#include "core/accuracy/report/counted_outputs.h"
#include "core/report/document.h"

// A pass on the user's own terms must not look like a plain one.
namespace npuwb {

/// It has a tolerance above its mode's, criteria, or a kind or threshold that the user set.
bool hasOwnTerms(const Comparison& comparison);
/// One of its outputs has, or the user left one out.
bool hasOwnTerms(const CompareResult& result);

/// An output that is judged on such terms, or that the user left out.
struct OwnTerm {
    /// What the user set, the mode's own figure, and what the verdict would be otherwise.
    Message text;
    /// Missing if it cannot be judged in the usual way.
    std::optional<Verdict> usualVerdict;
    /// On those terms. What is left out counts as passing.
    Verdict verdict = Verdict::Pass;
};

/// Those whose verdict would be worse come first. If there are any, it compares again without the user's settings.
std::vector<OwnTerm> findOwnTerms(std::span<const CountedResult> results, const Job& job);

/// The first `most` of them, and a count of the rest. Empty without any.
std::vector<Message> describeOwnTerms(const std::vector<OwnTerm>& terms, std::size_t most);

/// A pass loses its green, and its title says why.
Callout onOwnTerms(Callout verdict);
/// The same if there are any, with their lines.
Callout withOwnTerms(Callout verdict, const std::vector<OwnTerm>& terms, std::size_t most);

/// The same for the verdict that `blocks` start with.
void addOwnTerms(Blocks& blocks, const CompareResult& result, const Job& job);

/// A comparison's or a step's verdict, marked if it is a pass on the user's own terms.
Cell verdictCellOnTerms(Verdict verdict, bool isOnOwnTerms);

}  // namespace npuwb
