#pragma once

#include <QWidget>

#include "core/source/line_diff.h"
#include "ui/port/port_session.h"
#include "ui/port/review_items.h"

class QLineEdit;
class QSettings;
class QSplitter;
class QToolButton;

namespace npuwb::ui {

class BlocksView;
class ComboBox;
class ElidedLabel;
class IconLabel;
class ReviewDiff;
class TableView;

/// The files of a port, the diff of one, the list of fixes and findings, and the decisions on them.
class ReviewPane : public QWidget {
public:
    explicit ReviewPane(PortSession& session);

    /// The next result opens on this file.
    void wantFile(const std::string& path) { wantedFile_ = path; }
    std::vector<QAction*> commands() const;
    void restoreLayout(const QSettings& settings);
    void saveLayout(QSettings& settings) const;

private:
    enum class Scope { Fix, File, Rule, Unreviewed };

    void createActions();
    QWidget* createFiles();
    QWidget* createList();
    QWidget* createDetails();
    void decide(Scope scope, FixDecision decision);
    void step(int direction);
    void enableActions();

    void showResult();
    void showDecisions();
    void fillFiles();
    void fillList();
    void select(std::optional<std::size_t> item, bool scrolls = true);
    void chooseFile(const std::string& path);
    void chooseRow(const DiffRow& row);
    void showFile(const PortedFile* file);
    std::span<const ReviewItem> itemsOf(const PortedFile& file) const;

    PortSession& session_;
    /// Keeps alive what the items point into.
    PortPointer result_;
    std::vector<ReviewItem> items_;
    /// The item of each row of the list.
    std::vector<std::size_t> listed_;
    std::optional<std::size_t> current_;
    std::string wantedFile_;
    /// The one that the diff shows.
    const PortedFile* file_ = nullptr;

    struct {
        QAction* accept;
        QAction* reject;
        QAction* acceptFile;
        QAction* rejectFile;
        QAction* acceptRule;
        QAction* rejectRule;
        QAction* acceptRest;
        QAction* undo;
        QAction* redo;
        QAction* next;
        QAction* previous;
    } actions_{};
    FileTree* files_ = nullptr;
    QToolButton* allFiles_ = nullptr;
    ReviewDiff* diff_ = nullptr;
    TableView* list_ = nullptr;
    ComboBox* filter_ = nullptr;
    QLineEdit* words_ = nullptr;
    ElidedLabel* counter_ = nullptr;
    IconLabel* ruleIcon_ = nullptr;
    ElidedLabel* ruleName_ = nullptr;
    BlocksView* details_ = nullptr;
    std::array<QSplitter*, 3> splitters_{};
};

}  // namespace npuwb::ui
