#pragma once

#include <nlohmann/json.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <tuple>

#include "core/base/message.h"

/// The library casts any number to an integer, and that is undefined for a number such as 1e300 in a damaged file.
template <typename Integer>
    requires(std::integral<Integer> && sizeof(Integer) > 1)
struct nlohmann::adl_serializer<Integer, void> {
    template <typename AnyJson>
    // NOLINTNEXTLINE(readability-identifier-naming): the library's name
    static void from_json(const AnyJson& json, Integer& value) {
        using Range = std::numeric_limits<Integer>;
        if (const auto* number = json.template get_ptr<const double*>();
            number != nullptr &&
            (*number < static_cast<double>(Range::min()) || *number >= static_cast<double>(Range::max()))) {
            // This throws the library's error for a wrong type, which every reader handles.
            std::ignore = json.template get_ref<const std::int64_t&>();
        }
        nlohmann::from_json(json, value);
    }

    template <typename AnyJson>
    // NOLINTNEXTLINE(readability-identifier-naming): the library's name
    static void to_json(AnyJson& json, Integer value) noexcept {
        nlohmann::to_json(json, value);
    }
};

namespace npuwb {

/// Keeps keys in the order written.
using Json = nlohmann::ordered_json;

/// Numbers that are not finite become `null`, and bytes that are not UTF-8 are replaced.
std::string toText(const Json& json, int indent = 2);

/// A file of `resources/facts`.
Json loadFacts(std::string_view name);

/// What is wrong with saved JSON, given what reading it threw.
Message damageOf(const std::exception& problem);

}  // namespace npuwb
