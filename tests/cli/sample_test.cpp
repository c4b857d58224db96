
#include "core/base/json.h"
#include "core/io/files.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

TEST(SampleCommand, WritesOnlyIntoANewFolder) {
    const TemporaryFolder folder;
    const std::string demo = folder.path("new/演示 1");
    const CommandResult done = run("npuwb", {"sample", demo, "--json"});
    ASSERT_EQ(done.status, 0);
    EXPECT_EQ(Json::parse(done.output)["written"]["folder"], demo);
    EXPECT_THAT(readFile(demo + "/preview/tuned/run.json"), HasSubstr(realPath(demo) + "/preview/classifier.pb"));

    writeFile(demo + "/src/model.py", "my edit");
    for (const std::string& taken : {demo, demo + "/src/model.py"}) {
        const CommandResult again = run("npuwb", {"sample", taken, "--force"});
        EXPECT_EQ(again.status, 2);
        EXPECT_THAT(again.errors, HasSubstr("already exists"));
    }
    EXPECT_EQ(readFile(demo + "/src/model.py"), "my edit");
    EXPECT_EQ(run("npuwb", {"sample"}).status, 2);
}

}  // namespace
}  // namespace npuwb::test
