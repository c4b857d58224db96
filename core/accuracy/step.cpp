#include "core/accuracy/step.h"

#include <algorithm>

#include "core/accuracy/report/charts.h"
#include "core/accuracy/report/evidence.h"
#include "core/accuracy/report/own_terms.h"
#include "core/accuracy/report/tables.h"
#include "core/accuracy/report/text.h"

namespace npuwb {

StepState predictionsState(const CompareResult& result) {
    return {result.assessment(), headline(result).title, nextStep(result)};
}

Blocks predictionsChapter(const CompareResult& result) {
    constexpr std::size_t mostExplained = 8;
    Blocks blocks = {headline(result)};
    append(blocks, summaryTables(result));
    if (result.comparisons.size() <= mostOverlaid) {
        blocks.emplace_back(ChartRow{{errorHistogram(result, result.comparisons)}});
    }
    std::size_t explained = 0;
    for (const Verdict verdict : {Verdict::Fail, Verdict::Suspect, Verdict::Pass}) {
        for (const Comparison& one : result.comparisons) {
            const bool needsTelling = one.verdict() != Verdict::Pass || !one.warnings.empty() || !one.criteria.empty();
            if (one.verdict() == verdict && needsTelling && explained++ < mostExplained) {
                const Message word = verdictCellOnTerms(verdict, hasOwnTerms(one)).text;
                blocks.emplace_back(Heading{msg("{}: {}", result.titleOf(one), word)});
                append(blocks, findings(one));
                append(blocks, tellingChecks(one));
                append(blocks, changes(one, 5));
            }
        }
    }
    blocks.emplace_back(
        Paragraph{joinMessages({msg("The reference is {}. An element fails if its error reaches tolerance × max(1, "
                                    "|r|, median |r|), where r is the reference value.",
                                    result.referenceName),
                                moreIn("compare").text}),
                  Tone::Muted});
    return blocks;
}

}  // namespace npuwb
