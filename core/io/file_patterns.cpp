#include "core/io/file_patterns.h"

#include <glob.h>

#include <span>

#include "core/base/strings.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

std::string starOf(std::string_view path, std::string_view pattern) {
    const std::vector<std::string_view> pieces = split(pattern, '*');
    path.remove_prefix(std::min(path.size(), pieces.front().size()));
    path.remove_suffix(std::min(path.size(), pieces.back().size()));
    std::vector<std::string> stars;
    for (std::size_t i = 1; i + 1 < pieces.size(); ++i) {
        const std::size_t end = std::min(path.find(pieces[i]), path.size());
        stars.emplace_back(path.substr(0, end));
        path.remove_prefix(std::min(path.size(), end + pieces[i].size()));
    }
    stars.emplace_back(path);
    std::erase(stars, "");
    return join(stars, "/");
}

}  // namespace

bool isPattern(const std::string& path) {
    return contains(path, "*") && !pathExists(path);
}

std::vector<PatternMatch> matchPattern(const std::string& pattern) {
    std::string escaped;
    for (const char c : pattern) {
        escaped.append(c == '?' || c == '[' || c == '\\' ? "\\" : "").push_back(c);
    }
    glob_t found{};
    std::vector<PatternMatch> matches;
    if (::glob(escaped.c_str(), GLOB_NOSORT, nullptr, &found) == 0) {
        for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) {
            matches.push_back({path, starOf(path, pattern)});
        }
    }
    ::globfree(&found);
    std::ranges::sort(matches, naturalLess, &PatternMatch::path);
    return matches;
}

bool namesSomething(const std::string& pathOrPattern) {
    return isPattern(pathOrPattern) ? !matchPattern(pathOrPattern).empty() : pathExists(pathOrPattern);
}

}  // namespace npuwb
