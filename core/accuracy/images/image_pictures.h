#pragma once

#include "core/accuracy/images/image_frame.h"
#include "core/report/chart_data.h"

namespace npuwb {

/// Reference, candidate and difference; only the candidate where there is no reference. The scales come from `whole`,
/// the tally of the whole image, so that zooming changes no colour.
std::vector<ChartData> picturesOf(const ImagePair& images, const ImageFrame& frame, const PixelTally& whole);

}  // namespace npuwb
