#include "ui/fusion/cases_list.h"

#include <QPainter>
#include <QStyledItemDelegate>

#include "core/base/strings.h"
#include "ui/theme/elision.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/text_box.h"

namespace npuwb::ui {
namespace {

class CaseDelegate : public QStyledItemDelegate {
public:
    explicit CaseDelegate(QListWidget* list) : QStyledItemDelegate(list), list_(list) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        return {0, 2 * option.fontMetrics.height() + qCeil(sentenceOf(option, index).height()) + 2 * padding};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const Theme& theme = currentTheme();
        const FusionCase& shown = fusionCases().at(static_cast<std::size_t>(index.row()));
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->setPen(option.state.testFlag(QStyle::State_HasFocus) ? QPen(theme.accent) : QPen(Qt::NoPen));
            painter->setBrush(theme.selection);
            painter->drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
        }
        QStyleOptionViewItem box = option;
        box.state.setFlag(QStyle::State_Selected, false).setFlag(QStyle::State_HasFocus, false);
        QStyledItemDelegate::paint(painter, withBoxInset(box), index);

        const int height = option.fontMetrics.height();
        QRect line(option.rect.left() + indent, option.rect.top() + padding, textWidth(), height);
        painter->setPen(theme.muted);
        painter->drawText(line, Qt::AlignRight, toQt(join(shown.passes, ", ")));
        painter->setFont(scaledFont(1, QFont::DemiBold));
        painter->setPen(theme.text);
        painter->drawText(line, Qt::AlignLeft, toQt(shown.id));
        const TextBox sentence = sentenceOf(option, index);
        sentence.paint(*painter, line.topLeft() + QPoint(0, height), theme.muted);
        line.translate(0, height + qCeil(sentence.height()));
        painter->setFont(option.font);
        painter->setPen(theme.accent);
        painter->drawText(line, Qt::AlignLeft,
                          elided(option.fontMetrics, toQt(describeGroup(shown)), Qt::ElideRight, line.width()));
        painter->restore();
    }

protected:
    bool editorEvent(QEvent* event, QAbstractItemModel* model, const QStyleOptionViewItem& option,
                     const QModelIndex& index) override {
        return QStyledItemDelegate::editorEvent(event, model, withBoxInset(option), index);
    }

private:
    static constexpr int padding = 5;
    static constexpr int indent = 30;

    /// The tick box stands beside the first line.
    static QStyleOptionViewItem withBoxInset(QStyleOptionViewItem option) {
        option.rect = {option.rect.left() + 4, option.rect.top() + padding, indent - 4, option.fontMetrics.height()};
        return option;
    }
    int textWidth() const { return std::max(50, list_->viewport()->width() - indent - 8); }
    TextBox sentenceOf(const QStyleOptionViewItem& option, const QModelIndex& index) const {
        return {toQt(fusionCases().at(static_cast<std::size_t>(index.row())).summary), option.font,
                static_cast<qreal>(textWidth())};
    }

    QListWidget* list_;
};

}  // namespace

CasesList::CasesList() {
    setObjectName("fusionCases");
    setAccessibleName(say("Cases"));
    setFrameShape(QFrame::NoFrame);
    setItemDelegate(new CaseDelegate(this));
    setResizeMode(QListView::Adjust);
    setWordWrap(true);
    setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    for (const FusionCase& one : fusionCases()) {
        auto* entry = new QListWidgetItem(this);
        entry->setCheckState(Qt::Checked);
        entry->setData(Qt::AccessibleTextRole, toQt(one.id));
        entry->setToolTip(
            toolTipOf((say("Should fuse into one group: {}", describeGroup(one)) + "\n" + toQt(one.caveat)).trimmed()));
    }
    setCurrentRow(0);
}

const FusionCase& CasesList::currentCase() const {
    return fusionCases().at(static_cast<std::size_t>(std::max(0, currentRow())));
}

std::vector<std::string> CasesList::tickedIds() const {
    std::vector<std::string> ids;
    for (int row = 0; const FusionCase& one : fusionCases()) {
        if (item(row++)->checkState() == Qt::Checked) {
            ids.push_back(one.id);
        }
    }
    return ids;
}

void CasesList::tickOnly(const std::vector<std::string>& ids) {
    for (int row = 0; const FusionCase& one : fusionCases()) {
        item(row++)->setCheckState(isAmong(one.id, ids) ? Qt::Checked : Qt::Unchecked);
    }
}

}  // namespace npuwb::ui
