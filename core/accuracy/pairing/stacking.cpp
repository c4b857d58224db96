#include "core/accuracy/pairing/stacking.h"

#include <map>

#include "core/base/strings.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

Shape rowShapeOf(const Shape& shape) {
    return shape.size() < 2 ? shape : Shape(shape.begin() + 1, shape.end());
}

/// Plain lists in numbered files, of which only the last is shorter; or the rows of tables.
bool areBatchesOfOneList(const std::vector<StackPiece>& pieces) {
    const std::size_t size = pieces.front().pair->tensors.count();
    return std::ranges::all_of(pieces, [&](const StackPiece& piece) {
        const std::size_t count = piece.pair->tensors.count();
        return piece.pair->tensors.shape().size() == 1 && std::ranges::any_of(piece.input, isDigit) &&
               (piece.pair->rowNames || count == size || (&piece == &pieces.back() && count < size));
    });
}

Shape stackedShape(const std::vector<StackPiece>& pieces, std::size_t count) {
    const AlignedPair& first = *pieces.front().pair;
    const bool haveOneShape = std::ranges::all_of(
        pieces, [&](const StackPiece& piece) { return piece.pair->tensors.shape() == first.tensors.shape(); });
    if (first.tensors.shape().size() == 1 && (!haveOneShape || first.rowNames)) {
        return {count};
    }
    // Files of one image each, (H, W, C), must not be joined along H as batches would be.
    const bool areWholeSamples =
        first.tensors.shape().size() > 2 && first.tensors.shape().front() != 1 && haveOneShape && !first.rowNames;
    Shape shape = areWholeSamples ? first.tensors.shape() : rowShapeOf(first.tensors.shape());
    shape.insert(shape.begin(), count / elementCount(shape));
    return shape;
}

void addRemarks(AlignedPair& stacked, const StackPiece& piece) {
    const AlignedPair& pair = *piece.pair;
    for (const Message& gap : pair.gaps) {
        stacked.gaps.push_back(msg("{}: {}", piece.input, gap));
    }
    for (const Message& note : pair.notes) {
        if (stacked.notes.size() < 8 && !isAmong(note, stacked.notes)) {
            stacked.notes.push_back(note);
        }
    }
    for (const auto axis : {&AlignedPair::rows, &AlignedPair::columns}) {
        for (const auto side : {&Unmatched::lost, &Unmatched::added}) {
            std::ranges::copy(pair.*axis.*side, std::back_inserter(stacked.*axis.*side));
        }
    }
    stacked.squeezedFrom = stacked.squeezedFrom ? stacked.squeezedFrom : pair.squeezedFrom;
    stacked.isFromOtherOutput |= pair.isFromOtherOutput;
}

}  // namespace

std::vector<std::vector<StackPiece>> sortIntoStacks(const std::vector<StackPiece>& pieces) {
    const bool areBatches = areBatchesOfOneList(pieces);
    std::map<std::tuple<Shape, bool, bool, bool, std::vector<std::string>>, std::size_t> placeOfForm;
    std::vector<std::vector<StackPiece>> stacks;
    for (const StackPiece& piece : pieces) {
        const AlignedPair& pair = *piece.pair;
        const auto [entry, isNew] = placeOfForm.try_emplace(
            {areBatches ? Shape() : rowShapeOf(pair.tensors.shape()), isFloating(pair.tensors.reference.dtype()),
             pair.words != nullptr, pair.rowNames != nullptr,
             pair.columnNames ? *pair.columnNames : std::vector<std::string>()},
            stacks.size());
        (isNew ? stacks.emplace_back() : stacks[entry->second]).push_back(piece);
    }
    return stacks;
}

AlignedPair stackPairs(const std::vector<StackPiece>& pieces) {
    const AlignedPair& first = *pieces.front().pair;
    AlignedPair stacked{.referenceKey = first.referenceKey,
                        .candidateKey = first.candidateKey,
                        .title = first.title,
                        .columnNames = first.columnNames,
                        .isReferenceText = first.isReferenceText};
    std::vector<Tensor> references;
    std::vector<Tensor> candidates;
    std::vector<std::string> rowNames;
    std::vector<std::string> words;
    std::vector<double> printingErrors;
    std::size_t count = 0;
    for (const StackPiece& piece : pieces) {
        const AlignedPair& pair = *piece.pair;
        const auto renumbered = [&](const Tensor& tensor) {
            return pair.words ? transformed(tensor, 1,
                                            [offset = words.size()](std::span<double> one) {
                                                one[0] += static_cast<double>(offset);
                                            })
                              : tensor;
        };
        references.push_back(renumbered(pair.tensors.reference));
        candidates.push_back(renumbered(pair.tensors.candidate));
        if (pair.words) {
            words.insert(words.end(), pair.words->begin(), pair.words->end());
        }
        if (pair.rowNames) {
            rowNames.insert(rowNames.end(), pair.rowNames->begin(), pair.rowNames->end());
        }
        printingErrors.push_back(pair.printingError);
        stacked.segments.push_back({piece.input, count, pair.tensors.shape()});
        addRemarks(stacked, piece);
        count += pair.tensors.count();
    }
    // A short file can seem to have few digits by chance, so the folder uses the printing error of its typical file.
    std::ranges::sort(printingErrors);
    stacked.printingError = printingErrors[printingErrors.size() / 2];
    const Shape shape = stackedShape(pieces, count);
    stacked.tensors = {concatenated(shape, std::move(references)), concatenated(shape, std::move(candidates))};
    stacked.rowNames = rowNames.size() == shape.front() ? shareTexts(std::move(rowNames)) : nullptr;
    stacked.words = first.words ? shareTexts(std::move(words)) : nullptr;
    stacked.notes.push_back(plural(pieces.size(), "{} pair of files is compared.",
                                   "{} pairs of files are stacked in the order of their names.", pieces.size()));
    return stacked;
}

}  // namespace npuwb
