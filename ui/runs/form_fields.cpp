#include "ui/runs/form_fields.h"

#include <QCheckBox>
#include <QDir>
#include <QGridLayout>
#include <QLineEdit>
#include <QSettings>
#include <QToolButton>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "ui/page/layouts.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"

namespace npuwb::ui {
namespace {

/// Calls `show` now, and whenever the value changes.
void bindToValue(FormValues& values, const QString& key, QWidget* widget, const std::function<void()>& show) {
    QObject::connect(&values, &FormValues::changed, widget, [key, show](const QString& changed) {
        if (changed == key) {
            show();
        }
    });
    show();
}

QToolButton* makeBrowseButton(FormValues& values, const FieldSpec& field, QWidget* parent, bool isForFolder) {
    const QString title = isForFolder ? say("Browse for a folder") : say("Browse for a file");
    QToolButton* button = makeIconButton(icon(isForFolder ? "folder" : "report"), title, [=, &values] {
        if (field.browse == Browse::Files) {
            if (const std::vector<std::string> paths = askForFiles(parent, field.label); !paths.empty()) {
                values.setList(field.key, paths);
            }
        } else if (const auto path = (isForFolder ? askForFolder : askForFile)(parent, field.label)) {
            values.setText(field.key, *path);
        }
    });
    button->setObjectName(field.key + (isForFolder ? "Folder" : "File"));
    return button;
}

}  // namespace

std::string withHomeExpanded(const std::string& path) {
    return path.starts_with("~/") ? toPath(QDir::homePath()) + path.substr(1) : path;
}

QString FormValues::typed(const QString& key) const {
    return settings_.value("runs/" + key).toString();
}

bool FormValues::has(const QString& key) const {
    return settings_.contains("runs/" + key);
}

std::string FormValues::text(const QString& key) const {
    return typed(key).trimmed().toStdString();
}

std::string FormValues::path(const QString& key) const {
    return withHomeExpanded(text(key));
}

std::vector<std::string> FormValues::list(const QString& key) const {
    std::vector<std::string> items;
    for (QString item : typed(key).replace(";;", QChar(0)).split(';')) {
        if (!item.trimmed().isEmpty()) {
            items.push_back(item.replace(QChar(0), ';').trimmed().toStdString());
        }
    }
    return items;
}

std::optional<int> FormValues::number(const QString& key, const QString& field, int least) const {
    if (text(key).empty()) {
        return std::nullopt;
    }
    bool isNumber = false;
    const int value = typed(key).trimmed().toInt(&isNumber);
    if (!isNumber || value < least) {
        throw Error(msg("{} is {}. Give a whole number of {} or more, or leave it empty.", field.toStdString(),
                        inQuotes(text(key)), least));
    }
    return value;
}

void FormValues::set(const QString& key, const QString& value) {
    settings_.setValue("runs/" + key, value);
    Q_EMIT changed(key);
}

void FormValues::setText(const QString& key, const std::string& value) {
    set(key, toQt(value));
}

void FormValues::setList(const QString& key, const std::vector<std::string>& items) {
    QStringList parts;
    for (const std::string& item : items) {
        parts.append(toQt(item).replace(";", ";;"));
    }
    set(key, parts.join("; "));
}

void FormValues::setNumber(const QString& key, std::optional<long long> number) {
    set(key, number ? QString::number(*number) : QString());
}

FormRows::FormRows(FormValues& values) : values_(values), widget_(new QWidget), grid_(new QGridLayout(widget_)) {
    grid_->setContentsMargins(0, 0, 0, 0);
    grid_->setHorizontalSpacing(6);
    grid_->setVerticalSpacing(4);
    grid_->setColumnStretch(1, 1);
    grid_->setColumnMinimumWidth(0, widget_->fontMetrics().averageCharWidth() * 12);
}

void FormRows::addHeading(const QString& text) {
    QLabel* heading = makeHeading(text);
    heading->setContentsMargins(0, 6, 0, 0);
    addWide(heading);
}

void FormRows::addWide(QWidget* widget) {
    grid_->addWidget(widget, grid_->rowCount(), 0, 1, 2);
}

void FormRows::addLabel(const FieldSpec& field, QWidget* buddy, int row) {
    QLabel* label = makeLabel(field.label, "muted");
    label->setBuddy(buddy);
    label->setToolTip(toolTipOf(field.help));
    grid_->addWidget(label, row, 0);
}

QLineEdit* FormRows::makeEdit(const FieldSpec& field) {
    auto* edit = new QLineEdit;
    edit->setObjectName(field.key);
    edit->setAccessibleName(field.label);
    edit->setPlaceholderText(field.placeholder);
    edit->setToolTip(toolTipOf(field.help));
    // The window handles dropped paths, not this field.
    edit->setAcceptDrops(false);
    bindToValue(values_, field.key, edit, [edit, &values = values_, key = field.key] {
        if (edit->text() != values.typed(key)) {
            edit->setText(values.typed(key));
        }
    });
    QObject::connect(edit, &QLineEdit::textChanged, &values_,
                     [&values = values_, key = field.key](const QString& text) { values.set(key, text); });
    return edit;
}

void FormRows::addText(const FieldSpec& field) {
    QLineEdit* edit = makeEdit(field);
    auto* line = new QHBoxLayout;
    line->setSpacing(0);
    line->addWidget(edit, 1);
    if (field.browse != Browse::None && field.browse != Browse::Folder) {
        line->addWidget(makeBrowseButton(values_, field, widget_, false));
    }
    if (field.browse == Browse::Folder || field.browse == Browse::FileOrFolder) {
        line->addWidget(makeBrowseButton(values_, field, widget_, true));
    }
    const int row = grid_->rowCount();
    addLabel(field, edit, row);
    grid_->addLayout(line, row, 1);
}

void FormRows::addPair(const FieldSpec& first, const FieldSpec& second) {
    QLineEdit* edit = makeEdit(first);
    QLineEdit* secondEdit = makeEdit(second);
    for (QLineEdit* field : {edit, secondEdit}) {
        field->setMinimumWidth(field->fontMetrics().height() * 7 / 2);
    }
    QBoxLayout* line = rowOf({{edit, 1}, Gap{4}, makeLabel(second.label, "muted"), {secondEdit, 1}}, 6);
    const int row = grid_->rowCount();
    addLabel(first, edit, row);
    grid_->addLayout(line, row, 1);
}

void FormRows::addChoice(const FieldSpec& field, const std::vector<FieldChoice>& choices) {
    auto* box = new ComboBox;
    box->setObjectName(field.key);
    box->setToolTip(toolTipOf(field.help));
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    for (const FieldChoice& choice : choices) {
        box->addItem(choice.text, choice.value);
        box->setItemData(box->count() - 1, toolTipOf(choice.help), Qt::ToolTipRole);
    }
    if (box->findData(values_.typed(field.key)) < 0) {
        values_.set(field.key, choices.front().value);
    }
    bindToValue(values_, field.key, box, [box, &values = values_, key = field.key] {
        box->setCurrentIndex(std::max(0, box->findData(values.typed(key))));
    });
    QObject::connect(box, &QComboBox::currentIndexChanged, &values_,
                     [box, &values = values_, key = field.key] { values.set(key, box->currentData().toString()); });
    const int row = grid_->rowCount();
    addLabel(field, box, row);
    grid_->addWidget(box, row, 1);
}

void FormRows::addSwitch(const FieldSpec& field) {
    auto* box = new QCheckBox(field.label);
    box->setObjectName(field.key);
    box->setToolTip(toolTipOf(field.help));
    bindToValue(values_, field.key, box,
                [box, &values = values_, key = field.key] { box->setChecked(values.isOn(key)); });
    QObject::connect(box, &QCheckBox::clicked, &values_,
                     [&values = values_, key = field.key](bool isOn) { values.setOn(key, isOn); });
    addWide(box);
}

void FormRows::addTicks(const QString& key, const std::vector<FieldChoice>& choices) {
    auto* boxes = new QGridLayout;
    boxes->setVerticalSpacing(2);
    for (int index = 0; const FieldChoice& choice : choices) {
        auto* box = new QCheckBox(choice.text);
        box->setObjectName(key + "." + choice.value);
        box->setToolTip(toolTipOf(choice.help));
        const std::string value = choice.value.toStdString();
        bindToValue(values_, key, box, [=, &values = values_] { box->setChecked(isAmong(value, values.list(key))); });
        QObject::connect(box, &QCheckBox::clicked, &values_, [=, &values = values_](bool isOn) {
            std::vector<std::string> ticked;
            for (const FieldChoice& other : choices) {
                if (other.value == choice.value ? isOn : isAmong(other.value.toStdString(), values.list(key))) {
                    ticked.push_back(other.value.toStdString());
                }
            }
            values.setList(key, ticked);
        });
        boxes->addWidget(box, index / 2, index % 2);
        ++index;
    }
    grid_->addLayout(boxes, grid_->rowCount(), 0, 1, 2);
}

void FormRows::showWhile(const QString& key, const QString& value, bool hasIt) const {
    bindToValue(values_, key, widget_, [=, widget = widget_, &values = values_] {
        widget->setVisible((values.typed(key) == value) == hasIt);
    });
}

}  // namespace npuwb::ui
