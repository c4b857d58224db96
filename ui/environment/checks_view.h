#pragma once

#include <QWidget>

#include "core/environment/check.h"

class QBoxLayout;

namespace npuwb::ui {

class BlocksView;
class ElidedLabel;
class TableView;

/// One result of the checks: the verdict, the list, and the selected check in full.
class ChecksView : public QWidget {
    Q_OBJECT

public:
    /// `tools` stand above the list.
    explicit ChecksView(const std::vector<QWidget*>& tools);

    /// Selects the first problem.
    void setResult(std::shared_ptr<const EnvResult> result);
    void selectCheck(std::string_view id);
    void selectProblem(int direction);
    /// They follow the selected check.
    std::vector<QAction*> links() const { return {showStep_, diagnose_}; }

Q_SIGNALS:
    void stepWanted(const std::string& id);
    void diagnosisWanted(const std::string& output, const npuwb::Message& source);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* createDetails();
    const Check& selected() const;
    void showDetails();
    void showAge();

    std::shared_ptr<const EnvResult> result_;
    QBoxLayout* verdict_;
    ElidedLabel* age_;
    TableView* table_;
    BlocksView* details_;
    QAction* showStep_ = nullptr;
    QAction* diagnose_ = nullptr;
    QWidget* linkRow_;
};

}  // namespace npuwb::ui
