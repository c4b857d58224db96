#include "core/runs/runner.h"

#include <filesystem>
#include <fstream>

#include "core/base/strings.h"
#include "core/runs/report.h"
#include "tests/support/ssh_server.h"

namespace npuwb::test {
namespace {

using namespace std::chrono_literals;

bool isAlive(std::string_view processId) {
    std::string state;
    std::getline(std::ifstream("/proc/" + std::string(processId) + "/stat"), state);
    return !state.empty() && !contains(state, ") Z ");
}

class Runner : public testing::TestWithParam<bool> {
protected:
    Runner() {
        HostSpec spec = GetParam() ? server.emplace().spec() : HostSpec();
        spec.python = "/usr/bin/python3";
        spec.cannScript = scratch.write("set env.sh", "export FROM_CANN=yes\n");
        host = openHost(spec);
    }

    RunRecord start(const std::string& name = "it's a $(run)") { return startRun(*host, plan, scratch.path(name)); }
    RunRecord runToEnd(const std::string& name = "it's a $(run)") {
        return followRun(*host, start(name).folder,
                         {[&](const std::string& step, std::string_view text) { logs[step] += text; }});
    }
    /// Stops following at the first line.
    std::string firstLine(const RunRecord& run) {
        std::stop_source leave;
        std::string line;
        const auto onLog = [&](const std::string&, std::string_view text) {
            line = trimmed(text);
            leave.request_stop();
        };
        EXPECT_THROW(followRun(*host, run.folder, {onLog}, {leave.get_token()}), Cancelled);
        return line;
    }

    Scratch scratch;
    std::optional<SshServer> server;
    std::shared_ptr<Host> host;
    RunPlan plan{.kind = "test"};
    std::map<std::string, std::string> logs;
};

TEST_P(Runner, RunsEachStepAndBringsBackItsLogAndResults) {
    plan.options = {.device = 3, .timeLimit = 2s};
    plan.files["note"] = "模 '$(x)'\n";
    const std::string bytes("\0\1\n2", 4);
    const std::string model = placeOnHost(plan, scratch.write("my \"model\".bin", bytes));
    plan.steps = {{"good",
                   "echo $FROM_CANN $ASCEND_DEVICE_ID \"$A\"; mkdir \"$NPUWB_OUT/a b\"; : >\"$NPUWB_OUT/empty\"\ncat " +
                       model + R"( "$NPUWB_FILES/note" >"$NPUWB_OUT/a b/c"; printf unended)",
                   {{"A", "a 'b'"}}},
                  {"crash", "echo 'EL0004: no memory'; exit 7"},
                  {"needy", "true", {}, "crash"},
                  {"hang", "sleep 600"},
                  {"last", "true", {}, "good"}};
    const RunRecord run = runToEnd();
    EXPECT_EQ(run.state, RunState::Finished);
    EXPECT_EQ(logs["good"], "yes 3 a 'b'\nunended");
    EXPECT_EQ(readFile(run.logOf("good")), logs["good"]);
    EXPECT_EQ(readFile(run.outputOf("good") + "/a b/c"), bytes + plan.files["note"]);
    EXPECT_TRUE(pathExists(run.outputOf("good") + "/empty"));
    std::vector<std::string_view> outcomes;
    for (const StepRecord& step : loadRun(run.folder).steps) {
        outcomes.push_back(stepOutcomeId(step.outcome));
    }
    EXPECT_THAT(outcomes, ElementsAre("succeeded", "failed", "skipped", "timed_out", "succeeded"));
    const Callout failure = explainFailure(run, run.steps[1]).value();
    EXPECT_EQ(failure.title.text(), "crash failed with status 7");
    EXPECT_THAT(joinMessages(failure.lines).text(), HasSubstr("smaller batch"));
    EXPECT_THAT(run.versions.at("python"), HasSubstr("3."));
    EXPECT_FALSE(pathExists(run.workFolder + "/.work"));
    EXPECT_THAT(errorOf([&] { start(); }), HasSubstr("is not empty"));
}

TEST_P(Runner, WorksOnACopyOfTheSourcesAndSendsOnlyWhatChanged) {
    scratch.write("project/keep.py", "kept");
    scratch.write("project/sub/edit.py", "one");
    scratch.write("project/.git/HEAD", "");
    scratch.write("project/data.bin", std::string(17 << 20, 'x'));
    plan.steps = {{"list", "cd " + placeOnHost(plan, scratch.path("project"), true) +
                               "; ls -A; cat sub/edit.py; echo spoilt >keep.py"}};
    const RunRecord run = runToEnd("first");
    EXPECT_EQ(logs["list"], "data.bin\nkeep.py\nsub\none");
    EXPECT_THAT(run.leftOut, IsEmpty());
    EXPECT_EQ(readFile(scratch.path("project/keep.py")), "kept");
    if (GetParam()) {
        const std::string store = server->path(".cache/npu-workbench/uploads");
        const std::string sent = listFolder(store).at(0);
        const std::uint64_t inode = stampOf(sent).inode;
        scratch.write("project/sub/edit.py", "two");
        runToEnd("second");
        EXPECT_THAT(logs["list"], testing::EndsWith("two"));
        EXPECT_EQ(listFolder(store).size(), 4);
        EXPECT_EQ(stampOf(sent).inode, inode);
    }
}

TEST_P(Runner, GoesOnUnwatchedAndCanBeRejoined) {
    const std::string gate = shellWord(scratch.path("gate"));
    plan.steps = {
        {"slow", "echo before; until [ -e " + gate + " ]; do sleep 0.05; done; echo after | tee \"$NPUWB_OUT/r\""}};
    const RunRecord started = start();
    EXPECT_EQ(firstLine(started), "before");
    host = openHost(host->spec());
    scratch.write("gate", "");
    const RunRecord run = followRun(*host, started.folder);
    EXPECT_EQ(readFile(run.logOf("slow")), "before\nafter\n");
    EXPECT_EQ(readFile(run.outputOf("slow") + "/r"), "after\n");
}

TEST_P(Runner, CancelEndsTheWholeTree) {
    plan.steps = {{"tree", "setsid sleep 600 & a=$!; env -i sleep 600 & b=$!; trap '' TERM; echo $a $b $$; wait"},
                  {"next", "true"}};
    const RunRecord started = start();
    const std::string processes = firstLine(started);
    const RunRecord run = cancelRun(*host, started.folder);
    EXPECT_EQ(run.state, RunState::Cancelled);
    EXPECT_EQ(run.steps[0].outcome, StepOutcome::Stopped);
    EXPECT_EQ(run.steps[1].outcome, StepOutcome::Skipped);
    EXPECT_THAT(split(processes, ' '), testing::Each(Not(testing::Truly(isAlive))));
}

INSTANTIATE_TEST_SUITE_P(Runs, Runner, testing::Bool(),
                         [](const auto& kind) { return kind.param ? "OverSsh" : "Here"; });

TEST(Runs, AFollowerOutlastsADroppedConnection) {
    const SshServer server;
    const Scratch scratch;
    HostSpec spec = server.spec();
    spec.python = "/usr/bin/python3";
    const auto host = openHost(spec);
    const RunPlan plan{
        .steps = {{"slow", "echo a; until [ -e " + scratch.path("gate") + " ]; do sleep 0.05; done; echo b"}}};
    std::string log;
    const auto onLog = [&](const std::string&, std::string_view text) {
        if (std::exchange(log, log + std::string(text)).empty()) {
            EXPECT_THROW(host->run({SshServer::dropScript}), HostError);
            scratch.write("gate", "");
        }
    };
    EXPECT_EQ(followRun(*host, startRun(*host, plan, scratch.path("run")).folder, {onLog}).state, RunState::Finished);
    EXPECT_EQ(log, "a\nb\n");
    EXPECT_EQ(server.logins(), 2);
}

TEST(Runs, AFolderFromElsewhereTouchesNothing) {
    const Scratch scratch;
    const std::string precious = scratch.write("work/.work/id", "another");
    scratch.write("run/placeholder", "");
    saveRun({.folder = scratch.path("run"),
             .request = "{}",
             .host = {.prefix = "env"},
             .workFolder = scratch.path("work"),
             .id = "1",
             .steps = {{"a"}}});
    EXPECT_EQ(cancelRun(*openHost({.prefix = "env"}), scratch.path("run")).state, RunState::Lost);
    EXPECT_TRUE(pathExists(precious));
    std::string saved = readFile(scratch.path("run/run.json"));
    scratch.write("run/run.json", saved.replace(saved.find("\"version\": 1"), 12, "\"version\": 2"));
    EXPECT_THAT(errorOf([&] { loadRun(scratch.path("run")); }), HasSubstr("a newer NPU Workbench"));
}

TEST(RunReport, RoundsTimes) {
    EXPECT_EQ(describeDuration(59.96).text(), "1 min 00 s");
    EXPECT_EQ(describeDuration(119.7).text(), "2 min 00 s");
    EXPECT_EQ(describeDuration(7190).text(), "2 h 00 min");
}

}  // namespace
}  // namespace npuwb::test
