#include "core/porting/index/project_index.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/strings.h"
#include "core/porting/tracer.h"

namespace npuwb {
namespace {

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

}  // namespace

ProjectIndex::ProjectIndex(std::vector<IndexedFile> files, std::string projectName)
    : files_(std::move(files)),
      modules_(pathsOf(files_), std::move(projectName)),
      isImported_(files_.size()),
      neighbours_(files_.size()),
      links_(files_.size()) {
    for (std::size_t file = 0; file < files_.size(); ++file) {
        fileByTree_[files_[file].script] = file;
        for (const std::string& path : files_[file].imports) {
            for (const std::size_t loaded : filesLoadedBy(file, path)) {
                isImported_[loaded] = isImported_[loaded] || loaded != file;
                neighbours_[file].push_back(loaded);
                neighbours_[loaded].push_back(file);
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

std::vector<const Script*> ProjectIndex::scriptsNear(std::size_t file) const {
    std::vector<std::size_t> near = {file};
    std::unordered_set<std::size_t> seen = {file};
    std::vector<const Script*> scripts;
    for (std::size_t next = 0; next < near.size(); ++next) {
        const std::vector<std::size_t>& others = neighbours_[near[next]];
        for (auto other = others.begin(); other != others.end() && near.size() < mostModulesVisited; ++other) {
            if (seen.insert(*other).second) {
                near.push_back(*other);
            }
        }
        if (files_[near[next]].script != nullptr) {
            scripts.push_back(files_[near[next]].script);
        }
    }
    return scripts;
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
    // Pairs of a use and its method. The method is null if the object cannot be traced.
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
