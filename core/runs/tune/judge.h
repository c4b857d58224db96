#pragma once

#include "core/host/host.h"
#include "core/runs/tune/trial.h"

namespace npuwb {

/// Judges the trials of a search that runs on a host. The host has no `npuwb`, and a second implementation of the
/// checks there could disagree with `compare`.
class TrialJudge {
public:
    /// Waits half a second for a question. Throws `HostError`, and `Cancelled`.
    void answerNext(Host& host, const RunRecord& run, const Job& job);

    /// The last trial and its outcome, for a progress bar.
    const Message& stage() const { return stage_; }

private:
    /// Where the file of the search's working folder is on this machine. Nothing if it has gone meanwhile.
    std::optional<std::string> fetch(Host& host, const RunRecord& run, const std::string& name, bool mayChange,
                                     const Job& job);
    std::optional<Json> answer(Host& host, const RunRecord& run, const Json& question, const Job& job);

    TemporaryFolder fetched_;
    Message stage_ = msg("Loading and measuring the model");
};

}  // namespace npuwb
