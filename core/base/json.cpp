#include "core/base/json.h"

#include <nlohmann/json.hpp>

#include "core/base/limits.h"
#include "core/base/resources.h"
#include "core/base/text_chunks.h"

namespace npuwb {

std::string toText(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json parseJson(const ByteSource& text) {
    const auto limitNesting = [&](int depth, Json::parse_event_t, const Json&) {
        if (static_cast<std::size_t>(depth) > limits::nesting) {
            throw Error::in(
                text.name(),
                msg("the nesting is deeper than the limit of {}. Check that this is the right file.", limits::nesting));
        }
        return true;
    };
    try {
        return Json::parse(text.slice(0, text.size()), limitNesting);
    } catch (const Json::parse_error& error) {
        throw errorAt(text, error.byte - 1,
                      msg("this is not valid JSON. Restore the file from a copy, or write it again."));
    }
}

Json loadFacts(std::string_view name) {
    return Json::parse(resource("facts/" + std::string(name)));
}

}  // namespace npuwb
