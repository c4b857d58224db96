#include "core/project/migration_terms.h"

#include <utility>

#include "core/accuracy/compare.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/loss/step.h"
#include "core/project/chosen_mode.h"
#include "core/project/migration_summary.h"
#include "core/project/run_kinds.h"

namespace npuwb {
namespace {

const StepState& stateIn(const Migration& migration, WorkStep step) {
    return std::ranges::find(migration.steps, step, &AssessedStep::step)->state;
}

/// Those of the run that gives the Runs step its verdict.
std::vector<OwnTerm> termsOfLeadRun(const Migration& migration, const Job& job) {
    const RunHistory& history = migration.crossChecks.history;
    if (!history.lead || !history.runs[*history.lead].outcome->comparison) {
        return {};
    }
    const PastRun& lead = history.runs[*history.lead];
    const CompareRequest& request = *lead.outcome->comparison;
    if (!request.tolerance && !request.key && request.outputs.empty() && request.standards == Standards()) {
        return {};
    }
    const std::vector<std::size_t> counted = countedCandidates(request, migration.crossChecks.chosenMode);
    if (counted.empty()) {
        return {};
    }
    const CountedResult result{describeRun(lead.record).text(),
                               withOnlyCandidates(compare(request, lead.record.withEncoding(job)), counted)};
    return findOwnTerms({&result, 1}, job);
}

/// For a step with a tolerance that the user set, if the verdict would be worse with the default tolerance.
template <typename Request, typename Judge>
std::vector<OwnTerm> termsOfTolerance(const Migration& migration, WorkStep step, std::optional<Request> request,
                                      const Judge& judge) {
    const std::optional<Verdict> verdict = stateIn(migration, step).verdict();
    if (!verdict || !request || !request->tolerance) {
        return {};
    }
    const std::string tolerance = formatNumber(*std::exchange(request->tolerance, std::nullopt), NumberStyle::Setting);
    const Verdict usual = judge(*request);
    if (usual <= *verdict) {
        return {};
    }
    return {{msg("{}: the tolerance is set to {}. With the default tolerance, the verdict would be “{}”.",
                 workStepTitle(step), tolerance, verdictWord(usual)),
             usual, *verdict}};
}

/// A tolerance of 0 looks strict, but it also lets a copy of the reference pass.
std::vector<OwnTerm> termsOfEqualValues(const Migration& migration, const Job& job) {
    std::vector<OwnTerm> terms;
    for (const CountedResult& counted : countedResultsOf(migration)) {
        CompareRequest request = counted.result.request;
        const auto dropZero = [](std::optional<double>& tolerance) {
            tolerance = tolerance == 0 ? std::nullopt : tolerance;
        };
        dropZero(request.tolerance);
        for (auto& [key, rule] : request.outputs) {
            dropZero(rule.tolerance);
        }
        for (CandidateRequest& candidate : request.candidates) {
            candidate.mayBeEqual = false;
        }
        const Verdict verdict = counted.result.verdict();
        const Verdict usual = request == counted.result.request
                                  ? verdict
                                  : compare(request, job, {.previous = &counted.result}).verdict();
        if (usual > verdict) {
            terms.push_back(
                {msg("{}: the values are bit for bit equal to the reference's, and the user stated that this is "
                     "expected. Otherwise the verdict would be “{}”, because the run may have used the CPU.",
                     counted.name.empty() ? counted.result.referenceName : counted.name, verdictWord(usual)),
                 usual, verdict});
        }
    }
    return terms;
}

std::vector<OwnTerm> termsOfSeries(const Migration& migration, const Job& job) try {
    const std::optional<Verdict> verdict = stateIn(migration, WorkStep::Loss).verdict();
    std::optional<LossRequest> request = migration.project.loss;
    if (!verdict || !request || !request->series) {
        return {};
    }
    const std::string series = *std::exchange(request->series, std::nullopt);
    const Verdict usual = lossStep(*request, job).state.assessment.verdict();
    if (usual <= *verdict) {
        return {};
    }
    return {{msg("{}: the series {} is compared. For the main loss, the verdict would be “{}”.",
                 workStepTitle(WorkStep::Loss), inQuotes(series), verdictWord(usual)),
             usual, *verdict}};
} catch (const Error&) {
    return {};  // The logs have no main loss, so a series had to be named.
}

std::vector<OwnTerm> termsOfPort(const Migration& migration) {
    const StepState& state = stateIn(migration, WorkStep::Port);
    if (!state.verdict() || !migration.project.port) {
        return {};
    }
    std::vector<OwnTerm> terms;
    const Message title = workStepTitle(WorkStep::Port);
    if (const std::set<std::string>& rules = migration.project.port->disabledRules; !rules.empty()) {
        terms.push_back({msg("{}: these rules are switched off: {}.", title, listOf({rules.begin(), rules.end()}, 4)),
                         std::nullopt, *state.verdict()});
    }
    std::vector<std::string> setAside = state.assessment.leftOut;
    if (const auto crossed = migration.crossChecks.findings.find(WorkStep::Port);
        crossed != migration.crossChecks.findings.end()) {
        std::erase_if(setAside, [&](const std::string& one) { return isAmong(one, crossed->second.leftOut); });
    }
    if (!setAside.empty()) {
        terms.push_back({msg("{}: the user set aside these findings or files: {}.", title, listOf(setAside, 2)),
                         std::nullopt, *state.verdict()});
    }
    return terms;
}

}  // namespace

TermsByStep findOwnTerms(const Migration& migration, const Job& job) {
    Job reading = job;
    reading.encoding = migration.project.encoding;
    TermsByStep terms = {{WorkStep::Predictions, findOwnTerms(countedResultsOf(migration), reading)}};
    const bool isFromRun = !std::ranges::all_of(migration.comparisons, &Message::empty, &AssessedComparison::run);
    terms[WorkStep::Runs] = isFromRun ? terms.at(WorkStep::Predictions) : termsOfLeadRun(migration, reading);
    const Project& project = migration.project;
    terms[WorkStep::Loss] = termsOfTolerance(migration, WorkStep::Loss, project.loss, [&](const LossRequest& request) {
        return lossStep(request, reading).state.assessment.verdict();
    });
    terms[WorkStep::Fusion] = termsOfTolerance(
        migration, WorkStep::Fusion, project.fusion.run.empty() ? project.fusion.folders : std::nullopt,
        [&](const FusionFolders& folders) { return reportFusion(folders, reading).verdict(); });
    std::ranges::move(termsOfEqualValues(migration, reading), std::back_inserter(terms[WorkStep::Predictions]));
    std::ranges::move(termsOfSeries(migration, reading), std::back_inserter(terms[WorkStep::Loss]));
    terms[WorkStep::Port] = termsOfPort(migration);
    std::erase_if(terms, [](const auto& ofStep) { return ofStep.second.empty(); });
    return terms;
}

Json ownTermsJson(const TermsByStep& terms) {
    Json all = Json::array();
    for (const auto& [step, ofStep] : terms) {
        for (const OwnTerm& term : ofStep) {
            all.push_back({{"step", workStepId(step)},
                           {"text", term.text.text()},
                           {"usual_verdict", term.usualVerdict ? Json(verdictId(*term.usualVerdict)) : Json()}});
        }
    }
    return all;
}

}  // namespace npuwb
