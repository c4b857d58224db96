#include "core/accuracy/expanded_patterns.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <span>

#include "core/accuracy/dropped_files.h"
#include "core/io/file_patterns.h"

namespace npuwb {
namespace {

bool isInWord(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || static_cast<unsigned char>(c) >= 0x80;
}

/// With a star for the words in which the paths differ.
std::string commonPatternOf(std::span<const std::string> paths) {
    std::string start = paths.front();
    for (const std::string& path : paths) {
        start.erase(std::ranges::mismatch(start, path).in1, start.end());
    }
    start.erase(std::find_if_not(start.rbegin(), start.rend(), isInWord).base(), start.end());
    std::string end = paths.front().substr(start.size());
    for (const std::string& path : paths) {
        const auto rest = path.rend() - std::ssize(start);
        end.erase(end.begin(), std::mismatch(end.rbegin(), end.rend(), path.rbegin(), rest).first.base());
    }
    end.erase(end.begin(), std::ranges::find_if_not(end, isInWord));
    return start + "*" + end;
}

/// What the star stands for in each, if the pattern matches these paths and no others.
std::optional<std::set<std::string>> starsOf(const std::string& pattern, std::span<const std::string> paths) {
    std::set<std::string> stars;
    std::set<std::string> matched;
    for (const PatternMatch& match : matchPattern(pattern)) {
        stars.insert(match.star);
        matched.insert(match.path);
    }
    return matched == std::set(paths.begin(), paths.end()) ? std::optional(stars) : std::nullopt;
}

}  // namespace

std::vector<std::string> patternsBehind(const std::vector<std::string>& paths) {
    const auto isReference = [](const std::string& path) { return referenceScore(path) > 0; };
    const auto count = static_cast<std::size_t>(std::ranges::find_if_not(paths, isReference) - paths.begin());
    if (count < 2 || count == paths.size() || paths.size() % count != 0) {
        return {};
    }
    std::vector<std::string> patterns;
    std::set<std::optional<std::set<std::string>>> stars;
    for (std::size_t first = 0; first < paths.size(); first += count) {
        const std::span<const std::string> side(&paths[first], count);
        stars.insert(starsOf(patterns.emplace_back(commonPatternOf(side)), side));
    }
    return stars.size() == 1 && stars.begin()->has_value() ? patterns : std::vector<std::string>();
}

}  // namespace npuwb
