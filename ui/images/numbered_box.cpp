#include "ui/images/numbered_box.h"

#include <QAbstractListModel>
#include <QListView>

#include <climits>

namespace npuwb::ui {
namespace {

class NumberedModel : public QAbstractListModel {
public:
    NumberedModel(QObject* parent, std::size_t count, NumberedBox::Namer namer)
        : QAbstractListModel(parent),
          count_(static_cast<int>(std::min<std::size_t>(count, INT_MAX))),
          namer_(std::move(namer)) {}

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : count_; }
    QVariant data(const QModelIndex& index, int role) const override {
        const bool isText = index.isValid() && (role == Qt::DisplayRole || role == Qt::EditRole);
        return isText ? namer_(static_cast<std::size_t>(index.row())) : QVariant();
    }

private:
    int count_;
    NumberedBox::Namer namer_;
};

/// The width of the first few names and of the last name, plus room for the arrow.
int widthOfNames(const QComboBox& box) {
    int widest = box.fontMetrics().horizontalAdvance(box.itemText(box.count() - 1));
    for (int row = 0; row < std::min(box.count(), 32); ++row) {
        widest = std::max(widest, box.fontMetrics().horizontalAdvance(box.itemText(row)));
    }
    return std::min(widest, 32 * box.fontMetrics().averageCharWidth()) + 38;
}

}  // namespace

NumberedBox::NumberedBox(const char* name, const QString& title) {
    setObjectName(name);
    setAccessibleName(title);
    setToolTip(title);
    // The default would measure every name.
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    setMinimumContentsLength(4);
    qobject_cast<QListView*>(view())->setUniformItemSizes(true);
}

void NumberedBox::offer(std::size_t count, Namer namer) {
    setModel(new NumberedModel(this, count, std::move(namer)));
    setVisible(count > 1);
    updateGeometry();
}

QSize NumberedBox::sizeHint() const {
    return {widthOfNames(*this), ComboBox::sizeHint().height()};
}

QSize NumberedBox::minimumSizeHint() const {
    return {std::min(widthOfNames(*this), 4 * fontMetrics().height()), ComboBox::sizeHint().height()};
}

void NumberedBox::showPopup() {
    view()->setMinimumWidth(widthOfNames(*this));
    ComboBox::showPopup();
}

}  // namespace npuwb::ui
