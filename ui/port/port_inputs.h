#pragma once

#include <QWidget>

class QCheckBox;
class QPushButton;

namespace npuwb::ui {

class ComboBox;
class ElidedLabel;
class PortSession;

/// The source folder, target, distribution, precision mode and tuned settings, or lint only. A change analyses again at
/// once.
class PortInputs : public QWidget {
public:
    struct Actions {
        QAction* chooseProject;
        QAction* editOptions;
        QAction* chooseTuned;
        QAction* addTuned;
        QAction* clearTuned;
    };

    PortInputs(PortSession& session, const Actions& actions);

private:
    void refresh();
    void submit();

    PortSession& session_;
    QPushButton* project_;
    ComboBox* target_;
    ElidedLabel* reason_;
    ComboBox* distribution_;
    ComboBox* mode_;
    QPushButton* tuned_;
    QAction* addTuned_;
    QAction* clearTuned_;
    QCheckBox* lintOnly_;
};

}  // namespace npuwb::ui
