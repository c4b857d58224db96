#include <random>

#include "core/project/acceptance.h"
#include "tests/core/dumps/dump_set.h"

namespace npuwb::test {
namespace {

class DumpSecondLook : public DumpSet {
protected:
    void addRows(const std::string& type, const std::string& name, std::size_t width, const Values& onCpu,
                 const Values& onNpu) {
        const Shape shape = {onCpu.size() / width, width};
        node(type, name);
        writeReference(scratch, "tf", name, shape, onCpu);
        dump(type, name, {}, {{.shape = shape, .values = onNpu, .dtype = DType::Float16, .originName = name}});
    }

    /// The outcome with the last operator written anew.
    std::string outcomeWith(const std::string& type, const std::string& name, const Values& values, DType dtype) {
        --task;
        dump(type, name, {}, {standingFor(name, values, dtype)});
        return outcomeOf(byGraph());
    }

    const Values signs = uniformValues(1024, -1, 1);
};

TEST_F(DumpSecondLook, AMaskHidesNoError) {
    const Values mask(16, -10000);
    add("Add", "masked", {}, withFirst(x, mask), withFirst(x, mask), DType::Float16);
    EXPECT_EQ(outcomeOf(byGraph()), "pass");
    for (const double factor : {-1.0, 0.0, 1.05}) {
        EXPECT_EQ(outcomeWith("Add", "masked", withFirst(scaledBy(x, factor), mask), DType::Float16),
                  "growth at masked");
    }
    add("Softmax", "weights", {"masked"}, x, scaledBy(x, 1.05));
    EXPECT_THAT(rolesOf(compareDumps(byGraph())), ElementsAre("cause", "inherits"));
}

TEST_F(DumpSecondLook, AnyRowThatIsLostIsFound) {
    constexpr std::size_t rows = 16384;
    const Values scores = uniformValues(rows * 8, 0.3, 0.7);
    std::mt19937 random(17);
    for (const std::size_t row : {rows - 1, random() % rows, random() % rows}) {
        Values lost = scores;
        std::ranges::fill(std::span(lost).subspan(row * 8, 8), 0.0);
        task = 0;
        addRows("Sigmoid", "scores", 8, scores, lost);
        EXPECT_EQ(outcomeOf(byHeaders()), "growth at scores") << row;
    }
}

TEST_F(DumpSecondLook, ASmallColumnIsJudgedOnItsOwnScale) {
    Values boxes = uniformValues(256, 4, 6);
    Values lost = boxes;
    for (std::size_t i = 0; i < boxes.size(); i += 4) {
        boxes[i] = 0.05;
        lost[i] = 0;
    }
    addRows("ConcatD", "boxes", 4, boxes, lost);
    EXPECT_EQ(outcomeOf(byGraph()), "growth at boxes");
}

TEST_F(DumpSecondLook, WholeNumbersMustBeEqual) {
    const Values ids(64, 4000);
    add("Add", "next", {}, ids, withFirst(ids, {4001}), DType::Int32);
    EXPECT_EQ(outcomeOf(byGraph()), "growth at next");
    add("Data", "ids", {}, ids, withFirst(ids, {4001}), DType::Int32);
    EXPECT_EQ(outcomeOf(byGraph()), "input at ids");
}

TEST_F(DumpSecondLook, AReluGradMayDifferOnlyAtTies) {
    const Values onCpu = withFirst(signs, {1e-5, 0.5});
    const Values onNpu = withFirst(signs, {-1e-5, 0.5});
    const auto gradientOf = [](const Values& values) {
        return mapped(values, [](double v) { return v > 0 ? 1.0 : 0.0; });
    };
    add("Data", "dy", {}, Values(1024, 1), Values(1024, 1));
    add("MatMul", "y", {}, onCpu, onNpu);
    add("ReluGrad", "dx", {"dy", "y"}, gradientOf(onCpu), gradientOf(onNpu));
    EXPECT_EQ(outcomeOf(byHeaders()), "pass");
    const DumpResult result = compareDumps(byGraph());
    EXPECT_EQ(outcomeOf(result), "pass");
    EXPECT_THAT(result.leftOut, testing::Contains("dx:ties"));
    EXPECT_EQ(outcomeWith("ReluGrad", "dx", withFirst(gradientOf(onNpu), {0, 0}), DType::Float32), "growth at dx");
}

TEST_F(DumpSecondLook, AnArgMaxMayDifferOnlyAtTies) {
    addRows("MatMul", "logits", 3, {1, 1.0001, 0, 0, 1, 2}, {1, 1, 0, 0, 1, 2});
    add("ArgMaxV2", "ids", {"logits"}, {1, 2}, {0, 2}, DType::Int32);
    EXPECT_EQ(outcomeOf(byGraph()), "pass");
    EXPECT_EQ(outcomeWith("ArgMaxV2", "ids", {1, 1}, DType::Int32), "growth at ids");
}

TEST_F(DumpSecondLook, ASumThatIsZeroMayHoldItsInputsNoise) {
    add("Mul", "dy", {}, signs, signs, DType::Float16);
    add("BiasAddGrad", "db", {"dy"}, Values(16, 1e-7), Values(16, 1e-3));
    EXPECT_EQ(outcomeOf(byHeaders()), "pass");
    EXPECT_EQ(outcomeWith("BiasAddGrad", "db", Values(16, 0.1), DType::Float32), "growth at db");
    EXPECT_EQ(outcomeWith("BiasAddGrad", "db", Values(16, 1e-3), DType::Float32), "pass");
    add("Mul", "unscaled", {"db"}, Values(16, 1e-8), Values(16, 1e-4));
    EXPECT_EQ(outcomeOf(byGraph()), "pass");
}

TEST_F(DumpSecondLook, ASubtractionIsNotBlamedForItsInputsNoise) {
    add("Mul", "a", {}, x, scaledBy(x, 1.001));
    add("Sub", "b", {"a"}, scaledBy(x, 0.05), scaledBy(x, 0.051));
    EXPECT_EQ(outcomeOf(byGraph()), "pass");
    EXPECT_EQ(outcomeWith("Sub", "b", scaledBy(x, 0.06), DType::Float32), "growth at b");
}

TEST_F(DumpSecondLook, AMaskOfInfMustBeInPlace) {
    add("Select", "masked", {}, withFirst(x, {-inf}), x);
    for (const Values& wrong : {x, withFirst(x, {x[0], -inf}), withFirst(x, {inf})}) {
        EXPECT_EQ(outcomeWith("Select", "masked", wrong, DType::Float32), "growth at masked");
    }
    add("Softmax", "weights", {"masked"}, x, withFirst(x, {nan}));
    EXPECT_EQ(outcomeOf(byGraph()), "growth at masked");
}

TEST_F(DumpSecondLook, AnOptimiserIsJudgedByItsStep) {
    node("Variable", "w");
    node("ApplyGradientDescent", "update", {"w"});
    reference("w", x);
    const auto resultOf = [&](double onCpu, double onNpu) {
        task = 0;
        reference("update", scaledBy(x, onCpu));
        dump("ApplyGradientDescent", "update", {plainTensor(scaledBy(x, onNpu))}, {plainTensor(scaledBy(x, onNpu))});
        return compareDumps(byGraph());
    };
    EXPECT_EQ(outcomeOf(resultOf(0.9999, 0.9999)), "pass");
    for (const double wrong : {1.0, 1.0001, 0.9998}) {
        EXPECT_EQ(outcomeOf(resultOf(0.9999, wrong)), "growth at update") << wrong;
    }
    EXPECT_THAT(resultOf(1 - 1e-9, 1).leftOut, testing::Contains("update:update"));
}

TEST_F(DumpSecondLook, AnAcceptanceIsBoundToHowManyValuesAreWrong) {
    add("Mul", "a", {}, x, x);
    const auto withWrong = [&](std::size_t count) {
        Values values = withFirst(x, {1000});
        std::fill_n(values.begin() + 1, count - 1, -1);
        outcomeWith("Mul", "a", values, DType::Float32);
        return StepState{compareDumps(byGraph()).assessment()};
    };
    const Acceptance acceptance = acceptProblems(withWrong(4), "Known", "");
    EXPECT_THAT(whyLapsed(withWrong(6), acceptance), IsEmpty());
    EXPECT_THAT(joinMessages(whyLapsed(withWrong(60), acceptance)).text(),
                HasSubstr("60 values over the limit, but had 4 when"));
}

}  // namespace
}  // namespace npuwb::test
