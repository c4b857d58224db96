// A loss comparison for programs: JSON, and the table of points.

#include <cmath>

#include "core/loss/report.h"
#include "core/loss/words.h"
#include "core/report/table_export.h"

namespace npuwb {
namespace {

Json stepJson(double x) {
    return x == std::floor(x) && std::abs(x) < 0x1p53 ? Json(static_cast<std::int64_t>(x)) : Json(x);
}

Json lossSideJson(const LossSide& side, std::size_t paired) {
    const LossSeries& series = *side.series;
    return {{"path", side.log->path},
            {"series", series.name},
            {"axis", axisId(series.axis)},
            {"points", series.x.size()},
            {"first", Json::array({stepJson(series.x.front()), series.y.front()})},
            {"last", Json::array({stepJson(series.x.back()), series.y.back()})},
            {"nonfinite", side.nonFinite},
            {"first_nonfinite", side.firstNonFinite ? stepJson(series.x[*side.firstNonFinite]) : Json()},
            {"not_compared", series.x.size() - std::min(paired, series.x.size())},
            {"replaced", series.replaced},
            {"available_series", side.log->names()}};
}

Json lossWindowJson(const LossWindow& window) {
    return {{"from", stepJson(window.from)},
            {"to", stepJson(window.to)},
            {"points", window.points},
            {"reference_mean", window.means.reference},
            {"candidate_mean", window.means.candidate},
            {"relative_difference", window.means.relative()},
            {"standard_error", window.standardError.value_or(NAN)},
            {"differs", window.differs ? Json(*window.differs) : Json()}};
}

}  // namespace

Json toJson(const LossResult& result) {
    const std::vector<LossWindow> differing = result.differingWindows();
    const auto lower = std::ranges::count_if(differing, [](const LossWindow& one) { return one.means.relative() < 0; });
    const LossSide* broken = result.firstNonFiniteSide();
    Json json = {
        {"verdict", result.verdict() ? Json(verdictId(*result.verdict())) : Json()},
        {"summary", lossHeadline(result).title.text()},
        {"next_step", lossNextStep(result).text()},
        {"sample", !result.assessment.stamp.empty()},
        {"seeded", result.request.seeded},
        {"reference", lossSideJson(result.reference, result.pairs.size())},
        {"candidate", lossSideJson(result.candidate, result.pairs.size())},
        {"pairing", result.isPairedByNearest ? "nearest" : "exact"},
        {"compared", result.pairs.size()},
        {"first_nonfinite", broken == nullptr ? Json()
                                              : Json{{"side", broken == &result.reference ? "reference" : "candidate"},
                                                     {"x", stepJson(broken->xAt(broken->firstNonFinite.value_or(0)))}}},
        {"first_point_difference", result.pairs.empty() ? Json() : Json(result.pairs.front().relative())},
        {"mean_point_difference", result.meanPointDifference},
        {"points_over_limit", result.pointsOverLimit},
        {"first_over_limit", result.firstOverLimit ? stepJson(result.firstOverLimit->x) : Json()},
        {"windows_differing", differing.size()},
        {"differs_from", differing.empty() ? Json() : stepJson(differing.front().from)},
        {"lower", differing.empty()
                      ? Json()
                      : Json(lower == std::ssize(differing) ? "candidate"
                             : lower == 0                   ? "reference"
                                                            : "mixed")},
        {"windows", Json::array()},
        {"notes", Json::array()}};
    for (const LossWindow& window : result.windows) {
        json["windows"].push_back(lossWindowJson(window));
    }
    for (const Message& caveat : lossCaveats(result)) {
        json["notes"].push_back(caveat.text());
    }
    return json;
}

void saveLossPoints(const LossResult& result, const OutputFile& file) {
    const auto title = [&](std::string_view name) {
        return Column{Message::verbatim(std::string(name) + (result.assessment.stamp.empty() ? "" : " (sample)"))};
    };
    Table table{
        {{Message::verbatim(axisId(result.axis))}, title("reference"), title("candidate"), title("difference")}};
    const LossSide& reference = result.reference;
    const LossSide& candidate = result.candidate;
    const auto next = [](const LossSide& side, std::size_t i) {
        return i < side.series->x.size() ? side.xAt(i) : HUGE_VAL;
    };
    for (std::size_t r = 0, c = 0; r < reference.series->x.size() || c < candidate.series->x.size();) {
        const double x = std::min(next(reference, r), next(candidate, c));
        const auto take = [&](const LossSide& side, std::size_t& i) {
            return next(side, i) == x ? std::optional(side.series->y[i++]) : std::nullopt;
        };
        const std::optional<double> first = take(reference, r);
        const std::optional<double> second = take(candidate, c);
        table.rows.push_back({Cell::number(x, NumberStyle::Count), Cell::number(first), Cell::number(second),
                              Cell::number(first && second ? std::optional(*second - *first) : std::nullopt)});
    }
    saveTable(table, file);
}

}  // namespace npuwb
