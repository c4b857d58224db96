
#include "core/fusion/profile/gain.h"
#include "core/fusion/profile/report.h"

namespace npuwb {
namespace {

Message groupTitle(const GainGroup& group) {
    return listOf(group.kernelsAfter, 2);
}

std::vector<Cell> gainRow(const Message& title, const Message& members, const GainTimes& times) {
    Cell ratio = Cell::number(times.ratio(), NumberStyle::Percent, msg("It has no time from before fusion"));
    ratio.tone = !times.ratio()               ? Tone::Muted
                 : times.after < times.before ? Tone::Good
                 : times.after > times.before ? Tone::Warning
                                              : Tone::Plain;
    return {Cell::of(title), Cell::of(members), microsecondsCell(times.before), microsecondsCell(times.after), ratio};
}

Json gainTimesJson(const GainTimes& times) {
    return {{"before_us", times.before},
            {"after_us", times.after},
            {"ratio", times.ratio() ? Json(*times.ratio()) : Json()}};
}

}  // namespace

Callout gainHeadline(const FusionGain& gain) {
    const GainTimes& whole = gain.whole;
    Callout callout{
        whole.after < whole.before ? Tone::Good : Tone::Warning,
        msg("One step's kernels take {} with fusion and {} without, a ratio of {}", describeMicroseconds(whole.after),
            describeMicroseconds(whole.before), Cell::number(whole.ratio(), NumberStyle::Percent).display())};
    if (!gain.isAttributed) {
        callout.lines.push_back(
            msg("Without the Build graph or fusion_op of the run with fusion, only the totals can be compared."));
    } else if (gain.groups.empty()) {
        callout.tone = Tone::Warning;
        callout.lines.push_back(
            msg("No kernel is known to be auto-fused, so the difference may not come from fusion."));
    }
    if (std::min(gain.stepsBefore, gain.stepsAfter) < 2) {
        callout.lines.push_back(
            msg("One of the runs has only one step, so its times include warming up. Profile more steps."));
    }
    return callout;
}

Table gainTable(const FusionGain& gain) {
    Table table{{{msg("Kernels"), Align::Left},
                 {msg("Original operators"), Align::Left},
                 {msg("Before (µs)")},
                 {msg("After (µs)")},
                 {msg("After / before"), Align::Right, msg("Under 100 % is a gain")}}};
    for (const GainGroup& group : gain.groups) {
        table.rows.push_back(gainRow(groupTitle(group), listOf(group.members, 6), group.times));
        if (!group.untimedMembers.empty()) {
            table.rows.back().back() = {.text = msg("incomplete"),
                                        .tone = Tone::Warning,
                                        .hint = msg("No time from before fusion for {}", listOf(group.untimedMembers))};
        }
    }
    if (gain.isAttributed) {
        table.rows.push_back(gainRow(msg("Not auto-fused"), {}, gain.others));
        table.rows.push_back(gainRow(msg("Unattributed"), msg("Inserted by the compiler"), gain.unattributed));
    }
    table.rows.push_back(gainRow(msg("Whole step"), {}, gain.whole));
    if (gain.collectives.before + gain.collectives.after > 0) {
        table.rows.push_back(gainRow(msg("Collectives (separate)"), {}, gain.collectives));
    }
    return table;
}

ChartData gainChart(const FusionGain& gain) {
    Bars bars{.series = {{msg("Fusion off"), 0}, {msg("Fusion on"), 1}}};
    const auto add = [&](const Message& label, const GainTimes& times) {
        bars.labels.push_back(label);
        bars.series[0].counts.push_back(times.before);
        bars.series[1].counts.push_back(times.after);
    };
    for (std::size_t i = 0; i < std::min<std::size_t>(gain.groups.size(), 8); ++i) {
        add(groupTitle(gain.groups[i]), gain.groups[i].times);
    }
    add(msg("Whole step"), gain.whole);
    return {.xTitle = msg("Microseconds per step"), .bars = std::move(bars)};
}

Blocks gainBlocks(const FusionGain& gain) {
    return {gainHeadline(gain), ChartRow{{gainChart(gain)}}, gainTable(gain),
            Paragraph{msg("A kernel's time is its median duration multiplied by its calls per step. The first step is "
                          "left out. Steps: {} before fusion, {} after.",
                          gain.stepsBefore, gain.stepsAfter),
                      Tone::Muted}};
}

Json toJson(const FusionGain& gain) {
    Json groups = Json::array();
    for (const GainGroup& group : gain.groups) {
        groups.push_back({{"kernels_after", group.kernelsAfter},
                          {"kernels_before", group.kernelsBefore},
                          {"members", group.members},
                          {"incomplete", !group.untimedMembers.empty()},
                          {"untimed_members", group.untimedMembers}});
        groups.back().update(gainTimesJson(group.times));
    }
    return {{"groups", groups},
            {"others", gainTimesJson(gain.others)},
            {"unattributed", gainTimesJson(gain.unattributed)},
            {"whole", gainTimesJson(gain.whole)},
            {"collectives", gainTimesJson(gain.collectives)},
            {"attributed", gain.isAttributed},
            {"steps_before", gain.stepsBefore},
            {"steps_after", gain.stepsAfter}};
}

}  // namespace npuwb
