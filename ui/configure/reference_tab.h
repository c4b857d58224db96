#pragma once

#include <string>
#include <vector>

#include "core/adapter/api_search.h"
#include "ui/page/page_tab.h"

class QLabel;
class QLineEdit;
class QListWidget;
class QStackedWidget;

namespace npuwb::ui {

class ComboBox;
class EmptyState;
class EntryView;

/// The adapter's APIs and options: a search, its results and one entry.
class ReferenceTab : public PageTab {
public:
    ReferenceTab();

    /// Searches for `name` in every package, and shows the best match.
    void showEntry(const std::string& name);
    std::string command() const override;
    std::vector<QAction*> commands() const override { return {find_}; }

protected:
    void showEvent(QShowEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QLayout* createSearchBar();
    void search();
    void showRow(int row);
    void showNoMatch();

    ApiMatches matches_;
    /// What the button searches for while nothing matches.
    std::string suggestion_;
    QAction* suggest_ = nullptr;
    QAction* find_ = nullptr;
    QLineEdit* query_ = nullptr;
    ComboBox* scope_ = nullptr;
    QLabel* counter_ = nullptr;
    QListWidget* list_ = nullptr;
    EntryView* entry_ = nullptr;
    EmptyState* noMatch_ = nullptr;
    QStackedWidget* stack_ = nullptr;
};

}  // namespace npuwb::ui
