#include <filesystem>

#include "core/dumps/read/layouts.h"
#include "core/dumps/read/overflow_record.h"
#include "core/dumps/read/reference_folder.h"
#include "core/dumps/read/statistics.h"
#include "core/tensor/npy_writer.h"
#include "tests/support/dump_writer.h"

namespace npuwb::test {
namespace {

MadeDump additionDump(const std::string& name = "dense/add", std::uint64_t task = 4) {
    return {"Add", name, {{{2}, {1, 2}}, {{3}, {3, 4, 5}, DType::Float16}}, {{{2}, {6, 7}}}, task};
}

std::string containerError(const std::string& bytes) {
    return errorOf([&] { readDumpFile(bytesInMemory("dump", bytes)); });
}

Values decodedValues(const Bytes& file, const DumpTensor& stored) {
    return valuesOf(decodeTensor(file, stored).tensor.value_or(Tensor::fromValues({0}, {})));
}

TEST(DumpFile, FindsInputsBeforeOutputsAndSkipsBuffersAndUnknownFields) {
    MadeDump made = additionDump();
    made.moreHeader = protoBytes(5, protoNumber(3, 2)) + protoBytes(8, protoNumber(3, 3)) + protoNumber(99, 1);
    const Bytes file = bytesInMemory("dump", dumpBytes(made) + "BBlog");
    const DumpFile dump = readDumpFile(file);
    EXPECT_EQ(dump.operatorName, "dense/add");
    EXPECT_THAT(decodedValues(file, dump.inputs.at(1)), ElementsAre(3, 4, 5));
    EXPECT_THAT(decodedValues(file, dump.outputs.at(0)), ElementsAre(6, 7));
}

TEST(DumpFile, ReadsUnpackedDimensions) {
    const std::string output =
        protoNumber(1, 4) + protoBytes(3, protoNumber(1, 2) + protoNumber(1, 3)) + protoNumber(6, 6);
    const Bytes file = bytesInMemory("dump", dumpBytes({.moreHeader = protoBytes(3, output)}) + "123456");
    EXPECT_THAT(readDumpFile(file).outputs.at(0).shape, ElementsAre(2, 3));
}

TEST(DumpFile, SkipsAnInputAtANullAddressOnlyIfItsBytesAreMissing) {
    for (const bool hasPayload : {true, false}) {
        MadeDump made = additionDump();
        made.inputs[0].address = 0;
        made.inputs[0].hasPayload = hasPayload;
        const Bytes file = bytesInMemory("dump", dumpBytes(made));
        const DumpFile dump = readDumpFile(file);
        EXPECT_EQ(decodeTensor(file, dump.inputs.at(0)).tensor.has_value(), hasPayload);
        EXPECT_THAT(decodedValues(file, dump.outputs.at(0)), ElementsAre(6, 7));
    }
}

TEST(DumpFile, IsTruncatedAtEveryByteWithOrWithoutAddresses) {
    for (const std::uint64_t address : {0U, 64U}) {
        MadeDump made = additionDump();
        made.inputs[0].address = made.inputs[1].address = made.outputs[0].address = address;
        const std::string bytes = dumpBytes(made);
        for (std::size_t size = 0; size < bytes.size(); ++size) {
            EXPECT_THAT(containerError(bytes.substr(0, size)), HasSubstr("dump: it is truncated")) << size;
        }
    }
}

TEST(DumpFile, BelievesNoSize) {
    MadeDump made = additionDump();
    made.inputs[0].claimedSize = UINT64_MAX;
    made.inputs[1].claimedSize = 15;  // The sum wraps round to the true one.
    EXPECT_THAT(containerError(dumpBytes(made)), HasSubstr("truncated"));
    made.outputs[0].claimedShape = Shape(33, 1);
    EXPECT_THAT(containerError(dumpBytes(made)), HasSubstr("more than 32 axes"));
    EXPECT_THAT(containerError(std::string(40, '\xFF')), HasSubstr("start with FF FF"));
}

TEST(DumpFile, SaysWhichOtherKindItFound) {
    std::string bytes = dumpBytes(additionDump());
    EXPECT_THAT(containerError(bytes + "xx"), HasSubstr("describes only"));
    EXPECT_THAT(containerError(bytes.replace(10, 1, "3")), HasSubstr("3.0"));
    EXPECT_THAT(containerError(bytes.replace(8, 4, "ZZZZ")), HasSubstr("nano"));
    EXPECT_THAT(containerError(protoBytes(1, "1.0") + protoBytes(3, protoBytes(5, "data"))), HasSubstr("version 1"));
}

TEST(DumpFile, KnowsSlicesByTheirAttribute) {
    for (const int slices : {1, 4}) {
        const std::string cuts = R"({"threadMode":1,"slice_instance_num":)" + std::to_string(slices) + "}";
        const std::string bytes = dumpBytes({.moreHeader = protoBytes(7, protoBytes(2, cuts))});
        EXPECT_EQ(readDumpFile(bytesInMemory("dump", bytes)).isSlice, slices > 1);
    }
}

TEST(DumpTree, SaysWhereEachStepIs) {
    const Scratch scratch;
    for (const char* folder : {"a/20231114221320/0/train/1/10", "a/20231114221320/0/train/1/2", "b/20231114221320/3",
                               "c/20231114221320/3/train", "d/7/eval/2/5", "e"}) {
        writeDump(scratch, folder, additionDump());
    }
    std::filesystem::create_directory_symlink(scratch.path(), scratch.path("e/loop"));
    std::vector<std::string> places;
    for (const DumpStep& step : findDumpTree(scratch.path()).steps) {
        places.push_back(step.device + "|" + step.graph + "|" + step.modelId + "|" + step.step);
    }
    EXPECT_THAT(places, ElementsAre("0|train|1|2", "0|train|1|10", "3|||", "3|train||", "7|eval|2|5", "|||"));
    EXPECT_TRUE(looksLikeDumpTree(scratch.path()));
    EXPECT_FALSE(looksLikeReferenceFolder(scratch.path()));
}

TEST(DumpTree, TakesEveryFormOfNameInOrderOfTime) {
    const Scratch scratch;
    for (const char* name : {"Old.old.9.1700000000000001", "Add.a.3.2.1700000000000002", "Add.a.3.2.1700000000000003",
                             "Mul.cut.1.2.1700000000000004.4.0.0.0", "Mul.cut.1.2.1700000000000005.4.0.1.0",
                             "Mul.whole.1.2.1700000000000006.4.0.0.0", "Mul.b_lxslice0.1.2.1700000000000007", "123",
                             "OpDebug.Node_Opdebug.0.2.1700000000000009", "Add.a.3.2.1700000000000002.csv", "456"}) {
        scratch.write(name, dumpBytes(additionDump()));
    }
    scratch.write("mapping.csv",
                  "\xEF\xBB\xBF"
                  "123,Conv2D.long.5.2.1700000000000008\r\n");
    scratch.write("libz.so.1.2.13", "not a dump");
    const DumpTree tree = findDumpTree(scratch.path());
    std::vector<std::string> names;
    for (const DumpEntry& entry : tree.steps.at(0).tensorFiles) {
        names.push_back(entry.name.flatName + (entry.name.isSlice ? "*" : ""));
    }
    EXPECT_THAT(names, ElementsAre("old", "a", "a", "cut*", "cut*", "whole", "b_lxslice0*", "long", "dense_add"));
    EXPECT_EQ(tree.steps[0].statisticsFiles.size(), 1);
    EXPECT_EQ(tree.steps[0].overflowRecords.size(), 1);
    EXPECT_EQ(tree.strayFileCount, 1);
    EXPECT_THAT(tree.notes.at(0).text(), HasSubstr("does not list 456"));
    EXPECT_EQ(findDumpTree(scratch.path("123")).steps.at(0).tensorFiles.at(0).name.operatorType, "Conv2D");
}

TEST(DumpTree, RefusesFoldersOfOtherThings) {
    const Scratch scratch;
    scratch.write("lib/libz.so.1.2.13", "x");
    scratch.write("0.npy", npyBytes({1}, {1}));
    EXPECT_FALSE(looksLikeDumpTree(scratch.path()));
    EXPECT_FALSE(looksLikeReferenceFolder(scratch.path()));
    EXPECT_THAT(errorOf([&] { findDumpTree(scratch.path()); }), HasSubstr("dump_path"));
    EXPECT_THAT(errorOf([&] { findDumpTree(scratch.path("gone")); }), HasSubstr("cannot list it"));
    EXPECT_THAT(errorOf([&] { ReferenceFolder(scratch.path()).files(); }), HasSubstr("NODE.OUTPUT.TIME.npy"));
}

std::string referenceAnswer(const ReferenceFolder& folder, const std::string& node, std::size_t output = 0) {
    const ReferenceMatch match = folder.find(node, output);
    return match.file != nullptr ? fileName(match.file->path) : match.reason.text();
}

TEST(ReferenceFolder, FindsNodesByExactThenFlatThenBareName) {
    const Scratch scratch;
    for (const char* name : {"a_v1.5_x.0.9", "a_v1.5_x.0.10", "a_v1.5_x.1.3", "p.q.0.1", "p_q.0.1", "mul.0.1",
                             "StatefulPartitionedCall_mul.0.1", "StatefulPartitionedCall_1_add.0.1", "relu.0"}) {
        scratch.write(std::string(name) + ".npy", npyBytes({1}, {1}));
    }
    const ReferenceFolder folder(scratch.path());
    EXPECT_EQ(referenceAnswer(folder, "a/v1.5/x"), "a_v1.5_x.0.10.npy");
    EXPECT_EQ(referenceAnswer(folder, "a_v1_5_x", 1), "a_v1.5_x.1.3.npy");
    EXPECT_EQ(referenceAnswer(folder, "p.q"), "p.q.0.1.npy");
    EXPECT_EQ(referenceAnswer(folder, "StatefulPartitionedCall/mul"), "StatefulPartitionedCall_mul.0.1.npy");
    EXPECT_EQ(referenceAnswer(folder, "add"), "StatefulPartitionedCall_1_add.0.1.npy");
    EXPECT_EQ(referenceAnswer(folder, "StatefulPartitionedCall/relu"), "relu.0.npy");
    EXPECT_THAT(referenceAnswer(folder, "PartitionedCall/mul"), HasSubstr("matches several"));
    EXPECT_THAT(referenceAnswer(folder, "mul", 1), HasSubstr("no output 1 of mul"));
    EXPECT_THAT(joinMessages(folder.notes()).text(), AllOf(HasSubstr("a later file"), HasSubstr("p.q")));
    EXPECT_THAT(collidingNames({"a/b", "c", "a_b", "c"}), ElementsAre(ElementsAre("a/b", "a_b")));
}

TEST(ReferenceFolder, ReadsDebuggerFilesAndRefusesCutOnes) {
    const Scratch scratch;
    const std::string tensor =
        protoNumber(1, 1) + protoBytes(2, protoBytes(2, protoNumber(1, 2))) + protoBytes(4, rawBytes<float>({3, 4}));
    const std::string event = protoBytes(5, protoBytes(1, protoBytes(8, tensor)));
    const std::string name = "run_1/_tfdbg_device_,job_localhost/dense/Relu_1_0_DebugIdentity_1700000000000000";
    scratch.write(name, event);
    EXPECT_TRUE(looksLikeReferenceFolder(scratch.path()));
    const ReferenceFolder folder(scratch.path());
    ASSERT_NE(folder.find("dense/Relu_1", 0).file, nullptr);
    EXPECT_EQ(folder.find("dense/Relu/1", 0).file, nullptr);
    EXPECT_THAT(valuesOf(readReference(folder.files().at(0))), ElementsAre(3, 4));
    for (std::size_t size = 0; size < event.size(); ++size) {
        scratch.write(name, event.substr(0, size));
        EXPECT_THAT(errorOf([&] { readReference(folder.files()[0]); }), HasSubstr("not a complete tensor"));
    }
}

TEST(OverflowRecord, BlamesTheTaskInItsPayload) {
    for (const bool tagged : {true, false}) {
        const Scratch scratch;
        writeDump(scratch, "run", additionDump("innocent", 0));
        writeDump(scratch, "run", additionDump("guilty", 4));
        const std::string path = writeDump(scratch, "run", overflowRecord(4, 0x120, tagged));
        const DumpStep step = findDumpTree(scratch.path()).steps.at(0);
        const OverflowEvent event = readOverflowRecord(openFile(path)).at(0);
        EXPECT_EQ(event.unit, "AI Core");
        EXPECT_EQ(event.description.text(),
                  "floating-point overflow, overflow in a conversion to float16 (status 0x120)");
        const DumpEntry* culprit = findCulprit(step, step.overflowRecords.at(0), event);
        EXPECT_EQ(culprit != nullptr ? culprit->name.flatName : "", "guilty");
        DumpEntry renamed = step.overflowRecords[0];
        renamed.name.task = 9;
        EXPECT_EQ(findCulprit(step, renamed, {.stream = 3, .task = 4}), nullptr);
    }
}

TEST(OverflowRecord, ReadsTheOtherUnitsAndRefusesUnknownOnes) {
    const auto eventsOf = [](const MadeDump& made) { return readOverflowRecord(bytesInMemory("r", dumpBytes(made))); };
    MadeDump untagged = overflowRecord(4, 0, false);
    EXPECT_THAT(eventsOf(untagged), IsEmpty());
    untagged.outputs[0].values[513] = 11;
    untagged.outputs[0].values[770] = 2;
    EXPECT_EQ(eventsOf(untagged).at(0).description.text(), "NaN in the source of an atomic addition (status 0xb00)");
    EXPECT_EQ(eventsOf(untagged).at(1).description.text(), "underflow in an atomic addition (status 0x20000)");
    MadeDump tagged = overflowRecord(4);
    tagged.outputs[0].values[4] = 1;
    EXPECT_THAT(eventsOf(tagged).at(0).status, ElementsAre(0x20, 0, 0, 0));
    tagged.outputs[0].values[12] = 2;
    tagged.outputs[0].values[80] = 7;
    EXPECT_EQ(eventsOf(tagged).at(0).description.text(), "overflow of an unknown kind (status 0x7)");
    tagged.outputs[0].values[12] = 9;
    EXPECT_THAT(errorOf([&] { eventsOf(tagged); }), HasSubstr("unit 9"));
    EXPECT_THAT(errorOf([&] { eventsOf(additionDump()); }), HasSubstr("8 bytes, not 2048"));
}

TEST(DumpStatistics, GoesByTheHeader) {
    const auto rowsOf = [](const std::string& text) { return readDumpStatistics(bytesInMemory("s.csv", text)); };
    const std::vector<TensorStatistics> rows = rowsOf(
        "Input/Output,Index,Data Size,Data Type,Format,Shape,Max Value,Min Value,Avg Value,Count,Nan Count,"
        "Negative Inf Count,Positive Inf Count\n"
        "Input,0,8,DT_STRING,-,-,,,,,,,\nInput,1,2,DT_FLOAT16,ND,1,0,-65504,1,1,0,0,0\n"
        "Output,0,8960,DT_FLOAT16,NC1HWC0,2x2x10x7x16,inf,-inf,nan,4480,0,50,45\n");
    ASSERT_EQ(rows.size(), 3);
    EXPECT_FALSE(rows[0].maximum || rows[0].hasNan() || rows[0].hasInf());
    EXPECT_TRUE(rows[1].isSaturated());
    EXPECT_TRUE(rows[2].isOutput && rows[2].hasInf() && !rows[2].hasNan());
    EXPECT_THAT(rows[2].shape, ElementsAre(2, 2, 10, 7, 16));
    const TensorStatistics chosen = rowsOf("Index;Input/Output;l2norm;Max Value\r\n2;Output;1,5;nan\r\n").at(0);
    EXPECT_TRUE(chosen.index == 2 && chosen.l2Norm == 1.5 && chosen.hasNan());
    EXPECT_THAT(errorOf([&] { rowsOf("Input/Output,Index,Count\nOutput,0"); }), HasSubstr("line 2"));
    EXPECT_THAT(errorOf([&] { rowsOf("a,b\n1,2\n"); }), HasSubstr("not a statistics dump"));
}

TEST(NpyWriter, KeepsEveryTypeThatNumPyHas) {
    const Scratch scratch;
    const std::string path = scratch.path("out.npy");
    for (const std::string& name : dtypeNames()) {
        const DType dtype = parseDType(name);
        const Values values = isFloating(dtype) ? Values{-0x1p-24, inf, 1.5, -inf} : Values{0, 1, 1, 0};
        writeNpy({path, {}}, Tensor::fromValues({2, 2}, values, dtype));
        const Tensor read = readReference({.path = path});
        EXPECT_EQ(read.dtype(), dtype == DType::BFloat16 ? DType::Float32 : dtype);
        EXPECT_THAT(read.shape(), ElementsAre(2, 2));
        EXPECT_EQ(valuesOf(read), values) << name;
    }
}

}  // namespace
}  // namespace npuwb::test
