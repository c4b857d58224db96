#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace npuwb {

/// A file of `resources/`, compiled in and named by its path there.
struct Resource {
    std::string_view name;
    std::string_view bytes;
};

std::span<const Resource> allResources();
std::optional<std::string_view> findResource(std::string_view name);

/// For names that the code spells out: a missing one is a bug, and throws `std::logic_error`.
std::string_view resource(std::string_view name);

}  // namespace npuwb
