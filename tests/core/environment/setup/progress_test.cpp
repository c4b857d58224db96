#include "core/environment/setup/progress.h"

#include "tests/core/environment/setup/stand_ins.h"

namespace npuwb::test {
namespace {

class SetupProgress : public SetupStandIns {
protected:
    SetupProgress() {
        checks.setup = {.arch = "aarch64", .home = scratch.path(), .python = "/opt/tf/bin/python"};
        for (const SetupStep& step : planSetup({}).steps) {
            for (const std::string& id : step.checks) {
                checks.checks.push_back({.id = id, .status = CheckStatus::Pass});
            }
        }
        set("open-device", CheckStatus::Skip);
        set("build-bazel", CheckStatus::Fail);
    }

    void set(std::string_view id, CheckStatus status) {
        std::ranges::find(checks.checks, id, &Check::id)->status = status;
    }

    SetupPlan ticked(bool wantsNewEnvironment = false) const {
        SetupPlan made = planSetup(fittedToHost(request, checks, wantsNewEnvironment));
        tickFromChecks(made, checks);
        return made;
    }

    static std::string stepsIn(const SetupPlan& plan, SetupStepState state) {
        std::vector<std::string> ids;
        for (const SetupStep& step : plan.steps) {
            if (step.state == state) {
                ids.push_back(step.id);
            }
        }
        return join(ids, " ");
    }

    EnvResult checks;
};

TEST_F(SetupProgress, KeepsAnInterpreterThatHasTheRightTensorFlow) {
    set("protobuf-version", CheckStatus::Warn);
    const SetupPlan made = ticked();
    EXPECT_EQ(made.request.python, "/opt/tf/bin/python");
    EXPECT_EQ(stepsIn(made, SetupStepState::Pending), "runtime-deps verify");
    EXPECT_THAT(stepsIn(made, SetupStepState::NotNeeded),
                AllOf(HasSubstr("hdf5"), HasSubstr("bazel"), HasSubstr("configure")));
    EXPECT_THAT(made.warnings.at(0).text(), HasSubstr("changes the packages of /opt/tf/bin/python"));
    EXPECT_EQ(stepsIn(ticked(true), SetupStepState::Done), "cann");
}

TEST_F(SetupProgress, LeavesAnotherInterpreterAloneUnlessItWasNamed) {
    set("tf-abi", CheckStatus::Fail);
    EXPECT_EQ(ticked().request.python, "");
    EXPECT_EQ(stepsIn(ticked(), SetupStepState::Done), "cann");
    checks.host.python = checks.setup.python;
    EXPECT_EQ(ticked().request.python, "/opt/tf/bin/python");
    EXPECT_EQ(stepsIn(ticked(), SetupStepState::Pending), "bazel tf-install verify");
}

TEST_F(SetupProgress, KnowsItsOwnEnvironmentAndAnotherArchitecture) {
    checks.setup.python = scratch.path("npu-setup/env-tf2/bin/python3");
    set("open-device", CheckStatus::Pass);
    EXPECT_EQ(ticked().stepsLeft(), 0);
    EXPECT_THAT(ticked().warnings, IsEmpty());
    request.arch = Arch::X86;
    EXPECT_EQ(ticked().stepsLeft(), 7);
    EXPECT_THAT(ticked().warnings.at(0).text(), HasSubstr("The host is aarch64"));
}

TEST_F(SetupProgress, AsksTheHostAboutTheBuildAndChangesNothing) {
    set("tf-version", CheckStatus::Skip);
    writeScript();
    ASSERT_NE(shell("BUILD_FAILS=1 bash setup.sh").status, 0);
    const std::string list = "find npu-setup -printf '%p %T@\\n'";
    const std::string before = shell(list).output;
    SetupPlan made = plan();
    tickFromChecks(made, checks);
    tickFromHost(made, *openHost({.prefix = "env HOME=" + shellWord(scratch.path()) +
                                            " PATH=" + shellWord(environment.at("PATH"))}));
    EXPECT_EQ(stepsIn(made, SetupStepState::Done),
              "cann python hdf5 build-deps bazel tf-source nsync-patch nsync-pin configure");
    EXPECT_EQ(stepsIn(made, SetupStepState::Pending), "build tf-install runtime-deps adapter cann-deps verify");
    EXPECT_THAT(made.steps.at(9).evidence.text(), HasSubstr("has not finished"));
    EXPECT_EQ(shell(list).output, before);
}

TEST(SetupPlanOptions, RefusesWhatCannotWork) {
    const auto errorFor = [](const SetupRequest& request) { return errorOf([&] { planSetup(request); }); };
    EXPECT_THAT(errorFor({.workDir = "a\nb"}), HasSubstr("line break"));
    EXPECT_THAT(errorFor({.workDir = "/a:b"}), HasSubstr("colon"));
    EXPECT_THAT(errorFor({.mirror = "-o x"}), HasSubstr("is not a mirror"));
    EXPECT_THAT(errorFor({.adapter = "https://a.invalid/npu_device-2.6.5.whl"}), HasSubstr("must be a file"));
    EXPECT_THAT(errorFor({.adapter = "a.zip"}), HasSubstr("not a wheel or a .run"));
    EXPECT_THAT(errorFor({.adapter = "npu_bridge-1.15.0-any.whl"}), HasSubstr("needs npu_device-2.6.5"));
    EXPECT_THAT(errorFor({.adapter = "Ascend-cann-tfplugin_7.0.0_linux-x86_64.run"}),
                HasSubstr("another stack or arch"));
}

}  // namespace
}  // namespace npuwb::test
