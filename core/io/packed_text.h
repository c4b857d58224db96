#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace npuwb {

/// Bytes for a JSON string: compressed with zlib, then written as Base64.
std::string packAsText(std::span<const std::uint8_t> bytes);

/// Nothing if the text is damaged, or holds more than `most` bytes.
std::optional<std::vector<std::uint8_t>> unpackText(std::string_view text, std::size_t most);

}  // namespace npuwb
