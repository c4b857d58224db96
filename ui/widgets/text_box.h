#pragma once

#include <QFont>
#include <QString>

#include <memory>
#include <vector>

class QPainter;
class QTextLayout;

namespace npuwb::ui {

struct TextFlow {
    Qt::Alignment alignment = Qt::AlignLeft;
    /// The lines that continue a long line of code are indented.
    bool isCode = false;
};

/// Plain text wrapped to a width, for painting on any device. Copies are cheap.
class TextBox {
public:
    TextBox(const QString& text, const QFont& font, qreal width, const TextFlow& flow = {});

    qreal height() const { return height_; }
    void paint(QPainter& painter, const QPointF& topLeft, const QColor& colour) const;

private:
    std::vector<std::shared_ptr<QTextLayout>> paragraphs_;
    qreal height_ = 0;
};

}  // namespace npuwb::ui
