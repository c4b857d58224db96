#pragma once

#include <QFontMetricsF>
#include <QString>

namespace npuwb::ui {

/// As Qt's `elidedText`, but a number is shown whole or not at all: "0.12…" would read as another number.
QString elided(const QFontMetricsF& metrics, const QString& text, Qt::TextElideMode mode, qreal width);

inline QString elided(const QFontMetrics& metrics, const QString& text, Qt::TextElideMode mode, qreal width) {
    // A caller that measures in whole pixels has rounded the text's width.
    return metrics.horizontalAdvance(text) <= width ? text : elided(QFontMetricsF(metrics), text, mode, width);
}

}  // namespace npuwb::ui
