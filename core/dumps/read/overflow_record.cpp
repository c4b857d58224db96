#include "core/dumps/read/overflow_record.h"

#include <fmt/format.h>

#include <array>
#include <cstring>

#include "core/base/error.h"
#include "core/dumps/read/dump_file.h"

namespace npuwb {
namespace {

constexpr std::size_t untaggedRecordSize = 2048;
constexpr std::uint32_t taggedRecordMagic = 0x5A5A5A5A;

struct RecordPayload {
    std::string file;
    std::string bytes;

    template <typename Word = std::uint64_t>
    Word at(std::size_t offset) const {
        if (offset + sizeof(Word) > bytes.size()) {
            throw Error::in(file, msg("its overflow record ends after {} bytes, which is too early. Copy it again, or "
                                      "decode it with msaccucmp overflow.",
                                      bytes.size()));
        }
        Word word = 0;
        std::memcpy(&word, bytes.data() + offset, sizeof(Word));
        return word;
    }
};

std::vector<Message> coreStatusWords(std::uint64_t status) {
    const std::array<std::pair<std::uint64_t, Message>, 6> meanings = {{
        {0x8, msg("negation of the smallest integer")},
        {0x10, msg("integer overflow")},
        {0x20, msg("floating-point overflow")},
        {0x80, msg("conversion of a negative number to an unsigned type")},
        {0x100, msg("overflow in a conversion to float16")},
        {0x400, msg("overflow in a matrix accumulation")},
    }};
    std::vector<Message> words;
    for (const auto& [bit, meaning] : meanings) {
        if ((status & bit) != 0) {
            words.push_back(meaning);
        }
    }
    return words;
}

std::vector<Message> atomicStatusWords(std::uint64_t code) {
    switch (code) {
    case 1: return {msg("overflow in an atomic addition")};
    case 2: return {msg("underflow in an atomic addition")};
    case 3: return {msg("NaN in the source of an atomic addition")};
    case 4: return {msg("NaN in the destination of an atomic addition")};
    case 5: return {msg("NaN in both operands of an atomic addition")};
    default: return {};
    }
}

Message describeStatus(const std::vector<Message>& words, const std::vector<std::uint64_t>& status) {
    const std::string raw = fmt::format("{:#x}", fmt::join(status, " "));
    return words.empty() ? msg("overflow of an unknown kind (status {})", raw)
                         : msg("{} (status {})", joinMessages(words, ", "), raw);
}

std::vector<OverflowEvent> readTaggedRecord(const RecordPayload& payload) {
    struct Unit {
        const char* name;
        std::size_t threadWord;
        std::size_t statusWord;
    };
    constexpr std::array<Unit, 4> units = {
        {{"AI Core", 5, 10}, {"AI Vector", 5, 10}, {"AI CPU", 6, 7}, {"SDMA", 5, 9}}};
    const auto version = payload.at<std::uint32_t>(4);
    const auto unitCode = payload.at<std::uint32_t>(12);
    if (payload.at<std::uint32_t>(8) == 0) {
        return {};
    }
    if (version > 1 || unitCode >= units.size()) {
        throw Error::in(payload.file,
                        msg("its overflow record has version {} and comes from unit {}, but only versions 0 and 1 and "
                            "units 0 to 3 can be read. Decode it with msaccucmp overflow.",
                            version, unitCode));
    }
    const Unit& unit = units.at(unitCode);
    const auto word = [&](std::size_t index) { return payload.at(24 + 8 * index); };
    OverflowEvent event{unit.name, word(0), word(1), word(2), knownDumpId(word(4)), knownDumpId(word(unit.threadWord))};
    const bool isCore = unitCode <= 1;
    for (std::size_t i = 0; i < (isCore && version == 1 ? 4U : 1U); ++i) {
        event.status.push_back(word(unit.statusWord + i));
    }
    event.description = describeStatus(coreStatusWords(isCore ? event.status.front() : 0), event.status);
    return {event};
}

std::vector<OverflowEvent> readUntaggedRecord(const RecordPayload& payload) {
    std::vector<OverflowEvent> events;
    const auto add = [&](const char* unit, std::size_t info, std::uint64_t status, const std::vector<Message>& words) {
        if (status != 0) {
            events.push_back({.unit = unit,
                              .model = payload.at(info),
                              .stream = payload.at(info + 8),
                              .task = payload.at(info + 16),
                              .status = {status},
                              .description = describeStatus(words, {status})});
        }
    };
    const std::uint64_t dha = payload.at(512);
    const std::uint64_t cache = payload.at(768);
    const std::uint64_t core = payload.at(1040);
    add("DHA atomic add", 0, dha, atomicStatusWords(((dha >> 8U) & 0xFFU) - 8));
    add("L2 atomic add", 128, cache, atomicStatusWords((cache >> 16U) & 0x7U));
    add("AI Core", 256, core, coreStatusWords(core));
    return events;
}

const DumpEntry* findDumpOfTask(const DumpStep& step, const DumpName& wanted) {
    const auto agree = [](std::optional<std::uint64_t> a, std::optional<std::uint64_t> b) {
        return !a || !b || a == b;
    };
    const auto distance = [&](const DumpEntry& entry) {
        return std::max(entry.name.micros, wanted.micros) - std::min(entry.name.micros, wanted.micros);
    };
    const DumpEntry* nearest = nullptr;
    for (const DumpEntry& entry : step.tensorFiles) {
        const DumpName& name = entry.name;
        // An empty type means that the file's original name is lost, so its task is unknown too.
        const bool fits = !name.operatorType.empty() && name.task == wanted.task && agree(name.stream, wanted.stream) &&
                          agree(name.context, wanted.context) && agree(name.thread, wanted.thread);
        if (fits && (nearest == nullptr || distance(entry) < distance(*nearest))) {
            nearest = &entry;
        }
    }
    return nearest;
}

}  // namespace

std::vector<OverflowEvent> readOverflowRecord(const Bytes& file) {
    const DumpFile dump = readDumpFile(file);
    if (dump.outputs.empty()) {
        throw Error::in(file->name(),
                        msg("it has the name of an overflow record, but contains no record. Copy it again."));
    }
    std::vector<OverflowEvent> events;
    for (const DumpTensor& output : dump.outputs) {
        const RecordPayload payload{
            file->name(), file->slice(output.offset, std::min<std::uint64_t>(output.size, untaggedRecordSize))};
        const bool isTagged = payload.at<std::uint32_t>(0) == taggedRecordMagic;
        if (!isTagged && output.size != untaggedRecordSize) {
            throw Error::in(file->name(), msg("its overflow record is of an unknown kind: it has {} bytes, not 2048, "
                                              "and does not start with 5A 5A 5A 5A. Decode it with msaccucmp overflow.",
                                              output.size));
        }
        const std::vector<OverflowEvent> fired = isTagged ? readTaggedRecord(payload) : readUntaggedRecord(payload);
        events.insert(events.end(), fired.begin(), fired.end());
    }
    return events;
}

const DumpEntry* findCulprit(const DumpStep& step, const DumpEntry& record, const OverflowEvent& event) {
    const DumpEntry* culprit = findDumpOfTask(step, {.task = event.task,
                                                     .stream = knownDumpId(event.stream),
                                                     .micros = record.name.micros,
                                                     .context = event.context,
                                                     .thread = event.thread});
    return culprit != nullptr ? culprit : findDumpOfTask(step, record.name);
}

}  // namespace npuwb
