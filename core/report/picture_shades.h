#pragma once

#include <cstdint>

#include "core/report/chart_data.h"

// What the shades of a `Picture` mean. They are part of the format of saved reports.
namespace npuwb {

constexpr std::size_t largestPictureSide = 1024;

/// In every colouring. For `Rgb`, it is the first of the three.
constexpr std::uint8_t nonFiniteShade = 255;
/// `Grey` and `Rgb` run evenly from 0 to this.
constexpr std::uint8_t lastShade = 254;
/// In `Errors` and `Changes`, 0 means equal, and a higher shade is worse. This shade and those above it are faults.
/// `Errors` are logarithmic: the shades below this one run from `low` to the limit, and the others from the limit to
/// `high`.
constexpr std::uint8_t firstFaultShade = 128;
constexpr std::uint8_t tieShade = 127;
constexpr std::uint8_t changedShade = 200;

inline std::size_t shadesPerCell(const Picture& picture) {
    return picture.colouring == Picture::Colouring::Rgb ? 3 : 1;
}

/// For cells that are too small to see: each fault of `Errors` or `Changes` also covers those within `reach` of it.
std::vector<std::uint8_t> withFaultsWidened(const Picture& picture, std::size_t reachAcross, std::size_t reachDown);

}  // namespace npuwb
