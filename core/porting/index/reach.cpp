#include "core/porting/index/reach.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/porting/object_kind.h"

namespace npuwb {
namespace {

bool onlyHandlesData(const Reference& reference) {
    const std::string_view last = reference.lastPart();
    return reference.isUnder({"tf.io",        "tf.data",        "tf.python_io",      "tf.gfile",
                              "tf.flags",     "tf.app",         "tf.logging",        "tf.get_logger",
                              "tf.image",     "tf.strings",     "tf.compat",         "tf.test",
                              "tf.config",    "tf.errors",      "tf.summary",        "tf.lite",
                              "tf.autograph", "tf.keras.utils", "tf.keras.datasets", "tf.keras.preprocessing"}) ||
           contains(last, "Feature") || last.ends_with("Example") || last.ends_with("List") ||
           last.starts_with("disable_") || last.starts_with("enable_");
}

bool marksModel(const Reference& reference) {
    const std::string_view last = reference.lastPart();
    const ObjectKind made = kindMadeBy(reference.name);
    if (reference.isUnder({"tf"})) {
        return (made != ObjectKind::Unknown && made != ObjectKind::Dataset) || last.ends_with("Session") ||
               last.ends_with("SessionCreator") ||
               reference.isUnder({"tf.function", "tf.GradientTape", "tf.Module", "tf.keras.applications",
                                  "tf.keras.optimizers", "tf.keras.backend.function", "tf.estimator.train_and_evaluate",
                                  "tf.saved_model.load", "tf.contrib.slim.learning", "tf.contrib.slim.evaluation",
                                  "tf.contrib.predictor", "tf.contrib.training.train"});
    }
    // Libraries that build or run their models themselves.
    return made == ObjectKind::Estimator ||
           reference.isUnder({"hvd.init", "keras.models", "keras.applications", "keras.Model", "keras.Sequential",
                              "tensorflow_hub", "tflearn", "tf_slim.learning", "tf_slim.evaluation", "tensorlayer",
                              "tensorpack", "tf_agents", "bert4keras", "keras_bert"}) ||
           (reference.isUnder({"transformers"}) && contains(reference.name, ".TF"));
}

bool isModelPart(const Reference& reference) {
    return reference.isUnder({"tf.Variable", "tf.get_variable", "tf.nn", "tf.matmul", "tf.layers", "tf.keras.layers",
                              "tf.estimator", "tf.import_graph_def", "tf.contrib.slim", "tf.contrib.learn",
                              "keras.layers", "hvd", "tensorflow_probability", "tf_slim", "sonnet"});
}

bool changesEnvironment(const Reference& reference) {
    return isAnyOf(reference.name, {"os.environ.setdefault", "os.environ.update", "os.putenv"}) ||
           (reference.name == "os.environ" && reference.node.parent().role() == "left");
}

Traits traitsOfName(const Reference& reference) {
    const auto flagIf = [](bool holds, unsigned flag) { return holds ? flag : 0U; };
    const bool loadsModule = reference.isUnder({"importlib", "imp", "runpy", "pydoc.locate", "hydra.utils"}) &&
                             !isAnyOf(reference.lastPart(), {"reload", "find_spec"});
    return {flagIf(reference.isUnder({"tf"}) && reference.call() && !onlyHandlesData(reference), Traits::Computes) |
            flagIf(marksModel(reference), Traits::RunsModel | Traits::Computes) |
            flagIf(isModelPart(reference), Traits::UsesModelParts) |
            flagIf(reference.isKerasModel(), Traits::BuildsKerasModel) |
            flagIf(reference.name == "npu.open", Traits::OpensDevice) |
            flagIf(changesEnvironment(reference), Traits::SetsEnvironment) |
            flagIf(reference.isUnder({"tf.keras.backend.set_session", "tf.estimator.Estimator", "tf.keras.estimator"}),
                   Traits::RunsKerasItself) |
            flagIf(loadsModule, Traits::ImportsByName)};
}

/// A decorator may put a definition into a registry, from where code takes it by a computed name.
bool mayBeRegistered(const Script& script, Node definition) {
    return std::ranges::any_of(definition.children(), [&](Node decorator) {
        const Node name =
            decorator.firstChild().is("call") ? decorator.firstChild().firstChild() : decorator.firstChild();
        return decorator.is("decorator") &&
               !isWithin(script.nameOf(name), {"tf", "functools", "contextlib", "dataclasses"});
    });
}

std::vector<Node> outermostDefinitions(const Script& script) {
    std::vector<Node> definitions;
    for (const std::string_view kind : {"function_definition", "class_definition"}) {
        for (const Node definition : script.module().all(kind)) {
            if (!definition.enclosing({"function_definition", "class_definition"})) {
                definitions.push_back(definition.parent().is("decorated_definition") ? definition.parent()
                                                                                     : definition);
            }
        }
    }
    std::ranges::sort(definitions);
    return definitions;
}

}  // namespace

Reach::Reach(const ProjectIndex& index) : index_(index) {
    std::size_t count = 0;
    for (const IndexedFile& file : index.files()) {
        files_.push_back({count, file.script == nullptr ? std::vector<Node>() : outermostDefinitions(*file.script)});
        count += 2 + files_.back().definitions.size();
    }
    parts_.resize(count);
    parallelFor(files_.size(), [&](std::size_t file) { describeParts(file); });
    addConsoleScripts();
    spreadTraits();
}

void Reach::addConsoleScripts() {
    for (std::size_t file = 0; file < files_.size(); ++file) {
        const IndexedFile& setup = index_.files()[file];
        if (setup.script == nullptr || fileName(setup.path) != "setup.py") {
            continue;
        }
        for (const Node string : setup.script->module().all("string")) {
            // As in "name = package.module:function".
            const std::string text = stringValue(string).value_or("");
            const std::size_t start = text.find('=') + 1;
            const std::size_t colon = text.find(':', start);
            const std::vector<std::size_t> loaded =
                start == 0 || colon == std::string::npos
                    ? std::vector<std::size_t>()
                    : index_.filesLoadedBy(file, trimmed(std::string_view(text).substr(start, colon - start)));
            if (!loaded.empty()) {
                files_[loaded.back()].isConsoleScript = true;
                addDefinitionsOf(loaded.back(), parts_[files_[loaded.back()].first + 1].leadsTo);
            }
        }
    }
}

std::size_t Reach::partOf(Node node) const {
    const std::size_t first = files_[index_.fileOf(node)].first;
    const std::vector<Node>& definitions = files_[index_.fileOf(node)].definitions;
    const auto after = std::ranges::upper_bound(definitions, node);
    // A call in the body of a class runs when the class is defined.
    if (after != definitions.begin() && std::prev(after)->contains(node) &&
        !(node.role() == "function" && !node.enclosing({"function_definition", "lambda", "decorator"}))) {
        return first + 1 + static_cast<std::size_t>(after - definitions.begin());
    }
    const Node statement = topLevelStatementOf(node);
    return first + (isMainGuard(statement) && statement.field("consequence").contains(node) ? 1 : 0);
}

void Reach::addDefinitionsOf(std::size_t file, std::vector<std::size_t>& parts) const {
    for (std::size_t place = 0; place < files_[file].definitions.size(); ++place) {
        parts.push_back(files_[file].first + 2 + place);
    }
}

std::vector<std::size_t> Reach::partsNamedBy(const ProjectIndex::Link& link) const {
    std::vector<std::size_t> parts;
    for (const Binding* binding : link.bindings) {
        parts.push_back(partOf(binding->node));
    }
    // If a module is passed as a value, as to getattr, any of its names may be used, including those that it has
    // imported.
    for (const std::size_t module : link.modules) {
        addDefinitionsOf(module, parts);
        for (const std::string& path : index_.files()[module].imports) {
            for (const std::size_t loaded : index_.filesLoadedBy(module, path)) {
                addDefinitionsOf(loaded, parts);
            }
        }
    }
    return parts;
}

void Reach::describeParts(std::size_t file) {
    const Script* script = index_.files()[file].script;
    if (script == nullptr) {
        return;
    }
    const std::size_t top = files_[file].first;
    parts_[top + 1].leadsTo.push_back(top);
    for (const Import& entry : script->names().imports()) {
        Part& part = parts_[partOf(entry.item)];
        const std::vector<std::size_t> loaded = index_.filesLoadedBy(file, entry.path);
        part.traits.flags |= loaded.empty() && isFrameworkModule(entry.path) ? Traits::ImportsFramework : 0U;
        for (const std::size_t other : loaded) {
            part.leadsTo.push_back(files_[other].first);
        }
    }
    for (const ProjectIndex::Link& link : index_.linksIn(file)) {
        std::ranges::copy(partsNamedBy(link), std::back_inserter(parts_[partOf(link.use)].leadsTo));
    }
    const auto reachesAllOwnNames = [&](Node node) {
        std::ranges::copy(partsNamedBy({.modules = {file}}), std::back_inserter(parts_[partOf(node)].leadsTo));
    };
    for (const Reference& reference : script->references()) {
        // Start-up code from an earlier port does not make a file an entry script.
        if (const Traits traits = traitsOfName(reference);
            traits.flags != 0 && !topLevelStatementOf(reference.node).field("name").text().starts_with("with_npu_")) {
            parts_[partOf(reference.node)].traits.flags |= traits.flags;
        }
        if (reference.isUnder({"fire.Fire", "sys.modules"})) {
            reachesAllOwnNames(reference.node);
        }
    }
    for (const Node call : script->module().all("call")) {
        const std::string_view callee = call.firstChild().text();
        if (isAnyOf(callee, {"globals", "eval"})) {
            reachesAllOwnNames(call);
        } else if (isAnyOf(callee, {"__import__", "exec"}) || callee.ends_with(".__subclasses__")) {
            parts_[partOf(call)].traits.flags |= Traits::ImportsByName;
        }
    }
    for (const Call& fit : script->methodCalls("fit")) {
        // A Keras model from any library.
        if (std::ranges::any_of(script->methodCalls("compile"),
                                [&](const Call& other) { return other.receiver().text() == fit.receiver().text(); })) {
            parts_[partOf(fit.node())].traits.flags |= Traits::RunsModel | Traits::Computes;
        }
    }
    for (const Node table : script->module().all("dictionary")) {
        // A function that reads a module-level table may use any model in that table.
        for (const Node use : script->names().usesOf(partOf(table) == top ? assignmentTargetOf(table).text() : "")) {
            parts_[partOf(use)].leadsTo.push_back(top);
        }
    }
    for (const Node definition : files_[file].definitions) {
        if (mayBeRegistered(*script, definition)) {
            parts_[top].leadsTo.push_back(partOf(definition));
        }
        // `app.run()` finds it by its name.
        if ((definition.is("decorated_definition") ? definition.field("definition") : definition)
                .field("name")
                .text() == "main") {
            parts_[top + 1].leadsTo.push_back(partOf(definition));
        }
    }
}

void Reach::spreadTraits() {
    std::vector<std::vector<std::size_t>> users(parts_.size());
    std::vector<std::size_t> pending;
    for (std::size_t part = 0; part < parts_.size(); ++part) {
        for (const std::size_t used : parts_[part].leadsTo) {
            users[used].push_back(part);
        }
        project_.flags |= parts_[part].traits.flags;
        pending.push_back(part);
    }
    while (!pending.empty()) {
        const std::size_t part = pending.back();
        pending.pop_back();
        for (const std::size_t user : users[part]) {
            unsigned& flags = parts_[user].traits.flags;
            if ((flags | parts_[part].traits.flags) != flags) {
                flags |= parts_[part].traits.flags;
                pending.push_back(user);
            }
        }
    }
}

Traits Reach::ofRun(std::size_t file) const {
    return parts_[files_[file].first + 1].traits;
}

Traits Reach::ofImport(const Import& entry) const {
    const std::vector<std::size_t> loaded = index_.filesLoadedBy(index_.fileOf(entry.item), entry.path);
    Traits traits{loaded.empty() && isFrameworkModule(entry.path) ? Traits::ImportsFramework : 0U};
    for (const std::size_t file : loaded) {
        traits.flags |= parts_[files_[file].first].traits.flags;
    }
    return traits;
}

Traits Reach::ofCall(Node call) const {
    Traits traits;
    for (const std::string_view kind : {"identifier", "attribute"}) {
        for (const Node name : call.all(kind)) {
            const Reference* reference = Script::of(call).referenceAt(name);
            traits.flags |= reference == nullptr ? 0U : traitsOfName(*reference).flags;
            const ProjectIndex::Link* link = index_.linkAt(name);
            for (const std::size_t part : link == nullptr ? std::vector<std::size_t>() : partsNamedBy(*link)) {
                traits.flags |= parts_[part].traits.flags;
            }
        }
    }
    return traits;
}

void Reach::startFrom(const std::vector<std::size_t>& entryScripts) {
    const auto loadsAnything = [&](std::size_t file) { return ofRun(file).hasAny(Traits::ImportsByName); };
    if (entryScripts.empty() || std::ranges::any_of(entryScripts, loadsAnything)) {
        return;
    }
    for (Part& part : parts_) {
        part.isReached = false;
    }
    std::vector<std::size_t> pending;
    for (const std::size_t file : entryScripts) {
        pending.push_back(files_[file].first + 1);
        // The user has named this entry script, but the code does not show how it is run. So all its definitions count
        // as reached.
        if (!ofRun(file).hasAny(Traits::Computes)) {
            addDefinitionsOf(file, pending);
        }
    }
    while (!pending.empty()) {
        Part& part = parts_[pending.back()];
        pending.pop_back();
        if (!std::exchange(part.isReached, true)) {
            std::ranges::copy(part.leadsTo, std::back_inserter(pending));
        }
    }
}

bool Reach::isReached(std::size_t file) const {
    return parts_[files_[file].first].isReached;
}

bool Reach::isReached(std::size_t file, std::size_t offset) const {
    const Node node = nodeAt(index_.files()[file].script->module(), offset);
    const Node function = enclosingFunction(node);
    const bool runsWithFile = node.enclosing({"function_definition", "class_definition", "decorated_definition"}) &&
                              !function.field("body").contains(node) && !enclosingFunction(function);
    return runsWithFile ? isReached(file) : parts_[partOf(node)].isReached;
}

}  // namespace npuwb
