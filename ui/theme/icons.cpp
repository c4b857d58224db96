#include "ui/theme/icons.h"

#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>

#include <variant>

#include "core/base/resources.h"
#include "ui/theme/theme.h"

namespace npuwb::ui {
namespace {

class ThemedIcon final : public QIconEngine {
public:
    ThemedIcon(std::string_view name, std::variant<Tone, QColor> colour) : name_(name), colour_(colour) {}

    void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State /*state*/) override {
        const Theme& theme = currentTheme();
        const QColor colour =
            std::holds_alternative<Tone>(colour_) ? theme.colour(std::get<Tone>(colour_)) : std::get<QColor>(colour_);
        paintIcon(*painter, area, name_, mode == QIcon::Disabled ? theme.disabled : colour);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

    QIconEngine* clone() const override { return new ThemedIcon(name_, colour_); }

private:
    std::string name_;
    std::variant<Tone, QColor> colour_;
};

}  // namespace

void paintIcon(QPainter& painter, const QRectF& area, std::string_view name, const QColor& colour) {
    const std::string_view source = resource("icons/" + std::string(name) + ".svg");
    QSvgRenderer renderer(
        QByteArray(source.data(), std::ssize(source)).replace("currentColor", colour.name().toLatin1()));
    renderer.setAspectRatioMode(Qt::KeepAspectRatio);
    painter.save();
    renderer.render(&painter, area);
    painter.restore();
}

QIcon icon(std::string_view name, Tone tone) {
    return QIcon(new ThemedIcon(name, tone));
}

QIcon icon(std::string_view name, const QColor& colour) {
    return QIcon(new ThemedIcon(name, colour));
}

std::string_view iconNameOf(Tone tone) {
    switch (tone) {
    case Tone::Good: return "good";
    case Tone::Warning: return "warning";
    case Tone::Bad: return "bad";
    case Tone::Muted: return "pending";
    default: return "info";
    }
}

}  // namespace npuwb::ui
