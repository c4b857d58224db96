#include "core/dumps/compare/cause_words.h"

#include "core/base/number_format.h"
#include "core/dumps/compare/cause.h"

namespace npuwb {
namespace {

/// Empty where the error is that of the whole tensor.
Message basisEvidence(const ComparedTensor& tensor) {
    switch (tensor.basis) {
    case ErrorBasis::SmallValues:
        return msg("This error is measured only on the small values, without the far larger ones such as a mask.");
    case ErrorBasis::Slice: return msg("This error is measured on the worst row, column or channel.");
    case ErrorBasis::Update:
        return msg("This error is measured on the update that the operator makes to the variable.");
    case ErrorBasis::WholeNumbers:
        return msg("Whole numbers must be equal except at ties, so any difference counts as an error of 1.");
    case ErrorBasis::Infinities:
        return msg("The Inf values differ from the reference's in position or sign, which counts as an error of 1.");
    case ErrorBasis::WithoutTies: return msg("This error does not include ties.");
    default: return {};
    }
}

Message inputEvidence(const ComparedOperator& op, const ComparedTensor& tensor) {
    const std::string& source = tensor.referenceName.empty() ? tensor.producerName : tensor.referenceName;
    const Message subject = tensor.isOutput  ? msg("The graph's input {}", source.empty() ? op.name : source)
                            : source.empty() ? msg("Input {} of {}", tensor.index, op.name)
                                             : msg("Input {} of {} ({})", tensor.index, op.name, source);
    if (tensor.signs && tensor.signs->any() && tensor.error.value_or(0) < dumpErrorLimit) {
        return msg("{} already contains {} before any operator uses it.", subject, describeSigns(*tensor.signs));
    }
    return msg("{} already differs, with a relative error of {}, so the two runs are not comparable.", subject,
               tensor.error.value_or(0));
}

Message overflowEvidence(const DumpResult& result, const DumpCause& cause, const ComparedTensor* tensor) {
    std::vector<Message> sentences;
    if (tensor != nullptr && tensor->signs && tensor->signs->any()) {
        const Message signs = describeSigns(*tensor->signs);
        sentences.push_back(
            tensor->isUpdated
                ? msg("{} is the first operator that writes {} to a variable. The variable is its input {}.",
                      cause.name, signs, tensor->index)
            : tensor->metrics
                ? msg("Output {} of {} is the first to overflow: it has {} at places where the reference has none.",
                      tensor->index, cause.name, signs)
                : msg("Output {} of {} is the first to contain {}.", tensor->index, cause.name, signs));
    }
    const auto record = std::ranges::find(result.overflowRecords, cause.op, &RecordedOverflow::op);
    if (record != result.overflowRecords.end()) {
        const bool isClean = sentences.empty() && tensor != nullptr && tensor->signs;
        sentences.push_back(
            msg("The {} unit reported {} in {}.", record->event.unit, record->event.description, cause.name));
        if (isClean) {
            sentences.push_back(msg("Its output is finite, so the overflow happened inside it."));
        } else if (!cause.op) {
            sentences.push_back(msg("The folder has no dump of that task, so its operator's name is unknown."));
        }
    }
    return joinMessages(sentences);
}

Message growthEvidence(const ComparedOperator& op, const ComparedTensor& tensor) {
    if (std::isinf(tensor.error.value_or(0)) && tensor.basis == ErrorBasis::Whole) {
        return msg("Output {} of {} is all zero in the reference, but reaches {} on the NPU.", tensor.index, op.name,
                   tensor.maxMagnitude.value_or(0));
    }
    return msg("The relative error grows from {} before {} to {} in its output {}.", op.inputError.value_or(0), op.name,
               tensor.error.value_or(0), tensor.index);
}

std::optional<Message> overflowDoubt(const DumpResult& result, const ComparedOperator& op,
                                     const ComparedTensor& tensor) {
    if (!tensor.signs) {
        return std::nullopt;
    }
    const bool hasNan = tensor.signs->nonFinite.nan > 0;
    if (hasUnexplainedOverflow(tensor) && (tensor.isOutput || hasNan)) {
        const Message signs = describeSigns(*tensor.signs);
        return result.hasReference() && !tensor.metrics
                   ? msg("{} contains {}, but there is no reference to show whether this is correct.", op.name, signs)
                   : msg("{} contains {}, which came from an operator that was not dumped. Dump the operators that "
                         "feed it.",
                         op.name, signs);
    }
    if (hasNan) {
        return msg("{} contains NaN on both sides, so it cannot be judged. Fix the model on the CPU first.", op.name);
    }
    // The relative error leaves these pairs out. A chip that saturates has ±65504 for the reference's Inf.
    if (tensor.metrics && (tensor.metrics->reference.nonFinite.nan > 0 ||
                           (tensor.metrics->nonFiniteMismatches > 0 && !tensor.signs->isSaturated))) {
        return msg("The reference of {} contains NaN or Inf where the NPU's values do not.", op.name);
    }
    return std::nullopt;
}

std::optional<Message> driftDoubt(const ComparedOperator& op, const ComparedTensor& tensor) {
    const double error = tensor.error.value_or(0);
    if (error < dumpDriftLimit) {
        return std::nullopt;
    }
    if (!tensor.isOutput && !tensor.producerName.empty()) {
        return msg(
            "The relative error is already {} in input {} of {}. It comes from {}, whose output was not compared: "
            "dump that operator with dump_mode set to all.",
            error, tensor.index, op.name, tensor.producerName);
    }
    return msg("The relative error first reaches {} at {}, but it does not jump at any compared operator.",
               dumpDriftLimit, op.name);
}

}  // namespace

Message describeSigns(const OverflowSigns& signs) {
    std::vector<Message> parts;
    if (signs.nonFinite.nan > 0) {
        parts.push_back(msg("{} NaN", formatCount(signs.nonFinite.nan)));
    }
    if (const std::size_t infinite = signs.nonFinite.total() - signs.nonFinite.nan; infinite > 0) {
        parts.push_back(msg("{} Inf", formatCount(infinite)));
    }
    if (signs.isSaturated) {
        parts.push_back(msg("values at float16's limit of ±65504"));
    }
    if (parts.size() < 2) {
        return joinMessages(parts);
    }
    return msg("{} and {}", joinMessages({parts.begin(), parts.end() - 1}, ", "), parts.back());
}

Message describeCause(const DumpResult& result, const DumpCause& cause) {
    if (!cause.op || !cause.tensor) {
        return overflowEvidence(result, cause, nullptr);
    }
    const ComparedOperator& op = result.operators[*cause.op];
    const ComparedTensor& tensor = op.tensors[*cause.tensor];
    const Message gap =
        op.followsGap ? msg("Some earlier operators were not compared, so the error may have started in one of them.")
                      : Message();
    const bool sawInputs = !op.tensors.front().isOutput && op.tensors.front().signs;
    switch (cause.kind) {
    case CauseKind::Input: return joinMessages({inputEvidence(op, tensor), basisEvidence(tensor)});
    case CauseKind::Overflow:
        return joinMessages({overflowEvidence(result, cause, &tensor), sawInputs ? Message() : gap});
    case CauseKind::Growth:
        return joinMessages({growthEvidence(op, tensor), basisEvidence(tensor), gap, tensor.assumption,
                             op.hasUncheckedInputs
                                 ? msg("Not all of its inputs and weights were compared, so one of them may differ.")
                                 : Message()});
    case CauseKind::Overwritten:
        return msg(
            "Input {} of {} differs from what {} wrote (relative distance {}), so its memory was overwritten between "
            "the two operators.",
            tensor.index, op.name, result.operators[tensor.producer.value_or(TensorPlace()).op].name,
            tensor.changeSinceProduced.value_or(0));
    }
    return {};
}

std::vector<DumpGap> doubtsWithoutCause(const DumpResult& result) {
    DumpGap overflow{.subject = "not-finite", .figure = 0};
    DumpGap drift{.subject = driftSubject, .limit = dumpDriftLimit};
    for (const ComparedOperator& op : result.operators) {
        for (const ComparedTensor& tensor : op.tensors) {
            if (const std::optional<Message> doubt = overflowDoubt(result, op, tensor)) {
                overflow.what = overflow.what.empty() ? *doubt : overflow.what;
                overflow.figure = overflow.figure.value_or(0) + 1;
            }
            if (const std::optional<Message> doubt = driftDoubt(op, tensor)) {
                drift.what = drift.what.empty() ? *doubt : drift.what;
                drift.figure = std::max(drift.figure, tensor.error);
            }
        }
    }
    std::vector<DumpGap> doubts = {overflow, drift};
    std::erase_if(doubts, [](const DumpGap& doubt) { return doubt.what.empty(); });
    return doubts;
}

}  // namespace npuwb
