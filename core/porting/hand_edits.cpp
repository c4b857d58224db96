#include "core/porting/hand_edits.h"

#include <fmt/core.h>

#include "core/base/strings.h"
#include "core/porting/fix_settling.h"
#include "core/source/line_diff.h"
#include "core/source/source_text.h"

// A position is the gap before a line, and counts from 0.
namespace npuwb {
namespace {

using LineViews = std::vector<std::string_view>;
using LineHashes = std::vector<std::string>;

LineViews lineViewsOf(std::string_view text) {
    LineViews lines;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
        lines.push_back(text.substr(0, end));
        text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    }
    return lines;
}

/// A blank line has an empty hash.
LineHashes hashesOfLines(const LineViews& lines) {
    LineHashes hashes;
    for (const std::string_view line : lines) {
        hashes.push_back(trimmed(line).empty() ? "" : fmt::format("{:08x}{:x}", hashOfCode(line), line.size()));
    }
    return hashes;
}

template <typename Lines>
std::vector<std::string> copyOfLines(const Lines& lines, std::size_t begin, std::size_t end) {
    const auto part = std::span(lines).subspan(begin, std::min(end, lines.size()) - begin);
    return {part.begin(), part.end()};
}

bool linesStartAt(const LineHashes& lines, std::size_t position, const std::vector<std::string>& wanted) {
    return position + wanted.size() <= lines.size() &&
           std::ranges::equal(std::span(lines).subspan(position, wanted.size()), wanted);
}

bool linesEndAt(const LineHashes& lines, std::size_t position, const std::vector<std::string>& wanted) {
    return position >= wanted.size() && linesStartAt(lines, position - wanted.size(), wanted);
}

template <typename Test>
std::vector<std::size_t> positionsWhere(const LineHashes& lines, const Test& test) {
    std::vector<std::size_t> positions;
    for (std::size_t position = 0; position <= lines.size(); ++position) {
        if (test(position)) {
            positions.push_back(position);
        }
    }
    return positions;
}

std::vector<std::size_t> placesLike(const HandEdit& edit, const LineHashes& original) {
    return positionsWhere(original, [&](std::size_t position) {
        return linesEndAt(original, position, edit.above) && linesStartAt(original, position, edit.below);
    });
}

std::optional<std::size_t> findInOriginal(const HandEdit& edit, const LineHashes& original) {
    if (const std::vector<std::size_t> places = placesLike(edit, original); !places.empty()) {
        const bool isClear = places.size() == edit.otherPlaces + 1 && edit.place < places.size();
        return isClear ? std::optional(places[edit.place]) : std::nullopt;
    }
    // The source has changed near the edit. The lines on one side are enough to place it, if they contain code and
    // occur only once.
    for (const bool isBelow : {true, false}) {
        const std::vector<std::string>& side = isBelow ? edit.below : edit.above;
        const std::vector<std::size_t> places = positionsWhere(original, [&](std::size_t position) {
            return isBelow ? linesStartAt(original, position, side) : linesEndAt(original, position, side);
        });
        if (places.size() == 1 && edit.otherPlaces == 0 && !join(side, "").empty()) {
            return places.front();
        }
    }
    return std::nullopt;
}

/// The change that touches a position on one side of the diff. If there is none, an empty change at that position.
Change changeAround(const std::vector<Change>& changes, std::size_t position, IndexRange Change::*side) {
    const auto next =
        std::ranges::lower_bound(changes, position, {}, [&](const Change& one) { return (one.*side).end; });
    if (next != changes.end() && ((*next).*side).begin <= position) {
        return *next;
    }
    const Change last = next == changes.begin() ? Change() : *(next - 1);
    const std::size_t distance = position - (last.*side).end;
    return {{last.before.end + distance, last.before.end + distance},
            {last.after.end + distance, last.after.end + distance}};
}

std::size_t positionIn(const IndexRange& target, const IndexRange& source, std::size_t position) {
    return position == source.end ? target.end : std::min(target.begin + position - source.begin, target.end);
}

std::optional<std::size_t> findInPorted(const HandEdit& edit, const LineHashes& ported, const Change& change,
                                        std::size_t anchor) {
    const std::size_t top = change.after.begin - std::min<std::size_t>(change.after.begin, 1);
    const auto linesInCommon = [&](std::size_t position) {
        std::size_t count = 0;
        while (count < std::min(edit.follows.size(), position - top) &&
               ported[position - 1 - count] == edit.follows[edit.follows.size() - 1 - count]) {
            ++count;
        }
        return count;
    };
    std::optional<std::size_t> best;
    for (std::size_t position = change.after.begin; position <= change.after.end; ++position) {
        if (linesStartAt(ported, position, edit.removed) && (!best || linesInCommon(position) > linesInCommon(*best))) {
            best = position;
        }
    }
    if (!edit.removed.empty() || !best || linesInCommon(*best) > 0 || edit.follows.empty()) {
        return best;
    }
    // The edit adds lines next to a line that a fix has rewritten. They must not go inside a statement of that fix.
    const bool isClear =
        anchor == change.before.begin || anchor == change.before.end || change.before.size() == change.after.size();
    return isClear ? std::optional(positionIn(change.after, change.before, anchor)) : std::nullopt;
}

TextEdit changeOfLines(const SourceText& ported, const LineViews& lines, std::size_t position, const HandEdit& edit) {
    const std::string& text = ported.text();
    const auto offsetOf = [&](std::size_t index) {
        return index < lines.size() ? static_cast<std::size_t>(lines[index].data() - text.data()) : text.size();
    };
    TextEdit change{{offsetOf(position), offsetOf(position + edit.removed.size())}};
    if (edit.added.empty()) {
        return change;
    }
    const std::string newline(ported.newlineAt(change.range.begin));
    const bool isAtOpenEnd = change.range.end == text.size() && ported.lineStart(text.size()) != text.size();
    change.text = (isAtOpenEnd && change.range.empty() ? newline : "") + join(edit.added, newline) +
                  (isAtOpenEnd && !edit.added.back().empty() ? "" : newline);
    return change;
}

}  // namespace

std::vector<HandEdit> findHandEdits(std::string_view original, std::string_view ported, std::string_view edited) {
    constexpr std::size_t context = 3;
    const LineViews source = lineViewsOf(original);
    const LineViews before = lineViewsOf(ported);
    const LineViews after = lineViewsOf(edited);
    const std::vector<Change> fixes = findChanges(source, before);
    const LineHashes sourceHashes = hashesOfLines(source);
    const LineHashes hashes = hashesOfLines(before);
    std::vector<HandEdit> edits;
    for (const Change& typed : findChanges(before, after)) {
        const Change fix = changeAround(fixes, typed.before.begin, &Change::after);
        const std::size_t anchor = positionIn(fix.before, fix.after, typed.before.begin);
        HandEdit edit{.line = anchor + 1,
                      .above = copyOfLines(sourceHashes, anchor - std::min(anchor, context), anchor),
                      .below = copyOfLines(sourceHashes, anchor, anchor + context),
                      .follows = copyOfLines(hashes, fix.after.begin - std::min<std::size_t>(fix.after.begin, 1),
                                             typed.before.begin),
                      .removed = copyOfLines(hashes, typed.before.begin, typed.before.end),
                      .added = copyOfLines(after, typed.after.begin, typed.after.end)};
        const std::vector<std::size_t> places = placesLike(edit, sourceHashes);
        edit.place = static_cast<std::size_t>(std::ranges::find(places, anchor) - places.begin());
        edit.otherPlaces = places.size() - 1;
        edits.push_back(std::move(edit));
    }
    return edits;
}

std::vector<std::optional<PlacedEdit>> placeHandEdits(std::string_view original, std::string_view ported,
                                                      std::span<const HandEdit> edits) {
    const SourceText text{std::string(ported)};
    const LineViews source = lineViewsOf(original);
    const LineViews lines = lineViewsOf(text.text());
    const std::vector<Change> fixes = findChanges(source, lines);
    const LineHashes sourceHashes = hashesOfLines(source);
    const LineHashes hashes = hashesOfLines(lines);
    std::vector<std::optional<PlacedEdit>> placed;
    for (const HandEdit& edit : edits) {
        placed.emplace_back();
        const std::optional<std::size_t> anchor = findInOriginal(edit, sourceHashes);
        if (!anchor || edit.isMasked) {
            continue;
        }
        const auto position = findInPorted(edit, hashes, changeAround(fixes, *anchor, &Change::before), *anchor);
        if (!position) {
            continue;
        }
        TextEdit change = changeOfLines(text, lines, *position, edit);
        const auto overlaps = [&](const std::optional<PlacedEdit>& other) {
            return other && other->change.range.begin < change.range.end &&
                   change.range.begin < other->change.range.end;
        };
        if (std::ranges::none_of(placed, overlaps)) {
            change.order = std::ssize(placed);
            placed.back() =
                PlacedEdit{std::move(change), std::max<std::size_t>(1, std::min(*anchor + 1, source.size()))};
        }
    }
    return placed;
}

std::vector<std::size_t> originalLines(std::string_view original, std::string_view changed) {
    const LineViews before = lineViewsOf(original);
    const LineViews after = lineViewsOf(changed);
    const std::vector<Change> changes = findChanges(before, after);
    std::vector<std::size_t> lines = {0};
    for (std::size_t position = 0; position < after.size(); ++position) {
        const Change change = changeAround(changes, position, &Change::after);
        lines.push_back(std::min(positionIn(change.before, change.after, position) + 1, before.size()));
    }
    return lines;
}

bool haveSameLines(std::string_view first, std::string_view second) {
    return lineViewsOf(first) == lineViewsOf(second);
}

}  // namespace npuwb
