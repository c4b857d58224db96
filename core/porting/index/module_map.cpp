#include "core/porting/index/module_map.h"

#include <algorithm>

#include "core/base/strings.h"

namespace npuwb {
namespace {

std::string folderOfKey(std::string_view key) {
    const std::size_t slash = key.rfind('/');
    return std::string(slash == std::string_view::npos ? "" : key.substr(0, slash));
}

bool loadsFile(const ModuleMap::Match& match) {
    return std::ranges::any_of(match.chain, [](const Module* module) { return module->file.has_value(); });
}

}  // namespace

ModuleMap::ModuleMap(const std::vector<std::string>& paths, std::string projectName)
    : projectName_(std::move(projectName)) {
    modules_[""];
    for (std::size_t file = 0; file < paths.size(); ++file) {
        const std::string& path = paths[file];
        if (!path.ends_with(".py")) {
            continue;
        }
        const bool isPackage = path == "__init__.py" || path.ends_with("/__init__.py");
        std::string key = isPackage ? folderOfKey(path) : path.substr(0, path.size() - 3);
        modules_[key] = {key, file};
        for (bool isNew = true; isNew;) {
            key = folderOfKey(key);
            isNew = modules_.try_emplace(key, Module{key}).second;
        }
    }
    for (const auto& [key, module] : modules_) {
        if (!key.empty() && !find(folderOfKey(key))->file) {
            outermost_[key.substr(key.rfind('/') + 1)].push_back(&module);
        }
    }
    for (auto& [name, modules] : outermost_) {
        std::ranges::sort(modules, {}, &Module::key);
    }
}

const Module* ModuleMap::find(const std::string& key) const {
    const auto found = modules_.find(key);
    return found == modules_.end() ? nullptr : &found->second;
}

const Module* ModuleMap::submodule(const Module& package, std::string_view name) const {
    return find(package.key + (package.key.empty() ? "" : "/") + std::string(name));
}

ModuleMap::Match ModuleMap::matchBelow(const Module& start, const std::vector<std::string_view>& parts,
                                       std::size_t first) const {
    Match match{{&start}, parts.size() - first};
    for (; match.partsLeft > 0; --match.partsLeft) {
        const Module* next = submodule(*match.chain.back(), parts[parts.size() - match.partsLeft]);
        if (next == nullptr) {
            break;
        }
        match.chain.push_back(next);
    }
    return match;
}

ModuleMap::Match ModuleMap::match(std::string_view importer, std::string_view dottedName) const {
    const std::size_t dots = std::min(dottedName.find_first_not_of('.'), dottedName.size());
    std::vector<std::string_view> parts = split(dottedName.substr(dots), '.');
    std::erase(parts, "");
    std::string folder = folderOfKey(importer);
    if (dots > 0) {
        for (std::size_t level = 1; level < dots; ++level) {
            folder = folderOfKey(folder);
        }
        return find(folder) == nullptr ? Match() : matchBelow(*find(folder), parts, 0);
    }
    if (parts.empty() || isAnyOf(parts[0], {"tensorflow", "keras", "horovod", "npu_bridge", "npu_device"})) {
        return {};
    }

    Match best;
    const auto consider = [&](const Module* first) {
        // A script named like the library that it imports does not import itself.
        if (first == nullptr || first->key + ".py" == importer) {
            return;
        }
        Match match = matchBelow(*first, parts, 1);
        if ((loadsFile(match) || match.partsLeft == 0) && (!loadsFile(best) || match.partsLeft < best.partsLeft)) {
            best = std::move(match);
        }
    };
    for (;; folder = folderOfKey(folder)) {
        consider(find(folder) == nullptr ? nullptr : submodule(*find(folder), parts[0]));
        if (folder.empty()) {
            break;
        }
    }
    consider(parts[0] == projectName_ ? find("") : nullptr);
    // A module name that occurs in many folders does not identify a module.
    constexpr std::size_t mostNamesakes = 8;
    if (const auto found = outermost_.find(std::string(parts[0]));
        best.chain.empty() && found != outermost_.end() && found->second.size() <= mostNamesakes) {
        std::ranges::for_each(found->second, consider);
    }
    return best;
}

}  // namespace npuwb
