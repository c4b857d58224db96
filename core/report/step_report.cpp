#include "core/report/step_report.h"

#include <algorithm>

#include "core/base/strings.h"

namespace npuwb {

StepReport stepReport(StepState state, Blocks chapter) {
    if (chapter.empty()) {
        return {std::move(state)};
    }
    return {std::move(state), [blocks = std::move(chapter)](const Job& /*job*/) { return blocks; }};
}

Blocks withoutSections(Blocks blocks, const std::function<bool(const Heading&)>& isUnwanted) {
    std::optional<int> droppedLevel;
    Blocks kept;
    for (Block& block : blocks) {
        if (const auto* heading = std::get_if<Heading>(&block);
            heading != nullptr && (!droppedLevel || heading->level <= *droppedLevel)) {
            droppedLevel = isUnwanted(*heading) ? std::optional(heading->level) : std::nullopt;
        }
        if (!droppedLevel) {
            kept.push_back(std::move(block));
        }
    }
    return kept;
}

Blocks withoutTitles(Blocks blocks, const std::vector<Message>& titles) {
    return withoutSections(std::move(blocks), [&](const Heading& heading) { return isAmong(heading.text, titles); });
}

Blocks beforeFirstHeading(const Blocks& blocks) {
    return {blocks.begin(),
            std::ranges::find_if(blocks, [](const Block& block) { return std::holds_alternative<Heading>(block); })};
}

Paragraph moreIn(std::string_view command) {
    return {msg("The report of “{}” has the details.", "npuwb " + std::string(command)), Tone::Muted};
}

}  // namespace npuwb
