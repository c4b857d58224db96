#include "core/adapter/mixlist.h"

#include "core/base/strings.h"
#include "core/porting/lint/lint.h"
#include "core/runs/preview/preview.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

std::vector<std::string> warningsAbout(const char* mixlist, const std::set<std::string>& model = {}) {
    std::vector<std::string> texts;
    for (const MixlistWarning& warning : mixlistWarnings(Json::parse(mixlist), model)) {
        texts.push_back(warning.text.text());
    }
    return texts;
}

TEST(Mixlist, GivesEveryNameOfAType) {
    EXPECT_THAT(cannTypesOf({"Sum", "Softmax", "Square"}),
                ElementsAre("ReduceSum", "ReduceSumD", "SoftmaxV2", "Square"));
    EXPECT_THAT(cannTypesOf({"ReduceMeanD", "OwnKernel"}), ElementsAre("OwnKernel", "ReduceMean", "ReduceMeanD"));
}

TEST(Mixlist, NamesTheEntriesThatCannDrops) {
    EXPECT_THAT(warningsAbout(R"({"black-list": {"to-add": ["Softmax", "MatMul", "Loglp", "Exp", "SliceD", "Own"]}})"),
                ElementsAre(HasSubstr("Did you mean Log1p?"), HasSubstr("Write MatMulV2"),
                            HasSubstr("is not in any of"), HasSubstr("Write SoftmaxV2.")));
    EXPECT_THAT(warningsAbout(R"({"gray-list": {"to-add": ["Pow"]}})"), ElementsAre(HasSubstr("of black-list")));
    EXPECT_THAT(warningsAbout(R"({"gray-list": {"to-add": ["Pow"]}, "black-list": {"to-remove": ["Pow"]}})"),
                IsEmpty());
    EXPECT_THAT(warningsAbout(R"({"black-list": {"to-add": ["ReduceSum"]}})", {"Sum"}),
                ElementsAre(HasSubstr("also compile as ReduceSumD")));
    EXPECT_THAT(warningsAbout(R"({"black-list": {"to-add": ["ReduceSumD"]}})", {"Sum"}), IsEmpty());
}

TEST(Mixlist, HasNoWarningAboutAListThatWeWrite) {
    for (const auto& entry : cannOperatorFacts().at("names").items()) {
        const Json written = {{"black-list", {{"to-add", cannTypesOf({entry.key()})}}}};
        EXPECT_THAT(warningsAbout(written.dump().c_str(), {entry.key()}), IsEmpty()) << entry.key();
    }
}

TEST(Mixlist, AllowsTheElevenCombinationsOfTheGraphEngine) {
    // From the lowest bit: adding to and removing from the gray, the white and the black list.
    const std::set<unsigned> allowed = {32, 8, 1, 33, 9, 4, 6, 36, 16, 18, 24};
    const Words lists = {"gray-list", "white-list", "black-list"};
    for (unsigned bits = 1; bits < 64; ++bits) {
        Json mixlist;
        for (unsigned bit = 0; bit < 6; ++bit) {
            if ((bits >> bit) % 2 == 1) {
                mixlist[lists[bit / 2]][bit % 2 == 0 ? "to-add" : "to-remove"] = Json::array({"Exp"});
            }
        }
        EXPECT_EQ(whyMixlistIsRefused(mixlist).empty(), allowed.contains(bits)) << mixlist;
    }
}

TEST(Mixlist, TheLintReadsTheFileThatAScriptNames) {
    const Scratch scratch;
    const auto lintWith = [&](const std::string& value) {
        scratch.write("p/src/train.py",
                      "import os, npu_device\noptions = npu_device.global_options()\n"
                      "options.precision_mode_v2 = 'mixed_float16'\noptions.modify_mixlist = " +
                          value + "\nnpu_device.open().as_default()\n");
        std::string lines;
        for (const LintEntry& entry : lintPaths({{scratch.path("p")}}).entries) {
            lines += entry.finding.rule == "mixlist-entry" ? lintLine(entry.finding) : "";
        }
        return lines;
    };
    const std::string dropped = R"({"black-list": {"to-add": ["Sum"]}})";
    scratch.write("p/src/conf/ops.json", "\xEF\xBB\xBF" + dropped + "\r\n");
    scratch.write("p/src/good.json", R"({"black-list": {"to-add": ["ReduceSumD"]}})");
    scratch.write("p/src/cut.json", R"({"black-list": )");
    scratch.write("outside.json", dropped);
    for (const char* value : {"'./conf/ops.json'", "os.path.join(os.path.dirname(__file__), 'conf', 'ops.json')"}) {
        EXPECT_THAT(lintWith(value), AllOf(HasSubstr(":4:"), HasSubstr("warning"), HasSubstr("ReduceSum, ReduceSumD")));
    }
    EXPECT_THAT(lintWith("'cut.json'"), HasSubstr("error mixlist-entry"));
    for (const char* value : {"'good.json'", "'missing.json'", "'../../outside.json'", "flags.path"}) {
        EXPECT_EQ(lintWith(value), "") << value;
    }
}

TEST(Mixlist, TheHostsChipChoosesTheFamilyAndItsLists) {
    EXPECT_EQ(chipFamilyOf("", {"910B3"}).id, "a2");
    EXPECT_EQ(chipFamilyOf("", {"910B"}).id, "910");
    EXPECT_EQ(chipFamilyOf("950", {"910B"}).id, "950");
    EXPECT_EQ(chipFamilyOf("", {}).id, "a2");
    const auto folderFor = [](const char* chip) {
        return emulationSettings(chipFamilyOf("", {chip}), {}, {chip}).at("chip").at("folders").at(0);
    };
    EXPECT_EQ(folderFor("910B3"), "ascend910b");
    EXPECT_EQ(folderFor("Ascend910"), "ascend910_93");
    EXPECT_EQ(folderFor("910ProB"), "ascend910");
    EXPECT_THAT(describeLists({{"chip", "950"}}).text(), HasSubstr("910B. The lists for Ascend 950"));
}

}  // namespace
}  // namespace npuwb::test
