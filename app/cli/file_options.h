#pragma once

#include "app/cli/subcommand.h"
#include "core/porting/tree_copy.h"

namespace npuwb::cli {

/// `own`, then --copy, --share and --leave-out, for a subcommand that copies a project.
inline std::vector<Option> withFileOptions(std::vector<Option> own, FileChoices& files) {
    own.insert(
        own.end(),
        {{"--copy", &files.copied, "PATH", msg("Copy this part of the project, whatever its size or kind")},
         {"--share", &files.shared, "PATH", msg("Link to this part instead; writing there changes the original")},
         {"--leave-out", &files.omitted, "PATH", msg("Do not copy this part")}});
    return own;
}

}  // namespace npuwb::cli
