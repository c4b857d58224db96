
#include "core/base/json.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

Json apiJson(const std::string& query) {
    return Json::parse(run("npuwb", {"api", query, "--json"}).output);
}

TEST(ApiCommand, ShowsAnEntryInFull) {
    const CommandResult done = run("npuwb", {"api", "horovod.tensorflow.allreduce"});
    EXPECT_EQ(done.status, 0);
    EXPECT_THAT(done.output, AllOf(HasSubstr("hccl_ops.allreduce(tensor, reduction, fusion=1"),
                                   HasSubstr("from npu_bridge.hccl import hccl_ops"), HasSubstr("no \"mean\"")));
}

TEST(ApiCommand, TakesSeveralWordsAndAPackage) {
    const CommandResult done = run("npuwb", {"api", "loss", "scaling", "--package", "npu_device"});
    EXPECT_THAT(done.output, AllOf(HasSubstr("NpuLossScaleOptimizer"), Not(HasSubstr("FixedLossScaleManager"))));
    EXPECT_EQ(run("npuwb", {"api", "--package", "torch"}).status, 2);
}

TEST(ApiCommand, PrintsApisAndOptionsAsJson) {
    const Json api = apiJson("alltoallv")["entries"][0];
    EXPECT_EQ(api["name"], "hccl_ops.all_to_all_v");
    EXPECT_EQ(api["listed_as"], "alltoallv");
    const Json option = apiJson("dump_path")["entries"][0];
    EXPECT_EQ(option["spellings"]["session"], "dump_path");
    EXPECT_EQ(option["spellings"]["global"], "dump_config.dump_path");
}

TEST(ApiCommand, SuggestsANameAndFailsWhenNothingMatches) {
    const CommandResult done = run("npuwb", {"api", "NPUEstimater"});
    EXPECT_EQ(done.status, 1);
    EXPECT_THAT(done.output, HasSubstr("Did you mean NPUEstimator"));
    EXPECT_THAT(apiJson("NPUEstimater")["entries"], IsEmpty());
}

TEST(ApiCommand, GivesExamplesThatPassTheLint) {
    const Scratch scratch;
    const Json listing = apiJson("");
    int count = 0;
    for (const Json& entry : listing["entries"]) {
        if (entry.contains("example")) {
            scratch.write("examples/e" + std::to_string(++count) + ".py", entry["example"].get<std::string>() + "\n");
        }
    }
    EXPECT_GT(count, 100);
    const CommandResult done = run("npuwb", {"lint", scratch.path("examples")});
    EXPECT_EQ(done.status, 0);
    EXPECT_THAT(done.output, AllOf(Not(HasSubstr(": error ")), Not(HasSubstr(": warning "))));
}

}  // namespace
}  // namespace npuwb::test
