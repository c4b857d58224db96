#include "core/accuracy/images/image_pair.h"

#include "core/tensor/views.h"

namespace npuwb {

void ImagePair::addRun(const Shape& shape, const ImageAxes& axes, std::string name) {
    const std::size_t inPixel = strideOf(shape, axes.width);
    const bool hasChannelsFirst = inPixel == 1 && axes.channel && *axes.channel + 1 == axes.height;
    const std::size_t firstAxis = axes.height - (hasChannelsFirst ? 1 : 0);
    const std::size_t samples = sampleCount();
    runs.push_back(
        {std::move(name),
         runs.empty() ? 0 : firstElementOf(samples),
         samples,
         {shape.begin(), shape.begin() + static_cast<std::ptrdiff_t>(firstAxis)},
         {shape[axes.height], shape[axes.width], hasChannelsFirst ? shape[firstAxis] : inPixel, hasChannelsFirst}});
}

void ImagePair::addSuspects(const Metrics& metrics) {
    for (const std::vector<Element>* elements : {&metrics.firstNonFiniteMismatches, &metrics.worst}) {
        std::ranges::transform(*elements, std::back_inserter(suspects), &Element::index);
    }
}

std::size_t ImagePair::sampleCount() const {
    return runs.empty() ? 0 : runs.back().firstSample + elementCount(runs.back().sampleAxes);
}

const ImageRun& ImagePair::runOf(std::size_t sample) const {
    return *std::prev(std::ranges::upper_bound(runs, sample, {}, &ImageRun::firstSample));
}

std::size_t ImagePair::firstElementOf(std::size_t sample) const {
    const ImageRun& run = runOf(sample);
    return run.firstElement + (sample - run.firstSample) * run.layout.count();
}

ImagePlace ImagePair::placeOf(std::size_t element) const {
    const ImageRun& run = *std::prev(std::ranges::upper_bound(runs, element, {}, &ImageRun::firstElement));
    const ImageLayout& layout = run.layout;
    const std::size_t within = (element - run.firstElement) % layout.count();
    const std::size_t pixel = layout.hasChannelsFirst ? within % layout.pixels() : within / layout.channels;
    return {run.firstSample + (element - run.firstElement) / layout.count(), pixel / layout.width, pixel % layout.width,
            layout.hasChannelsFirst ? within / layout.pixels() : within % layout.channels};
}

double ImagePair::aspectOf(std::size_t sample) const {
    constexpr double thinnest = 8;
    const ImageLayout& layout = layoutOf(sample);
    const double aspect = static_cast<double>(layout.width) / static_cast<double>(layout.height);
    return isMatrix || aspect > thinnest || aspect < 1 / thinnest ? 0 : aspect;
}

Message ImagePair::sampleName(std::size_t sample) const {
    if (sampleNames) {
        return Message::verbatim((*sampleNames)[sample]);
    }
    const ImageRun& run = runOf(sample);
    const std::size_t number = sample - run.firstSample;
    const std::string index = formatIndex(unravel(number, run.sampleAxes));
    if (!run.name.empty()) {
        return Message::verbatim(elementCount(run.sampleAxes) == 1 ? run.name : run.name + " " + index);
    }
    return msg("Sample {}", squeezed(run.sampleAxes).size() > 1 ? index : std::to_string(number));
}

std::string ImagePair::channelLabel(std::size_t channel) const {
    return channelNames && channel < channelNames->size() ? (*channelNames)[channel] : std::to_string(channel);
}

std::optional<ImageAxes> guessImageAxes(const Shape& shape) {
    const std::size_t extra = shape.size() - std::min<std::size_t>(shape.size(), 4);
    const Tensor unread({shape.begin() + static_cast<std::ptrdiff_t>(extra), shape.end()}, DType::Float64, {});
    std::optional<ImageAxes> axes = natureAs(OutputKind::Values, {}, unread)->image;
    if (axes && extra > 0) {
        axes = {axes->height + extra, axes->width + extra, *axes->channel + extra};
    }
    return axes;
}

ImagePair asImages(const TensorPair& tensors, const std::optional<ImageAxes>& axes) {
    ImagePair images{.tensors = tensors, .isMatrix = !axes};
    Shape shape = axes ? tensors.shape() : squeezed(tensors.shape());
    while (shape.size() < 2) {
        shape.insert(shape.begin(), 1);
    }
    if (tensors.count() > 0) {
        images.addRun(shape, axes.value_or(ImageAxes{shape.size() - 2, shape.size() - 1}));
    }
    return images;
}

}  // namespace npuwb
