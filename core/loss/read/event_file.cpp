#include "core/loss/read/event_file.h"

#include <protozero/pbf_reader.hpp>

#include <array>
#include <bit>
#include <cstring>
#include <optional>

#include "core/base/limits.h"
#include "core/base/number_format.h"

namespace npuwb {
namespace {

using protozero::pbf_reader;
using protozero::tag_and_type;
using Wire = protozero::pbf_wire_type;

constexpr std::uint64_t recordHeaderBytes = 12;
constexpr std::uint64_t recordFooterBytes = 4;
/// Larger records hold graphs or images.
constexpr std::uint64_t largestSummaryBytes = 256 * mebibyte;

template <typename Number>
Number storedNumber(std::string_view bytes) {
    Number number{};
    std::memcpy(&number, bytes.data(), sizeof number);
    return number;
}

bool isRecordHeader(std::string_view bytes) {
    return bytes.size() >= recordHeaderBytes &&
           recordChecksum(bytes.substr(0, 8)) == storedNumber<std::uint32_t>(bytes.substr(8));
}

std::string_view bytesOfField(pbf_reader& message) {
    const protozero::data_view view = message.get_view();
    return {view.data(), view.size()};
}

/// Nothing unless the tensor holds one float or double.
std::optional<double> scalarOfTensor(pbf_reader tensor) {
    constexpr int floatType = 1;
    constexpr int doubleType = 2;
    int type = 0;
    std::string_view content;
    std::optional<double> single;
    while (tensor.next()) {
        switch (tensor.tag_and_type()) {
        case tag_and_type(1, Wire::varint): type = tensor.get_enum(); break;
        case tag_and_type(4, Wire::length_delimited):
        case tag_and_type(5, Wire::length_delimited):
        case tag_and_type(6, Wire::length_delimited): content = bytesOfField(tensor); break;
        case tag_and_type(5, Wire::fixed32): single = tensor.get_float(); break;
        case tag_and_type(6, Wire::fixed64): single = tensor.get_double(); break;
        default: tensor.skip();
        }
    }
    if (type == floatType && content.size() == sizeof(float)) {
        return storedNumber<float>(content);
    }
    return type == doubleType && content.size() == sizeof(double) ? storedNumber<double>(content) : single;
}

void readSummaryValue(pbf_reader value, std::int64_t step, const ScalarUse& use) {
    std::string_view tag;
    std::optional<double> scalar;
    while (value.next()) {
        switch (value.tag_and_type()) {
        case tag_and_type(1, Wire::length_delimited): tag = bytesOfField(value); break;
        case tag_and_type(2, Wire::fixed32): scalar = value.get_float(); break;
        case tag_and_type(8, Wire::length_delimited): scalar = scalarOfTensor(value.get_message()); break;
        default: value.skip();
        }
    }
    if (scalar && !tag.empty()) {
        use(tag, step, *scalar);
    }
}

/// False if the payload is not an event.
bool readEvent(std::string_view payload, const ScalarUse& use) {
    try {
        std::int64_t step = 0;
        pbf_reader summary;
        for (pbf_reader event(payload.data(), payload.size()); event.next();) {
            switch (event.tag_and_type()) {
            case tag_and_type(2, Wire::varint): step = event.get_int64(); break;
            case tag_and_type(5, Wire::length_delimited): summary = event.get_message(); break;
            default: event.skip();
            }
        }
        while (summary.next(1, Wire::length_delimited)) {
            readSummaryValue(summary.get_message(), step, use);
        }
        return true;
    } catch (const protozero::exception&) {
        return false;
    }
}

}  // namespace

std::uint32_t recordChecksum(std::string_view bytes) {
    static constexpr auto table = [] {
        std::array<std::uint32_t, 256> entries{};
        for (std::uint32_t i = 0; i < entries.size(); ++i) {
            entries[i] = i;
            for (int bit = 0; bit < 8; ++bit) {
                entries[i] = (entries[i] >> 1) ^ ((entries[i] & 1) != 0 ? 0x82F63B78U : 0);
            }
        }
        return entries;
    }();
    std::uint32_t sum = ~0U;
    for (const char byte : bytes) {
        sum = table[(sum ^ static_cast<unsigned char>(byte)) & 0xFF] ^ (sum >> 8);
    }
    return std::rotr(~sum, 15) + 0xA282EAD8U;
}

bool isEventFile(std::string_view start) {
    // A TFRecord data set has the same record format, so also check that the record starts with an event's wall time.
    return isRecordHeader(start) && start.size() > recordHeaderBytes && start[recordHeaderBytes] == '\x09';
}

std::vector<Message> readEventScalars(const ByteSource& file, const ScalarUse& use, const Job& job) {
    Progress progress(job, msg("Reading {}", file.name()), file.size());
    std::string block;
    std::uint64_t blockStart = 0;
    const auto bytesAt = [&](std::uint64_t offset, std::uint64_t count) {
        if (offset + count > blockStart + block.size()) {
            progress.advance(offset - blockStart);
            block = file.slice(offset, std::max(count, mebibyte));
            blockStart = offset;
        }
        return std::string_view(block).substr(offset - blockStart, count);
    };
    std::vector<Message> damage;
    std::size_t damaged = 0;
    for (std::uint64_t at = 0; at + recordHeaderBytes + recordFooterBytes <= file.size();) {
        const std::string_view header = bytesAt(at, recordHeaderBytes);
        if (!isRecordHeader(header)) {
            damage.push_back(msg("It is damaged at byte {}; the {} after that were not read.", formatCount(at),
                                 formatBytes(file.size() - at)));
            break;
        }
        const auto length = storedNumber<std::uint64_t>(header);
        at += recordHeaderBytes;
        if (length > file.size() - at - recordFooterBytes) {
            break;
        }
        if (length <= largestSummaryBytes) {
            const std::string_view record = bytesAt(at, length + recordFooterBytes);
            const std::string_view payload = record.substr(0, length);
            const bool isWhole = recordChecksum(payload) == storedNumber<std::uint32_t>(record.substr(length));
            damaged += isWhole && readEvent(payload, use) ? 0 : 1;
        }
        at += length + recordFooterBytes;
    }
    if (damaged > 0) {
        damage.push_back(msg("Damaged records that were left out: {}.", formatCount(damaged)));
    }
    return damage;
}

}  // namespace npuwb
