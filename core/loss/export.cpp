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
    const std::optional<std::size_t> firstNonFinite = side.firstNonFinite();
    return {{"path", side.log->path},
            {"series", series.name},
            {"axis", axisId(series.axis)},
            {"points", series.x.size()},
            {"first", Json::array({stepJson(series.x.front()), series.y.front()})},
            {"last", Json::array({stepJson(series.x.back()), series.y.back()})},
            {"nonfinite", side.nonFinite()},
            {"first_nonfinite", firstNonFinite ? stepJson(series.x[*firstNonFinite]) : Json()},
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
            {"standard_error", window.standardError},
            {"band", Json::array({window.low, window.high})},
            {"differs", window.differs ? Json(*window.differs) : Json()}};
}

Json lossComparisonJson(const LossComparison& comparison) {
    const std::vector<LossWindow> differing = comparison.differingWindows();
    const auto lower = std::ranges::count_if(differing, [](const LossWindow& one) { return one.means.relative() < 0; });
    const LossSide* broken = comparison.firstNonFiniteSide();
    const std::size_t paired = comparison.pairs.size();
    Json json = {{"verdict", verdictId(comparison.assessment.verdict())},
                 {"summary", lossHeadline(comparison).title.text()},
                 {"next_step", lossNextStep(comparison).text()},
                 {"candidate", lossSideJson(comparison.candidate, paired)},
                 {"pairing", comparison.isPairedByNearest ? "nearest" : "exact"},
                 {"compared", paired},
                 {"first_nonfinite", broken == nullptr
                                         ? Json()
                                         : Json{{"side", broken == &comparison.candidate ? "candidate" : "reference"},
                                                {"x", stepJson(broken->xAt(broken->firstNonFinite().value_or(0)))}}},
                 {"first_point_difference", paired == 0 ? Json() : Json(comparison.pairs.front().relative())},
                 {"mean_point_difference", comparison.meanPointDifference},
                 {"points_over_limit", comparison.pointsOverLimit},
                 {"first_over_limit", comparison.firstOverLimit ? stepJson(comparison.firstOverLimit->x) : Json()},
                 {"windows_differing", differing.size()},
                 {"differs_from", differing.empty() ? Json() : stepJson(differing.front().from)},
                 {"lower", differing.empty()
                               ? Json()
                               : Json(lower == std::ssize(differing) ? "candidate"
                                      : lower == 0                   ? "reference"
                                                                     : "mixed")},
                 {"windows", Json::array()},
                 {"notes", Json::array()}};
    for (const LossWindow& window : comparison.windows) {
        json["windows"].push_back(lossWindowJson(window));
    }
    for (const Message& note : lossNotes(comparison)) {
        json["notes"].push_back(note.text());
    }
    return json;
}

}  // namespace

Json toJson(const LossResult& result) {
    const LossComparison& worst = result.worst();
    Json json = lossComparisonJson(worst);
    json["summary"] = lossHeadline(result).title.text();
    json["sample"] = !result.assessment.stamp.empty();
    json["seeded"] = result.request.seeded;
    json["reference"] = lossSideJson(worst.reference(), worst.pairs.size());
    for (const LossSide& reference : worst.references) {
        json["references"].push_back(lossSideJson(reference, worst.pairs.size()));
    }
    for (const LossComparison& comparison : result.comparisons) {
        json["candidates"].push_back(lossComparisonJson(comparison));
    }
    return json;
}

void saveLossPoints(const LossResult& result, const OutputFile& file) {
    const std::vector<const LossSide*> runs = result.runs();
    const bool isPair = runs.size() == 2;
    const auto title = [&](std::string_view name) {
        return Column{Message::verbatim(std::string(name) + (result.assessment.stamp.empty() ? "" : " (sample)"))};
    };
    Table table{{{Message::verbatim(axisId(result.worst().axis))}}};
    for (const LossSide* run : runs) {
        table.columns.push_back(title(!isPair ? run->name : run == runs.front() ? "reference" : "candidate"));
    }
    if (isPair) {
        table.columns.push_back(title("difference"));
    }
    std::vector<std::size_t> places(runs.size());
    const auto nextOf = [&](std::size_t run) {
        return places[run] < runs[run]->size() ? runs[run]->xAt(places[run]) : HUGE_VAL;
    };
    for (;;) {
        double x = HUGE_VAL;
        for (std::size_t run = 0; run < runs.size(); ++run) {
            x = std::min(x, nextOf(run));
        }
        if (x == HUGE_VAL) {
            break;
        }
        std::vector<Cell> row = {Cell::number(x, NumberStyle::Count)};
        for (std::size_t run = 0; run < runs.size(); ++run) {
            row.push_back(
                Cell::number(nextOf(run) == x ? std::optional(runs[run]->series->y[places[run]++]) : std::nullopt));
        }
        if (isPair) {
            row.push_back(Cell::number(row[1].value && row[2].value ? std::optional(*row[2].value - *row[1].value)
                                                                    : std::nullopt));
        }
        table.rows.push_back(std::move(row));
    }
    saveTable(table, file);
}

}  // namespace npuwb
