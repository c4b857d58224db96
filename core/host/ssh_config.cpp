#include "core/host/ssh_config.h"

#include <glob.h>

#include <cstdlib>
#include <iomanip>
#include <sstream>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

std::string userSshFolder() {
    const char* home = std::getenv("HOME");
    return std::string(home == nullptr ? "" : home) + "/.ssh/";
}

std::vector<std::string> includedFiles(const std::string& pattern) {
    const bool isRelative = !pattern.starts_with('/') && !pattern.starts_with('~');
    glob_t found{};
    ::glob((isRelative ? userSshFolder() + pattern : pattern).c_str(), GLOB_TILDE, nullptr, &found);
    std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    ::globfree(&found);
    return paths;
}

void collectAliases(const std::string& path, std::vector<std::string>& visited, std::vector<std::string>& aliases) {
    if (isAmong(path, visited)) {
        return;
    }
    visited.push_back(path);
    std::istringstream config;
    try {
        config.str(readFile(path));
    } catch (const Error&) {
        // These are only suggestions; ssh reports a configuration that it cannot read.
        return;
    }
    for (std::string line; std::getline(config, line);) {
        std::ranges::replace(line, '=', ' ');
        std::istringstream words(line);
        std::string keyword;
        words >> keyword;
        for (std::string word; words >> std::quoted(word) && !word.starts_with('#');) {
            if (lowerCase(keyword) == "include") {
                for (const std::string& included : includedFiles(word)) {
                    collectAliases(included, visited, aliases);
                }
            } else if (lowerCase(keyword) == "host" && word.find_first_of("*?!") == std::string::npos &&
                       !isAmong(word, aliases)) {
                aliases.push_back(word);
            }
        }
    }
}

}  // namespace

std::vector<std::string> sshAliases(const std::string& configPath) {
    std::vector<std::string> visited;
    std::vector<std::string> aliases;
    collectAliases(configPath.empty() ? userSshFolder() + "config" : configPath, visited, aliases);
    return aliases;
}

}  // namespace npuwb
