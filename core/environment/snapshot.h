#pragma once

#include "core/environment/check.h"
#include "core/io/bytes.h"

namespace npuwb {

/// What `npuwb env --json` prints, schema included: the checks, and under `snapshot` all that they were judged from.
Json toJson(const EnvResult& result);
/// Judged by the first and last bytes of a file.
bool isSnapshotFile(const Bytes& file);
/// Judges the saved facts again, by default for the stack that they were saved with. Throws `Error`.
EnvResult loadSnapshot(const std::string& path, std::optional<Stack> stack = std::nullopt);
/// The same, for the text of a snapshot that is not a file of its own, such as the one in a project.
EnvResult parseSnapshot(const Bytes& text, std::optional<Stack> stack = std::nullopt);

}  // namespace npuwb
