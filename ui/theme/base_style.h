#pragma once

#include <QProxyStyle>

namespace npuwb::ui {

/// Qt's Fusion, with check boxes in the theme's colours: its own have no visible frame on a dark window.
class BaseStyle final : public QProxyStyle {
public:
    BaseStyle() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override;
};

}  // namespace npuwb::ui
