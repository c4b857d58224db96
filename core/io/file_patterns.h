#pragma once

#include <string>
#include <vector>

namespace npuwb {

/// Whether a path has a star that stands for other text, rather than naming a file with a star in its name.
bool isPattern(const std::string& path);

struct PatternMatch {
    std::string path;
    /// What the star stands for. Several stars are joined by slashes.
    std::string star;
};

/// The files and folders that match, in natural order. Only the star is special, and it never crosses a slash.
std::vector<PatternMatch> matchPattern(const std::string& pattern);

/// For a pattern: whether anything matches.
bool namesSomething(const std::string& pathOrPattern);

}  // namespace npuwb
