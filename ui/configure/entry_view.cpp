#include "ui/configure/entry_view.h"

#include <QPainter>

#include "core/adapter/api_report.h"
#include "ui/page/layouts.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/elision.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

EntryView::EntryView()
    : name_(makeProse()), subtitle_(makeProse({}, "muted")), summary_(makeProse()), details_(new BlocksView) {
    QFont nameFont = codeFont();
    nameFont.setPointSizeF(scaledFont(1.35).pointSizeF());
    nameFont.setWeight(QFont::DemiBold);
    name_->setFont(nameFont);
    name_->setObjectName("entryName");
    summary_->setFont(scaledFont(1.08));
    QBoxLayout* head = columnOf({name_, subtitle_, Gap{7}, summary_}, 2, {12, 10, 12, 2});
    setLayout(columnOf({head, {details_, 1}}, 0));
}

void EntryView::display(const ApiEntry& entry, Blocks notes) {
    name_->setText(toQt(entry.name));
    subtitle_->setText(toQt(subtitleOf(entry)));
    summary_->setText(toQt(entry.summary()));
    append(notes, entryDetails(entry));
    details_->setBlocks(notes);
}

void EntryDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    const Theme& theme = currentTheme();
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    const bool isSelected = option.state.testFlag(QStyle::State_Selected);
    if (isSelected || option.state.testFlag(QStyle::State_MouseOver)) {
        painter->setPen(option.state.testFlag(QStyle::State_HasFocus) ? QPen(theme.accent) : QPen(Qt::NoPen));
        painter->setBrush(mixed(theme.surface, theme.selection, isSelected ? 1.0F : 0.45F));
        painter->drawRoundedRect(QRectF(option.rect).adjusted(1.5, 1.5, -1.5, -1.5), 6, 6);
    }
    const QRect room = option.rect.adjusted(10, 5, -10, -5);
    const auto write = [&](const QString& text, const QRect& area, Qt::Alignment alignment) {
        QRect used;
        painter->drawText(area, static_cast<int>(alignment),
                          elided(painter->fontMetrics(), text, Qt::ElideRight, area.width()), &used);
        return used.width();
    };
    painter->setFont(scaledFont(0.9));
    painter->setPen(theme.muted);
    write(index.data(summaryRole).toString(), room, Qt::AlignLeft | Qt::AlignBottom);
    const int originWidth = write(index.data(originRole).toString(), room, Qt::AlignRight | Qt::AlignTop);
    painter->setFont(scaledFont(1, QFont::DemiBold));
    painter->setPen(theme.text);
    write(index.data().toString(), room.adjusted(0, 0, -originWidth - 8, 0), Qt::AlignLeft | Qt::AlignTop);
    painter->restore();
}

QSize EntryDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const {
    return {1, 2 * option.fontMetrics.height() + 12};
}

}  // namespace npuwb::ui
