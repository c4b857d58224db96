#pragma once

#include <QFont>
#include <QString>

namespace npuwb::ui {

/// Report coordinates are quarters of a point, which is fine enough for fonts sized in whole pixels.
constexpr qreal unitsPerPoint = 4;

struct TextStyle {
    qreal points = 9;
    QFont::Weight weight = QFont::Normal;
    bool isCode = false;
};

/// A font in which `text` can be both read and searched for in a PDF.
QFont reportFont(const QString& text, const TextStyle& style);

/// Whether `text` has Chinese that no installed font covers. It would drop out of a PDF with no error.
bool lacksFontFor(const QString& text);

}  // namespace npuwb::ui
