#include "core/dumps/step.h"

#include <algorithm>

#include "core/base/strings.h"
#include "core/dumps/report/report.h"

namespace npuwb {
namespace {

Blocks operatorsChapter(const DumpResult& result, const Job& job) {
    const std::vector<Message> unwanted = {msg("What to try"), msg("Operators"), msg("Inputs and method")};
    Blocks blocks = withoutSections(dumpDocument(result, job).blocks, [&](const Heading& heading) {
        return heading.level > 1 || isAmong(heading.text, unwanted);
    });
    // Only the assumptions are shown here, since they affect the verdict. The paths are listed with the report's
    // inputs.
    std::ranges::copy_if(dumpInputBlocks(result), std::back_inserter(blocks),
                         [](const Block& block) { return std::holds_alternative<Paragraph>(block); });
    blocks.emplace_back(
        Paragraph{joinMessages({msg("The thresholds have not been calibrated on a device."), moreIn("dumps").text}),
                  Tone::Muted});
    return blocks;
}

}  // namespace

StepState operatorsState(const DumpResult& result) {
    if (result.isPartial) {
        return {.summary = dumpHeadline(result).title,
                .nextStep = msg("Let the comparison finish. Press F5 to start it again.")};
    }
    return {result.assessment(), dumpHeadline(result).title, dumpNextStep(result)};
}

StepReport operatorsStep(const DumpRequest& request, const Job& job) {
    // The result contains no tensor values. Its chapter has to read a tensor again, so the chapter is built only when
    // needed.
    const auto result = std::make_shared<const DumpResult>(compareDumps(request, job));
    return {operatorsState(*result), [result](const Job& drawing) { return operatorsChapter(*result, drawing); }};
}

}  // namespace npuwb
