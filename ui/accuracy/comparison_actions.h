#pragma once

#include <QObject>

#include <functional>

#include "ui/accuracy/comparison_session.h"

class QAction;
class QModelIndex;
class QWidget;

namespace npuwb::ui {

class VerdictsPanel;

/// The commands that change a comparison. Each asks the user if it must, then submits the changed request.
class ComparisonActions : public QObject {
public:
    ComparisonActions(ComparisonSession& session, VerdictsPanel& verdicts, QWidget* page);

    std::vector<QAction*> all() const { return {add, remove, swap, reference, labels, options}; }
    void setMode(const std::string& mode);

    QAction* add;
    QAction* remove;
    QAction* swap;
    QAction* reference;
    QAction* labels;
    QAction* options;

private:
    const Comparison& selected() const;
    void editSelected(const std::function<void(CompareRequest&, std::size_t candidate)>& change);
    void showModeMenu(const QModelIndex& cell);
    void addCandidates();
    void chooseReference();
    void chooseLabels();
    void editOptions();

    ComparisonSession& session_;
    VerdictsPanel& verdicts_;
    QWidget* page_;
};

}  // namespace npuwb::ui
