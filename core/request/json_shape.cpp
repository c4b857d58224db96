#include "core/request/json_shape.h"

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/base/suggestions.h"

namespace npuwb {
namespace {

void require(bool holds, const std::string& key, const Message& wanted, const Json& value) {
    if (!holds) {
        const std::string found = value.is_string()      ? inQuotes(value.get<std::string>())
                                  : value.is_primitive() ? toText(value)
                                  : value.is_array()     ? "[…]"
                                                         : "{…}";
        throw Error(msg("the key \"{}\" takes {}, not {}. Correct it in a text editor.", key, wanted, found));
    }
}

void checkLeaf(const Json& value, std::string_view type, const std::string& key) {
    if (type.starts_with("text")) {
        require(value.is_string(), key, msg("text in quotes"), value);
    } else if (type == "flag") {
        require(value.is_boolean(), key, msg("true or false"), value);
    } else if (type == "number") {
        require(value.is_number() && value >= 0, key, msg("a number of 0 or more"), value);
    } else if (type.starts_with("count")) {
        require(value.is_number_unsigned(), key, msg("a whole number of 0 or more"), value);
    } else if (type == "object") {
        require(value.is_object(), key, msg("keys and values in braces"), value);
    } else {
        const std::vector<std::string_view> words = split(type, '|');
        require(value.is_string() && isAmong(value.get<std::string>(), words), key,
                msg("one of {}", join({words.begin(), words.end()}, ", ")), value);
    }
}

Error unknownKey(const std::string& prefix, const std::string& name, const Json& shape) {
    std::vector<std::string> known;
    for (const auto& entry : shape.items()) {
        known.push_back(entry.key());
    }
    const std::vector<std::string> near = nearestNames(name, known, 1);
    return Error(near.empty()
                     ? msg("the key {} is unknown. Remove it in a text editor. The keys allowed in that place are: {}.",
                           inQuotes(prefix + name), join(known, ", "))
                     : msg("the key {} is unknown. Change it to \"{}\" in a text editor, or remove it.",
                           inQuotes(prefix + name), near.front()));
}

}  // namespace

void requireShape(const Json& json, const Json& shape, UnknownKeys unknown, const std::string& key) {
    if (shape.is_string()) {
        checkLeaf(json, shape.get<std::string>(), key);
        return;
    }
    if (shape.is_array()) {
        require(json.is_array(), key, msg("a list in square brackets"), json);
        for (std::size_t i = 0; i < json.size(); ++i) {
            requireShape(json[i], shape.front(), unknown, key + "[" + std::to_string(i) + "]");
        }
        return;
    }
    checkLeaf(json, "object", key);
    const std::string prefix = key.empty() ? key : key + ".";
    for (const auto& entry : json.items()) {
        const auto inner = shape.find(shape.contains("*") ? "*" : entry.key());
        if (inner == shape.end() && unknown == UnknownKeys::Refused) {
            throw unknownKey(prefix, entry.key(), shape);
        }
        if (inner != shape.end() && (!entry.value().is_null() || shape.contains("*"))) {
            requireShape(entry.value(), *inner, unknown, prefix + entry.key());
        }
    }
    for (const auto& entry : shape.items()) {
        const bool isNeeded = entry.value().is_string() && entry.value().get<std::string>().ends_with('!');
        if (isNeeded && json.value(entry.key(), Json()).is_null()) {
            throw Error(msg("the key \"{}\" is missing. Add it in a text editor.", prefix + entry.key()));
        }
    }
}

}  // namespace npuwb
