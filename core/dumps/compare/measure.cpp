#include "core/dumps/compare/measure.h"

#include "core/accuracy/metrics/metric_totals.h"
#include "core/base/error.h"
#include "core/dumps/compare/local_errors.h"
#include "core/dumps/compare/second_look.h"

namespace npuwb {
namespace {

Tensor zerosLike(const Tensor& tensor) {
    return {tensor.shape(), DType::Float64, [](std::size_t, std::span<double> out) { std::ranges::fill(out, 0.0); }};
}

/// Without a reference, it still looks for overflow.
void measureDumpedTensor(ComparedTensor& tensor, const TensorSource& source, const Job& job) {
    const LoadedTensor loaded = loadTensor(source, job);
    tensor.skip = tensor.skip ? tensor.skip : loaded.skip;
    tensor.assumption = loaded.assumption;
    if (!loaded.npu) {
        tensor.source.reset();
        return;
    }
    try {
        Metrics metrics =
            measureTotals({loaded.reference ? *loaded.reference : zerosLike(*loaded.npu), *loaded.npu}, job);
        const SideMetrics& npu = metrics.candidate;
        tensor.shape = loaded.npu->shape();
        double largest = npu.maxMagnitude;
        // The metrics leave out elements whose reference is NaN or Inf.
        for (const Element& element : metrics.firstNonFiniteMismatches) {
            largest = std::isfinite(element.candidate) ? std::max(largest, std::abs(element.candidate)) : largest;
        }
        tensor.signs = {npu.nonFinite, loaded.npu->dtype() == DType::Float16 && largest >= 65504};
        tensor.maxMagnitude = largest;
        if (loaded.reference) {
            tensor.referenceDtype = dtypeName(loaded.reference->dtype());
            tensor.error = metrics.relativeL2;
            tensor.metrics = std::move(metrics);
            measureSmallValues(tensor, {*loaded.reference, *loaded.npu}, job);
            measureMisplacedInfinities(tensor, {*loaded.reference, *loaded.npu}, job);
        }
    } catch (const Error& error) {
        tensor.skip = Skip{SkipReason::UnreadableFile, error.message()};
    }
}

/// The relative distance between an input and its producer's output. Nothing if they differ only in padding, or cannot
/// be compared.
std::optional<double> distanceFromProduced(const StoredTensor& input, const StoredTensor& produced, const Job& job) {
    const LoadedTensor now = loadTensor({.npu = input}, job);
    const LoadedTensor before = loadTensor({.npu = produced}, job);
    if (!now.npu || !before.npu || now.npu->count() != before.npu->count() || now.npu->dtype() != before.npu->dtype()) {
        return std::nullopt;
    }
    try {
        const Metrics metrics = measureTotals({*before.npu, now.npu->reshaped(before.npu->shape())}, job);
        if (metrics.nonFiniteMismatches > 0) {
            return HUGE_VAL;
        }
        return metrics.exactMatches < metrics.finitePairs ? metrics.relativeL2 : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

/// Whether equal bytes in the two would give equal figures.
bool areMeasuredAlike(const TensorSource& first, const TensorSource& second) {
    const auto reading = [](const TensorSource& source) {
        const DumpTensor& header = source.npu.header;
        const auto* file = std::get_if<ReferenceFile>(&source.reference);
        return std::tuple(header.dtype, header.layout, header.shape, header.originalShape, header.groups,
                          source.npu.hints.originFormat, source.npu.hints.originShape,
                          file != nullptr ? file->path : std::string());
    };
    const auto isDump = [](const TensorSource& source) {
        return std::holds_alternative<StoredTensor>(source.reference);
    };
    return !isDump(first) && !isDump(second) && reading(first) == reading(second);
}

/// Inputs are dumped after the operator ran, so one that it updates in place holds its output.
bool isUpdatedInPlace(const PlannedOperator& op, const StoredTensor& input, const Job& job) {
    for (std::size_t i = op.inputCount(); i < op.tensors.size() && input.header.address != 0; ++i) {
        const std::optional<TensorSource>& output = op.tensors[i].source;
        if (output && output->npu.header.address == input.header.address && haveSameBytes(input, output->npu, job)) {
            return true;
        }
    }
    return false;
}

struct MeasuredOperator {
    std::size_t index = 0;
    ComparedOperator shown;
    /// The inputs that equal their producers' outputs, and so reuse those figures.
    std::vector<std::size_t> unchangedInputs;
};

void measureInput(MeasuredOperator& measured, std::size_t index, const TensorSource& source,
                  const std::vector<PlannedOperator>& plan, const Job& job) {
    const PlannedOperator& op = plan[measured.index];
    ComparedTensor& tensor = measured.shown.tensors[index];
    if (tensor.producer && op.tensors[index].mustEqualProducer) {
        const std::optional<TensorSource>& produced = plan[tensor.producer->op].tensors[tensor.producer->tensor].source;
        if (produced && !haveSameBytes(source.npu, produced->npu, job)) {
            if (isUpdatedInPlace(op, source.npu, job)) {
                tensor.skip = Skip{SkipReason::Updated, msg("The operator wrote its output over this input.")};
                return;
            }
            tensor.changeSinceProduced = distanceFromProduced(source.npu, produced->npu, job);
        } else if (produced && areMeasuredAlike(source, *produced)) {
            measured.unchangedInputs.push_back(index);
            return;
        }
    }
    // An input without a reference matters only to say where an overflow began.
    const auto overflows = [](const ComparedTensor& other) { return other.signs && other.signs->any(); };
    if (!tensor.skip || tensor.isUpdated || std::ranges::any_of(measured.shown.tensors, overflows)) {
        measureDumpedTensor(tensor, source, job);
    }
}

void measureOperator(MeasuredOperator& measured, const std::vector<PlannedOperator>& plan, const Job& job) {
    const PlannedOperator& op = plan[measured.index];
    measured.shown = op.shown;
    // Outputs first.
    for (std::size_t i = op.tensors.size(); i-- > 0;) {
        if (const std::optional<TensorSource>& source = op.tensors[i].source) {
            ComparedTensor& tensor = measured.shown.tensors[i];
            tensor.source = std::make_shared<const TensorSource>(*source);
            if (tensor.isOutput) {
                measureDumpedTensor(tensor, *source, job);
            } else {
                measureInput(measured, i, *source, plan, job);
            }
        }
    }
}

void copyFigures(ComparedTensor& input, const ComparedTensor& produced) {
    input.shape = produced.shape;
    input.referenceDtype = produced.referenceDtype;
    input.metrics = produced.metrics;
    input.error = produced.error;
    input.basis = produced.basis;
    input.signs = produced.signs;
    input.assumption = produced.assumption;
    input.maxMagnitude = produced.maxMagnitude;
    input.skip = input.skip ? input.skip : produced.skip;
    if (!produced.source) {
        input.source.reset();
    }
}

}  // namespace

void measureOperators(DumpResult& result, const std::vector<PlannedOperator>& plan, const Job& job,
                      const std::function<void()>& onAdded) {
    Progress progress(job, result.hasReference() ? msg("Comparing operators") : msg("Searching for overflow"),
                      plan.size());
    const Job silent = job.silent();
    std::vector<MeasuredOperator> slots(8 * threadCount());
    SecondLook secondLook(result, silent);
    std::size_t next = 0;
    result.operators.reserve(plan.size());
    runPipeline({.slots = slots.size(),
                 .produce =
                     [&](std::size_t slot) {
                         job.throwIfCancelled();
                         slots[slot] = {.index = next};
                         return next++ < plan.size();
                     },
                 .transform = [&](std::size_t slot) { measureOperator(slots[slot], plan, silent); },
                 .consume =
                     [&](std::size_t slot) {
                         for (const std::size_t index : slots[slot].unchangedInputs) {
                             ComparedTensor& input = slots[slot].shown.tensors[index];
                             const TensorPlace place = input.producer.value_or(TensorPlace());
                             copyFigures(input, result.operators[place.op].tensors[place.tensor]);
                         }
                         result.operators.push_back(std::move(slots[slot].shown));
                         if (result.hasReference()) {
                             secondLook.take(plan[slots[slot].index]);
                         }
                         progress.advance(1);
                         onAdded();
                     }});
    if (!result.unjudgedUpdates.empty()) {
        result.notes.push_back(
            msg("The updates of these optimiser operators were not judged, because they are too small or the "
                "variable's old values were not compared: {}.",
                listOf(result.unjudgedUpdates, 3)));
    }
    for (const std::string& name : result.unjudgedUpdates) {
        result.leftOut.push_back(name + ":update");
    }
}

}  // namespace npuwb
