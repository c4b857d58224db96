#include "core/accuracy/output_settings.h"

#include "core/accuracy/labels.h"
#include "core/accuracy/pairing/table_items.h"
#include "core/base/strings.h"
#include "core/tensor/key_words.h"

namespace npuwb {
namespace {

/// A key that is the full name of an output means only that output. Any other key may name a group, or an array inside
/// several files.
bool isMeant(const std::string& key, const std::string& output, const AlignedPair& pair, const OutputNames& names) {
    return names.contains(key) ? key == output : keyCovers(key, output) || key == pair.referenceKey;
}

/// The last setting for this output, or else the last setting for all outputs.
template <typename Setting>
const Keyed<Setting>* settingFor(const std::vector<Keyed<Setting>>& settings, const PairedOutput& output,
                                 const OutputNames& names) {
    const Keyed<Setting>* found = nullptr;
    for (const Keyed<Setting>& setting : settings) {
        if (setting.key.empty() ? found == nullptr || found->key.empty()
                                : isMeant(setting.key, output.name, *output.pair, names)) {
            found = &setting;
        }
    }
    return found;
}

/// `multi_label` or `classes`, if the output is taken as the logits of these labels.
std::optional<OutputKind> kindByLabels(const AlignedPair& pair, const Array& labels) {
    const Shape& shape = pair.tensors.shape();
    if (shape.empty() || pair.words) {
        return std::nullopt;
    }
    const std::size_t count = labels.tensor.count();
    const std::size_t rows = pair.keptRows.empty() ? count : count / pair.referenceRows * pair.keptRows.size();
    const std::vector<double> start = labels.tensor.values(0, std::min<std::size_t>(count, 65536));
    if (rows == pair.tensors.count() && shape.size() > 1 && shape.back() > 1) {
        const auto ones = static_cast<std::size_t>(std::ranges::count(start, 1.0));
        const bool isOneHot =
            ones >= start.size() / shape.back() && ones <= (start.size() + shape.back() - 1) / shape.back();
        return isOneHot ? OutputKind::Classes : OutputKind::MultiLabel;
    }
    const std::optional<OutputNature> nature = natureAs(OutputKind::Classes, {}, pair.tensors.reference);
    const bool fits = nature &&
                      (rows * nature->widthIn(shape) == pair.tensors.count() || (labels.rowNames && pair.rowNames)) &&
                      (labels.texts || std::ranges::max(start) < static_cast<double>(nature->widthIn(shape)));
    return fits ? std::optional(OutputKind::Classes) : std::nullopt;
}

/// Whether a decision setting without a key applies to this output. It applies to scores, but not to boxes, for
/// example.
bool mayHoldScores(const std::string& output, const AlignedPair& pair, bool isAlone) {
    return isAlone || isScoreKey(pair.referenceKey) || (pair.referenceKey.empty() && !contains(output, "output_"));
}

bool hasClasses(const OutputNature& nature) {
    return nature.rule == DecisionRule::Largest || nature.rule == DecisionRule::Threshold;
}

/// Logits look like any other values, so they are recognised only by their key and by the user's settings.
void recogniseLogits(const PairedOutput& output, const CompareRequest& request, const OutputNames& names,
                     const Array* labels, IdOutputs ids, bool mayGuess, OutputNature& nature) {
    const auto isAsked = [&](const std::string& key) {
        return key.empty() ? mayGuess : isMeant(key, output.name, *output.pair, names);
    };
    std::optional<OutputKind> kind = labels != nullptr && mayGuess ? kindByLabels(*output.pair, *labels) : std::nullopt;
    Message reason = msg("the labels fit it");
    if (const auto* threshold = settingFor(request.standards.thresholds, output, names);
        threshold != nullptr && isAsked(threshold->key)) {
        kind = OutputKind::MultiLabel;
        reason = msg("it has a threshold");
    }
    const bool isRanked = std::ranges::any_of(request.standards.criteria, [&](const Criterion& criterion) {
        return isAmong(criterion.measure, std::array{Measure::TopOne, Measure::TopFiveOrder}) && isAsked(criterion.key);
    });
    nature.items = isRanked ? itemsOfTable(*output.pair, ids) : nullptr;
    if (!kind && isRanked && !nature.items) {
        kind = OutputKind::Classes;
        reason = msg("it has a criterion on classes");
    }
    if (!kind && nature.kind == OutputKind::Values && output.pair->tensors.shape().size() > 1 &&
        isLogitKey(output.pair->referenceKey)) {
        kind = OutputKind::Classes;
        reason = msg("its key suggests logits");
    }
    if (kind) {
        nature = natureAs(*kind, reason, output.pair->tensors.reference).value_or(nature);
    }
}

/// Makes one decision of each item, if the output is the column of class scores in a long table.
/// Labels and thresholds are given for each row of the table, so they keep the rows apart.
void recogniseClassesOfItems(const AlignedPair& pair, IdOutputs ids, bool isJudgedByRow, OutputNature& nature) {
    const bool isAsked = nature.isSetByUser && nature.kind == OutputKind::Classes;
    const bool isOpen = !nature.isSetByUser && !isJudgedByRow &&
                        isAmong(nature.kind, std::array{OutputKind::MultiLabel, OutputKind::Values});
    if (!isAsked && !isOpen) {
        return;
    }
    std::shared_ptr<const TableItems> items = itemsOfSoftmax(pair, ids);
    // Without a header, the ids are columns of this same array. The kind `values` keeps them exact.
    const bool containsIds = squeezed(pair.tensors.shape()).size() > 1;
    const bool isProbability =
        items && containsIds ? pair.tensors.reference.at(items->rows.front().front()) >= 0 : nature.isProbability;
    Message reason = isProbability ? msg("the scores of each item sum to 1")
                                   : msg("the scores of each item are logarithms of probabilities");
    if (!items && (isAsked || isLogitKey(pair.title))) {
        items = itemsOfTable(pair, ids);
        reason = msg("its key suggests logits");
    }
    if (items) {
        const bool isSetByUser = isAsked && !containsIds;
        nature = {.kind = containsIds ? OutputKind::Values : OutputKind::Classes,
                  .reason = isSetByUser ? nature.reason : reason,
                  .rule = DecisionRule::Largest,
                  .isProbability = isProbability,
                  .isSetByUser = isSetByUser,
                  .items = std::move(items)};
    }
}

bool holdsIds(const Comparison& one) {
    return one.nature().kind == OutputKind::Ids;
}

/// Unless this is true, a limit for all outputs applies to the scores and not to the ids next to them.
bool isAllAboutIds(std::span<const Comparison> outputs, const CompareRequest& request) {
    return std::ranges::all_of(outputs, holdsIds) &&
           std::ranges::none_of(request.outputs, [](const auto& entry) { return entry.second.excluded; });
}

std::optional<double> ownTolerance(const Comparison& one, const CompareRequest& request, const OutputNames& names) {
    std::optional<double> own;
    for (const auto& [key, rule] : request.outputs) {
        own = rule.tolerance && isMeant(key, one.output, one.aligned(), names) ? rule.tolerance : own;
    }
    const auto exact = request.outputs.find(one.output);
    return exact != request.outputs.end() && exact->second.tolerance ? exact->second.tolerance : own;
}

}  // namespace

OutputNames namesOfOutputs(const OutputPairs& pairs) {
    OutputNames names;
    std::ranges::transform(pairs.paired, std::inserter(names, names.end()), &PairedOutput::name);
    std::ranges::transform(pairs.omitted, std::inserter(names, names.end()), &OmittedOutput::name);
    return names;
}

std::vector<OutputNature> naturesOf(const std::vector<PairedOutput>& outputs, const CompareRequest& request,
                                    const OutputNames& names, const Array* labels, const Job& job) {
    std::vector<OutputNature> natures;
    for (const PairedOutput& output : outputs) {
        const AlignedPair& pair = *output.pair;
        natures.push_back(findNature(pair.tensors, pair.words != nullptr, job));
        const auto* kind = settingFor(request.standards.kinds, output, names);
        // Ids beside other outputs keep their kind, unless they are named.
        const bool isSet = kind != nullptr && !pair.words &&
                           (!kind->key.empty() || outputs.size() == 1 || natures.back().kind != OutputKind::Ids);
        const auto given =
            isSet ? natureAs(kind->value, msg("set by the user"), pair.tensors.reference) : natures.back();
        if (!given) {
            throw Error(
                msg("An output of shape {} cannot be of the kind {}. Set this kind only for the output that has it, as "
                    "in --kind KEY=KIND.",
                    formatShape(pair.tensors.shape()), outputKindId(kind->value)));
        }
        natures.back() = *given;
        natures.back().isSetByUser = isSet;
    }
    std::vector<const AlignedPair*> ids;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        ids.insert(ids.end(), natures[i].kind == OutputKind::Ids ? 1 : 0, outputs[i].pair.get());
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        recogniseClassesOfItems(*outputs[i].pair, ids, labels != nullptr || !request.standards.thresholds.empty(),
                                natures[i]);
        if (natures[i].items && labels != nullptr) {
            throw Error(
                msg("Labels cannot be used with the kind classes in a table that has one score in each row. "
                    "Remove the labels, or save the scores with one column for each class."));
        }
    }
    const bool mayGuess = std::ranges::none_of(natures, hasClasses);
    const bool isAlone =
        std::ranges::count_if(natures, [](const OutputNature& one) { return one.kind != OutputKind::Ids; }) == 1;
    bool hasThreshold = false;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (!natures[i].isSetByUser && natures[i].rule == DecisionRule::None) {
            recogniseLogits(outputs[i], request, names, labels, ids,
                            mayGuess && mayHoldScores(outputs[i].name, *outputs[i].pair, isAlone), natures[i]);
        }
        if (const auto* threshold = settingFor(request.standards.thresholds, outputs[i], names);
            threshold != nullptr && natures[i].rule == DecisionRule::Threshold) {
            if (natures[i].isProbability && (threshold->value < 0 || threshold->value >= 1)) {
                throw Error(
                    msg("The scores are between 0 and 1, so no score can cross the threshold {}. Give a threshold "
                        "between 0 and 1.",
                        textOf(*threshold)));
            }
            natures[i].threshold = threshold->value;
            hasThreshold = true;
        }
        if (natures[i].kind == OutputKind::MultiLabel && !natures[i].items) {
            natures[i].items = itemsOfTable(*outputs[i].pair, ids);
        }
    }
    if (!hasThreshold && !request.standards.thresholds.empty() && !request.key) {
        throw Error(
            msg("No output is of the kind multi_label, so the threshold would have no effect. Remove the threshold, or "
                "give --kind multi_label."));
    }
    return natures;
}

void chooseTolerances(std::span<Comparison> outputs, const CompareRequest& request, const OutputNames& names) {
    const bool reachesIds = isAllAboutIds(outputs, request);
    for (Comparison& one : outputs) {
        const std::optional<double> own = ownTolerance(one, request, names);
        const std::optional<double> users = own || (holdsIds(one) && !reachesIds) ? own : request.tolerance;
        one.toleranceIsUsers = users && !one.aligned().words;
        one.tolerance = one.toleranceIsUsers ? *users : holdsIds(one) ? 0 : one.mode->tier.tolerance;
    }
}

std::vector<Criterion> chooseCriteria(std::span<Comparison> outputs, const CompareRequest& request,
                                      const OutputNames& names) {
    const bool reachesIds = isAllAboutIds(outputs, request);
    const bool isAlone = std::ranges::count_if(outputs, std::not_fn(holdsIds)) == 1;
    // If the decisions of the scores are unknown, an output of ids (such as lengths) must not meet the criterion for
    // them.
    const bool hasUnreadScores = std::ranges::none_of(outputs, hasClasses, &Comparison::nature) &&
                                 std::ranges::any_of(outputs, [](const Comparison& one) {
                                     return one.nature().kind == OutputKind::Values && !one.nature().isSetByUser &&
                                            isScoreKey(one.aligned().referenceKey);
                                 });
    std::vector<Criterion> unused;
    for (const Criterion& criterion : request.standards.criteria) {
        bool isUsed = false;
        for (Comparison& one : outputs) {
            const bool hasOwnDecisions = holdsIds(one) || one.nature().rule == DecisionRule::Largest ||
                                         mayHoldScores(one.output, one.aligned(), isAlone) ||
                                         (one.nature().rule == DecisionRule::Neighbour &&
                                          std::ranges::none_of(outputs, hasClasses, &Comparison::nature));
            const bool isForIt = !criterion.key.empty() ? isMeant(criterion.key, one.output, one.aligned(), names)
                                 : isAboutDecisions(criterion.measure) ? hasOwnDecisions
                                                                       : !holdsIds(one) || reachesIds;
            if (isForIt && hasFigure(*one.measured, criterion.measure, one.classification.has_value())) {
                one.criteria.push_back(criterion);
                isUsed |= !holdsIds(one) || !hasUnreadScores || !criterion.key.empty();
            }
        }
        unused.insert(unused.end(), isUsed ? 0 : 1, criterion);
    }
    for (Comparison& one : outputs) {
        // The user's tolerance for all outputs still applies, unless a criterion names this output.
        one.toleranceHoldsBesideCriteria =
            one.toleranceIsUsers && (ownTolerance(one, request, names) ||
                                     std::ranges::all_of(one.criteria, &std::string::empty, &Criterion::key));
    }
    return unused;
}

}  // namespace npuwb
