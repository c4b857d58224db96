#include "core/project/comparisons.h"

#include "core/accuracy/compare.h"
#include "core/accuracy/report/document.h"
#include "core/accuracy/step.h"
#include "core/base/strings.h"
#include "core/project/chosen_mode.h"
#include "core/project/project.h"

namespace npuwb {
namespace {

constexpr std::string_view unreadableComparisonProblem = "unreadable-comparison";

/// The main comparison's problems do not include its name, so their acceptance stays valid when comparisons are added.
std::string subjectOfComparison(const std::string& name) {
    return name == mainComparison ? "" : name;
}

Message summaryInMode(Verdict verdict, const std::string& mode) {
    return verdict == Verdict::Pass   ? msg("Pass: the chosen mode {} agrees with the reference", mode)
           : verdict == Verdict::Fail ? msg("Fail: the chosen mode {} differs from the reference", mode)
                                      : msg("Suspect: the chosen mode {} cannot be confirmed", mode);
}

StepState stateInMode(const CompareResult& result, const std::string& mode) {
    const std::vector<std::size_t> counted = countedCandidates(result.request, mode);
    StepState state = counted.empty() ? StepState() : predictionsState(withOnlyCandidates(result, counted));
    const std::vector<Assessment::Gap> gaps = findModeGaps(result, mode);
    const bool lacksOnlyModes = !gaps.empty() && state.verdict() == Verdict::Pass;
    if (!gaps.empty() && state.verdict() != Verdict::Fail) {
        state.nextStep = gaps.front().what;
    }
    state.assessment.gaps.insert(state.assessment.gaps.end(), gaps.begin(), gaps.end());
    for (const Comparison* one : result.firstOfEachCandidate()) {
        if (!isAmong(one->candidate, counted)) {
            state.assessment.leftOut.push_back(triedName(result.labelOf(*one)));
        }
    }
    state.summary = counted.empty()  ? msg("Suspect: the chosen mode {} has no result", mode)
                    : lacksOnlyModes ? msg("Suspect: not every candidate states its mode")
                                     : summaryInMode(state.assessment.verdict(), mode);
    return state;
}

/// True if the comparison has a result in that mode, and would pass if that mode were the chosen one.
bool passesInMode(const ComparisonOutcome& outcome, const std::string& mode) {
    if (!outcome.result) {
        return false;
    }
    const CompareResult& result = *outcome.result;
    const std::vector<std::size_t> counted = countedCandidates(result.request, mode);
    return hasResultInMode(result, mode) && std::ranges::all_of(counted, [&](std::size_t candidate) {
               return result.assessmentOf(candidate).verdict() == Verdict::Pass;
           });
}

}  // namespace

std::string parseComparisonName(std::string_view text) {
    constexpr std::size_t longest = 200;
    const std::string_view name = trimmed(text);
    if (name.empty() || name.size() > longest ||
        std::ranges::any_of(name, [](char c) { return static_cast<unsigned char>(c) < ' '; })) {
        throw Error(msg("The name of a comparison must be one short line of text, such as \"validation set\"."));
    }
    return std::string(name);
}

void putComparison(Project& project, const std::string& name, const CompareRequest& request) {
    const NamedComparison given{name.empty() ? mainComparison : parseComparisonName(name), request};
    std::vector<NamedComparison>& all = project.comparisons;
    if (const auto same = std::ranges::find(all, given.name, &NamedComparison::name); same != all.end()) {
        *same = given;
    } else {
        all.insert(given.name == mainComparison ? all.begin() : all.end(), given);
    }
}

bool hasCompleteComparison(const Project& project) {
    return std::ranges::any_of(project.comparisons, &CompareRequest::isComplete, &NamedComparison::request);
}

ComparisonOutcome readComparison(const NamedComparison& comparison, const Job& job) try {
    CompareRequest request = comparison.request;
    request.full = false;
    return {comparison.name,
            request.isComplete() ? std::make_shared<const CompareResult>(compare(request, job)) : nullptr};
} catch (const Cancelled&) {
    throw;
} catch (...) {
    return {comparison.name, nullptr, Error::current().message()};
}

StepState comparisonState(const ComparisonOutcome& outcome, const std::string& chosenMode) {
    if (outcome.result) {
        return chosenMode.empty() ? predictionsState(*outcome.result)
                                  : stateInMode(*outcome.result, mainModeName(chosenMode));
    }
    if (!outcome.error.empty()) {
        return {{.gaps = {unreadableComparisonGap(outcome.name, outcome.error)}},
                msg("Could not be assessed"),
                outcome.error};
    }
    const Message lack =
        msg("The comparison “{}” has no reference or no candidate. Give it both, or remove it.", outcome.name);
    return {{.gaps = {{"", lack, "incomplete"}}}, msg("Suspect: nothing is compared yet"), lack};
}

StepState comparisonsState(const std::vector<ComparisonOutcome>& outcomes, const std::string& chosenMode) {
    StepState whole{.chosenMode = mainModeName(chosenMode)};
    std::optional<Verdict> worst;
    for (const ComparisonOutcome& outcome : outcomes) {
        const StepState part = comparisonState(outcome, chosenMode);
        whole.assessment.include(part.assessment, subjectOfComparison(outcome.name));
        if (!worst || part.verdict() > worst) {
            worst = part.assessment.verdict();
            whole.summary = outcomes.size() == 1 ? part.summary : msg("{} (in “{}”)", part.summary, outcome.name);
            whole.nextStep = part.nextStep;
        }
    }
    if (outcomes.size() > 1 && worst == Verdict::Pass) {
        whole.summary =
            chosenMode.empty()
                ? msg("Pass: all {} comparisons agree with their references", outcomes.size())
                : msg("Pass: the chosen mode {} agrees in all {} comparisons", whole.chosenMode, outcomes.size());
    }
    suggestChoosingMode(whole, [&](const std::string& mode) {
        return std::ranges::all_of(outcomes, [&](const ComparisonOutcome& one) { return passesInMode(one, mode); });
    });
    return whole;
}

Document comparisonReport(const ComparisonOutcome& outcome, const std::string& chosenMode, const Job& job) {
    Document document = compareReport(*outcome.result, job);
    const StepState state = comparisonState(outcome, chosenMode);
    if (const Verdict verdict = state.assessment.verdict(); verdict > outcome.result->verdict()) {
        auto& headline = std::get<Callout>(document.blocks.front());
        headline.tone = toneOf(verdict);
        headline.title = state.summary;
        headline.lines.insert(headline.lines.begin(), state.nextStep);
    }
    return document;
}

Assessment::Gap unreadableComparisonGap(const std::string& name, const Message& error) {
    return {"", msg("The comparison “{}” cannot be read: {}", name, error), std::string(unreadableComparisonProblem)};
}

Message describeUnreadableComparisons(const Assessment& assessment) {
    std::vector<Message> causes;
    for (const Assessment::Gap& gap : assessment.gaps) {
        if (gap.problem.ends_with(unreadableComparisonProblem)) {
            causes.push_back(gap.what);
        }
    }
    return joinMessages(causes);
}

}  // namespace npuwb
