#pragma once

#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/fusion/cases.h"

// Finds the cases and their files in folders that were copied off a server.
namespace npuwb {

/// Where one process left its files. Either may be empty.
struct SideFiles {
    std::string folder;
    std::string outputs;
    /// Shown instead of the advice to switch on the graph dump, if the run already had it on.
    Message ifNoGraph;
};

/// Null unless a generated case has that name.
const FusionCase* findFusionCase(const std::string& name);

/// In and under the folder. Throws `Error` if a part of it cannot be listed.
std::vector<std::string> filesEndingIn(const std::string& folder, std::initializer_list<std::string_view> endings,
                                       const Job& job);

/// The case folders of one side. Empty if `folder` itself contains a single case.
std::vector<std::string> caseFolderNames(const std::string& folder, const Job& job);

/// `name` is empty where the folder holds one case. What is missing is added to `gaps`.
SideFiles findSideFiles(const std::string& root, const std::string& name, std::vector<Message>& gaps, const Job& job);

}  // namespace npuwb
