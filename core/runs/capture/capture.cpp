#include "core/runs/capture/capture.h"

#include <cmath>

#include "core/adapter/precision_modes.h"
#include "core/base/error.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"

namespace npuwb {
Options optionsOf(CaptureRequest& request) {
    Value limit(&request.sizeLimit);
    limit.take = [&](const std::string& word, const std::string& /*option*/) {
        request.sizeLimit = parseCaptureLimit(word);
    };
    return optionsOf(request.model) +
           Options{{"--include", &request.include, "PATTERN",
                    msg("Capture only operators of this type, or with this text in their name"), "include"},
                   {"--exclude", &request.exclude, "PATTERN",
                    msg("Leave out operators of this type, or with this text in their name"), "exclude"},
                   {"--no-constants", &request.withConstants, "",
                    msg("Leave out weights, and everything else that does not depend on the inputs"), "with_constants"},
                   {"--estimate", &request.estimateOnly, "", msg("Only show how large the capture would be"),
                    "estimate_only"},
                   {"--size-limit", limit, "SIZE", msg("Refuse a capture that is larger than this; by default 4G"),
                    "size_limit"},
                   {"--mode,--modes", listValue(&request.modes), "MODE,...",
                    msg("Show NPU dump settings for these precision modes; the reference stays float32"), "modes"}} +
           optionsOf(request.options);
}

std::uint64_t parseCaptureLimit(std::string_view text) {
    const std::string lower = lowerCase(trimmed(text));
    const std::size_t digits = std::min(lower.find_first_not_of("0123456789."), lower.size());
    const std::string_view unit = trimmed(std::string_view(lower).substr(digits));
    const std::size_t power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit.front());
    const double number = parseNumber(lower.substr(0, digits)).value_or(0);
    const bool isUnit = unit.empty() || (power != std::string_view::npos && isAnyOf(unit.substr(1), {"", "b", "ib"}));
    const double bytes = isUnit ? std::ldexp(number, 10 * static_cast<int>(power)) : 0;
    if (bytes < 1 || bytes > 1e18) {
        throw Error(msg("The size limit must be a size such as 500M or 8G, not {}.", inQuotes(text)));
    }
    return static_cast<std::uint64_t>(bytes);
}

RunPlan planCapture(const CaptureRequest& request) {
    if (isAmong("", request.include) || isAmong("", request.exclude)) {
        throw Error(msg("A pattern is empty. Give an operator type, or a part of a name."));
    }
    // An unknown mode is refused before the run, not after it.
    std::ranges::for_each(request.modes, [](const std::string& mode) { static_cast<void>(precisionMode(mode)); });
    // The script takes these flags as they are.
    const std::string filters = argumentsOf(CaptureRequest{.include = request.include,
                                                           .exclude = request.exclude,
                                                           .withConstants = request.withConstants,
                                                           .estimateOnly = request.estimateOnly});
    RunPlan plan = planOf(request, modelTitle(request.model));
    const std::string arguments = modelArguments(request.model, plan);
    plan.steps.push_back({.name = std::string(captureStep),
                          .script = R"("$NPUWB_PYTHON" "$NPUWB_SCRIPTS/capture.py" --out "$NPUWB_OUT" --limit )" +
                                    std::to_string(request.sizeLimit) + filters + arguments,
                          .environment = {{"CUDA_VISIBLE_DEVICES", "-1"}, {"TF_CPP_MIN_LOG_LEVEL", "2"}}});
    return plan;
}

}  // namespace npuwb
