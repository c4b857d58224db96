#include "core/dumps/read/dump_file.h"

#include <fmt/format.h>

#include <cstring>
#include <limits>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/dumps/read/wire_fields.h"

namespace npuwb {
namespace {

constexpr std::size_t lengthFieldSize = sizeof(std::uint64_t);
constexpr std::uint64_t longestDumpHeader = 16 * mebibyte;
constexpr std::size_t mostDumpTensors = 65536;
constexpr std::uint64_t largestSize = std::numeric_limits<std::uint64_t>::max();

/// Both lists are in the order of the header's numbers.
const std::vector<std::string_view>& layoutNames() {
    static const std::vector<std::string_view> names = split(
        "NCHW NHWC ND NC1HWC0 FRACTAL_Z NC1C0HWPAD NHWC1C0 FSR_NCHW FRACTAL_DECONV C1HWNC0 FRACTAL_DECONV_TRANSPOSE "
        "FRACTAL_DECONV_SP_STRIDE_TRANS NC1HWC0_C04 FRACTAL_Z_C04 CHWN FRACTAL_DECONV_SP_STRIDE8_TRANS HWCN "
        "NC1KHKWHWC0 BN_WEIGHT FILTER_HWCK HASHTABLE_LOOKUP_LOOKUPS HASHTABLE_LOOKUP_KEYS HASHTABLE_LOOKUP_VALUE "
        "HASHTABLE_LOOKUP_OUTPUT HASHTABLE_LOOKUP_HITS C1HWNCoC0 MD NDHWC FRACTAL_ZZ FRACTAL_NZ NCDHW DHWCN NDC1HWC0 "
        "FRACTAL_Z_3D CN NC DHWNC FRACTAL_Z_3D_TRANSPOSE FRACTAL_ZN_LSTM FRACTAL_Z_G RESERVED ALL NULL ND_RNN_BIAS "
        "FRACTAL_ZN_RNN YUV YUV_A NCL FRACTAL_Z_WINO C1HWC0",
        ' ');
    return names;
}

const std::vector<std::string_view>& dumpTypeNames() {
    static const std::vector<std::string_view> names = split(
        "undefined float32 float16 int8 uint8 int16 uint16 int32 int64 uint32 uint64 bool float64 string dual_int8 "
        "dual_uint8 complex64 complex128 qint8 qint16 qint32 quint8 quint16 resource string_ref dual variant bfloat16 "
        "int4 uint1 int2 uint2 complex32 hifloat8 float8_e5m2 float8_e4m3fn float8_e8m0 float6_e3m2 float6_e2m3 "
        "float4_e2m1 float4_e1m2 hifloat4 hifloat4_scale",
        ' ');
    return names;
}

void setDumpType(DumpTensor& tensor, std::uint64_t code) {
    constexpr std::uint64_t float64Code = 12;
    constexpr std::uint64_t bfloat16Code = 27;
    tensor.typeName = code < dumpTypeNames().size() ? std::string(dumpTypeNames()[code]) : std::to_string(code);
    if ((code >= 1 && code <= float64Code) || code == bfloat16Code) {
        tensor.dtype = parseDType(tensor.typeName);
    }
}

Layout layoutOfCode(std::uint64_t code) {
    return static_cast<Layout>(std::min<std::uint64_t>(code, std::numeric_limits<std::uint32_t>::max()));
}

struct HeaderReader {
    const ByteSource& file;
    DumpFile dump;
    std::string version;
    /// Buffers and workspaces, which follow the outputs.
    std::uint64_t otherBytes = 0;

    static std::uint64_t cappedSum(std::uint64_t a, std::uint64_t b) {
        return a > largestSize - b ? largestSize : a + b;
    }

    Shape readShape(std::string_view message) const {
        Shape shape;
        forEachWireField(message, [&](const WireField& field) {
            if (field.number != 1) {
                return;
            }
            if (!field.isBytes) {
                shape.push_back(field.value);
            }
            const char* end = field.bytes.data() + field.bytes.size();
            for (const char* next = field.bytes.data(); next != end && shape.size() <= limits::rank;) {
                shape.push_back(protozero::decode_varint(&next, end));
            }
            if (shape.size() > limits::rank) {
                throw Error::in(file.name(), msg("its header gives a tensor more than {} axes, so it is damaged. Copy "
                                                 "or dump it again.",
                                                 limits::rank));
            }
        });
        return shape;
    }

    DumpTensor readTensor(std::string_view message, bool isOutput) const {
        DumpTensor tensor;
        std::uint64_t typeCode = 0;
        forEachWireField(message, [&](const WireField& field) {
            // An input has no field 4, so the numbers of its later fields are one lower.
            switch (field.number + (!isOutput && field.number >= 4 ? 1 : 0)) {
            case 1: typeCode = field.value; break;
            case 2: tensor.layout = layoutOfCode(field.value); break;
            case 3: tensor.shape = readShape(field.bytes); break;
            case 4:
                if (const std::string_view name = wireField(field.bytes, 1).bytes; !name.empty()) {
                    tensor.origin = {displayable(name), wireField(field.bytes, 2).value,
                                     layoutOfCode(wireField(field.bytes, 4).value)};
                }
                break;
            case 5:
                if (!field.bytes.empty()) {
                    throw Error::in(file.name(), msg("it is a version 1 dump, with its values inside the header, and "
                                                     "this version cannot be read. Dump again with a current CANN."));
                }
                break;
            case 6: tensor.size = field.value; break;
            case 7: tensor.originalShape = readShape(field.bytes); break;
            case 8: tensor.groups = std::max<std::uint64_t>(field.value, 1); break;
            case 9: tensor.address = field.value; break;
            default: break;
            }
        });
        setDumpType(tensor, typeCode);
        // A dynamic graph leaves -1 for the sizes that it does not know.
        if (std::ranges::any_of(tensor.originalShape, [](std::size_t size) { return size > largestSize / 2; })) {
            tensor.originalShape.clear();
        }
        return tensor;
    }

    static bool describesSlices(std::string_view attribute) {
        if (!contains(attribute, "slice_instance_num")) {
            return false;
        }
        const nlohmann::json cuts = nlohmann::json::parse(attribute, nullptr, false);
        return !cuts.is_object() || !cuts.contains("slice_instance_num") || cuts["slice_instance_num"] > 1;
    }

    void take(const WireField& field) {
        switch (field.number) {
        case 1: version = field.bytes; break;
        case 2: dump.micros = field.value; break;
        case 3: dump.outputs.push_back(readTensor(field.bytes, true)); break;
        case 4: dump.inputs.push_back(readTensor(field.bytes, false)); break;
        case 5:
        case 8: otherBytes = cappedSum(otherBytes, wireField(field.bytes, 3).value); break;
        case 6: dump.operatorName = displayable(field.bytes); break;
        case 7: dump.isSlice |= describesSlices(wireField(field.bytes, 2).bytes); break;
        default: break;
        }
        if (dump.inputs.size() + dump.outputs.size() > mostDumpTensors) {
            throw Error::in(file.name(), msg("its header lists more than {} tensors, so it is damaged. Copy or dump "
                                             "it again.",
                                             mostDumpTensors));
        }
    }

    /// Gives each payload its offset, and returns where the file should end.
    std::uint64_t placePayloads(std::uint64_t offset) {
        for (std::vector<DumpTensor>* tensors : {&dump.inputs, &dump.outputs}) {
            for (DumpTensor& tensor : *tensors) {
                tensor.offset = offset;
                offset = cappedSum(offset, tensor.hasPayload ? tensor.size : 0);
            }
        }
        return cappedSum(offset, otherBytes);
    }

    /// If no tensor has an address, the writer omitted the field. A short file is then simply truncated.
    void skipNullTensors() {
        const auto hasAddress = [](const DumpTensor& tensor) { return tensor.address != 0; };
        if (std::ranges::none_of(dump.inputs, hasAddress) && std::ranges::none_of(dump.outputs, hasAddress)) {
            return;
        }
        for (std::vector<DumpTensor>* tensors : {&dump.inputs, &dump.outputs}) {
            for (DumpTensor& tensor : *tensors) {
                tensor.hasPayload = hasAddress(tensor) || tensor.size == 0;
            }
        }
    }
};

bool isNanoDump(std::string_view start) {
    return start.size() >= 12 && start.substr(lengthFieldSize, 4) == "ZZZZ";
}

/// The version string is the first field of a header.
bool startsWithVersion(std::string_view header) {
    return header.size() >= 4 && header.starts_with("\x0A\x03") && isDigit(header[2]) && header[3] == '.';
}

Error unknownDumpVariant(const ByteSource& file) {
    const std::string start = file.slice(0, 16);
    const std::vector<unsigned char> bytes(start.begin(), start.end());
    return Error::in(
        file.name(),
        msg("it is damaged, or is not a known kind of operator dump: its {} bytes start with {}, and not with a header "
            "length and a version 2 header. Copy it again in binary mode, or convert it with msaccucmp.",
            file.size(), fmt::format("{:02X}", fmt::join(bytes, " "))));
}

Error truncatedDump(const ByteSource& file, std::uint64_t promised) {
    return Error::in(file.name(), msg("it is truncated: it has {} bytes, and needs at least {}. Check that the disk "
                                      "was not full, and copy or dump it again.",
                                      file.size(), promised));
}

std::uint64_t dumpHeaderLength(const ByteSource& file) {
    const std::string start = file.slice(0, 16);
    if (isNanoDump(start)) {
        throw Error::in(file.name(), msg("it is a dump in the \"nano\" form, with 5A 5A 5A 5A at byte 8, which cannot "
                                         "be read. Convert it with msaccucmp convert, and compare the .npy files."));
    }
    if (startsWithVersion(start)) {
        throw Error::in(file.name(), msg("it is a version 1 dump, which is a single protobuf message, and this version "
                                         "cannot be read. Dump again with a current CANN."));
    }
    if (start.size() < lengthFieldSize) {
        throw truncatedDump(file, lengthFieldSize);
    }
    std::uint64_t length = 0;
    std::memcpy(&length, start.data(), lengthFieldSize);
    if (length == 0 || length > longestDumpHeader) {
        throw unknownDumpVariant(file);
    }
    if (lengthFieldSize + length > file.size()) {
        throw truncatedDump(file, lengthFieldSize + length);
    }
    return length;
}

}  // namespace

std::string layoutName(Layout layout) {
    const auto code = static_cast<std::size_t>(layout);
    return code < layoutNames().size() ? std::string(layoutNames()[code]) : std::to_string(code);
}

std::optional<Layout> parseLayout(std::string_view name) {
    constexpr std::string_view prefix = "FORMAT_";
    name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
    const auto found = std::ranges::find(layoutNames(), name);
    return found == layoutNames().end() ? std::nullopt
                                        : std::optional(static_cast<Layout>(found - layoutNames().begin()));
}

DumpFile readDumpFile(const Bytes& file) {
    const std::string header = file->slice(lengthFieldSize, dumpHeaderLength(*file));
    HeaderReader reader{.file = *file, .dump = {.path = file->name()}};
    try {
        forEachWireField(header, [&](const WireField& field) { reader.take(field); });
    } catch (const protozero::exception&) {
        throw unknownDumpVariant(*file);
    }
    if (reader.version.empty() && reader.dump.inputs.empty() && reader.dump.outputs.empty()) {
        throw unknownDumpVariant(*file);
    }
    if (!reader.version.empty() && !reader.version.starts_with("2.")) {
        throw Error::in(file->name(), msg("its header is of version {}, and only version 2 can be read. Convert it "
                                          "with the msaccucmp of the CANN that wrote it.",
                                          inQuotes(reader.version)));
    }
    const std::uint64_t start = lengthFieldSize + header.size();
    const std::uint64_t end = reader.placePayloads(start);
    if (end < file->size()) {
        // If we continued, unknown bytes between the payloads would be read as values.
        throw Error::in(file->name(), msg("it has {} bytes, but its header describes only {}, so its format is "
                                          "unknown. Copy it again in binary mode, or convert it with msaccucmp.",
                                          file->size(), end));
    }
    if (end > file->size()) {
        reader.skipNullTensors();
        if (reader.placePayloads(start) != file->size()) {
            throw truncatedDump(*file, end);
        }
    }
    return std::move(reader.dump);
}

bool looksLikeDumpFile(const ByteSource& file) {
    const std::string start = file.slice(0, 16);
    return start.size() > lengthFieldSize && start.compare(4, 4, std::string(4, '\0')) == 0 &&
           (isNanoDump(start) || startsWithVersion(std::string_view(start).substr(lengthFieldSize)));
}

}  // namespace npuwb
