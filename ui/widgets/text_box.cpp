#include "ui/widgets/text_box.h"

#include <QFontMetricsF>
#include <QPainter>
#include <QTextLayout>

namespace npuwb::ui {

TextBox::TextBox(const QString& text, const QFont& font, qreal width, const TextFlow& flow) {
    QTextOption option(flow.alignment);
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    option.setUseDesignMetrics(font.hintingPreference() == QFont::PreferNoHinting);
    // Line height and baseline follow the size alone, so that text in a fallback font lines up with its neighbours.
    const qreal size = QFontInfo(font).pixelSize();
    for (const QString& paragraph : text.split('\n')) {
        const auto layout = paragraphs_.emplace_back(std::make_shared<QTextLayout>(paragraph, font));
        layout->setTextOption(option);
        layout->beginLayout();
        for (QTextLine line = layout->createLine(); line.isValid(); line = layout->createLine()) {
            const qreal indent = flow.isCode && line.lineNumber() > 0 ? 2 * size : 0;
            line.setLineWidth(width - indent);
            line.setPosition({indent, height_ + std::round(1.07 * size) - line.ascent()});
            height_ += std::round(1.42 * size);
        }
        layout->endLayout();
    }
}

void TextBox::paint(QPainter& painter, const QPointF& topLeft, const QColor& colour) const {
    painter.setPen(colour);
    for (const auto& paragraph : paragraphs_) {
        paragraph->draw(&painter, topLeft);
    }
}

}  // namespace npuwb::ui
