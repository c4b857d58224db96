#include "core/project/project_json.h"
#include "core/project/project_summary.h"
#include "tests/core/project/earned_report.h"

namespace npuwb::test {
namespace {

class NamedComparisons : public EarnedReport {
protected:
    void add(const std::string& name, const std::string& values) {
        putComparison(project, name,
                      {.reference = scratch.write("p/" + name + "/cpu.json", right),
                       .candidates = {{scratch.write("p/" + name + "/npu.json", values), "mixed_float16"}}});
    }

    Words names() const {
        Words all;
        std::ranges::transform(project.comparisons, std::back_inserter(all), &NamedComparison::name);
        return all;
    }

    Words problems() const { return stateOf(WorkStep::Predictions).assessment.problems(); }
};

TEST_F(NamedComparisons, ANameReplacesOnlyItsOwnComparison) {
    add("val", allNan);
    add("", right);
    add("test", right);
    EXPECT_THAT(names(), ElementsAre("main", "val", "test"));
    EXPECT_THAT(problems(), Contains("val:mixed_float16:nonfinite"));
    add(" val ", right);
    EXPECT_THAT(names(), ElementsAre("main", "val", "test"));
    EXPECT_TRUE(passes());
    EXPECT_EQ(assessed().comparisons.at(1).name, "val");
    EXPECT_THAT(errorOf([&] { putComparison(project, "a\nb", {}); }), HasSubstr("one short line"));
}

TEST_F(NamedComparisons, TheyAreSavedCheckedAndRelinked) {
    add("", right);
    add("验证集", right);
    project.chosenMode = "allow_mix_precision";
    saveAndLoad();
    EXPECT_EQ(project.chosenMode, "mixed_float16");
    EXPECT_EQ(Json::parse(readFile(file)).at("comparisons").at(0).at("reference"), "验证集/cpu.json");
    EXPECT_EQ(project.inputs.size(), 4);
    EXPECT_THAT(toTerminalText(projectBlocks(summariseProject(project, file, {})), {.width = 200}),
                AllOf(HasSubstr("Chosen mode"), HasSubstr("Comparison “验证集”")));
    std::filesystem::rename(scratch.path("p/验证集"), scratch.path("p/moved"));
    EXPECT_EQ(checkInputs(project).size(), 2);
    project = withRelinkedInput(project, scratch.path("p/验证集"), scratch.path("p/moved"));
    EXPECT_THAT(checkInputs(project), IsEmpty());
    EXPECT_TRUE(passes());
}

TEST_F(NamedComparisons, OneThatCannotBeReadHidesNoOtherAndCannotBeAccepted) {
    add("good", right);
    add("bad", "[9, 9, 1]");
    add("broken", "[1, 2");
    for (const bool isMissing : {false, true}) {
        if (isMissing) {
            std::filesystem::remove(scratch.path("p/broken/npu.json"));
        }
        const Json json = toJson(assessed());
        EXPECT_EQ(json.at("comparisons").at(0).at("verdict"), "pass");
        EXPECT_EQ(json.at("comparisons").at(1).at("verdict"), "fail");
        EXPECT_THAT(json.at("comparisons").at(2).at("error").dump(), HasSubstr("broken/npu.json"));
        EXPECT_EQ(json.at("steps").at(3).at("standing"), "error");
        EXPECT_THAT(text(), HasSubstr("Comparison “bad”"));
        EXPECT_THAT(errorOf([&] { accept(WorkStep::Predictions); }), HasSubstr("cannot be accepted"));
    }
    add("bad", right);
    project.accepted[WorkStep::Predictions] = {.reason = "Written by hand", .problems = problems()};
    EXPECT_FALSE(passes());
}

TEST_F(NamedComparisons, OneThatLacksASideIsAGap) {
    putComparison(project, "later", {});
    EXPECT_EQ(standing(WorkStep::Predictions), Standing::NotDone);
    add("", right);
    saveAndLoad();
    EXPECT_THAT(problems(), ElementsAre("later:incomplete"));
}

TEST_F(NamedComparisons, AnAcceptanceOfVersionOneOutlastsAnotherComparisonButDoesNotCoverIt) {
    predict("[1.5, 2.5, 3.6]");
    saveAndLoad();
    Json json = Json::parse(readFile(file));
    json["version"] = 1;
    json["accepted"]["accuracy"] = {{"reason", "Small"}, {"problems", {"mixed_float16:fail"}}};
    writeFile(file, json.dump());
    project = loadProject(file);
    EXPECT_THAT(names(), ElementsAre("main"));
    add("val", right);
    saveAndLoad();
    EXPECT_EQ(standing(WorkStep::Predictions), Standing::Accepted);
    add("val", "[1.5, 2.5, 3.6]");
    EXPECT_EQ(standing(WorkStep::Predictions), Standing::Lapsed);
}

TEST_F(NamedComparisons, MistakesInTheFileAreNamed) {
    const std::pair<const char*, const char*> cases[] = {
        {R"({"chosen_mode": "fp61"})", "There is no precision mode"},
        {R"({"comparisons": [{"reference": "a"}]})", "\"comparisons[0].name\" is missing"},
        {R"({"comparisons": [{"name": " "}]})", "one short line"},
        {R"({"comparisons": [{"name": "a", "tolerence": 1}]})", "Change it to \"tolerance\""},
        {R"({"comparisons": [{"name": "a"}, {"name": "a "}]})", "already a comparison"},
        {R"({"predictions": {}, "comparisons": [{"name": "main"}]})", "already a comparison"}};
    for (const auto& one : cases) {
        EXPECT_THAT(errorOf([&] { projectFromJson(Json::parse(one.first)); }), HasSubstr(one.second));
    }
}

TEST_F(NamedComparisons, TheFileOfVersionTwoHoldsThem) {
    project = loadProject(NPUWB_TESTS_DIR "/core/project/versions/2.npuwb");
    EXPECT_THAT(names(), ElementsAre("main", "验证集"));
    EXPECT_EQ(project.comparisons.at(1).request.tolerance, 0.02);
    EXPECT_EQ(project.accepted.at(WorkStep::Predictions).chosenMode, project.chosenMode);
}

}  // namespace
}  // namespace npuwb::test
