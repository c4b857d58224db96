#pragma once

#include "core/base/job.h"
#include "core/porting/output/entries.h"

namespace npuwb {

/// The current state of a ported folder. The user may have fixed it by hand, or broken it.
struct PortedTree {
    std::string folder;
    /// Without files if it could not be analysed.
    PortResult analysis;
    Message failure;
    /// The source files that are missing from the ported folder.
    std::vector<std::string> missing;
    std::vector<Finding> lostNames;
};

/// Analyses the folder with the options of `port`. A folder that is gone is a `failure`. Throws `Cancelled`.
std::shared_ptr<const PortedTree> analysePortedTree(const PortResult& port, const std::string& folder,
                                                    const Job& job = {});

/// What the port changed, and what is left to do in the ported folder. The entries point into both `port` and `tree`.
/// Without a `tree`, they are the port's own entries.
PortEntries listEntries(const PortResult& port, const Decisions& decisions, const PortedTree* written);

}  // namespace npuwb
