#pragma once

#include <QColor>
#include <QFont>
#include <QString>

#include <array>

#include "core/report/verdict.h"

namespace npuwb::ui {

/// The colours of widgets, charts and reports.
struct Theme {
    QColor window;
    QColor surface;
    QColor border;
    QColor outline;
    QColor text;
    QColor muted;
    QColor disabled;
    QColor accent;
    QColor button;
    QColor selection;
    QColor sidebar;
    QColor sidebarText;
    QColor good;
    QColor warning;
    QColor bad;
    std::array<QColor, 9> series;

    static const Theme& light();
    static const Theme& dark();

    QColor colour(Tone tone) const;
    /// A pale background in the tone's colour.
    QColor tint(Tone tone) const;
    QColor seriesColour(int style) const;
    static Qt::PenStyle seriesLine(int style);
};

/// `share` of the way from `from` to `to`.
QColor mixed(const QColor& from, const QColor& to, float share);

const Theme& currentTheme();

/// "light", "dark", or "system". Widgets that paint themselves get a `PaletteChange` event.
void applyTheme(const QString& name);
bool isThemeName(const QString& name);

QFont scaledFont(double factor, QFont::Weight weight = QFont::Normal);
QFont codeFont();

}  // namespace npuwb::ui
