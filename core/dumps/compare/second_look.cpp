#include "core/dumps/compare/second_look.h"

#include "core/accuracy/metrics/metric_totals.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/dumps/compare/local_errors.h"
#include "core/dumps/compare/ties.h"

namespace npuwb {
namespace {

std::size_t differingValues(const Metrics& metrics) {
    return metrics.finitePairs - metrics.exactMatches;
}

bool addsUpValues(const std::string& type) {
    return isAnyOf(type, {"BiasAddGrad", "Sum", "Mean"}) || type.starts_with("ReduceSum") ||
           type.starts_with("ReduceMean");
}

/// By how much an operator that can cancel its inputs' values multiplies their noise; 0 for other operators.
double noiseGainOf(const std::string& type, const Metrics& input, const Metrics& output) {
    if (addsUpValues(type)) {
        const double terms = std::sqrt(static_cast<double>(input.count) / static_cast<double>(output.count));
        return contains(type, "Mean") ? 1 / terms : terms;
    }
    if (contains(type, "Norm") || type.starts_with("BN")) {
        return input.count == output.count && input.referenceDeviation > 0
                   ? output.referenceRms / input.referenceDeviation
                   : 0;
    }
    return isAnyOf(type, {"Sub", "Add", "AddV2", "AddN", "BiasAdd"}) ? 1 : 0;
}

void setAside(ComparedTensor& tensor, double error, ErrorBasis basis) {
    tensor.passedOnError = tensor.error;
    tensor.error = error;
    tensor.basis = basis;
}

}  // namespace

void SecondLook::Noise::add(const ComparedTensor& tensor) {
    if (!tensor.metrics) {
        return;
    }
    const Metrics& metrics = *tensor.metrics;
    error = std::max(error, tensor.passedOnError.value_or(tensor.error.value_or(0)));
    peak = std::max(peak, metrics.maxDiff.value_or(0));
    if (metrics.referenceRms > 0) {
        relativePeak = std::max(relativePeak, metrics.maxDiff.value_or(0) / metrics.referenceRms);
    }
    hasFlips |= holdsWholeNumbers(tensor) && differingValues(metrics) > 0;
    if (tensor.basis == ErrorBasis::Zero) {
        errorOfZero = tensor.passedOnError.value_or(0);
    }
}

SecondLook::Inputs SecondLook::inputsOf(const ComparedOperator& op, const PlannedOperator& planned) const {
    Inputs inputs;
    if (!planned.feeds) {
        for (std::size_t i = 0; i < planned.inputCount(); ++i) {
            inputs.operands.push_back(op.tensors[i].metrics ? &op.tensors[i] : nullptr);
        }
        inputs.noise = earlier_;
        return inputs;
    }
    for (const Feed& feed : *planned.feeds) {
        const ComparedTensor* operand = feed.tensor ? &op.tensors[*feed.tensor] : nullptr;
        if (operand != nullptr && operand->metrics) {
            inputs.noise.add(*operand);
            inputs.operands.push_back(operand);
            continue;
        }
        for (const TensorPlace& place : feed.upstream) {
            operand = &result_.operators[place.op].tensors[place.tensor];
            inputs.noise.add(*operand);
        }
        const bool isKnown = operand != nullptr && operand->metrics && feed.upstream.size() == 1 && !feed.crossesGap;
        inputs.operands.push_back(isKnown ? operand : nullptr);
    }
    return inputs;
}

void SecondLook::judgeValues(const ComparedOperator& op, ComparedTensor& tensor, const Inputs& inputs) const {
    if (!tensor.metrics || differingValues(*tensor.metrics) == 0 || tensor.basis == ErrorBasis::Infinities) {
        return;
    }
    Metrics metrics = *tensor.metrics;
    const bool isWhole = holdsWholeNumbers(tensor);
    const double rounding = std::max(roundingOf(tensor), 0x1p-11);
    std::optional<TensorPair> pair;
    const double noise = std::max(4 * std::max(inputs.noise.relativePeak, rounding) * metrics.referenceRms,
                                  std::min(4 * inputs.noise.peak, metrics.reference.maxMagnitude / 4));
    const bool looksOff = isWhole || tensor.error >= dumpErrorLimit || mayHideWrongSlice(metrics, noise);
    if (looksOff && tensor.isOutput && metrics.nonFiniteMismatches == 0 && isDiscontinuous(op)) {
        pair = loadPair(tensor, job_);
    }
    if (pair) {
        pair = withoutTies(op, tensor, *pair, inputs.operands, std::max(inputs.noise.error, rounding), job_);
        const std::size_t before = differingValues(metrics);
        metrics = measureTotals(*pair, job_);
        if (differingValues(metrics) < before) {
            // A changed id changes all that is looked up with it.
            const double share = static_cast<double>(before) / static_cast<double>(metrics.count);
            tensor.error = std::max(tensor.error.value_or(0), isWhole ? std::sqrt(share) : 0);
            setAside(tensor, metrics.relativeL2.value_or(0), ErrorBasis::WithoutTies);
        }
    }
    if (isWhole) {
        // After a tie, whole numbers are expected to differ, so only the size of the difference is judged.
        if (differingValues(metrics) > 0 && !inputs.noise.hasFlips) {
            tensor.error = 1;
            tensor.passedOnError.reset();
            tensor.basis = ErrorBasis::WholeNumbers;
        }
        return;
    }
    if (tensor.error < dumpErrorLimit && mayHideWrongSlice(metrics, noise)) {
        if (const std::optional<TensorPair> values = pair ? pair : loadPair(tensor, job_)) {
            measureWorstSlice(tensor, *values, noise, job_);
        }
    }
}

void SecondLook::allowForCancellation(const ComparedOperator& op, ComparedTensor& tensor, const Inputs& inputs) const {
    const double error = tensor.error.value_or(0);
    if (!tensor.metrics || error < dumpErrorLimit || tensor.basis != ErrorBasis::Whole || holdsWholeNumbers(tensor)) {
        return;
    }
    // A cast or a multiple of such noise has the same error.
    if (const double ofZero = inputs.noise.errorOfZero;
        ofZero > 0 && std::isfinite(ofZero) && error >= ofZero / 2 && error <= 2 * ofZero) {
        setAside(tensor, 0, ErrorBasis::Zero);
        return;
    }
    std::vector<const ComparedTensor*> operands = inputs.operands;
    std::erase(operands, nullptr);
    // Without a graph, the likeliest input is the last output.
    if (const std::size_t count = result_.operators.size();
        operands.empty() && result_.graphFile.empty() && count > 1 && !result_.operators[count - 2].tensors.empty()) {
        operands.push_back(&result_.operators[count - 2].tensors.back());
    }
    const Metrics& metrics = *tensor.metrics;
    double noise = 0;
    double scale = 0;
    for (const ComparedTensor* operand : operands) {
        if (const std::optional<Metrics>& input = operand->metrics) {
            const double gain = noiseGainOf(op.type, *input, metrics);
            noise =
                std::max(noise, gain * std::max(input->rmse.value_or(0), roundingOf(*operand) * input->referenceRms));
            scale = std::max(scale, gain * input->referenceRms);
        }
    }
    const double rmse = metrics.rmse.value_or(0);
    if (rmse >= dumpGrowthLimit * noise) {
        return;
    }
    if (addsUpValues(op.type) && metrics.referenceRms < std::min(noise, 1e-4 * scale)) {
        setAside(tensor, rmse / scale, ErrorBasis::Zero);
    } else if (error < dumpDriftLimit) {
        tensor.explainedError = noise / metrics.referenceRms;
    }
}

void SecondLook::judgeUpdate(ComparedOperator& op, const PlannedOperator& planned, const Inputs& inputs) {
    const auto output = std::ranges::find(op.tensors, true, &ComparedTensor::isOutput);
    const std::optional<TensorPair> pair =
        output != op.tensors.end() && planned.variableBefore && inputs.noise.errorOfZero == 0 ? loadPair(*output, job_)
                                                                                              : std::nullopt;
    try {
        if (pair && planned.variableBefore) {
            const Tensor before = readReference(*planned.variableBefore, job_);
            if (before.count() == pair->count() && measureUpdate(*output, *pair, before, job_)) {
                return;
            }
        }
    } catch (const Error& error) {
        result_.gaps.push_back({"unreadable-reference", error.message()});
    }
    result_.unjudgedUpdates.push_back(op.name);
}

void SecondLook::take(const PlannedOperator& planned) {
    ComparedOperator& op = result_.operators.back();
    for (ComparedTensor& tensor : op.tensors) {
        if (tensor.isOutput || !tensor.metrics) {
            continue;
        }
        const ComparedTensor* produced =
            tensor.producer ? &result_.operators[tensor.producer->op].tensors[tensor.producer->tensor] : nullptr;
        if (produced != nullptr && produced->basis != ErrorBasis::Whole && !tensor.changeSinceProduced) {
            tensor.error = produced->error;
            tensor.passedOnError = produced->passedOnError;
            tensor.basis = produced->basis;
        } else if (produced == nullptr && tensor.isGraphInput) {
            judgeValues(op, tensor, {});
        }
    }
    const Inputs inputs = inputsOf(op, planned);
    for (ComparedTensor& tensor : op.tensors) {
        if (tensor.isOutput) {
            judgeValues(op, tensor, tensor.isGraphInput ? Inputs() : inputs);
            allowForCancellation(op, tensor, inputs);
            earlier_.add(tensor);
            if (tensor.basis == ErrorBasis::WithoutTies) {
                result_.leftOut.push_back(op.name + ":ties");
            }
        }
    }
    if (contains(op.type, "Apply") || op.type.starts_with("AssignAdd") || op.type.starts_with("AssignSub")) {
        judgeUpdate(op, planned, inputs);
    }
}

}  // namespace npuwb
