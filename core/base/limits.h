#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace npuwb {

constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20;

namespace limits {
constexpr std::uint64_t textBytes = mebibyte * 16 * 1024;
constexpr std::uint64_t lineBytes = mebibyte * 256;
constexpr std::uint64_t stringBytes = mebibyte * 32;
constexpr std::uint64_t sourceBytes = mebibyte * 10;
constexpr std::uint64_t workbookBytes = mebibyte * 512;
constexpr std::size_t nesting = 256;
constexpr std::size_t rank = 32;
}  // namespace limits

/// Refuses a text file over `limits::textBytes`.
void requireTextSize(std::string_view file, std::uint64_t bytes);

/// Refuses, before anything is allocated, what will not fit in the memory that this process may still take.
void requireMemory(std::string_view file, std::uint64_t bytes);

}  // namespace npuwb
