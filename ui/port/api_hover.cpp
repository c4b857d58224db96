#include "ui/port/api_hover.h"

#include "core/adapter/api_report.h"
#include "core/porting/api_mentions.h"
#include "ui/code/diff_panes.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace npuwb::ui {
namespace {

QString toolTipOfEntry(const ApiEntry& entry) {
    const Theme& theme = currentTheme();
    const auto coloured = [](const Message& text, const QColor& colour) {
        return "<span style='color:" + colour.name() + "'>" + toQt(text).toHtmlEscaped() + "</span>";
    };
    const auto paragraph = [](const QString& html) { return "<p style='margin:5px 0 0 0'>" + html + "</p>"; };
    const QString code = toQt(entry.api != nullptr ? signatureOf(*entry.api, 8) : entry.name).toHtmlEscaped();
    const qsizetype nameEnd = code.contains('(') ? code.lastIndexOf('(') : code.size();
    QString html = "<div style=\"font-family:'" + codeFont().family().toHtmlEscaped() + "'\"><b>" + code.left(nameEnd) +
                   "</b>" + code.mid(nameEnd) + "</div><div>" + coloured(subtitleOf(entry), theme.muted) + "</div>" +
                   paragraph(coloured(entry.summary(), theme.text));
    if (const Message caution = cautionOf(entry); !caution.empty()) {
        html += paragraph(coloured(caution, theme.warning));
    }
    for (const Fact& fact : keyFacts(entry)) {
        html += paragraph(coloured(fact.name, theme.muted) + "&nbsp; " + coloured(fact.value, theme.text));
    }
    // Without a width, Qt makes a tooltip that wraps very narrow.
    return QString("<table width='%1'><tr><td>").arg(QFontMetrics(codeFont()).averageCharWidth() * 64) + html +
           "</td></tr></table>";
}

/// Parses a side of the diff when the mouse first rests on it.
class ApiToolTips {
public:
    explicit ApiToolTips(const DiffPanes& panes) : panes_(&panes) {}

    QString operator()(std::size_t side, std::size_t line, std::size_t byte) {
        const DiffContent& content = panes_->content();
        if (parsed_.lock() != content.lines) {
            parsed_ = content.lines;
            mentions_ = {};
        }
        std::optional<ApiMentions>& mentions = mentions_.at(side);
        if (!mentions) {
            mentions.emplace(side == 0 ? content.lines->before : content.lines->after, content.language);
        }
        const ApiEntry* entry = mentions->at(line, byte);
        return entry == nullptr ? QString() : toolTipOfEntry(*entry);
    }

private:
    const DiffPanes* panes_;
    std::weak_ptr<const LineDiff> parsed_;
    std::array<std::optional<ApiMentions>, 2> mentions_;
};

}  // namespace

void explainAdapterNames(DiffPanes& panes) {
    panes.setToolTips(ApiToolTips(panes));
}

}  // namespace npuwb::ui
