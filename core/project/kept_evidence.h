#pragma once

#include "core/porting/output/ported_tree.h"
#include "core/project/project.h"
#include "core/project/run_subject.h"

namespace npuwb {

/// Why a sweep of a folder on the host does not test the ported code, and what to run instead. Empty for any other run.
Message doubtOnHostTree(const RunRecord& run);

/// The files in which a sweep's code differs from the ported folder or, without one, from what `port` would write.
/// `port` may be null.
Words portedCodeUnlikeTheSwept(const RunRecord& run, const Project& project, const PortResult* port, const Job& job);

/// Tells whether a run's kept names mean the same nodes in the project's ported code.
class KeptEvidence {
public:
    /// `project` and `port` must outlive it.
    KeptEvidence(const Project& project, const PortResult& port, const Job& job);

    /// Why the kept names may mean other nodes, and what to run. Empty if they mean the same nodes.
    Message doubtOn(const RunRecord& run, const std::string& mode, bool isFresh) const;

private:
    Message doubtOnSweep(const RunRecord& run, const std::string& mode) const;
    Message doubtOnModelFile(const std::string& model) const;

    const Project& project_;
    const PortResult& port_;
    Job job_;
    /// Null unless the port is written.
    std::shared_ptr<const PortedTree> written_;
    const PortResult& code_;
    Words replaced_;
    Words edited_;
};

}  // namespace npuwb
