#include <cmath>
#include <numeric>

#include "tests/core/tensor/reading.h"

namespace npuwb::test {
namespace {

/// Straight from the definition of a binary floating-point format.
double decodeSixteenBits(unsigned bits, int fractionBits) {
    const int exponentBits = 15 - fractionBits;
    const int bias = (1 << (exponentBits - 1)) - 1;
    const int exponent = static_cast<int>(bits & 0x7FFFU) >> fractionBits;
    const int fraction = static_cast<int>(bits) & ((1 << fractionBits) - 1);
    const double size = exponent == 2 * bias + 1 ? (fraction == 0 ? inf : nan)
                                                 : std::ldexp(fraction + (exponent > 0 ? 1 << fractionBits : 0),
                                                              std::max(exponent, 1) - bias - fractionBits);
    return bits >= 0x8000 ? -size : size;
}

TEST(DType, WidensAndOrdersEverySixteenBitPattern) {
    Values patterns(65536);
    std::iota(patterns.begin(), patterns.end(), 0);
    for (const auto& [dtype, fractionBits] : {std::pair(DType::Float16, 10), {DType::BFloat16, 7}}) {
        Values wide(patterns.size());
        widen(dtype, rawBytes<std::uint16_t>(patterns).data(), wide);
        for (unsigned bits = 0; bits < wide.size(); ++bits) {
            const double expected = decodeSixteenBits(bits, fractionBits);
            ASSERT_TRUE(std::isnan(expected) ? std::isnan(wide[bits]) : wide[bits] == expected) << bits;
            if (std::isfinite(expected)) {
                ASSERT_EQ(floatOrdinal(expected, dtype), bits >= 0x8000 ? -std::int64_t{bits & 0x7FFFU} : bits);
            }
        }
    }
}

TEST(DType, RoundsTiesToEvenAndOverflowsToInfinity) {
    EXPECT_EQ(floatOrdinal(1 + 0x1p-11, DType::Float16), 0x3C00);
    EXPECT_EQ(floatOrdinal(1 + 3 * 0x1p-11, DType::Float16), 0x3C02);
    EXPECT_EQ(floatOrdinal(0x1p-25, DType::Float16), 0);
    EXPECT_EQ(floatOrdinal(65519, DType::Float16), 0x7BFF);
    EXPECT_EQ(floatOrdinal(1e300, DType::Float16), 0x7C00);
    for (const double value : uniformValues(1000, 0, 1e-37)) {
        ASSERT_EQ(floatOrdinal(value, DType::Float32), std::bit_cast<std::int32_t>(static_cast<float>(value)));
    }
}

TEST(NpyReader, ReadsEveryTypeOrderAndVersion) {
    const Values values = {1, 0, 100};
    const std::map<std::string, std::string> dataByType = {{"<f4", rawBytes<float>(values)},
                                                           {"<f8", rawBytes<double>(values)},
                                                           {"<f2", rawBytes<std::uint16_t>({0x3C00, 0, 0x5640})},
                                                           {"|i1", rawBytes<std::int8_t>(values)},
                                                           {"<i2", rawBytes<std::int16_t>(values)},
                                                           {"<i4", rawBytes<std::int32_t>(values)},
                                                           {"<i8", rawBytes<std::int64_t>(values)},
                                                           {"|u1", rawBytes<std::uint8_t>(values)},
                                                           {"<u2", rawBytes<std::uint16_t>(values)},
                                                           {"<u4", rawBytes<std::uint32_t>(values)},
                                                           {"<u8", rawBytes<std::uint64_t>(values)},
                                                           {">i2", rawBytes<std::uint8_t>({0, 1, 0, 0, 0, 100})}};
    for (int version = 0; const auto& [type, data] : dataByType) {
        SCOPED_TRACE(type);
        expectArray(readArray(npyBytes(type, "(3,)", data, false, version++ % 3 + 1)), {3}, values);
    }
    expectArray(readArray(npyBytes("|b1", "(2L,)", rawBytes<std::uint8_t>({0, 1}))), {2}, {0, 1});
    expectArray(readArray(npyBytes("<f4", "()", rawBytes<float>({2.5}))), {}, {2.5});
    expectArray(readArray(npyBytes("<V2", "(1,)", rawBytes<std::uint16_t>({0x3FC0})), {}, {DType::BFloat16}), {1},
                {1.5});
}

TEST(NpyReader, ReordersFortranArrays) {
    Values stored(24);
    Values expected(24);
    std::iota(expected.begin(), expected.end(), 0);
    for (std::size_t i = 0; i < 24; ++i) {
        stored[i / 12 + 2 * (i / 4 % 3) + 6 * (i % 4)] = expected[i];
    }
    expectArray(readArray(npyBytes("<f4", "(2, 3, 1, 4)", rawBytes<float>(stored), true)), {2, 3, 1, 4}, expected);
}

TEST(NpyReader, NamesEachFault) {
    const std::string one = npyBytes({1}, {1});
    const std::vector<std::pair<std::string, std::string>> faults = {
        {npyBytes("<f4", "(3,)", "1234"), "truncated"},
        {npyBytes("<f8", "(9999999999, 9999999999)", ""), "truncated"},
        {one.substr(0, 20), "truncated"},
        {one.substr(0, 7), "truncated"},
        {npyBytes("<f4", "(0, 3)", ""), "empty"},
        {npyBytes("|O", "()", "x"), "pickle"},
        {npyBytes("<c8", "(1,)", "12345678"), "complex"},
        {npyBytes("<U3", "(1,)", "x"), "truncated"},
        {npyBytes("[('a', '<f4')]", "(1,)", "1234"), "structured"},
        {npyBytes("|V2", "(1,)", "12"), "--dtype bfloat16"},
        {npyBytes("<f4", "(-1,)", ""), "damaged"},
        {one + one, "second array"},
        {"\x80\x04\x95\x01.", "pickle"},
        {"\x89HDF\r\n\x1A\n", "HDF5"}};
    for (const auto& [bytes, expected] : faults) {
        EXPECT_THAT(readError(bytes), HasSubstr(expected));
    }
}

TEST(NpzReader, ChoosesAmongItsArrays) {
    const std::string archive = zipBytes({{"names.npy", npyBytes("<U1", "(1,)", std::string("a\0\0\0", 4))},
                                          {"step.npy", npyBytes(Shape{}, {7})},
                                          {"probs.npy", npyBytes({2}, {1, 2})}});
    expectArray(readArray(archive), {2}, {1, 2});
    expectArray(readArray(archive, "step"), {}, {7});
    EXPECT_THAT(*readArray(archive, "names").texts, ElementsAre("a"));
    EXPECT_THAT(readError(archive.substr(0, archive.size() - 30)), HasSubstr("truncated"));
    EXPECT_THAT(readError(zipBytes({{"a.txt", "1"}})), HasSubstr("no .npy"));
}

TEST(NpzReader, TakesALoneTrueNamedEmulatedAsALabel) {
    const auto read = [](const std::string& marker) {
        return readTensorFile(
            bytesInMemory("file", zipBytes({{"emulated.npy", marker}, {"y.npy", npyBytes({1}, {1})}})));
    };
    const TensorFile labelled = read(npyBytes("|b1", "()", "\x01"));
    EXPECT_TRUE(labelled.emulated);
    EXPECT_EQ(labelled.entries.size(), 1);
    for (const std::string& other : {npyBytes("|b1", "()", std::string(1, '\0')), npyBytes("|b1", "(1,)", "\x01")}) {
        EXPECT_FALSE(read(other).emulated);
        EXPECT_EQ(read(other).entries.size(), 2);
    }
}

TEST(RawReader, NeedsATypeUnlessFourBytesAValueFit) {
    const std::string bytes = rawBytes<float>({1, 2, 3});
    const auto read = [&](const ArrayHints& hints) { return readArray(bytes, {}, hints, "out.bin"); };
    expectArray(read({.otherSide = Tensor::fromValues({3}, Values(3))}), {3}, {1, 2, 3});
    expectArray(read({DType::Float32, Shape{3, 1}}), {3, 1}, {1, 2, 3});
    EXPECT_THAT(errorOf([&] { read({}); }), HasSubstr("--dtype"));
    EXPECT_THAT(errorOf([&] { read({.otherSide = Tensor::fromValues({6}, Values(6))}); }),
                AllOf(HasSubstr("--dtype"), HasSubstr("float16, bfloat16")));
    EXPECT_THAT(errorOf([&] {
                    read({DType::Float32, Shape{2, 2}});
                }),
                AllOf(HasSubstr("12 bytes"), HasSubstr("need 16")));
    EXPECT_THAT(errorOf([&] { read({DType::Float64}); }), HasSubstr("not a whole number"));
}

TEST(RawReader, TakesTheOtherSidesType) {
    const auto typeFor = [](const std::string& bytes, DType other) {
        return readArray(bytes, {}, {.otherSide = Tensor::fromValues({2}, {7, 8}, other)}, "out.bin").tensor.dtype();
    };
    EXPECT_EQ(typeFor(rawBytes<std::uint16_t>({7, 8}), DType::Float16), DType::Float16);
    EXPECT_EQ(typeFor(rawBytes<std::int64_t>({7, 8}), DType::Int64), DType::Int64);
    EXPECT_EQ(typeFor(rawBytes<std::int32_t>({7, -1}), DType::Int64), DType::Int32);
    EXPECT_EQ(typeFor(rawBytes<float>({7, 8}), DType::Int64), DType::Float32);
}

TEST(SafetensorsReader, ReadsEachArrayAndRefusesEveryCut) {
    const std::string header = R"({"__metadata__":{},"a":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]},)"
                               R"("b":{"dtype":"BF16","shape":[1],"data_offsets":[8,10]},)"
                               R"("c":{"dtype":"F8_E4M3","shape":[1],"data_offsets":[10,11]}})";
    const std::string file = rawBytes<std::uint64_t>({static_cast<double>(header.size())}) + header +
                             rawBytes<float>({1.5, -2}) + "\x80\x3F\x01";
    expectArray(readArray(file, "a"), {1, 2}, {1.5, -2});
    expectArray(readArray(file, "b"), {1}, {1});
    EXPECT_THAT(readError(file, "c"), HasSubstr("F8_E4M3"));
    for (std::size_t size = 10; size < file.size(); ++size) {
        EXPECT_THAT(readError(file.substr(0, size), "a"), HasSubstr("truncated")) << size;
    }
}

TEST(ForeignFiles, AreRefusedByNameAndNeverReadAsRaw) {
    const std::string filler(24, '\x01');
    for (const auto& [name, content, remedy] : std::vector<std::array<std::string, 3>>{
             {"out.pkl", filler, "pickle.load"},
             {"out.bin", "\x80\x04" + filler + "..", "pickle.load"},
             {"out.pkl.gz", gzipBytes(filler), "pickle.load"},
             {"out.pt", filler, "torch.load"},
             {"pytorch_model.bin", zipBytes({{"archive/data.pkl", "."}}), "torch.load"},
             {"out.mat", filler, "scipy.io.loadmat"},
             {"out.dat", "PAR1\x15\x04" + filler + "PAR1", "pd.read_parquet"},
             {"out.h5", filler, "damaged or has the wrong name"}}) {
        EXPECT_THAT(errorOf([&, name = name, content = content] { readArray(content, {}, {DType::UInt8}, name); }),
                    HasSubstr(remedy))
            << name;
    }
}

TEST(Shape, IsParsedInTheUsualSpellings) {
    for (const char* text : {"6,4", "6x4", "(6, 4)", "[6,4]"}) {
        EXPECT_EQ(parseShape(text), (Shape{6, 4}));
    }
    for (const char* text : {"", "6,-1", "0,4", "a", "9999999999,9999999999"}) {
        EXPECT_THAT(errorOf([&] { parseShape(text); }), HasSubstr("not a shape")) << text;
    }
}

}  // namespace
}  // namespace npuwb::test
