#pragma once

#include "core/accuracy/report/counted_outputs.h"
#include "core/report/document.h"

// "Own terms" are the custom settings by which the user makes a comparison easier to pass. A pass with them must not
// look like a plain pass.
namespace npuwb {

/// It has a tolerance above its mode's, criteria, or a kind or threshold that the user set.
bool hasOwnTerms(const Comparison& comparison);
/// True if one of its outputs has own terms, or if the user left an output out.
bool hasOwnTerms(const CompareResult& result);

/// An output that is judged on such terms, or that the user left out.
struct OwnTerm {
    /// What the user set, the mode's own figure, and what the verdict would be otherwise.
    Message text;
    /// Missing if it cannot be judged in the usual way.
    std::optional<Verdict> usualVerdict;
    /// The verdict on the user's terms. An output that is left out counts as passing.
    Verdict verdict = Verdict::Pass;
};

/// If any output has own terms, compares again without the user's settings. Outputs whose verdict would then be worse
/// come first.
std::vector<OwnTerm> findOwnTerms(std::span<const CountedResult> results, const Job& job);

/// The first `most` of them, and a count of the rest. Empty without any.
std::vector<Message> describeOwnTerms(const std::vector<OwnTerm>& terms, std::size_t most);

/// Marks a pass as being on the user's own terms: it is not green, and its title says why.
Callout onOwnTerms(Callout verdict);
/// Applies `onOwnTerms` if there are any terms, and adds a line for each.
Callout withOwnTerms(Callout verdict, const std::vector<OwnTerm>& terms, std::size_t most);

/// Applies `withOwnTerms` to the verdict that `blocks` start with.
void addOwnTerms(Blocks& blocks, const CompareResult& result, const Job& job);

/// A comparison's or a step's verdict, marked if it is a pass on the user's own terms.
Cell verdictCellOnTerms(Verdict verdict, bool isOnOwnTerms);

}  // namespace npuwb
