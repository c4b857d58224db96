#include "core/project/comparisons_chapter.h"

#include "core/accuracy/report/own_terms.h"
#include "core/accuracy/step.h"
#include "core/base/strings.h"
#include "core/project/chosen_mode.h"

namespace npuwb {
namespace {

Blocks triedCandidateBlocks(const CompareResult& result, const std::vector<std::size_t>& counted) {
    Table table{{{msg("Only tried"), Align::Left}, {msg("Mode"), Align::Left}, {msg("Verdict"), Align::Left}}};
    for (const Comparison* one : result.firstOfEachCandidate()) {
        if (!isAmong(one->candidate, counted)) {
            table.rows.push_back(
                {one->isEmulated() ? Cell::of(msg("{} (emulated)", one->name)) : Cell::verbatim(one->name),
                 Cell::verbatim(one->modeName), Cell::status(result.assessmentOf(one->candidate).verdict())});
        }
    }
    if (table.rows.empty()) {
        return {};
    }
    return {
        Paragraph{msg("The results below are not in the chosen mode, so the verdict leaves them out."), Tone::Muted},
        table};
}

Blocks oneComparisonBlocks(const ComparisonOutcome& outcome, const std::string& chosen) {
    if (outcome.result && chosen.empty()) {
        return predictionsChapter(*outcome.result);
    }
    const StepState state = comparisonState(outcome, chosen);
    Callout verdict{outcome.error.empty() ? toneOf(state.assessment.verdict()) : Tone::Bad, state.summary};
    if (!outcome.result) {
        verdict.lines = {state.nextStep};
        return {verdict};
    }
    const CompareResult& result = *outcome.result;
    const std::vector<std::size_t> counted = countedCandidates(result.request, chosen);
    Blocks blocks = counted.empty() ? Blocks{Callout()} : predictionsChapter(withOnlyCandidates(result, counted));
    verdict.lines = std::get<Callout>(blocks.front()).lines;
    std::ranges::transform(findModeGaps(result, chosen), std::back_inserter(verdict.lines), &Assessment::Gap::what);
    blocks.front() = verdict;
    const Blocks tried = triedCandidateBlocks(result, counted);
    blocks.insert(blocks.begin() + std::ssize(beforeFirstHeading(blocks)), tried.begin(), tried.end());
    return blocks;
}

}  // namespace

Blocks comparisonsChapter(const std::vector<ComparisonOutcome>& outcomes, const StepState& state) {
    if (outcomes.size() == 1) {
        return oneComparisonBlocks(outcomes.front(), state.chosenMode);
    }
    Blocks blocks = {Callout{toneOf(state.assessment.verdict()), state.summary}};
    for (const ComparisonOutcome& outcome : outcomes) {
        blocks.emplace_back(Heading{msg("Comparison “{}”", outcome.name)});
        Blocks own = oneComparisonBlocks(outcome, state.chosenMode);
        if (outcome.result && hasOwnTerms(*outcome.result)) {
            own.front() = onOwnTerms(std::get<Callout>(own.front()));
        }
        for (Block& block : own) {
            if (Heading* heading = std::get_if<Heading>(&block)) {
                heading->level = 2;
            }
            blocks.push_back(std::move(block));
        }
    }
    return blocks;
}

}  // namespace npuwb
