#pragma once

#include <map>
#include <set>
#include <span>
#include <unordered_set>

#include "core/porting/index/module_map.h"
#include "core/porting/script.h"
#include "core/source/source_text.h"

namespace npuwb {

struct IndexedFile {
    std::string path;
    const SourceText* source = nullptr;
    /// Null if it is not Python, does not parse, or was not kept.
    Script* script = nullptr;
    /// `Import::path` of each of its imports.
    std::vector<std::string> imports;
};

/// Links the names in the source files to their definitions in other files. Once built, any thread may read it.
class ProjectIndex {
public:
    /// It also tells each script which of its names come from TensorFlow by way of another file.
    ProjectIndex(std::vector<IndexedFile> files, std::string projectName);

    const std::vector<IndexedFile>& files() const { return files_; }
    std::size_t fileOf(Node node) const { return fileByTree_.at(node.tree()); }
    /// The files that an import in `file` runs.
    std::vector<std::size_t> filesLoadedBy(std::size_t file, std::string_view importPath) const;
    bool isImported(std::size_t file) const { return isImported_[file]; }
    /// The file's own script, and the nearest 200 scripts that are connected to it by imports in either direction.
    std::vector<const Script*> scriptsNear(std::size_t file) const;

    /// A name or attribute that refers to functions, classes, another file's variables, or modules used as values.
    struct Link {
        Node use;
        std::vector<const Binding*> bindings;
        std::vector<std::size_t> modules;
    };
    /// In the order of the text.
    const std::vector<Link>& linksIn(std::size_t file) const { return links_[file]; }
    const Link* linkAt(Node expression) const;

    /// The expressions that name a function, class or method; or, by its bound name, a variable of another file.
    std::span<const Node> usesOf(Node definition) const;
    /// Whether a method of this name is used on an object that could not be traced.
    bool hasUntracedUse(std::string_view method) const { return untracedMethods_.contains(method); }

    /// Whether code may use a function or variable of a module in a way that `usesOf` does not show.
    bool mayBeUsedUnseen(Node name) const;

    /// Every `object.name` in the source code, if some code assigns to that name.
    std::span<const Node> attributesNamed(std::string_view name) const;

    /// The class itself, then its base classes in the source code.
    std::vector<Node> lineageOf(Node definition) const;
    std::span<const Node> subclassesOf(Node definition) const;
    /// The class's own members of that name: a method, or the targets of assignments in its body and to `self`.
    std::span<const Node> membersOf(Node definition, std::string_view name) const;

private:
    /// Limits the work for one query, so that the total cost grows only linearly with the size of the source code.
    static constexpr std::size_t mostModulesVisited = 200;

    struct Symbol;
    using Visited = std::set<std::pair<const Module*, std::string_view>>;
    void lookUpPath(std::size_t file, std::string_view path, Symbol& symbol, Visited& visited) const;
    void lookUpMember(const Module& module, std::string_view name, Symbol& symbol, Visited& visited) const;
    void lookUpInStars(std::size_t file, std::string_view name, Symbol& symbol, Visited& visited) const;
    Symbol lookUpName(std::size_t file, Node identifier) const;
    void link(std::size_t file);
    void addClasses(const Script& script);
    void addAttributes();
    void addUnlinkedNames();
    /// Adds the uses that need the tracer: uses of methods, and calls of functions that were passed on or returned.
    void addTracedUses();

    std::vector<IndexedFile> files_;
    ModuleMap modules_;
    std::unordered_map<const SyntaxTree*, std::size_t> fileByTree_;
    std::vector<bool> isImported_;
    /// For each file, those that it imports and those that import it.
    std::vector<std::vector<std::size_t>> neighbours_;
    std::vector<std::vector<Link>> links_;
    std::map<Node, std::vector<Node>> uses_;
    std::map<Node, std::vector<Node>> subclasses_;
    std::map<std::pair<Node, std::string_view>, std::vector<Node>> members_;
    std::map<std::string_view, std::vector<Node>> attributes_;
    std::unordered_set<std::string_view> methodNames_;
    std::unordered_set<std::string_view> untracedMethods_;
    /// The names that are used somewhere without being linked to a definition or a local variable.
    std::unordered_set<std::string_view> unlinkedNames_;
    /// The files that are used as a value, such as an argument of `getattr`.
    std::set<std::size_t> handedOn_;
};

}  // namespace npuwb
