#include "core/base/number_format.h"
#include "core/base/text_converter.h"
#include "core/tensor/print_precision.h"
#include "tests/core/tensor/reading.h"

namespace npuwb::test {
namespace {

TEST(TableReader, ReadsTablesAsProgramsAndSpreadsheetsSaveThem) {
    for (const std::string& text : std::vector<std::string>{
             "0.5,1.25\n-2,3e-2\n4,5\n",
             "0.5\t1.25\r\n-2\t0.03\r\n4\t5",
             "0.5 1.25 \n-2 0.03 \n4 5 \n",
             "0.5|1.25\r-2|0.03\r4|5\r",
             "# savetxt\n0.5, 1.25\n\n-2, 0.03\n4, 5\n",
             "a,b\n\"0.5\",\"1.25\"\n\"-2\",\"0.03\"\n\"4\",\"5\"\n",
             ",0,1\n0,0.5,1.25\n1,-2,0.03\n2,4,5\n",
             ",cat,dog\nx,0.5,1.25\ny,-2,0.03\nz,4,5\n",
             "0,1\n0.5,1.25\n-2,0.03\n4,5.0\n",
             "id,a,b\n7,0.5,1.25\n8,-2,0.03\n9,4,5\n",
             "a.jpg,0.5,1.25\nb.jpg,-2,0.03\nc.jpg,4,5\n",
             "0,5;1,25\n-2;0,03\n4;5\n",
             "sep=;\r\na;b\r\n0,5;1,25\r\n−2;3,00E-02\r\n4;5\r\n",
             "0,5 1,25\n-2 0,03\n4 5\n",
             "\"0,5\",\"1,25\"\n-2,\"0,03\"\n4,5\n",
             "Run 7, NPU;\nExported;2026-01-05\n;\na;b\n0,5;1,25\n;\n-2;0,03\n4;5\n;\n",
             "0.5,1.25,\n-2,0.03,\n4,5,\n",
             ",0.0,1.0,\n0,0.5,1.25,\n1,-2,0.03,\n2,4,5,\n",
             "f,a,b\nx,0.5,1.25\ny,-2,0.03\nz,4,5\nTotal,2.5,6.28\n",
             ",,\n,a,b\n,0.5,1.25\n,-2,0.03\n,4,5\n",
             "\xFF\xFE" + convertText("猫\t狗\r\n0,5\t1,25\r\n-2\t0,03\r\n4\t5\r\n", "UTF-8", "UTF-16LE").value(),
             convertText("预测结果\n猫,狗\n0.5,1.25\n-2,0.03\n4,5\n", "UTF-8", "GBK").value()}) {
        SCOPED_TRACE(text);
        expectArray(readArray(text), {3, 2}, {0.5, 1.25, -2, 0.03, 4, 5});
    }
}

TEST(TableReader, ReadsMissingValuesAsNan) {
    expectArray(readArray(",0.5,nan\n1,,-inf\n#N/A,NA,2\n"), {3, 3}, {nan, 0.5, nan, 1, nan, -inf, nan, nan, 2});
    expectArray(readArray("a,b\n1.5,\n2.5,\n"), {2, 2}, {1.5, nan, 2.5, nan});
}

TEST(TableReader, FixesNoShapeForBlankSeparatedText) {
    const Array array = readArray("1 2 3 \n4 5 \n6 ");
    expectArray(array, {6}, {1, 2, 3, 4, 5, 6});
    EXPECT_TRUE(array.shapeIsFree);
    EXPECT_FALSE(readArray("1.5,2\n3,4\n").shapeIsFree);
    EXPECT_EQ(readArray("1 2 3 4", {}, {.shape = Shape{2, 2}}).tensor.shape(), (Shape{2, 2}));
}

TEST(TableReader, TellsDecimalCommasFromTwoColumnsOrSaysWhichItTook) {
    expectArray(readArray("0,281\n1,024\n"), {2}, {0.281, 1.024});
    expectArray(readArray("score\n1,5\n2,5\n"), {2}, {1.5, 2.5});
    const Array ambiguous = readArray("1,5\n2,5\n");
    expectArray(ambiguous, {2, 2}, {1, 5, 2, 5});
    EXPECT_THAT(notesOf(ambiguous), HasSubstr("two columns"));
    expectArray(ambiguous.otherReadings.at(0)({}), {2}, {1.5, 2.5});
}

TEST(TableReader, OffersAColumnByItsName) {
    expectArray(readArray("file,label,score\na,1,0.5\nb,0,0.25\n", "score"), {2}, {0.5, 0.25});
}

TEST(TableReader, NamesEachFault) {
    EXPECT_THAT(readError("0.5,1\n0.5,oops\n0.5,1\n"), HasSubstr("line 2, column 5: \"oops\" is not a number"));
    EXPECT_THAT(readError("0.5,oops\n0.5,1\n0.5,1\n"), HasSubstr("line 1, column 5"));
    EXPECT_THAT(readError("0.5,1,2\n0.5,1,2\n0.5,1\n"), AllOf(HasSubstr("line 3"), HasSubstr("ragged")));
    EXPECT_THAT(readError("\"1,234.5\",1.5\n\"2,234.5\",2.5\n"), HasSubstr("thousands"));
    EXPECT_THAT(readError("a,b\n0.5,1\n0.5,2\nTotal,3\n"), HasSubstr("\"Total\" is not a number"));
    EXPECT_THAT(readError("a,b\n"), HasSubstr("empty"));
}

TEST(TableReader, IsExactAcrossChunks) {
    const Values values = uniformValues(60'000);
    std::string text;
    for (std::size_t i = 0; i < values.size(); ++i) {
        text += formatNumber(values[i], NumberStyle::Exact) + (i % 4 == 3 ? "\r\n" : ",");
    }
    EXPECT_TRUE(valuesOf(readArray(text).tensor) == values);
    EXPECT_THAT(readError(text + "1,2,x,4\r\n"), HasSubstr("line 15001, column 5"));
}

TEST(PrintPrecision, FollowsDecimalsOrDigits) {
    EXPECT_DOUBLE_EQ(printingError(readArray("0.281129 0.000001 12.509537").tensor), 5e-7);
    EXPECT_DOUBLE_EQ(printingError(readArray("1.28113 2.50954e-05 125.954").tensor), 5e-6);
    EXPECT_LT(printingError(readArray("0.2811294794082642 0.1").tensor), 1e-15);
    EXPECT_EQ(printingError(readArray("0.5 3 0").tensor), 0);
}

}  // namespace
}  // namespace npuwb::test
