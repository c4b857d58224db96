#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

namespace npuwb {

/// The indexes of a row's largest values, largest first. Equal values keep their order. Empty for a row with NaN.
class Ranking {
public:
    static constexpr std::size_t longest = 5;

    Ranking(std::span<const double> row, std::size_t wanted) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (std::isnan(row[i])) {
                size_ = 0;
                return;
            }
            offer(row, i, wanted);
        }
    }

    /// Among `leaders` only.
    Ranking(std::span<const double> row, std::span<const std::uint32_t> leaders, std::size_t wanted) {
        for (const std::uint32_t index : leaders) {
            offer(row, index, wanted);
        }
    }

    std::span<const std::size_t> top() const { return {top_.data(), size_}; }

private:
    void offer(std::span<const double> row, std::size_t index, std::size_t wanted) {
        const auto beats = [&](std::size_t other) {
            return row[index] > row[other] || (row[index] == row[other] && index < other);
        };
        if (size_ == wanted && !beats(top_[size_ - 1])) {
            return;
        }
        size_ = std::min(size_ + 1, wanted);
        std::size_t place = size_ - 1;
        for (; place > 0 && beats(top_[place - 1]); --place) {
            top_[place] = top_[place - 1];
        }
        top_[place] = index;
    }

    std::array<std::size_t, longest> top_{};
    std::size_t size_ = 0;
};

}  // namespace npuwb
