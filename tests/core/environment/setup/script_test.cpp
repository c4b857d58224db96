#include "tests/core/environment/setup/stand_ins.h"

namespace npuwb::test {
namespace {

using testing::ContainsRegex;
using testing::StartsWith;

class SetupScript : public SetupStandIns {};

TEST_F(SetupScript, PassesShellcheckForEveryStackAndArchitecture) {
    std::vector<std::string> scripts;
    for (const Stack stack : {Stack::Tf1, Stack::Tf2}) {
        for (const Arch arch : {Arch::Arm, Arch::X86}) {
            SetupRequest each{.arch = arch, .stack = stack};
            if (stack == Stack::Tf1) {
                each = {arch, stack, "/a b/'c' \"$(d)\" `e` \\", "https://m.invalid/$x", "a b.run", "none", "python3"};
            }
            scripts.push_back(scratch.write(setupScriptName(each), setupScript(planSetup(each))));
            EXPECT_THAT(readFile(scripts.back()), Not(HasSubstr("sudo")));
        }
    }
    const CommandResult checked = run("shellcheck", scripts);
    EXPECT_EQ(checked.status, 0) << checked.output;
}

TEST_F(SetupScript, BuildsInOrderAndThenOnlyVerifies) {
    writeScript();
    const CommandResult first = shell("bash setup.sh");
    ASSERT_EQ(first.status, 0) << first.output << first.errors;
    const std::string calls = takeCalls();
    EXPECT_THAT(split(trimmed(calls), '\n'),
                ElementsAre("conda create python=3.8", "conda install hdf5=1.10", StartsWith("pip numpy==1.21.6 wheel"),
                            "pip numpy==1.21.6 --no-build-isolation h5py==3.7.0", HasSubstr("linux-arm64.sha256"),
                            HasSubstr("linux-arm64"), HasSubstr("v2.6.5.tar.gz"), HasSubstr("1.22.0.tar.gz"),
                            "configure 0 -march=armv8-a", "bazel build --config=opt",
                            StartsWith("pip --no-deps tensorflow-2.6.5-cp38"),
                            AllOf(StartsWith("pip numpy==1.21.6"), HasSubstr(" keras>=2.6,<2.7 ")),
                            HasSubstr("npu_device-2.6.5"), StartsWith("pip numpy==1.21.6 decorator"), "verify"));
    EXPECT_EQ(shell("bash setup.sh").status, 0);
    EXPECT_EQ(takeCalls(), "verify\n");
    EXPECT_EQ(shell(". npu-setup/activate-tf2.sh; command -v python").output,
              scratch.path("npu-setup/env-tf2/bin/python\n"));
}

TEST_F(SetupScript, PatchesPinsAndSetsTheAbiOnce) {
    writeScript();
    ASSERT_EQ(shell("bash setup.sh && bash setup.sh --redo nsync-pin --redo configure").status, 0);
    const std::string archive = built("patched/1.22.0.tar.gz");
    EXPECT_THAT(shell("tar -xzOf " + archive + " nsync-1.22.0/platform/c++11/atomic.h").output,
                AllOf(StartsWith("NSYNC_CPP_START_\n\n#define ATM_CB_() __sync_synchronize()\n"),
                      HasSubstr("\tint result = (atomic_compare_exchange_demo (w, &a, b,\n\t\t     order_relacq));\n"
                                "\tATM_CB_();\n\treturn result;\n}\nstatic int other () {\n\treturn (1);\n}")));
    std::string expected = workspace;
    expected.replace(expected.find("bb"), 2, hashOf(archive));
    expected.insert(expected.find("            \"https://upstream"), "            \"file://" + archive + "\",\n");
    EXPECT_EQ(readFile(built("tensorflow/tensorflow/workspace2.bzl")), expected);
    EXPECT_THAT(readFile(built("tensorflow/.tf_configure.bazelrc")),
                testing::EndsWith("python\"\n\nbuild --cxxopt=-D_GLIBCXX_USE_CXX11_ABI=0\n"));
}

TEST_F(SetupScript, StopsAtFilesOfAnotherShape) {
    serveNsync({"nomb", "acq", "rel"});
    serveTensorFlow("nothing = 1\n");
    writeScript();
    EXPECT_THAT(shell("bash setup.sh").output, HasSubstr("does not have the four functions"));
    EXPECT_FALSE(pathExists(built("patched/1.22.0.tar.gz")));
    serveNsync({"nomb", "acq", "rel", "relacq"});
    writeScript();
    EXPECT_THAT(shell("rm npu-setup/downloads/nsync*; bash setup.sh").output, HasSubstr("has no nsync entry"));
    EXPECT_EQ(readFile(built("tensorflow/tensorflow/workspace2.bzl")), "nothing = 1\n");
}

TEST_F(SetupScript, GoesOnFromTheStepThatFailed) {
    writeScript();
    const CommandResult failed = shell("BUILD_FAILS=1 bash setup.sh");
    EXPECT_NE(failed.status, 0);
    EXPECT_THAT(failed.errors, HasSubstr("Stopped in the step build."));
    EXPECT_THAT(takeCalls(), testing::EndsWith("bazel build --config=opt\n"));
    EXPECT_THAT(shell("bash setup.sh --status").output,
                ContainsRegex("configure +done\nbuild +interrupted\ntf-install +to-do"));
    EXPECT_EQ(shell("bash setup.sh").status, 0);
    EXPECT_THAT(takeCalls(), StartsWith("bazel build"));
}

TEST_F(SetupScript, DoesNotTakeAKilledStepForDone) {
    writeScript();
    // The interpreter is in place, so the step's own test would hold.
    const std::string conda = readFile(scratch.path("bin/micromamba"));
    program("bin/micromamba", conda + "[[ -z $SCRIPT_PID ]] || kill -KILL \"$SCRIPT_PID\"");
    EXPECT_NE(shell("bash -c 'SCRIPT_PID=$$ exec bash setup.sh'").status, 0);
    EXPECT_EQ(takeCalls(), "conda create python=3.8\n");
    EXPECT_EQ(shell("bash setup.sh").status, 0);
    EXPECT_THAT(takeCalls(), StartsWith("conda create"));
}

TEST_F(SetupScript, RefusesAnAlteredDownload) {
    writeScript();
    shell("cp -r served good; echo >>served/bazel-3.7.2-linux-arm64; echo >>served/v2.6.5.tar.gz");
    EXPECT_THAT(shell("bash setup.sh").output, HasSubstr("Refused bazel-3.7.2-linux-arm64"));
    EXPECT_FALSE(pathExists(built("bin/bazel")));
    EXPECT_THAT(shell("cp good/bazel* served/; bash setup.sh").output, HasSubstr("Refused tensorflow-2.6.5.tar.gz"));
    EXPECT_FALSE(pathExists(built("tensorflow")));
    EXPECT_EQ(shell("cp good/* served/; bash setup.sh").status, 0);
}

TEST_F(SetupScript, UsesAMirrorOnlyForPinnedDownloads) {
    request.mirror = "https://mirror.invalid";
    writeScript();
    ASSERT_EQ(shell("bash setup.sh").status, 0);
    EXPECT_THAT(takeCalls(), AllOf(HasSubstr("curl https://mirror.invalid/https://github.com/google/nsync/"),
                                   HasSubstr("curl https://mirror.invalid/https://github.com/tensorflow/"),
                                   Not(HasSubstr("invalid/https://github.com/bazelbuild"))));
}

TEST_F(SetupScript, KeepsAnAwkwardPathAsText) {
    request.workDir = "~/it's \"a\" $(touch ~ran) `b` & 工作";
    writeScript();
    const CommandResult done = shell("bash setup.sh");
    ASSERT_EQ(done.status, 0) << done.errors;
    EXPECT_THAT(readFile(built("tensorflow/tensorflow/workspace2.bzl")), HasSubstr("/it%27s%20%22a%22%20%24%28touch"));
    EXPECT_EQ(shell(". it*/activate-tf2.sh; command -v python").output, scratch.path(work() + "/env-tf2/bin/python\n"));
    EXPECT_FALSE(pathExists(scratch.path("~ran")));
}

TEST_F(SetupScript, InstallsThePublishedWheelAndALegacyAdapterOnX86) {
    request = {.arch = Arch::X86, .stack = Stack::Tf1, .adapter = "old plugin.run", .cannScript = request.cannScript};
    writeScript();
    scratch.write("old plugin.run", R"([[ $1 == --noexec ]] || exit 1; d=${2#*=}/run_package; mkdir -p "$d"
echo '[[ $1 == --noexec ]] && mkdir -p "${2#*=}/bin" && touch "${2#*=}/bin/npu_bridge-1.15.0-any.whl"' >"$d/inner.run")");
    EXPECT_THAT(shell("bash setup.sh").errors, HasSubstr("is for Linux x86_64, but this is Linux aarch64"));
    environment["MACHINE"] = "x86_64";
    EXPECT_THAT(shell("ADAPTER_SAYS='undefined symbol: x' bash setup.sh").output,
                HasSubstr("npu_bridge was installed, but does not load"));
    EXPECT_THAT(takeCalls(), AllOf(HasSubstr("pip download tensorflow-cpu==1.15.0"), HasSubstr("gast==0.2.2"),
                                   HasSubstr("npu_bridge-1.15.0-any.whl"), Not(HasSubstr("curl"))));
    EXPECT_EQ(shell("bash setup.sh").status, 0);
    EXPECT_EQ(shell(". npu-setup/activate-tf1.sh; echo $JOB_ID").output, "job1\n");
    EXPECT_THAT(shell("bash setup.sh --status").output, ContainsRegex("adapter +done"));
    EXPECT_THAT(shell("echo >>'old plugin.run'; bash setup.sh --status").output, ContainsRegex("adapter +to-do"));
}

TEST_F(SetupScript, MindsAnAdapterOnThePythonPath) {
    writeScript();
    scratch.write("Ascend/tfplugin/npu_device/__init__.py", "");
    const std::string script = "PYTHONPATH=~/Ascend/tfplugin:/other bash setup.sh 2>&1";
    EXPECT_THAT(shell(script).output, HasSubstr("Ascend/tfplugin would hide this one"));
    ASSERT_EQ(shell("bash setup.sh && " + script).status, 0);
    EXPECT_THAT(shell(". npu-setup/activate-tf2.sh; echo $PYTHONPATH").output,
                StartsWith(scratch.path("Ascend/tfplugin")));
}

TEST_F(SetupScript, BootstrapsBazelForTensorFlow1) {
    request.stack = Stack::Tf1;
    scratch.write("served/bazel-0.26.1-dist.zip", "zip");
    program("bin/unzip", R"(echo 'mkdir output; cp "$HOME"/served/bazel-3.7.2-linux-arm64 output/bazel' >compile.sh)");
    writeScript();
    const CommandResult done = shell("BAZEL_LABEL=0.26.1 WHEEL_VERSION=1.15.0 bash setup.sh");
    ASSERT_EQ(done.status, 0) << done.output;
    EXPECT_THAT(readFile(built("tensorflow/tensorflow/workspace.bzl")), HasSubstr("file://"));
}

TEST_F(SetupScript, DoesWithoutConda) {
    program("bin/python3.8", R"([[ $2 == venv ]] && mkdir -p "$3/bin" && cp "$HOME/python" "$3/bin/"; echo 3.8)");
    program("bin/make",
            R"([[ $1 != install ]] || { p=$(<prefix); mkdir -p "$p"/{lib,include}; touch "$p/include/hdf5.h"; })");
    program("source/hdf5/configure", "echo \"${1#*=}\" >prefix");
    shell("tar -czf served/hdf5-1.10.5.tar.gz -C source hdf5");
    writeScript();
    scratch.write("setup.sh", setupDefinitions(plan()) + "conda_program() { false; }\nmain --redo hdf5\n");
    const CommandResult done = shell("bash setup.sh");
    ASSERT_EQ(done.status, 0) << done.output << done.errors;
    EXPECT_THAT(takeCalls(), AllOf(Not(HasSubstr("conda")), HasSubstr("hdf5-1.10.5.tar.gz")));
    EXPECT_THAT(shell(". npu-setup/activate-tf2.sh; echo $LD_LIBRARY_PATH").output,
                StartsWith(scratch.path("npu-setup/hdf5-1.10.5/lib")));
}

TEST_F(SetupScript, SkipsTheBuildForAGoodTensorFlowOnly) {
    writeScript();
    ASSERT_EQ(shell("bash setup.sh && rm -r npu-setup/build-tf2").status, 0);
    EXPECT_THAT(shell("bash setup.sh --status").output, ContainsRegex("build +not-needed\ntf-install +done"));
    EXPECT_THAT(shell("ABI=1 bash setup.sh --status").output, ContainsRegex("build +to-do\ntf-install +to-do"));
    EXPECT_FALSE(pathExists(built("")));
}

TEST_F(SetupScript, SaysWhatIsMissingAndLeavesOthersFilesAlone) {
    writeScript();
    scratch.write("npu-setup/env-tf2/mine", "");
    EXPECT_THAT(shell("bash setup.sh 2>&1").output, HasSubstr("is in the way"));
    EXPECT_TRUE(pathExists(scratch.path("npu-setup/env-tf2/mine")));
    EXPECT_THAT(shell("rm -r npu-setup/env-tf2 npu-setup/*.whl; GCC=4.8.5 bash setup.sh 2>&1").output,
                AllOf(StartsWith("The adapter is not at"), HasSubstr("GCC 4.8.5 is too old")));
    EXPECT_THAT(shell("rm -r cann/opp; bash setup.sh 2>&1").output, HasSubstr("Stopped in the step cann"));
    EXPECT_EQ(shell("bash setup.sh --skip cann --skip adapter --skip verify").status, 0);
    EXPECT_THAT(shell("bash setup.sh --skip nothing").errors, HasSubstr("takes one of: cann python"));
}

}  // namespace
}  // namespace npuwb::test
