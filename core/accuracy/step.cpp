#include "core/accuracy/step.h"

#include <algorithm>

#include "core/accuracy/report/charts.h"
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
        append(blocks,
               {Heading{msg("Distribution of errors")}, ChartRow{{errorHistogram(result, result.comparisons)}}});
    }
    std::size_t explained = 0;
    for (const Verdict verdict : {Verdict::Fail, Verdict::Suspect, Verdict::Pass}) {
        for (const Comparison& one : result.comparisons) {
            const bool needsTelling = one.verdict() != Verdict::Pass || !one.warnings.empty() || !one.criteria.empty();
            if (one.verdict() == verdict && needsTelling && explained++ < mostExplained) {
                blocks.emplace_back(Heading{msg("{}: {}", result.titleOf(one), verdictWord(verdict))});
                append(blocks, findings(one));
                if (!one.criteria.empty()) {
                    blocks.emplace_back(checksTable(one));
                }
                append(blocks, changes(one, 5));
            }
        }
    }
    const bool isLoosened = std::ranges::any_of(result.comparisons, &Comparison::toleranceIsUsers);
    blocks.emplace_back(Paragraph{
        joinMessages({msg("The reference is {}. An element fails from tolerance × max(1, |r|, median |r|), where r is "
                          "the reference.",
                          result.referenceName),
                      isLoosened ? msg("The project sets a tolerance of its own, in place of the mode's.") : Message(),
                      moreIn("compare").text}),
        Tone::Muted});
    return blocks;
}

}  // namespace npuwb
