#include "core/project/lossless_json.h"

#include <fmt/format.h>

#include <charconv>

#include "core/base/error.h"
#include "core/base/unicode.h"
#include "core/io/json_file.h"
#include "core/io/text_decoding.h"

namespace npuwb {
namespace {

std::string escapedBytes(const std::string& text) {
    const bool isUnicode = isUtf8(text);
    std::string escaped;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte == 0 || (byte >= 0x80 && !isUnicode)) {
            escaped.append(1, '\0').append(fmt::format("{:02x}", byte));
        } else {
            escaped += c;
        }
    }
    return escaped;
}

std::string unescapedBytes(const std::string& text) {
    std::string bytes;
    for (std::size_t i = 0; i < text.size(); ++i) {
        unsigned char byte = 0;
        const char* digits = text.data() + i + 1;
        if (text[i] == '\0' && i + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
            bytes += static_cast<char>(byte);
            i += 2;
        } else {
            bytes += text[i];
        }
    }
    return bytes;
}

Json withMappedStrings(const Json& json, std::string (*map)(const std::string&)) {
    if (!json.is_structured()) {
        return json.is_string() ? Json(map(json.get_ref<const std::string&>())) : json;
    }
    Json mapped(json.type());
    for (const auto& entry : json.items()) {
        if (json.is_array()) {
            mapped.push_back(withMappedStrings(entry.value(), map));
        } else {
            mapped.get_ref<Json::object_t&>().emplace_back(map(entry.key()), withMappedStrings(entry.value(), map));
        }
    }
    return mapped;
}

}  // namespace

std::string toLosslessText(const Json& json) {
    return toText(withMappedStrings(json, escapedBytes)) + "\n";
}

Json parseLosslessText(const Bytes& file) {
    const Bytes text = decodeText(file, {});
    if (!text || text->size() == 0) {
        throw Error::in(file->name(), msg("this project file is empty or is not text. Restore it from a copy."));
    }
    if (!isUtf8(text->slice(0, text->size()))) {
        throw Error::in(file->name(), msg("a project file must be in UTF-8. Save it as UTF-8 in a text editor."));
    }
    return withMappedStrings(parseJson(*text), unescapedBytes);
}

}  // namespace npuwb
