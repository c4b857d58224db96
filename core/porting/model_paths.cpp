#include "core/porting/model_paths.h"

#include <filesystem>
#include <set>
#include <utility>

#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/io/sha256.h"

namespace npuwb {
namespace {

constexpr std::size_t longestModelPath = 1024;

/// The string that an expression is, or that its variable was given. Nothing if it is computed.
std::optional<std::string> writtenPathOf(const Script& script, Node expression) {
    Node value = withoutParentheses(expression);
    if (value.is("identifier")) {
        const std::vector<const Binding*> bindings = script.names().bindingsReaching(value);
        value =
            bindings.size() == 1 && bindings.front()->kind == Binding::Kind::Value ? bindings.front()->value : Node();
    }
    return value.all("interpolation").empty() ? stringValue(value) : std::nullopt;
}

/// Null for a call that takes the contents of a file instead of a path.
Node pathArgumentOf(const Reference& loader) {
    if (!loader.call() || isAnyOf(loader.lastPart(), {"import_graph_def", "model_from_json", "model_from_yaml"})) {
        return {};
    }
    const Call call(loader.call());
    // The loader of TensorFlow 1 takes a session and tags first.
    const bool takesSession = loader.lastPart() == "load" && call.find(2, "export_dir").has_value();
    for (const std::string_view keyword :
         {"filepath", "export_dir", "meta_graph_or_file", "saved_model_path", "saved_model_dir", "handle"}) {
        if (const std::optional<Argument> named = call.find(Call::keywordOnly, keyword)) {
            return named->value;
        }
    }
    const std::optional<Argument> placed = call.find(takesSession ? 2 : 0, "filepath");
    return placed ? placed->value : Node();
}

/// Whether the string is inside a call that loads or opens a file. A string elsewhere, such as a default, may never
/// reach that call.
bool mayBePathToRead(Node text) {
    if (isAnyOf(text.role(), {"subscript", "key"}) || text.parent().is("comparison_operator")) {
        return false;
    }
    for (Node call = text.enclosing({"call"}); call; call = call.enclosing({"call"})) {
        const Call given(call);
        const std::string name = lowerCase(lastNameOf(given.callee()));
        if (isAnyOf(name, {"open", "gfile", "fastgfile"})) {
            const std::optional<Argument> mode = given.find(1, "mode");
            return !mode || stringValue(mode->value).value_or("").starts_with('r');
        }
        if (isAnyOf(name, {"load_model", "load", "load_v2", "import_meta_graph", "load_from_saved_model",
                           "from_saved_model"})) {
            return true;
        }
    }
    return false;
}

/// A checkpoint is identified by its prefix, and a SavedModel by its folder.
std::string modelPlaceOf(const std::string& path) {
    std::string place = std::filesystem::path(path).lexically_normal();
    for (const std::string_view ending : {"/", "/saved_model.pb", "/saved_model.pbtxt", ".meta", ".index"}) {
        place.resize(place.size() - (place.ends_with(ending) ? ending.size() : 0));
    }
    return place;
}

/// The file with the graph. Empty if there is none on this machine.
std::string graphFileAt(const std::string& place) {
    for (const char* ending : {"", "/saved_model.pb", "/saved_model.pbtxt", ".meta"}) {
        if (std::error_code ignored; std::filesystem::is_regular_file(place + ending, ignored)) {
            return place + ending;
        }
    }
    return {};
}

bool areSameGraphFiles(const std::string& first, const std::string& second, const Job& job) {
    return isSameFile(first, second) || (stampOf(first).size == stampOf(second).size &&
                                         sha256(*openFile(first), job) == sha256(*openFile(second), job));
}

/// The model of a run, and the folders in which the code may start.
struct SoughtModel {
    std::string place;
    std::set<std::string> folders;
    Job job;

    bool isNamedBy(const std::string& text) const {
        std::string path = modelPlaceOf(text);
        const std::string own = place.starts_with('/') ? graphFileAt(place) : "";
        bool isAnother = false;
        for (const std::string& folder : folders) {
            if (const std::string found = graphFileAt(std::filesystem::path(folder) / path); !found.empty()) {
                if (!own.empty() && areSameGraphFiles(found, own, job)) {
                    return true;
                }
                isAnother = true;
            }
        }
        while (path.starts_with("../")) {
            path.erase(0, 3);
        }
        // If the path is not a file on this machine, only its spelling can be compared.
        const std::string spelled = place.substr(place.starts_with('/') ? 0 : place.find(':') + 1);
        return !isAnother && !path.empty() && (spelled == path || spelled.ends_with("/" + path));
    }
};

}  // namespace

bool readsWholeModel(const Reference& reference) {
    const std::string_view last = reference.lastPart();
    return reference.isUnder({"tf", "keras", "tensorflow_hub"}) &&
           (isAnyOf(last, {"load_model", "import_graph_def", "import_meta_graph", "model_from_json", "model_from_yaml",
                           "load_from_saved_model", "from_saved_model"}) ||
            (isAnyOf(last, {"load", "load_v2"}) && contains(reference.name, "saved_model")) ||
            reference.name == "tensorflow_hub.load");
}

void noteModelPaths(const RuleContext& context, PortedFile& file) {
    const Script& script = context.script;
    const auto runs = [&](Node code) {
        return context.settings.reach->isReached(context.fileNumber(), code.range().begin);
    };
    for (const Reference& reference : script.references()) {
        if (readsWholeModel(reference) && runs(reference.node)) {
            const std::optional<std::string> path = writtenPathOf(script, pathArgumentOf(reference));
            file.computesModelPath |= !path;
            if (path) {
                file.loadedPaths.push_back(*path);
            }
        }
    }
    // A table in the code may contain very many strings, so reachability is checked once for each statement.
    Node statement;
    bool isReached = false;
    for (const Node text : script.module().all("string")) {
        if (text.text().size() > longestModelPath || !mayBePathToRead(text)) {
            continue;
        }
        if (const Node own = statementOf(text); std::exchange(statement, own) != own) {
            isReached = runs(text);
        }
        if (isReached) {
            file.otherPaths.push_back(stringValue(text).value_or(""));
        }
    }
}

bool namesModelFile(const PortResult& code, const Words& arguments, const std::string& model, const Job& job) {
    SoughtModel sought{modelPlaceOf(model), {code.request.input}, job.silent()};
    const bool computesPath = std::ranges::any_of(code.files, &PortedFile::computesModelPath);
    std::set<std::string> paths;
    for (const PortedFile& file : code.files) {
        if (file.isEntry) {
            sought.folders.insert(parentFolder(code.request.input + "/" + file.path));
        }
        paths.insert(file.loadedPaths.begin(), file.loadedPaths.end());
        if (computesPath) {
            paths.insert(file.otherPaths.begin(), file.otherPaths.end());
        }
    }
    for (const std::string& argument : computesPath ? arguments : Words()) {
        paths.insert({argument, argument.substr(argument.find('=') + 1)});
    }
    return std::ranges::any_of(paths, [&](const std::string& path) { return sought.isNamedBy(path); });
}

}  // namespace npuwb
