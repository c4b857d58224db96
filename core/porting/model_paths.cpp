#include "core/porting/model_paths.h"

#include <filesystem>
#include <set>
#include <utility>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/io/sha256.h"

namespace npuwb {
namespace {

constexpr std::size_t longestModelPath = 1024;
/// Stands before the end of a path whose folder the code computes.
constexpr std::string_view unknownFolder = "*/";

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

bool opensFile(const std::string& callee) {
    return isAnyOf(callee, {"open", "gfile", "fastgfile"});
}

bool loadsFile(const std::string& callee) {
    return isAnyOf(callee,
                   {"load_model", "load", "load_v2", "import_meta_graph", "load_from_saved_model", "from_saved_model"});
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
        if (opensFile(name)) {
            const std::optional<Argument> mode = given.find(1, "mode");
            return !mode || stringValue(mode->value).value_or("").starts_with('r');
        }
        if (loadsFile(name)) {
            return true;
        }
    }
    return false;
}

/// The parts of `os.path.join(a, b)`, `Path(a, b)`, `a / b` or `a + b`. None for another expression.
struct PathParts {
    std::vector<Node> parts;
    std::string_view separator = "/";

    explicit PathParts(Node expression) {
        if (expression.is("binary_operator")) {
            const Node left = expression.field("left");
            parts = {left, expression.field("right")};
            separator = trimmed(expression.text().substr(left.text().size())).starts_with('+') ? "" : "/";
        } else if (expression.is("call") && isAnyOf(lastNameOf(Call(expression).callee()), {"join", "Path", "str"})) {
            const Call call(expression);
            std::ranges::transform(call.arguments(), std::back_inserter(parts), &Argument::value);
        }
    }
};

/// Puts the end of the path that the code's text shows before `path`. Returns whether that is all of the expression.
bool prependWrittenPath(const Script& script, Node expression, std::string& path, int levelsLeft = 16) {
    if (const std::optional<std::string> written = writtenPathOf(script, expression)) {
        path.insert(0, *written);
        return true;
    }
    const PathParts joined(withoutParentheses(expression));
    for (std::size_t i = joined.parts.size(); levelsLeft > 0 && i-- > 0;) {
        if (!prependWrittenPath(script, joined.parts[i], path, levelsLeft - 1)) {
            return false;
        }
        if (i == 0 || (!joined.separator.empty() && path.starts_with('/'))) {
            return true;
        }
        path.insert(0, joined.separator);
    }
    return false;
}

/// The path that ends with this string. Nothing if the string is only its folder.
std::optional<std::string> pathEndingWith(const Script& script, Node text) {
    Node whole = withParentheses(text);
    for (int level = 0; level < 16; ++level) {
        const Node outer = callTaking(whole) ? callTaking(whole) : whole.parent();
        const PathParts joined(outer);
        if (joined.parts.empty()) {
            break;
        }
        if (joined.parts.back() != whole) {
            return std::nullopt;
        }
        whole = withParentheses(outer);
    }
    std::string path;
    const std::string taker = callTaking(whole) ? lowerCase(lastNameOf(Call(callTaking(whole)).callee())) : "";
    if (prependWrittenPath(script, whole, path) && (opensFile(taker) || loadsFile(taker))) {
        return path;
    }
    return std::string(unknownFolder) + path.substr(std::min(path.find_first_not_of('/'), path.size()));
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

/// The folders beside the one that has the model, such as those of its other versions.
std::set<std::string> foldersBeside(const std::string& place) try {
    const Words beside = place.starts_with('/') ? listFolder(parentFolder(parentFolder(place))) : Words();
    return {beside.begin(), beside.end()};
} catch (const Error&) {
    return {};
}

/// The model of a run, and the folders in which the code may start.
struct SoughtModel {
    std::string place;
    std::set<std::string> folders;
    Job job;
    /// The folders that the arguments of the scripts name.
    std::set<std::string> givenFolders;
    /// The source folder and all its subfolders.
    std::set<std::string> codeFolders;

    /// For each of these folders that has a model at `path`, whether that is the sought model.
    std::set<bool> findIn(const std::set<std::string>& where, const std::string& path) const {
        const std::string own = place.starts_with('/') ? graphFileAt(place) : "";
        std::set<bool> areSought;
        for (const std::string& folder : where) {
            job.throwIfCancelled();
            if (const std::string found = graphFileAt(std::filesystem::path(folder) / path); !found.empty()) {
                areSought.insert(!own.empty() && areSameGraphFiles(found, own, job));
            }
        }
        return areSought;
    }

    bool isNamedBy(const std::string& text) const {
        const bool isOnlyEnd = text.starts_with(unknownFolder);
        std::string path = modelPlaceOf(text.substr(isOnlyEnd ? unknownFolder.size() : 0));
        if (const std::set<bool> found = findIn(isOnlyEnd ? givenFolders : folders, path); !found.empty()) {
            return found.contains(true);
        }
        const bool isBesideScript = findIn(folders, path).contains(true);
        while (path.starts_with("../")) {
            path.erase(0, 3);
        }
        // If the path is not a file on this machine, only its spelling can be compared.
        const std::string spelled = place.substr(place.starts_with('/') ? 0 : place.find(':') + 1);
        if (!isBesideScript && (path.empty() || (spelled != path && !spelled.ends_with("/" + path)))) {
            return false;
        }
        // The path may lead into any of these folders, so none may have another model under that name.
        return !findIn(codeFolders, path).contains(false) &&
               (isBesideScript || !findIn(foldersBeside(place), path).contains(false));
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
        if (const std::optional<std::string> path = isReached ? pathEndingWith(script, text) : std::nullopt) {
            file.otherPaths.push_back(*path);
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
        const std::string value = argument.substr(argument.find('=') + 1);
        paths.insert({argument, value});
        for (const std::string& folder : sought.folders) {
            sought.givenFolders.insert(std::filesystem::path(folder) / value);
        }
    }
    sought.codeFolders.insert(code.request.input);
    for (const TreeEntry& entry : code.tree) {
        if (entry.kind != TreeEntry::Kind::File) {
            sought.codeFolders.insert(code.request.input + "/" + entry.path);
        }
    }
    return std::ranges::any_of(paths, [&](const std::string& path) { return sought.isNamedBy(path); });
}

}  // namespace npuwb
