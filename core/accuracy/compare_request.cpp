#include "core/accuracy/compare_request.h"

#include <nlohmann/json.hpp>

#include <cmath>

#include "core/base/error.h"
#include "core/base/json_damage.h"
#include "core/base/number_format.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

template <typename T>
void writeIfSet(Json& json, const char* name, const std::optional<T>& value) {
    if (value) {
        json[name] = *value;
    }
}

template <typename T>
void readIfSet(const Json& json, const char* name, std::optional<T>& value) {
    if (json.contains(name)) {
        value = json.at(name).get<T>();
    }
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

Json toJson(const CompareRequest& request) {
    Json json = {{"reference", request.reference}, {"candidates", Json::array()}};
    for (const CandidateRequest& candidate : request.candidates) {
        json["candidates"].push_back({{"path", candidate.path}});
        writeIfSet(json["candidates"].back(), "mode", candidate.mode);
        writeIfSet(json["candidates"].back(), "seconds", candidate.seconds);
        if (candidate.unproven) {
            json["candidates"].back()["unproven"] = true;
        }
        if (candidate.doubtful) {
            json["candidates"].back()["doubtful"] = true;
        }
    }
    writeIfSet(json, "key", request.key);
    json["all_keys"] = request.allKeys;
    for (const auto& [key, rule] : request.outputs) {
        json["outputs"][key]["excluded"] = rule.excluded;
        writeIfSet(json["outputs"][key], "tolerance", rule.tolerance);
    }
    writeIfSet(json, "dtype", request.dtype);
    writeIfSet(json, "shape", request.shape);
    writeIfSet(json, "tolerance", request.tolerance);
    writeIfSet(json, "labels", request.labels);
    writeIfSet(json, "labels_key", request.labelsKey);
    json["recommend"] = request.recommend;
    json["full"] = request.full;
    return json;
}

CompareRequest compareRequestFromJson(const Json& json) {
    try {
        CompareRequest request{.reference = json.at("reference"),
                               .allKeys = json.value("all_keys", false),
                               .recommend = json.value("recommend", false),
                               .full = json.value("full", false)};
        for (const Json& candidate : json.at("candidates")) {
            request.candidates.push_back({.path = candidate.at("path"),
                                          .unproven = candidate.value("unproven", false),
                                          .doubtful = candidate.value("doubtful", false)});
            readIfSet(candidate, "mode", request.candidates.back().mode);
            readIfSet(candidate, "seconds", request.candidates.back().seconds);
        }
        const Json outputs = json.value("outputs", Json::object());
        for (const auto& [key, rule] : outputs.items()) {
            request.outputs[key].excluded = rule.value("excluded", false);
            readIfSet(rule, "tolerance", request.outputs[key].tolerance);
        }
        readIfSet(json, "key", request.key);
        readIfSet(json, "dtype", request.dtype);
        readIfSet(json, "shape", request.shape);
        readIfSet(json, "tolerance", request.tolerance);
        readIfSet(json, "labels", request.labels);
        readIfSet(json, "labels_key", request.labelsKey);
        return request;
    } catch (const Json::exception& problem) {
        throw Error(msg("The saved comparison is damaged ({}). Open its files again.", damageOf(problem)));
    }
}

std::string commandLine(const CompareRequest& request) {
    const auto operand = [](const std::string& path) { return shellWord(path.starts_with('-') ? "./" + path : path); };
    std::string line = "npuwb compare " + operand(request.reference);
    const auto addOption = [&](const char* name, const std::optional<std::string>& value) {
        if (value) {
            line += std::string(" ") + name + (value->starts_with('-') ? "=" : " ") + shellWord(*value);
        }
    };
    for (const CandidateRequest& candidate : request.candidates) {
        line += " " + operand(candidate.mode ? *candidate.mode + "=" + candidate.path : candidate.path);
    }
    addOption("--key", request.key);
    line += request.allKeys ? " --all-keys" : "";
    for (const auto& [key, rule] : request.outputs) {
        if (rule.excluded) {
            addOption("--exclude", key);
        } else if (rule.tolerance) {
            addOption("--tol", key + "=" + formatNumber(*rule.tolerance, NumberStyle::Exact));
        }
    }
    addOption("--dtype", request.dtype);
    if (request.shape) {
        std::vector<std::string> sizes;
        for (const std::size_t size : *request.shape) {
            sizes.push_back(std::to_string(size));
        }
        addOption("--shape", join(sizes, ","));
    }
    if (request.tolerance) {
        addOption("--tol", formatNumber(*request.tolerance, NumberStyle::Exact));
    }
    addOption("--labels", request.labels);
    addOption("--labels-key", request.labelsKey);
    return line;
}

double parseTolerance(std::string_view text) {
    const std::optional<double> value = parseNumber(trimmed(text), contains(text, ",") ? ',' : '.');
    if (!value || !std::isfinite(*value) || *value < 0) {
        throw Error(
            msg("{} is not a tolerance. Give a number such as 1e-3, or 0 to ask for equal values.", inQuotes(text)));
    }
    return *value;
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
