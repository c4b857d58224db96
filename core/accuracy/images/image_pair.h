#pragma once

#include "core/accuracy/metrics/flips.h"
#include "core/accuracy/metrics/metrics.h"
#include "core/accuracy/metrics/output_kind.h"
#include "core/accuracy/pairing/input.h"

namespace npuwb {

/// The memory layout of one sample.
struct ImageLayout {
    std::size_t height = 1;
    std::size_t width = 1;
    std::size_t channels = 1;
    bool hasChannelsFirst = false;

    bool operator==(const ImageLayout&) const = default;

    std::size_t pixels() const { return height * width; }
    std::size_t count() const { return pixels() * channels; }
};

/// Neighbouring samples of one size: those of a tensor, or of one file of a folder.
struct ImageRun {
    /// Empty, unless it is a file of a folder.
    std::string name;
    std::size_t firstElement = 0;
    std::size_t firstSample = 0;
    /// The axes before those of the image.
    Shape sampleAxes;
    ImageLayout layout;

    bool operator==(const ImageRun&) const = default;
};

struct ImagePlace {
    std::size_t sample = 0;
    std::size_t row = 0;
    std::size_t column = 0;
    std::size_t channel = 0;

    bool operator==(const ImagePlace&) const = default;
};

/// Two tensors seen as a list of images, with the limits that they are judged by. It holds no values.
struct ImagePair {
    TensorPair tensors;
    std::vector<ImageRun> runs;
    /// Its axes are not spatial, so its pixels need not be square.
    bool isMatrix = false;
    /// Without a reference, that side is all zero and is not shown.
    bool hasReference = true;
    Message candidateTitle = msg("Candidate");
    /// Each may be null.
    Texts sampleNames;
    Texts channelNames;

    /// An element's limit is `tolerance * max(floor, |reference|)`.
    double tolerance = 0;
    double floor = 1;
    /// `Largest` runs along the channels. Never `Neighbour`.
    DecisionRule rule = DecisionRule::None;
    double threshold = 0.5;
    bool isProbability = false;
    TieRule tieRule;

    /// Elements that are known to be wrong, worst first. They show where to look in a large tensor.
    std::vector<std::size_t> suspects;
    /// Reading fails if one of these has changed.
    std::vector<InputPointer> inputs;
    /// The same for all candidates of one output of one reference. Empty if there can be no other.
    std::string referenceId;

    /// Appends the samples of one tensor or file.
    void addRun(const Shape& shape, const ImageAxes& axes, std::string name = {});
    /// Adds the elements that are NaN or infinite on one side, then the largest errors.
    void addSuspects(const Metrics& metrics);

    std::size_t sampleCount() const;
    const ImageLayout& layoutOf(std::size_t sample) const { return runOf(sample).layout; }
    std::size_t firstElementOf(std::size_t sample) const;
    ImagePlace placeOf(std::size_t element) const;
    /// Width over height; 0 for an image that may fill whatever room there is.
    double aspectOf(std::size_t sample) const;
    Message sampleName(std::size_t sample) const;
    /// The name, or else the number.
    std::string channelLabel(std::size_t channel) const;

    const ImageRun& runOf(std::size_t sample) const;
};

/// The spatial axes that a shape suggests. Of more than four axes, the last four count.
std::optional<ImageAxes> guessImageAxes(const Shape& shape);

/// Any tensor. Without spatial axes, its last two axes that are longer than 1 are the rows and the columns.
ImagePair asImages(const TensorPair& tensors, const std::optional<ImageAxes>& axes);

}  // namespace npuwb
