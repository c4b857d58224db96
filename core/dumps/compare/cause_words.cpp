#include "core/dumps/compare/cause_words.h"

#include "core/base/number_format.h"
#include "core/dumps/compare/cause.h"

namespace npuwb {
namespace {

Message inputEvidence(const ComparedOperator& op, const ComparedTensor& tensor) {
    const std::string& source = tensor.referenceName.empty() ? tensor.producerName : tensor.referenceName;
    const Message subject = tensor.isOutput  ? msg("The graph's input {}", op.name)
                            : source.empty() ? msg("Input {} of {}", tensor.index, op.name)
                                             : msg("Input {} of {} ({})", tensor.index, op.name, source);
    if (tensor.signs && tensor.signs->any() && tensor.error.value_or(0) < dumpErrorLimit) {
        return msg("{} already holds {} before any operator works on it.", subject, describeSigns(*tensor.signs));
    }
    return msg("{} already differs, with a relative error of {}, so the two runs are not comparable.", subject,
               tensor.error.value_or(0));
}

Message overflowEvidence(const DumpResult& result, const DumpCause& cause, const ComparedTensor* tensor) {
    std::vector<Message> sentences;
    if (tensor != nullptr && tensor->signs && tensor->signs->any()) {
        const Message signs = describeSigns(*tensor->signs);
        sentences.push_back(tensor->metrics
                                ? msg("Output {} of {} is the first to hold {} that the reference does not.",
                                      tensor->index, cause.name, signs)
                                : msg("Output {} of {} is the first to hold {}.", tensor->index, cause.name, signs));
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
    if (std::isinf(tensor.error.value_or(0))) {
        return msg("Output {} of {} is all zero in the reference, but reaches {} on the NPU.", tensor.index, op.name,
                   tensor.maxMagnitude.value_or(0));
    }
    return msg("The relative error grows from {} before {} to {} in its output {}.", op.inputError.value_or(0), op.name,
               tensor.error.value_or(0), tensor.index);
}

std::optional<Message> doubtAbout(const ComparedOperator& op, const ComparedTensor& tensor) {
    if (tensor.skip) {
        return std::nullopt;
    }
    if (tensor.isOutput && tensor.signs && hasUnexplainedOverflow(tensor)) {
        return msg("{} holds {}, which it was handed from outside the dumped operators. Dump those that feed it.",
                   op.name, describeSigns(*tensor.signs));
    }
    // The relative error leaves these pairs out. A chip that saturates has ±65504 for the reference's Inf.
    if (tensor.metrics && tensor.metrics->nonFiniteMismatches > 0 && !hasUnexplainedOverflow(tensor) &&
        !(tensor.signs && tensor.signs->isSaturated)) {
        return msg("The reference of {} holds NaN or Inf where the NPU's values do not.", op.name);
    }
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
    return msg("The relative error first reaches {} at {}, but no compared operator makes it jump.", dumpDriftLimit,
               op.name);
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
    const Message gap = op.followsGap
                            ? msg("Some operators before it were not compared, so it may have begun in one of them.")
                            : Message();
    const bool sawInputs = !op.tensors.front().isOutput && op.tensors.front().signs;
    switch (cause.kind) {
    case CauseKind::Input: return inputEvidence(op, tensor);
    case CauseKind::Overflow:
        return joinMessages({overflowEvidence(result, cause, &tensor), sawInputs ? Message() : gap});
    case CauseKind::Growth: return joinMessages({growthEvidence(op, tensor), gap});
    case CauseKind::Overwritten:
        return msg(
            "Input {} of {} is not what {} wrote (relative distance {}), so its memory was overwritten in between.",
            tensor.index, op.name, result.operators[tensor.producer.value_or(TensorPlace()).op].name,
            tensor.changeSinceProduced.value_or(0));
    }
    return {};
}

std::optional<Message> firstDoubt(const DumpResult& result) {
    for (const ComparedOperator& op : result.operators) {
        for (const ComparedTensor& tensor : op.tensors) {
            if (std::optional<Message> doubt = doubtAbout(op, tensor)) {
                return doubt;
            }
        }
    }
    return std::nullopt;
}

}  // namespace npuwb
