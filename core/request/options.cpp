#include "core/request/options.h"

#include <algorithm>

#include "core/request/json_shape.h"

namespace npuwb {
namespace {

Json::json_pointer placeOf(const Option& option) {
    std::string pointer = "/" + option.key;
    std::ranges::replace(pointer, '.', '/');
    return Json::json_pointer(pointer);
}

}  // namespace

Options operator+(Options first, const Options& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Options savedUnder(const std::string& key, Options options) {
    for (Option& option : options) {
        option.key.insert(0, option.key.empty() ? "" : key + ".");
    }
    return options;
}

Json saveOptions(const Options& options, const Options* usual) {
    Json json = Json::object();
    for (std::size_t i = 0; i < options.size(); ++i) {
        if (options[i].key.empty()) {
            continue;
        }
        if (Json saved = options[i].value.save(); usual == nullptr || saved != usual->at(i).value.save()) {
            json[placeOf(options[i])] = std::move(saved);
        }
    }
    return json;
}

void loadOptions(const Options& options, const Json& json) {
    requireShape(json, shapeOf(options), UnknownKeys::Ignored);
    for (const Option& option : options) {
        if (!option.key.empty() && json.contains(placeOf(option)) && !json.at(placeOf(option)).is_null()) {
            option.value.load(json.at(placeOf(option)));
        }
    }
}

Json shapeOf(const Options& options) {
    Json shape = Json::object();
    for (const Option& option : options) {
        if (!option.key.empty()) {
            shape[placeOf(option)] = option.value.shape;
        }
    }
    return shape;
}

void visitPaths(const Options& options, const PathVisitor& visit) {
    for (const Option& option : options) {
        if (option.value.visitPaths) {
            option.value.visitPaths([&](std::string& path, PathRole role) {
                if (!path.empty()) {
                    visit(path, role);
                }
            });
        }
    }
}

std::vector<std::string> pathsOf(const Options& options) {
    std::vector<std::string> paths;
    visitPaths(options, [&](const std::string& path, PathRole /*role*/) { paths.push_back(path); });
    return paths;
}

}  // namespace npuwb
