#pragma once

#include "core/base/json.h"
#include "core/fusion/profile/profile.h"
#include "core/report/document.h"
#include "core/request/command_line.h"

namespace npuwb {

/// All but `Collective` leave the collectives out, since those overlap the kernels.
enum class ProfileGrouping { Operator, Type, Core, Collective };

struct TimeShare {
    std::string name;
    /// An operator's type; a type's core.
    std::string detail;
    std::size_t count = 0;
    double microseconds = 0;
};

/// The longest first.
std::vector<TimeShare> timeShares(const Profile& profile, ProfileGrouping grouping);
Message groupingTitle(ProfileGrouping grouping);
/// Name, count, total, mean and share.
Table shareTable(const std::vector<TimeShare>& shares, ProfileGrouping grouping);
/// The first few, and the rest as one bar.
ChartData shareChart(const std::vector<TimeShare>& shares, std::size_t most = 10);
Cell microsecondsCell(double microseconds);
Table fusedOperatorTable(const Profile& profile);

/// "812 µs", "94.3 ms" or "2.10 s".
Message describeMicroseconds(double microseconds);
/// Empty unless the profile is the built-in sample. The sample is recognised by its Model ID, even in a copy.
Message profileStamp(const Profile& profile);
Callout profileHeadline(const Profile& profile);
Blocks profileBlocks(const Profile& profile, std::size_t top = 10);
Document profileDocument(const Profile& profile);
Json toJson(const Profile& profile);

struct ProfileCommand {
    static constexpr std::string_view command = "profile";

    std::string path;
    bool listsAll = false;
};

Options optionsOf(ProfileCommand& command);

}  // namespace npuwb
