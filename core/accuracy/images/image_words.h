#pragma once

#include "core/accuracy/images/image_frame.h"

namespace npuwb {

Message layerName(const ImagePair& images, ImageLayer layer);
Message channelName(const ImagePair& images, std::size_t channel);
/// For a value that a mask shows.
Message className(const ImagePair& images, double id);

/// "Sample 3 · Channel 2".
Message describeChoice(const ImagePair& images, const ImageChoice& choice);
/// Its size, or which part of the image it is.
Message describeGrid(const ImagePair& images, const ImageFrame& frame);
/// "128 pixels changed · 3 ties".
Message describeFaults(const ImagePair& images, const ImageFrame& frame);
/// The place and the values of the cell's worst pixel.
Message describeCell(const ImagePair& images, const ImageFrame& frame, std::size_t cell);

}  // namespace npuwb
