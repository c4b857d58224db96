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

/// With a star for the longest of `stars` that is among the path's words. Empty if there is none.
std::string patternAround(const std::string& path, const std::vector<PatternMatch>& stars) {
    std::string pattern;
    for (const PatternMatch& match : stars) {
        const std::size_t size = match.star.size();
        for (std::size_t at = path.find(match.star); at != std::string::npos; at = path.find(match.star, at + 1)) {
            const bool isWhole =
                (at == 0 || !isInWord(path[at - 1])) && (at + size == path.size() || !isInWord(path[at + size]));
            if (isWhole && (pattern.empty() || path.size() - size < pattern.size())) {
                pattern = path.substr(0, at) + "*" + path.substr(at + size);
            }
        }
    }
    return pattern;
}

bool matchJust(std::span<const std::string> patterns, std::span<const std::string> paths) {
    std::multiset<std::string> matched;
    for (const std::string& pattern : patterns) {
        for (const PatternMatch& match : matchPattern(pattern)) {
            matched.insert(match.path);
        }
    }
    return matched == std::multiset(paths.begin(), paths.end());
}

}  // namespace

std::vector<std::string> patternsBehind(const std::vector<std::string>& paths) {
    const auto isReference = [](const std::string& path) { return referenceScore(path) > 0; };
    const auto count = static_cast<std::size_t>(std::ranges::find_if_not(paths, isReference) - paths.begin());
    if (count < 2 || count == paths.size()) {
        return {};
    }
    const std::span references = std::span(paths).first(count);
    std::vector<std::string> patterns = {commonPatternOf(references)};
    if (!matchJust(patterns, references)) {
        return {};
    }
    const std::vector<PatternMatch> stars = matchPattern(patterns.front());
    std::set<std::string> covered;
    for (const std::string& path : std::span(paths).subspan(count)) {
        if (const std::string pattern = covered.contains(path) ? "" : patternAround(path, stars); !pattern.empty()) {
            for (const PatternMatch& match : matchPattern(patterns.emplace_back(pattern))) {
                covered.insert(match.path);
            }
        }
    }
    return matchJust(patterns, paths) ? patterns : std::vector<std::string>();
}

}  // namespace npuwb
