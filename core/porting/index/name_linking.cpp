// Follows each name of a file through imports to its definition.
#include <algorithm>
#include <utility>

#include "core/base/strings.h"
#include "core/porting/index/project_index.h"

namespace npuwb {
namespace {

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
    /// Its dotted name, if it is not defined in the user's code.
    std::string external;

    bool empty() const { return bindings.empty() && modules.empty() && external.empty(); }
};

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

}  // namespace npuwb
