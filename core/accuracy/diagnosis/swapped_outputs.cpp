#include "core/accuracy/diagnosis/swapped_outputs.h"

#include "core/accuracy/diagnosis/repairs.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

void blameSwap(Comparison& output, const std::string& holder) {
    std::erase_if(output.diagnoses, [](const Diagnosis& other) { return other.tone == Tone::Bad; });
    output.diagnoses.insert(
        output.diagnoses.begin(),
        {"swapped_outputs", Tone::Bad, msg("Outputs are swapped"),
         msg("The reference's {} agrees with the candidate's {}.", inQuotes(output.output), inQuotes(holder)),
         msg("Fetch the outputs by their names. A converted model may list them in another order.")});
}

}  // namespace

void diagnoseSwappedOutputs(std::span<Comparison> outputs, const Job& job) {
    constexpr std::size_t mostTried = 16;
    std::vector<Comparison*> failing;
    for (Comparison& output : outputs) {
        if (output.aligned().isFromOtherOutput) {
            blameSwap(output, output.aligned().candidateKey);
        } else if (!output.judgement.passesUsualChecks() && !output.aligned().words && failing.size() < mostTried) {
            failing.push_back(&output);
        }
    }
    for (Comparison* output : failing) {
        const RepairBar bar{output->mustBeEqual() ? 0 : std::max(output->tolerance, 1e-2),
                            output->metrics().relativeL2.value_or(HUGE_VAL) / 10};
        const auto holder = std::ranges::find_if(failing, [&](const Comparison* other) {
            return other != output && other->tensors().count() == output->tensors().count() &&
                   other->tensors().count() > 1 &&
                   agrees({output->tensors().reference, other->tensors().candidate}, bar, job);
        });
        if (holder != failing.end()) {
            blameSwap(*output, (*holder)->output);
        }
    }
}

}  // namespace npuwb
