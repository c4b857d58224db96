#include "core/io/sha256.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>
#include <stdexcept>

#include "core/base/limits.h"
#include "core/io/files.h"

namespace npuwb {

std::string sha256(const ByteSource& bytes, const Job& job) {
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    if (!context || EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr) != 1) {
        throw std::runtime_error("OpenSSL offers no SHA-256");
    }
    Progress progress(job, msg("Hashing {}", fileName(bytes.name())), bytes.size());
    for (std::uint64_t offset = 0; offset < bytes.size(); offset += mebibyte) {
        const std::string block = bytes.slice(offset, mebibyte);
        EVP_DigestUpdate(context.get(), block.data(), block.size());
        progress.advance(block.size());
    }
    std::array<unsigned char, 32> digest{};
    EVP_DigestFinal_ex(context.get(), digest.data(), nullptr);
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace npuwb
