#include "core/adapter/step.h"

#include <algorithm>

#include "core/adapter/option_report.h"
#include "core/base/strings.h"

namespace npuwb {

Assessment assessOptions(const std::vector<OptionProblem>& problems) {
    Assessment assessment{.allowsWarnings = true};
    for (const OptionProblem& problem : problems) {
        assessment.checks.push_back(
            {problem.rule, problem.rule + ":" + join(problem.keys, ","), outcomeOf(problem.level)});
    }
    if (problems.empty()) {
        assessment.checks.push_back({"problems", "", Verdict::Pass, 0, 0});
    }
    return assessment;
}

std::optional<StepState> configureState(const OptionSettings& settings, OptionDialect dialect) {
    const std::size_t count = effectiveValues(settings).size();
    if (count == 0) {
        return std::nullopt;
    }
    const std::vector<OptionProblem> found = findProblems(settings, dialect);
    const auto errors = static_cast<std::size_t>(std::ranges::count(found, Level::Error, &OptionProblem::level));
    const auto warnings = static_cast<std::size_t>(std::ranges::count(found, Level::Warning, &OptionProblem::level));
    return StepState{assessOptions(found),
                     joinMessages({plural(count, "{} option set", "{} options set", count),
                                   errors == 0 ? Message() : plural(errors, "{} error", "{} errors", errors),
                                   warnings == 0 ? Message() : plural(warnings, "{} warning", "{} warnings", warnings),
                                   found.empty() ? msg("no problems found") : Message()},
                                  " · "),
                     errors + warnings == 0 ? msg("Apply the options in Port, or copy their code into your script.")
                                            : msg("Fix this first: {}", found.front().message)};
}

Blocks optionsChapter(const OptionSettings& settings, OptionDialect dialect, const StepState& state) {
    const AdapterPackage package = dialect == OptionDialect::Global ? AdapterPackage::Device : AdapterPackage::Bridge;
    Blocks blocks = withoutTitles(optionReport(settings, dialect, package).blocks, {msg("Command")});
    // The options report has a green headline even with warnings, so it gets the step's verdict instead.
    auto& verdict = std::get<Callout>(blocks.front());
    verdict.tone = toneOf(state.assessment.verdict());
    verdict.title = state.summary;
    verdict.lines.push_back(msg("Dialect: {}.", dialectTitle(dialect)));
    return blocks;
}

}  // namespace npuwb
