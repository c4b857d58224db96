#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/message.h"
#include "core/dumps/read/dump_tree.h"
#include "core/io/bytes.h"

namespace npuwb {

/// One unit of the chip that reported an overflow.
struct OverflowEvent {
    /// "AI Core", "AI Vector", "AI CPU", "SDMA", "DHA atomic add" or "L2 atomic add".
    std::string unit;
    std::uint64_t model = 0;
    /// The stream and task of the operator that overflowed.
    std::uint64_t stream = 0;
    std::uint64_t task = 0;
    std::optional<std::uint64_t> context;
    std::optional<std::uint64_t> thread;
    /// One word, or four in version 1 of the tagged form.
    std::vector<std::uint64_t> status;
    /// The status in words, with its raw value: "floating-point overflow (status 0x20)".
    Message description;
};

/// The units that fired, in an `Opdebug.Node_OpDebug` file; there may be none. Throws `Error`.
std::vector<OverflowEvent> readOverflowRecord(const Bytes& file);

/// The dump of the operator that overflowed, or null: the one with the event's task and stream, or else with those in
/// the record's file name. Of several, the nearest in time to the record.
const DumpEntry* findCulprit(const DumpStep& step, const DumpEntry& record, const OverflowEvent& event);

}  // namespace npuwb
