#include "core/porting/step.h"

#include "core/io/files.h"
#include "core/porting/output/entries.h"
#include "core/porting/output/report.h"

namespace npuwb {

StepState portState(const PortResult& result, const Decisions& decisions, const std::string& portedTree) {
    const Assessment assessment = assessPort(result, decisions);
    return {assessment, portHeadline(result, decisions).title,
            portedTree.empty() ? portNextStep(result, decisions)
            : assessment.verdict() == Verdict::Fail
                ? msg("Mend the errors in {} by hand, then run it on the NPU.", fileName(portedTree))
                : msg("Run {} on the NPU, then compare its predictions.", fileName(portedTree))};
}

Blocks portChapter(const PortResult& result, const Decisions& decisions, const std::string& portedTree) {
    Blocks blocks = withoutTitles(portSummary(result, decisions), {msg("Advice")});
    blocks.emplace_back(Paragraph{
        joinMessages(
            {msg("The sources were read, not run, so this does not show that the port runs on an NPU."),
             portedTree.empty()
                 ? msg("The port has not been written yet.")
                 : msg("It was last written to {}. The findings are for the port, not for later edits of that tree.",
                       fileName(portedTree))}),
        Tone::Muted});
    return blocks;
}

}  // namespace npuwb
