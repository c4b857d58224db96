#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/io/descriptor.h"

// A mutated file rarely gets past its checksums, so these wrap mutated content in a sound container.
namespace npuwb::test {

std::string storedZip(const std::vector<std::pair<std::string, std::string_view>>& members);
std::string eventRecord(std::string_view payload);
/// Puts the header's length before it, and 64 bytes of values after it.
std::string safetensorsOf(std::string_view header);
/// An archive with one float32 array, which has the digits of the text as its values.
std::string npzOf(std::string_view text);

/// For the readers that take a path.
class MemoryFile {
public:
    explicit MemoryFile(std::string_view content);
    std::string path() const { return "/proc/self/fd/" + std::to_string(file_.number()); }

private:
    Descriptor file_;
};

}  // namespace npuwb::test
