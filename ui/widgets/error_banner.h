#pragma once

#include <QFrame>

#include "core/base/error.h"

class QLabel;

namespace npuwb::ui {

/// An error in the page, which can be copied. If choosing an option would fix it, the option's values are offered.
class ErrorBanner : public QFrame {
    Q_OBJECT

public:
    ErrorBanner();

    /// Leaves out the error's choice unless `offerChoice` is set.
    void showError(const Error& error, bool offerChoice = false);
    QString text() const;

Q_SIGNALS:
    void chosen(const std::string& option, const std::string& value);

private:
    void addChoices(const Choice& choice);

    QLabel* text_;
    QWidget* choices_;
};

}  // namespace npuwb::ui
