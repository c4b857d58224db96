#include "core/accuracy/images/image_pictures.h"

#include <set>

#include "core/accuracy/images/image_words.h"
#include "core/accuracy/metrics/failures.h"
#include "core/base/number_format.h"
#include "core/report/picture_shades.h"

namespace npuwb {
namespace {

using Colouring = Picture::Colouring;
using ShownSide = std::array<float, 3> ImagePixel::*;

/// `share` of the way from one shade to another.
std::uint8_t shadeBetween(int first, int last, double share) {
    return static_cast<std::uint8_t>(first + std::lrint(std::clamp(share, 0.0, 1.0) * (last - first)));
}

/// The reference's range. The candidate can widen it only a little, so that one extreme value does not make the picture
/// unreadable.
std::pair<double, double> sharedRange(const ImagePair& images, const PixelTally& whole) {
    ShownRange both = whole.candidate;
    if (images.hasReference) {
        both.merge(whole.reference);
    }
    if (both.low > both.high) {
        return {0, 1};
    }
    const double low = whole.reference.low;
    const double high = whole.reference.high;
    return low < high
               ? std::pair(std::max<double>(both.low, 2 * low - high), std::min<double>(both.high, 2 * high - low))
               : std::pair<double, double>(both.low, both.high);
}

void shadeValues(Picture& picture, const ImageFrame& frame, ShownSide side) {
    const std::size_t count = shadesPerCell(picture);
    const double perUnit = picture.high > picture.low ? 1 / (picture.high - picture.low) : 0;
    picture.shades.reserve(frame.cells.size() * count);
    for (const ImagePixel& cell : frame.cells) {
        const std::span<const float> values(&(cell.*side)[0], count);
        const bool isFinite = std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
        for (const float value : values) {
            picture.shades.push_back(isFinite ? shadeBetween(0, lastShade, (value - picture.low) * perUnit)
                                              : nonFiniteShade);
        }
    }
}

void shadeClasses(Picture& picture, const ImagePair& images, const ImageFrame& frame, ShownSide side) {
    constexpr std::size_t mostLabels = 24;
    const auto shadeOf = [](float id) {
        const double rest = std::fmod(std::trunc(id), nonFiniteShade);
        // Only class 0 gets the background's shade. Class 255, which is a common label, must not wrap round to it.
        return !std::isfinite(id) ? nonFiniteShade
               : id == 0          ? std::uint8_t{0}
               : rest == 0        ? lastShade
                                  : static_cast<std::uint8_t>(rest < 0 ? rest + nonFiniteShade : rest);
    };
    std::set<float> ids;
    for (const ImagePixel& cell : frame.cells) {
        picture.shades.push_back(shadeOf((cell.*side)[0]));
        for (const float id : {cell.shownReference[0], cell.shownCandidate[0]}) {
            if (std::isfinite(id) && ids.insert(id).second && ids.size() > mostLabels) {
                ids.erase(std::prev(ids.end()));
            }
        }
    }
    for (const float id : ids) {
        picture.labels.push_back({shadeOf(id), className(images, id)});
    }
}

/// Three decades below the limit or below the largest error, and up to six above the limit.
void shadeErrors(Picture& picture, const ImageFrame& frame, double tolerance, double largestError) {
    const double worst = largestError > 0 ? std::log10(largestError) - std::log10(tolerance) : -1;
    const double top = std::clamp(std::floor(worst) + 1, -300.0, 6.0);
    const double bottom = std::min(top, 0.0) - 3;
    picture.low = std::pow(10, bottom);
    picture.high = std::pow(10, top);
    for (const ImagePixel& cell : frame.cells) {
        if (cell.error == 0 || std::isinf(cell.error)) {
            picture.shades.push_back(cell.error == 0 ? 0 : nonFiniteShade);
            continue;
        }
        const double decades = std::log10(cell.error / tolerance);
        picture.shades.push_back(breaksLimit(cell.error, tolerance)
                                     ? shadeBetween(firstFaultShade, lastShade, decades / std::max(top, 1.0))
                                     : shadeBetween(1, firstFaultShade - 1, (decades - bottom) / 3));
    }
}

/// Outside a mask, these are the differences from a limit of 0.
void shadeChanges(Picture& picture, const ImageFrame& frame, const PixelTally& whole) {
    const bool isMask = frame.choice.layer == ImageLayer::Mask;
    for (const ImagePixel& cell : frame.cells) {
        const PixelChange change = isMask ? cell.change : cell.error > 0 ? PixelChange::Changed : PixelChange::None;
        picture.shades.push_back(std::isinf(cell.error)           ? nonFiniteShade
                                 : change == PixelChange::Changed ? changedShade
                                 : change == PixelChange::Tie     ? tieShade
                                                                  : std::uint8_t{0});
    }
    picture.labels = {{changedShade, msg("changed pixel")}};
    if (isMask && whole.ties > 0) {
        picture.labels.push_back({tieShade, msg("tie")});
    }
}

ChartData differencePicture(Picture picture, const ImagePair& images, const ImageFrame& frame,
                            const PixelTally& whole) {
    const bool isMask = frame.choice.layer == ImageLayer::Mask;
    picture.colouring = isMask || images.tolerance == 0 ? Colouring::Changes : Colouring::Errors;
    if (picture.colouring == Colouring::Changes) {
        shadeChanges(picture, frame, whole);
    } else {
        shadeErrors(picture, frame, images.tolerance, whole.largestError);
    }
    constexpr std::size_t fewFaults = 4;
    if (const std::size_t faults = frame.tally.nonFinite + (isMask ? frame.tally.changed : frame.tally.overLimit);
        faults > 0 && faults <= fewFaults) {
        picture.markedCell = frame.worstCell;
    }
    return {.title = isMask                                   ? msg("Changed pixels: {}", formatCount(whole.changed))
                     : picture.colouring == Colouring::Errors ? msg("Difference ÷ limit")
                                                              : msg("Difference"),
            .xTitle = describeFaults(images, frame),
            .picture = std::move(picture)};
}

}  // namespace

std::vector<ChartData> picturesOf(const ImagePair& images, const ImageFrame& frame, const PixelTally& whole) {
    const ImageGrid& grid = frame.grid;
    const bool isSquarePixels = images.aspectOf(frame.choice.sample) > 0;
    const Picture blank{
        .columns = grid.columns,
        .rows = grid.rows,
        .aspect = isSquarePixels ? static_cast<double>(grid.width) / static_cast<double>(grid.height) : 0};
    const auto sidePicture = [&](ShownSide side) {
        Picture picture = blank;
        if (frame.choice.layer == ImageLayer::Mask) {
            picture.colouring = Colouring::Classes;
            shadeClasses(picture, images, frame, side);
        } else {
            picture.colouring = frame.choice.layer == ImageLayer::Rgb ? Colouring::Rgb : Colouring::Grey;
            std::tie(picture.low, picture.high) = sharedRange(images, whole);
            shadeValues(picture, frame, side);
        }
        return picture;
    };
    const Message choice = describeChoice(images, frame.choice);
    const Message pixels = describeGrid(images, frame);
    ChartData candidate{
        .title = images.candidateTitle, .xTitle = pixels, .picture = sidePicture(&ImagePixel::shownCandidate)};
    if (!images.hasReference) {
        candidate.xTitle = joinMessages({choice, pixels, describeFaults(images, frame)}, " · ");
        return {candidate};
    }
    return {{.title = msg("Reference"), .xTitle = choice, .picture = sidePicture(&ImagePixel::shownReference)},
            candidate,
            differencePicture(blank, images, frame, whole)};
}

}  // namespace npuwb
