#include "core/accuracy/images/worst_images.h"

#include <set>

#include "core/accuracy/images/image_pictures.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

/// How many values of each side may be read to rank the samples: about a tenth of a second of work.
constexpr std::size_t valuesToRank = std::size_t{1} << 24;
/// Reading a small sample costs as much as this many values.
constexpr std::size_t leastCostOfSample = 1024;
constexpr std::size_t cellsOnPaper = 256;

std::vector<std::size_t> samplesToRank(const ImagePair& images, std::size_t least) {
    const auto costOf = [&](std::size_t sample) {
        return std::max(images.layoutOf(sample).count(), leastCostOfSample);
    };
    std::set<std::size_t> samples;
    if (std::max(images.tensors.count(), images.sampleCount() * leastCostOfSample) <= valuesToRank) {
        for (std::size_t sample = 0; sample < images.sampleCount(); ++sample) {
            samples.insert(samples.end(), sample);
        }
    }
    for (std::size_t cost = 0; const std::size_t element : images.suspects) {
        const std::size_t sample = images.placeOf(element).sample;
        if ((samples.size() < least || cost + costOf(sample) <= valuesToRank) && samples.insert(sample).second) {
            cost += costOf(sample);
        }
    }
    return {samples.begin(), samples.end()};
}

struct RankedSample {
    ImageChoice choice;
    PixelTally tally;

    auto severity() const { return std::tuple(tally.nonFinite, tally.changed, tally.largestError, tally.overLimit); }
};

RankedSample rankSample(const ImagePair& images, std::size_t sample, const Job& job) {
    const ImageFrame frame =
        readFrame(images, {sample, ImageLayer::AllChannels}, wholeImage(images.layoutOf(sample), 1, 64), job);
    const PixelTally& tally = frame.tally;
    if (tally.changed > 0 && (tally.nonFinite == 0 || !showsOneChannel(images, ImageLayer::Mask))) {
        return {{sample, ImageLayer::Mask, tally.changedChannel}, tally};
    }
    // A mask would hide errors that leave the classes as they are.
    const bool hidesErrors = images.rule == DecisionRule::Largest;
    return {choiceFor(images, {.sample = sample, .channel = frame.cells[frame.worstCell].channel},
                      hidesErrors ? std::optional(ImageLayer::Channel) : std::nullopt),
            tally};
}

}  // namespace

std::vector<ImageChoice> worstSamples(const ImagePair& images, std::size_t most, const Job& job) {
    const std::vector<std::size_t> samples = samplesToRank(images, most);
    std::vector<RankedSample> ranked(samples.size());
    Progress progress(job, msg("Finding the worst sample"), samples.size());
    parallelFor(samples.size(), [&](std::size_t i) {
        ranked[i] = rankSample(images, samples[i], job.silent());
        progress.advance(1);
    });
    std::ranges::stable_sort(ranked, std::greater(), &RankedSample::severity);
    std::vector<ImageChoice> worst;
    for (const RankedSample& sample : ranked) {
        if (worst.size() < most && sample.severity() > RankedSample().severity()) {
            worst.push_back(sample.choice);
        }
    }
    return worst;
}

ImageChoice openingChoice(const ImagePair& images, const Job& job) {
    const std::vector<ImageChoice> worst = worstSamples(images, 1, job);
    return worst.empty() ? choiceFor(images, {}) : worst.front();
}

ImageChoice choiceFor(const ImagePair& images, const ImagePlace& place, std::optional<ImageLayer> layer) {
    const std::size_t channels = images.layoutOf(place.sample).channels;
    if (!layer || !isAmong(*layer, layersOf(images, place.sample))) {
        layer = images.rule == DecisionRule::Largest || images.rule == DecisionRule::Equality ? ImageLayer::Mask
                : channels == 3 && images.rule == DecisionRule::None                          ? ImageLayer::Rgb
                                                                                              : ImageLayer::Channel;
    }
    return {place.sample, *layer, std::min(place.channel, channels - 1)};
}

Blocks worstImages(const ImagePair& images, std::size_t most, const Job& job) {
    Blocks blocks;
    for (const ImageChoice& choice : worstSamples(images, most, job)) {
        const ImageFrame frame =
            readFrame(images, choice, wholeImage(images.layoutOf(choice.sample), cellsOnPaper, cellsOnPaper), job);
        blocks.emplace_back(ChartRow{picturesOf(images, frame, frame.tally)});
    }
    requireUnchanged(images);
    return blocks;
}

}  // namespace npuwb
