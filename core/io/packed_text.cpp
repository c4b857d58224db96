#include "core/io/packed_text.h"

#include <openssl/evp.h>
#include <zlib.h>

#include <new>

namespace npuwb {

std::string packAsText(std::span<const std::uint8_t> bytes) {
    uLongf size = compressBound(bytes.size());
    std::vector<std::uint8_t> packed(size);
    if (compress(packed.data(), &size, bytes.data(), bytes.size()) != Z_OK) {
        throw std::bad_alloc();
    }
    std::vector<std::uint8_t> text((size + 2) / 3 * 4 + 1);
    return {text.begin(), text.begin() + EVP_EncodeBlock(text.data(), packed.data(), static_cast<int>(size))};
}

std::optional<std::vector<std::uint8_t>> unpackText(std::string_view text, std::size_t most) {
    if (text.empty() || text.size() > 2 * compressBound(most)) {
        return std::nullopt;
    }
    const std::vector<std::uint8_t> letters(text.begin(), text.end());
    std::vector<std::uint8_t> packed(letters.size());
    const int packedSize = EVP_DecodeBlock(packed.data(), letters.data(), static_cast<int>(letters.size()));
    std::vector<std::uint8_t> bytes(most);
    uLongf size = most;
    if (packedSize < 0 || uncompress(bytes.data(), &size, packed.data(), static_cast<uLong>(packedSize)) != Z_OK) {
        return std::nullopt;
    }
    return std::vector(bytes.begin(), bytes.begin() + static_cast<std::ptrdiff_t>(size));
}

}  // namespace npuwb
