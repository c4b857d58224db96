#include <fmt/format.h>

#include <filesystem>
#include <random>

#include "core/fusion/profile/gain.h"
#include "core/fusion/profile/report.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

const std::string summaryHeader =
    "Device_id,Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us),Input Shapes\n";
const std::string summaryRows =
    "0,a,Add,AI_CORE,1778059616768656.843\t,1.5,\"\"\"2,3;2\"\"\"\n"
    "0,a,Add,AI_CORE,1778059616768666.843\t,2.5,N/A\n"
    "0,w,Where,AI_CPU,1778059616768676.843\t,6,N/A\n"
    "0,n,NoOp,AI_CORE,N/A,N/A,N/A\n"
    "0,hcom_allReduce__1,hcom_allReduce_,HCCL,1778059616768686.843\t,100,N/A\n";

TEST(Profile, AHeaderAloneIsNoProfile) {
    const Scratch scratch;
    EXPECT_THAT(errorOf([&] { readProfile(scratch.write("op_summary.csv", summaryHeader)); }), HasSubstr("no rows"));
}

TEST(Profile, FindsColumnsByNameInEveryForm) {
    const Scratch scratch;
    const std::string details =
        "My profile\r\nDuration(us);Accelerator Core;Name;Type\r\n1,5;AI_CORE;a;Add\r\n2,5;AI_CORE;a;Add\r\n\r\n"
        "6;AI_CPU;w;Where\r\nN/A;AI_CORE;n;NoOp\r\n100;COMMUNICATION;x;y\r\nTotal;;;\r\n";
    for (const std::string& bytes : {summaryHeader + summaryRows, gzipBytes(summaryHeader + summaryRows), details}) {
        const Profile profile = readProfile(scratch.write("p.csv", bytes));
        EXPECT_EQ(profile.rows, 5);
        EXPECT_EQ(profile.rowsWithoutTime, 1);
        EXPECT_EQ(profile.microseconds(), 110);
        EXPECT_EQ(profile.collectiveMicroseconds(), 100);
        const std::vector<TimeShare> types = timeShares(profile, ProfileGrouping::Type);
        ASSERT_EQ(types.size(), 2);
        EXPECT_EQ(std::tie(types[1].name, types[1].count, types[1].microseconds), std::tuple("Add", 2U, 4.0));
        EXPECT_THAT(joinMessages(profileHeadline(profile).lines).text(),
                    HasSubstr("60.00 % of the kernels' time is on the AI CPU"));
    }
    const Profile statistic =
        readProfile(scratch.write("s.csv", "OP Type,Core Type,Count,Total Time(us)\nAdd,AI_CORE,20,7.5\n"));
    EXPECT_EQ(statistic.rows, 1);
    EXPECT_EQ(timeShares(statistic, ProfileGrouping::Core).at(0).count, 20);
}

TEST(Profile, ReadsTheLatestExportOfAFolderWithItsSlices) {
    const Scratch scratch;
    scratch.write("PROF_1/out/op_summary_20260101000000.csv", summaryHeader + "0,old,Add,AI_CORE,1,1000,\n");
    scratch.write("PROF_1/out/op_summary_slice_0_20260102000000.csv", summaryHeader + summaryRows);
    scratch.write("PROF_1/out/op_summary_slice_1_20260102000000.csv", summaryHeader + summaryRows);
    scratch.write("PROF_1/out/fusion_op_20260102000000.csv", "Fusion Op,Original Ops\na,x;y\n");
    scratch.write("PROF_1/out/step_trace_20260102000000.csv",
                  "Iteration ID,FP Start(us),Model ID\n1,5,1\n1,6,2\n2,7,2\n");
    const Profile profile = readProfile(scratch.path());
    EXPECT_EQ(profile.microseconds(), 220);
    EXPECT_EQ(profile.kernels.at(0).count, 4);
    EXPECT_EQ(profile.steps, 2);
    EXPECT_THAT(profile.fusedOperators.at("a"), ElementsAre("x", "y"));
}

TEST(Profile, JoinsSlicesAndSeriesWhateverTheirTimeStamps) {
    const auto rowsOf = [](const std::vector<std::string>& names) {
        const Scratch scratch;
        for (const std::string& name : names) {
            scratch.write("op_summary_" + name + ".csv", summaryHeader + summaryRows);
        }
        return readProfile(scratch.path()).rows;
    };
    EXPECT_EQ(rowsOf({"slice_0_20260102000000", "slice_1_20260102000009", "slice_2_20260102000100"}), 15);
    EXPECT_EQ(rowsOf({"20260102000000", "slice_1_20260102000009"}), 10);
    EXPECT_EQ(rowsOf({"slice_0_20260102000009", "slice_1_20260102000000"}), 10);
    EXPECT_EQ(rowsOf({"slice_0_20260101000000", "slice_1_20260101000001", "slice_2_20260101000002",
                      "slice_0_20260102000000", "slice_1_20260102000009"}),
              10);
    EXPECT_EQ(rowsOf({"slice_0_20260101000000", "slice_1_20260101000001", "20260102000000"}), 5);
    EXPECT_EQ(rowsOf({"0_1_1_20260102000000", "0_2_1_20260102000003", "copy"}), 10);
    EXPECT_THAT(errorOf([&] {
                    rowsOf({"slice_0_20260102000000", "slice_2_20260102000009"});
                }),
                HasSubstr("slice 1 of this table is missing"));
}

TEST(Profile, TheStatisticsShowALostLastSlice) {
    const Scratch scratch;
    scratch.write("op_statistic_20260102000000.csv", "OP Type,Core Type,Count,Total Time(us)\nAdd,AI_CORE,8,20\n");
    scratch.write("op_summary_slice_0_20260102000000.csv", summaryHeader + summaryRows);
    EXPECT_THAT(errorOf([&] { readProfile(scratch.path()); }), HasSubstr("a later slice is missing"));
    scratch.write("op_summary_slice_1_20260102000000.csv", summaryHeader + summaryRows);
    EXPECT_EQ(readProfile(scratch.path()).rows, 10);
}

TEST(Profile, AnOperatorNamedSumIsNoTotal) {
    const Scratch scratch;
    const std::string rows = "Name,Type,Duration(us),Input Shapes\nSum,ReduceSum,3,\nSum,,3,\n";
    EXPECT_EQ(readProfile(scratch.write("p.csv", rows)).microseconds(), 3);
}

/// Nothing in an export says how many rows it has, so only whole rows at the end of a slice can go unnoticed.
TEST(Profile, NoDamageChangesTheTimesInSilence) {
    const Scratch scratch;
    const std::string content = summaryHeader + summaryRows;
    std::vector<std::string> paths(4);
    for (std::size_t slice = 0; slice < paths.size(); ++slice) {
        paths[slice] = scratch.write(fmt::format("op_summary_slice_{0}_2026010200000{0}.csv", slice), content);
    }
    std::mt19937 random(17);
    for (int round = 0; round < 90; ++round) {
        const std::string& path = paths[random() % (paths.size() - 1)];
        const std::size_t cell = content.find(round % 2 == 0 ? ",2.5," : ",100,");
        if (round % 3 == 0) {
            std::filesystem::remove(path);
        } else if (round % 3 == 1) {
            writeFile(path, content.substr(0, cell + 4 - random() % 20));
        } else {
            writeFile(path, std::string(content).replace(cell + 1 + random() % 3, 1, "?"));
        }
        EXPECT_THAT(errorOf([&] { readProfile(scratch.path()); }), HasSubstr("op_summary_slice_")) << round;
        writeFile(path, content);
    }
    EXPECT_EQ(readProfile(scratch.path()).rows, 20);
}

TEST(Profile, NamesThePlaceOfDamage) {
    const Scratch scratch;
    const auto errorFor = [&](const std::string& text) {
        return errorOf([&] { readProfile(scratch.write("p.csv", text)); });
    };
    EXPECT_THAT(errorFor(summaryHeader + summaryRows + "0,cut,Ad"), AllOf(HasSubstr("line 7"), HasSubstr("cut short")));
    EXPECT_THAT(errorFor(summaryHeader + "0,a,Add,AI_CORE,1,fast,\n"), HasSubstr("\"fast\" is not a time"));
    EXPECT_THAT(errorFor("a,b\n1,2\n"), HasSubstr("no columns such as"));
}

/// Three steps, of which the first is ten times as slow, after one kernel that initialises.
ProfiledRun runOf(const std::vector<std::pair<std::string, double>>& kernels,
                  const std::map<std::string, std::string>& origins) {
    const Scratch scratch;
    std::string csv = summaryHeader + "0,init,Assign,AI_CORE,0,500,\n";
    for (int step = 0, time = 1; step < 3; ++step) {
        for (const auto& [name, microseconds] : kernels) {
            csv += fmt::format("0,{},T,AI_CORE,{},{},\n", name, time++, step == 0 ? 10 * microseconds : microseconds);
        }
    }
    std::string graph = "graph { op { name: \"shape\" type: \"Reshape\" }";
    for (const auto& [name, list] : origins) {
        graph += fmt::format(
            R"(op {{ name: "{}" attr {{ key: "_datadump_original_op_names" value {{ list {{ s: [{}] }} }} }} }})", name,
            list);
    }
    return {readProfile(scratch.write("p.csv", csv)), {readGraph(bytesInMemory("g", graph + "}"))}};
}

TEST(Gain, JoinsRecomputedAndStraddlingKernelsAndAddsUp) {
    const ProfiledRun off = runOf({{"abs", 3},
                                   {"relu", 4},
                                   {"exp", 5},
                                   {"ub", 6},
                                   {"neg", 1},
                                   {"conv", 20},
                                   {"conv", 20},
                                   {"cast1", 2},
                                   {"hcom_a", 50}},
                                  {{"ub", R"("mul", "add")"}, {"cast1", ""}});
    const ProfiledRun on = runOf({{"autofuse_0", 4},
                                  {"autofuse_1", 3},
                                  {"autofuse_2", 2},
                                  {"add", 3},
                                  {"conv", 19},
                                  {"conv", 19},
                                  {"cast2", 1},
                                  {"hcom_a", 40}},
                                 {{"autofuse_0", R"("abs", "relu", "shape")"},
                                  {"autofuse_1", R"("abs", "exp")"},
                                  {"autofuse_2", R"("neg", "mul", "ghost")"},
                                  {"cast2", ""}});
    const FusionGain gain = measureGain(off, on);
    const auto pairOf = [](const GainTimes& times) { return Values{times.before, times.after}; };
    ASSERT_EQ(gain.groups.size(), 2);
    EXPECT_THAT(gain.groups[0].kernelsAfter, ElementsAre("autofuse_0", "autofuse_1"));
    EXPECT_THAT(pairOf(gain.groups[0].times), ElementsAre(12, 7));
    EXPECT_THAT(gain.groups[0].untimedMembers, IsEmpty());
    EXPECT_THAT(pairOf(gain.groups[1].times), ElementsAre(7, 5));
    EXPECT_THAT(gain.groups[1].untimedMembers, ElementsAre("ghost"));
    EXPECT_THAT(pairOf(gain.others), ElementsAre(40, 38));
    EXPECT_THAT(pairOf(gain.unattributed), ElementsAre(2, 1));
    EXPECT_THAT(pairOf(gain.whole), ElementsAre(61, 51));
    EXPECT_THAT(pairOf(gain.collectives), ElementsAre(50, 40));

    const FusionGain totals = measureGain({off.profile}, {on.profile});
    EXPECT_THAT(totals.groups, IsEmpty());
    EXPECT_THAT(pairOf(totals.whole), ElementsAre(61, 51));
}

}  // namespace
}  // namespace npuwb::test
