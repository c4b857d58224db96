#include "core/accuracy/compare_request.h"

#include <cmath>

#include "core/accuracy/labels.h"
#include "core/base/error.h"
#include "core/base/number_format.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/io/bytes.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

Options optionsOfCandidate(CandidateRequest& candidate) {
    Value path(&candidate.path);
    path.shape = "text!";
    return {savedAs("path", path),
            savedAs("mode", &candidate.mode),
            savedAs("seconds", toleranceValue(&candidate.seconds)),
            savedAs("unproven", &candidate.unproven),
            savedAs("doubtful", &candidate.doubtful),
            savedAs("may_be_equal", &candidate.mayBeEqual)};
}

/// "MODE=PATH", unless the whole text names a file.
CandidateRequest parseCandidate(const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos || text.find('/') < equals || pathExists(text)) {
        return {.path = text};
    }
    return {text.substr(equals + 1), text.substr(0, equals)};
}

Value candidatesValue(std::vector<CandidateRequest>& candidates) {
    CandidateRequest usual;
    Value value;
    value.shape = Json::array({shapeOf(optionsOfCandidate(usual))});
    value.save = [&, usual]() mutable {
        const Options defaults = optionsOfCandidate(usual);
        Json json = Json::array();
        for (CandidateRequest& candidate : candidates) {
            json.emplace_back(Json{{"path", candidate.path}})
                .update(saveOptions(optionsOfCandidate(candidate), &defaults));
        }
        return json;
    };
    value.load = [&](const Json& json) {
        for (const Json& entry : json) {
            loadOptions(optionsOfCandidate(candidates.emplace_back()), entry);
        }
    };
    value.takes = Value::Takes::ManyWords;
    value.words = [&] {
        Words words;
        for (const CandidateRequest& candidate : candidates) {
            words.push_back(candidate.mode ? *candidate.mode + "=" + candidate.path : candidate.path);
        }
        return words;
    };
    value.take = [&](const std::string& word, const std::string& /*option*/) {
        candidates.push_back(parseCandidate(word));
    };
    value.visitPaths = [&](const PathVisitor& visit) {
        for (CandidateRequest& candidate : candidates) {
            visit(candidate.path, PathRole::Data);
        }
    };
    return value;
}

Value sharedModeValue(std::vector<CandidateRequest>& candidates) {
    Value value;
    value.take = [&](const std::string& mode, const std::string& /*option*/) {
        for (CandidateRequest& candidate : candidates) {
            candidate.mode = candidate.mode.value_or(mode);
        }
    };
    return value;
}

/// The value of --run-facts: an entry such as "2=0.35,unproven" for each candidate that has facts about its run.
Value runFactsValue(std::vector<CandidateRequest>& candidates) {
    Value value;
    value.takes = Value::Takes::ManyWords;
    value.words = [&] {
        Words words;
        for (std::size_t index = 0; index < candidates.size(); ++index) {
            const CandidateRequest& one = candidates[index];
            Words facts = {one.seconds ? formatNumber(*one.seconds, NumberStyle::Exact) : "",
                           one.unproven ? "unproven" : "", one.doubtful ? "doubtful" : "",
                           one.mayBeEqual ? "may-be-equal" : ""};
            std::erase(facts, "");
            if (!facts.empty()) {
                words.push_back(std::to_string(index + 1) + "=" + join(facts, ","));
            }
        }
        return words;
    };
    value.take = [&](const std::string& word, const std::string& option) {
        const std::size_t equals = word.find('=');
        const std::size_t number = parseInteger(word.substr(0, equals)).value_or(0);
        bool isValid = equals != std::string::npos && number >= 1 && number <= candidates.size();
        for (const std::string_view fact : split(std::string_view(word).substr(equals + 1), ',')) {
            const double seconds = parseNumber(fact).value_or(-1);
            isValid = isValid && ((seconds >= 0 && std::isfinite(seconds)) ||
                                  isAnyOf(fact, {"unproven", "doubtful", "may-be-equal"}));
            if (!isValid) {
                throw Error(
                    msg("{} takes a candidate's number and the facts about its run, as in 2=0.35,unproven. {} does not "
                        "have this form.",
                        option, inQuotes(word)));
            }
            CandidateRequest& one = candidates[number - 1];
            one.unproven |= fact == "unproven";
            one.doubtful |= fact == "doubtful";
            one.mayBeEqual |= fact == "may-be-equal";
            one.seconds = seconds >= 0 ? seconds : one.seconds;
        }
    };
    return value;
}

/// Typed as --exclude KEY, and saved together with each output's tolerance.
Value outputsValue(std::map<std::string, OutputRule>& outputs) {
    const auto optionsOfRule = [](OutputRule& rule) {
        return Options{savedAs("excluded", &rule.excluded), savedAs("tolerance", toleranceValue(&rule.tolerance))};
    };
    OutputRule usual;
    Value value;
    value.shape = {{"*", shapeOf(optionsOfRule(usual))}};
    value.save = [=, &outputs]() mutable {
        const Options defaults = optionsOfRule(usual);
        Json json = Json::object();
        for (auto& [key, rule] : outputs) {
            (json[key] = {{"excluded", rule.excluded}}).update(saveOptions(optionsOfRule(rule), &defaults));
        }
        return json;
    };
    value.load = [=, &outputs](const Json& json) {
        for (const auto& entry : json.items()) {
            loadOptions(optionsOfRule(outputs[entry.key()]), entry.value());
        }
    };
    value.takes = Value::Takes::ManyWords;
    value.words = [&] {
        Words keys;
        for (const auto& [key, rule] : outputs) {
            keys.insert(keys.end(), rule.excluded ? 1 : 0, key);
        }
        return keys;
    };
    value.take = [&](const std::string& key, const std::string& /*option*/) { outputs[key].excluded = true; };
    return value;
}

/// Saved as the tolerance of all outputs. "KEY=X" is that of one.
template <typename Request>
Value tolerancesValue(Request& request) {
    Value value = toleranceValue(&request.tolerance);
    value.takes = Value::Takes::ManyWords;
    value.words = [&, ofAll = value.words] {
        Words words = ofAll();
        for (const auto& [key, rule] : request.outputs) {
            if (rule.tolerance) {
                words.push_back(key + "=" + formatNumber(*rule.tolerance, NumberStyle::Exact));
            }
        }
        return words;
    };
    value.take = [&](const std::string& word, const std::string& /*option*/) {
        const std::size_t equals = word.rfind('=');
        (equals == std::string::npos ? request.tolerance : request.outputs[word.substr(0, equals)].tolerance) =
            parseTolerance(word.substr(equals + 1));
    };
    return value;
}

template <typename Request>
Options toleranceAndLabelOptions(Request& request) {
    return {
        {"--tol", tolerancesValue(request), "[KEY=]X",
         msg("Your own tolerance instead of the mode's, for all outputs or for one"), "tolerance"},
        {"--labels", pathValue(&request.labels), "FILE", msg("True classes, to report each side's accuracy"), "labels"},
        {"--labels-key", &request.labelsKey, "KEY", msg("The array to take from the labels' file"), "labels_key"}};
}

}  // namespace

std::vector<std::string> CompareRequest::paths() const {
    std::vector<std::string> all = {reference};
    for (const CandidateRequest& candidate : candidates) {
        all.push_back(candidate.path);
    }
    if (labels) {
        all.push_back(*labels);
    }
    return all;
}

Options optionsOf(CompareRequest& request) {
    return Options{{"REFERENCE", pathValue(&request.reference), "PATH",
                    msg("The CPU or GPU result: a file, a folder, or a pattern such as 'cpu_*.json'"), "reference"},
                   {"CANDIDATE", candidatesValue(request.candidates), "[MODE=]PATH",
                    msg("An NPU result; if no mode is given, it is guessed from the file name"), "candidates"},
                   {"--mode", sharedModeValue(request.candidates), "MODE",
                    msg("The precision mode of candidates that are given without one")},
                   {"--key", &request.key, "KEY", msg("The one output to compare: a name or a dotted path"), "key"},
                   {"--all-keys", &request.allKeys, "", msg("Compare every output, which is the default"), "all_keys"},
                   {"--exclude", outputsValue(request.outputs), "KEY", msg("Leave an output out"), "outputs"},
                   {"--dtype", &request.dtype, "TYPE",
                    msg("The type of a file that does not state it, such as float16"), "dtype"},
                   {"--shape", shapeValue(&request.shape), "N,M", msg("The shape of a file that does not state it"),
                    "shape"}} +
           toleranceAndLabelOptions(request) + optionsOf(request.standards) +
           Options{{"--run-facts", runFactsValue(request.candidates), "N=FACT,...",
                    msg("Facts about the run of candidate N: its time in seconds, unproven, doubtful or may-be-equal")},
                   {"--recommend", &request.recommend, "",
                    msg("Show the fastest candidate that passes, using the times in --run-facts"), "recommend"},
                   {"--full", &request.full, "",
                    msg("Add the slower metrics: ULP, top-k, worst rows and those of msaccucmp"), "full"}};
}

CompareRequest RunJudging::comparison() const {
    return {.allKeys = true,
            .outputs = outputs,
            .tolerance = tolerance,
            .labels = labels,
            .labelsKey = labelsKey,
            .standards = standards};
}

void RunJudging::requireUsable() const {
    if (labels) {
        openLabels(*openInput(*labels, {}), labelsKey, {});
    }
}

Options optionsOf(RunJudging& judging) {
    return toleranceAndLabelOptions(judging) + Options{savedAs("outputs_judged", outputsValue(judging.outputs))} +
           optionsOf(judging.standards);
}

CompareRequest sampleCompareRequest() {
    const auto path = [](std::string_view name) { return std::string(samplePrefix).append(name).append(".json"); };
    CompareRequest request{.reference = path("cpu_pred_scores")};
    for (const char* name : {"emulated_fp32", "emulated_hf32", "emulated_mixed_float16", "emulated_fp16_overflow",
                             "emulated_fp16_clipped"}) {
        request.candidates.push_back({.path = path(name)});
    }
    return request;
}

}  // namespace npuwb
