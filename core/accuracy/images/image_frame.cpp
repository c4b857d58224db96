#include "core/accuracy/images/image_frame.h"

#include <cfloat>

#include "core/accuracy/metrics/failures.h"
#include "core/report/picture_shades.h"

namespace npuwb {
namespace {

/// The first of `pixels` that belongs to a cell.
std::size_t firstPixelOf(std::size_t cell, std::size_t cells, std::size_t pixels) {
    return (cell * pixels + cells - 1) / cells;
}

float shownValue(double value) {
    return static_cast<float>(std::abs(value) > FLT_MAX && std::isfinite(value) ? std::copysign(FLT_MAX, value)
                                                                                : value);
}

/// One side's channels at one pixel.
struct PixelValues {
    const double* first = nullptr;
    std::size_t stride = 1;
    std::size_t count = 1;

    double operator[](std::size_t channel) const { return first[channel * stride]; }

    double mean() const {
        double sum = 0;
        for (std::size_t channel = 0; channel < count; ++channel) {
            sum += (*this)[channel];
        }
        return sum / static_cast<double>(count);
    }

    /// Follows `Ranking`: the first of equal values wins, and a pixel with NaN has no largest channel.
    std::optional<std::size_t> largest() const {
        std::size_t best = 0;
        double top = *first;
        bool hasNan = false;
        for (std::size_t channel = 0; channel < count; ++channel) {
            const double value = (*this)[channel];
            hasNan |= std::isnan(value);
            best = value > top ? channel : best;
            top = std::max(top, value);
        }
        return hasNan ? std::nullopt : std::optional(best);
    }
};

/// Turns the values of a pixel into what is shown and counted.
class PixelJudge {
public:
    PixelJudge(const ImagePair& images, const ImageChoice& choice)
        : images_(images),
          layer_(choice.layer),
          isOneChannel_(showsOneChannel(images, layer_)),
          firstChannel_(isOneChannel_ ? choice.channel : 0),
          ranksChannels_(!isOneChannel_ && (layer_ == ImageLayer::Mask || images.rule == DecisionRule::Largest)) {}

    ImagePixel judge(const PixelValues& reference, const PixelValues& candidate, PixelTally& tally) const {
        ImagePixel pixel = atWorstChannel(reference, candidate);
        if (layer_ != ImageLayer::Mask || isOneChannel_) {
            show(reference, pixel.shownReference, tally.reference);
            show(candidate, pixel.shownCandidate, tally.candidate);
        }
        if (ranksChannels_) {
            compareLargest(reference, candidate, pixel);
        } else if (images_.rule == DecisionRule::Equality || images_.rule == DecisionRule::Threshold) {
            for (std::size_t channel = 0; channel < reference.count; ++channel) {
                const PixelChange change = changeOfValue(reference[channel], candidate[channel]);
                pixel.change = std::max(pixel.change, change);
                tally.changedChannel = change == PixelChange::Changed ? firstChannel_ + channel : tally.changedChannel;
            }
        }
        if (std::isinf(pixel.error)) {
            ++tally.nonFinite;
        } else {
            tally.overLimit += breaksLimit(pixel.error, images_.tolerance) ? 1 : 0;
            tally.largestError = std::max(tally.largestError, pixel.error);
        }
        tally.changed += pixel.change == PixelChange::Changed ? 1 : 0;
        tally.ties += pixel.change == PixelChange::Tie ? 1 : 0;
        return pixel;
    }

    bool isWorse(const ImagePixel& one, const ImagePixel& other) const {
        const bool goesByChange = layer_ == ImageLayer::Mask && one.change != other.change && !std::isinf(one.error) &&
                                  !std::isinf(other.error);
        return goesByChange ? one.change > other.change : one.error > other.error;
    }

private:
    ImagePixel atWorstChannel(const PixelValues& reference, const PixelValues& candidate) const {
        std::size_t worst = 0;
        double largest = 0;
        for (std::size_t channel = 0; channel < reference.count; ++channel) {
            const Element element{0, reference[channel], candidate[channel]};
            double error = element.scaledDiff(images_.floor);
            if (!std::isfinite(error)) [[unlikely]] {
                error = element.isNonFiniteMismatch() ? HUGE_VAL : element.isFinite() ? DBL_MAX : 0;
            }
            worst = error > largest ? channel : worst;
            largest = std::max(largest, error);
        }
        return {0, firstChannel_ + worst, reference[worst], candidate[worst], largest};
    }

    void show(const PixelValues& values, std::array<float, 3>& shown, ShownRange& range) const {
        const bool isThresholded = layer_ == ImageLayer::Mask && images_.rule == DecisionRule::Threshold;
        for (std::size_t i = 0; i < (layer_ == ImageLayer::Rgb ? 3U : 1U); ++i) {
            const double value = layer_ == ImageLayer::AllChannels ? values.mean() : values[i];
            shown[i] =
                isThresholded && !std::isnan(value) ? (value > images_.threshold ? 1.0F : 0.0F) : shownValue(value);
            if (std::isfinite(value)) {
                range.merge({shown[i], shown[i]});
            }
        }
    }

    void compareLargest(const PixelValues& reference, const PixelValues& candidate, ImagePixel& pixel) const {
        const std::optional<std::size_t> wanted = reference.largest();
        const std::optional<std::size_t> chosen = candidate.largest();
        if (layer_ == ImageLayer::Mask) {
            pixel.shownReference[0] = wanted ? static_cast<float>(*wanted) : NAN;
            pixel.shownCandidate[0] = chosen ? static_cast<float>(*chosen) : NAN;
        }
        if (wanted && wanted != chosen) {
            const double margin = chosen ? std::abs(reference[*wanted] - reference[*chosen]) : HUGE_VAL;
            pixel.change =
                changeBy(std::isnan(margin) ? 0 : margin, 2 * decisionScale(reference[*wanted], images_.isProbability));
        }
    }

    PixelChange changeOfValue(double reference, double candidate) const {
        if (images_.rule == DecisionRule::Equality) {
            return reference != candidate && !std::isnan(reference) ? PixelChange::Changed : PixelChange::None;
        }
        const double threshold = images_.threshold;
        if ((reference > threshold) == (candidate > threshold)) {
            return PixelChange::None;
        }
        return changeBy(Element{0, reference, candidate}.isFinite() ? std::abs(reference - threshold) : HUGE_VAL,
                        decisionScale(threshold, images_.isProbability));
    }

    PixelChange changeBy(double margin, double scale) const {
        return images_.tieRule.isTie(margin, scale, images_.isProbability) ? PixelChange::Tie : PixelChange::Changed;
    }

    const ImagePair& images_;
    ImageLayer layer_;
    bool isOneChannel_;
    std::size_t firstChannel_;
    bool ranksChannels_;
};

/// Holds the chosen channels of some neighbouring pixels of one side.
class PixelBlock {
public:
    PixelBlock(const Tensor& side, const ImagePair& images, const ImageChoice& choice)
        : side_(side), layout_(images.layoutOf(choice.sample)), start_(images.firstElementOf(choice.sample)) {
        const bool isOne = showsOneChannel(images, choice.layer);
        firstChannel_ = isOne ? choice.channel : 0;
        channels_ = isOne ? 1 : layout_.channels;
    }

    /// Channels that are not adjacent in memory need one read each, which is efficient only for longer runs of pixels.
    std::size_t mostPixels() const {
        return std::max<std::size_t>(1, layout_.hasChannelsFirst ? std::min(blockValues, 16 * blockValues / channels_)
                                                                 : blockValues / layout_.channels);
    }

    void read(std::size_t firstPixel, std::size_t pixels) {
        pixels_ = pixels;
        values_.resize(pixels * (layout_.hasChannelsFirst ? channels_ : layout_.channels));
        if (!layout_.hasChannelsFirst) {
            return side_.read(start_ + firstPixel * layout_.channels, values_);
        }
        for (std::size_t channel = 0; channel < channels_; ++channel) {
            side_.read(start_ + (firstChannel_ + channel) * layout_.pixels() + firstPixel,
                       std::span(values_).subspan(channel * pixels, pixels));
        }
    }

    PixelValues at(std::size_t pixel) const {
        return layout_.hasChannelsFirst ? PixelValues{&values_[pixel], pixels_, channels_}
                                        : PixelValues{&values_[pixel * layout_.channels + firstChannel_], 1, channels_};
    }

private:
    const Tensor& side_;
    ImageLayout layout_;
    std::size_t start_;
    std::size_t firstChannel_ = 0;
    std::size_t channels_ = 1;
    std::size_t pixels_ = 0;
    std::vector<double> values_;
};

/// Fills the rows of cells from `firstRow` to `endRow`.
PixelTally readCellRows(const ImagePair& images, ImageFrame& frame, std::size_t firstRow, std::size_t endRow,
                        Progress& progress) {
    const ImageGrid grid = frame.grid;
    const std::size_t imageWidth = images.layoutOf(frame.choice.sample).width;
    const PixelJudge judge(images, frame.choice);
    PixelBlock reference(images.tensors.reference, images, frame.choice);
    PixelBlock candidate(images.tensors.candidate, images, frame.choice);
    PixelTally tally;
    const std::size_t end = firstPixelOf(endRow, grid.rows, grid.height) * grid.width;
    for (std::size_t next = firstPixelOf(firstRow, grid.rows, grid.height) * grid.width; next < end;) {
        const std::size_t adjoining = grid.width == imageWidth ? end - next : grid.width - next % grid.width;
        const std::size_t count = std::min(adjoining, reference.mostPixels());
        const std::size_t first = (grid.top + next / grid.width) * imageWidth + grid.left + next % grid.width;
        reference.read(first, count);
        candidate.read(first, count);
        for (std::size_t i = 0; i < count;) {
            const std::size_t x = (next + i) % grid.width;
            const std::size_t row = (next + i) / grid.width * grid.rows / grid.height;
            const std::size_t column = x * grid.columns / grid.width;
            ImagePixel& cell = frame.cells[row * grid.columns + column];
            for (const std::size_t stop = std::min(count, i + firstPixelOf(column + 1, grid.columns, grid.width) - x);
                 i < stop; ++i) {
                if (const ImagePixel pixel = judge.judge(reference.at(i), candidate.at(i), tally);
                    judge.isWorse(pixel, cell)) {
                    cell = pixel;
                    cell.index = first + i;
                }
            }
        }
        next += count;
        progress.advance(count);
    }
    return tally;
}

}  // namespace

std::vector<ImageLayer> layersOf(const ImagePair& images, std::size_t sample) {
    const std::size_t channels = images.layoutOf(sample).channels;
    std::vector<ImageLayer> layers = {ImageLayer::Channel};
    if (channels > 1) {
        layers.push_back(ImageLayer::AllChannels);
    }
    if (channels == 3) {
        layers.push_back(ImageLayer::Rgb);
    }
    if (channels > 1 || images.rule != DecisionRule::None) {
        layers.push_back(ImageLayer::Mask);
    }
    return layers;
}

bool showsOneChannel(const ImagePair& images, ImageLayer layer) {
    return layer == ImageLayer::Channel || (layer == ImageLayer::Mask && (images.rule == DecisionRule::Equality ||
                                                                          images.rule == DecisionRule::Threshold));
}

ImageGrid ImageGrid::within(std::size_t mostColumns, std::size_t mostRows) const {
    const auto cellsFor = [](std::size_t pixels, std::size_t most) {
        return std::clamp<std::size_t>(std::min(pixels, most), 1, largestPictureSide);
    };
    return {left, top, width, height, cellsFor(width, mostColumns), cellsFor(height, mostRows)};
}

std::optional<std::size_t> ImageGrid::cellAt(std::size_t row, std::size_t column) const {
    if (row < top || row >= top + height || column < left || column >= left + width) {
        return std::nullopt;
    }
    return (row - top) * rows / height * columns + (column - left) * columns / width;
}

ImageGrid wholeImage(const ImageLayout& layout, std::size_t mostColumns, std::size_t mostRows) {
    return ImageGrid{0, 0, layout.width, layout.height}.within(mostColumns, mostRows);
}

void PixelTally::merge(const PixelTally& later) {
    overLimit += later.overLimit;
    nonFinite += later.nonFinite;
    changedChannel = later.changed > 0 ? later.changedChannel : changedChannel;
    changed += later.changed;
    ties += later.ties;
    largestError = std::max(largestError, later.largestError);
    reference.merge(later.reference);
    candidate.merge(later.candidate);
}

ImageFrame readFrame(const ImagePair& images, const ImageChoice& choice, const ImageGrid& grid, const Job& job) {
    ImageFrame frame{choice, grid, std::vector<ImagePixel>(grid.columns * grid.rows)};
    const std::size_t bands = std::min({grid.rows, grid.width * grid.height / blockValues + 1, 2 * threadCount()});
    Progress progress(job, msg("Reading the image"), grid.width * grid.height);
    reduceInOrder<PixelTally>(
        bands,
        [&](std::size_t band) {
            return readCellRows(images, frame, band * grid.rows / bands, (band + 1) * grid.rows / bands, progress);
        },
        [&](const PixelTally& part) { frame.tally.merge(part); });
    const PixelJudge judge(images, choice);
    for (std::size_t cell = 1; cell < frame.cells.size(); ++cell) {
        frame.worstCell = judge.isWorse(frame.cells[cell], frame.cells[frame.worstCell]) ? cell : frame.worstCell;
    }
    return frame;
}

void requireUnchanged(const ImagePair& images) {
    std::ranges::for_each(images.inputs, &Input::requireUnchanged);
}

}  // namespace npuwb
