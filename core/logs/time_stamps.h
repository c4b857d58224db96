#pragma once

#include <string>
#include <string_view>

namespace npuwb {

/// The first date and time in `text`, as "2025-03-14 09:13:42.655120"; empty if there is none. A stamp of Abseil or
/// glog has no year, and gives "03-14 09:13:42.655120".
std::string findTimeStamp(std::string_view text);

/// Empty if it has none.
std::string yearOfStamp(const std::string& stamp);
/// Adds the year if the stamp has none, and `year` is not empty.
std::string stampInYear(const std::string& stamp, const std::string& year);
/// From some fixed time long ago; 0 for an empty stamp.
double secondsOfStamp(const std::string& stamp);

}  // namespace npuwb
