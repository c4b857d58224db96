#include "tests/fuzz/containers.h"

#include <sys/mman.h>
#include <zlib.h>

#include <bit>
#include <cstdint>
#include <stdexcept>

#include "core/loss/read/event_file.h"

namespace npuwb::test {
namespace {

std::string littleEndian(std::uint64_t value, std::size_t bytes) {
    return {reinterpret_cast<const char*>(&value), bytes};
}

}  // namespace

std::string storedZip(const std::vector<std::pair<std::string, std::string_view>>& members) {
    std::string files;
    std::string directory;
    for (const auto& [name, content] : members) {
        const std::uint64_t checksum = crc32_z(0, reinterpret_cast<const Bytef*>(content.data()), content.size());
        // The version needed; no flags, compression or date; the checksum, both sizes, and the lengths of two fields.
        const std::string entry = littleEndian(10, 2) + std::string(8, '\0') + littleEndian(checksum, 4) +
                                  littleEndian(content.size(), 4) + littleEndian(content.size(), 4) +
                                  littleEndian(name.size(), 2) + littleEndian(0, 2);
        directory +=
            "PK\1\2" + littleEndian(10, 2) + entry + std::string(10, '\0') + littleEndian(files.size(), 4) + name;
        files += "PK\3\4" + entry + name + std::string(content);
    }
    const std::string count = littleEndian(members.size(), 2);
    return files + directory + "PK\5\6" + littleEndian(0, 4) + count + count + littleEndian(directory.size(), 4) +
           littleEndian(files.size(), 4) + littleEndian(0, 2);
}

std::string eventRecord(std::string_view payload) {
    const std::string length = littleEndian(payload.size(), 8);
    return length + littleEndian(recordChecksum(length), 4) + std::string(payload) +
           littleEndian(recordChecksum(payload), 4);
}

std::string safetensorsOf(std::string_view header) {
    return littleEndian(header.size(), 8) + std::string(header) + std::string(64, '?');
}

std::string npzOf(std::string_view text) {
    std::string values;
    for (const char letter : text) {
        if (letter >= '0' && letter <= '9') {
            values += littleEndian(std::bit_cast<std::uint32_t>(static_cast<float>(letter - '0') + 0.5F), 4);
        }
    }
    const std::string header =
        "{'descr': '<f4', 'fortran_order': False, 'shape': (" + std::to_string(values.size() / 4) + ",), }\n";
    return storedZip({{"y.npy", "\x93NUMPY" + littleEndian(1, 2) + littleEndian(header.size(), 2) + header + values}});
}

MemoryFile::MemoryFile(std::string_view content) : file_(::memfd_create("input", MFD_CLOEXEC)) {
    if (!file_.isOpen() || !file_.writeAll(content)) {
        throw std::runtime_error("cannot make a file in memory");
    }
}

}  // namespace npuwb::test
