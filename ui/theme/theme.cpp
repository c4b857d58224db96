#include "ui/theme/theme.h"

#include <QApplication>
#include <QFontDatabase>
#include <QFontInfo>
#include <QPalette>

#include "core/base/resources.h"
#include "ui/theme/base_style.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

const Theme* activeTheme = nullptr;

QString styleSheetOf(const Theme& theme) {
    QString sheet = toQt(resource("styles/app.qss"));
    // Longer names come first, since "@bad" is a prefix of "@badTint".
    const std::initializer_list<std::pair<const char*, QColor>> colours = {{"@goodTint", theme.tint(Tone::Good)},
                                                                           {"@warningTint", theme.tint(Tone::Warning)},
                                                                           {"@badTint", theme.tint(Tone::Bad)},
                                                                           {"@sidebarText", theme.sidebarText},
                                                                           {"@buttonHover", theme.button.darker(115)},
                                                                           {"@window", theme.window},
                                                                           {"@surface", theme.surface},
                                                                           {"@border", theme.border},
                                                                           {"@outline", theme.outline},
                                                                           {"@text", theme.text},
                                                                           {"@muted", theme.muted},
                                                                           {"@disabled", theme.disabled},
                                                                           {"@accent", theme.accent},
                                                                           {"@button", theme.button},
                                                                           {"@selection", theme.selection},
                                                                           {"@sidebar", theme.sidebar},
                                                                           {"@good", theme.good},
                                                                           {"@warning", theme.warning},
                                                                           {"@bad", theme.bad}};
    for (const auto& [name, colour] : colours) {
        sheet.replace(name, colour.name());
    }
    return sheet;
}

QPalette paletteOf(const Theme& theme) {
    QPalette palette(theme.surface, theme.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, theme.text);
        palette.setColor(QPalette::Disabled, role, theme.disabled);
    }
    palette.setColor(QPalette::Base, theme.surface);
    palette.setColor(QPalette::AlternateBase, theme.window);
    palette.setColor(QPalette::ToolTipBase, theme.surface);
    palette.setColor(QPalette::Highlight, theme.button);
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::PlaceholderText, theme.muted);
    palette.setColor(QPalette::Link, theme.accent);
    return palette;
}

/// DejaVu Sans is what Qt falls back to where no desktop names a font, and it is too wide for tables.
void preferNarrowFont() {
    if (QFontInfo(QApplication::font()).family() == "DejaVu Sans" && QFontDatabase::hasFamily("Open Sans")) {
        QFont font("Open Sans");
        font.setPointSizeF(9.75);
        QApplication::setFont(font);
    }
}

}  // namespace

const Theme& Theme::light() {
    static const Theme theme{
        .window = 0xF3F5F8,
        .surface = 0xFFFFFF,
        .border = 0xE1E5EC,
        .outline = 0xC7CEDA,
        .text = 0x1A2230,
        .muted = 0x5D6879,
        .disabled = 0x9CA5B4,
        .accent = 0x2563EB,
        .button = 0x2563EB,
        .selection = 0xE6EEFE,
        .sidebar = 0x172033,
        .sidebarText = 0xD5DCE8,
        .good = 0x15803D,
        .warning = 0xA85A00,
        .bad = 0xC62828,
        .series = {0x2A6FDB, 0x0E9F8E, 0xE08A00, 0x6B8E23, 0xD6457F, 0x7C56D9, 0x0B8FBF, 0x9A5B34, 0x5F6B7C}};
    return theme;
}

const Theme& Theme::dark() {
    static const Theme theme{
        .window = 0x14181F,
        .surface = 0x1D232D,
        .border = 0x2C3441,
        .outline = 0x424C5E,
        .text = 0xE4E8EF,
        .muted = 0x9AA5B6,
        .disabled = 0x616C7E,
        .accent = 0x6EA3FF,
        .button = 0x2F6BE4,
        .selection = 0x263754,
        .sidebar = 0x0D1117,
        .sidebarText = 0xC9D1DE,
        .good = 0x56C987,
        .warning = 0xF0B24C,
        .bad = 0xFF8079,
        .series = {0x64A0FF, 0x35CDB9, 0xFFB13D, 0xA6C956, 0xFF7DB0, 0xAE91FF, 0x4CC8F5, 0xD39A72, 0xA9B4C4}};
    return theme;
}

QColor Theme::colour(Tone tone) const {
    switch (tone) {
    case Tone::Muted: return muted;
    case Tone::Info: return accent;
    case Tone::Good: return good;
    case Tone::Warning: return warning;
    case Tone::Bad: return bad;
    default: return text;
    }
}

QColor Theme::tint(Tone tone) const {
    return tone <= Tone::Info ? window : mixed(surface, colour(tone), this == &dark() ? 0.12F : 0.075F);
}

QColor Theme::seriesColour(int style) const {
    return series.at(static_cast<std::size_t>(style) % series.size());
}

Qt::PenStyle Theme::seriesLine(int style) {
    constexpr std::array lines = {Qt::SolidLine, Qt::SolidLine,   Qt::DashLine, Qt::DashDotLine,
                                  Qt::SolidLine, Qt::DashDotLine, Qt::DashLine};
    return lines.at(static_cast<std::size_t>(style) % lines.size());
}

QColor mixed(const QColor& from, const QColor& to, float share) {
    return QColor::fromRgbF(std::lerp(from.redF(), to.redF(), share), std::lerp(from.greenF(), to.greenF(), share),
                            std::lerp(from.blueF(), to.blueF(), share));
}

const Theme& currentTheme() {
    return activeTheme != nullptr ? *activeTheme : Theme::light();
}

bool isThemeName(const QString& name) {
    return name == "light" || name == "dark" || name == "system";
}

void applyTheme(const QString& name) {
    // Qt 6.4 cannot report the desktop's colour scheme, so we read the desktop's palette once, before ours replaces it.
    static const bool desktopIsDark = QApplication::palette().color(QPalette::Window).lightness() < 128;
    if (activeTheme == nullptr) {
        QApplication::setStyle(new BaseStyle);
        preferNarrowFont();
    }
    activeTheme = name == "dark" || (name != "light" && desktopIsDark) ? &Theme::dark() : &Theme::light();
    QApplication::setPalette(paletteOf(*activeTheme));
    qApp->setStyleSheet(styleSheetOf(*activeTheme));
}

QFont scaledFont(double factor, QFont::Weight weight) {
    QFont font = QApplication::font();
    font.setPointSizeF(QFontInfo(font).pointSizeF() * factor);
    font.setWeight(weight);
    return font;
}

QFont codeFont() {
    QFont font = scaledFont(0.9);
    font.setFamilies({"DejaVu Sans Mono", QFontDatabase::systemFont(QFontDatabase::FixedFont).family()});
    font.setStyleHint(QFont::Monospace);
    return font;
}

}  // namespace npuwb::ui
