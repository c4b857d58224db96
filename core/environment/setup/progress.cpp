#include "core/environment/setup/progress.h"

#include "core/base/strings.h"
#include "core/environment/devices/report.h"
#include "core/environment/setup/script.h"

namespace npuwb {
namespace {

constexpr std::chrono::seconds setupProbeLimit{180};

CheckStatus setupCheckStatus(const EnvResult& checks, std::string_view id) {
    const auto found = std::ranges::find(checks.checks, id, &Check::id);
    return found == checks.checks.end() ? CheckStatus::Skip : found->status;
}

std::string setupEnvironmentPython(const SetupRequest& request, const std::string& home) {
    const std::string& work = request.workDir.empty() ? std::string(defaultWorkDir) : request.workDir;
    std::string folder = work;
    if (!work.starts_with('/')) {
        folder = work == "~" || work.starts_with("~/") ? home + work.substr(1) : home + "/" + work;
    }
    return folder + (folder.ends_with('/') ? "" : "/") + "env-" + std::string(stackId(request.stack)) + "/bin/python";
}

bool isSetupEnvironment(const SetupRequest& request, const HostSetup& setup) {
    // python3 and python3.8 beside it are the same interpreter.
    return setup.python.starts_with(setupEnvironmentPython(request, setup.home));
}

void judgeSetupStep(SetupStep& step, const EnvResult& checks) {
    bool anyPassed = false;
    const Check* skipped = nullptr;
    for (const Check& check : checks.checks) {
        if (!isAmong(check.id, step.checks)) {
            continue;
        }
        if (check.status == CheckStatus::Fail || (check.status == CheckStatus::Warn && !step.acceptsWarning)) {
            step.state = SetupStepState::Pending;
            step.evidence = msg("{}: {}", check.title, check.found);
            return;
        }
        anyPassed = anyPassed || check.status != CheckStatus::Skip;
        // Keras is not checked on TensorFlow 1, which has its own.
        if (check.status == CheckStatus::Skip && (check.id != "keras-version" || checks.stack != Stack::Tf1)) {
            skipped = &check;
        }
    }
    if (skipped != nullptr) {
        step.state = SetupStepState::Pending;
        step.evidence = msg("{}: {}", skipped->title, skipped->found);
    } else if (anyPassed) {
        step.state = SetupStepState::Done;
        step.evidence = msg("Its checks pass.");
    }
}

void markBuildNotNeeded(SetupPlan& plan) {
    if (std::ranges::find(plan.steps, "tf-install", &SetupStep::id)->state != SetupStepState::Done) {
        return;
    }
    for (SetupStep& step : plan.steps) {
        if (step.servesBuild && step.state != SetupStepState::Done) {
            step.state = SetupStepState::NotNeeded;
            step.evidence = msg("The right TensorFlow is installed already.");
        }
    }
}

/// Prints "id state" for each step whose state the script can test better than the environment checks can.
std::string setupProbe(const SetupPlan& plan) {
    std::string script = setupDefinitions(plan) + "\nprepare\nBUILD_STEPS=\n";
    for (const SetupStep& step : plan.steps) {
        if (step.id == "verify" || step.id == "cann" || step.state == SetupStepState::NotNeeded) {
            continue;
        }
        // Skips a step that the checks have already decided, which saves a second import of TensorFlow.
        const bool isSettled = !step.servesBuild && step.state == SetupStepState::Done;
        script += (isSettled ? "! was_interrupted " + step.id + " || " : "") + "print_states " + step.id + "\n";
    }
    return script;
}

void takeSetupAnswer(SetupStep& step, std::string_view answer) {
    if (answer == "interrupted") {
        step.state = SetupStepState::Pending;
        step.evidence = msg("It was started and has not finished.");
    } else if (step.state == SetupStepState::Pending && !step.servesBuild && step.id != "tf-install") {
        // The checks found a fault, and say more about it.
        return;
    } else if (answer == "done") {
        step.state = SetupStepState::Done;
        step.evidence = msg("The script's test passes on the host.");
    } else if (step.state != SetupStepState::Pending) {
        step.state = SetupStepState::Pending;
        step.evidence = msg("The script's test does not pass on the host.");
    }
}

}  // namespace

SetupRequest fittedToHost(SetupRequest request, const EnvResult& checks, bool wantsNewEnvironment) {
    if (findArch(checks.setup.arch) != request.arch) {
        return request;
    }
    request.cannScript = checks.host.cannScript == noCannScript ? checks.host.cannScript : checks.setup.cannScript;
    const bool fits =
        isAmong(setupCheckStatus(checks, "python-version"), std::array{CheckStatus::Pass, CheckStatus::Warn});
    const bool hasTensorFlow = setupCheckStatus(checks, "tf-version") == CheckStatus::Pass &&
                               setupCheckStatus(checks, "tf-abi") == CheckStatus::Pass;
    if (!wantsNewEnvironment && checks.stack == request.stack && fits && !isSetupEnvironment(request, checks.setup) &&
        (hasTensorFlow || !checks.host.python.empty())) {
        request.python = checks.setup.python;
    }
    return request;
}

void tickFromChecks(SetupPlan& plan, const EnvResult& checks) {
    const SetupRequest& request = plan.request;
    plan.stamp = sampleStamp(checks.devices);
    if (findArch(checks.setup.arch) != request.arch) {
        plan.warnings.push_back(
            msg("The host is {}, but this plan is for another architecture, so no step is marked as done.",
                checks.setup.arch));
        return;
    }
    plan.host = hostLabel(checks.host);
    const bool isSameInterpreter =
        checks.stack == request.stack &&
        (request.python.empty() ? isSetupEnvironment(request, checks.setup) : request.python == checks.setup.python);
    if (request.python.empty() && !checks.host.python.empty() && !isSetupEnvironment(request, checks.setup)) {
        plan.warnings.push_back(
            msg("The script creates a new environment, and does not change {}. That interpreter's Python version: {}",
                checks.host.python, checks.check("python-version").found));
    }
    for (SetupStep& step : plan.steps) {
        if (step.id == "cann" || isSameInterpreter) {
            judgeSetupStep(step, checks);
        } else if (step.id == "verify") {
            step.state = SetupStepState::Pending;
        }
        if (step.state == SetupStepState::Unknown) {
            step.evidence = msg("This can only be checked on the real host.");
        }
    }
    markBuildNotNeeded(plan);
    const bool willBuild =
        std::ranges::any_of(plan.steps, [](const SetupStep& step) { return step.servesBuild && step.isLeft(); });
    if (willBuild && isAmong(setupCheckStatus(checks, "build-gcc"), std::array{CheckStatus::Warn, CheckStatus::Fail})) {
        const Check& compiler = *std::ranges::find(checks.checks, "build-gcc", &Check::id);
        plan.warnings.push_back(
            joinMessages({msg("The build may fail with the host's compiler ({}).", compiler.found), compiler.remedy}));
    }
}

void tickFromHost(SetupPlan& plan, Host& host, const Job& job) {
    if (plan.host.empty() || host.spec().isSnapshot()) {
        return;
    }
    const CommandResult answer = host.run({.script = setupProbe(plan), .timeLimit = setupProbeLimit}, job);
    for (const std::string_view line : split(answer.output, '\n')) {
        const std::string_view id = line.substr(0, line.find(' '));
        if (const auto step = std::ranges::find(plan.steps, id, &SetupStep::id); step != plan.steps.end()) {
            takeSetupAnswer(*step, trimmed(line.substr(id.size())));
        }
    }
    markBuildNotNeeded(plan);
    if (answer.timedOut) {
        plan.warnings.push_back(msg("The script's tests did not end in time, so some steps are not checked."));
    } else if (answer.status != 0) {
        plan.warnings.push_back(
            msg("The script's tests failed on the host, so some steps are not checked: {}", inQuotes(answer.errors)));
    }
}

}  // namespace npuwb
