#include "core/accuracy/aligned_pair.h"

#include <map>
#include <set>

#include "core/accuracy/diagnosis/shape_mismatch.h"
#include "core/accuracy/metrics/judgement.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/base/text_converter.h"
#include "core/base/unicode.h"
#include "core/tensor/print_precision.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

bool shapesFit(const Array& reference, const Array& candidate) {
    if (reference.shapeIsFree || candidate.shapeIsFree) {
        return reference.tensor.count() == candidate.tensor.count();
    }
    return squeezed(reference.tensor.shape()) == squeezed(candidate.tensor.shape());
}

/// Replaces `ambiguous` by another reading of its text, if one has the shape of `other`.
bool rereadToFit(Array& ambiguous, const Array& other, const Job& job) {
    for (const auto& read : ambiguous.otherReadings) {
        try {
            if (Array reading = read(job); shapesFit(reading, other) || rereadToFit(reading, other, job)) {
                ambiguous = std::move(reading);
                return true;
            }
        } catch (const Error&) {
            continue;  // The text cannot be read that way, so that is not its meaning.
        }
    }
    return false;
}

/// `names` in the bytes of `others`, if one table was saved as UTF-8 and the other has all the same names in GBK or
/// Latin-1. Otherwise they stay as they are.
std::vector<std::string> spelledAsIn(const std::vector<std::string>& others, const std::vector<std::string>& names) {
    if (std::ranges::none_of(others, showsUndecodedBytes)) {
        return names;
    }
    for (const char* encoding : {"GB18030", "LATIN1"}) {
        std::vector<std::string> spelled;
        for (const std::string& name : names) {
            spelled.push_back(displayable(convertText(name, "UTF-8", encoding).value_or(name)));
        }
        if (std::ranges::is_permutation(spelled, others)) {
            return spelled;
        }
    }
    return names;
}

bool isAscii(const std::vector<std::string>& names) {
    const std::string all = join(names, " ");
    return characterCount(all) == all.size();
}

/// Whether the user's encoding was applied to names that were UTF-8 already.
bool wereUtf8(const std::vector<std::string>& names, const Job& job) {
    const std::optional<std::string> bytes = convertText(join(names, " "), "UTF-8", job.encoding);
    return !job.encoding.empty() && (!bytes || contains(join(names, " "), "\uFFFD") || isUtf8(*bytes));
}

/// False if both tables name their columns, and not alike.
bool matchColumnsByName(const Array& reference, Array& candidate, const Job& job) {
    const std::vector<std::string> wanted = spelledAsIn(candidate.columnNames, reference.columnNames);
    const std::vector<std::string> given = spelledAsIn(wanted, candidate.columnNames);
    if (wanted == given || wanted.empty() || given.empty()) {
        return true;
    }
    if (std::set(wanted.begin(), wanted.end()).size() != given.size() ||
        candidate.tensor.shape().back() != given.size() || !std::ranges::is_permutation(wanted, given)) {
        if (wereUtf8(wanted, job) != wereUtf8(given, job) && !isAscii(wanted) && !isAscii(given)) {
            throw Error(
                msg("One table's column names are in UTF-8 and the other's are not, so they cannot be matched. Leave "
                    "out --encoding, or save both tables as UTF-8."));
        }
        return false;
    }
    Shape sources;
    for (const std::string& name : wanted) {
        sources.push_back(static_cast<std::size_t>(std::ranges::find(given, name) - given.begin()));
    }
    candidate.tensor = transformed(candidate.tensor, sources.size(), [sources](std::span<double> row) {
        const std::vector<double> stored(row.begin(), row.end());
        std::ranges::transform(sources, row.begin(), [&](std::size_t column) { return stored[column]; });
    });
    candidate.notes.push_back(msg("Its columns are in another order, and are matched by their names."));
    return true;
}

/// False if both tables name their rows, and not alike.
bool matchRowsById(const Array& reference, Array& candidate) {
    if (!reference.rowIds || !candidate.rowIds || *reference.rowIds == *candidate.rowIds) {
        return true;
    }
    std::multimap<std::size_t, std::size_t> rowsById;
    for (const std::size_t id : *candidate.rowIds) {
        rowsById.emplace(id, rowsById.size());
    }
    std::vector<std::size_t> rows;
    for (const std::size_t id : *reference.rowIds) {
        const auto match = rowsById.lower_bound(id);
        if (match == rowsById.end() || match->first != id) {
            return false;
        }
        rows.push_back(rowsById.extract(match).mapped());
    }
    if (!rowsById.empty()) {
        return false;
    }
    candidate.tensor = withRows(candidate.tensor, std::move(rows));
    candidate.notes.push_back(msg("Its rows are in another order, and are matched by their ids."));
    return true;
}

Shape commonShape(const Array& reference, const Array& candidate) {
    const Shape& first = reference.tensor.shape();
    const Shape& second = candidate.tensor.shape();
    if (reference.shapeIsFree != candidate.shapeIsFree) {
        return reference.shapeIsFree ? second : first;
    }
    return second.size() > first.size() ? second : first;
}

void addSide(AlignedPair& pair, const Array& array, const Shape& shape, bool isReference) {
    std::vector<Message> notes = array.notes;
    if (array.shapeIsFree && squeezed(array.tensor.shape()) != squeezed(shape)) {
        notes.push_back(msg("The file fixes no shape, so it takes the other side's, {}.", formatShape(shape)));
    }
    for (const Message& note : notes) {
        pair.notes.push_back(isReference ? msg("Reference: {}", note) : msg("Candidate: {}", note));
    }
    if (array.fromText) {
        pair.printingError = std::max(pair.printingError, printingError(array.tensor));
    }
    (isReference ? pair.tensors.reference : pair.tensors.candidate) = array.tensor.reshaped(shape);
}

}  // namespace

std::string AlignedPair::locate(std::size_t index) const {
    if (segments.empty()) {
        return formatIndex(unravel(index, tensors.shape()));
    }
    const Segment& segment = *std::prev(std::ranges::upper_bound(segments, index, {}, &Segment::first));
    return segment.name + " " + formatIndex(unravel(index - segment.first, segment.shape));
}

std::string AlignedPair::rowName(std::size_t row) const {
    return segments.size() == rowCount(tensors.shape()) ? segments[row].name : std::to_string(row);
}

AlignedPair pairFiles(const TensorFile& referenceFile, const TensorFile& candidateFile, const PairingOptions& options,
                      const Job& job) {
    const ArrayEntry& referenceEntry = chooseArray(referenceFile, options.keyRule);
    const ArrayEntry& candidateEntry = chooseArray(candidateFile, options.keyRule);
    // A raw file is opened second, since it needs the other side's count.
    const bool referenceIsRaw = referenceFile.format == "raw";
    Array first = (referenceIsRaw ? candidateEntry : referenceEntry).open(options.hints, job);
    ArrayHints hints = options.hints;
    hints.expectedCount = first.tensor.count();
    Array second = (referenceIsRaw ? referenceEntry : candidateEntry).open(hints, job);
    Array& reference = referenceIsRaw ? second : first;
    Array& candidate = referenceIsRaw ? first : second;

    if (!shapesFit(reference, candidate) && !rereadToFit(candidate, reference, job) &&
        !rereadToFit(reference, candidate, job)) {
        throw shapeMismatch({referenceFile, reference}, {candidateFile, candidate}, options.tolerance, job);
    }
    AlignedPair pair{.referenceKey = referenceEntry.key, .candidateKey = candidateEntry.key};
    if (!matchColumnsByName(reference, candidate, job)) {
        pair.warnings.push_back(
            msg("The two tables name their columns differently, so columns are paired by position."));
    }
    if (!matchRowsById(reference, candidate)) {
        pair.warnings.push_back(
            msg("The two tables name their rows differently, so rows are paired by position. Check that both runs had "
                "the same inputs."));
    }
    if (!reference.shapeIsFree && !candidate.shapeIsFree && reference.tensor.shape() != candidate.tensor.shape()) {
        pair.squeezedFrom = {reference.tensor.shape(), candidate.tensor.shape()};
    }
    const Shape shape = commonShape(reference, candidate);
    addSide(pair, reference, shape, true);
    addSide(pair, candidate, shape, false);
    if (!pair.referenceKey.empty() && !pair.candidateKey.empty() && pair.referenceKey != pair.candidateKey) {
        pair.notes.push_back(msg("The reference's {} is compared with the candidate's {}.", inQuotes(pair.referenceKey),
                                 inQuotes(pair.candidateKey)));
    }
    return pair;
}

}  // namespace npuwb
