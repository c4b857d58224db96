#pragma once

#include "core/project/project.h"
#include "core/project/run_subject.h"

namespace npuwb {

/// Tells whether a run's kept names mean the same nodes in the project's ported code.
class KeptEvidence {
public:
    /// `project` must outlive it.
    KeptEvidence(const Project& project, const PortResult& port, const Job& job);

    /// Why they may not, and what to run. Empty if they do.
    Message doubtOn(const RunRecord& run, const std::string& mode, bool isFresh) const;

private:
    Message doubtOnSweep(const RunRecord& run, const std::string& mode) const;

    const Project& project_;
    Job job_;
    bool takesNamesFromFile_ = false;
    Words replaced_;
    Words edited_;
};

}  // namespace npuwb
