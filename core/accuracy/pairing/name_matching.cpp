#include "core/accuracy/pairing/name_matching.h"

#include <unordered_map>
#include <utility>

#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/base/text_converter.h"
#include "core/base/unicode.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

using NameList = std::vector<std::string>;

/// The indexes of a list of names. Each index can be taken once.
class NamePlaces {
public:
    explicit NamePlaces(std::size_t count) : next_(count, missingRow) { first_.reserve(count); }

    /// Later places must come first.
    void add(std::string_view name, std::size_t place) {
        next_[place] = std::exchange(first_.try_emplace(name, missingRow).first->second, place);
    }

    std::size_t take(std::string_view name) {
        const auto found = first_.find(name);
        return found == first_.end() || found->second == missingRow
                   ? missingRow
                   : std::exchange(found->second, next_[found->second]);
    }

private:
    std::unordered_map<std::string_view, std::size_t> first_;
    std::vector<std::size_t> next_;
};

/// Matches the remaining names of `wanted` and `given`, after each has gone through its spelling function. An empty
/// spelling matches nothing.
template <typename SpellWanted, typename SpellGiven>
void matchRest(const NameList& wanted, const NameList& given, std::vector<std::size_t>& matches,
               const SpellWanted& spellWanted, const SpellGiven& spellGiven) {
    std::vector<bool> isTaken(given.size());
    for (const std::size_t match : matches) {
        if (match != missingRow) {
            isTaken[match] = true;
        }
    }
    NameList spelled(given.size());
    NamePlaces places(given.size());
    for (std::size_t place = given.size(); place-- > 0;) {
        if (!isTaken[place] && !(spelled[place] = spellGiven(given[place])).empty()) {
            places.add(spelled[place], place);
        }
    }
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        matches[i] = matches[i] == missingRow ? places.take(spellWanted(wanted[i])) : matches[i];
    }
}

Texts namesAt(const NameList& names, const std::vector<std::size_t>& places) {
    NameList chosen;
    for (const std::size_t place : places) {
        chosen.push_back(names[place]);
    }
    return shareTexts(std::move(chosen));
}

Message describeUnmatched(const Unmatched& unmatched, bool areRows) {
    const auto& [lost, added] = unmatched;
    const auto count = [&](const NameList& names) {
        return areRows ? plural(names.size(), "{} row", "{} rows", formatCount(names.size()))
                       : plural(names.size(), "{} column", "{} columns", formatCount(names.size()));
    };
    const bool isUndecoded =
        std::ranges::any_of(lost, showsUndecodedBytes) || std::ranges::any_of(added, showsUndecodedBytes);
    return joinMessages(
        {lost.empty() ? Message() : msg("The candidate is missing {}: {}.", count(lost), listOf(lost, 5)),
         added.empty()
             ? Message()
             : msg("The candidate has {} that the reference does not have: {}.", count(added), listOf(added, 5)),
         isUndecoded ? encodingAdvice() : Message()});
}

void matchAxis(Array& reference, Array& candidate, bool areRows, AlignedPair& pair) {
    Texts Array::*const names = areRows ? &Array::rowNames : &Array::columnNames;
    const Texts wanted = reference.*names;
    const Texts given = candidate.*names;
    if (!wanted || !given || *wanted == *given) {
        return;
    }
    std::vector<std::size_t> matches = matchNames(*wanted, *given);
    if (!areRows) {
        matchRest(*wanted, *given, matches, lowerCase, lowerCase);
    }
    std::vector<std::size_t> kept;
    std::vector<std::size_t> sources;
    std::vector<bool> isUsed(given->size());
    Unmatched unmatched;
    for (std::size_t i = 0; i < matches.size(); ++i) {
        if (matches[i] == missingRow) {
            unmatched.lost.push_back((*wanted)[i]);
        } else {
            kept.push_back(i);
            isUsed[sources.emplace_back(matches[i])] = true;
        }
    }
    for (std::size_t place = 0; place < given->size(); ++place) {
        unmatched.added.insert(unmatched.added.end(), isUsed[place] ? 0 : 1, (*given)[place]);
    }
    const bool hasSameLength = wanted->size() == given->size();
    // Plain counting numbers do not conflict with the other side's names, and a single column has only one possible
    // match.
    if ((onlyCount(*wanted) && onlyCount(*given) && hasSameLength) ||
        (kept.empty() && (onlyCount(*wanted) || onlyCount(*given))) ||
        (!areRows && hasSameLength && wanted->size() == 1)) {
        return;
    }
    if (!unmatched.lost.empty() || !unmatched.added.empty()) {
        pair.gaps.push_back(joinMessages(
            {kept.empty() ? msg("The two sides have no name in common, so the values are paired by position.")
                          : Message(),
             describeUnmatched(unmatched, areRows)}));
    }
    (areRows ? pair.rows : pair.columns) = std::move(unmatched);
    if (kept.empty()) {
        return;
    }
    const auto select = [&](Array& array, const std::vector<std::size_t>& places) {
        if (!areRows && array.tensor.shape().size() == 1) {
            array.tensor = array.tensor.reshaped({array.tensor.count(), 1});
        }
        array.tensor = areRows ? withRows(array.tensor, places) : withColumns(array.tensor, places);
        array.*names = namesAt(*wanted, kept);
        array.stored = nullptr;
    };
    if (!std::ranges::is_sorted(sources)) {
        candidate.notes.push_back(areRows ? msg("The rows are in a different order, so they are matched by name.")
                                          : msg("The columns are in a different order, so they are matched by name."));
    }
    select(candidate, sources);
    if (kept.size() < wanted->size()) {
        select(reference, kept);
        pair.keptRows = areRows ? kept : pair.keptRows;
        pair.referenceRows = areRows ? wanted->size() : pair.referenceRows;
    }
}

/// Returns the distinct strings of an array. `places` gets each element's index among them.
NameList distinctTexts(const Array& array, std::vector<double>& places) {
    std::unordered_map<std::string_view, std::size_t> known;
    NameList distinct;
    places = array.tensor.values(0, array.tensor.count());
    for (double& value : places) {
        const std::string& text = (*array.texts)[static_cast<std::size_t>(value)];
        const auto [entry, isNew] = known.try_emplace(text, known.size());
        distinct.insert(distinct.end(), isNew ? 1 : 0, text);
        value = static_cast<double>(entry->second);
    }
    return distinct;
}

}  // namespace

std::vector<std::size_t> matchNames(const NameList& wanted, const NameList& given) {
    NamePlaces places(given.size());
    for (std::size_t place = given.size(); place-- > 0;) {
        places.add(given[place], place);
    }
    std::vector<std::size_t> matches;
    for (const std::string& name : wanted) {
        matches.push_back(places.take(name));
    }
    // One table may have been saved as UTF-8 by Python, and the other by Excel in the system's encoding.
    for (const char* encoding : {"GB18030", "LATIN1"}) {
        if (!isAmong(missingRow, matches)) {
            break;
        }
        TextConverter converter("UTF-8", encoding);
        const auto converted = [&](std::string_view name) {
            std::string bytes;
            return characterCount(name) < name.size() && converter.convert(name, bytes) ? displayable(bytes) : "";
        };
        matchRest(wanted, given, matches, converted, displayable);
        matchRest(wanted, given, matches, displayable, converted);
    }
    return matches;
}

bool onlyCount(const NameList& names) {
    std::size_t next = names.front() == "1" ? 1 : 0;
    return std::ranges::all_of(names, [&](const std::string& name) { return name == std::to_string(next++); });
}

void matchByNames(Array& reference, Array& candidate, AlignedPair& pair) {
    matchAxis(reference, candidate, false, pair);
    matchAxis(reference, candidate, true, pair);
}

Texts numberWords(Array& reference, Array& candidate) {
    std::vector<double> referenceValues;
    std::vector<double> candidateValues;
    NameList words = distinctTexts(reference, referenceValues);
    const NameList given = distinctTexts(candidate, candidateValues);
    std::vector<std::size_t> numbers = matchNames(given, words);
    for (std::size_t i = 0; i < given.size(); ++i) {
        if (numbers[i] == missingRow) {
            numbers[i] = words.size();
            words.push_back(given[i]);
        }
    }
    for (double& value : candidateValues) {
        value = static_cast<double>(numbers[static_cast<std::size_t>(value)]);
    }
    reference.tensor = Tensor::fromValues(reference.tensor.shape(), std::move(referenceValues), DType::Int64);
    candidate.tensor = Tensor::fromValues(candidate.tensor.shape(), std::move(candidateValues), DType::Int64);
    return shareTexts(std::move(words));
}

}  // namespace npuwb
