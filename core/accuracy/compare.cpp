#include "core/accuracy/compare.h"

#include <set>

#include "core/accuracy/output_plan.h"
#include "core/base/error.h"
#include "core/base/number_format.h"
#include "core/base/strings.h"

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

void chooseMode(Comparison& comparison, const CandidateRequest& candidate) {
    const PrecisionMode* guess = guessPrecisionMode(candidate.path);
    comparison.mode = candidate.mode     ? &precisionMode(*candidate.mode)
                      : guess != nullptr ? guess
                                         : &defaultPrecisionMode();
    comparison.modeSource = candidate.mode     ? ModeSource::Given
                            : guess != nullptr ? ModeSource::FileName
                                               : ModeSource::Default;
    comparison.modeName = candidate.mode.value_or(comparison.mode->name);
}

void chooseTolerance(Comparison& comparison, const CompareRequest& request) {
    const auto rule = request.outputs.find(comparison.output);
    const std::optional<double> users =
        rule != request.outputs.end() && rule->second.tolerance ? rule->second.tolerance : request.tolerance;
    comparison.tolerance = users.value_or(comparison.mode->tier.tolerance);
    comparison.toleranceIsUsers = users.has_value();
}

/// A mode keeps its style; a second comparison in the same mode takes one that no mode here uses.
void chooseStyles(std::vector<Comparison>& comparisons) {
    std::set<int> reserved;
    for (const Comparison& comparison : comparisons) {
        reserved.insert(comparison.mode->style);
    }
    std::set<int> used;
    int spare = 5;
    for (Comparison& comparison : comparisons) {
        while (reserved.contains(spare)) {
            ++spare;
        }
        comparison.style = used.insert(comparison.mode->style).second ? comparison.mode->style : spare++;
    }
}

std::vector<Message> warningsFor(const Comparison& comparison) {
    const Metrics& metrics = comparison.metrics();
    const AlignedPair& pair = comparison.aligned();
    std::vector<Message> warnings = pair.warnings;
    if (const std::size_t count = pair.unpaired.size(); count > 0) {
        warnings.push_back(plural(count, "{} file has no partner in the other folder and is not compared: {}.",
                                  "{} files have no partner in the other folder and are not compared: {}.", count,
                                  listOf(pair.unpaired, 5)));
    }
    if (const std::size_t count = metrics.count - metrics.finitePairs - metrics.nonFiniteMismatches; count > 0) {
        warnings.push_back(plural(
            count,
            "{} value is the same NaN or Inf on both sides. It counts as equal; check that the model should give it.",
            "{} values are the same NaN or Inf on both sides. They count as equal; check that the model should give "
            "them.",
            formatCount(count)));
    }
    if (pair.printingError > 0 && 10 * pair.printingError >= comparison.tolerance) {
        warnings.push_back(
            msg("The text's print precision alone can cause an error of {}, which is close to the tolerance. Save the "
                "values as .npy or .bin.",
                formatNumber(pair.printingError, NumberStyle::Setting)));
    }
    const bool areIntegers = !isFloating(pair.tensors.reference.dtype()) && !isFloating(pair.tensors.candidate.dtype());
    if (areIntegers && comparison.verdict() == Verdict::Pass && metrics.exactMatches < metrics.count) {
        warnings.push_back(
            msg("{} of these integers differ, within the tolerance. If they are class ids or tokens, set the tolerance "
                "to 0.",
                formatCount(metrics.count - metrics.exactMatches)));
    }
    if (areIntegers && metrics.reference.maxMagnitude >= 0x1p53) {
        warnings.push_back(
            msg("Integers above 2^53 are rounded to float64, so a difference in their last digits is not seen."));
    }
    return warnings;
}

void judgeComparison(Comparison& comparison, const CandidateRequest& candidate) {
    comparison.seconds = candidate.seconds;
    comparison.isUnproven = candidate.unproven;
    comparison.isDoubtful = candidate.doubtful;
    comparison.assessment = assessMetrics(comparison.metrics(), comparison.tolerance);
    comparison.reason = explainVerdict(comparison.metrics(), comparison.tolerance);
    if (!comparison.aligned().unpaired.empty()) {
        if (comparison.verdict() == Verdict::Pass) {
            comparison.reason = msg("The files that could be paired pass, but some were not compared.");
        }
        comparison.assessment.gaps.push_back(
            {"", msg("These files have no partner: {}.", listOf(comparison.aligned().unpaired, 5))});
    }
    comparison.warnings = warningsFor(comparison);
    const auto doubt = [&](const Message& reason) {
        (comparison.verdict() == Verdict::Pass ? comparison.reason : comparison.warnings.emplace_back()) = reason;
        comparison.assessment.gaps.push_back({"", reason});
    };
    if (candidate.unproven) {
        doubt(msg(
            "The run's log does not show that a graph was compiled for the NPU. The adapter falls back to the CPU in "
            "silence, and then everything matches."));
    }
    if (candidate.doubtful) {
        doubt(msg("The run lacked some of the project's files, or met an earlier result. Its own report names them."));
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
        hints_ = {.dtype = request_.dtype ? std::optional(parseDType(*request_.dtype)) : std::nullopt,
                  .shape = request_.shape};
        const std::vector<InputPointer> inputs = openInputs(request_.paths(), previous_, job_);
        const std::vector<std::string> names = distinctNames(request_.paths());
        result_.reference = inputs.front();
        result_.referenceName = names.front();
        result_.labels = request_.labels ? inputs.back() : nullptr;
        for (std::size_t index = 0; index < request_.candidates.size(); ++index) {
            addCandidate(index, inputs[index + 1], names[index + 1]);
        }
        requireKnownOutputs();
        chooseStyles(result_.comparisons);
        if (result_.labels) {
            classifyAll();
        }
    }

    void explainAll() {
        for (Comparison& comparison : result_.comparisons) {
            if (!comparison.failures) {
                comparison.failures =
                    locateFailures(comparison.tensors(), comparison.metrics(), comparison.tolerance, job_);
                comparison.diagnoses = diagnose(comparison.aligned(), comparison.metrics(), *comparison.failures,
                                                comparison.tolerance, job_);
                // An emulation ran on the reference's processor, so equal bits are no cause for doubt.
                std::erase_if(comparison.diagnoses, [&](const Diagnosis& diagnosis) {
                    return comparison.isEmulated() && diagnosis.id == "identical";
                });
            }
            if (request_.full && !comparison.details) {
                comparison.details = std::make_shared<const Details>(
                    measureDetails(comparison.tensors(), comparison.metrics(), comparison.tolerance, job_));
            }
        }
        for (const InputPointer& input : result_.inputs()) {
            input->requireUnchanged();
        }
    }

    const CompareResult& result() const { return result_; }

private:
    void addCandidate(std::size_t index, const InputPointer& input, const std::string& name) {
        result_.candidates.push_back(input);
        const OutputPlan plan = planOutputs(*result_.reference, *input, request_);
        if (result_.availableKeys.empty()) {
            result_.availableKeys = plan.availableKeys;
        }
        for (const auto& [output, why] : plan.skipped) {
            result_.notCompared.push_back({name, output, why, index});
        }
        for (const PlannedOutput& output : plan.compared) {
            Comparison comparison{.candidate = index, .input = input, .name = name, .output = output.name};
            chooseMode(comparison, request_.candidates[index]);
            chooseTolerance(comparison, request_);
            if (!reusePrevious(comparison)) {
                comparison.measured = measureOutput(*input, output, comparison.tolerance);
            }
            judgeComparison(comparison, request_.candidates[index]);
            result_.comparisons.push_back(std::move(comparison));
        }
    }

    bool reusePrevious(Comparison& comparison) const {
        const auto readingOf = [](const CompareRequest& request) {
            return std::tie(request.key, request.allKeys, request.dtype, request.shape);
        };
        if (previous_ == nullptr || previous_->reference != result_.reference ||
            readingOf(previous_->request) != readingOf(request_)) {
            return false;
        }
        for (const Comparison& earlier : previous_->comparisons) {
            if (earlier.input != comparison.input || earlier.output != comparison.output) {
                continue;
            }
            comparison.measured = earlier.measured;
            if (earlier.tolerance == comparison.tolerance) {
                comparison.failures = earlier.failures;
                comparison.diagnoses = earlier.diagnoses;
                comparison.details = earlier.details;
            }
            if (previous_->labels == result_.labels && previous_->request.labelsKey == request_.labelsKey) {
                comparison.classification = earlier.classification;
            }
            return true;
        }
        return false;
    }

    std::shared_ptr<const MeasuredPair> measureOutput(const Input& candidate, const PlannedOutput& output,
                                                      double tolerance) const {
        const PairingOptions options{output.keyRule, hints_, tolerance};
        try {
            AlignedPair aligned = candidate.isFolder()
                                      ? pairFolders(output.files, options, job_)
                                      : pairFiles(*result_.reference->content, *candidate.content, options, job_);
            Metrics metrics = measure(aligned.tensors, job_);
            return std::make_shared<const MeasuredPair>(MeasuredPair{std::move(aligned), std::move(metrics)});
        } catch (const Error& error) {
            if (!request_.allKeys || error.choice()) {
                throw;
            }
            throw Error(
                msg("{} This is the output {}; --exclude leaves it out.", error.message(), inQuotes(output.name)),
                Choice{"--exclude", {output.name}});
        }
    }

    /// A misspelled key must not leave its output at the default tolerance in silence.
    void requireKnownOutputs() const {
        for (const auto& [key, rule] : request_.outputs) {
            if (std::ranges::count(result_.comparisons, key, &Comparison::output) +
                        std::ranges::count(result_.notCompared, key, &NotCompared::output) ==
                    0 &&
                !isAmong(key, result_.availableKeys)) {
                throw Error::in(request_.reference,
                                msg("there is no array named {}. The keys are: {}. Give {} one of them.", inQuotes(key),
                                    listOf(result_.availableKeys), rule.excluded ? "--exclude" : "--tol"));
            }
        }
    }

    /// Labels fit some outputs of a model and not others, but must fit one.
    void classifyAll() {
        const Input& input = *result_.labels;
        if (input.isFolder()) {
            throw Error::in(input.path, msg("this is a folder, and a file is needed here."));
        }
        const KeyRule rule{
            request_.labelsKey, {"Y", "y", "labels", "label", "y_true", "Y_true", "targets"}, "--labels-key"};
        const Tensor labels = chooseArray(*input.content, rule).open({}, job_).tensor;
        std::exception_ptr firstMisfit;
        for (Comparison& comparison : result_.comparisons) {
            try {
                if (!comparison.classification) {
                    comparison.classification = classify(comparison.tensors(), labels, input.path, job_);
                }
            } catch (const Error& error) {
                // With files missing, the labels are probably right.
                const std::vector<std::string>& unpaired = comparison.aligned().unpaired;
                const Message hint = unpaired.empty()
                                         ? Message()
                                         : msg("Note that these files have no partner: {}.", listOf(unpaired, 5));
                firstMisfit =
                    firstMisfit ? firstMisfit : std::make_exception_ptr(Error(joinMessages({error.message(), hint})));
            }
        }
        if (std::ranges::none_of(result_.comparisons,
                                 [](const Comparison& comparison) { return comparison.classification.has_value(); })) {
            std::rethrow_exception(firstMisfit);
        }
    }

    const CompareRequest& request_;
    const Job& job_;
    const CompareResult* previous_;
    ArrayHints hints_;
    CompareResult result_;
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
