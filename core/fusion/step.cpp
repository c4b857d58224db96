#include "core/fusion/step.h"

#include <algorithm>

#include "core/fusion/profile/gain.h"
#include "core/fusion/profile/report.h"

namespace npuwb {

StepState fusionState(const RunOutcome& outcome) {
    return {outcome.assessment, outcome.title(msg("Report")), msg("Read the report, and export it.")};
}

StepState fusionState(const ProfilePair& profiles) {
    // Times do not show whether the results agree, so this state has no check.
    StepState state{
        .summary = (profiles.gain ? gainHeadline(*profiles.gain) : profileHeadline(profiles.profiles.front())).title,
        .nextStep = profiles.gain ? msg("Check that the results agree with fusion off and on.")
                                  : msg("Add the profile of the other run to see how much time fusion saves.")};
    state.assessment.stampAs(Evidence::Synthetic, profilePairStamp(profiles).empty() ? Message() : msg("Synthetic"));
    return state;
}

Blocks fusionChapter(const RunOutcome& outcome) {
    const auto cases = std::ranges::count_if(outcome.blocks, [](const Block& block) {
        const auto* heading = std::get_if<Heading>(&block);
        return heading != nullptr && heading->level == 1;
    });
    constexpr int mostCasesInFull = 2;
    if (cases <= mostCasesInFull) {
        return outcome.blocks;
    }
    Blocks blocks = beforeFirstHeading(outcome.blocks);
    blocks.emplace_back(moreIn("fusion report"));
    return blocks;
}

Blocks profilesChapter(const ProfilePair& profiles) {
    Blocks blocks = profiles.gain ? gainBlocks(*profiles.gain) : profileBlocks(profiles.profiles.front(), 5);
    blocks.emplace_back(
        Paragraph{joinMessages({profilePairTitle(profiles), profilePairStamp(profiles)}, " · "), Tone::Muted});
    return blocks;
}

}  // namespace npuwb
