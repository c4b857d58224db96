#include "core/dumps/compare/cause.h"

#include "core/base/strings.h"
#include "core/dumps/compare/cause_words.h"

namespace npuwb {
namespace {

/// What flows along an edge of the graph, or into an operator along all of its edges.
struct Inflow {
    double error = 0;
    bool overflows = false;
    bool hasNan = false;
    /// An upstream operator already qualifies as a cause.
    bool isAfterCause = false;
    bool crossesGap = false;
    /// It comes from an input of the graph or a weight that was not compared.
    bool isUnchecked = false;

    void merge(const Inflow& other) {
        *this = {std::max(error, other.error),       overflows || other.overflows,   hasNan || other.hasNan,
                 isAfterCause || other.isAfterCause, crossesGap || other.crossesGap, isUnchecked || other.isUnchecked};
    }

    /// What was measured on the tensor replaces what was inferred.
    Inflow seenAt(const ComparedTensor& tensor) const {
        Inflow seen = *this;
        if (tensor.isUpdated) {
            return seen;
        }
        if (tensor.metrics) {
            seen.error = tensor.error ? std::max(*tensor.error, tensor.passedOnError.value_or(0)) : error;
            seen.crossesGap = false;
            seen.isUnchecked = false;
        }
        if (tensor.signs) {
            seen.overflows = hasUnexplainedOverflow(tensor) || tensor.basis == ErrorBasis::Infinities;
            seen.hasNan = seen.overflows && tensor.signs->nonFinite.nan > 0;
        }
        return seen;
    }
};

bool tensorIsOff(const ComparedTensor& tensor) {
    return tensor.metrics && (tensor.error.value_or(0) >= dumpErrorLimit || hasUnexplainedOverflow(tensor));
}

double roundingErrorOf(const ComparedOperator& op) {
    const bool isCoarse = std::ranges::any_of(op.tensors, [](const ComparedTensor& tensor) {
        return tensor.dtype == "bfloat16" || tensor.referenceDtype == "bfloat16";
    });
    return isCoarse ? 0x1p-8 : 0x1p-11;
}

/// A variable may be assigned Inf. That is expected if the reference has the same Inf in the assigned value.
void expectConfirmedSigns(ComparedOperator& op) {
    const auto confirmed = std::ranges::find_if(op.tensors, [](const ComparedTensor& tensor) {
        return tensor.metrics && tensor.signs && tensor.signs->any() && !hasUnexplainedOverflow(tensor);
    });
    for (ComparedTensor& tensor : op.tensors) {
        if (tensor.isUpdated && confirmed != op.tensors.end()) {
            tensor.expectedSigns = confirmed->signs.value_or(OverflowSigns());
        }
    }
}

bool isOutputWithNan(const ComparedTensor& tensor) {
    return tensor.isOutput && tensor.signs && tensor.signs->nonFinite.nan > 0;
}

/// For each operator: whether the nearest compared tensors after it differ, or NaN appears before any compared tensor.
std::vector<bool> harmedAfter(const DumpResult& result, const std::vector<PlannedOperator>& plan) {
    std::vector<bool> harmed(result.operators.size());
    bool nextIsOff = false;
    bool laterOverflows = false;
    for (std::size_t index = harmed.size(); index-- > 0;) {
        const std::vector<ComparedTensor>& tensors = result.operators[index].tensors;
        const std::optional<std::vector<Feed>>& feeds = plan[index].feeds;
        harmed[index] = harmed[index] || (!feeds && (nextIsOff || laterOverflows));
        bool isOff = harmed[index];
        if (std::ranges::any_of(tensors,
                                [](const ComparedTensor& tensor) { return tensor.isOutput && tensor.metrics; })) {
            nextIsOff = isOff = std::ranges::any_of(tensors, tensorIsOff);
            laterOverflows |= isOff && std::ranges::any_of(tensors, hasUnexplainedOverflow);
        } else if (std::ranges::any_of(tensors, isOutputWithNan)) {
            harmed[index] = isOff = laterOverflows = true;
        }
        for (std::size_t i = 0; isOff && feeds && i < feeds->size(); ++i) {
            for (const TensorPlace& place : (*feeds)[i].upstream) {
                harmed[place.op] = true;
            }
        }
    }
    return harmed;
}

class CauseFinder {
public:
    CauseFinder(DumpResult& result, const std::vector<PlannedOperator>& plan)
        : result_(result), plan_(plan), recorded_(result.operators.size()), harmed_(harmedAfter(result, plan)) {
        for (const RecordedOverflow& record : result.overflowRecords) {
            if (record.op) {
                recorded_[*record.op] = true;
            }
        }
    }

    /// Sets the roles, with every operator that meets a rule as a `FurtherCause`, and returns the one to name.
    std::optional<DumpCause> find() {
        for (std::size_t index = 0; index < result_.operators.size(); ++index) {
            assess(index);
        }
        if (!result_.overflowRecords.empty() && !first_.contains(CauseKind::Overflow)) {
            const OverflowEvent& event = result_.overflowRecords.front().event;
            first_[CauseKind::Overflow] = {
                .kind = CauseKind::Overflow,
                .name = "stream " + std::to_string(event.stream) + ", task " + std::to_string(event.task)};
        }
        return first_.empty() ? std::nullopt : std::optional(first_.begin()->second);
    }

private:
    Inflow inflowOf(std::size_t index) const {
        const ComparedOperator& op = result_.operators[index];
        Inflow all;
        if (const std::optional<std::vector<Feed>>& feeds = plan_[index].feeds) {
            for (const Feed& feed : *feeds) {
                Inflow edge{.crossesGap = feed.crossesGap, .isUnchecked = feed.readsSource};
                for (const TensorPlace& place : feed.upstream) {
                    edge.merge(outflows_[place.op][place.tensor]);
                }
                Inflow seen = feed.tensor ? edge.seenAt(op.tensors[*feed.tensor]) : edge;
                // The error jumped in an operator that was not compared.
                seen.isAfterCause |=
                    edge.crossesGap && seen.error >= std::max(dumpErrorLimit, dumpGrowthLimit * edge.error);
                all.merge(seen);
            }
            return all;
        }
        Inflow unknown = earlier_;
        unknown.isUnchecked = true;
        for (std::size_t i = 0; i < plan_[index].inputCount(); ++i) {
            all.merge(unknown.seenAt(op.tensors[i]));
        }
        return plan_[index].inputCount() > 0 ? all : unknown;
    }

    /// If a conversion of an input or a weight differs, the input itself is to blame, unless the values overflow or
    /// underflow in float16.
    bool convertsBadInput(std::size_t index, const ComparedTensor& tensor, const Inflow& inflow) const {
        constexpr double smallestNormalFloat16 = 0x1p-14;
        const ComparedOperator& op = result_.operators[index];
        return op.isInserted && isAnyOf(op.type, {"Cast", "TransData"}) && plan_[index].feeds && inflow.isUnchecked &&
               !inflow.crossesGap && tensor.isOutput && tensor.error >= dumpErrorLimit &&
               tensor.maxMagnitude > smallestNormalFloat16 && !hasUnexplainedOverflow(tensor);
    }

    bool isBadInput(std::size_t index, const ComparedTensor& tensor) const {
        if (!tensor.isGraphInput) {
            // Two dumps can pair their inputs without a graph. A bad input that no earlier output explains came from
            // outside the graph.
            return !tensor.isOutput && !plan_[index].feeds && !earlier_.overflows && !earlier_.crossesGap &&
                   tensor.error.value_or(0) >= std::max(dumpErrorLimit, dumpGrowthLimit * earlier_.error);
        }
        if (tensor.producer && result_.operators[tensor.producer->op].tensors[tensor.producer->tensor].signs) {
            return false;
        }
        // Masks and clipping bounds are infinite on purpose, which only a reference can confirm.
        return tensorIsOff(tensor) || (!result_.hasReference() && tensor.signs && tensor.signs->nonFinite.nan > 0);
    }

    bool beginsOverflow(std::size_t index, const ComparedTensor& tensor, const Inflow& inflow) const {
        if (!(tensor.isOutput || tensor.isUpdated) || tensor.isGraphInput || !hasUnexplainedOverflow(tensor)) {
            return false;
        }
        // A tensor without a reference counts only if later tensors are wrong.
        if (result_.hasReference() && !tensor.metrics && !tensor.isUpdated && !harmed_[index]) {
            return false;
        }
        const bool makesNan = tensor.signs && tensor.signs->nonFinite.nan > 0 && !inflow.hasNan;
        return !inflow.overflows || (makesNan && !inflow.isAfterCause);
    }

    /// Notes the rules that the operator meets, and returns the tensor that meets the first of them.
    std::optional<std::size_t> applyRules(std::size_t index, const Inflow& inflow) {
        const ComparedOperator& op = result_.operators[index];
        std::map<CauseKind, std::optional<std::size_t>> met;
        for (std::size_t i = 0; i < op.tensors.size(); ++i) {
            const ComparedTensor& tensor = op.tensors[i];
            if (isBadInput(index, tensor) || convertsBadInput(index, tensor, inflow)) {
                met.emplace(CauseKind::Input, i);
            } else if (beginsOverflow(index, tensor, inflow)) {
                // Prefer to show an output, rather than the variable that it was written to.
                std::optional<std::size_t>& shown = met[CauseKind::Overflow];
                shown = shown && op.tensors[*shown].isOutput ? *shown : i;
            } else if (tensor.growth.value_or(0) >= dumpGrowthLimit && tensor.error.value_or(0) >= dumpErrorLimit &&
                       !(inflow.overflows && inflow.isAfterCause)) {
                met.emplace(CauseKind::Growth, i);
            } else if (tensor.changeSinceProduced) {
                met.emplace(CauseKind::Overwritten, i);
            }
        }
        if (recorded_[index] && !(inflow.overflows && inflow.isAfterCause)) {
            met.emplace(CauseKind::Overflow, op.tensors.empty() ? std::nullopt : std::optional(op.mainTensor));
        }
        for (const auto& [kind, tensor] : met) {
            first_.emplace(kind, DumpCause{.kind = kind, .name = op.name, .op = index, .tensor = tensor});
        }
        // Values that are already far wrong overflow repeatedly, so a later overflow is not a separate cause.
        const bool onlyOverflowsAgain = met.size() == 1 && met.contains(CauseKind::Overflow) && inflow.isAfterCause &&
                                        (inflow.error >= dumpErrorLimit || !result_.hasReference());
        return met.empty() || onlyOverflowsAgain ? std::nullopt : std::optional(met.begin()->second.value_or(0));
    }

    static void summariseOutputs(ComparedOperator& op, const Inflow& inflow) {
        std::pair<bool, double> worst(false, -2);
        for (std::size_t i = 0; i < op.tensors.size(); ++i) {
            ComparedTensor& tensor = op.tensors[i];
            if (!tensor.isOutput) {
                continue;
            }
            if (tensor.error) {
                tensor.growth =
                    std::isinf(inflow.error)
                        ? 1
                        : *tensor.error / std::max({inflow.error, roundingErrorOf(op), tensor.explainedError});
                op.error = std::max(op.error, tensor.error);
                op.growth = std::max(op.growth, tensor.growth);
                op.inputError = inflow.error;
            }
            if (const std::pair rank(hasUnexplainedOverflow(tensor), tensor.error.value_or(-1)); rank > worst) {
                worst = rank;
                op.mainTensor = i;
            }
        }
        op.overflows = worst.first;
        op.followsGap = inflow.crossesGap;
        op.hasUncheckedInputs = inflow.isUnchecked;
    }

    static OperatorRole roleWithoutRule(ComparedOperator& op, const Inflow& inflow) {
        const auto isJudged = [](const ComparedTensor& tensor) { return tensor.isOutput && !tensor.skip; };
        if (std::ranges::none_of(op.tensors, isJudged)) {
            if (!op.skip) {
                const bool hasOutput = !op.tensors.empty() && op.tensors.back().isOutput;
                op.skip = hasOutput ? op.tensors[op.mainTensor].skip
                                    : Skip{SkipReason::NoData, msg("The file contains no output of the operator.")};
            }
            return OperatorRole::NotCompared;
        }
        if (!op.overflows && op.error.value_or(0) < dumpErrorLimit) {
            return OperatorRole::Fine;
        }
        return inflow.isAfterCause || op.overflows ? OperatorRole::Inherits : OperatorRole::Drifts;
    }

    void assess(std::size_t index) {
        ComparedOperator& op = result_.operators[index];
        expectConfirmedSigns(op);
        Inflow inflow = inflowOf(index);
        summariseOutputs(op, inflow);
        if (const std::optional<std::size_t> tensor = applyRules(index, inflow)) {
            op.role = OperatorRole::FurtherCause;
            op.mainTensor = *tensor;
            inflow.isAfterCause = true;
        } else {
            op.role = roleWithoutRule(op, inflow);
        }
        inflow.crossesGap |= op.role == OperatorRole::NotCompared && !op.isInserted && !plan_[index].isRepeated;
        std::vector<Inflow>& outflows = outflows_.emplace_back();
        for (const ComparedTensor& tensor : op.tensors) {
            outflows.push_back(inflow.seenAt(tensor));
            outflows.back().crossesGap &= result_.hasReference() || !tensor.signs;
            if (tensor.isOutput) {
                earlier_.merge(outflows.back());
            }
        }
        earlier_.crossesGap = outflows.empty() ? inflow.crossesGap && op.skip && op.skip->reason != SkipReason::NoData
                                               : outflows.back().crossesGap;
    }

    DumpResult& result_;
    const std::vector<PlannedOperator>& plan_;
    std::vector<bool> recorded_;
    std::vector<bool> harmed_;
    /// By operator and tensor.
    std::vector<std::vector<Inflow>> outflows_;
    /// All outputs so far. Without a graph, they are used in place of an operator's inputs.
    Inflow earlier_;
    /// The kinds are declared in their order of precedence.
    std::map<CauseKind, DumpCause> first_;
};

void countTensors(DumpResult& result) {
    for (const ComparedOperator& op : result.operators) {
        if (op.tensors.empty() && op.skip && op.skip->reason == SkipReason::UnreadableFile) {
            ++result.notComparedByReason[SkipReason::UnreadableFile];
        }
        for (const ComparedTensor& tensor : op.tensors) {
            ++(tensor.skip ? result.notComparedByReason[tensor.skip->reason] : result.compared);
        }
    }
    for (const auto& [reason, count] : result.notComparedByReason) {
        result.notCompared += count;
    }
}

}  // namespace

bool hasUnexplainedOverflow(const ComparedTensor& tensor) {
    if (!tensor.signs) {
        return false;
    }
    const NonFiniteCounts& npu = tensor.signs->nonFinite;
    if (!tensor.metrics) {
        const OverflowSigns& expected = tensor.expectedSigns;
        return npu.nan > 0 || (npu.positiveInfinity > 0 && expected.nonFinite.positiveInfinity == 0) ||
               (npu.negativeInfinity > 0 && expected.nonFinite.negativeInfinity == 0) ||
               (tensor.signs->isSaturated && !expected.isSaturated);
    }
    const SideMetrics& reference = tensor.metrics->reference;
    // Values in this range round to 65504 in float16.
    const bool referenceIsAtLimit = reference.maxMagnitude >= 65488 && reference.maxMagnitude < 65520;
    return npu.total() > reference.nonFinite.total() || (npu.nan > 0 && reference.nonFinite.nan == 0) ||
           (tensor.signs->isSaturated && !referenceIsAtLimit && reference.nonFinite.total() == 0);
}

void findCause(DumpResult& result, const std::vector<PlannedOperator>& plan) {
    result.cause = CauseFinder(result, plan).find();
    countTensors(result);
    if (std::optional<DumpCause>& cause = result.cause) {
        if (cause->op) {
            ComparedOperator& op = result.operators[*cause->op];
            op.role = OperatorRole::Cause;
            op.mainTensor = cause->tensor.value_or(0);
        }
        cause->isGuess = cause->op && cause->kind != CauseKind::Overflow && restsOnGuess(result.operators[*cause->op]);
        cause->summary = describeCause(result, *cause);
        return;
    }
    const std::vector<DumpGap> doubts = doubtsWithoutCause(result);
    result.gaps.insert(result.gaps.end(), doubts.begin(), doubts.end());
}

bool restsOnGuess(const ComparedOperator& op) {
    if (op.overflows || op.tensors.empty()) {
        return false;
    }
    const ComparedTensor& tensor = op.tensors[op.mainTensor];
    return tensor.isGuess || (tensor.metrics && !tensor.assumption.empty());
}

}  // namespace npuwb
