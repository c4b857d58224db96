#include <numeric>

#include "core/accuracy/compare.h"
#include "core/project/acceptance.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

Standing standingAfter(const Assessment& then, const Assessment& now) {
    const Acceptance acceptance = acceptProblems({then}, "Known", "");
    return standingOf({now}, &acceptance);
}

Assessment failingAt(double figure, double limit, const std::string& id = "limit") {
    return {{{id, "a", Verdict::Fail, figure, limit}}};
}

TEST(AcceptedFigures, LapseWhenClearlyWorseWhicheverWayThatIs) {
    struct Case {
        std::string id;
        double limit, accepted, holds, lapses;
    };
    for (const Case& one : std::vector<Case>{{"error", 0.01, 0.011, 0.015, 900},
                                             {"error", 0.01, 0.011, 0.0105, 0.02},
                                             {"error", 0.01, 900, 1000, inf},
                                             {"error", 0.01, 900, 1, nan},
                                             {"changed", 0, 1, 1, 2},
                                             {"cosine", 0.9999, 0.9996, 0.9995, 0.999},
                                             {"share", 0.9, 0.2, 0.5, 0.1},
                                             {"points", 100, 90, 70, 20},
                                             {"criterion:psnr", 40, 38, 36, 30}}) {
        const Assessment then = failingAt(one.accepted, one.limit, one.id);
        EXPECT_EQ(standingAfter(then, failingAt(one.holds, one.limit, one.id)), Standing::Accepted) << one.id;
        EXPECT_EQ(standingAfter(then, failingAt(one.lapses, one.limit, one.id)), Standing::Lapsed) << one.id;
    }
}

TEST(AcceptedFigures, OneOutputsErrorDoesNotCoverAnothers) {
    const Assessment then = failingAt(900, 0.01);
    Assessment now = then;
    now.checks.push_back(failingAt(0.011, 0.01).checks.front());
    EXPECT_EQ(standingAfter(then, now), Standing::Accepted);
    now.checks.back().figure = 500;
    EXPECT_EQ(standingAfter(then, now), Standing::Lapsed);
    now.checks.back() = {"constant", "a", Verdict::Suspect};
    EXPECT_EQ(standingAfter(then, now), Standing::Lapsed);
}

TEST(AcceptedFigures, AreBoundToHowManyValuesAreOverTheLimit) {
    Scratch scratch;
    Assessment preliminary;
    const auto withWrong = [&](std::size_t count) {
        Values values(10'000);
        std::iota(values.begin(), values.end(), 1.0);
        const std::string reference = scratch.write("cpu.npy", npyBytes({values.size()}, values));
        for (std::size_t i = 0; i < count; ++i) {
            values[9'999 - i * 3] *= 1.02;
        }
        const std::string candidate = scratch.write("npu.npy", npyBytes({values.size()}, values));
        return compare({.reference = reference, .candidates = {{candidate, "mixed_float16"}}}, {},
                       {.onVerdicts = [&](const CompareResult& result) { preliminary = result.assessment(); }})
            .assessment();
    };
    const Assessment then = withWrong(100);
    EXPECT_EQ(preliminary.problems(), then.problems());
    EXPECT_EQ(standingAfter(then, preliminary), Standing::Accepted);
    EXPECT_THAT(errorOf([&] { acceptProblems({preliminary}, "Known", ""); }), HasSubstr("not counted yet"));
    EXPECT_EQ(standingAfter(then, withWrong(150)), Standing::Accepted);
    EXPECT_THAT(joinMessages(whyLapsed({withWrong(151)}, acceptProblems({then}, "Known", ""))).text(),
                HasSubstr("151 values over the limit, but had 100 when"));
}

TEST(AcceptedFigures, AGapIsBoundToItsCounts) {
    const auto lacking = [](int files) {
        Assessment assessment = failingAt(1, 0);
        assessment.gaps.push_back({"a", Message("{} files lack a partner", {toArgument(files)})});
        return assessment;
    };
    EXPECT_EQ(standingAfter(lacking(10), lacking(11)), Standing::Accepted);
    EXPECT_EQ(standingAfter(lacking(10), lacking(900)), Standing::Lapsed);
    EXPECT_EQ(standingAfter(failingAt(1, 0), lacking(1)), Standing::Lapsed);
}

/// Its runs are written by hand; no device and no TensorFlow made them.
}  // namespace
}  // namespace npuwb::test
