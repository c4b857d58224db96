#include "core/loss/comparison.h"

#include <algorithm>
#include <cmath>

namespace npuwb {

const LossLimits& lossLimits() {
    static const LossLimits limits = [] {
        const Json facts = loadFacts("loss_curves.json");
        const auto value = [&](const char* name) { return facts.at(name).at("value"); };
        return LossLimits{value("seeded"),       value("standard_errors"),       value("windows"),
                          value("level"),        value("level_with_references"), value("descent"),
                          value("spike_ranges"), value("missing_share"),         value("other_series")};
    }();
    return limits;
}

std::size_t LossSide::indexFrom(double x) const {
    if (isCounted) {
        return static_cast<std::size_t>(std::clamp(std::ceil(x) - 1, 0.0, static_cast<double>(size())));
    }
    return static_cast<std::size_t>(std::ranges::lower_bound(series->x, x - shift) - series->x.begin());
}

std::size_t LossSide::indexNearest(double x) const {
    const std::size_t after = std::min(indexFrom(x), size() - 1);
    return after > 0 && x - xAt(after - 1) <= xAt(after) - x ? after - 1 : after;
}

std::optional<std::size_t> LossSide::firstNonFinite() const {
    const std::vector<double>& values = series->worstValues();
    const auto found = std::ranges::find_if(values, [](double y) { return !std::isfinite(y); });
    return found == values.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - values.begin()));
}

std::size_t LossSide::nonFinite() const {
    return static_cast<std::size_t>(
        std::ranges::count_if(series->worstValues(), [](double y) { return !std::isfinite(y); }));
}

double LossPair::relative() const {
    return candidate == reference ? 0 : (candidate - reference) / std::abs(reference);
}

std::vector<const LossSide*> LossComparison::sides() const {
    std::vector<const LossSide*> all;
    std::ranges::transform(references, std::back_inserter(all), [](const LossSide& side) { return &side; });
    all.push_back(&candidate);
    return all;
}

std::vector<LossWindow> LossComparison::differingWindows() const {
    std::vector<LossWindow> found;
    std::ranges::copy_if(windows, std::back_inserter(found), [](const LossWindow& one) { return one.differs == true; });
    return found;
}

const LossSide* LossComparison::firstNonFiniteSide() const {
    const LossSide* first = nullptr;
    double firstX = INFINITY;
    for (const LossSide* side : sides()) {
        if (const auto index = side->firstNonFinite(); index && side->xAt(*index) < firstX) {
            first = side;
            firstX = side->xAt(*index);
        }
    }
    return first;
}

std::vector<std::string> LossComparison::commonSeries() const {
    std::vector<std::string> names = reference().log->names();
    for (const LossSide* side : sides()) {
        std::erase_if(names, [&](const std::string& name) { return side->log->find(name) == nullptr; });
    }
    return names;
}

void LossComparison::addCheck(const Assessment::Check& check, LossFinding finding) {
    assessment.checks.push_back(check);
    if (check.outcome != Verdict::Pass) {
        finding.outcome = check.outcome;
        const auto milder =
            std::ranges::find_if(findings, [&](const auto& one) { return one.outcome < check.outcome; });
        findings.insert(milder, std::move(finding));
    }
}

void LossComparison::addGap(std::string_view id, LossFinding finding) {
    const std::string& subject = candidate.series->name;
    assessment.gaps.push_back(
        {subject, finding.lines.empty() ? finding.title : finding.lines.front(), subject + ":" + std::string(id)});
    findings.push_back(std::move(finding));
}

}  // namespace npuwb
