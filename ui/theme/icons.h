#pragma once

#include <QIcon>

#include <string_view>

#include "core/report/verdict.h"

class QPainter;

namespace npuwb::ui {

/// Draws `resources/icons/NAME.svg` in one colour, as vectors.
void paintIcon(QPainter& painter, const QRectF& area, std::string_view name, const QColor& colour);

/// Follows the theme.
QIcon icon(std::string_view name, Tone tone = Tone::Plain);
QIcon icon(std::string_view name, const QColor& colour);

std::string_view iconNameOf(Tone tone);

}  // namespace npuwb::ui
