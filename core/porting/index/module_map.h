// Which source file an import loads.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace npuwb {

struct Module {
    /// Its path without ".py" or "/__init__.py". Empty for the source folder itself.
    std::string key;
    /// Its place among the paths given. A folder without `__init__.py` has none.
    std::optional<std::size_t> file;
};

class ModuleMap {
public:
    /// `projectName` is the name of the source folder. Its files may import each other under that name.
    ModuleMap(const std::vector<std::string>& paths, std::string projectName);

    struct Match {
        /// The packages and the module that are loaded, outermost first. Empty if the name is not one of the user's
        /// modules.
        std::vector<const Module*> chain;
        /// The number of trailing parts of the name that are members of the last module in `chain`.
        std::size_t partsLeft = 0;
    };
    /// Python's search path is not in the source. So this tries the importer's folder and those above it, and then
    /// any folder that is not a package.
    Match match(std::string_view importer, std::string_view dottedName) const;
    const Module* submodule(const Module& package, std::string_view name) const;

private:
    const Module* find(const std::string& key) const;
    Match matchBelow(const Module& start, const std::vector<std::string_view>& parts, std::size_t first) const;

    std::string projectName_;
    std::unordered_map<std::string, Module> modules_;
    /// The modules that are in no package, by name.
    std::unordered_map<std::string, std::vector<const Module*>> outermost_;
};

}  // namespace npuwb
