#include "core/accuracy/diagnosis/shape_mismatch.h"

namespace npuwb {
namespace {

Message describeShape(const OpenedArray& side) {
    const Tensor& tensor = side.array.tensor;
    if (side.file.format != "raw") {
        return Message::verbatim(formatShape(tensor.shape()));
    }
    return msg("{} ({} bytes of {})", formatShape(tensor.shape()), tensor.count() * dtypeSize(tensor.dtype()),
               dtypeName(tensor.dtype()));
}

Message neededBytes(const OpenedArray& raw, const OpenedArray& other) {
    if (raw.file.format != "raw" || other.file.format == "raw") {
        return {};
    }
    const std::size_t count = other.array.tensor.count();
    return msg("{} values of that type need {} bytes, so check --dtype.", count,
               count * dtypeSize(raw.array.tensor.dtype()));
}

/// The values in a row, if the two arrays can have rows of one shape.
std::optional<std::size_t> commonRowSize(const Array& reference, const Array& candidate) {
    const auto rowOf = [](const Array& array) {
        const Shape& shape = array.tensor.shape();
        return shape.empty() ? shape : squeezed({shape.begin() + 1, shape.end()});
    };
    if (!reference.shapeIsFree && !candidate.shapeIsFree && rowOf(reference) != rowOf(candidate)) {
        return std::nullopt;
    }
    const std::size_t size = elementCount(rowOf(reference.shapeIsFree ? candidate : reference));
    return reference.tensor.count() % size == 0 && candidate.tensor.count() % size == 0 ? std::optional(size)
                                                                                        : std::nullopt;
}

Message explainOtherCount(const Array& reference, const Array& candidate, const Job& job) {
    const Shape common = {std::min(reference.tensor.count(), candidate.tensor.count())};
    const std::optional<std::size_t> rowSize = commonRowSize(reference, candidate);
    if (!agrees({reference.tensor.reshaped(common), candidate.tensor.reshaped(common)}, {}, job)) {
        return rowSize ? msg("The numbers of rows differ, and the rows that both sides have do not agree. Check that "
                             "both runs read the same inputs in the same order.")
                       : msg("The numbers of values differ: {} and {}. Check that both files contain the same output "
                             "for the same inputs. --key chooses another array.",
                             candidate.tensor.count(), reference.tensor.count());
    }
    if (!rowSize) {
        return msg(
            "The first {} values agree, but the shorter side ends inside a row, so it is truncated. Copy or write it "
            "again.",
            common[0]);
    }
    const std::size_t size = *rowSize;
    return msg(
        "The cause is padding: the first {} of {} rows agree, so the last batch was padded on one side or dropped on "
        "the other. Cut the longer side to [:{}], or use the same drop_remainder in both runs.",
        common[0] / size, std::max(reference.tensor.count(), candidate.tensor.count()) / size, common[0] / size);
}

Message explainSameCount(const Tensor& reference, const Tensor& candidate, const Job& job) {
    if (agrees({reference, candidate.reshaped(reference.shape())}, {}, job)) {
        return msg(
            "The values agree in the order in which they are stored. Save the candidate after .reshape{}, or join its "
            "batches with np.concatenate.",
            formatShape(reference.shape()));
    }
    if (const auto change = findLayout(reference, candidate, {}, job)) {
        return msg("The cause is the layout: {} Transpose one side before saving.",
                   describeLayout(*change, candidate.shape()));
    }
    return msg(
        "Both sides have the same number of values, but no order of the axes makes them agree. Check that both files "
        "contain the same output for the same inputs.");
}

}  // namespace

Message describeLayout(const LayoutChange& change, const Shape& candidateShape) {
    const std::string operand =
        change.storedShape == candidateShape ? "candidate" : "candidate.reshape" + formatShape(change.storedShape);
    const std::string call = "np.transpose(" + operand + ", " + formatShape(change.axes) + ")";
    if (change.axes == Shape{0, 2, 3, 1}) {
        return msg("{} agrees with the reference: the candidate is NCHW and the reference NHWC.", call);
    }
    if (change.axes == Shape{0, 3, 1, 2}) {
        return msg("{} agrees with the reference: the candidate is NHWC and the reference NCHW.", call);
    }
    return msg("{} agrees with the reference.", call);
}

Error shapeMismatch(const OpenedArray& reference, const OpenedArray& candidate, const Job& job) {
    const Message cause = reference.array.tensor.count() == candidate.array.tensor.count()
                              ? explainSameCount(reference.array.tensor, candidate.array.tensor, job)
                              : explainOtherCount(reference.array, candidate.array, job);
    std::vector<Message> parts = {msg("its shape is {}, but the reference {} has the shape {}.",
                                      describeShape(candidate), reference.file.name, describeShape(reference)),
                                  cause, neededBytes(candidate, reference), neededBytes(reference, candidate)};
    for (const Message& note : reference.array.notes) {
        parts.push_back(msg("Reference: {}", note));
    }
    for (const Message& note : candidate.array.notes) {
        parts.push_back(msg("Candidate: {}", note));
    }
    return Error::in(candidate.file.name, joinMessages(parts));
}

}  // namespace npuwb
