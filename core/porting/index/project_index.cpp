#include "core/porting/index/project_index.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/strings.h"
#include "core/porting/tracer.h"

namespace npuwb {
namespace {

/// Bounds the work for one name, so that the cost of a project grows with its size alone.
constexpr std::size_t mostModulesVisited = 200;

std::vector<std::string> pathsOf(const std::vector<IndexedFile>& files) {
    std::vector<std::string> paths;
    std::ranges::transform(files, std::back_inserter(paths), &IndexedFile::path);
    return paths;
}

template <typename Key>
std::span<const Node> nodesUnder(const std::map<Key, std::vector<Node>>& table, const Key& key) {
    const auto found = table.find(key);
    return found == table.end() ? std::span<const Node>() : found->second;
}

/// Whether a star import of a TensorFlow module brings a name that some rule looks for.
bool starBrings(std::string_view module, std::string_view name) {
    const auto isOf = [&](std::string_view ending, Names names) {
        return module.ends_with(ending) && isAnyOf(name, names);
    };
    return isOf(".keras", {"Model", "Sequential", "Input", "layers", "models", "optimizers", "applications"}) ||
           isOf(".keras.models", {"Model", "Sequential", "load_model", "clone_model", "model_from_json"}) ||
           isOf(".keras.layers", {"Input", "Lambda", "Layer", "Dropout", "Bidirectional", "CuDNNLSTM", "CuDNNGRU"}) ||
           isOf(".keras.optimizers", {"SGD", "RMSprop", "Adam", "Adagrad", "Adadelta", "Adamax", "Nadam", "Ftrl"});
}

}  // namespace

struct ProjectIndex::Symbol {
    std::vector<const Binding*> bindings;
    std::vector<const Module*> modules;
    /// Its dotted name, if it is not the project's.
    std::string external;

    bool empty() const { return bindings.empty() && modules.empty() && external.empty(); }
};

ProjectIndex::ProjectIndex(std::vector<IndexedFile> files, std::string projectName)
    : files_(std::move(files)),
      modules_(pathsOf(files_), std::move(projectName)),
      isImported_(files_.size()),
      links_(files_.size()) {
    for (std::size_t file = 0; file < files_.size(); ++file) {
        fileByTree_[files_[file].script] = file;
        for (const std::string& path : files_[file].imports) {
            for (const std::size_t loaded : filesLoadedBy(file, path)) {
                isImported_[loaded] = isImported_[loaded] || loaded != file;
            }
        }
    }
    parallelFor(files_.size(), [&](std::size_t file) { link(file); });
    for (std::size_t file = 0; file < files_.size(); ++file) {
        for (const Link& link : links_[file]) {
            for (const Binding* binding : link.bindings) {
                uses_[binding->kind == Binding::Kind::Definition ? binding->value : binding->node].push_back(link.use);
            }
            handedOn_.insert(link.modules.begin(), link.modules.end());
        }
        if (files_[file].script != nullptr) {
            addClasses(*files_[file].script);
        }
    }
    addAttributes();
    addUnlinkedNames();
    addTracedUses();
}

void ProjectIndex::addAttributes() {
    for (const IndexedFile& file : files_) {
        for (const Node use :
             file.script == nullptr ? std::span<const Node>() : file.script->module().all("attribute")) {
            if (const auto named = attributes_.find(use.field("attribute").text()); named != attributes_.end()) {
                named->second.push_back(use);
            }
        }
    }
}

void ProjectIndex::addUnlinkedNames() {
    std::vector<std::set<std::string_view>> found(files_.size());
    parallelFor(files_.size(), [&](std::size_t file) {
        const Script* script = files_[file].script;
        for (const Node use : script == nullptr ? std::span<const Node>() : script->names().uses()) {
            if (use.role() != "object" && linkAt(use) == nullptr && script->names().resolve(use)) {
                found[file].insert(use.text());
            }
        }
        for (const Node use : script == nullptr ? std::span<const Node>() : script->module().all("attribute")) {
            if (use.role() != "object" && !isSelfAttribute(use) && linkAt(use) == nullptr &&
                !isWithin(script->nameOf(use), {"tf"})) {
                found[file].insert(use.field("attribute").text());
            }
        }
    });
    for (const auto& names : found) {
        unlinkedNames_.insert(names.begin(), names.end());
    }
}

bool ProjectIndex::mayBeUsedUnseen(Node name) const {
    return unlinkedNames_.contains(name.text()) || handedOn_.contains(fileOf(name));
}

std::span<const Node> ProjectIndex::attributesNamed(std::string_view name) const {
    return nodesUnder(attributes_, name);
}

std::vector<std::size_t> ProjectIndex::filesLoadedBy(std::size_t file, std::string_view importPath) const {
    std::vector<std::size_t> loaded;
    for (const Module* module : modules_.match(files_[file].path, importPath).chain) {
        if (module->file) {
            loaded.push_back(*module->file);
        }
    }
    return loaded;
}

void ProjectIndex::lookUpPath(std::size_t file, std::string_view path, Symbol& symbol, Visited& visited) const {
    const auto [chain, partsLeft] = modules_.match(files_[file].path, path);
    const std::string_view last = path.substr(path.rfind('.') + 1);
    if (chain.empty()) {
        symbol.external = path;
    } else if (partsLeft == 0 && chain.size() == 1) {
        symbol.modules.push_back(chain.back());
    } else if (partsLeft <= 1) {
        // A package may bind the name of one of its modules to something else.
        lookUpMember(*chain[chain.size() + partsLeft - 2], last, symbol, visited);
    }
}

void ProjectIndex::lookUpMember(const Module& module, std::string_view name, Symbol& symbol, Visited& visited) const {
    const Script* script = module.file ? files_[*module.file].script : nullptr;
    Symbol found;
    if (script != nullptr && visited.size() < mostModulesVisited && visited.emplace(&module, name).second) {
        for (const Binding* binding : script->names().globalBindingsOf(name)) {
            const std::string alias = script->names().resolve(binding->value).value_or("");
            if (isMainGuard(topLevelStatementOf(binding->node))) {
                continue;
            }
            if (binding->kind == Binding::Kind::Import) {
                lookUpPath(*module.file, binding->imported, found, visited);
            } else if (isFrameworkModule(alias)) {
                found.external = alias;
            } else {
                found.bindings.push_back(binding);
            }
        }
        if (found.empty()) {
            lookUpInStars(*module.file, name, found, visited);
        }
    }
    if (const Module* inner = found.empty() ? modules_.submodule(module, name) : nullptr) {
        found.modules.push_back(inner);
    }
    std::ranges::copy(found.bindings, std::back_inserter(symbol.bindings));
    std::ranges::copy(found.modules, std::back_inserter(symbol.modules));
    symbol.external = symbol.external.empty() ? found.external : symbol.external;
}

void ProjectIndex::lookUpInStars(std::size_t file, std::string_view name, Symbol& symbol, Visited& visited) const {
    const std::vector<Import>& imports = files_[file].script->names().imports();
    // The last star import that has the name wins.
    for (std::size_t place = imports.size(); place-- > 0 && symbol.empty();) {
        const Import& entry = imports[place];
        if (!entry.name.empty()) {
            continue;
        }
        if (const auto match = modules_.match(files_[file].path, entry.path); match.chain.empty()) {
            const bool bringsIt = isWithin(entry.path, {"tensorflow"}) && starBrings(entry.path, name);
            symbol.external = bringsIt ? entry.path + "." + std::string(name) : "";
        } else if (match.partsLeft == 0) {
            lookUpMember(*match.chain.back(), name, symbol, visited);
        }
    }
}

ProjectIndex::Symbol ProjectIndex::lookUpName(std::size_t file, Node identifier) const {
    Symbol symbol;
    Visited visited;
    const std::vector<const Binding*> bindings = files_[file].script->names().bindingsReaching(identifier);
    if (bindings.empty()) {
        lookUpInStars(file, identifier.text(), symbol, visited);
    }
    for (const Binding* binding : bindings) {
        if (binding->kind == Binding::Kind::Definition) {
            symbol.bindings.push_back(binding);
        } else if (binding->kind == Binding::Kind::Import) {
            lookUpPath(file, binding->imported, symbol, visited);
        }
    }
    return symbol;
}

void ProjectIndex::link(std::size_t file) {
    Script* script = files_[file].script;
    if (script == nullptr) {
        return;
    }
    std::unordered_set<std::string_view> ownNames;
    bool hasStar = false;
    for (const Import& entry : script->names().imports()) {
        hasStar |= entry.name.empty();
        if (!modules_.match(files_[file].path, entry.path).chain.empty()) {
            ownNames.insert(entry.name);
        }
    }
    for (const std::string_view kind : {"function_definition", "class_definition"}) {
        for (const Node definition : script->module().all(kind)) {
            ownNames.insert(definition.field("name").text());
        }
    }

    Script::Synonyms synonyms;
    for (Node use : script->names().uses()) {
        if (!ownNames.contains(use.text()) && !(hasStar && script->names().bindingsReaching(use).empty())) {
            continue;
        }
        Symbol symbol = lookUpName(file, use);
        while (!symbol.modules.empty() && use.role() == "object" &&
               use.parent().field("attribute").text() != "__dict__") {
            use = use.parent();
            Visited visited;
            for (const Module* module : std::exchange(symbol, {}).modules) {
                lookUpMember(*module, use.field("attribute").text(), symbol, visited);
            }
        }
        Link link{use, std::move(symbol.bindings)};
        for (const Module* module : symbol.modules) {
            if (module->file) {
                link.modules.push_back(*module->file);
            }
        }
        if (!link.bindings.empty() || !link.modules.empty()) {
            links_[file].push_back(std::move(link));
        } else if (const auto name = script->names().resolve(use); name && isFrameworkModule(symbol.external)) {
            synonyms.emplace(*name, symbol.external);
        }
    }
    std::ranges::sort(links_[file], {}, &Link::use);
    if (!synonyms.empty()) {
        script->findReferences(std::move(synonyms));
    }
}

const ProjectIndex::Link* ProjectIndex::linkAt(Node expression) const {
    if (!expression) {
        return nullptr;
    }
    const std::vector<Link>& links = links_[fileOf(expression)];
    const auto found = std::ranges::lower_bound(links, expression, {}, &Link::use);
    return found != links.end() && found->use == expression ? &*found : nullptr;
}

void ProjectIndex::addClasses(const Script& script) {
    for (const Node definition : script.module().all("class_definition")) {
        for (const Node base : lineageOf(definition)) {
            if (base != definition) {
                subclasses_[base].push_back(definition);
            }
        }
    }
    for (const Node function : script.module().all("function_definition")) {
        if (const Node owner = classOfMethod(function)) {
            members_[{owner, function.field("name").text()}].push_back(function);
            methodNames_.insert(function.field("name").text());
        }
    }
    for (const std::string_view kind : {"assignment", "augmented_assignment"}) {
        for (const Node assignment : script.module().all(kind)) {
            const Node owner = assignment.enclosing({"class_definition"});
            for (const Node target : targetsOf(assignment)) {
                if (target.is("attribute")) {
                    attributes_[target.field("attribute").text()];
                }
                if (owner && isSelfAttribute(target)) {
                    members_[{owner, target.field("attribute").text()}].push_back(target);
                } else if (owner && target.is("identifier") && statementOf(target).parent().parent() == owner) {
                    members_[{owner, target.text()}].push_back(target);
                }
            }
        }
    }
}

void ProjectIndex::addTracedUses() {
    // With a null method for an object that cannot be traced.
    std::vector<std::vector<std::pair<Node, Node>>> found(files_.size());
    parallelFor(files_.size(), [&](std::size_t file) {
        const Script* script = files_[file].script;
        const Tracer tracer(*this);
        for (const Node use : script == nullptr ? std::span<const Node>() : script->module().all("attribute")) {
            if (!methodNames_.contains(use.field("attribute").text()) || linkAt(use) != nullptr) {
                continue;
            }
            for (const Node member : tracer.membersNamedBy(use)) {
                if (!member || member.is("function_definition")) {
                    found[file].emplace_back(member, use);
                }
            }
        }
        for (const Node call : script == nullptr ? std::span<const Node>() : script->module().all("call")) {
            const Node callee = call.firstChild();
            if (callee.is("attribute") || linkAt(callee) != nullptr) {
                continue;
            }
            for (const Node origin : tracer.originsOf(callee)) {
                if (origin.is("function_definition") && !classOfMethod(origin)) {
                    found[file].emplace_back(origin, callee);
                }
            }
        }
    });
    for (const auto& uses : found) {
        for (const auto& [method, use] : uses) {
            if (method) {
                uses_[method].push_back(use);
            } else {
                untracedMethods_.insert(use.field("attribute").text());
            }
        }
    }
}

std::span<const Node> ProjectIndex::usesOf(Node definition) const {
    return nodesUnder(uses_, definition);
}

std::vector<Node> ProjectIndex::lineageOf(Node definition) const {
    constexpr std::size_t mostBases = 30;
    std::vector<Node> lineage = {definition};
    for (std::size_t next = 0; next < std::min(lineage.size(), mostBases); ++next) {
        for (const Node base : lineage[next].field("superclasses").children()) {
            const Link* link = linkAt(base);
            for (const Binding* binding : link == nullptr ? std::vector<const Binding*>() : link->bindings) {
                if (binding->value.is("class_definition") && !isAmong(binding->value, lineage)) {
                    lineage.push_back(binding->value);
                }
            }
        }
    }
    return lineage;
}

std::span<const Node> ProjectIndex::subclassesOf(Node definition) const {
    return nodesUnder(subclasses_, definition);
}

std::span<const Node> ProjectIndex::membersOf(Node definition, std::string_view name) const {
    return nodesUnder(members_, std::pair(definition, name));
}

}  // namespace npuwb
