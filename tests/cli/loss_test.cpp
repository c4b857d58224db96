
#include "core/base/json.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

TEST(LossCommand, TheSamplePassesAndIsLabelled) {
    const CommandResult done = run("npuwb", {"loss", "--sample", "--json"});
    EXPECT_EQ(done.status, 0);
    const Json json = Json::parse(done.output);
    EXPECT_EQ(json.at("verdict"), "pass");
    EXPECT_EQ(json.at("sample"), true);
    EXPECT_EQ(json.at("candidate").at("points"), 300);
    EXPECT_EQ(json.at("candidate").at("last").at(0), 600);
    EXPECT_THAT(run("npuwb", {"loss", "--sample"}).output, HasSubstr("Sample: trained on CPU"));
}

TEST(LossCommand, ACandidateThatStallsIsSuspect) {
    const Scratch scratch;
    std::string falling;
    std::string stalling;
    for (int step = 1; step <= 200; ++step) {
        const std::string start = "step " + std::to_string(step) + " loss=";
        falling += start + std::to_string(300 - step) + "\n";
        stalling += start + std::to_string(300 - std::min(step, 100)) + "\n";
    }
    const CommandResult done =
        run("npuwb", {"loss", scratch.write("gpu.log", falling), scratch.write("npu.log", stalling), "--json"});
    EXPECT_EQ(done.status, 1);
    EXPECT_EQ(Json::parse(done.output).at("verdict"), "suspect");
    EXPECT_EQ(Json::parse(done.output).at("lower"), "reference");
}

TEST(LossCommand, SaysSoWhenTheOnlySeriesIsNoLoss) {
    const Scratch scratch;
    const std::string log = scratch.write("history.csv", "epoch,accuracy\n0,0.5\n1,0.6\n");
    EXPECT_THAT(run("npuwb", {"loss", log, log, "--json"}).output, HasSubstr("its name does not suggest a loss"));
    EXPECT_THAT(run("npuwb", {"loss", log, log, "--json", "--series", "accuracy"}).output,
                Not(HasSubstr("its name does not suggest a loss")));
}

TEST(LossCommand, FewPointsDoNotPassAndEveryPointIsExported) {
    const Scratch scratch;
    const std::string gpu = scratch.write("gpu.log", "step 1 loss=2\nstep 2 loss=1\n");
    const std::string npu = scratch.write("npu.log", "step 1 loss=2.5\n");
    const CommandResult done = run("npuwb", {"loss", gpu, npu, "--json", "--csv", scratch.path("points.csv")});
    EXPECT_EQ(done.status, 1);
    EXPECT_EQ(Json::parse(done.output).at("verdict"), "suspect");
    EXPECT_THAT(readFile(scratch.path("points.csv")), AllOf(HasSubstr("1,2,2.5,0.5"), HasSubstr("2,1,,")));
    EXPECT_EQ(run("npuwb", {"loss", gpu, npu, "--seeded"}).status, 1);
    EXPECT_EQ(run("npuwb", {"loss", gpu, npu, "--series", "accuracy"}).status, 2);
    EXPECT_EQ(run("npuwb", {"loss", gpu}).status, 2);
}

}  // namespace
}  // namespace npuwb::test
