#include "core/accuracy/report/sample_pictures.h"

#include "core/accuracy/images/comparison_images.h"
#include "core/accuracy/images/worst_images.h"
#include "core/accuracy/samples/sample_scores.h"

namespace npuwb {

Blocks worstSamplePictures(const CompareResult& result, const Comparison& comparison, std::size_t most,
                           const Job& job) {
    if (hasImages(comparison)) {
        return worstImages(imagesOf(comparison), most, job);
    }
    const Samples samples(comparison);
    Blocks blocks;
    for (const std::size_t element : elementsOfWorstSamples(comparison, samples, most)) {
        job.throwIfCancelled();
        blocks.push_back(sampleScores(result, comparison, samples, {samples.placeOf(element).sample, element}));
    }
    return blocks;
}

}  // namespace npuwb
