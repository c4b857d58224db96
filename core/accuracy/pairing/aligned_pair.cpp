#include "core/accuracy/pairing/aligned_pair.h"

#include <unordered_map>

#include "core/accuracy/diagnosis/shape_mismatch.h"
#include "core/accuracy/metrics/failures.h"
#include "core/accuracy/pairing/name_matching.h"
#include "core/base/error.h"
#include "core/base/number_format.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/tensor/print_precision.h"

namespace npuwb {
namespace {

bool shapesFit(const Array& reference, const Array& candidate) {
    if (reference.shapeIsFree || candidate.shapeIsFree) {
        return reference.tensor.count() == candidate.tensor.count();
    }
    return squeezed(reference.tensor.shape()) == squeezed(candidate.tensor.shape());
}

/// If the text of `ambiguous` can also be read with the shape of `other`, replaces it by that reading.
bool rereadToFit(Array& ambiguous, const Array& other, const Job& job) {
    for (const auto& read : ambiguous.otherReadings) {
        try {
            if (Array reading = read(job); shapesFit(reading, other) || rereadToFit(reading, other, job)) {
                if (!reading.rowNames && reading.tensor.shape().front() == ambiguous.tensor.shape().front()) {
                    reading.rowNames = ambiguous.rowNames;
                }
                ambiguous = std::move(reading);
                return true;
            }
        } catch (const Error&) {
            continue;  // The text cannot be read that way, so that is not its meaning.
        }
    }
    return false;
}

/// The outer keys of a dict of dicts can be the rows or the columns. The other side's names decide which.
void turnToFitNames(Array& ambiguous, const Array& other, const Job& job) {
    const auto share = [](const Texts& one, const Texts& another) {
        return one && another && !onlyCount(*one) && isAmong(one->front(), *another);
    };
    if (!ambiguous.otherReadings.empty() && !share(ambiguous.columnNames, other.columnNames) &&
        !share(ambiguous.rowNames, other.rowNames) && share(ambiguous.rowNames, other.columnNames)) {
        ambiguous = ambiguous.otherReadings.back()(job);
    }
}

/// If one side is text and the other whole numbers, both are compared as text: the numbers may be codes that were saved
/// without quotes.
void requireOneSort(Array& text, Array& numbers, const std::string& textFile) {
    if (!text.texts || numbers.texts) {
        return;
    }
    if (isFloating(numbers.tensor.dtype())) {
        const auto word = std::ranges::find_if(*text.texts, [](const std::string& one) { return !parseNumber(one); });
        throw Error::in(textFile,
                        msg("it contains text such as {} where the other side has numbers. Save numbers on both sides.",
                            inQuotes(word == text.texts->end() ? text.texts->front() : *word)));
    }
    std::vector<std::string> written;
    for (const double value : numbers.tensor.values(0, numbers.tensor.count())) {
        written.push_back(formatNumber(value, NumberStyle::Value));
    }
    const Array converted = textArray(numbers.tensor.shape(), std::move(written));
    numbers.tensor = converted.tensor;
    numbers.texts = converted.texts;
}

bool hasNames(const Array& array) {
    return array.rowNames || array.columnNames;
}

/// The names, if they still fit an axis of `size` and are not just its index numbers.
Texts namesThatFit(const Texts& names, std::size_t size) {
    return names && names->size() == size && !(names->front() == "0" && onlyCount(*names)) ? names : nullptr;
}

Shape commonShape(const Array& reference, const Array& candidate) {
    const Shape& first = reference.tensor.shape();
    const Shape& second = candidate.tensor.shape();
    if (reference.shapeIsFree != candidate.shapeIsFree) {
        return reference.shapeIsFree ? second : first;
    }
    if (hasNames(reference) != hasNames(candidate)) {
        return hasNames(reference) ? first : second;
    }
    return second.size() > first.size() ? second : first;
}

void addSide(AlignedPair& pair, const Array& array, const Shape& shape, bool isReference) {
    std::vector<Message> notes = array.notes;
    if (array.shapeIsFree && squeezed(array.tensor.shape()) != squeezed(shape)) {
        notes.push_back(
            msg("The file does not determine a shape, so the other side's shape {} is used.", formatShape(shape)));
    }
    for (const Message& note : notes) {
        pair.notes.push_back(isReference ? msg("Reference: {}", note) : msg("Candidate: {}", note));
    }
    (isReference ? pair.storedReference : pair.storedCandidate) = array.stored;
    if (!shape.empty() && squeezed(array.tensor.shape()) == squeezed(shape)) {
        pair.hasNumberedRows |= array.rowNames && array.rowNames->size() == shape.front();
        pair.rowNames = pair.rowNames ? pair.rowNames : namesThatFit(array.rowNames, shape.front());
        pair.columnNames =
            pair.columnNames || shape.size() == 1 ? pair.columnNames : namesThatFit(array.columnNames, shape.back());
    }
    if (isReference) {
        pair.title =
            array.columnNames && array.columnNames->size() == 1 ? array.columnNames->front() : pair.referenceKey;
    }
    if (array.fromText) {
        pair.isReferenceText |= isReference;
        pair.printingError = std::max(pair.printingError, printingError(array.tensor));
    }
    (isReference ? pair.tensors.reference : pair.tensors.candidate) = array.tensor.reshaped(shape);
}

}  // namespace

std::optional<std::string> AlignedPair::nameAlong(std::size_t axis, std::size_t index) const {
    if (axis == 0 && (rowNames || (!segments.empty() && segments.size() == tensors.shape().front()))) {
        return rowNames ? (*rowNames)[index] : segments[index].name;
    }
    return columnNames && axis + 1 == tensors.shape().size() ? std::optional((*columnNames)[index]) : std::nullopt;
}

std::string AlignedPair::labelAlong(std::size_t axis, std::size_t index) const {
    return nameAlong(axis, index).value_or(std::to_string(index));
}

std::string AlignedPair::locate(std::size_t index) const {
    if (!segments.empty() && !rowNames && !columnNames) {
        const Segment& segment = *std::prev(std::ranges::upper_bound(segments, index, {}, &Segment::first));
        return segment.name + " " + formatIndex(unravel(index - segment.first, segment.shape));
    }
    const std::string place = locateWithout(index, std::nullopt);
    return tensors.shape().size() == 1 && !rowNames ? "[" + place + "]" : place;
}

std::string AlignedPair::locateWithout(std::size_t index, std::optional<std::size_t> axis) const {
    const Shape coordinates = unravel(index, tensors.shape());
    std::vector<std::string> labels;
    for (std::size_t i = 0; i < coordinates.size(); ++i) {
        if (i != axis) {
            labels.push_back(labelAlong(i, coordinates[i]));
        }
    }
    return labels.size() == 1 ? labels.front() : "[" + join(labels, ", ") + "]";
}

std::string AlignedPair::rowName(std::size_t row) const {
    const Shape& shape = tensors.shape();
    const auto axis = std::ranges::find_if(shape, [](std::size_t size) { return size > 1; });
    return shape.empty() ? "0"
                         : labelAlong(axis == shape.end() ? 0 : static_cast<std::size_t>(axis - shape.begin()), row);
}

std::string AlignedPair::valueText(double value) const {
    return words ? inQuotes((*words)[static_cast<std::size_t>(value)]) : formatNumber(value, NumberStyle::Value);
}

AlignedPair alignOutputs(const OutputSide& referenceSide, const OutputSide& candidateSide, const ArrayHints& hints,
                         const Job& job) {
    // A raw file is opened second, since it needs the other side's count and type.
    const bool referenceIsRaw = referenceSide.file.format == "raw";
    Array first = (referenceIsRaw ? candidateSide : referenceSide).open(hints);
    ArrayHints withOtherSide = hints;
    withOtherSide.otherSide = first.tensor;
    Array second = (referenceIsRaw ? referenceSide : candidateSide).open(withOtherSide);
    Array& reference = referenceIsRaw ? second : first;
    Array& candidate = referenceIsRaw ? first : second;
    requireOneSort(reference, candidate, referenceSide.file.name);
    requireOneSort(candidate, reference, candidateSide.file.name);
    turnToFitNames(candidate, reference, job);
    turnToFitNames(reference, candidate, job);
    // If both sides name their rows, a different row count means missing rows. Do not try another reading of the text.
    const bool differsInNamedRows = reference.rowNames && candidate.rowNames &&
                                    reference.rowNames->size() != candidate.rowNames->size() &&
                                    !onlyCount(*reference.rowNames);
    if (!shapesFit(reference, candidate) && !differsInNamedRows && !rereadToFit(candidate, reference, job)) {
        rereadToFit(reference, candidate, job);
    }

    AlignedPair pair{.referenceKey = referenceSide.key, .candidateKey = candidateSide.key};
    matchByNames(reference, candidate, pair);
    pair.words = reference.texts ? numberWords(reference, candidate) : nullptr;
    if (!shapesFit(reference, candidate)) {
        std::vector<Message> parts = pair.gaps;
        const Error mismatch = shapeMismatch({referenceSide.file, reference}, {candidateSide.file, candidate}, job);
        parts.insert(parts.begin(), mismatch.message());
        throw Error(joinMessages(parts));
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
