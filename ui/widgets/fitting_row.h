#pragma once

#include <QBoxLayout>
#include <QPushButton>

#include <vector>

namespace npuwb::ui {

/// A button that can show its icon alone. Its text is then in its tooltip.
class FoldingButton : public QPushButton {
public:
    void setFolded(bool isFolded);
    bool isFolded() const { return isFolded_; }
    /// The width that folding saves.
    int textWidth() const;
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;

private:
    bool isFolded_ = false;
};

/// A row that folds its buttons, the last first, where it would otherwise widen the window or crowd its labels.
class FittingRow : public QHBoxLayout {
public:
    /// An item that stretches gets up to `labelRoom` pixels before a button keeps its text.
    explicit FittingRow(int labelRoom = 160) : labelRoom_(labelRoom) {}

    QSize minimumSize() const override;
    void setGeometry(const QRect& area) override;

private:
    /// In the order in which they fold.
    std::vector<FoldingButton*> buttons() const;

    int labelRoom_;
};

}  // namespace npuwb::ui
