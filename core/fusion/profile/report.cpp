#include "core/fusion/profile/report.h"

#include <array>
#include <numeric>
#include <unordered_map>

#include "core/base/strings.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

constexpr std::array profileGroupings = {ProfileGrouping::Operator, ProfileGrouping::Type, ProfileGrouping::Core,
                                         ProfileGrouping::Collective};

double sumOfShares(std::span<const TimeShare> shares) {
    return std::accumulate(shares.begin(), shares.end(), 0.0,
                           [](double sum, const TimeShare& share) { return sum + share.microseconds; });
}

Message shownName(const std::string& name) {
    return name.empty() || name == "N/A" ? msg("not recorded") : Message::verbatim(name);
}

}  // namespace

std::vector<TimeShare> timeShares(const Profile& profile, ProfileGrouping grouping) {
    using enum ProfileGrouping;
    std::vector<TimeShare> shares;
    std::unordered_map<std::string_view, std::size_t> places;
    for (const ProfiledKernel& kernel : profile.kernels) {
        if (kernel.isCollective() != (grouping == Collective) ||
            (grouping == Operator && profile.kind == ProfileKind::OpStatistic)) {
            continue;
        }
        const std::string& name = grouping == Core                          ? kernel.core
                                  : grouping == Type || kernel.name.empty() ? kernel.type
                                                                            : kernel.name;
        const auto [place, isNew] = places.try_emplace(name, shares.size());
        if (isNew) {
            shares.push_back({name, grouping == Operator ? kernel.type : grouping == Type ? kernel.core : ""});
        }
        TimeShare& share = shares[place->second];
        if (grouping == Type && !isAmong(std::string_view(kernel.core), split(share.detail, ' '))) {
            share.detail += " " + kernel.core;
        }
        share.count += kernel.count;
        share.microseconds += kernel.microseconds;
    }
    std::ranges::stable_sort(shares, std::greater(), &TimeShare::microseconds);
    return shares;
}

Message groupingTitle(ProfileGrouping grouping) {
    return std::array{msg("By operator"), msg("By type"), msg("By core"), msg("Collectives")}.at(
        static_cast<std::size_t>(grouping));
}

Table shareTable(const std::vector<TimeShare>& shares, ProfileGrouping grouping) {
    using enum ProfileGrouping;
    const bool hasDetail = grouping == Operator || grouping == Type;
    Table table{{{grouping == Type   ? msg("Type")
                  : grouping == Core ? msg("Core")
                                     : msg("Operator"),
                  Align::Left},
                 {msg("Count")},
                 {msg("Total (µs)")},
                 {msg("Mean (µs)")},
                 {msg("Share")}}};
    if (hasDetail) {
        table.columns.insert(table.columns.begin() + 1, {grouping == Type ? msg("Core") : msg("Type"), Align::Left});
    }
    const double total = sumOfShares(shares);
    for (const TimeShare& share : shares) {
        std::vector<Cell> row = {
            Cell::of(shownName(share.name)), Cell::count(share.count), microsecondsCell(share.microseconds),
            microsecondsCell(share.microseconds / static_cast<double>(std::max<std::size_t>(share.count, 1))),
            Cell::number(total > 0 ? share.microseconds / total : 0, NumberStyle::Percent)};
        if (hasDetail) {
            row.insert(row.begin() + 1, Cell::of(shownName(share.detail)));
        }
        table.rows.push_back(std::move(row));
    }
    return table;
}

Cell microsecondsCell(double microseconds) {
    return Cell::number(microseconds, std::abs(microseconds) < 1000 ? NumberStyle::General : NumberStyle::Count);
}

ChartData shareChart(const std::vector<TimeShare>& shares, std::size_t most) {
    Bars bars{.series = {{msg("Time")}}};
    const std::size_t shown = shares.size() > most + 1 ? most : shares.size();
    for (std::size_t i = 0; i < shown; ++i) {
        bars.labels.push_back(shownName(shares[i].name));
        bars.series[0].counts.push_back(shares[i].microseconds);
    }
    if (shown < shares.size()) {
        bars.labels.push_back(msg("{} others", formatCount(shares.size() - shown)));
        bars.series[0].counts.push_back(sumOfShares(std::span(shares).subspan(shown)));
    }
    return {.xTitle = msg("Total (µs)"), .bars = std::move(bars)};
}

Table fusedOperatorTable(const Profile& profile) {
    Table table{{{msg("Fused operator"), Align::Left}, {msg("Original operators"), Align::Left}}};
    for (const auto& [name, originals] : profile.fusedOperators) {
        table.rows.push_back({Cell::verbatim(name), Cell::verbatim(join(originals, ", "))});
    }
    return table;
}

Message describeMicroseconds(double microseconds) {
    return microseconds < 999.5    ? msg("{} µs", microseconds)
           : microseconds < 999500 ? msg("{} ms", microseconds / 1e3)
                                   : msg("{} s", microseconds / 1e6);
}

Callout profileHeadline(const Profile& profile) {
    if (profile.kind == ProfileKind::FusionOp) {
        return {Tone::Info,
                msg("Fused operators: {}", formatCount(profile.rows)),
                {msg("This table has no times. They are in the op_summary file in the same folder.")}};
    }
    const double collectives = profile.collectiveMicroseconds();
    const double kernels = std::max(profile.microseconds() - collectives, 0.0);
    Callout callout{Tone::Info,
                    msg("Kernels take {}; rows: {}", describeMicroseconds(kernels), formatCount(profile.rows))};
    if (collectives > 0) {
        callout.lines.push_back(
            msg("Collectives take another {}. They can run at the same time as the kernels, so they are counted "
                "separately.",
                describeMicroseconds(collectives)));
    }
    for (const TimeShare& share : timeShares(profile, ProfileGrouping::Core)) {
        if (share.name == "AI_CPU" && kernels > 0) {
            callout.lines.push_back(
                msg("{} of the kernels' time is on the AI CPU, which is slow. Another data type often moves an "
                    "operator to the AI Core.",
                    formatNumber(share.microseconds / kernels, NumberStyle::Percent)));
        }
    }
    callout.lines.insert(callout.lines.end(), profile.notes.begin(), profile.notes.end());
    return callout;
}

Message profileStamp(const Profile& profile) {
    const bool isSample = !profile.kernels.empty() && contains(profile.kernels.front().model, "synthetic_sample");
    return isSample ? msg("Synthetic sample: the times are made up") : Message();
}

Blocks profileBlocks(const Profile& profile, std::size_t top) {
    Blocks blocks = {profileHeadline(profile)};
    if (const Message stamp = profileStamp(profile); !stamp.empty()) {
        blocks.emplace_back(Paragraph{stamp, Tone::Muted});
    }
    for (const ProfileGrouping grouping : profileGroupings) {
        const std::vector<TimeShare> shares = timeShares(profile, grouping);
        if (shares.empty()) {
            continue;
        }
        Table table = shareTable(shares, grouping);
        table.rows.resize(std::min(top, table.rows.size()));
        blocks.emplace_back(Heading{shares.size() > top ? msg("{}: the first {} of {}", groupingTitle(grouping), top,
                                                              formatCount(shares.size()))
                                                        : groupingTitle(grouping)});
        if (shares.size() > 1) {
            blocks.emplace_back(ChartRow{{shareChart(shares)}});
        }
        blocks.emplace_back(std::move(table));
    }
    if (profile.kind == ProfileKind::FusionOp) {
        blocks.emplace_back(fusedOperatorTable(profile));
    }
    return blocks;
}

Document profileDocument(const Profile& profile) {
    Document document{msg("Profile"), Message::verbatim(fileName(profile.files.front())), profileStamp(profile),
                      profileBlocks(profile, 15)};
    document.blocks.emplace_back(FactList{{{msg("Files"), listOf(profile.files)}}});
    return document;
}

Json toJson(const Profile& profile) {
    constexpr std::array kinds = {"op_summary", "op_statistic", "fusion_op", "step_trace"};
    constexpr std::array keys = {"operators", "types", "cores", "collectives"};
    Json json = {{"kind", kinds.at(static_cast<std::size_t>(profile.kind))},
                 {"files", profile.files},
                 {"synthetic", !profileStamp(profile).empty()},
                 {"rows", profile.rows},
                 {"rows_without_time", profile.rowsWithoutTime},
                 {"total_duration_us", profile.microseconds()},
                 {"kernel_duration_us", sumOfShares(timeShares(profile, ProfileGrouping::Core))},
                 {"collective_duration_us", profile.collectiveMicroseconds()},
                 {"fused_operators", profile.fusedOperators},
                 {"notes", Json::array()}};
    for (const Message& note : profile.notes) {
        json["notes"].push_back(note.text());
    }
    for (const ProfileGrouping grouping : profileGroupings) {
        Json shares = Json::array();
        for (const TimeShare& share : timeShares(profile, grouping)) {
            shares.push_back({{"name", share.name}, {"count", share.count}, {"duration_us", share.microseconds}});
        }
        json[keys.at(static_cast<std::size_t>(grouping))] = std::move(shares);
    }
    return json;
}

Options optionsOf(ProfileCommand& command) {
    return {{"FILE", pathValue(&command.path), "",
             msg("An op_summary, kernel_details, op_statistic or fusion_op CSV, or a folder of them")},
            {"--all", &command.listsAll, "", msg("List every row of the tables, not only the first ten")}};
}

}  // namespace npuwb
