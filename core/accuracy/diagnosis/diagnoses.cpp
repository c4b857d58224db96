#include "core/accuracy/diagnosis/diagnoses.h"

#include <bit>
#include <map>
#include <set>

#include "core/accuracy/diagnosis/row_order.h"
#include "core/accuracy/diagnosis/shape_mismatch.h"
#include "core/accuracy/diagnosis/symptoms.h"
#include "core/base/number_format.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

Message rowsOf(const Symptoms& symptoms, const RowTally& tally) {
    std::vector<std::string> names;
    for (const std::size_t row : tally.examples) {
        names.push_back(symptoms.pair.rowName(row));
    }
    return msg("{} of {} rows ({})", formatCount(tally.rows), formatCount(symptoms.rows()),
               join(names, ", ") + (tally.rows > names.size() ? "…" : ""));
}

bool holdsFloats(const Symptoms& symptoms) {
    return symptoms.nature.kind != OutputKind::Ids && isFloating(symptoms.pair.tensors.candidate.dtype());
}

MaybeDiagnosis nonFinite(const Symptoms& symptoms) {
    const Metrics& metrics = symptoms.metrics;
    if (metrics.nonFiniteMismatches == 0) {
        return std::nullopt;
    }
    const NonFiniteCounts& reference = metrics.reference.nonFinite;
    const NonFiniteCounts& candidate = metrics.candidate.nonFinite;
    const Message finding = msg(
        "The candidate has {} NaN and {} Inf, and the reference has {} NaN and {} Inf. The two sides disagree in {}.",
        formatCount(candidate.nan), formatCount(candidate.total() - candidate.nan), formatCount(reference.nan),
        formatCount(reference.total() - reference.nan), rowsOf(symptoms, symptoms.failures.nonFinite));
    if (reference.total() > candidate.total()) {
        return Diagnosis{
            "nonfinite", Tone::Bad, msg("NaN or Inf in the reference"), finding,
            msg("Fix the reference run first. If the two files were given in the wrong order, swap them.")};
    }
    return Diagnosis{"nonfinite", Tone::Bad, msg("NaN or Inf: likely a float16 overflow"), finding,
                     msg("Switch on overflow detection to find the operator. If the mode uses float16, try origin or "
                         "mixed_bfloat16, which have float32's range.")};
}

MaybeDiagnosis saturated(const Symptoms& symptoms) {
    const RowTally& clipped = symptoms.failures.saturated;
    if (clipped.elements == 0) {
        return std::nullopt;
    }
    return Diagnosis{"saturated", symptoms.passes() ? Tone::Warning : Tone::Bad,
                     msg("Clipped at float16's largest value"),
                     msg("The candidate is ±65504 where the reference is larger, in {}. Values that overflowed were "
                         "clipped instead of becoming Inf.",
                         rowsOf(symptoms, clipped)),
                     msg("Run in origin or mixed_bfloat16, or let npuwb tune find the operators to keep in float32.")};
}

/// The value of each side, if all its finite values are that one.
std::pair<std::optional<double>, std::optional<double>> constantValues(const Symptoms& symptoms) {
    std::optional<Element> first;
    bool referenceVaries = false;
    bool candidateVaries = false;
    scanWhile(symptoms.pair.tensors, symptoms.job, [&](const PairBlock& block) {
        for (std::size_t i = 0; i < block.size(); ++i) {
            if (!block.isFinite(i)) {
                continue;
            }
            first = first.value_or(Element{block.first + i, block.reference[i], block.candidate[i]});
            referenceVaries |= block.reference[i] != first->reference;
            candidateVaries |= block.candidate[i] != first->candidate;
        }
        return !candidateVaries;
    });
    if (!first || candidateVaries) {
        return {};
    }
    return {referenceVaries ? std::nullopt : std::optional(first->reference), first->candidate};
}

MaybeDiagnosis constant(const Symptoms& symptoms) {
    if (symptoms.metrics.exactMatches == symptoms.metrics.finitePairs) {
        return std::nullopt;
    }
    const auto [reference, candidate] = constantValues(symptoms);
    if (!candidate || (reference && (*candidate != 0 || symptoms.pair.words))) {
        return std::nullopt;
    }
    return Diagnosis{"constant", symptoms.passes() ? Tone::Warning : Tone::Bad, msg("The candidate is constant"),
                     msg("Every candidate value is {}, but the reference values vary. The output was probably never "
                         "written. Cosine similarity has no meaning in this case.",
                         symptoms.pair.valueText(*candidate)),
                     msg("Check that the run finished, that the weights were loaded, and that the right output is "
                         "fetched and copied back.")};
}

MaybeDiagnosis scale(const Symptoms& symptoms) {
    // With only a few values, some factor and offset would fit any error.
    const Metrics& metrics = symptoms.metrics;
    const double errorHolders =
        static_cast<double>(metrics.finitePairs) * std::pow(*metrics.rmse / *metrics.maxDiff, 2);
    const bool isBeyondChance =
        (symptoms.isGross() && metrics.finitePairs >= 5) ||
        (errorHolders >= 3 && metrics.finitePairs >= 6 && !isClose(metrics, symptoms.bar().tolerance));
    const auto fit = isBeyondChance ? findScale(symptoms.pair.tensors, symptoms.bar(), symptoms.job) : std::nullopt;
    if (!fit) {
        return std::nullopt;
    }
    const bool hasOffset = std::abs(fit->offset) > 0.02 * *metrics.rmse;
    const std::string offset = hasOffset ? (fit->offset < 0 ? " − " : " + ") + formatNumber(std::abs(fit->offset)) : "";
    return Diagnosis{
        "scale", Tone::Bad, msg("Different scale"),
        msg("Candidate ≈ {} × reference{}. When this scaling is removed, the two sides agree.", fit->factor, offset),
        msg("Look for a processing step that only one side has: a factor of 255, a quantisation scale, a loss scale, "
            "or the subtraction of a mean.")};
}

MaybeDiagnosis activation(const Symptoms& symptoms) {
    const auto missing = findActivation(symptoms.pair.tensors, symptoms.bar(), symptoms.job);
    if (!missing) {
        return std::nullopt;
    }
    return Diagnosis{
        "activation", Tone::Bad, msg("One side has logits, the other probabilities"),
        missing->candidateLacksIt ? msg("{} of the candidate agrees with the reference.", missing->function)
                                  : msg("{} of the reference agrees with the candidate.", missing->function),
        msg("Save the same tensor in both runs: either before the final {} or after it.", missing->function)};
}

MaybeDiagnosis layout(const Symptoms& symptoms) {
    const TensorPair& tensors = symptoms.pair.tensors;
    const auto change = findLayout(tensors.reference, tensors.candidate, symptoms.bar(), symptoms.job);
    if (!change) {
        return std::nullopt;
    }
    return Diagnosis{"layout", Tone::Bad, msg("Different axis order"), describeLayout(*change, tensors.shape()),
                     msg("Transpose one side before saving, or give both runs the same data_format.")};
}

MaybeDiagnosis rowOrder(const Symptoms& symptoms) {
    // With many short rows, noise alone makes some other row the nearest one.
    const bool areRowsShort = symptoms.pair.tensors.count() < 4 * symptoms.rows();
    if ((areRowsShort && !symptoms.isGross() && symptoms.nature.kind != OutputKind::Ids) ||
        !agreesInAnotherRowOrder(symptoms.pair.tensors, symptoms.bar(), symptoms.job)) {
        return std::nullopt;
    }
    return Diagnosis{
        "row_order", Tone::Bad, msg("Different row order"),
        msg("Each reference row matches one of the candidate's rows, but at a different position."),
        symptoms.nature.items
            ? msg("Check that both runs write the classes, and the inputs, in the same order as their names.")
            : msg("Turn shuffling off in both runs, sort the file lists, and keep the input pipeline deterministic.")};
}

MaybeDiagnosis fewRows(const Symptoms& symptoms) {
    const RowTally& failing = symptoms.failures.any;
    const bool isOneInput = symptoms.nature.classAxis && symptoms.rows() == symptoms.pair.tensors.count();
    if (isOneInput || failing.rows == 0 || failing.rows * 10 >= symptoms.rows()) {
        return std::nullopt;
    }
    return Diagnosis{"few_rows", Tone::Bad, msg("Only a few rows fail"),
                     msg("All failures are in {}, so the fault depends on the input. One possible cause is an overflow "
                         "that is clipped inside the model.",
                         rowsOf(symptoms, failing)),
                     msg("Run only those inputs, with overflow detection on or in the mode origin, and check whether "
                         "their results become correct.")};
}

/// A class that holds most of the probability shows the largest error of any fault.
bool isUsualClass(const Symptoms& symptoms, std::size_t column) {
    const Tensor& reference = symptoms.pair.tensors.reference;
    const std::size_t width = reference.shape().back();
    const std::size_t rows = reference.count() / width;
    const std::size_t sampled = std::min<std::size_t>(rows, 64);
    double sum = 0;
    for (std::size_t i = 0; i < sampled; ++i) {
        sum += reference.at(i * rows / sampled * width + column);
    }
    return symptoms.nature.kind == OutputKind::Classes && sum > 0.5 * static_cast<double>(sampled);
}

/// Softmax passes one class's error on to the others, so only the worst value of each row is counted.
MaybeDiagnosis oneColumn(const Symptoms& symptoms) {
    const Shape& shape = symptoms.pair.tensors.shape();
    const std::size_t rowSize = symptoms.pair.tensors.count() / symptoms.rows();
    if (rowSize < 3 || shape.back() < 3 || symptoms.nature.image || symptoms.nature.kind == OutputKind::Ids) {
        return std::nullopt;
    }
    std::set<std::size_t> rows;
    std::map<std::size_t, std::size_t> rowsByColumn;
    for (const Element& element : symptoms.metrics.worst) {
        if (fails(element, symptoms.metrics.floor, symptoms.tolerance) && rows.insert(element.index / rowSize).second) {
            ++rowsByColumn[element.index % shape.back()];
        }
    }
    const auto most = std::ranges::max_element(rowsByColumn, {}, [](const auto& entry) { return entry.second; });
    if (rows.size() < 6 || 10 * most->second < 9 * rows.size() || isUsualClass(symptoms, most->first)) {
        return std::nullopt;
    }
    return Diagnosis{
        "one_column", Tone::Bad, msg("One class or column is wrong"),
        msg("In {} of the {} worst rows, the largest error is in column {}.", formatCount(most->second),
            formatCount(rows.size()), symptoms.pair.labelAlong(shape.size() - 1, most->first)),
        msg("Check the weights and the bias of that column in the last layer. If they are the same on both sides, dump "
            "the operators to find the first one that differs.")};
}

/// For an output with so few rows that the fault is reported by value, not by row.
MaybeDiagnosis fewValues(const Symptoms& symptoms) {
    const std::optional<DecisionCounts>& decisions = symptoms.judgement.decisions;
    const std::size_t failing = std::max(symptoms.failures.any.elements, decisions ? decisions->changed : 0);
    const std::vector<Element>& worst = symptoms.metrics.worst;
    const double floor = symptoms.metrics.floor;
    // Noise may put a few more values just over the limit, so count only the errors above the last wide gap.
    std::size_t count = failing <= std::min<std::size_t>(worst.size(), 50) ? failing : 0;
    while (count > 0 && count < worst.size() &&
           worst[count - 1].scaledDiff(floor) <= 3 * worst[count].scaledDiff(floor)) {
        --count;
    }
    if (count == 0 || 100 * count > symptoms.metrics.count) {
        return std::nullopt;
    }
    return Diagnosis{
        "few_values", Tone::Bad, msg("Only a few values are wrong"),
        msg("{} of {} values are wrong, and the worst is at {}. The other values have far smaller errors.",
            formatCount(count), formatCount(symptoms.metrics.count), symptoms.pair.locate(worst.front().index)),
        msg("Run only that input and dump the operators, to find the first operator that differs.")};
}

/// A float16 value that was printed as a float32 reads back as a float64 that is not exactly a float16 value.
bool isPrintedFloat16(const Symptoms& symptoms, std::span<double> PairBlock::*side) {
    constexpr double largest = 65504;
    const Metrics& metrics = symptoms.metrics;
    if (symptoms.pair.printingError == 0 || metrics.finitePairs < 4 || metrics.candidate.maxMagnitude > largest) {
        return false;
    }
    const auto fits = [](double value) {
        return !(std::abs(value) <= largest) || (std::bit_cast<std::uint32_t>(static_cast<float>(value)) & 0x1FFF) == 0;
    };
    bool holds = true;
    scanWhile(symptoms.pair.tensors, symptoms.job,
              [&](const PairBlock& block) { return holds = std::ranges::all_of(block.*side, fits); });
    return holds;
}

/// The 16-bit format that represents all of the candidate's values exactly, but not the reference's.
const char* candidateGrid(const Symptoms& symptoms) {
    const Metrics& metrics = symptoms.metrics;
    if (!holdsFloats(symptoms) || metrics.candidate.maxMagnitude == 0) {
        return nullptr;
    }
    if (metrics.candidate.isBFloat16 && !metrics.reference.isBFloat16) {
        return "bfloat16";
    }
    const bool isOnGrid = metrics.candidate.isFloat16 || (isPrintedFloat16(symptoms, &PairBlock::candidate) &&
                                                          !isPrintedFloat16(symptoms, &PairBlock::reference));
    return isOnGrid && !metrics.reference.isFloat16 ? "float16" : nullptr;
}

MaybeDiagnosis sixteenBitGrid(const Symptoms& symptoms) {
    const char* format = candidateGrid(symptoms);
    if (format == nullptr) {
        return std::nullopt;
    }
    const double halfStep = std::string_view(format) == "float16" ? 0x1p-11 : 0x1p-8;
    const bool hidesVariation = std::ranges::any_of(symptoms.judgement.checks, [](const OutputCheck& one) {
        return !one.passes() && one.check.id.ends_with("spread");
    });
    if (hidesVariation && symptoms.metrics.maxScaledDiff <= halfStep) {
        return Diagnosis{"fp16_grid", Tone::Bad, msg("The output was rounded to {}", format),
                         msg("All errors come from this rounding. They matter because the reference values vary by "
                             "little more than one rounding step of {}.",
                             format),
                         msg("Keep the last operators in float32. npuwb tune finds and marks them.")};
    }
    const bool explains =
        !isClose(symptoms.metrics, symptoms.tolerance) && isClose(symptoms.metrics, toleranceTier(format).tolerance);
    return Diagnosis{"fp16_grid", explains ? Tone::Bad : Tone::Info, msg("The output was rounded to {}", format),
                     msg("Every candidate value is exactly a {} value, but the reference values are not. This shows "
                         "that the last operator ran in 16 bits, whichever type the file has.",
                         format),
                     explains ? msg("Errors of this size are normal for {}. If you meant to use this format, judge the "
                                    "run with its tolerance. If not, set precision_mode_v2 to origin.",
                                    format)
                              : msg("In a 16-bit mode this is expected. For a float32 output, keep the last operator "
                                    "in float32. npuwb preview --keep shows the effect.")};
}

MaybeDiagnosis hf32Level(const Symptoms& symptoms) {
    const double strict = toleranceTier("fp32").tolerance;
    const double loose = toleranceTier("hf32").tolerance;
    if (!holdsFloats(symptoms) || candidateGrid(symptoms) != nullptr || isClose(symptoms.metrics, strict) ||
        !isClose(symptoms.metrics, loose) || (!symptoms.passes() && symptoms.tolerance >= loose)) {
        return std::nullopt;
    }
    const Message finding =
        msg("The comparison fails at a tolerance of {} and passes at {}, and the output is not rounded to 16 bits. "
            "Errors of this size come from HF32, from TF32 on a GPU, or from float16 inside the model.",
            formatNumber(strict, NumberStyle::Setting), formatNumber(loose, NumberStyle::Setting));
    if (isClose(symptoms.metrics, symptoms.tolerance)) {
        return Diagnosis{"hf32_level", Tone::Info, msg("Errors typical of reduced precision"), finding,
                         msg("If this run was meant to be pure float32, use the settings of allow_fp32.")};
    }
    return Diagnosis{"hf32_level", Tone::Bad, msg("HF32 or TF32 may be on"), finding,
                     msg("Set precision_mode_v2 to origin. In TensorFlow 2, call "
                         "tf.config.experimental.enable_tensor_float_32_execution(False) before npu_device.open(), and "
                         "in a GPU reference too. In TensorFlow 1, set ENABLE_HF32_EXECUTION=0.")};
}

MaybeDiagnosis identical(const Symptoms& symptoms) {
    const Metrics& metrics = symptoms.metrics;
    const bool allEqual =
        metrics.finitePairs > 0 && metrics.exactMatches == metrics.finitePairs && metrics.nonFiniteMismatches == 0;
    if (!allEqual || !holdsFloats(symptoms) || !isFloating(symptoms.pair.tensors.reference.dtype())) {
        return std::nullopt;
    }
    return Diagnosis{"identical", Tone::Warning, msg("Identical to the last bit"),
                     msg("Two different kinds of processor almost never round in the same way. The same file may have "
                         "been given twice, or the run may have fallen back to the CPU."),
                     msg("Check the two paths, and look in the run's log for a graph that was compiled for the NPU.")};
}

MaybeDiagnosis squeezedAxes(const Symptoms& symptoms) {
    const auto& shapes = symptoms.pair.squeezedFrom;
    if (!shapes) {
        return std::nullopt;
    }
    return Diagnosis{"squeezed", Tone::Info, msg("The shapes differ by axes of size 1"),
                     msg("The reference has the shape {} and the candidate {}. They are compared element by element. "
                         "NumPy might broadcast these shapes and give a wrong result.",
                         formatShape(shapes->first), formatShape(shapes->second)),
                     msg("In scripts of your own, call np.squeeze on both sides before subtracting.")};
}

MaybeDiagnosis nearZero(const Symptoms& symptoms) {
    const Metrics& metrics = symptoms.metrics;
    const double tiny = 1e-3 * metrics.reference.maxMagnitude;
    if (!metrics.maxNoisyReference || *metrics.maxNoisyReference >= tiny || !symptoms.passes()) {
        return std::nullopt;
    }
    return Diagnosis{
        "near_zero", Tone::Info, msg("Large relative errors only near zero"),
        msg("Relative errors over 10 % occur only where the reference's magnitude is at most {}. That is harmless.",
            *metrics.maxNoisyReference),
        msg("Tools that divide by the reference will probably report a false failure for these files.")};
}

Diagnosis unexplained() {
    return {"unexplained", Tone::Bad, msg("No simple cause"),
            msg("The difference is not explained by a different scale, activation, axis order or row order."),
            msg("Run the reference twice. If the two results differ, look for random operators and dropout. Then check "
                "that the weights and inputs are the same on both sides. If they are, dump the operators to find the "
                "first one that differs.")};
}

/// Whether the failures share a sign or a column.
bool failOneWay(const Symptoms& symptoms) {
    const std::vector<Element>& worst = symptoms.metrics.worst;
    const std::span failing(worst.data(), std::min(worst.size(), symptoms.failures.overLimit));
    const std::size_t width = symptoms.pair.tensors.shape().empty() ? 1 : symptoms.pair.tensors.shape().back();
    const auto allShare = [&](const auto& trait) {
        return std::ranges::all_of(failing, [&](const Element& one) { return trait(one) == trait(failing.front()); });
    };
    return failing.size() >= 12 && (allShare([](const Element& one) { return one.diff() > 0; }) ||
                                    (width > 2 && allShare([&](const Element& one) { return one.index % width; })));
}

/// Among probabilities, one or two may be so much larger than the rest that only they can reach the limit.
bool isOffByUsualShare(const std::vector<Element>& worst) {
    std::vector<double> shares;
    std::ranges::transform(worst, std::back_inserter(shares),
                           [](const Element& one) { return std::abs(one.diff() / one.reference); });
    const double first = shares.front();
    std::ranges::sort(shares);
    return shares.size() >= 4 && first <= 8 * shares[shares.size() / 2];
}

/// Noise without a direction, spread over the output, and a few times the limit at most.
MaybeDiagnosis rounding(const Symptoms& symptoms) {
    const Metrics& metrics = symptoms.metrics;
    const std::vector<OutputCheck>& checks = symptoms.judgement.usualChecks;
    const auto isBeyondRounding = [](const OutputCheck& one) {
        return !one.passes() && one.check.limit > 0 && (one.isLocal || one.check.figure > 8 * *one.check.limit);
    };
    const auto isAboutSize = [](const OutputCheck& one) { return !one.passes() && one.check.limit > 0; };
    if (!holdsFloats(symptoms) || metrics.nonFiniteMismatches > 0 || std::ranges::none_of(checks, isAboutSize) ||
        std::ranges::any_of(checks, isBeyondRounding)) {
        return std::nullopt;
    }
    const auto count = static_cast<double>(metrics.finitePairs);
    const bool isUnbiased = std::abs(*metrics.bias) <= std::max(0.4, 3.5 / std::sqrt(count)) * *metrics.rmse;
    const bool isSmall =
        metrics.relativeL2 <= std::max(0.08, 3 * symptoms.tolerance) && (count < 16 || !symptoms.isGross());
    // Real faults are far larger than the errors that pass. Noise is not.
    const std::size_t over = symptoms.failures.overLimit;
    const bool isSpread = over == 0 || 2 * over >= metrics.finitePairs ||
                          symptoms.failures.largestWithinLimit >= (count < 100 ? 0.1 : 0.25) * symptoms.tolerance ||
                          (symptoms.nature.isProbability && isOffByUsualShare(metrics.worst));
    if (!isUnbiased || !isSmall || !isSpread || (over > 0 && failOneWay(symptoms))) {
        return std::nullopt;
    }
    const std::optional<DecisionCounts>& decisions = symptoms.judgement.decisions;
    return Diagnosis{
        "rounding", Tone::Bad, msg("Rounding noise"),
        joinMessages({msg("The errors go in both directions and are near the limit. This is typical of rounding in a "
                          "deep model."),
                      !decisions                ? Message()
                      : decisions->changed == 0 ? msg("No decision changed.")
                                                : msg("These errors changed {} of {} decisions.",
                                                      formatCount(decisions->changed), formatCount(decisions->total))}),
        msg("If your team allows errors of this size, enter the team's limits as criteria, such as max_diff<=0.03 and "
            "changed=0. If not, use a more precise mode, or keep the most sensitive operators in float32.")};
}

using DiagnosisTest = MaybeDiagnosis (*)(const Symptoms&);

/// The first change that makes the pair agree. Over a narrow range an activation looks linear, so both a scale and an
/// activation may be reported.
std::vector<Diagnosis> findRepairs(const Symptoms& symptoms) {
    const std::vector<DiagnosisTest> tests =
        symptoms.pair.words
            ? std::vector<DiagnosisTest>{constant, findShiftedRows}
            : std::vector<DiagnosisTest>{constant, findSameRows, findShiftedRows, findChannelOrder, activation,
                                         scale,    layout,       findZeroSlices,  rowOrder};
    Progress progress(symptoms.job, msg("Looking for the cause"), tests.size());
    std::vector<Diagnosis> found;
    for (const DiagnosisTest test : tests) {
        if (const MaybeDiagnosis diagnosis = test(symptoms)) {
            found.push_back(*diagnosis);
            if (test != activation) {
                break;
            }
        }
        progress.advance(1);
    }
    return found;
}

std::vector<Diagnosis> findCauses(const Symptoms& symptoms) {
    if (const MaybeDiagnosis type = symptoms.passes() ? std::nullopt : findWrongType(symptoms)) {
        return {*type};
    }
    std::vector<Diagnosis> found;
    const auto add = [&](const MaybeDiagnosis& diagnosis) {
        if (diagnosis) {
            found.push_back(*diagnosis);
        }
    };
    add(nonFinite(symptoms));
    add(saturated(symptoms));
    if (symptoms.judgement.passesUsualChecks()) {
        add(constant(symptoms));
    } else if (symptoms.metrics.exactMatches < symptoms.metrics.finitePairs &&
               symptoms.failures.saturated.elements == 0) {
        std::ranges::move(findRepairs(symptoms), std::back_inserter(found));
    }
    if (const MaybeDiagnosis noise = found.empty() ? rounding(symptoms) : std::nullopt) {
        return {*noise};
    }
    add(found.empty() || found.front().id == "nonfinite" ? findRegion(symptoms) : std::nullopt);
    if (const MaybeDiagnosis column = found.empty() ? oneColumn(symptoms) : std::nullopt) {
        return {*column};
    }
    MaybeDiagnosis rows = symptoms.nature.kind == OutputKind::Ids ? std::nullopt : fewRows(symptoms);
    if (rows && !found.empty()) {
        rows->tone = Tone::Info;
        rows->finding = msg("All failures are in {}.", rowsOf(symptoms, symptoms.failures.any));
        rows->advice = msg("Those inputs are the quickest way to reproduce the fault.");
    }
    add(rows);
    add(found.empty() && symptoms.nature.kind != OutputKind::Ids ? fewValues(symptoms) : std::nullopt);
    return found;
}

Diagnosis otherAnswers() {
    return {"unexplained", Tone::Bad, msg("Different answers"),
            msg("Ids and text do not show whether an answer changed because two scores were nearly equal, or because "
                "the model is clearly wrong."),
            msg("Save the scores from which the answers were chosen, and compare the scores. Ties are then counted "
                "separately. If the values are the pixels of a picture, give --kind image.")};
}

}  // namespace

std::vector<Diagnosis> diagnose(const MeasuredPair& measured, const Judgement& judgement, const Failures& failures,
                                double tolerance, const Job& job) {
    const Metrics& metrics = measured.survey.metrics;
    const Symptoms symptoms{*measured.aligned, measured.survey.nature, metrics, judgement, failures, tolerance, job};
    std::vector<Diagnosis> found = findCauses(symptoms);
    const bool isRounding = !found.empty() && found.front().id == "rounding";
    for (const auto test : {sixteenBitGrid, hf32Level, identical, squeezedAxes, nearZero}) {
        if (const MaybeDiagnosis diagnosis = isRounding && test == hf32Level ? std::nullopt : test(symptoms)) {
            found.push_back(*diagnosis);
        }
    }
    const bool isExplained = std::ranges::find(found, Tone::Bad, &Diagnosis::tone) != found.end();
    if (!symptoms.passes() && metrics.finitePairs > 0 && !isExplained) {
        found.push_back(symptoms.nature.kind == OutputKind::Ids ? otherAnswers() : unexplained());
    }
    // No diagnosis is needed if the result meets the team's criteria.
    if (std::ranges::all_of(judgement.checks, &OutputCheck::passes)) {
        std::erase_if(found, [](const Diagnosis& diagnosis) { return diagnosis.id == "unexplained"; });
        for (Diagnosis& diagnosis : found) {
            diagnosis.tone = diagnosis.id == "rounding" ? Tone::Info : std::min(diagnosis.tone, Tone::Warning);
        }
    }
    std::ranges::stable_sort(found, std::greater(), &Diagnosis::tone);
    return found;
}

}  // namespace npuwb
