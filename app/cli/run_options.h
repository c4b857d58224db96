#pragma once

#include "app/cli/host_options.h"
#include "core/host/host.h"
#include "core/runs/run_record.h"

namespace npuwb::cli {

/// How a run is shown.
class RunOutput {
public:
    /// `own`, then --pdf and --quiet.
    std::vector<Option> after(std::vector<Option> own);

    /// Before the work. `inputs` are never overwritten.
    void claimFiles(Console& console, const std::vector<std::string>& inputs);
    /// For a run that is going, streams the log to stderr until it ends; Ctrl+C cancels it.
    RunRecord follow(Host& host, const RunRecord& run, Console& console) const;
    ExitStatus printOutcome(const RunRecord& run, Console& console) const;

private:
    std::optional<std::string> pdf_;
    std::optional<OutputFile> pdfFile_;
    bool quiet_ = false;
};

/// The flags and the conduct that every subcommand which starts a run shares.
class RunArguments {
public:
    /// `own`, then -o, --device, --time-limit, --detach, the file options, --pdf, --quiet and the host's flags.
    std::vector<Option> after(std::vector<Option> own);

    /// Throws `Error`.
    RunOptions options() const;
    /// Starts the plan and, unless detached, follows it and prints what `assessRun` makes of it.
    ExitStatus run(const RunPlan& plan, Console& console);

private:
    HostOptions host_;
    RunOutput output_;
    std::optional<std::string> folder_;
    std::optional<std::string> device_;
    std::optional<std::string> timeLimit_;
    FileChoices files_;
    bool detach_ = false;
};

}  // namespace npuwb::cli
