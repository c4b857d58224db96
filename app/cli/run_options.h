#pragma once

#include <optional>
#include <string>

#include "app/cli/subcommand.h"
#include "core/host/host.h"
#include "core/runs/outcome.h"

namespace npuwb::cli {

/// How a run is shown.
struct RunOutput {
    OutputPaths files;
    bool isQuiet = false;

    Options options();
    /// For a run that is going, streams the log to stderr until it ends; Ctrl+C cancels it.
    RunRecord follow(Host& host, const RunRecord& run, Console& console) const;
};

/// Records a run as soon as it has started, so that a detached or interrupted one is in the project too.
void recordRun(const RunRecord& run, Console& console);

/// `run` is null if the outcome does not come from a run that this program started.
ExitStatus printOutcome(const RunOutcome& outcome, const RunRecord* run, Console& console);

/// The flags and behaviour that all subcommands which start a run share.
class RunStarter {
public:
    Options options();
    /// Starts the plan. Unless the run is detached, follows it and prints the result of `assessRun`.
    ExitStatus run(const RunPlan& plan, Console& console) const;

private:
    HostSpec host_;
    RunOutput output_;
    std::optional<std::string> folder_;
    bool detaches_ = false;
};

template <typename Request>
Subcommand runSubcommand(RunPlan (*plan)(const Request&), Message summary, std::string examples) {
    const auto request = std::make_shared<Request>();
    const auto starter = std::make_shared<RunStarter>();
    return {Request::command, std::move(summary), std::move(examples), optionsOf(*request) + starter->options(),
            [=](Console& console) { return starter->run(plan(*request), console); }};
}

}  // namespace npuwb::cli
