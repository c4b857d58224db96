#include "core/base/suggestions.h"

#include <numeric>
#include <utility>

#include "core/base/strings.h"

namespace npuwb {

std::size_t editDistance(std::string_view first, std::string_view second) {
    std::vector<std::size_t> row(second.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    std::vector<std::size_t> above = row;
    for (std::size_t i = 1; i <= first.size(); ++i) {
        const std::vector<std::size_t> twoAbove = std::exchange(above, row);
        row[0] = i;
        for (std::size_t j = 1; j <= second.size(); ++j) {
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (first[i - 1] == second[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && first[i - 1] == second[j - 2] && first[i - 2] == second[j - 1]) {
                row[j] = std::min(row[j], twoAbove[j - 2] + 1);
            }
        }
    }
    return row.back();
}

std::vector<std::string> nearestNames(std::string_view typed, const std::vector<std::string>& names, std::size_t most) {
    const std::string wanted = lowerCase(typed.substr(0, 200));
    std::vector<std::pair<std::size_t, std::string>> close;
    for (const std::string& name : names) {
        const std::size_t distance = editDistance(wanted, lowerCase(name));
        if (distance <= 1 + wanted.size() / 3 || (wanted.size() > 2 && contains(lowerCase(name), wanted))) {
            close.emplace_back(distance, name);
        }
    }
    std::ranges::sort(close);
    std::vector<std::string> nearest;
    for (std::size_t i = 0; i < std::min(most, close.size()); ++i) {
        // If one name is only a typo away, do not also suggest names that are less similar.
        if (close[i].first <= close.front().first + 1 || contains(lowerCase(close[i].second), wanted)) {
            nearest.push_back(close[i].second);
        }
    }
    return nearest;
}

}  // namespace npuwb
