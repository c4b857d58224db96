#include <array>

#include "core/base/strings.h"
#include "core/project/chosen_mode.h"
#include "core/project/migration.h"

namespace npuwb {
namespace {

Json textOrNull(const Message& message) {
    return message.empty() ? Json() : Json(message.text());
}

Json assessedStepJson(const Migration& migration, const AssessedStep& step) {
    constexpr std::array standingIds = {"not_done", "passed", "accepted", "lapsed", "open"};
    Json json = {
        {"step", workStepId(step.step)},
        {"verdict", step.state.verdict() ? Json(verdictId(*step.state.verdict())) : Json()},
        {"standing",
         step.error.empty() ? standingIds.at(static_cast<std::size_t>(standingOf(migration, step.step))) : "error"},
        {"summary", step.state.summary.text()},
        {"next_step", step.state.nextStep.text()},
        {"usable_modes", step.state.usableModes},
        {"label", textOrNull(step.state.stamp())},
        {"problems", step.state.assessment.problems()},
        {"assessment", toJson(step.state.assessment)},
        {"unmet", textOrNull(whyUnmet(migration, step))},
        {"error", textOrNull(step.error)},
        {"acceptance", nullptr}};
    if (const Acceptance* acceptance = acceptanceOf(migration, step.step)) {
        Json causes = Json::array();
        for (const Message& cause : whyLapsed(step.state, *acceptance)) {
            causes.push_back(cause.text());
        }
        Json worse = Json::array();
        for (const WorseFigure& figure : worseFigures(step.state, *acceptance)) {
            worse.push_back({{"subject", figure.subject}, {"check", figure.check}, {"what", figure.what.text()}});
        }
        json["acceptance"] = {{"reason", acceptance->reason},
                              {"by", acceptance->by},
                              {"date", acceptance->date},
                              {"new_problems", unacceptedProblems(step.state, *acceptance)},
                              {"bound_to", acceptance->figures ? "figures" : "inputs"},
                              {"figures", acceptance->figures ? toJson(*acceptance->figures) : Json()},
                              {"worse_figures", worse},
                              {"lapsed_because", causes}};
    }
    return json;
}

Json countedCandidatesJson(const CompareResult& result, const std::string& chosen) {
    constexpr std::array sourceIds = {"stated", "file_name", "none"};
    const std::vector<std::size_t> counted = countedCandidates(result.request, chosen);
    Json candidates = Json::array();
    for (const Comparison* one : result.firstOfEachCandidate()) {
        candidates.push_back({{"path", result.request.candidates.at(one->candidate).path},
                              {"mode", one->modeSource == ModeSource::Default ? Json() : Json(one->mode->name)},
                              {"mode_source", sourceIds.at(static_cast<std::size_t>(one->modeSource))},
                              {"verdict", verdictId(result.assessmentOf(one->candidate).verdict())},
                              {"counted", isAmong(one->candidate, counted)}});
    }
    return candidates;
}

Json comparisonOutcomesJson(const Migration& migration) {
    const std::string& chosen = migration.crossChecks.chosenMode;
    const Message run = migration.comparisons.empty() ? Message() : migration.comparisons.front().run;
    Json all = Json::array();
    for (const ComparisonOutcome& one : migration.comparisonOutcomes) {
        const StepState state = comparisonState(one, chosen);
        all.push_back({{"name", one.name},
                       {"verdict", one.result ? Json(verdictId(state.assessment.verdict())) : Json()},
                       {"summary", state.summary.text()},
                       {"error", textOrNull(one.error)},
                       {"run", one.result ? textOrNull(run) : Json()},
                       {"reference", one.result ? Json(one.result->request.reference) : Json()},
                       {"candidates", one.result ? countedCandidatesJson(*one.result, chosen) : Json::array()}});
    }
    return all;
}

}  // namespace

Json toJson(const Migration& migration) {
    const Outlook outlook = outlookOf(migration);
    Json json = {{"project", migration.projectPath.empty() ? Json() : Json(migration.projectPath)},
                 {"title", migrationTitle(migration).text()},
                 {"chip", textOrNull(migration.chip)},
                 {"cann_version", textOrNull(migration.cannVersion)},
                 {"emulated_or_synthetic", migration.holdsUnrealData},
                 {"outlook",
                  {{"title", outlook.title.text()},
                   {"step", outlook.step ? Json(workStepId(*outlook.step)) : Json()},
                   {"next_step", outlook.nextStep.text()}}},
                 {"chosen_mode", textOrNull(Message::verbatim(migration.crossChecks.chosenMode))},
                 {"comparisons", comparisonOutcomesJson(migration)},
                 {"settings", {{"ported", Json::array()}, {"tested", Json::array()}}},
                 {"steps", Json::array()},
                 {"input_problems", Json::array()}};
    for (const PrecisionSettings& ported : migration.crossChecks.ported) {
        json["settings"]["ported"].push_back(toJson(ported));
    }
    for (const TestedSettings& tested : migration.crossChecks.tested) {
        json["settings"]["tested"].emplace_back(toJson(tested))["emulated"] = tested.isEmulated;
    }
    for (const AssessedStep& step : migration.steps) {
        json["steps"].push_back(assessedStepJson(migration, step));
    }
    for (const InputProblem& problem : migration.inputProblems) {
        Json steps = Json::array();
        for (const WorkStep step : problem.steps) {
            steps.push_back(workStepId(step));
        }
        json["input_problems"].push_back({{"path", problem.path},
                                          {"fault", problem.fault == InputFault::Missing ? "missing" : "changed"},
                                          {"steps", steps}});
    }
    return json;
}

}  // namespace npuwb
