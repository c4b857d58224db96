#pragma once

#include <optional>
#include <string>

#include "core/base/message.h"

namespace npuwb {

struct DeviceReading;

/// What a project keeps of `npu-smi info`, so that its report knows the chip without the host.
struct KeptStatus {
    /// The tables that it printed. Empty if nothing is kept.
    std::string text;
    /// The host that was asked, or the name of the file that was read. Both are empty for pasted text.
    std::string host;
    std::string file;

    bool operator==(const KeptStatus&) const = default;
};

/// Nothing for a reading without chips, and for the sample's figures.
std::optional<KeptStatus> keptStatusOf(const DeviceReading& reading);
/// Throws `Error` if the text is not from `npu-smi info`.
DeviceReading readingOf(const KeptStatus& kept);
/// "910B3 (from pasted output of npu-smi)". Empty if it names no chip.
Message describeChips(const KeptStatus& kept);

}  // namespace npuwb
