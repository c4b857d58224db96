#pragma once

#include <string>
#include <vector>

namespace npuwb {

/// Whether a star in the path is a wildcard, rather than part of an existing file's name.
bool isPattern(const std::string& path);

struct PatternMatch {
    std::string path;
    /// The text that the star matched. The matches of several stars are joined by slashes.
    std::string star;
};

/// The files and folders that match, in natural order. Only the star is special, and it never crosses a slash.
std::vector<PatternMatch> matchPattern(const std::string& pattern);

/// For a pattern: whether anything matches.
bool namesSomething(const std::string& pathOrPattern);

}  // namespace npuwb
