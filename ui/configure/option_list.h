#pragma once

#include <QFrame>

#include <map>
#include <set>

#include "core/adapter/option_catalogue.h"

class QBoxLayout;
class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;
class QScrollArea;

namespace npuwb::ui {

class OptionRow;
class OptionSession;

/// The options grouped by purpose, with a filter. A row is built when it is first shown.
class OptionList : public QFrame {
    Q_OBJECT

public:
    explicit OptionList(OptionSession& session);

    /// Scrolls to the option, even if a filter hid it, and gives it the focus.
    void jumpTo(const std::string& key);
    /// Scrolls to the option if it is listed.
    void reveal(const std::string& key);
    void focusFilter();
    void toggleOnlySet();

Q_SIGNALS:
    void referenceWanted(const std::string& key);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Section {
        const OptionGroup* group = nullptr;
        QWidget* heading = nullptr;
        QLabel* count = nullptr;
        QBoxLayout* rows = nullptr;
    };

    QWidget* makeGroupsButton();
    void addSection(const OptionGroup& group, QBoxLayout* column);
    bool matchesFilter(const AdapterOption& option, const OptionGroup& group) const;
    bool isInView(const AdapterOption& option) const;
    void chooseAgain();
    void refresh();
    OptionRow* addRow(const AdapterOption& option, const Section& section, int place);
    void chainTabOrder();
    void showFoot(std::size_t shown, std::size_t heldBack);
    void scrollTo(QWidget* widget, int margin);

    OptionSession& session_;
    QLineEdit* filter_;
    QComboBox* view_;
    QWidget* groups_;
    QLabel* count_;
    QScrollArea* area_;
    QLabel* nothing_;
    QPushButton* more_;
    std::vector<Section> sections_;
    std::map<std::string, OptionRow*> rows_;
    /// The options that were set or had a problem since the view was chosen. They stay listed, so that no row
    /// disappears while it is edited.
    std::set<std::string> touched_;
};

}  // namespace npuwb::ui
