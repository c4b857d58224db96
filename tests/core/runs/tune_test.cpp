#include "core/project/run_kinds.h"
#include "core/report/document_text.h"
#include "core/runs/tune/result.h"
#include "core/runs/tune/settings.h"
#include "tests/support/tune_run.h"

namespace npuwb::test {
namespace {

class TuneRun : public testing::Test {
protected:
    /// Of a search that has passed, but for these changes to its summary.
    Verdict verdictWith(const char* changes) {
        folder = makeTuneRun(scratch, "run", {"m/a"}, "mixed_float16", Json::parse(changes));
        const RunOutcome outcome = assessRun(loadRun(folder));
        text = toTerminalText(outcome.blocks, {.width = 600});
        EXPECT_EQ(outcome.json().at("tune").at("verdict"), verdictId(outcome.verdict()));
        EXPECT_FALSE(outcome.stamp().empty());
        return outcome.verdict();
    }

    Scratch scratch;
    std::string folder;
    std::string text;
};

TEST_F(TuneRun, APassNeedsAWholeSearchAndInputsThatItDidNotUse) {
    EXPECT_EQ(verdictWith("{}"), Verdict::Pass);
    for (const auto& [changes, why] : std::initializer_list<std::pair<const char*, const char*>>{
             {R"({"inputs": {"held_back": 0}})", "needed all inputs"},
             {R"({"inputs": {"held_back": 0, "first_held_back": 0, "count": 1}})", "only one sample"},
             {R"({"is_complete": false})", "best result so far"},
             {R"({"checks_device": true})", "not confirmed on the device"},
             {R"({"checks_device": true, "lacking_adapter": "npu_device"})", "has no npu_device"},
             {R"({"operators": 0})", "no float32 operator"}}) {
        EXPECT_EQ(verdictWith(changes), Verdict::Suspect) << changes;
        EXPECT_THAT(text, HasSubstr(why));
        EXPECT_THAT(readTunedSettings(folder).kept, ElementsAre("m/a"));
    }
}

TEST_F(TuneRun, NoSettingsComeFromASearchThatFailed) {
    for (const char* changes : {R"({"kept": null})", R"({"share_16_bit": 0})", R"({"device_has_run": false})"}) {
        EXPECT_EQ(verdictWith(changes), Verdict::Fail) << changes;
        EXPECT_THAT(errorOf([&] { readTunedSettings(folder); }), HasSubstr("no settings that pass"));
    }
}

TEST_F(TuneRun, TheVerdictComesFromTheOutputsAndNotFromTheSummary) {
    EXPECT_EQ(verdictWith(R"({"tuned": {"changed": ["y"]}})"), Verdict::Fail);
    verdictWith("{}");
    scratch.write("run/tune/out/tuned.npz", zipBytes({{"y.npy", npyBytes({3}, {1.5, 2.5, 9})}}));
    EXPECT_EQ(assessRun(loadRun(folder)).verdict(), Verdict::Fail);
    scratch.write("run/tune/out/tune.json", R"({"mode": "mixed_float16"})");
    EXPECT_THAT(errorOf([&] { assessRun(loadRun(folder)); }), HasSubstr("tune.json: it is damaged"));
}

TEST_F(TuneRun, TheLimitIsNamedWhenItEndedTheSearch) {
    EXPECT_EQ(verdictWith(R"({"minimal": false, "reached_limit": true})"), Verdict::Pass);
    EXPECT_THAT(text, AllOf(HasSubstr("stopped at the trial limit"), Not(HasSubstr("minimal"))));
}

TEST_F(TuneRun, EveryKindOfCheckReachesOneAtItsLimit) {
    const auto errorOver = [](const std::string& id, double figure, double limit) {
        return TrialResult{.assessment = {{{id, "", Verdict::Fail, figure, limit}}}}.errorOverLimit().value_or(-1);
    };
    EXPECT_NEAR(errorOver("element-limit", 0.03, 0.01), 3, 1e-9);
    EXPECT_NEAR(errorOver("criterion:cosine", 0.998, 0.999), 2, 1e-9);
    EXPECT_NEAR(errorOver("criterion:psnr", 20, 40), 10, 1e-9);
    EXPECT_GT(errorOver("decisions", 1, 0), 1);
    EXPECT_EQ(errorOver("nonfinite", 5, 0), -1);
}

TEST_F(TuneRun, BadSettingsAreRefusedBeforeItStarts) {
    const ModelRequest model{.model = scratch.write("m.h5", "weights")};
    const auto refusal = [](const TuneRequest& request) { return errorOf([&] { planTune(request); }); };
    EXPECT_THAT(refusal({.model = model, .mode = "allow_hf32"}), HasSubstr("cannot be tuned"));
    EXPECT_THAT(refusal({.model = model, .mode = "force_fp16,mixed_float16"}), HasSubstr("one mode"));
    EXPECT_THAT(refusal({.model = model, .mode = "mixed_bfloat16", .chip = "910"}), HasSubstr("no bfloat16"));
    EXPECT_THAT(refusal({.model = model, .mostTrials = 0}), HasSubstr("at least 1"));
    EXPECT_EQ(refusal({.model = model, .mode = "allow_mix_precision"}), "no error");
}

}  // namespace
}  // namespace npuwb::test
