#pragma once

#include <string_view>
#include <vector>

#include "core/porting/script.h"
#include "core/report/finding.h"

namespace npuwb {

/// A file's `# npuwb: ignore[rule, rule]` comments. Each covers its line and the rest of its statement; of a compound
/// statement, only the head. Without brackets it covers every finding.
class Silencing {
public:
    Silencing(const Script& script, const SourceText& source);

    bool silences(const Finding& finding) const;
    /// Whether a comment that covers it lists its rule.
    bool names(const Finding& finding) const;

private:
    struct Comment {
        std::size_t firstLine = 0;
        std::size_t lastLine = 0;
        /// Empty for all.
        std::vector<std::string_view> rules;

        bool covers(std::size_t line) const { return firstLine <= line && line <= lastLine; }
    };

    std::vector<Comment> comments_;
};

}  // namespace npuwb
