#include "core/porting/step.h"

#include "core/io/files.h"
#include "core/porting/output/report.h"

namespace npuwb {

StepState portState(const PortResult& result, const Decisions& decisions, const PortedTree* tree) {
    const PortEntries entries = listEntries(result, decisions, tree);
    const PortCounts counts = countEntries(result, entries);
    const Message title = portHeadline(result, entries).title;
    return {assessEntries(result, entries),
            tree == nullptr && !result.request.lintOnly ? msg("{} · not written yet", title) : title,
            tree == nullptr          ? portNextStep(result, decisions)
            : !tree->failure.empty() ? msg("Restore {}, or apply the port again.", fileName(tree->folder))
            : counts.errors + counts.missingFixes > 0
                ? msg("Fix the errors in {} by hand, then run it on the NPU.", fileName(tree->folder))
            : counts.unreviewed > 0 ? portNextStep(result, decisions)
                                    : msg("Run {} on the NPU, then compare its predictions.", fileName(tree->folder))};
}

Blocks portChapter(const PortResult& result, const Decisions& decisions, const PortedTree* tree) {
    Blocks blocks = withoutTitles(portSummary(result, decisions, tree), {msg("Advice")});
    blocks.emplace_back(Paragraph{
        joinMessages(
            {msg("The source code was read, not run, so this does not show that the ported code runs on an NPU."),
             tree == nullptr ? msg("The port has not been written yet.") : Message()}),
        Tone::Muted});
    return blocks;
}

}  // namespace npuwb
