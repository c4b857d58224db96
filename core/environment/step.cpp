#include "core/environment/step.h"

#include "core/environment/report.h"
#include "core/logs/report.h"

namespace npuwb {

StepState environmentState(const EnvResult& result) {
    const std::optional<std::size_t> first = firstProblemOf(result);
    return {result.assessment(), summaryOf(result),
            first ? msg("Fix “{}”. {}", result.checks[*first].title, result.checks[*first].remedy)
                  : msg("Port your code, and run it on this host.")};
}

Blocks logsSection(const LogDiagnosis& diagnosis) {
    Blocks blocks = {
        Heading{msg("Log doctor")},
        Paragraph{joinMessages({msg("Logs read: {}. Logs do not affect the verdict.", logExtent(diagnosis)),
                                logStamp(diagnosis)}),
                  Tone::Muted}};
    constexpr std::size_t mostListed = 8;
    std::vector<LogEntry> entries = logEntries(diagnosis);
    const bool isCut = entries.size() > mostListed;
    entries.resize(std::min(entries.size(), mostListed));
    blocks.emplace_back(logEntryTable(entries));
    if (isCut) {
        blocks.emplace_back(moreIn("doctor"));
    }
    return blocks;
}

}  // namespace npuwb
