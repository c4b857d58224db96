#pragma once

#include <array>
#include <limits>

#include "core/accuracy/images/image_pair.h"

namespace npuwb {

enum class ImageLayer {
    Channel,
    /// Each side shows the mean of its channels. The difference shows the worst channel.
    AllChannels,
    Rgb,
    /// The decisions: ids or the threshold in one channel, or else the largest channel.
    Mask,
};

struct ImageChoice {
    std::size_t sample = 0;
    ImageLayer layer = ImageLayer::Channel;
    std::size_t channel = 0;

    bool operator==(const ImageChoice&) const = default;
};

std::vector<ImageLayer> layersOf(const ImagePair& images, std::size_t sample);
bool showsOneChannel(const ImagePair& images, ImageLayer layer);

/// Some pixels of an image, and the number of cells that they are shrunk to.
struct ImageGrid {
    std::size_t left = 0;
    std::size_t top = 0;
    std::size_t width = 1;
    std::size_t height = 1;
    std::size_t columns = 1;
    std::size_t rows = 1;

    bool operator==(const ImageGrid&) const = default;

    /// The same pixels, shrunk to at most this many cells.
    ImageGrid within(std::size_t mostColumns, std::size_t mostRows) const;
    /// Nothing for a pixel outside.
    std::optional<std::size_t> cellAt(std::size_t row, std::size_t column) const;
    bool isShrunk() const { return columns < width || rows < height; }
};

ImageGrid wholeImage(const ImageLayout& layout, std::size_t mostColumns, std::size_t mostRows);

enum class PixelChange : std::uint8_t { None, Tie, Changed };

struct ImagePixel {
    /// `row * width + column`.
    std::size_t index = 0;
    /// These four describe the pixel's worst channel. The error is `Element::scaledDiff`, and infinite for a NaN or Inf
    /// mismatch.
    std::size_t channel = 0;
    double reference = 0;
    double candidate = 0;
    double error = -1;
    /// A value, a class, or red, green and blue.
    std::array<float, 3> shownReference{};
    std::array<float, 3> shownCandidate{};
    PixelChange change = PixelChange::None;
};

/// The range of the finite values. `low` is above `high` if there are none.
struct ShownRange {
    float low = std::numeric_limits<float>::max();
    float high = std::numeric_limits<float>::lowest();

    void merge(const ShownRange& other) { *this = {std::min(low, other.low), std::max(high, other.high)}; }
};

/// Counts of pixels, not of cells.
struct PixelTally {
    std::size_t overLimit = 0;
    std::size_t nonFinite = 0;
    std::size_t changed = 0;
    std::size_t ties = 0;
    double largestError = 0;
    /// If each channel is a separate decision: a channel in which a decision changed.
    std::size_t changedChannel = 0;
    ShownRange reference;
    ShownRange candidate;

    void merge(const PixelTally& later);
};

/// A part of one sample. Each cell is the worst of its pixels, so that shrinking hides no fault.
struct ImageFrame {
    ImageChoice choice;
    ImageGrid grid;
    std::vector<ImagePixel> cells;
    std::size_t worstCell = 0;
    PixelTally tally;
};

/// Reads those pixels only, in blocks and on all cores. Throws `Error` if a file cannot be read.
ImageFrame readFrame(const ImagePair& images, const ImageChoice& choice, const ImageGrid& grid, const Job& job = {});

/// Call it after reading: it throws `Error` if the values may not be the ones that were compared.
void requireUnchanged(const ImagePair& images);

}  // namespace npuwb
