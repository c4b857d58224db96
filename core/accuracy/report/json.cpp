#include "core/accuracy/report/json.h"

#include "core/base/number_format.h"

namespace npuwb {
namespace {

template <typename T>
Json orNull(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

template <typename Range, typename Convert>
Json listWith(const Range& items, const Convert& convert) {
    Json list = Json::array();
    for (const auto& item : items) {
        list.push_back(convert(item));
    }
    return list;
}

Json texts(const std::vector<Message>& messages) {
    return listWith(messages, [](const Message& message) { return message.text(); });
}

Json inputJson(const Input& input) {
    return {{"path", input.path}, {"format", input.format()}, {"files", input.files.size()}, {"bytes", input.bytes}};
}

Json sideJson(const Tensor& tensor, const std::string& key, const NonFiniteCounts& counts) {
    return {{"key", key.empty() ? Json() : Json(key)},
            {"dtype", dtypeName(tensor.dtype())},
            {"nan", counts.nan},
            {"pos_inf", counts.positiveInfinity},
            {"neg_inf", counts.negativeInfinity}};
}

/// One for each axis, and null for an axis without names.
Json namesJson(const AlignedPair& pair, std::size_t index) {
    std::size_t axis = 0;
    return listWith(unravel(index, pair.tensors.shape()),
                    [&](std::size_t along) { return orNull(pair.nameAlong(axis++, along)); });
}

Json valueJson(const AlignedPair& pair, double value) {
    return pair.words ? Json((*pair.words)[static_cast<std::size_t>(value)]) : Json(value);
}

Json decisionsJson(const Comparison& comparison, const std::optional<DecisionCounts>& decisions, bool isOfRanking) {
    if (!decisions) {
        return {};
    }
    const AlignedPair& pair = comparison.aligned();
    const std::span<const Flip> all = decisions->changes;
    return {{"total", decisions->total},
            {"changed", decisions->changed},
            {"ties", decisions->ties},
            {"changes", listWith(all.first(std::min<std::size_t>(all.size(), 100)), [&](const Flip& flip) {
                 return Json{{"index", unravel(flip.index, pair.tensors.shape())},
                             {"names", namesJson(pair, flip.index)},
                             {"candidate_index", unravel(flip.otherIndex, pair.tensors.shape())},
                             {"candidate_names", namesJson(pair, flip.otherIndex)},
                             {"reference", valueJson(pair, flip.reference)},
                             {"candidate", valueJson(pair, flip.candidate)},
                             {"margin", flip.margin},
                             {"tie", flip.isTie},
                             {"text", describeFlip(*comparison.measured, flip, isOfRanking).text()}};
             })}};
}

Json unmatchedJson(const Unmatched& unmatched) {
    return {{"lost", unmatched.lost}, {"added", unmatched.added}};
}

Json kindJson(const Comparison& comparison) {
    const Survey& survey = comparison.survey();
    return {{"kind", outputKindId(survey.nature.kind)},
            {"kind_reason", survey.nature.reason.text()},
            {"threshold", survey.nature.rule == DecisionRule::Threshold ? Json(survey.nature.threshold) : Json()},
            {"checks", toJson(comparison.assessment).at("checks")},
            {"criteria", listWith(comparison.criteria, std::mem_fn(&Criterion::text))},
            {"decisions", decisionsJson(comparison, comparison.judgement.decisions, false)},
            {"ranking", decisionsJson(comparison, comparison.judgement.ranking, true)},
            {"top1", orNull(survey.decisions.topOneShare())},
            {"top5_order", orNull(survey.decisions.topFiveOrderShare())},
            {"lowest_row_cosine", orNull(survey.decisions.lowestCosine)},
            {"iou", orNull(survey.decisions.intersectionOverUnion())},
            {"psnr", survey.nature.kind == OutputKind::Image ? orNull(psnrOf(survey.metrics)) : Json()},
            {"rows", unmatchedJson(comparison.aligned().rows)},
            {"columns", unmatchedJson(comparison.aligned().columns)}};
}

Json elementsJson(const Comparison& comparison, const std::vector<Element>& elements) {
    constexpr std::size_t mostListed = 10;
    return listWith(std::span(elements).first(std::min(elements.size(), mostListed)), [&](const Element& element) {
        return Json{{"index", unravel(element.index, comparison.tensors().shape())},
                    {"location", comparison.aligned().locate(element.index)},
                    {"names", namesJson(comparison.aligned(), element.index)},
                    {"reference", valueJson(comparison.aligned(), element.reference)},
                    {"candidate", valueJson(comparison.aligned(), element.candidate)},
                    {"diff", element.diff()},
                    {"scaled_diff", element.scaledDiff(comparison.metrics().floor)}};
    });
}

Json percentilesJson(const Metrics& metrics) {
    if (!metrics.percentiles) {
        return {};
    }
    Json json;
    for (std::size_t i = 0; i < reportedPercentiles.size(); ++i) {
        json["p" + formatNumber(reportedPercentiles.at(i), NumberStyle::Exact)] = metrics.percentiles->at(i);
    }
    json["approximate"] = metrics.percentilesAreApproximate;
    return json;
}

Json histogramJson(const Metrics& metrics) {
    return {{"exact_matches", metrics.exactMatches}, {"bins", listWith(metrics.diffOctaves, [](const auto& octave) {
                                                          return Json{{"low", std::ldexp(1.0, octave.first)},
                                                                      {"high", std::ldexp(2.0, octave.first)},
                                                                      {"count", octave.second}};
                                                      })}};
}

/// The first choice of each row, with ties counted as flips.
Json agreementJson(const Comparison& comparison) {
    const Survey& survey = comparison.survey();
    const OutputNature& nature = survey.nature;
    if (!comparison.judgement.decisions || nature.rule == DecisionRule::Neighbour) {
        return {};
    }
    const bool isRanked = nature.classAxis.has_value();
    const DecisionCounts& decisions = nature.kind == OutputKind::MultiLabel && isRanked && comparison.judgement.ranking
                                          ? *comparison.judgement.ranking
                                          : *comparison.judgement.decisions;
    std::vector<Flip> flips = decisions.changes;
    std::erase_if(flips, [](const Flip& flip) { return flip.rank > 0; });
    std::ranges::sort(flips, {}, &Flip::index);
    const auto classOf = [&](std::size_t index, double value) {
        return isRanked ? static_cast<double>(unravel(index, comparison.tensors().shape())[*nature.classAxis])
               : nature.rule == DecisionRule::Largest  ? static_cast<double>(index)
               : nature.rule == DecisionRule::Equality ? value
                                                       : static_cast<double>(value > nature.threshold);
    };
    return {{"decision", isRanked || nature.rule == DecisionRule::Largest ? "argmax"
                         : nature.rule == DecisionRule::Equality          ? "class_id"
                                                                          : "threshold"},
            {"rows", decisions.total},
            {"top1_agreement", orNull(survey.decisions.topOneShare())},
            {"top5_overlap", orNull(survey.topFiveOverlap())},
            {"flipped", nature.hasRanking() ? survey.decisions.otherTopOne : survey.decisions.decisions.flips()},
            {"flipped_rows", listWith(flips, [&](const Flip& flip) {
                 return Json{{"row", flip.index / nature.widthIn(comparison.tensors().shape())},
                             {"reference_class", classOf(flip.index, flip.reference)},
                             {"candidate_class", isRanked && flip.index == flip.otherIndex
                                                     ? Json()
                                                     : Json(classOf(flip.otherIndex, flip.candidate))},
                             {"reference_gap", flip.margin}};
             })}};
}

Json detailsJson(const Comparison& comparison) {
    const Details& details = *comparison.details;
    const auto sliceJson = [](const Slice& slice) {
        return Json{{"index", slice.index},
                    {"max_diff", orNull(slice.maxDiff)},
                    {"cosine_sim", orNull(slice.cosine)},
                    {"over_limit", slice.overLimit},
                    {"nonfinite_mismatch", slice.nonFiniteMismatches}};
    };
    Json ulp = Json::object();
    for (const UlpDistance& distance : details.ulpDistances) {
        ulp[std::string(dtypeName(distance.format))] = {{"median", distance.median}, {"max", distance.max}};
    }
    const RelativeError& relative = details.relativeError;
    Json peer = Json::object();
    for (const auto& [name, value] : details.peerView.figures()) {
        peer[name] = value;
    }
    peer["StandardDeviation"] = details.peerView.standardDeviation;
    return {{"relative_error",
             {{"mean", orNull(relative.mean)}, {"max", orNull(relative.max)}, {"left_out", relative.leftOut}}},
            {"ulp", ulp},
            {"top_k", agreementJson(comparison)},
            {"worst_rows", listWith(details.worstRows, sliceJson)},
            {"worst_columns", listWith(details.worstColumns, sliceJson)},
            {"msaccucmp", peer}};
}

Json metricsJson(const Comparison& comparison) {
    const Metrics& metrics = comparison.metrics();
    const Shape& shape = comparison.tensors().shape();
    return {{"shape", shape},
            {"count", metrics.count},
            {"finite_pairs", metrics.finitePairs},
            {"nonfinite_mismatch", metrics.nonFiniteMismatches},
            {"over_limit", comparison.failures ? Json(comparison.failures->overLimit) : Json()},
            {"max_diff", orNull(metrics.maxDiff)},
            {"max_diff_index", metrics.maxDiffIndex ? Json(unravel(*metrics.maxDiffIndex, shape)) : Json()},
            {"max_scaled_diff", orNull(metrics.maxScaledDiff)},
            {"limit_floor", metrics.floor},
            {"limit_floor_approximate", metrics.floorIsApproximate},
            {"mean_diff", orNull(metrics.meanDiff)},
            {"cosine_sim", orNull(metrics.cosine)},
            {"one_minus_cosine", orNull(metrics.oneMinusCosine)},
            {"relative_l2", orNull(metrics.relativeL2)},
            {"rmse", orNull(metrics.rmse)},
            {"snr_db", orNull(metrics.snrDecibels)},
            {"bias", orNull(metrics.bias)},
            {"share_above", orNull(metrics.shareAbove)},
            {"percentiles", percentilesJson(metrics)},
            {"histogram", histogramJson(metrics)},
            {"worst_elements", elementsJson(comparison, metrics.worst)},
            {"nonfinite_elements", elementsJson(comparison, metrics.firstNonFiniteMismatches)}};
}

Json comparisonJson(const Comparison& comparison) {
    constexpr std::array modeSources = {"given", "file_name", "default"};
    const AlignedPair& pair = comparison.aligned();
    const ToleranceTier* tier = comparison.strictestPassingTier();
    Json json = {
        {"path", comparison.input->path},
        {"key", comparison.output.empty() ? Json() : Json(comparison.output)},
        {"mode", comparison.modeName},
        {"mode_source", modeSources.at(static_cast<std::size_t>(comparison.modeSource))},
        {"emulated", comparison.isEmulated()},
        {"verdict", verdictId(comparison.verdict())},
        {"seconds", comparison.seconds ? Json(*comparison.seconds) : Json()},
        {"unproven", comparison.isUnproven},
        {"reason", comparison.reason.text()},
        {"tolerance", comparison.tolerance},
        {"tolerance_source", comparison.toleranceIsUsers ? "user" : "mode"},
        {"tolerance_basis", comparison.toleranceSource().text()},
        {"strictest_tier", tier != nullptr ? Json(tier->id) : Json()},
        {"diagnoses", listWith(comparison.diagnoses,
                               [](const Diagnosis& diagnosis) {
                                   return Json{{"id", diagnosis.id},
                                               {"explains_failure", diagnosis.tone == Tone::Bad},
                                               {"title", diagnosis.title.text()},
                                               {"finding", diagnosis.finding.text()},
                                               {"advice", diagnosis.advice.text()}};
                               })},
        {"warnings", texts(comparison.warnings)},
        {"notes", texts(pair.notes)},
        {"unpaired_files", pair.unpaired},
        {"reference", sideJson(pair.tensors.reference, pair.referenceKey, comparison.metrics().reference.nonFinite)},
        {"candidate", sideJson(pair.tensors.candidate, pair.candidateKey, comparison.metrics().candidate.nonFinite)}};
    json.update(kindJson(comparison));
    json.update(metricsJson(comparison));
    if (const auto& classes = comparison.classification) {
        json["accuracy"] = {{"rows", classes->rows},
                            {"reference", classes->referenceAccuracy()},
                            {"candidate", classes->candidateAccuracy()},
                            {"difference", classes->change()}};
    }
    if (comparison.details) {
        json.update(detailsJson(comparison));
    }
    return json;
}

}  // namespace

Json toJson(const CompareResult& result) {
    constexpr std::array reasons = {
        "missing_from_candidate", "unreadable", "missing_from_reference", "excluded", "not_chosen", "no_result"};
    return {{"verdict", verdictId(result.verdict())},
            {"emulated", result.isEmulated()},
            {"recommended", result.recommended() == nullptr ? Json() : Json(result.recommended()->modeName)},
            {"request", toJson(result.request)},
            {"inputs", listWith(result.inputs(), [](const InputPointer& input) { return inputJson(*input); })},
            {"comparisons", listWith(result.comparisons, comparisonJson)},
            {"not_compared", listWith(result.notCompared, [&](const NotCompared& entry) {
                 return Json{{"candidate", entry.candidateName},
                             {"key", entry.output},
                             {"why", reasons.at(static_cast<std::size_t>(entry.why))},
                             {"problem", entry.problem.empty() ? Json() : Json(entry.problem.text())}};
             })}};
}

}  // namespace npuwb
