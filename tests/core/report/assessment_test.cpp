#include "core/report/assessment.h"

#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

using enum Verdict;

TEST(Assessments, PassOnlyWithACheckAndWithoutAGap) {
    Assessment assessment{.leftOut = {"time"}};
    EXPECT_EQ(assessment.verdict(), Suspect);
    EXPECT_EQ(assessment.verdictIfJudged(), std::nullopt);
    assessment.checks.push_back({"limit", "a", Pass});
    EXPECT_EQ(assessment.verdict(), Pass);
    EXPECT_THAT(assessment.problems(), IsEmpty());
    EXPECT_EQ(assessment.exitStatus(), ExitStatus::Fine);
    assessment.gaps.push_back({"b", Message::verbatim("Unread")});
    EXPECT_EQ(assessment.verdict(), Suspect);
    EXPECT_THAT(assessment.problems(), ElementsAre("b:suspect"));
    EXPECT_EQ(assessment.exitStatus(), ExitStatus::ProblemFound);
}

TEST(Assessments, APartThatCheckedNothingIsAGap) {
    Assessment whole{{{"limit", "a", Pass}}};
    whole.include({}, "b");
    EXPECT_THAT(whole.problems(), ElementsAre("b:suspect"));
}

TEST(Assessments, NameEachSubjectOnceAndNumberRepeatedProblems) {
    const Assessment part{
        {{"l2", "y", Suspect}, {"limit", "y", Fail}, {.id = "nan", .problem = "nan"}, {.id = "nan", .problem = "nan"}}};
    Assessment whole;
    whole.include(part, "fp16");
    whole.includeAsOne(part, "bf16");
    EXPECT_THAT(whole.problems(), ElementsAre("fp16:y:fail", "fp16:nan", "fp16:nan#2", "bf16:fail"));
}

TEST(Assessments, WarningsChangeTheVerdictButNotTheExitStatusOfAList) {
    EXPECT_EQ(assessCounts(0, 3).verdict(), Suspect);
    EXPECT_EQ(assessCounts(0, 3).exitStatus(), ExitStatus::Fine);
    EXPECT_EQ(assessCounts(1, 0).exitStatus(), ExitStatus::ProblemFound);
}

}  // namespace

}  // namespace npuwb::test
