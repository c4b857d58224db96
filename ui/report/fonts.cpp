#include "ui/report/fonts.h"

#include <QFontDatabase>
#include <QStringList>

namespace npuwb::ui {
namespace {

bool hasChinese(const QString& text) {
    return std::ranges::any_of(text, [](QChar c) { return c.unicode() >= 0x2E80; });
}

}  // namespace

QFont reportFont(const QString& text, const TextStyle& style) {
    QStringList families = style.isCode ? QStringList{"DejaVu Sans Mono", "Liberation Mono"}
                                        : QStringList{"Open Sans", "Noto Sans", "DejaVu Sans"};
    // This font must come first. As a fallback it would lose to Noto Sans CJK, whose characters are extracted from a
    // PDF as radicals.
    if (hasChinese(text)) {
        families.prepend(style.isCode ? "WenQuanYi Micro Hei Mono" : "WenQuanYi Micro Hei");
    }
    QFont font(families);
    font.setPixelSize(qRound(style.points * unitsPerPoint));
    font.setWeight(style.weight);
    font.setStyleHint(style.isCode ? QFont::Monospace : QFont::SansSerif);
    font.setHintingPreference(QFont::PreferNoHinting);
    // A ligature would make "float" unsearchable.
    font.setStyleStrategy(QFont::PreferNoShaping);
    return font;
}

bool lacksFontFor(const QString& text) {
    return hasChinese(text) && QFontDatabase::families(QFontDatabase::SimplifiedChinese).isEmpty();
}

}  // namespace npuwb::ui
