#pragma once

#include <functional>

#include "ui/widgets/controls.h"

namespace npuwb::ui {

/// Chooses one of very many things, whose names are made only when they are shown.
class NumberedBox : public ComboBox {
public:
    using Namer = std::function<QString(std::size_t)>;

    NumberedBox(const char* name, const QString& title);

    /// With only one thing to choose, it hides.
    void offer(std::size_t count, Namer namer);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;
    void showPopup() override;
};

}  // namespace npuwb::ui
