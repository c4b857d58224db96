#pragma once

#include <QWidget>

#include <set>

#include "core/source/line_diff.h"
#include "ui/port/port_session.h"
#include "ui/port/review_items.h"

class QLineEdit;
class QSettings;
class QSplitter;
class QStackedWidget;
class QToolButton;

namespace npuwb::ui {

class BlocksView;
class ComboBox;
class EditPane;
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
    /// Where the port was written, if it is up to date. Open in editor opens the files there.
    void setPortedTree(const std::string& folder) { portedTree_ = folder; }
    std::vector<QAction*> commands() const;
    void restoreLayout(const QSettings& settings);
    void saveLayout(QSettings& settings) const;

private:
    enum class Scope { Fix, File, Rule, Unreviewed };

    void createActions();
    void createHandActions();
    QWidget* createFiles();
    QWidget* createList();
    QWidget* createDetails();
    void decide(Scope scope, FixDecision decision);
    void step(int direction);
    void moveOn();
    void mark(bool isDone);
    void takeBack();
    void excludeFile();
    void showEditor(bool isShown);
    void openInEditor();
    void enableActions();

    void loadItems();
    std::optional<std::size_t> itemWithId(const std::string& id) const;
    const PortEntry* currentItem() const { return current_ ? &items_[*current_] : nullptr; }
    void showResult();
    void showDecisions();
    void fillFiles();
    void fillList();
    void select(std::optional<std::size_t> item, bool scrolls = true);
    void chooseFile(const std::string& path, bool scrolls = true);
    void chooseRow(const DiffRow& row);
    void showFile(const PortedFile* file);
    std::span<const PortEntry* const> itemsOf(const PortedFile& file) const;
    std::size_t indexOf(const PortEntry* item) const { return static_cast<std::size_t>(item - items_.data()); }

    PortSession& session_;
    /// Keeps alive what the items point into.
    PortPointer result_;
    /// Rule by rule, the most urgent first.
    PortEntries items_;
    /// The same in the order of their lines.
    std::map<const PortedFile*, std::vector<const PortEntry*>> itemsByFile_;
    /// The items that pass the filters.
    std::vector<std::size_t> listed_;
    /// The item of each row of the list. A long group of less important items shares one row, until one of them is
    /// selected.
    std::vector<std::size_t> rows_;
    std::set<std::pair<const Rule*, bool>> unfolded_;
    std::optional<std::size_t> current_;
    std::string wantedFile_;
    std::string portedTree_;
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
        QAction* edit;
        QAction* open;
        QAction* markDone;
        QAction* markIrrelevant;
        QAction* takeBack;
        QAction* exclude;
    } actions_{};
    FileTree* files_ = nullptr;
    QToolButton* allFiles_ = nullptr;
    ReviewDiff* diff_ = nullptr;
    EditPane* editor_ = nullptr;
    QStackedWidget* code_ = nullptr;
    std::map<QAction*, QWidget*> buttons_;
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
