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
    using Field = SummaryField;
    constexpr std::size_t mostExplained = 8;
    Blocks blocks = {headline(result),
                     summaryTable(result, {Field::Candidate, Field::Output, Field::Mode, Field::Verdict, Field::RunTime,
                                           Field::Tolerance, Field::WorstError, Field::Cause}),
                     Heading{msg("Metrics")},
                     summaryTable(result, {Field::Candidate, Field::Output, Field::MaxDiff, Field::MeanDiff,
                                           Field::Cosine, Field::RelativeL2, Field::OverLimit, Field::NonFinite})};
    if (result.labels) {
        append(blocks, {Heading{msg("Classification accuracy")},
                        summaryTable(result, {Field::Candidate, Field::Output, Field::ReferenceAccuracy,
                                              Field::Accuracy, Field::AccuracyChange})});
    }
    if (result.comparisons.size() <= mostOverlaid) {
        append(blocks,
               {Heading{msg("Distribution of errors")}, ChartRow{{errorHistogram(result, result.comparisons)}}});
    }
    std::size_t explained = 0;
    for (const Verdict verdict : {Verdict::Fail, Verdict::Suspect, Verdict::Pass}) {
        for (const Comparison& one : result.comparisons) {
            const bool needsTelling = one.verdict() != Verdict::Pass || !one.warnings.empty();
            if (one.verdict() == verdict && needsTelling && explained++ < mostExplained) {
                blocks.emplace_back(Heading{msg("{}: {}", result.titleOf(one), verdictWord(verdict))});
                append(blocks, findings(one));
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
