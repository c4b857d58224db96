#include "core/dumps/compare/tensor_details.h"

#include "core/accuracy/images/worst_images.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

TensorDetails detailsOf(const Shape& shape, const Values& npu) {
    const TensorPair pair{Tensor::fromValues(shape, Values(npu.size(), 1)), Tensor::fromValues(shape, npu)};
    return {pair, true, measure(pair)};
}

TEST(TensorDetails, LeadsWithWhatIsNotFinite) {
    const TensorDetails details = detailsOf({2, 2, 3}, {1, 2, 1, 1, 1, nan, 1, -4, 1, 1.5, 1, 9});
    const ImagePair images = tensorImages(details);
    EXPECT_EQ(images.sampleCount(), 2);
    EXPECT_EQ(images.layoutOf(0), (ImageLayout{2, 3}));
    EXPECT_EQ(openingChoice(images).sample, 0);
    EXPECT_EQ(worstElementsTable(details).rows.at(0).at(0).display(), "[0, 1, 2]");
    EXPECT_EQ(worstElementsTable(details).rows.at(1).at(0).display(), "[1, 1, 2]");
    EXPECT_EQ(differenceOf(details).at(7), -5);
}

TEST(TensorDetails, AMatrixAListAndAScalarAreOneImageEach) {
    for (const Shape& shape : {Shape{20, 1, 1, 50}, Shape{1000}, Shape{}}) {
        Values values(elementCount(shape), 1);
        values.back() = 3;
        const Blocks blocks = worstImages(tensorImages(detailsOf(shape, values)), 5);
        ASSERT_EQ(blocks.size(), 1);
        const Picture difference = std::get<ChartRow>(blocks[0]).charts.at(2).picture.value();
        EXPECT_EQ(difference.markedCell, difference.shades.size() - 1);
        EXPECT_EQ(difference.aspect, 0);
    }
}

TEST(TensorDetails, TheHistogramCountsEveryElement) {
    const ChartSeries series = tensorHistogram(detailsOf({5}, {1, 1, 1.5, 1e30, inf})).histogram->series.at(0);
    EXPECT_EQ(series.countBefore, 2);
    EXPECT_EQ(series.countAfter, 1);
    EXPECT_EQ(series.counts.front() + series.counts.back(), 2);
}

}  // namespace
}  // namespace npuwb::test
