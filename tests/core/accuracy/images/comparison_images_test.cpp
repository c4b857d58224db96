#include "core/accuracy/images/comparison_images.h"

#include <filesystem>

#include "core/accuracy/images/image_words.h"
#include "core/accuracy/images/worst_images.h"
#include "tests/core/accuracy/comparing.h"

namespace npuwb::test {
namespace {

class ComparisonImages : public Compare {
protected:
    Comparison compared(const Shape& shape, const Values& reference, const Values& candidate) {
        return first(requestFor(npyBytes(shape, reference), npyBytes(shape, candidate)));
    }

    static Values idsFor(const Shape& shape) {
        return mapped(uniformValues(elementCount(shape), 0, 5), [](double value) { return std::floor(value); });
    }

    /// Rows of `classes` that sum to 1.
    static Values scoresFor(const Shape& shape, std::size_t classes) {
        const Values winners = uniformValues(elementCount(shape) / classes, 0, static_cast<double>(classes));
        Values scores(elementCount(shape), 0.25 / static_cast<double>(classes));
        for (std::size_t row = 0; row < winners.size(); ++row) {
            scores[row * classes + static_cast<std::size_t>(winners[row])] += 0.75;
        }
        return scores;
    }

    static PixelTally tallyOf(const ImagePair& images, const ImageChoice& choice) {
        return readFrame(images, choice, wholeImage(images.layoutOf(choice.sample), 4, 4)).tally;
    }
};

TEST_F(ComparisonImages, FindsTheSpatialAxesOfEachUsualShape) {
    enum Content { Floats, Ids, Scores };
    const auto layoutFor = [this](const Shape& shape, Content content) {
        const Values values = content == Ids      ? idsFor(shape)
                              : content == Scores ? scoresFor(shape, shape.back())
                                                  : uniformValues(elementCount(shape), -3, 3);
        const Comparison comparison = compared(shape, values, values);
        const ImagePair images = imagesOf(comparison);
        const ImageLayout& layout = images.layoutOf(0);
        return hasImages(comparison) ? Shape{images.sampleCount(), layout.height, layout.width, layout.channels}
                                     : Shape();
    };
    EXPECT_THAT(layoutFor({2, 8, 12, 3}, Floats), ElementsAre(2, 8, 12, 3));
    EXPECT_THAT(layoutFor({2, 3, 8, 12}, Floats), ElementsAre(2, 8, 12, 3));
    EXPECT_THAT(layoutFor({8, 12, 3}, Floats), ElementsAre(1, 8, 12, 3));
    EXPECT_THAT(layoutFor({2, 16, 16}, Floats), ElementsAre(2, 16, 16, 1));
    EXPECT_THAT(layoutFor({2, 3, 8, 12, 4}, Floats), ElementsAre(6, 8, 12, 4));
    EXPECT_THAT(layoutFor({2, 16, 24}, Ids), ElementsAre(2, 16, 24, 1));
    EXPECT_THAT(layoutFor({32, 48}, Ids), ElementsAre(1, 32, 48, 1));
    EXPECT_THAT(layoutFor({64, 80, 5}, Scores), ElementsAre(1, 64, 80, 5));
    EXPECT_THAT(layoutFor({40, 50}, Scores), IsEmpty());
    EXPECT_THAT(layoutFor({2, 16, 16}, Scores), IsEmpty());
    EXPECT_THAT(layoutFor({2, 16, 24}, Floats), IsEmpty());
    EXPECT_THAT(layoutFor({100}, Ids), IsEmpty());
}

TEST_F(ComparisonImages, ARawFileTakesItsImagesFromTheOtherSide) {
    const Values values = uniformValues(3 * 8 * 8, -2, 2);
    Values wrong = values;
    wrong[2 * 64 + 5] += 1;
    const Comparison comparison =
        first(requestFor(npyBytes("<f4", "(3, 8, 8, 1)", rawBytes<float>(values)), rawBytes<float>(wrong), "npu.bin"));
    ASSERT_TRUE(hasImages(comparison));
    EXPECT_EQ(openingChoice(imagesOf(comparison)), (ImageChoice{2, ImageLayer::Channel, 0}));
}

TEST_F(ComparisonImages, TheWorstMaskIsTheOneWithTheMostChangedPixels) {
    const Shape shape = {4, 16, 24};
    const Values ids = idsFor(shape);
    Values wrong = ids;
    wrong[3] += 50;
    for (std::size_t row = 0; row < 16; ++row) {
        wrong[(2 * 16 + row) * 24 + 23] += 1;
    }
    const ImagePair images = imagesOf(compared(shape, ids, wrong));
    EXPECT_THAT(worstSamples(images, 5),
                ElementsAre(ImageChoice{2, ImageLayer::Mask}, ImageChoice{0, ImageLayer::Mask}));
    EXPECT_EQ(std::get<ChartRow>(worstImages(images, 1).at(0)).charts.at(2).title.text(), "Changed pixels: 16");
    EXPECT_THAT(worstImages(imagesOf(compared(shape, ids, ids)), 5), IsEmpty());
}

TEST_F(ComparisonImages, AnArgmaxMaskCountsChangesAndTiesAsTheVerdictDoes) {
    const Shape shape = {1, 8, 8, 4};
    Values scores = scoresFor(shape, 4);
    Values wrong = scores;
    const auto set = [](Values& values, std::ptrdiff_t pixel, const Values& row) {
        std::ranges::copy(row, values.begin() + 4 * pixel);
    };
    set(scores, 1, {0.5000001, 0.4999999, 0, 0});
    set(wrong, 1, {0.4999999, 0.5000001, 0, 0});
    set(scores, 9, {0.1, 0.1, 0.7, 0.1});
    set(wrong, 9, {0.1, 0.1, 0.2, 0.6});
    set(wrong, 20, {0.1, nan, 0.2, 0.6});
    const Comparison comparison = compared(shape, scores, wrong);
    const ImagePair images = imagesOf(comparison);
    const ImageChoice choice = openingChoice(images);
    EXPECT_EQ(choice.layer, ImageLayer::Mask);
    const PixelTally tally = tallyOf(images, choice);
    EXPECT_THAT((Shape{tally.changed, tally.ties, tally.nonFinite}), ElementsAre(2, 1, 1));
    EXPECT_EQ(tally.changed, comparison.judgement.decisions->changed);
    EXPECT_EQ(tally.ties, comparison.judgement.decisions->ties);
    EXPECT_THAT(describeCell(images, readFrame(images, choice, {1, 1}), 0).text(),
                HasSubstr("Row 1, column 1 · Class 2 → 3"));
}

TEST_F(ComparisonImages, AnErrorThatChangesNoClassOpensOnItsChannel) {
    const Shape shape = {2, 8, 8, 4};
    const Values scores = scoresFor(shape, 4);
    Values wrong = scores;
    wrong[256 + 4 * 5 + 2] += 0.05;
    EXPECT_EQ(openingChoice(imagesOf(compared(shape, scores, wrong))), (ImageChoice{1, ImageLayer::Channel, 2}));
}

TEST_F(ComparisonImages, EachFileOfAFolderIsAnImageOfItsOwnSize) {
    for (const auto& [name, height] : {std::pair<std::string, std::size_t>("cat", 40), {"dog", 32}, {"owl", 48}}) {
        const Shape shape = {height, 36};
        Values ids = idsFor(shape);
        scratch.write("cpu/" + name + ".npy", npyBytes(shape, ids));
        ids.back() += name == "dog" ? 1 : 0;
        scratch.write("npu/" + name + ".npy", npyBytes(shape, ids));
    }
    const Comparison comparison = first(folders());
    ASSERT_TRUE(hasImages(comparison));
    const ImagePair images = imagesOf(comparison);
    EXPECT_EQ(images.sampleCount(), 3);
    EXPECT_THAT(images.sampleName(openingChoice(images).sample).text(), HasSubstr("dog"));
    EXPECT_EQ(images.placeOf(comparison.metrics().worst.at(0).index), (ImagePlace{1, 31, 35}));
    EXPECT_EQ(tallyOf(images, {1, ImageLayer::Mask}).changed, 1);
    EXPECT_EQ(images.layoutOf(2).height, 48);
}

TEST_F(ComparisonImages, AFileThatChangedMeanwhileIsAnError) {
    const Shape shape = {2, 16, 16};
    const Values values = uniformValues(512, -2, 2);
    ImagePair images = imagesOf(compared(shape, values, withNoise(values, 0.1)));
    scratch.write("cpu", npyBytes(shape, withNoise(values, 1)) + " ");
    EXPECT_THAT(errorOf([&] { worstImages(images, 1); }), HasSubstr("changed after it was opened"));
    images = imagesOf(compared(shape, values, withNoise(values, 0.1)));
    std::filesystem::resize_file(scratch.path("npu"), 200);
    EXPECT_THAT(errorOf([&] { worstImages(images, 1); }), HasSubstr("truncated"));
}

}  // namespace
}  // namespace npuwb::test
