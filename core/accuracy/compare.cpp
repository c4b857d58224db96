#include "core/accuracy/compare.h"

#include <limits>
#include <set>

#include "core/accuracy/diagnosis/swapped_outputs.h"
#include "core/accuracy/dropped_files.h"
#include "core/accuracy/labels.h"
#include "core/accuracy/output_settings.h"
#include "core/accuracy/pairing/input_pairs.h"
#include "core/accuracy/verdict.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/tensor/key_words.h"

namespace npuwb {
namespace {

std::vector<InputPointer> openInputs(const std::vector<std::string>& paths, const CompareResult* previous,
                                     const Job& job) {
    const std::vector<InputPointer> known = previous != nullptr ? previous->inputs() : std::vector<InputPointer>();
    const auto firstUse = [&](std::size_t index) {
        return static_cast<std::size_t>(std::ranges::find(paths, paths[index]) - paths.begin());
    };
    std::vector<InputPointer> inputs(paths.size());
    parallelFor(paths.size(), [&](std::size_t index) {
        if (firstUse(index) != index) {
            return;
        }
        const auto same = std::ranges::find(known, paths[index], &Input::path);
        inputs[index] = same != known.end() && (*same)->isUnchanged() ? *same : openInput(paths[index], job);
    });
    for (std::size_t index = 0; index < paths.size(); ++index) {
        inputs[index] = inputs[firstUse(index)];
    }
    return inputs;
}

void chooseMode(Comparison& comparison, const CandidateRequest& candidate, const std::string& reference) {
    const PrecisionMode* guess = guessPrecisionMode(candidate.path, reference);
    // If the user swapped the sides, the mode is in the reference's name. Use it, so that the pair does not get a
    // looser limit.
    if (guess == nullptr && referenceScore(candidate.path) > referenceScore(reference)) {
        const PrecisionMode* other = guessPrecisionMode(reference, candidate.path);
        guess = other != nullptr && other->tier.tolerance < defaultPrecisionMode().tier.tolerance ? other : nullptr;
    }
    comparison.mode = candidate.mode     ? &precisionMode(*candidate.mode)
                      : guess != nullptr ? guess
                                         : &defaultPrecisionMode();
    comparison.modeSource = candidate.mode     ? ModeSource::Given
                            : guess != nullptr ? ModeSource::FileName
                                               : ModeSource::Default;
    comparison.modeName = candidate.mode.value_or(comparison.mode->name);
}

/// Each mode has a fixed chart style. A second candidate in the same mode gets a style that is not used in this result.
void chooseStyles(std::vector<Comparison>& comparisons) {
    std::set<int> reserved;
    for (const Comparison& comparison : comparisons) {
        reserved.insert(comparison.mode->style);
    }
    std::set<int> used;
    std::map<std::size_t, int> styles;
    int spare = 5;
    for (Comparison& comparison : comparisons) {
        while (reserved.contains(spare)) {
            ++spare;
        }
        if (!styles.contains(comparison.candidate)) {
            styles[comparison.candidate] =
                used.insert(comparison.mode->style).second ? comparison.mode->style : spare++;
        }
        comparison.style = styles.at(comparison.candidate);
    }
}

/// Records how many values are wrong. An acceptance must expire when that number grows, even if the worst error does
/// not.
void noteExtent(Comparison& comparison) {
    for (Assessment::Check& check : comparison.assessment.checks) {
        if (check.outcome != Verdict::Pass && (check.id == "element-limit" || check.id.starts_with("criterion:max"))) {
            check.extent = comparison.failures ? static_cast<double>(comparison.failures->overLimit)
                                               : std::numeric_limits<double>::quiet_NaN();
        }
    }
}

class Comparer {
public:
    Comparer(const CompareRequest& request, const Job& job, const CompareResult* previous)
        : request_(request), job_(job), previous_(previous), result_{.request = request} {}

    void measureAll() {
        // Options are checked first, since the files may take long to read.
        for (const CandidateRequest& candidate : request_.candidates) {
            if (candidate.mode) {
                precisionMode(*candidate.mode);
            }
        }
        if (request_.dtype) {
            parseDType(*request_.dtype);
        }
        const std::vector<InputPointer> inputs = openInputs(request_.paths(), previous_, job_);
        const std::vector<std::string> names = distinctNames(request_.paths());
        result_.reference = inputs.front();
        result_.referenceName = names.front();
        result_.labels = request_.labels ? inputs.back() : nullptr;
        if (result_.labels) {
            labels_ = openLabels(*result_.labels, request_.labelsKey, job_);
        }
        for (std::size_t index = 0; index < request_.candidates.size(); ++index) {
            addCandidate(index, inputs[index + 1], names[index + 1]);
        }
        requireKnownKeys();
        chooseStyles(result_.comparisons);
        if (labels_) {
            classifyAll();
        }
        for (std::size_t index = 0; index < request_.candidates.size(); ++index) {
            judge(index);
        }
        std::ranges::for_each(result_.comparisons, noteExtent);
    }

    void explainAll() {
        for (std::size_t i = 0; i < result_.comparisons.size(); ++i) {
            Comparison& comparison = result_.comparisons[i];
            if (const Comparison* earlier = earlier_[i]; earlier != nullptr &&
                                                         earlier->measured == comparison.measured &&
                                                         earlier->tolerance == comparison.tolerance) {
                comparison.failures = earlier->failures;
                comparison.details = earlier->details;
                comparison.diagnoses =
                    earlier->criteria == comparison.criteria ? earlier->diagnoses : comparison.diagnoses;
            }
            if (!comparison.failures) {
                comparison.failures =
                    locateFailures(comparison.tensors(), comparison.metrics(), comparison.tolerance, job_);
            }
            noteExtent(comparison);
            if (comparison.diagnoses.empty()) {
                comparison.diagnoses = diagnose(*comparison.measured, comparison.judgement, *comparison.failures,
                                                comparison.tolerance, job_);
                // An emulation runs on the same processor as the reference, so identical values are not suspicious.
                std::erase_if(comparison.diagnoses, [&](const Diagnosis& diagnosis) {
                    return comparison.isEmulated() && diagnosis.id == "identical";
                });
            }
            if (request_.full && !comparison.details) {
                comparison.details = std::make_shared<const Details>(
                    measureDetails(comparison.tensors(), comparison.metrics(), comparison.tolerance, job_));
            }
        }
        for (std::size_t index = 0; index < request_.candidates.size(); ++index) {
            diagnoseSwappedOutputs(outputsOf(index), job_);
        }
        for (const InputPointer& input : result_.inputs()) {
            input->requireUnchanged();
        }
    }

    const CompareResult& result() const { return result_; }

private:
    std::span<Comparison> outputsOf(std::size_t candidate) {
        return std::ranges::equal_range(result_.comparisons, candidate, {}, &Comparison::candidate);
    }

    /// The index of the same candidate in the previous result, if it was read there with the same options.
    std::optional<std::size_t> previousPlaceOf(const InputPointer& input) const {
        const auto readingOf = [](const CompareRequest& request) {
            return std::tuple(request.key, request.dtype, request.shape, keysWithSettings(request));
        };
        if (previous_ == nullptr || previous_->reference != result_.reference ||
            readingOf(previous_->request) != readingOf(request_)) {
            return std::nullopt;
        }
        const auto found = std::ranges::find(previous_->candidates, input);
        return found == previous_->candidates.end() ? std::nullopt
                                                    : std::optional<std::size_t>(found - previous_->candidates.begin());
    }

    void addCandidate(std::size_t index, const InputPointer& input, const std::string& name) {
        const std::optional<std::size_t> place = previousPlaceOf(input);
        result_.candidates.push_back(input);
        const OutputPairs& pairs = *result_.pairings.emplace_back(
            place ? previous_->pairings[*place]
                  : std::make_shared<const OutputPairs>(pairInputs(*result_.reference, *input, request_, job_)));
        const Comparison* earlier =
            place ? &*std::ranges::find(previous_->comparisons, *place, &Comparison::candidate) : nullptr;
        const std::vector<OutputNature> natures =
            naturesOf(pairs.paired, request_, namesOfOutputs(pairs), labels_ ? &*labels_ : nullptr, job_);
        Comparison common{.candidate = index, .input = input, .referenceInput = result_.reference, .name = name};
        chooseMode(common, request_.candidates[index], request_.reference);
        for (std::size_t i = 0; i < pairs.paired.size(); ++i) {
            const PairedOutput& output = pairs.paired[i];
            Comparison& comparison = result_.comparisons.emplace_back(common);
            comparison.output = output.name;
            comparison.isMain = output.isMain;
            earlier_.push_back(earlier != nullptr && earlier[i].nature() == natures[i] ? &earlier[i] : nullptr);
            comparison.measured =
                earlier_.back() != nullptr
                    ? earlier[i].measured
                    : std::make_shared<const MeasuredPair>(measureOutput(output.pair, natures[i], job_));
            result_.availableKeys.insert(result_.availableKeys.end(), index == 0 && !output.name.empty() ? 1 : 0,
                                         output.name);
        }
        for (const OmittedOutput& one : pairs.omitted) {
            result_.notCompared.push_back(
                {name, one.name, one.why, index, one.problem ? one.problem->message() : Message()});
            if (index == 0 && one.why != Omission::MissingFromReference && one.why != Omission::NoResult) {
                result_.availableKeys.push_back(one.name);
            }
        }
    }

    void judge(std::size_t candidate) {
        const std::span<Comparison> outputs = outputsOf(candidate);
        const OutputNames names = namesOfOutputs(*result_.pairings[candidate]);
        chooseTolerances(outputs, request_, names);
        for (Comparison& one : outputs) {
            const Metrics& metrics = one.metrics();
            if (metrics.floorIsApproximate &&
                std::abs(*metrics.maxScaledDiff - one.tolerance) < 1.5 * floorUncertainty * one.tolerance) {
                one.measured = std::make_shared<const MeasuredPair>(
                    measureOutput(one.measured->aligned, one.nature(), job_, true));
            }
        }
        for (const Criterion& unused : chooseCriteria(outputs, request_, names)) {
            const bool isOfOmitted = std::ranges::any_of(result_.notCompared, [&](const NotCompared& one) {
                return one.candidate == candidate &&
                       (unused.key.empty() ? one.why <= Omission::Unreadable : keyCovers(unused.key, one.output));
            });
            if (!isOfOmitted) {
                throw Error(
                    msg("The criterion {} cannot be measured on any output. accuracy_drop needs --labels, and a "
                        "criterion on decisions needs an output that contains decisions. Say which output contains "
                        "them, as in --kind logits=classes.",
                        inQuotes(unused.text())));
            }
        }
        judgeCandidate(outputs, request_.candidates[candidate], *result_.reference);
    }

    /// Refuses a misspelled key, which would otherwise silently leave its output at the default tolerance.
    void requireKnownKeys() const {
        for (const auto& setting : keysWithSettings(request_)) {
            const std::string& key = setting.first;
            const auto isCovered = [&](const std::string& output) { return keyCovers(key, output); };
            if (std::ranges::none_of(result_.comparisons, isCovered, &Comparison::output) &&
                std::ranges::none_of(result_.notCompared, isCovered, &NotCompared::output) &&
                std::ranges::none_of(result_.pairings,
                                     [&](const auto& pairs) { return pairs->innerKeys.contains(key); })) {
                throw Error::in(request_.reference,
                                result_.availableKeys.empty()
                                    ? msg("it has no keys. Remove {} from {}.", inQuotes(key), setting.second)
                                    : msg("there is no array named {}. The keys are: {}. Use one of them with {}.",
                                          inQuotes(key), listOf(result_.availableKeys), setting.second));
            }
        }
    }

    /// Labels need not fit every output of a model, but they must fit at least one.
    void classifyAll() {
        std::optional<Error> firstMisfit;
        const bool hasSameLabels = previous_ != nullptr && previous_->labels == result_.labels &&
                                   previous_->request.labelsKey == request_.labelsKey;
        for (std::size_t i = 0; i < result_.comparisons.size(); ++i) {
            Comparison& one = result_.comparisons[i];
            try {
                if (hasSameLabels && earlier_[i] != nullptr && earlier_[i]->classification) {
                    one.classification = earlier_[i]->classification;
                } else if (!isTruthKey(one.aligned().referenceKey) || one.isMain) {
                    const std::string& file = result_.labels->path;
                    one.classification =
                        classify(one.tensors(), one.nature(), labelsFor(one.aligned(), *labels_, file), file, job_);
                }
            } catch (const Error& error) {
                // If files are missing, they are a more likely cause of the misfit than the labels.
                const std::vector<std::string>& unpaired = one.aligned().unpaired;
                const Message hint = unpaired.empty()
                                         ? Message()
                                         : msg("Note that these files have no matching file on the other side: {}.",
                                               listOf(unpaired, 5));
                firstMisfit = firstMisfit.value_or(Error(joinMessages({error.message(), hint})));
            }
        }
        if (firstMisfit && std::ranges::none_of(result_.comparisons,
                                                [](const Comparison& one) { return one.classification.has_value(); })) {
            throw Error(*firstMisfit);
        }
    }

    const CompareRequest& request_;
    const Job& job_;
    const CompareResult* previous_;
    std::optional<Array> labels_;
    CompareResult result_;
    /// For each comparison, its counterpart in the previous result, if those measurements are still valid.
    std::vector<const Comparison*> earlier_;
};

}  // namespace

CompareResult compare(const CompareRequest& request, const Job& job, const CompareHooks& hooks) {
    if (!request.isComplete()) {
        throw Error(msg("A comparison needs a reference and at least one candidate."));
    }
    Comparer comparer(request, job, hooks.previous);
    comparer.measureAll();
    if (hooks.onVerdicts) {
        hooks.onVerdicts(comparer.result());
    }
    comparer.explainAll();
    return comparer.result();
}

}  // namespace npuwb
