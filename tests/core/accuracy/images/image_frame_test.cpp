#include <rapidcheck.h>

#include <atomic>

#include "core/accuracy/images/image_pictures.h"
#include "core/accuracy/images/image_words.h"
#include "core/accuracy/images/worst_images.h"
#include "core/report/document_json.h"
#include "core/report/picture_shades.h"
#include "core/tensor/views.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

ImagePair withLimit(const TensorPair& pair, const ImageAxes& axes) {
    ImagePair images = asImages(pair, axes);
    images.tolerance = 0.01;
    return images;
}

ImagePair imagesWith(const Shape& shape, const ImageAxes& axes, const Values& reference, const Values& candidate) {
    return withLimit({Tensor::fromValues(shape, reference), Tensor::fromValues(shape, candidate)}, axes);
}

std::vector<ChartData> wholePictures(const ImagePair& images, const ImageChoice& choice, std::size_t side = 1024) {
    const ImageFrame frame = readFrame(images, choice, wholeImage(images.layoutOf(choice.sample), side, side));
    return picturesOf(images, frame, frame.tally);
}

TEST(ImageFrames, EachCellIsTheWorstOfItsPixelsInEveryLayout) {
    EXPECT_TRUE(rc::check([] {
        const auto below = [](std::size_t end) { return *rc::gen::inRange<std::size_t>(0, end); };
        const ImageLayout layout{1 + below(12), 1 + below(12), 1 + below(4), below(2) == 0};
        const Shape shape = layout.hasChannelsFirst ? Shape{2, layout.channels, layout.height, layout.width}
                                                    : Shape{2, layout.height, layout.width, layout.channels};
        const Values errors = uniformValues(elementCount(shape), 0, 0.02, static_cast<unsigned>(below(1000)));
        const ImagePair images = imagesWith(shape, layout.hasChannelsFirst ? ImageAxes{2, 3, 1} : ImageAxes{1, 2, 3},
                                            Values(errors.size()), errors);
        const ImageChoice choice{below(2), below(2) == 0 ? ImageLayer::Channel : ImageLayer::AllChannels,
                                 below(layout.channels)};
        ImageGrid grid{below(layout.width), below(layout.height)};
        grid.width = 1 + below(layout.width - grid.left);
        grid.height = 1 + below(layout.height - grid.top);
        grid = grid.within(1 + below(12), 1 + below(12));

        Values expected(grid.columns * grid.rows, -1);
        for (std::size_t element = 0; element < errors.size(); ++element) {
            const Shape at = unravel(element, shape);
            const ImagePlace place = layout.hasChannelsFirst ? ImagePlace{at[0], at[2], at[3], at[1]}
                                                             : ImagePlace{at[0], at[1], at[2], at[3]};
            RC_ASSERT(images.placeOf(element) == place);
            const auto cell = grid.cellAt(place.row, place.column);
            if (cell && place.sample == choice.sample &&
                (choice.layer == ImageLayer::AllChannels || place.channel == choice.channel)) {
                expected[*cell] = std::max(expected[*cell], errors[element]);
            }
        }
        const ImageFrame frame = readFrame(images, choice, grid);
        for (std::size_t cell = 0; cell < expected.size(); ++cell) {
            const ImagePixel& pixel = frame.cells[cell];
            RC_ASSERT(pixel.candidate == expected[cell]);
            RC_ASSERT(grid.cellAt(pixel.index / layout.width, pixel.index % layout.width).value() == cell);
        }
        RC_ASSERT(frame.cells[frame.worstCell].error == std::ranges::max(expected));
    }));
}

TEST(ImageFrames, OfAHugeTensorOnlyTheSuspectSampleIsReadAndInBlocks) {
    const Shape shape = {1'000'000, 300, 300, 3};
    constexpr std::size_t each = 270'000;
    constexpr std::size_t bad = 777'777 * each + each - 1;
    std::atomic<std::size_t> strays = 0;
    const auto side = [&](double fault) {
        return Tensor(shape, DType::Float32, [&strays, fault](std::size_t first, std::span<double> out) {
            strays += first / each != bad / each || first + out.size() > bad + 1 || out.size() > blockValues ? 1 : 0;
            std::ranges::fill(out, 1);
            out.back() += first + out.size() == bad + 1 ? fault : 0;
        });
    };
    ImagePair images = withLimit({side(0), side(5)}, {1, 2, 3});
    images.suspects = {bad};
    const Blocks blocks = worstImages(images, 3);
    EXPECT_EQ(strays, 0);
    ASSERT_EQ(blocks.size(), 1);
    const std::vector<ChartData>& charts = std::get<ChartRow>(blocks[0]).charts;
    EXPECT_EQ(charts.at(0).xTitle.text(), "Sample 777777 · RGB");
    EXPECT_EQ(charts.at(2).xTitle.text(), "1 of 90,000 over the limit");
    EXPECT_GE(charts[2].picture->shades.back(), firstFaultShade);
    EXPECT_EQ(charts[2].picture->markedCell, 256 * 256 - 1);
}

TEST(ImageFrames, AThinStripeSurvivesShrinkingOnBothPictures) {
    Values candidate(400 * 400, 0);
    for (std::size_t row = 0; row < 400; ++row) {
        candidate[row * 400 + 213] = 1;
    }
    const auto charts = wholePictures(imagesWith({400, 400}, {0, 1}, Values(candidate.size()), candidate), {}, 10);
    for (std::size_t cell = 0; cell < 100; ++cell) {
        EXPECT_EQ(charts[1].picture->shades[cell], cell % 10 == 5 ? lastShade : 0);
        EXPECT_EQ(charts[2].picture->shades[cell] >= firstFaultShade, cell % 10 == 5);
    }
    EXPECT_EQ(std::ranges::count(withFaultsWidened(*charts[2].picture, 1, 1), 0), 70);
}

TEST(ImageFrames, BothSidesShareAScaleThatNoWildValueFlattens) {
    const ImagePair images = imagesWith({1, 6}, {0, 1}, {0, 1, 0.5, 0.5, inf, 1}, {0, 1.005, 65504, nan, inf, 1});
    const auto charts = wholePictures(images, {});
    EXPECT_THAT(charts[0].picture->shades, ElementsAre(0, 127, 64, 64, nonFiniteShade, 127));
    EXPECT_THAT(charts[1].picture->shades, ElementsAre(0, 128, lastShade, nonFiniteShade, nonFiniteShade, 127));
    EXPECT_THAT(charts[2].picture->shades, ElementsAre(0, 114, lastShade, nonFiniteShade, 0, 0));
    EXPECT_EQ(charts[2].xTitle.text(), "1 of 6 over the limit · 1 with NaN/Inf");
    EXPECT_EQ(describeCell(images, readFrame(images, {}, {1, 0}), 0).text(),
              "Row 0, column 1 · 1 → 1.005 · 0.500 × the limit");
}

TEST(ImageFrames, APermutedViewGivesTheSamePictures) {
    const Shape shape = {2, 3, 9, 11};
    const Values values = uniformValues(elementCount(shape));
    const ImagePair stored = imagesWith(shape, {2, 3, 1}, values, withNoise(values, 0.02));
    const ImagePair moved =
        withLimit({withAxisLast(stored.tensors.reference, 1), withAxisLast(stored.tensors.candidate, 1)}, {1, 2, 3});
    for (const ImageLayer layer : layersOf(stored, 1)) {
        EXPECT_EQ(serialise({.blocks = {ChartRow{wholePictures(moved, {1, layer, 2})}}}),
                  serialise({.blocks = {ChartRow{wholePictures(stored, {1, layer, 2})}}}));
    }
}

TEST(SavedPicture, IsCompactAndIsCheckedWhenRead) {
    const Picture picture{.colouring = Picture::Colouring::Changes,
                          .columns = 256,
                          .rows = 256,
                          .shades = std::vector<std::uint8_t>(65536, changedShade),
                          .labels = {{changedShade, msg("changed")}},
                          .markedCell = 7};
    const auto textOf = [](const Picture& one) { return serialise({.blocks = {ChartRow{{{.picture = one}}}}}); };
    const auto parsed = [](const std::string& text) { return parseDocument(*bytesInMemory("report.json", text)); };
    const std::string saved = textOf(picture);
    EXPECT_LT(saved.size(), 600);
    EXPECT_EQ(std::get<ChartRow>(parsed(saved).blocks.at(0)).charts.at(0).picture->shades, picture.shades);
    EXPECT_EQ(serialise(parsed(saved)), saved);

    const std::vector<void (*)(Picture&)> damages = {[](Picture& one) { ++one.rows; },
                                                     [](Picture& one) { one.colouring = Picture::Colouring::Rgb; },
                                                     [](Picture& one) { one.markedCell = 65536; },
                                                     [](Picture& one) { one.aspect = nan; },
                                                     [](Picture& one) { one.labels[0].shade = 256; },
                                                     [](Picture& one) { one.shades.resize(4'000'000); },
                                                     [](Picture& one) { one = {}; }};
    for (const auto damage : damages) {
        Picture damaged = picture;
        damage(damaged);
        EXPECT_THAT(errorOf([&] { parsed(textOf(damaged)); }), HasSubstr("a picture"));
    }
    EXPECT_THAT(errorOf([&] { parsed(std::string(saved).erase(saved.find("shades") + 20, 8)); }), HasSubstr("damaged"));
}

}  // namespace
}  // namespace npuwb::test
