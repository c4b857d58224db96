#pragma once

#include "core/base/job.h"
#include "core/porting/output/entries.h"

namespace npuwb {

/// A port that was written, as it is now. The user may have fixed it by hand, or broken it.
struct PortedTree {
    std::string folder;
    /// Without files if it could not be analysed.
    PortResult analysis;
    Message failure;
    /// The sources of the project that it lacks.
    std::vector<std::string> missing;
    std::vector<Finding> lostNames;
};

/// Analyses the folder with the options of `port`. A folder that is gone is a `failure`. Throws `Cancelled`.
std::shared_ptr<const PortedTree> analysePortedTree(const PortResult& port, const std::string& folder,
                                                    const Job& job = {});

/// What the port changed, and what is left to do in the tree. They point into both. Without a tree, the port's own.
PortEntries listEntries(const PortResult& port, const Decisions& decisions, const PortedTree* written);

}  // namespace npuwb
