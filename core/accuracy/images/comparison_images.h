#pragma once

#include "core/accuracy/compare_result.h"
#include "core/accuracy/images/image_pair.h"

namespace npuwb {

/// Whether the output has spatial axes, as a picture or a mask has. Reads no values.
bool hasImages(const Comparison& comparison);

/// An output without spatial axes gives matrices. Reads no values.
ImagePair imagesOf(const Comparison& comparison);

}  // namespace npuwb
