#include "core/accuracy/report/counted_outputs.h"

#include "core/base/strings.h"

namespace npuwb {

std::string CountedOutput::title() const {
    std::vector<std::string> parts = {source->name, source->result.candidates.size() > 1 ? comparison->name : "",
                                      source->result.hasSeveralOutputs() ? comparison->output : ""};
    std::erase(parts, "");
    return parts.empty() ? comparison->name : join(parts, " · ");
}

std::vector<CountedOutput> worstCountedFirst(std::span<const CountedResult> results) {
    std::vector<CountedOutput> outputs;
    for (const CountedResult& counted : results) {
        for (const Comparison& one : counted.result.comparisons) {
            outputs.push_back({&counted, &one});
        }
    }
    std::ranges::stable_sort(outputs, std::greater(), [](const CountedOutput& output) {
        const Comparison& one = *output.comparison;
        return std::tuple(one.verdict(), one.judgement.decisions ? one.judgement.decisions->changed : 0,
                          one.metrics().maxScaledDiff.value_or(0) / one.mode->tier.tolerance);
    });
    return outputs;
}

}  // namespace npuwb
