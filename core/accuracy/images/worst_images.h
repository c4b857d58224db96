#pragma once

#include "core/accuracy/images/image_frame.h"
#include "core/report/document.h"

namespace npuwb {

/// Up to `most` samples that differ, each in the layer that shows its fault best. They are ranked by NaN and Inf, then
/// by changed decisions, then by their largest error. Of a large tensor, only the samples of its suspects are read.
std::vector<ImageChoice> worstSamples(const ImagePair& images, std::size_t most, const Job& job = {});

/// The worst sample, or the first if none differs.
ImageChoice openingChoice(const ImagePair& images, const Job& job = {});

/// The view that shows a given place. `layer` is kept if it can show that place.
ImageChoice choiceFor(const ImagePair& images, const ImagePlace& place, std::optional<ImageLayer> layer = {});

/// A `ChartRow` of pictures for each of `worstSamples`. Throws `Error` if a file has changed or cannot be read.
Blocks worstImages(const ImagePair& images, std::size_t most, const Job& job = {});

}  // namespace npuwb
