#pragma once

#include <QWidget>

#include <optional>
#include <string>
#include <vector>

#include "core/report/verdict.h"

class QComboBox;
class QPushButton;

namespace npuwb {
struct CompareResult;
}

namespace npuwb::ui {

/// Which of the project's comparisons is in view.
class ComparisonPicker : public QWidget {
    Q_OBJECT

public:
    struct Item {
        std::string name;
        std::optional<Verdict> verdict;

        bool operator==(const Item&) const = default;
    };

    explicit ComparisonPicker(QWidget* page);

    void display(const std::vector<Item>& items, std::size_t current);

    QAction* const add;
    QAction* const rename;
    QAction* const remove;

Q_SIGNALS:
    void picked(std::size_t place);

private:
    QComboBox* box_;
    std::vector<Item> items_;
};

/// The precision mode that the migration is to use.
class ModeChooser : public QWidget {
    Q_OBJECT

public:
    explicit ModeChooser(QWidget* page);

    /// `result` is the comparison in view, or null.
    void display(const std::string& mode, const CompareResult* result);

    /// Offered when a mode is chosen and some candidates' modes were only guessed.
    QAction* const confirm;

Q_SIGNALS:
    /// Empty for none.
    void chosen(const std::string& mode);

private:
    QComboBox* box_;
    QPushButton* confirmButton_;
};

}  // namespace npuwb::ui
