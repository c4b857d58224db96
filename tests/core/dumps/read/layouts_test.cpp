#include "core/dumps/read/layouts.h"

#include <rapidcheck.h>

#include <numeric>

#include "core/dumps/read/dump_tree.h"
#include "tests/support/dump_writer.h"

namespace npuwb::test {
namespace {

Values countingValues(const Shape& shape) {
    Values values(elementCount(shape));
    std::iota(values.begin(), values.end(), 1);
    return values;
}

MadeTensor counting(const Shape& shape, Layout layout, const std::string& axes) {
    return {.shape = shape, .values = countingValues(shape), .layout = layout, .axes = axes, .padding = -1};
}

DecodedTensor writtenAndDecoded(const MadeTensor& made, const LayoutHints& hints = {}) {
    const Bytes file = bytesInMemory("dump", dumpBytes({.outputs = {made}}));
    return decodeTensor(file, readDumpFile(file).outputs.at(0), hints);
}

bool comesBack(const MadeTensor& made, const LayoutHints& hints = {}) {
    const std::optional<Tensor> tensor = writtenAndDecoded(made, hints).tensor;
    return tensor && tensor->shape() == made.shape && tensor->dtype() == made.dtype && valuesOf(*tensor) == made.values;
}

std::string whyNotDecoded(const MadeTensor& made, const LayoutHints& hints = {}) {
    return writtenAndDecoded(made, hints).reason.text();
}

MadeTensor anyTensor(Layout layout, const std::string& axes, std::size_t groups = 1) {
    Shape shape;
    for (const char letter : axes) {
        const bool isWide = letter == 'C' || (letter == 'N' && layout != Layout::Nc1hwc0 && axes.size() < 5);
        shape.push_back(*rc::gen::resize(100, rc::gen::inRange<std::size_t>(1, isWide ? (groups > 1 ? 10 : 36) : 4)) *
                        (letter == 'N' ? groups : 1));
    }
    MadeTensor made = counting(shape, layout, axes);
    made.groups = groups;
    made.tile = *rc::gen::element<std::size_t>(8, 16, 32);
    made.dtype = *rc::gen::element(DType::Float32, DType::Float16, DType::Int8, DType::Float64);
    if (dtypeSize(made.dtype) < 4) {
        made.values = mapped(made.values, [](double value) { return static_cast<int>(value) % 127; });
    }
    return made;
}

void checkRoundTrips(Layout layout, const std::vector<std::string>& orders) {
    EXPECT_TRUE(rc::check([&] {
        const std::string axes = *rc::gen::elementOf(orders);
        RC_ASSERT(comesBack(anyTensor(layout, axes), {.originFormat = axes}));
    }));
}

TEST(Layouts, ChannelTilesRoundTrip) {
    checkRoundTrips(Layout::Nc1hwc0, {"NHWC", "NCHW"});
    checkRoundTrips(Layout::Ndc1hwc0, {"NDHWC", "NCDHW"});
}

TEST(Layouts, FractalsRoundTrip) {
    checkRoundTrips(Layout::FractalZ, {"HWCN", "NCHW"});
    checkRoundTrips(Layout::FractalNz, {"N", "CN", "HCN", "HWCN"});
}

TEST(Layouts, PlainLayoutsRoundTripThroughTransposition) {
    checkRoundTrips(Layout::Nchw, {"NHWC", "HWCN", "NCHW"});
    checkRoundTrips(Layout::Ncdhw, {"NDHWC"});
}

TEST(Layouts, GroupedFiltersRoundTrip) {
    EXPECT_TRUE(rc::check([] {
        const std::string axes = *rc::gen::element<std::string>("HWCN", "NCHW");
        const std::size_t groups = *rc::gen::element<std::size_t>(2, 3, 5, 17);
        RC_ASSERT(comesBack(anyTensor(Layout::FractalZ, axes, groups), {.originFormat = axes}));
    }));
}

// Another program wrote these synthetic files. Each counts 1, 2, 3 and so on.
TEST(Layouts, EverySampleDecodesExactlyWithoutAGraph) {
    const std::map<std::string, Shape> shapes = {{"nc1hwc0", {2, 3, 5, 19}},
                                                 {"ndc1hwc0", {2, 3, 2, 4, 19}},
                                                 {"nz", {19, 35}},
                                                 {"nz_batched", {2, 17, 35}},
                                                 {"fz", {2, 3, 17, 19}},
                                                 {"fz_groups4", {2, 3, 8, 32}},
                                                 {"fz_groups20_depthwise", {3, 3, 1, 20}}};
    const DumpTree tree = findDumpTree(NPUWB_TESTS_DIR "/core/dumps/read/layout_samples");
    ASSERT_EQ(tree.steps.at(0).tensorFiles.size(), shapes.size());
    for (const DumpEntry& entry : tree.steps[0].tensorFiles) {
        const Bytes file = openFile(entry.path);
        const Tensor tensor = decodeTensor(file, readDumpFile(file).outputs.at(0)).tensor.value_or(Tensor());
        ASSERT_EQ(tensor.shape(), shapes.at(entry.name.flatName)) << entry.path;
        EXPECT_EQ(valuesOf(tensor), countingValues(tensor.shape())) << entry.path;
    }
}

TEST(Layouts, InfersTheOriginFormatAndSaysWhenItGuessed) {
    EXPECT_TRUE(comesBack(counting({2, 19, 3, 5}, Layout::Nc1hwc0, "NCHW")));
    EXPECT_TRUE(comesBack(counting({19, 17, 2, 3}, Layout::FractalZ, "NCHW")));
    EXPECT_TRUE(comesBack(counting({2, 3, 4, 5}, Layout::Nchw, "NHWC")));
    const MadeTensor cube = counting({2, 4, 4, 4}, Layout::Nc1hwc0, "NHWC");
    EXPECT_TRUE(comesBack(cube));
    EXPECT_THAT(writtenAndDecoded(cube).assumption.text(), HasSubstr("both NHWC and NCHW"));
    EXPECT_TRUE(writtenAndDecoded(cube, {.originFormat = "NHWC"}).assumption.empty());
    MadeTensor named = counting({2, 4, 4, 4}, Layout::Nc1hwc0, "NCHW");
    named.originName = "conv";
    EXPECT_TRUE(comesBack(named));
}

TEST(Layouts, TakesTheShapeFromHeaderThenGraphThenReference) {
    MadeTensor made = counting({2, 3, 5, 19}, Layout::Nc1hwc0, "NHWC");
    EXPECT_TRUE(comesBack(made, {.originShape = Shape{2, 3, 5, 20}}));
    made.hasOriginalShape = false;
    EXPECT_TRUE(comesBack(made, {.originShape = made.shape, .referenceShape = Shape{2, 3, 5, 20}}));
    EXPECT_TRUE(comesBack(made, {.referenceShape = made.shape}));
    EXPECT_THAT(whyNotDecoded(made), HasSubstr("Give the graph"));
}

TEST(Layouts, LowRanksDecodeOnlyWhereTheAxesAreCertain) {
    EXPECT_TRUE(comesBack(counting({1000}, Layout::Nc1hwc0, "C"), {.originFormat = "NCHW"}));
    EXPECT_TRUE(comesBack(counting({8, 20}, Layout::Nc1hwc0, "NC")));
    EXPECT_TRUE(comesBack(counting({2, 7, 20}, Layout::Nc1hwc0, "NWC")));
    EXPECT_TRUE(comesBack(counting({40, 20}, Layout::FractalZ, "CN")));
    EXPECT_THAT(whyNotDecoded(counting({5, 5}, Layout::Nc1hwc0, "HC")), HasSubstr("could be"));
    EXPECT_TRUE(comesBack(counting({}, Layout::Nd, "")));
    EXPECT_TRUE(comesBack(counting({0, 3}, Layout::Nd, "")));
}

TEST(Layouts, ReadsADepthwiseFilterInTensorFlowsShape) {
    MadeTensor made = counting({3, 3, 1, 40}, Layout::FractalZ, "HWCN");
    made.groups = 20;
    made.hasOriginalShape = false;
    const DecodedTensor decoded = writtenAndDecoded(made, {.originShape = Shape{3, 3, 20, 2}});
    EXPECT_EQ(valuesOf(decoded.tensor.value_or(Tensor())), made.values);
    EXPECT_THAT(decoded.assumption.text(), HasSubstr("depthwise"));
}

TEST(Layouts, SaysWhyATensorCannotBeDecoded) {
    EXPECT_THAT(whyNotDecoded(counting({2, 3, 5, 19}, Layout::Nc1hwc0, "NHWC"), {.originFormat = "NCHW"}),
                HasSubstr("(2, 2, 3, 5, 16) does not match the layout NC1HWC0 for a tensor of shape (2, 3, 5, 19)"));
    EXPECT_THAT(whyNotDecoded(counting({4}, Layout::FractalZC04, "")), HasSubstr("FRACTAL_Z_C04"));
    MadeTensor made = counting({4}, Layout::Nd, "");
    made.claimedShape = {std::size_t{1} << 62, 4};
    EXPECT_THAT(whyNotDecoded(made), HasSubstr("too few"));
    made.typeCode = 13;
    EXPECT_THAT(whyNotDecoded(made), HasSubstr("16 bytes are of type string"));
}

TEST(Layouts, NoHeaderMakesItReadOutsideThePayload) {
    const Bytes file = bytesInMemory("dump", std::string(4096, '\1'));
    EXPECT_TRUE(rc::check([&] {
        const auto size = rc::gen::element<std::size_t>(0, 1, 1, 1, 1, 2, 2, 3, 16, std::size_t{1} << 32, SIZE_MAX);
        for (int attempt = 0; attempt < 50; ++attempt) {
            const DumpTensor stored{
                .dtype = DType::UInt8,
                .layout = *rc::gen::element(Layout::Nchw, Layout::Nc1hwc0, Layout::FractalZ, Layout::FractalNz),
                .shape = *rc::gen::container<Shape>(*rc::gen::element(0U, 4U, 4U, 5U), size),
                .originalShape = *rc::gen::container<Shape>(*rc::gen::element(1U, 2U, 4U, 4U), size),
                .groups = std::max<std::size_t>(1, *size),
                .size = 4096};
            const DecodedTensor decoded = decodeTensor(file, stored);
            RC_ASSERT(decoded.tensor.has_value() == decoded.reason.empty());
            const Values values = decoded.tensor ? valuesOf(*decoded.tensor) : Values();
            RC_ASSERT(values == Values(values.size(), 1));
        }
    }));
}

}  // namespace
}  // namespace npuwb::test
