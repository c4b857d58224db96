#include "core/base/json.h"

#include "core/base/error.h"
#include "core/base/resources.h"

namespace npuwb {
std::string toText(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json loadFacts(std::string_view name) {
    return Json::parse(resource("facts/" + std::string(name)));
}

Message damageOf(const std::exception& problem) {
    const auto* own = dynamic_cast<const Error*>(&problem);
    return own != nullptr ? own->message() : msg("an entry is missing or has the wrong type: {}", problem.what());
}

}  // namespace npuwb
