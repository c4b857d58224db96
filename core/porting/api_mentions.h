#pragma once

#include <vector>

#include "core/adapter/api_search.h"
#include "core/source/line_diff.h"
#include "core/source/source_text.h"

namespace npuwb {

/// The places where a file names an API or an option of the adapter, found through its imports and aliases.
class ApiMentions {
public:
    ApiMentions(const TextLines& lines, SourceLanguage language);

    /// Lines count from 1, and their bytes from 0. Null if no name of the adapter is at that position.
    const ApiEntry* at(std::size_t line, std::size_t byte) const;

    struct Mention {
        TextRange range;
        const ApiEntry* entry = nullptr;
    };

private:
    /// Each line in the text that was parsed.
    std::vector<TextRange> lines_;
    std::vector<Mention> mentions_;
};

}  // namespace npuwb
