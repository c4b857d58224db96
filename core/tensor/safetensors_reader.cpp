#include "core/tensor/safetensors_reader.h"

#include <cstring>

#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"

namespace npuwb {
namespace {

/// The format's own limit.
constexpr std::uint64_t longestSafetensorsHeader = 100'000'000;

std::uint64_t safetensorsHeaderSize(const ByteSource& file) {
    std::uint64_t size = 0;
    const std::string start = file.slice(0, sizeof(size));
    std::memcpy(&size, start.data(), start.size());
    return size;
}

std::optional<DType> safetensorsType(std::string_view code) {
    constexpr std::array<std::string_view, 13> inDTypeOrder = {"F32", "F16", "BF16", "F64", "I8",  "I16", "I32",
                                                               "I64", "U8",  "U16",  "U32", "U64", "BOOL"};
    const auto* found = std::ranges::find(inDTypeOrder, code);
    return found == inDTypeOrder.end() ? std::nullopt : std::optional(static_cast<DType>(found - inDTypeOrder.begin()));
}

ArrayEntry safetensorsEntry(const std::string& key, const nlohmann::json& description, const Bytes& data) {
    const std::string code = description.at("dtype");
    const auto shape = description.at("shape").get<Shape>();
    const auto [first, end] = description.at("data_offsets").get<std::pair<std::uint64_t, std::uint64_t>>();
    const std::optional<DType> dtype = safetensorsType(code);
    if (first > end || end > data->size() || shape.size() > limits::rank ||
        (dtype && checkedByteCount(shape, dtypeSize(*dtype)) != end - first)) {
        throw Error::in(data->name(),
                        msg("the array {} is truncated or damaged. Copy or write the file again.", inQuotes(key)));
    }
    if (dtype && first < end) {
        return entryOf(key, {.tensor = Tensor::fromBytes(shape, *dtype, withoutPrefix(data, first))});
    }
    const Error problem =
        dtype
            ? emptyFile(data->name())
            : Error::in(
                  data->name(),
                  msg("it contains {} of type {}, which cannot be compared. Save them as float32, float64 or integers.",
                      msg("values"), inQuotes(code)));
    return {
        .key = key, .depth = 1, .open = [problem](const ArrayHints&, const Job&) -> Array { throw Error(problem); }};
}

}  // namespace

bool isSafetensors(const ByteSource& file) {
    return file.slice(8, 2) == "{\"" && safetensorsHeaderSize(file) <= longestSafetensorsHeader;
}

TensorFile readSafetensorsFile(const Bytes& file) {
    const std::uint64_t headerSize = safetensorsHeaderSize(*file);
    const Bytes data = withoutPrefix(file, std::min(file->size(), 8 + headerSize));
    TensorFile read{.name = file->name(), .format = "safetensors"};
    try {
        // Sorted keys, since the ordered kind of JSON takes quadratic time for many of them.
        const nlohmann::json header = nlohmann::json::parse(file->slice(8, headerSize));
        for (const auto& item : header.items()) {
            if (item.key() != "__metadata__") {
                read.entries.push_back(safetensorsEntry(displayable(item.key()), item.value(), data));
            }
        }
    } catch (const nlohmann::json::exception&) {
        throw Error::in(file->name(), msg("its header is truncated or damaged. Copy or write the file again."));
    }
    return read;
}

}  // namespace npuwb
