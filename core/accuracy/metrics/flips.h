#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace npuwb {

/// A decision on which the two sides differ.
struct Flip {
    /// The elements that the reference and the candidate choose. They are the same where each value is a decision.
    std::size_t index = 0;
    std::size_t otherIndex = 0;
    /// Each side's value at `index`.
    double reference = 0;
    double candidate = 0;
    /// How far the reference was from deciding as the candidate does. Infinite where no rounding can explain it.
    double margin = 0;
    /// The tolerance times this is the most that rounding may move the margin.
    double scale = 1;
    /// Its place in the ranking, from 0.
    std::size_t rank = 0;
    /// The class that the candidate chooses; for a threshold, 1 if it is over it.
    std::uint32_t toward = 0;
    bool isTie = false;
};

/// The most that rounding may move a value that decides, as a multiple of the tolerance.
double decisionScale(double value, bool isProbability);

/// Separates ties from changed decisions. The default rule finds no ties.
struct TieRule {
    double tolerance = 0;
    double floor = 1;
    double noise = 0;

    bool isWithinNoise(double margin, double scale) const;
    bool isTie(double margin, double scale, bool isProbability) const;
};

struct DecisionCounts {
    std::size_t total = 0;
    /// Without the ties.
    std::size_t changed = 0;
    std::size_t ties = 0;
    /// The clearest thousand, in that order.
    std::vector<Flip> changes;
    TieRule tieRule;
};

/// Collects flips. Which of them are ties depends on the tolerance, and is judged later.
class FlipTally {
public:
    void addDecisions(std::size_t count) { total_ += count; }
    void addFlip(const Flip& flip, bool isProbability);
    /// The error of a value that had no part in any flip.
    void addCalmError(double error) { calmError_ = std::max(calmError_, error); }
    void merge(const FlipTally& later);

    std::size_t total() const { return total_; }
    std::size_t flips() const { return clear_ + close_.size(); }

    /// A flip is a tie if its margin is within the rounding noise. The noise is three times the largest error
    /// elsewhere, clamped to between 10 % and 100 % of what the tolerance allows. Errors that push many decisions the
    /// same way count as a bias, not as noise. `floor` is `Metrics::floor`.
    DecisionCounts judge(double tolerance, double floor) const;

private:
    struct CloseFlip {
        float margin = 0;
        float scale = 0;
        std::uint32_t toward = 0;
    };

    void keepClearest();

    std::size_t total_ = 0;
    std::size_t clear_ = 0;
    /// The flips that may be ties.
    std::vector<CloseFlip> close_;
    std::vector<Flip> clearest_;
    /// A later flip must be clearer than this to be listed.
    double bar_ = -1;
    double calmError_ = 0;
};

}  // namespace npuwb
