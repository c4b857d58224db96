#pragma once

#include <chrono>

#include "core/environment/devices/npu_smi.h"
#include "core/host/host.h"
#include "core/io/bytes.h"

namespace npuwb {

constexpr std::string_view sampleDevicesPath = "sample:environment/npu-smi.txt";

constexpr std::uint64_t mostSmiBytes = std::uint64_t{16} << 20;

/// The sample's first line, which labels it wherever it is copied.
constexpr std::string_view sampleMark = "Sample: these figures are made up.";

enum class SmiOutcome { Answered, NotInstalled, TimedOut };
enum class ReadingOrigin { Live, Snapshot, Text, Sample };

/// One answer of `npu-smi info`, with where and when it was taken.
struct DeviceReading {
    ReadingOrigin origin = ReadingOrigin::Live;
    /// The host or the file.
    Message source;
    /// Missing where it is not known, as for pasted text.
    std::optional<std::chrono::system_clock::time_point> takenAt;
    SmiOutcome outcome = SmiOutcome::Answered;
    /// Where npu-smi was found.
    std::string program;
    /// All that it printed.
    std::string text;
    DeviceStatus status;
};

/// Asks a live host, or gives the reading that a snapshot holds. No NPU is a result; only the host's failure throws.
DeviceReading readDevices(Host& host, const Job& job = {}, std::optional<std::chrono::seconds> timeLimit = {});

/// Throws `Error` for text that is not from `npu-smi info`.
DeviceReading readingFromText(const std::string& text, const Message& source);
/// Saved output in any usual encoding, or a snapshot. Throws `Error`.
DeviceReading readingFromFile(const std::string& path, const Job& job = {});
DeviceReading readingFromBytes(const Bytes& file, const Job& job = {});

/// Whether to retry automatically. A refused login is not retried, since servers lock out clients that repeat it.
bool mayPassUnaided(HostFault fault);

/// npu-smi failed or hung, or a chip raises an alarm. A host without an NPU has no problem.
bool hasProblem(const DeviceReading& reading);

/// Why there is no chip to show, with the remedy. Empty if there are chips.
Message explainNoChips(const DeviceReading& reading);

}  // namespace npuwb
