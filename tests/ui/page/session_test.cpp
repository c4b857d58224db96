#include "ui/page/session.h"

#include <QTest>

#include <atomic>

#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

struct Sum {
    /// Negative ones fail, and 0 is no request.
    int term = 0;
    bool showsPartial = false;
    /// Waits to be cancelled.
    bool hangs = false;

    bool operator==(const Sum&) const = default;
    bool isComplete() const { return term != 0; }
};

class Sessions : public testing::Test {
protected:
    using SumSession = ui::Session<Sum, int>;

    ~Sessions() override { isBroken = false; }

    inline static std::atomic<bool> isBroken = false;

    /// Adds the term to the previous result.
    static int analyse(const Sum& sum, const int* previous, const Job& job, const SumSession::ShowPartial& show) {
        if (sum.showsPartial) {
            show(-1);
        }
        while (sum.hangs) {
            job.throwIfCancelled();
            std::this_thread::yield();
        }
        if (sum.term < 0 || isBroken) {
            throw Error(Message::verbatim("Negative"));
        }
        return sum.term + (previous != nullptr ? *previous : 0);
    }

    void submitAndWait(const Sum& sum) {
        session.submit(sum);
        wait();
    }

    void wait() {
        ASSERT_TRUE(QTest::qWaitFor([this] { return !session.runner()->isBusy(); }, 60'000));
    }

    /// The request's term, and the result or 0.
    std::pair<int, int> shown() const { return {session.request().term, session.result() ? *session.result() : 0}; }

    SumSession session{analyse};
};

TEST_F(Sessions, KeepTheOldResultUntilTheNewOneIsReady) {
    submitAndWait({1});
    session.submit({10});
    EXPECT_EQ(shown(), std::pair(10, 1));
    wait();
    EXPECT_EQ(shown(), std::pair(10, 11));
    session.reload();
    wait();
    EXPECT_EQ(shown(), std::pair(10, 10));
    session.submit({});
    EXPECT_EQ(shown(), std::pair(0, 0));
}

TEST_F(Sessions, GoBackAfterAFailureAndDropItsPartialResult) {
    int failures = 0;
    QObject::connect(&session, &SumSession::failed, [&] { ++failures; });
    submitAndWait({1});
    submitAndWait({.term = -5, .showsPartial = true});
    EXPECT_EQ(shown(), std::pair(1, 1));
    EXPECT_EQ(session.failedRequest().value().term, -5);
    EXPECT_EQ(failures, 1);
    submitAndWait({2});
    EXPECT_FALSE(session.failedRequest());
}

TEST_F(Sessions, KeepAFailedRequestIfThereIsNoneToGoBackTo) {
    submitAndWait({.term = -5, .showsPartial = true});
    EXPECT_EQ(shown(), std::pair(-5, 0));
}

TEST_F(Sessions, DropAResultWhoseInputsCanNoLongerBeRead) {
    submitAndWait({1});
    isBroken = true;
    session.reload();
    wait();
    EXPECT_EQ(shown(), std::pair(1, 0));
}

TEST_F(Sessions, HoldARestoredRequestThatFails) {
    submitAndWait({1});
    session.restore({-2});
    wait();
    submitAndWait({-3});
    EXPECT_EQ(shown(), std::pair(-2, 0));
}

TEST_F(Sessions, ACancelKeepsWhatIsShownWithItsRequest) {
    submitAndWait({1});
    session.submit({.term = 2, .hangs = true});
    session.runner()->cancel();
    EXPECT_EQ(shown(), std::pair(1, 1));
    session.submit({.term = 3, .showsPartial = true, .hangs = true});
    ASSERT_TRUE(QTest::qWaitFor([this] { return *session.result() == -1; }, 60'000));
    session.runner()->cancel();
    EXPECT_EQ(shown(), std::pair(3, -1));
    EXPECT_FALSE(session.isBusy());
}

TEST_F(Sessions, DropARequestThatAnotherHasReplaced) {
    session.submit({-1});
    submitAndWait({4});
    EXPECT_EQ(shown(), std::pair(4, 4));
    EXPECT_FALSE(session.failedRequest());
}

}  // namespace

}  // namespace npuwb::test
