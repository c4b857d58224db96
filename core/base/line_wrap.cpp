#include "core/base/line_wrap.h"

#include <re2/re2.h>
#include <unilbrk.h>

#include <algorithm>
#include <vector>

#include "core/base/strings.h"
#include "core/base/unicode.h"

namespace npuwb {
namespace {

/// The parts of a run without spaces that must each stay on one line. Unicode's rules would also break a path or an
/// option, so a name stays whole: a stretch with ASCII in it, up to the next Chinese punctuation mark.
std::vector<std::string> piecesOf(std::string_view word) {
    static const RE2 name(R"(([\pL\pN]*[!-~][\pL\pN!-~]*))");
    std::vector<char> breaks(word.size());
    u8_possible_linebreaks(reinterpret_cast<const std::uint8_t*>(word.data()), word.size(), "UTF-8", breaks.data());
    for (re2::StringPiece rest(word.data(), word.size()), found; RE2::FindAndConsume(&rest, name, &found);) {
        std::fill_n(breaks.begin() + (found.data() - word.data()) + 1, found.size() - 1, UC_BREAK_PROHIBITED);
    }
    std::vector<std::string> pieces(1);
    for (std::size_t i = 0; i < word.size(); ++i) {
        (breaks[i] == UC_BREAK_POSSIBLE ? pieces.emplace_back() : pieces.back()) += word[i];
    }
    return pieces;
}

}  // namespace

std::string wrapLines(std::string_view text, std::size_t indent, std::size_t width) {
    std::string lines;
    std::size_t column = indent;
    for (const std::string_view word : split(text, ' ')) {
        std::string_view gap = " ";
        for (const std::string& piece : piecesOf(word)) {
            const std::size_t needed = terminalWidth(piece);
            if (!lines.empty()) {
                const bool fits = column + gap.size() + needed <= width;
                lines += fits ? std::string(gap) : "\n" + std::string(indent, ' ');
                column = fits ? column + gap.size() : indent;
            }
            lines += piece;
            column += needed;
            gap = "";
        }
    }
    return lines;
}

}  // namespace npuwb
