#include <csignal>
#include <filesystem>

#include "core/project/project_json.h"
#include "core/project/recovery.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {
namespace fs = std::filesystem;

Project titled(const std::string& title) {
    return {.details = {.title = title}, .logs = {"/data/\xb2\xe2.log"}, .inputs = {{"/data/\xb2\xe2.log", {1, "x"}}}};
}

TEST(ProjectRecovery, LiveWorkIsPrivateAndNotOffered) {
    const Scratch scratch;
    const std::string folder = scratch.path("state/recovery");
    RecoveryCopy copy(folder);
    EXPECT_FALSE(pathExists(folder));
    EXPECT_THAT(findAbandonedWork(folder), IsEmpty());

    copy.keep(titled("first"), "");
    copy.keep(titled("second"), "");
    EXPECT_THAT(findAbandonedWork(folder), IsEmpty());
    EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
    ASSERT_EQ(listFolder(folder).size(), 2);
    for (const std::string& path : listFolder(folder)) {
        EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
    }

    fs::remove_all(folder);
    copy.keep(titled("third"), "");
    EXPECT_EQ(listFolder(folder).size(), 2);
    EXPECT_THAT(findAbandonedWork(folder), IsEmpty());
    copy.discard();
    EXPECT_THAT(listFolder(folder), IsEmpty());
}

TEST(ProjectRecovery, TheWorkOfAKilledProcessIsOffered) {
    const Scratch scratch;
    const auto crash = [&] {
        RecoveryCopy copy(scratch.path());
        copy.keep(titled("earlier"), "/data/p.npuwb");
        copy.keep(titled("unsaved"), "/data/p.npuwb");
        std::raise(SIGKILL);
    };
    EXPECT_EXIT(crash(), testing::KilledBySignal(SIGKILL), "");

    const std::vector<AbandonedWork> found = findAbandonedWork(scratch.path());
    ASSERT_EQ(found.size(), 1);
    EXPECT_EQ(found[0].projectPath, "/data/p.npuwb");
    EXPECT_TRUE(holdSameWork(found[0].project, titled("unsaved")));
    EXPECT_EQ(found[0].project.inputs, titled("unsaved").inputs);
    discardAbandoned(found[0]);
    EXPECT_THAT(listFolder(scratch.path()), IsEmpty());
}

TEST(ProjectRecovery, TheNewestComesFirstAndADamagedCopyIsLeft) {
    const Scratch scratch;
    for (const char* title : {"older", "newer"}) {
        RecoveryCopy(scratch.path()).keep(titled(title), "");
    }
    const std::string damaged = scratch.write("work-broken.json", "{\"project\":");
    const std::vector<AbandonedWork> found = findAbandonedWork(scratch.path());
    ASSERT_EQ(found.size(), 2);
    EXPECT_EQ(found[0].project.details.title, "newer");
    EXPECT_EQ(found[0].projectPath, "");
    EXPECT_TRUE(pathExists(damaged));
    EXPECT_THAT(errorOf([&] { RecoveryCopy(damaged + "/inside").keep({}, ""); }), HasSubstr("cannot keep a copy"));
}

}  // namespace
}  // namespace npuwb::test
