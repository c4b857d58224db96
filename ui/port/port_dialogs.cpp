#include "ui/port/port_dialogs.h"

#include <QCheckBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QGridLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QTreeWidget>

#include "core/base/strings.h"
#include "ui/page/layouts.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"

namespace npuwb::ui {
namespace {

/// OK is disabled until the field `needed` is filled.
bool runDialog(QDialog& dialog, const QString& title, QLineEdit* needed = nullptr) {
    dialog.setWindowTitle(title);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    for (QAbstractButton* button : buttons->buttons()) {
        button->setIcon({});
    }
    setRole(buttons->button(QDialogButtonBox::Ok), "primary");
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    if (needed != nullptr) {
        const auto follow = [=] {
            buttons->button(QDialogButtonBox::Ok)->setEnabled(!needed->text().trimmed().isEmpty());
        };
        QObject::connect(needed, &QLineEdit::textChanged, buttons, follow);
        follow();
    }
    dialog.layout()->addWidget(buttons);
    return dialog.exec() == QDialog::Accepted;
}

QPushButton* browseButton(QLineEdit* field, const QString& text, decltype(askForFile)* ask) {
    auto* button = new QPushButton(text);
    button->setAutoDefault(false);
    QObject::connect(button, &QPushButton::clicked, field, [=] {
        if (const auto path = ask(field->window(), field->accessibleName())) {
            field->setText(toQt(*path));
        }
    });
    return button;
}

QLineEdit* pathField(const char* name, const QString& title, const std::string& path) {
    auto* field = new QLineEdit(toQt(path));
    field->setObjectName(name);
    field->setAccessibleName(title);
    field->setMinimumWidth(field->fontMetrics().averageCharWidth() * 56);
    return field;
}

QTreeWidget* addCheckList(QBoxLayout* column, const char* name, const QString& title, const QString& hint, int columns,
                          int stretch) {
    auto* list = new QTreeWidget;
    list->setObjectName(name);
    setRole(list, "files");
    list->setColumnCount(columns);
    list->setHeaderHidden(true);
    list->setRootIsDecorated(false);
    list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    list->header()->setSectionResizeMode(columns - 1, QHeaderView::Stretch);
    QFrame* card = makeCard("card", 4);
    card->layout()->addWidget(list);
    column->addWidget(makeHeading(title));
    column->addWidget(makeProse(hint, "muted"));
    column->addWidget(card, stretch);
    return list;
}

void addCheckRow(QTreeWidget* list, const QStringList& cells, bool isChecked) {
    auto* item = new QTreeWidgetItem(list, cells);
    item->setCheckState(0, isChecked ? Qt::Checked : Qt::Unchecked);
    item->setToolTip(list->columnCount() - 1, toolTipOf(cells.back()));
}

bool isChecked(const QTreeWidget* list, int row) {
    return list->topLevelItem(row)->checkState(0) == Qt::Checked;
}

}  // namespace

std::optional<PortRequest> askForPortOptions(QWidget* parent, const PortResult& result) {
    PortRequest request = result.request;
    QDialog dialog(parent);
    dialog.resize(dialog.fontMetrics().averageCharWidth() * 110, dialog.fontMetrics().height() * 36);
    auto* column = new QVBoxLayout(&dialog);

    QTreeWidget* scripts =
        addCheckList(column, "entryScripts", say("Entry scripts"),
                     say("The scripts that you start. If you tick none, they are detected automatically."), 2, 1);
    std::vector<std::string> paths;
    for (const bool isEntry : {true, false}) {
        for (const PortedFile& file : result.files) {
            if (file.language == SourceLanguage::Python && !file.isNew && file.isEntry == isEntry) {
                const bool isDetected = isEntry && request.entryScripts.empty();
                addCheckRow(scripts, {toQt(Message::verbatim(file.path)), isDetected ? say("detected") : ""},
                            isEntry && !isDetected);
                paths.push_back(file.path);
            }
        }
    }
    QTreeWidget* rules = addCheckList(column, "rules", say("Rules"),
                                      say("A rule that is off does not change or report anything."), 3, 2);
    for (const Rule& rule : allRules()) {
        addCheckRow(
            rules,
            {toQt(rule.id), rule.isLint ? say("lint: {}", levelWord(rule.level)) : toQt(ruleClassWord(rule.kind)),
             toQt(rule.reason)},
            !request.disabledRules.contains(rule.id) && (rule.isOnByDefault || request.enabledRules.contains(rule.id)));
    }
    auto* safeOnly = new QCheckBox(say("Leave review fixes out until I approve them"));
    safeOnly->setChecked(request.safeOnly);
    column->addWidget(safeOnly);

    QLineEdit* workbook = pathField("workbook", say("API support workbook"), request.workbook.value_or(""));
    workbook->setClearButtonEnabled(true);
    workbook->setPlaceholderText(say("The vendor's .xlsx file; it is remembered for every port"));
    QBoxLayout* row = rowOf({{workbook, 1}, browseButton(workbook, say("Choose…"), askForFile)});
    column->addWidget(makeHeading(workbook->accessibleName()));
    column->addWidget(makeProse(say("API support comes from {}.", result.apiSource), "muted"));
    column->addLayout(row);
    if (!runDialog(dialog, say("Port options"))) {
        return std::nullopt;
    }

    request.entryScripts.clear();
    for (int i = 0; const std::string& path : paths) {
        if (isChecked(scripts, i++)) {
            request.entryScripts.push_back(path);
        }
    }
    request.disabledRules.clear();
    request.enabledRules.clear();
    for (int i = 0; const Rule& rule : allRules()) {
        if (isChecked(rules, i++) != rule.isOnByDefault) {
            (rule.isOnByDefault ? request.disabledRules : request.enabledRules).insert(rule.id);
        }
    }
    request.safeOnly = safeOnly->isChecked();
    request.workbook =
        workbook->text().isEmpty() ? std::nullopt : std::optional(absolutePath(toPath(workbook->text())));
    return request;
}

std::optional<std::string> askForNote(QWidget* parent, const QString& title, const QString& question,
                                      const std::string& note, bool isNeeded) {
    QDialog dialog(parent);
    QLineEdit* field = pathField("note", say("Note"), note);
    dialog.setLayout(columnOf({makeLabel(question), field, makeLabel(say("The reports show this note."), "muted")}, 8,
                              {14, 14, 14, 14}));
    if (!runDialog(dialog, title, isNeeded ? field : nullptr)) {
        return std::nullopt;
    }
    return field->text().trimmed().toStdString();
}

std::optional<PathPair> askWhatToCompare(QWidget* parent, const PathPair& suggested) {
    QDialog dialog(parent);
    auto* grid = new QGridLayout;
    (new QVBoxLayout(&dialog))->addLayout(grid);
    const std::array fields = {pathField("beforePath", say("Original"), suggested[0]),
                               pathField("afterPath", say("Modified"), suggested[1])};
    for (int row = 0; QLineEdit * field : fields) {
        grid->addWidget(makeLabel(field->accessibleName(), "muted"), row, 0);
        grid->addWidget(field, row, 1);
        grid->addWidget(browseButton(field, say("File…"), askForFile), row, 2);
        grid->addWidget(browseButton(field, say("Folder…"), askForFolder), row++, 3);
    }
    if (!runDialog(dialog, say("Compare two files or folders"))) {
        return std::nullopt;
    }
    return PathPair{absolutePath(toPath(fields[0]->text())), absolutePath(toPath(fields[1]->text()))};
}

}  // namespace npuwb::ui
