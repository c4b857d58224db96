#include "core/logs/time_stamps.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <chrono>

namespace npuwb {
namespace {

constexpr std::size_t stampSizeWithoutYear = std::string_view("03-14 09:13:42.655120").size();

}  // namespace

std::string findTimeStamp(std::string_view text) {
    // CANN writes 2025-03-14-09:13:42.655.120, TensorFlow 2025-03-14 09:13:42.655120 and Python a comma.
    static const RE2 dated(R"((\d{4})[-/](\d\d)[-/](\d\d)[- T_](\d\d:\d\d:\d\d)(?:[.,](\d{3}\.\d{3}|\d{1,6}))?)",
                           RE2::Latin1);
    static const RE2 yearless(R"(\b[IWEF]()(0[1-9]|1[0-2])(\d\d) (\d\d:\d\d:\d\d)\.(\d{1,6}))", RE2::Latin1);
    std::string year;
    std::string month;
    std::string day;
    std::string time;
    std::string fraction;
    const auto finds = [&](const RE2& pattern) {
        return RE2::PartialMatch({text.data(), text.size()}, pattern, &year, &month, &day, &time, &fraction);
    };
    if (!finds(dated) && !finds(yearless)) {
        return {};
    }
    std::erase(fraction, '.');
    return stampInYear(fmt::format("{}-{} {}.{:0<6}", month, day, time, fraction), year);
}

std::string yearOfStamp(const std::string& stamp) {
    return stamp.substr(0, stamp.size() > stampSizeWithoutYear ? 4 : 0);
}

std::string stampInYear(const std::string& stamp, const std::string& year) {
    return stamp.size() == stampSizeWithoutYear && !year.empty() ? year + "-" + stamp : stamp;
}

double secondsOfStamp(const std::string& stamp) {
    static const RE2 parts(R"((\d+)-(\d+)-(\d+) (\d+):(\d+):([\d.]+))");
    int year = 0;
    unsigned month = 0;
    unsigned day = 0;
    double hour = 0;
    double minute = 0;
    double second = 0;
    // If no stamp has a year, any leap year works, and 29 February stays valid.
    if (!RE2::FullMatch(stampInYear(stamp, "2000"), parts, &year, &month, &day, &hour, &minute, &second)) {
        return 0;
    }
    const std::chrono::sys_days date =
        std::chrono::year(year) / std::chrono::month(std::clamp(month, 1U, 12U)) / std::chrono::day(day);
    return ((static_cast<double>(date.time_since_epoch().count()) * 24 + hour) * 60 + minute) * 60 + second;
}

}  // namespace npuwb
