#include "core/accuracy/metrics/flips.h"

#include <cmath>
#include <map>

namespace npuwb {
namespace {

constexpr std::size_t flipsListed = 1000;
/// Further flips count as changed decisions, so that memory stays bounded.
constexpr std::size_t mostCloseFlips = 4'000'000;
/// The tolerance of bfloat16. A looser tolerance is the user's choice, and must not turn more flips into ties.
constexpr double loosestRounding = 5e-2;

bool isClearer(const Flip& one, const Flip& other) {
    return std::pair(-one.margin / one.scale, one.index) < std::pair(-other.margin / other.scale, other.index);
}

bool isBeyondRounding(double margin, double scale, bool isProbability) {
    return margin > (isProbability ? loosestRounding * scale : 1e30);
}

}  // namespace

double decisionScale(double value, bool isProbability) {
    // An error in a logit changes its probability by a share of that probability.
    return isProbability ? std::clamp(5 * std::abs(value), 0.01, 1.0) : std::clamp(std::abs(value), 1.0, 1e30);
}

bool TieRule::isWithinNoise(double margin, double scale) const {
    const double allowed = std::min(tolerance, loosestRounding) * (floor > 1 ? std::max(scale, floor) : scale);
    return tolerance > 0 && margin <= std::clamp(noise, allowed / 10, allowed);
}

bool TieRule::isTie(double margin, double scale, bool isProbability) const {
    return !isBeyondRounding(margin, scale, isProbability) &&
           isWithinNoise(static_cast<float>(margin), static_cast<float>(std::min(scale, 1e30)));
}

void FlipTally::addFlip(const Flip& flip, bool isProbability) {
    if (isBeyondRounding(flip.margin, flip.scale, isProbability) || close_.size() == mostCloseFlips) {
        ++clear_;
    } else {
        close_.push_back(
            {static_cast<float>(flip.margin), static_cast<float>(std::min(flip.scale, 1e30)), flip.toward});
    }
    if (flip.margin / flip.scale > bar_) {
        clearest_.push_back(flip);
    }
    if (clearest_.size() >= 2 * flipsListed) {
        keepClearest();
    }
}

void FlipTally::keepClearest() {
    if (clearest_.size() > flipsListed) {
        std::ranges::nth_element(clearest_, clearest_.begin() + flipsListed - 1, isClearer);
        clearest_.resize(flipsListed);
        bar_ = clearest_.back().margin / clearest_.back().scale;
    }
}

void FlipTally::merge(const FlipTally& later) {
    const std::size_t taken = std::min(later.close_.size(), mostCloseFlips - close_.size());
    total_ += later.total_;
    clear_ += later.flips() - taken;
    close_.insert(close_.end(), later.close_.begin(), later.close_.begin() + static_cast<std::ptrdiff_t>(taken));
    clearest_.insert(clearest_.end(), later.clearest_.begin(), later.clearest_.end());
    keepClearest();
    addCalmError(later.calmError_);
}

DecisionCounts FlipTally::judge(double tolerance, double floor) const {
    const TieRule wide{tolerance, floor, 3 * calmError_};
    const TieRule narrow{tolerance, floor, 0};
    std::map<std::uint32_t, std::size_t> tiesToward;
    std::size_t wideTies = 0;
    std::size_t mostOneWay = 0;
    for (const CloseFlip& flip : close_) {
        if (wide.isWithinNoise(flip.margin, flip.scale) && !narrow.isWithinNoise(flip.margin, flip.scale)) {
            ++wideTies;
            mostOneWay = std::max(mostOneWay, ++tiesToward[flip.toward]);
        }
    }
    const bool isBiased = wideTies >= 12 && 200 * wideTies >= total_ && 10 * mostOneWay >= 9 * wideTies;
    DecisionCounts decisions{.total = total_, .changes = clearest_, .tieRule = isBiased ? narrow : wide};
    for (const CloseFlip& flip : close_) {
        decisions.ties += decisions.tieRule.isWithinNoise(flip.margin, flip.scale) ? 1 : 0;
    }
    decisions.changed = flips() - decisions.ties;
    for (Flip& flip : decisions.changes) {
        flip.isTie = decisions.tieRule.isTie(flip.margin, flip.scale, false);
    }
    std::ranges::sort(decisions.changes, [](const Flip& one, const Flip& other) {
        return one.isTie != other.isTie ? other.isTie : isClearer(one, other);
    });
    return decisions;
}

}  // namespace npuwb
