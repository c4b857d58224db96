#include "core/base/text_converter.h"
#include "tests/core/tensor/reading.h"

namespace npuwb::test {
namespace {

TEST(JsonReader, ReadsEveryFormOfOneArray) {
    const std::string rows = "[[0.5, 1], [2e0, -3]]";
    for (const std::string& text : std::vector<std::string>{
             rows, "\xEF\xBB\xBF{\r\n \"Y_hat\": " + rows + "\r\n}",
             R"({"model": "m", "Y": [0, 1], "Y_hat": )" + rows + "}", R"({"predictions": )" + rows + "}",
             R"({"outputs": {"probs": )" + rows + "}}", R"({"seconds": 1.5, "errors": [], "p": )" + rows + "}",
             R"({"predictions": [{"p": [0.5, 1]}, {"p": [2, -3]}]})",
             R"([{"file": "a", "p": [0.5, 1]}, {"file": "b", "p": [2, -3]}])",
             "{\"id\": 0, \"Y_hat\": [0.5, 1]}\n\n{\"id\": 1, \"Y_hat\": [2, -3]}\n\n", "[0.5, 1]\n[2, -3]\n",
             R"([["0.5", "1"], ["2", "-3"]])", "{'Y_hat': " + rows + "}", "[[ 0.5  1. ]\n [ 2.  -3. ]]",
             "array([[ 0.5,  1. ],\n       [ 2. , -3. ]], dtype=float32)",
             "tf.Tensor(\n[[0.5 1.]\n [2. -3.]], shape=(2, 2), dtype=float32)",
             R"({"Y_hat": "[[ 0.5  1. ]\n [ 2.  -3. ]]"})", R"({"Y_hat": ["[0.5 1. ]", "[ 2. -3.]"]})", gzipBytes(rows),
             "\xFF\xFE" + convertText(rows, "UTF-8", "UTF-16LE").value()}) {
        SCOPED_TRACE(text);
        expectArray(readArray(text), {2, 2}, {0.5, 1, 2, -3});
    }
}

TEST(JsonReader, ReadsWhatAnOverflowLeaves) {
    const Array array = readArray("[NaN, Infinity, -Infinity, null, 1e999, nan]");
    expectArray(array, {6}, {nan, inf, -inf, nan, inf, nan});
    EXPECT_THAT(notesOf(array), HasSubstr("null is read as NaN"));
}

TEST(JsonReader, TellsIntegersAndBooleansFromFloats) {
    EXPECT_EQ(readArray("[1, -2]").tensor.dtype(), DType::Int64);
    EXPECT_EQ(readArray("[1, 2.0]").tensor.dtype(), DType::Float64);
    EXPECT_EQ(readArray("[true, false]").tensor.dtype(), DType::Bool);
    expectArray(readArray(R"({"loss": 0.25})"), {}, {0.25});
}

TEST(JsonReader, JoinsBatchesOnlyIfTheLastIsShorter) {
    expectArray(readArray("[[[1, 2], [3, 4]], [[5, 6]]]"), {3, 2}, {1, 2, 3, 4, 5, 6});
    expectArray(readArray("{\"p\": [[1], [2]]}\n{\"p\": [[3]]}"), {3, 1}, {1, 2, 3});
    EXPECT_THAT(readError("[[[1, 2]], [[3, 4], [5, 6]]]"), HasSubstr("ragged"));
}

TEST(JsonReader, ChoosesByLiteralNameThenPathThenEnding) {
    const std::string text = R"({"a": {"b": [1], "c": [2]}, "a.b": [3], "\u5206\u6570": [4]})";
    expectArray(readArray(text, "a.b"), {1}, {3});
    expectArray(readArray(text, "a.c"), {1}, {2});
    expectArray(readArray(text, "c"), {1}, {2});
    expectArray(readArray(text, "分数"), {1}, {4});
    expectArray(readArray("[7]", "ignored"), {1}, {7});
    EXPECT_THAT(readError(text), AllOf(HasSubstr("a.c"), HasSubstr("--key")));
    EXPECT_THAT(readError(text, "z"), AllOf(HasSubstr("\"z\""), HasSubstr("a.c")));
}

TEST(JsonReader, NamesEachFault) {
    const std::vector<std::pair<std::string, std::string>> faults = {
        {"[[1, 2],\n [3, 4],\n [5]]", "line 3, column 4: the array is ragged: the list at index [2] has 1"},
        {"[1, [2]]", "ragged"},
        {"[[1], 2]", "ragged"},
        {"[[], [1]]", "ragged"},
        {R"([{"p": 1}, {}, {"p": 2}])", "record 1 does not have"},
        {R"([{"p": 1}, {}])", "not every record"},
        {R"({"p": [1], "p": [2]})", "twice"},
        {R"({"Y_hat": [1, "cat"]})", "\"cat\" is not a number"},
        {R"({"error": "Servable not found"})", "Servable not found"},
        {R"({"Y_hat": []})", "empty"},
        {"{}", "empty"},
        {" \n", "empty"},
        {"", "empty"},
        {R"({"Y_hat": )", ".tolist()"},
        {"[[1, 2], [3, 4.", "truncated"},
        {"[1, Infin", "truncated"},
        {R"({"Y_h)", "truncated"},
        {"[1. 2. ... 9.]", "\"...\""},
        {R"({"Y_hat": "[1. ... 9.]"})", "\"...\""},
        {"[1, 2 3]", "comma is missing"},
        {"[1, 2x]", "\"2x\""},
        {"[1,, 2]", "valid JSON"},
        {"[1}", "valid JSON"},
        {R"({"name": "a", "kind": "b"})", "several arrays"},
        {std::string(100000, '['), "limit of 256"},
        {std::string(33, '[') + "1" + std::string(33, ']'), "limit of 32"}};
    for (const auto& [text, expected] : faults) {
        EXPECT_THAT(readError(text), AllOf(testing::StartsWith("file"), HasSubstr(expected))) << text.substr(0, 80);
    }
}

TEST(JsonReader, DoesNotFallBackOnAnotherKeyWhenOneIsDamaged) {
    EXPECT_THAT(readError(R"({"scores": [[1, 2], [3]], "labels": [0, 1]})"), HasSubstr("several arrays"));
}

TEST(JsonReader, IsExactAcrossChunksEvenWhenOneStartsInsideAString) {
    const Values values = uniformValues(60'000, -1e3, 1e3);
    std::string trap;
    while (trap.size() < 700'000) {
        trap += R"(1, 2], \"x\": [3, )";
    }
    const Array array = readArray(R"({"note": ")" + trap + R"(", "Y_hat": )" + jsonRows(values, 3) + "}");
    EXPECT_EQ(array.tensor.shape(), (Shape{20'000, 3}));
    EXPECT_TRUE(valuesOf(array.tensor) == values);
}

TEST(JsonReader, RefusesEveryCutOfAFile) {
    const std::string text = R"({"name": "a\"b", "Y_hat": [[-1.5e-3, NaN], [true, "2"]]})";
    for (std::size_t size = 1; size < text.size(); ++size) {
        EXPECT_THAT(readError(text.substr(0, size)), HasSubstr("truncated")) << size;
    }
}

}  // namespace
}  // namespace npuwb::test
