#include "core/accuracy/images/comparison_images.h"

#include "core/tensor/views.h"

namespace npuwb {
namespace {

/// A shape counts as a mask, and not as a batch of sequences, if both of its sides are long and of similar length.
std::optional<ImageAxes> maskAxesOf(const Shape& shape, OutputKind kind) {
    const auto isPlane = [&](std::size_t height, std::size_t shortest) {
        const auto [shorter, longer] = std::minmax(shape[height], shape[height + 1]);
        return shorter >= shortest && longer <= 4 * shorter;
    };
    if (kind == OutputKind::Ids && shape.size() >= 2 && isPlane(shape.size() - 2, shape.size() == 2 ? 32 : 16)) {
        return ImageAxes{shape.size() - 2, shape.size() - 1};
    }
    const bool isScoreMap = kind == OutputKind::Classes && shape.size() == 3 && isPlane(0, 64) && shape[2] <= 256;
    return isScoreMap ? std::optional(ImageAxes{0, 1, 2}) : std::nullopt;
}

/// For the whole output, or for one file of its folder, which may have no batch axis.
std::optional<ImageAxes> spatialAxesOf(const Shape& shape, const Comparison& comparison) {
    const OutputNature& nature = comparison.nature();
    const std::size_t missing = comparison.tensors().shape().size() - shape.size();
    if (const std::optional<ImageAxes>& whole = nature.image;
        whole && missing <= std::min(whole->height, whole->channel.value_or(SIZE_MAX))) {
        return ImageAxes{whole->height - missing, whole->width - missing,
                         whole->channel ? std::optional(*whole->channel - missing) : std::nullopt};
    }
    const std::optional<ImageAxes> guess = guessImageAxes(shape);
    return guess ? guess : maskAxesOf(shape, nature.kind);
}

bool channelsAreClasses(const ImagePair& images, const Comparison& comparison) {
    const std::optional<std::size_t> axis = comparison.nature().classAxis;
    const Shape& shape = comparison.tensors().shape();
    return axis && std::ranges::all_of(images.runs, [&](const ImageRun& run) {
               return run.layout.channels == shape[*axis] &&
                      strideOf(shape, *axis) == (run.layout.hasChannelsFirst ? run.layout.pixels() : 1);
           });
}

/// Only the tensors and their runs. The files of a folder may hold images of different sizes.
ImagePair arrangedImages(const Comparison& comparison) {
    ImagePair images{.tensors = comparison.tensors()};
    for (const Segment& file : comparison.aligned().segments) {
        const std::optional<ImageAxes> axes = spatialAxesOf(file.shape, comparison);
        if (!axes || elementCount(file.shape) == 0) {
            images.runs.clear();
            break;
        }
        images.addRun(file.shape, *axes, file.name);
    }
    if (!images.runs.empty()) {
        return images;
    }
    // Stacked batches of rows are not an image, however many rows there are.
    return asImages(images.tensors, comparison.aligned().segments.empty()
                                        ? spatialAxesOf(images.tensors.shape(), comparison)
                                        : comparison.nature().image);
}

void addDecisionRule(ImagePair& images, const Comparison& comparison) {
    const OutputNature& nature = comparison.nature();
    const bool applies = nature.rule == DecisionRule::Threshold || comparison.mustBeEqual() ||
                         (nature.rule == DecisionRule::Largest && channelsAreClasses(images, comparison));
    images.rule = applies ? nature.rule : DecisionRule::None;
    images.threshold = nature.threshold;
    images.isProbability = nature.isProbability;
    if (const std::optional<DecisionCounts>& decisions = comparison.judgement.decisions; applies && decisions) {
        images.tieRule = decisions->tieRule;
        // Put the clearest changed decision first. The largest errors could otherwise use up the whole reading budget.
        std::size_t place = comparison.metrics().firstNonFiniteMismatches.size();
        for (const Flip& flip : decisions->changes) {
            if (!flip.isTie) {
                images.suspects.insert(images.suspects.begin() + static_cast<std::ptrdiff_t>(place), flip.index);
                place = images.suspects.size();
            }
        }
    }
}

}  // namespace

bool hasImages(const Comparison& comparison) {
    const ImagePair images = arrangedImages(comparison);
    return !images.isMatrix && !images.runs.empty() && !comparison.aligned().words &&
           (comparison.nature().kind != OutputKind::Classes || channelsAreClasses(images, comparison));
}

ImagePair imagesOf(const Comparison& comparison) {
    const AlignedPair& aligned = comparison.aligned();
    ImagePair images = arrangedImages(comparison);
    if (images.runs.empty()) {
        return images;
    }
    const ImageRun& run = images.runs.front();
    if (aligned.rowNames && !run.sampleAxes.empty() && aligned.rowNames->size() == images.sampleCount()) {
        images.sampleNames = aligned.rowNames;
    }
    if (aligned.columnNames && !run.layout.hasChannelsFirst && aligned.columnNames->size() == run.layout.channels) {
        images.channelNames = aligned.columnNames;
    }
    images.tolerance = comparison.mustBeEqual() ? 0 : comparison.tolerance;
    images.floor = comparison.metrics().floor;
    images.addSuspects(comparison.metrics());
    // A whole sample can be wrong without containing one of the worst elements.
    if (const WorstSlice& slice = comparison.survey().slices.relative;
        slice.figure > 0 && slice.axis.value_or(0) == 0) {
        images.suspects.push_back(slice.index * (slice.axis ? strideOf(images.tensors.shape(), 0) : 1));
    }
    addDecisionRule(images, comparison);
    images.inputs = {comparison.referenceInput, comparison.input};
    std::erase(images.inputs, nullptr);
    images.referenceId =
        comparison.referenceInput ? comparison.referenceInput->path + '\n' + aligned.referenceKey : std::string();
    return images;
}

}  // namespace npuwb
