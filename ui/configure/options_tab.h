#pragma once

#include "core/adapter/option_settings.h"
#include "ui/page/page_tab.h"

class QComboBox;

namespace npuwb::ui {

class OptionCodePane;
class OptionList;
class OptionSession;

/// The option editor: presets above, the options on the left, and their code on the right.
class OptionsTab : public PageTab {
    Q_OBJECT

public:
    explicit OptionsTab(OptionSession& session);

    void storeIn(Project& project) const override;
    void restoreFrom(const Project& project) override;
    std::string command() const override;
    TabReport report() const override;
    std::vector<QAction*> commands() const override;

Q_SIGNALS:
    void applyWanted();
    void widgetsCreated();
    void referenceWanted(const std::string& key);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void createActions();
    void createWidgets();
    QWidget* makePresetBar();
    void togglePreset(const OptionPreset& preset, bool isOn);
    void showProblem(const OptionProblem& problem);
    void stepProblem(int direction);
    void refresh();

    OptionSession& session_;
    /// The widgets are null until the tab is first shown.
    OptionList* list_ = nullptr;
    OptionCodePane* code_ = nullptr;
    QComboBox* mode_ = nullptr;
    std::vector<std::pair<const OptionPreset*, QAction*>> presets_;
    QAction* apply_ = nullptr;
    QAction* undo_ = nullptr;
    QAction* redo_ = nullptr;
    QAction* resetAll_ = nullptr;
    QAction* find_ = nullptr;
    QAction* onlySet_ = nullptr;
    QAction* nextProblem_ = nullptr;
    QAction* previousProblem_ = nullptr;
    int problem_ = -1;
};

}  // namespace npuwb::ui
