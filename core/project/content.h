#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace npuwb {

/// `DeviceText` is what `npu-smi info` printed. `Snapshot` is opened before it, because choosing a host clears the
/// device status.
enum class ContentKind { Predictions, Report, Source, Snapshot, DeviceText, Log, LossLog, Dumps, Graph, Profile };

/// What a file or folder holds, judged by its first bytes; a source file, by its name. Throws `Error`, saying what it
/// seems to be, if no page takes it.
ContentKind detectContent(const std::string& path);

/// Sorts paths that are opened together by kind. A path's kind can depend on the others: a folder of .npy files beside
/// a dump is its reference, and two training logs are loss curves. `shown` is the kind that the visible page is for.
std::map<ContentKind, std::vector<std::string>> sortContent(const std::vector<std::string>& paths,
                                                            std::optional<ContentKind> shown = std::nullopt);

}  // namespace npuwb
