#include "ui/theme/elision.h"

#include <QRegularExpression>

namespace npuwb::ui {

QString elided(const QFontMetricsF& metrics, const QString& text, Qt::TextElideMode mode, qreal width) {
    const QString cut = metrics.elidedText(text, mode, width);
    if (cut == text || cut.isEmpty()) {
        return cut;
    }
    // The text may already contain an ellipsis. The added one is the one between the text's unchanged start and end.
    const QChar mark(u'…');
    qsizetype head = cut.lastIndexOf(mark);
    while (head > 0 && !(text.startsWith(cut.first(head)) && text.endsWith(cut.sliced(head + 1)))) {
        head = cut.lastIndexOf(mark, head - 1);
    }
    if (head < 0) {
        return cut;
    }
    qsizetype tail = text.size() - (cut.size() - head - 1);

    static const QRegularExpression number(R"((?:(?<!\w)[-+−])?\d+(?:[.,:]\d+)*(?:[eE][-+−]?\d+)?)");
    for (const QRegularExpressionMatch& found : number.globalMatch(text)) {
        // A whole number that touches the ellipsis looks cut too.
        if (found.capturedStart() < head && head <= found.capturedEnd()) {
            head = found.capturedStart();
        }
        if (found.capturedStart() <= tail && tail < found.capturedEnd()) {
            tail = found.capturedEnd();
        }
    }
    return text.first(head) + mark + text.sliced(tail);
}

}  // namespace npuwb::ui
