#pragma once

#include <QObject>

#include <optional>
#include <string>
#include <vector>

class QGridLayout;
class QLineEdit;
class QSettings;
class QWidget;

namespace npuwb::ui {

/// What the forms hold, as text in the settings. Fields of one key show the same value in every form.
class FormValues : public QObject {
    Q_OBJECT

public:
    FormValues(QSettings& settings, QObject* parent) : QObject(parent), settings_(settings) {}

    QString typed(const QString& key) const;
    bool has(const QString& key) const;
    std::string text(const QString& key) const;
    /// With a leading "~/" expanded.
    std::string path(const QString& key) const;
    /// Items are separated by semicolons. Two semicolons in a row mean one semicolon inside an item.
    std::vector<std::string> list(const QString& key) const;
    bool isOn(const QString& key) const { return typed(key) == "true"; }
    /// Nothing for an empty field. Throws `Error`, naming `field`, unless it is a whole number from `least` up.
    std::optional<int> number(const QString& key, const QString& field, int least) const;

    void set(const QString& key, const QString& value);
    void setText(const QString& key, const std::string& value);
    void setList(const QString& key, const std::vector<std::string>& items);
    void setOn(const QString& key, bool isOn) { set(key, isOn ? "true" : "false"); }
    void setNumber(const QString& key, std::optional<long long> number);

Q_SIGNALS:
    void changed(const QString& key);

private:
    QSettings& settings_;
};

std::string withHomeExpanded(const std::string& path);

enum class Browse { None, File, Files, Folder, FileOrFolder };

struct FieldSpec {
    /// Also the widget's object name.
    QString key;
    QString label;
    QString placeholder;
    QString help;
    Browse browse = Browse::None;
};

struct FieldChoice {
    QString value;
    QString text;
    QString help;
};

/// Adds labelled rows, bound to `FormValues`, to a widget of its own.
class FormRows {
public:
    explicit FormRows(FormValues& values);

    QWidget* widget() const { return widget_; }
    void addHeading(const QString& text);
    void addText(const FieldSpec& field);
    /// Two short fields in one row.
    void addPair(const FieldSpec& first, const FieldSpec& second);
    /// The first choice is the default.
    void addChoice(const FieldSpec& field, const std::vector<FieldChoice>& choices);
    void addSwitch(const FieldSpec& field);
    /// A box for each choice; the value is the list of those that are ticked.
    void addTicks(const QString& key, const std::vector<FieldChoice>& choices);
    void addWide(QWidget* widget);
    /// Shows these rows only while `key` has this value, or while it has not.
    void showWhile(const QString& key, const QString& value, bool hasIt) const;

private:
    void addLabel(const FieldSpec& field, QWidget* buddy, int row);
    QLineEdit* makeEdit(const FieldSpec& field);

    FormValues& values_;
    QWidget* widget_;
    QGridLayout* grid_;
};

}  // namespace npuwb::ui
