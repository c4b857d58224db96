#pragma once

#include <QImage>

#include "ui/charts/plot.h"

// How a `Picture` is drawn, in charts and in the image view.
namespace npuwb::ui {

QColor shadeColour(Picture::Colouring colouring, int shade, const Theme& theme);

/// One pixel for each cell. Where cells of `cellSize` are too small to see, faults are drawn wider.
QImage colouredPicture(const Picture& picture, const Theme& theme, const QSizeF& cellSize);

/// The largest size that fits `room`. An `aspect` of 0 fills it.
QSizeF fittedSize(double aspect, const QSizeF& room);

/// Draws a ring that shows on any colour, and leaves `cell` itself uncovered.
void drawRing(QPainter& painter, const QRectF& cell, const QColor& colour, const Theme& theme);

/// One line, in the painter's font.
void drawPictureKey(QPainter& painter, QRectF area, const Picture& picture, bool namesNonFinite, const Theme& theme);

bool hasNonFiniteCells(const Picture& picture);

}  // namespace npuwb::ui
