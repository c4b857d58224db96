#include "ui/charts/readout.h"

#include <cmath>

#include "ui/charts/canvas.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

/// `xs` is not empty.
std::size_t indexNearestTo(const std::vector<double>& xs, double x) {
    const auto after = static_cast<std::size_t>(std::ranges::lower_bound(xs, x) - xs.begin());
    return after == xs.size() || (after > 0 && x - xs[after - 1] < xs[after] - x) ? after - 1 : after;
}

std::string readoutOfX(double x) {
    return formatNumber(x, x >= 0 && x == std::trunc(x) ? NumberStyle::Count : NumberStyle::Value);
}

QString readoutLine(const QString& text, const QColor& colour) {
    return text.isEmpty()
               ? text
               : "<div style='white-space:pre;color:" + colour.name() + "'>" + text.toHtmlEscaped() + "</div>";
}

}  // namespace

std::optional<double> nearestPointX(const Lines& lines, double x) {
    std::optional<double> nearest;
    for (const LineSeries& series : lines.series) {
        if (!series.x.empty()) {
            const double found = series.x[indexNearestTo(series.x, x)];
            nearest = !nearest || std::abs(found - x) < std::abs(*nearest - x) ? found : nearest;
        }
    }
    return nearest;
}

std::optional<double> nextPointX(const Lines& lines, double x, bool toTheRight) {
    std::optional<double> next;
    for (const LineSeries& series : lines.series) {
        const auto [first, last] = std::ranges::equal_range(series.x, x);
        if (toTheRight && last != series.x.end()) {
            next = std::min(*last, next.value_or(*last));
        } else if (!toTheRight && first != series.x.begin()) {
            next = std::max(*(first - 1), next.value_or(*(first - 1)));
        }
    }
    return next;
}

std::optional<std::size_t> pointOfSeriesAt(const LineSeries& series, double x) {
    if (series.x.empty() || x < series.x.front() || x > series.x.back()) {
        return std::nullopt;
    }
    const std::size_t index = indexNearestTo(series.x, x);
    return series.stroke != LineSeries::Stroke::Dots || series.x[index] == x ? std::optional(index) : std::nullopt;
}

QString describeLinesAt(const ChartData& data, const LinesLayout& layout, double x, const QString& remark) {
    const Theme& theme = currentTheme();
    QString html = "<div style='white-space:pre'><b>" +
                   (toQt(data.xTitle) + " " + toQt(readoutOfX(x))).trimmed().toHtmlEscaped() + "</b></div>" +
                   readoutLine(remark, theme.text) + "<table>";
    for (const LineSeries& series : data.lines->series) {
        const bool isFaint = series.stroke == LineSeries::Stroke::Faint;
        const auto index = pointOfSeriesAt(series, x);
        if (!index || (isFaint && series.name.empty())) {
            continue;
        }
        const std::string value = formatNumber(series.y[*index], NumberStyle::Value);
        html += "<tr><td style='white-space:pre;color:" +
                mixed(chartColour(theme, series.style), theme.surface, isFaint ? 0.6F : 0).name() +
                "'>■ </td><td style='white-space:pre'>" +
                toQt(series.name.empty() ? data.yTitle : series.name).toHtmlEscaped() +
                "   </td><td align='right' style='white-space:pre'>" +
                (series.x[*index] == x ? toQt(value) : say("{} at {}", value, readoutOfX(series.x[*index]))) +
                "</td></tr>";
    }
    html += "</table>";
    for (const ChartMarker& marker : data.lines->markers) {
        if (std::abs(layout.pixelX(marker.position) - layout.pixelX(x)) < 2) {
            html += readoutLine(toQt(marker.label), theme.bad);
        }
    }
    for (const ChartBand& band : data.lines->bands) {
        if (x >= band.from && x <= band.to) {
            html += readoutLine(toQt(band.label), theme.warning);
        }
    }
    return html;
}

}  // namespace npuwb::ui
