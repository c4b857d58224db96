#include "ui/report/pieces.h"

#include <QFontMetricsF>
#include <QPainter>

#include "ui/charts/plot.h"
#include "ui/theme/elision.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

using Pieces = std::vector<Piece>;

const Theme& theme() {
    return Theme::light();
}

void fillRounded(QPainter& painter, const QRectF& area, const QColor& colour) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawRoundedRect(area, pt(4), pt(4));
}

Pieces layOut(const Heading& heading, qreal width) {
    const bool isMain = heading.level == 1;
    const TextBox text = reportText(toQt(heading.text), width, {isMain ? 12.5 : 9.5, QFont::DemiBold});
    const auto paint = [=](QPainter& painter) {
        text.paint(painter, {}, theme().text);
        if (isMain) {
            painter.fillRect(QRectF(0, text.height() + pt(2), width, pt(0.6)), theme().outline);
        }
    };
    return {{text.height() + (isMain ? pt(3) : -pt(4)), paint, pt(isMain ? 17 : 9), true}};
}

Pieces layOut(const Paragraph& paragraph, qreal width) {
    const TextBox text = reportText(toQt(paragraph.text), width);
    // A single line introduces what follows it.
    return {{text.height(), [=](QPainter& painter) { text.paint(painter, {}, theme().colour(paragraph.tone)); }, pt(6),
             text.height() < pt(20)}};
}

Pieces layOut(const Callout& callout, qreal width) {
    const qreal left = pt(27);
    const qreal textWidth = width - left - pt(10);
    const TextBox title = reportText(toQt(callout.title), textWidth, {10, QFont::DemiBold});
    const TextBox body = reportText(toQt(joinMessages(callout.lines, "\n")), textWidth);
    const qreal height = title.height() + (callout.lines.empty() ? 0 : body.height() + pt(1)) + pt(13);
    const auto paint = [=, tone = callout.tone](QPainter& painter) {
        fillRounded(painter, {0, 0, width, height}, theme().tint(tone));
        paintIcon(painter, {pt(8), pt(6.5), pt(13), pt(13)}, iconNameOf(tone), theme().colour(tone));
        title.paint(painter, {left, pt(6)}, theme().colour(tone == Tone::Info ? Tone::Plain : tone));
        body.paint(painter, {left, pt(7) + title.height()}, theme().text);
    };
    return {{height, paint, pt(6)}};
}

Pieces ruledLines(const FactList& list, qreal width) {
    constexpr qreal height = pt(28);
    constexpr qreal gap = pt(14);
    const qreal share = (width + gap) / static_cast<qreal>(std::max<std::size_t>(list.facts.size(), 1));
    const auto paint = [=](QPainter& painter) {
        for (const Fact& fact : list.facts) {
            const QString name = toQt(fact.name);
            const TextBox text = reportText(name, share);
            const qreal left = QFontMetricsF(reportFont(name, {})).horizontalAdvance(name) + pt(5);
            text.paint(painter, {0, height - text.height()}, theme().text);
            painter.fillRect(QRectF(left, height - pt(2), share - gap - left, pt(0.6)), theme().muted);
            painter.translate(share, 0);
        }
    };
    return {{height, paint}};
}

Pieces layOut(const FactList& list, qreal width) {
    if (std::ranges::all_of(list.facts, &Message::empty, &Fact::value)) {
        return ruledLines(list, width);
    }
    qreal nameWidth = 0;
    for (const Fact& fact : list.facts) {
        nameWidth = std::max(
            nameWidth, QFontMetricsF(reportFont(toQt(fact.name), {})).horizontalAdvance(toQt(fact.name)) + pt(12));
    }
    nameWidth = std::min(nameWidth, width / 3);
    Pieces pieces;
    for (const Fact& fact : list.facts) {
        const TextBox name = reportText(toQt(fact.name), nameWidth);
        const TextBox value = reportText(toQt(fact.value), width - nameWidth);
        const auto paint = [=](QPainter& painter) {
            name.paint(painter, {}, theme().muted);
            value.paint(painter, {nameWidth, 0}, theme().text);
        };
        pieces.push_back(
            {std::max(name.height(), value.height()), paint, pt(pieces.empty() ? 7 : 1.5), list.facts.size() <= 6});
    }
    return pieces;
}

/// A piece for each line, so that a page can end anywhere.
Pieces diffPieces(const Code& code, qreal width) {
    const auto strip = [&](const QString& line, const TextStyle& style, const QColor& ground, const QColor& ink) {
        const TextBox text = reportText(line, width - pt(16), style);
        const qreal margin = style.isCode ? pt(0.5) : pt(3);
        const qreal height = text.height() + 2 * margin;
        const auto paint = [=](QPainter& painter) {
            painter.fillRect(QRectF(0, 0, width, height), ground);
            text.paint(painter, {pt(8), margin}, ink);
        };
        return Piece{height, paint};
    };
    const auto caption =
        std::make_shared<const Piece>(strip(toQt(code.caption), {8, QFont::DemiBold}, theme().border, theme().text));
    Pieces pieces = {{caption->height, caption->paint, pt(8), true}};
    for (const QString& line : toQt(code.text).split('\n')) {
        const QColor ground = line.startsWith('+')   ? theme().tint(Tone::Good)
                              : line.startsWith('-') ? theme().tint(Tone::Bad)
                                                     : theme().window;
        pieces.push_back(
            strip(line, {.points = 7.5, .isCode = true}, ground, line.startsWith('@') ? theme().muted : theme().text));
        pieces.back().header = caption;
        pieces.back().keepWithNext = !line.startsWith('+') && !line.startsWith('-');
    }
    return pieces;
}

Pieces layOut(const Code& code, qreal width) {
    if (code.isDiff) {
        return diffPieces(code, width);
    }
    constexpr qsizetype linesPerPiece = 30;
    const QStringList lines = toQt(code.text).split('\n');
    Pieces pieces;
    for (qsizetype first = 0; first < lines.size(); first += linesPerPiece) {
        const TextBox caption = reportText(toQt(code.caption), width - pt(16), {7.5});
        const TextBox text =
            reportText(lines.mid(first, linesPerPiece).join('\n'), width - pt(16), {.points = 7.5, .isCode = true});
        const qreal top = pt(4) + (code.caption.empty() ? 0 : caption.height());
        const auto paint = [=](QPainter& painter) {
            fillRounded(painter, {0, 0, width, top + text.height() + pt(5)}, theme().window);
            caption.paint(painter, {pt(8), pt(3.5)}, theme().muted);
            text.paint(painter, {pt(8), top}, theme().text);
        };
        pieces.push_back({top + text.height() + pt(5), paint, pt(4)});
    }
    return pieces;
}

Pieces layOut(const Table& table, qreal width) {
    return tablePieces(table, width);
}

QString allTextOf(const ChartData& chart) {
    QString text = toQt(chart.title) + toQt(chart.xTitle) + toQt(chart.yTitle);
    for (const ChartSeries& series : chart.histogram ? chart.histogram->series : std::vector<ChartSeries>()) {
        text += toQt(series.name);
    }
    if (chart.bars) {
        for (const Message& label : chart.bars->labels) {
            text += toQt(label);
        }
        for (const ChartSeries& series : chart.bars->series) {
            text += toQt(series.name);
        }
    }
    if (chart.lines) {
        for (const LineSeries& series : chart.lines->series) {
            text += toQt(series.name);
        }
        for (const auto* notes : {&chart.lines->markers, &chart.lines->levels}) {
            for (const ChartMarker& note : *notes) {
                text += toQt(note.label);
            }
        }
        for (const ChartBand& band : chart.lines->bands) {
            text += toQt(band.label);
        }
    }
    for (const PictureLabel& label : chart.picture ? chart.picture->labels : std::vector<PictureLabel>()) {
        text += toQt(label.name);
    }
    return chart.heatMap ? text + toQt(chart.heatMap->valueTitle) : text;
}

/// Wide pictures leave no gap below them.
qreal heightOfPictures(const ChartRow& row, qreal width) {
    const qreal aspect = row.charts.front().picture->aspect;
    return pt(42) + (aspect > 0 ? std::min(width / static_cast<qreal>(row.charts.size()) / aspect, pt(135)) : pt(105));
}

Pieces layOut(const ChartRow& row, qreal width, Room room = Room::Ample) {
    // Charts are laid out in screen-sized pixels and scaled, so that their line widths suit the page.
    const qreal scale = pt(0.64);
    const bool isBars = row.charts.size() == 1 && row.charts.front().bars;
    const bool isPictures = !row.charts.empty() && row.charts.front().picture;
    const qreal height = isPictures
                             ? heightOfPictures(row, width)
                             : pt(isBars ? 10.5 * linesForBars(*row.charts.front().bars)
                                  : row.charts.size() == 1 && room == Room::Ample && !row.charts.front().density ? 185
                                                                                                                 : 145);
    const auto weightOf = [](const ChartData& chart) { return chart.density ? 1 : 1.9; };
    const auto paint = [=](QPainter& painter) {
        // A density is square, so alone it does not take the whole width.
        qreal weights = row.charts.size() == 1 && row.charts.front().density ? 1.5 : 0;
        for (const ChartData& chart : row.charts) {
            weights += weightOf(chart);
        }
        painter.scale(scale, scale);
        for (const ChartData& chart : row.charts) {
            const QSizeF size(width * weightOf(chart) / weights / scale, height / scale);
            makePlot(chart, {.font = reportFont(allTextOf(chart), {12 / unitsPerPoint})}, size)->paint(painter);
            painter.translate(size.width() + 4, 0);
        }
    };
    return {{height, paint, pt(8)}};
}

}  // namespace

TextBox reportText(const QString& text, qreal width, const TextStyle& style, Qt::Alignment alignment) {
    return {text, reportFont(text, style), width, {alignment, style.isCode}};
}

QString elidedForReport(const QString& text, qreal width, const TextStyle& style) {
    return elided(QFontMetricsF(reportFont(text, style)), text.simplified(), Qt::ElideRight, width);
}

std::vector<Piece> piecesOf(const Block& block, qreal width, Room room) {
    if (const auto* row = std::get_if<ChartRow>(&block)) {
        return layOut(*row, width, room);
    }
    return std::visit([width](const auto& item) { return layOut(item, width); }, block);
}

}  // namespace npuwb::ui
