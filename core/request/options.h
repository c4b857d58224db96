#pragma once

#include <string>
#include <vector>

#include "core/base/message.h"
#include "core/request/value.h"

namespace npuwb {

/// One member of a request. The request's JSON, its keys in a project, its paths, its command line and that command's
/// help all come from the list of these that `optionsOf(request)` gives.
struct Option {
    /// "--name", "-n,--name", or "NAME" for a positional one. Empty if it is only saved.
    std::string names;
    Value value;
    /// What the help calls its value.
    std::string valueName;
    Message help;
    /// In JSON, with dots between the levels. Empty if it is only typed.
    std::string key;

    bool isPositional() const { return !names.empty() && !names.starts_with('-'); }
};

using Options = std::vector<Option>;

inline Option savedAs(std::string key, Value value) {
    return {.value = std::move(value), .key = std::move(key)};
}

Options operator+(Options first, const Options& second);
/// The same options, saved one level down.
Options savedUnder(const std::string& key, Options options);

/// With `usual`, the same options of a default request, only what differs from it is saved.
Json saveOptions(const Options& options, const Options* usual = nullptr);
/// Keys that are missing or null keep their defaults. Throws `Error`, naming the key.
void loadOptions(const Options& options, const Json& json);
Json shapeOf(const Options& options);
/// Visits those that are not empty.
void visitPaths(const Options& options, const PathVisitor& visit);
std::vector<std::string> pathsOf(const Options& options);

template <typename Request>
concept Described = requires(Request& request) { optionsOf(request); };

template <Described Request>
Json toJson(Request request) {
    return saveOptions(optionsOf(request));
}

template <Described Request>
Json toJsonWithoutDefaults(Request request) {
    Request usual;
    const Options defaults = optionsOf(usual);
    return saveOptions(optionsOf(request), &defaults);
}

template <Described Request>
Request fromJson(const Json& json) {
    Request request;
    loadOptions(optionsOf(request), json);
    return request;
}

template <Described Request>
std::vector<std::string> pathsOf(Request request) {
    return pathsOf(optionsOf(request));
}

/// A whole request, or none, as one member of something larger.
template <Described Request>
Value requestValue(std::optional<Request>* member) {
    static const Json shape = [] {
        Request usual;
        return shapeOf(optionsOf(usual));
    }();
    Value value;
    value.shape = shape;
    value.save = [=] { return *member ? toJsonWithoutDefaults(**member) : Json(); };
    value.load = [=](const Json& json) { *member = fromJson<Request>(json); };
    value.visitPaths = [=](const PathVisitor& visit) { visitPaths(*member ? optionsOf(**member) : Options(), visit); };
    return value;
}

}  // namespace npuwb
