#include "core/base/resources.h"

#include <stdexcept>
#include <string>

namespace npuwb {

std::optional<std::string_view> findResource(std::string_view name) {
    for (const Resource& entry : allResources()) {
        if (entry.name == name) {
            return entry.bytes;
        }
    }
    return std::nullopt;
}

std::string_view resource(std::string_view name) {
    if (const auto bytes = findResource(name)) {
        return *bytes;
    }
    throw std::logic_error("missing resource " + std::string(name));
}

}  // namespace npuwb
