#include "core/source/line_diff.h"

#include <dtl/dtl.hpp>

#include <algorithm>
#include <cctype>
#include <unordered_map>

#include "core/base/strings.h"

namespace npuwb {
namespace {

using Items = std::span<const std::string_view>;

/// The items of one side that also occur on the other side, as numbers. The rest cannot match, and would only cost
/// time.
struct Candidates {
    std::vector<std::size_t> ids;
    std::vector<std::size_t> indexes;
};

std::pair<Candidates, Candidates> candidatesOf(Items before, Items after) {
    std::unordered_map<std::string_view, std::size_t> ids;
    std::vector<std::size_t> beforeIds;
    for (const std::string_view item : before) {
        beforeIds.push_back(ids.try_emplace(item, ids.size()).first->second);
    }
    std::vector<bool> isShared(ids.size());
    Candidates left;
    Candidates right;
    for (std::size_t i = 0; i < after.size(); ++i) {
        if (const auto found = ids.find(after[i]); found != ids.end()) {
            isShared[found->second] = true;
            right.ids.push_back(found->second);
            right.indexes.push_back(i);
        }
    }
    for (std::size_t i = 0; i < before.size(); ++i) {
        if (isShared[beforeIds[i]]) {
            left.ids.push_back(beforeIds[i]);
            left.indexes.push_back(i);
        }
    }
    return {left, right};
}

/// The indexes of the items that stay.
std::vector<std::pair<std::size_t, std::size_t>> commonItems(Items before, Items after) {
    const auto [left, right] = candidatesOf(before, after);
    std::vector<std::pair<std::size_t, std::size_t>> common;
    if (left.ids.empty()) {
        return common;
    }
    // dtl searches in rounds of bounded size, so its time stays linear where little matches.
    dtl::Diff<std::size_t> diff(left.ids, right.ids);
    diff.compose();
    std::size_t x = 0;
    std::size_t y = 0;
    for (const auto& step : diff.getSes().getSequence()) {
        if (step.second.type == dtl::SES_COMMON) {
            common.emplace_back(left.indexes[x], right.indexes[y]);
        }
        x += step.second.type == dtl::SES_ADD ? 0 : 1;
        y += step.second.type == dtl::SES_DELETE ? 0 : 1;
    }
    return common;
}

bool isWordByte(char c) {
    const auto byte = static_cast<unsigned char>(c);
    return byte >= 0x80 || c == '_' || std::isalnum(byte) != 0;
}

/// Splits a line into words, runs of blanks, and single punctuation marks.
std::vector<std::string_view> tokensOf(std::string_view line) {
    std::vector<std::string_view> tokens;
    for (std::size_t begin = 0, end = 1; begin < line.size(); begin = end++) {
        while (end < line.size() &&
               ((isWordByte(line[begin]) && isWordByte(line[end])) || (isBlank(line[begin]) && isBlank(line[end])))) {
            ++end;
        }
        tokens.push_back(line.substr(begin, end - begin));
    }
    return tokens;
}

std::vector<std::string_view> sortedWords(std::string_view line) {
    std::vector<std::string_view> words = tokensOf(line);
    std::erase_if(words, [](std::string_view word) { return !isWordByte(word.front()); });
    std::ranges::sort(words);
    return words;
}

/// From 0 to 1.
double similarity(const std::vector<std::string_view>& first, const std::vector<std::string_view>& second) {
    std::vector<std::string_view> shared;
    std::ranges::set_intersection(first, second, std::back_inserter(shared));
    return shared.empty() ? 0
                          : 2 * static_cast<double>(shared.size()) / static_cast<double>(first.size() + second.size());
}

/// Pairs the lines of a change so that their similarity is greatest; a long change is paired from the top.
void appendChangedRows(LineDiff& diff, const Change& change) {
    constexpr std::size_t mostPairsWeighed = 2'500;
    const std::size_t height = change.before.size();
    const std::size_t width = change.after.size();
    const bool isWeighed = height * width > 1 && height * width <= mostPairsWeighed;
    std::vector<std::vector<double>> best;
    if (isWeighed) {
        best.assign(height + 1, std::vector<double>(width + 1));
        std::vector<std::vector<std::string_view>> newWords(width);
        for (std::size_t y = 0; y < width; ++y) {
            newWords[y] = sortedWords(diff.after.at(change.after.begin + y + 1));
        }
        for (std::size_t x = height; x-- > 0;) {
            const std::vector<std::string_view> oldWords = sortedWords(diff.before.at(change.before.begin + x + 1));
            for (std::size_t y = width; y-- > 0;) {
                // Any pair gets a small bonus, because it saves a row.
                const double paired = best[x + 1][y + 1] + similarity(oldWords, newWords[y]) + 0.01;
                best[x][y] = std::max({paired, best[x + 1][y], best[x][y + 1]});
            }
        }
    }
    for (std::size_t x = 0, y = 0; x < height || y < width;) {
        const bool canChoose = isWeighed && x < height && y < width;
        const bool onlyAdds = x == height || (canChoose && best[x][y] == best[x][y + 1]);
        const bool onlyRemoves = !onlyAdds && (y == width || (canChoose && best[x][y] == best[x + 1][y]));
        diff.rows.push_back(
            {onlyAdds ? 0 : change.before.begin + ++x, onlyRemoves ? 0 : change.after.begin + ++y, true});
    }
    diff.removed += height;
    diff.added += width;
}

std::vector<std::string_view> viewsOf(const TextLines& lines) {
    std::vector<std::string_view> views(lines.count());
    for (std::size_t i = 0; i < views.size(); ++i) {
        views[i] = lines.at(i + 1);
    }
    return views;
}

}  // namespace

std::vector<Change> findChanges(Items before, Items after) {
    const auto head = static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
    std::size_t tail = 0;
    while (head + tail < std::min(before.size(), after.size()) &&
           before[before.size() - 1 - tail] == after[after.size() - 1 - tail]) {
        ++tail;
    }
    before = before.subspan(head, before.size() - head - tail);
    after = after.subspan(head, after.size() - head - tail);
    auto common = commonItems(before, after);
    common.emplace_back(before.size(), after.size());

    std::vector<Change> changes;
    std::size_t x = 0;
    std::size_t y = 0;
    for (const auto& [nextX, nextY] : common) {
        if (nextX > x || nextY > y) {
            changes.push_back({{head + x, head + nextX}, {head + y, head + nextY}});
        }
        x = nextX + 1;
        y = nextY + 1;
    }
    return changes;
}

TextLines::TextLines(std::string text) : text_(std::move(text)) {
    for (std::size_t begin = 0; begin < text_.size();) {
        std::size_t end = begin;
        while (end < text_.size() && text_[end] != '\n' && text_[end] != '\r') {
            ++end;
        }
        ranges_.push_back({begin, end});
        begin = end + (text_.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    }
}

std::string_view TextLines::at(std::size_t line) const {
    const TextRange& range = ranges_.at(line - 1);
    return std::string_view(text_).substr(range.begin, range.end - range.begin);
}

std::size_t TextLines::lineOf(std::size_t offset) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(ranges_, offset, {}, &TextRange::begin) - ranges_.begin());
}

LineDiff diffLines(std::string before, std::string after) {
    LineDiff diff{TextLines(std::move(before)), TextLines(std::move(after))};
    std::size_t x = 0;
    std::size_t y = 0;
    const auto keepUpTo = [&](std::size_t end) {
        while (x < end) {
            diff.rows.push_back({++x, ++y});
        }
    };
    for (const Change& change : findChanges(viewsOf(diff.before), viewsOf(diff.after))) {
        keepUpTo(change.before.begin);
        appendChangedRows(diff, change);
        x = change.before.end;
        y = change.after.end;
    }
    keepUpTo(diff.before.count());
    return diff;
}

ChangedWords changedWords(std::string_view before, std::string_view after) {
    constexpr std::size_t longestLine = 4'000;
    if (std::max(before.size(), after.size()) > longestLine) {
        return {};
    }
    const std::vector<std::string_view> oldTokens = tokensOf(before);
    const std::vector<std::string_view> newTokens = tokensOf(after);
    const auto add = [](std::vector<TextRange>& spans, std::string_view line, Items tokens, const IndexRange& range) {
        if (range.size() == 0) {
            return std::size_t{0};
        }
        const std::string_view last = tokens[range.end - 1];
        const TextRange span{static_cast<std::size_t>(tokens[range.begin].data() - line.data()),
                             static_cast<std::size_t>(last.data() - line.data()) + last.size()};
        // Spans with only one character between them are merged. Otherwise a chance match would split a changed phrase
        // into fragments.
        if (!spans.empty() && spans.back().end + 1 >= span.begin) {
            spans.back().end = span.end;
        } else {
            spans.push_back(span);
        }
        return span.end - span.begin;
    };
    ChangedWords words;
    std::size_t keptBytes = before.size();
    for (const Change& change : findChanges(oldTokens, newTokens)) {
        keptBytes -= add(words.before, before, oldTokens, change.before);
        add(words.after, after, newTokens, change.after);
    }
    return 4 * keptBytes < std::min(before.size(), after.size()) ? ChangedWords() : words;
}

std::vector<IndexRange> foldedRows(std::span<const DiffRow> rows, std::size_t context,
                                   std::span<const std::size_t> keptRows) {
    std::vector<std::size_t> anchors(keptRows.begin(), keptRows.end());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (rows[row].isChanged) {
            anchors.push_back(row);
        }
    }
    std::ranges::sort(anchors);
    context = std::min(context, rows.size());
    std::vector<IndexRange> folds;
    std::size_t begin = 0;
    for (const std::size_t anchor : anchors) {
        if (anchor >= begin + context + 2) {
            folds.push_back({begin, anchor - context});
        }
        begin = anchor + context + 1;
    }
    if (rows.size() >= begin + 2) {
        folds.push_back({begin, rows.size()});
    }
    return folds;
}

}  // namespace npuwb
