#include "core/accuracy/images/image_words.h"

#include "core/base/number_format.h"

namespace npuwb {
namespace {

Message joinedByDots(const std::vector<Message>& parts) {
    return joinMessages(parts, " · ");
}

Message fromTo(const Message& reference, const Message& candidate, const ImagePair& images) {
    return images.hasReference ? joinMessages({reference, candidate}, " → ") : candidate;
}

Message pixelValueText(double value) {
    return Message::verbatim(formatNumber(value, NumberStyle::Value));
}

Message describeValues(const ImagePair& images, const ImageFrame& frame, const ImagePixel& pixel) {
    const bool hasLimit = images.hasReference && images.tolerance > 0 && pixel.error > 0 && std::isfinite(pixel.error);
    return joinedByDots({showsOneChannel(images, frame.choice.layer) ? Message() : channelName(images, pixel.channel),
                         fromTo(pixelValueText(pixel.reference), pixelValueText(pixel.candidate), images),
                         hasLimit ? msg("{} × the limit", pixel.error / images.tolerance) : Message()});
}

}  // namespace

Message layerName(const ImagePair& images, ImageLayer layer) {
    switch (layer) {
    case ImageLayer::Channel: return msg("Values");
    case ImageLayer::AllChannels: return msg("All channels");
    case ImageLayer::Rgb: return Message::verbatim("RGB");
    default: break;
    }
    return images.rule == DecisionRule::Equality    ? msg("Mask of ids")
           : images.rule == DecisionRule::Threshold ? msg("Mask over {}", pixelValueText(images.threshold))
                                                    : msg("Argmax mask");
}

Message channelName(const ImagePair& images, std::size_t channel) {
    return images.channelNames ? Message::verbatim(images.channelLabel(channel)) : msg("Channel {}", channel);
}

Message className(const ImagePair& images, double id) {
    if (!std::isfinite(id) || images.rule == DecisionRule::Equality) {
        return pixelValueText(id);
    }
    if (images.rule == DecisionRule::Threshold) {
        return Message::verbatim((id > 0 ? "> " : "≤ ") + formatNumber(images.threshold, NumberStyle::Value));
    }
    return Message::verbatim(images.channelLabel(static_cast<std::size_t>(id)));
}

Message describeChoice(const ImagePair& images, const ImageChoice& choice) {
    const bool namesChannel = showsOneChannel(images, choice.layer) && images.layoutOf(choice.sample).channels > 1;
    return joinedByDots({images.runOf(choice.sample).sampleAxes.empty() && images.runOf(choice.sample).name.empty()
                             ? Message()
                             : images.sampleName(choice.sample),
                         choice.layer == ImageLayer::Channel ? Message() : layerName(images, choice.layer),
                         namesChannel ? channelName(images, choice.channel) : Message()});
}

Message describeGrid(const ImagePair& images, const ImageFrame& frame) {
    const ImageGrid& grid = frame.grid;
    if (grid.width * grid.height == images.layoutOf(frame.choice.sample).pixels()) {
        return msg("{} rows × {} columns", formatCount(grid.height), formatCount(grid.width));
    }
    return msg("Rows {} to {}, columns {} to {}", grid.top, grid.top + grid.height - 1, grid.left,
               grid.left + grid.width - 1);
}

Message describeFaults(const ImagePair& images, const ImageFrame& frame) {
    const PixelTally& tally = frame.tally;
    const Message nonFinite = tally.nonFinite > 0 ? msg("{} with NaN/Inf", formatCount(tally.nonFinite)) : Message();
    const std::string all = formatCount(frame.grid.width * frame.grid.height);
    if (!images.hasReference) {
        return nonFinite;
    }
    if (frame.choice.layer == ImageLayer::Mask) {
        return joinedByDots(
            {msg("{} of {} changed", formatCount(tally.changed), all), nonFinite,
             tally.ties > 0 ? plural(tally.ties, "{} tie", "{} ties", formatCount(tally.ties)) : Message()});
    }
    if (tally.nonFinite == 0 && tally.largestError == 0) {
        return msg("No value differs");
    }
    return joinedByDots({tally.overLimit > 0 || tally.nonFinite == 0
                             ? msg("{} of {} over the limit", formatCount(tally.overLimit), all)
                             : Message(),
                         nonFinite});
}

Message describeCell(const ImagePair& images, const ImageFrame& frame, std::size_t cell) {
    const ImagePixel& pixel = frame.cells.at(cell);
    const std::size_t width = images.layoutOf(frame.choice.sample).width;
    std::vector<Message> parts = {msg("Row {}, column {}", pixel.index / width, pixel.index % width)};
    if (frame.choice.layer == ImageLayer::Mask && !showsOneChannel(images, ImageLayer::Mask)) {
        parts.push_back(msg("Class {}", fromTo(className(images, pixel.shownReference[0]),
                                               className(images, pixel.shownCandidate[0]), images)));
    }
    if (pixel.change == PixelChange::Tie) {
        parts.push_back(msg("tie"));
    }
    parts.push_back(describeValues(images, frame, pixel));
    if (frame.choice.layer == ImageLayer::Rgb) {
        const auto colourText = [](const std::array<float, 3>& colour) {
            return joinMessages({toArgument(colour[0]), toArgument(colour[1]), toArgument(colour[2])}, ", ");
        };
        parts.push_back(
            joinMessages({layerName(images, ImageLayer::Rgb),
                          fromTo(colourText(pixel.shownReference), colourText(pixel.shownCandidate), images)}));
    }
    return joinedByDots(parts);
}

}  // namespace npuwb
