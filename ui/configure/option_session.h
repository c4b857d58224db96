#pragma once

#include <QObject>

#include "core/adapter/option_code.h"

class QSettings;

namespace npuwb::ui {

/// The state of the option editor: the settings with their history, and their code. Each change is stored at once.
class OptionSession : public QObject {
    Q_OBJECT

public:
    OptionSession(QSettings& store, QObject* parent);
    /// Whether a session would start with options that an earlier run of the program stored.
    static bool remembersOptions(QSettings& store);

    const OptionSettings& settings() const { return draft_.settings; }
    OptionDialect dialect() const { return dialect_; }
    /// Until one is chosen, it is the one that `npuwb config` takes for the dialect.
    AdapterPackage package() const;
    /// Its problems include text that is not of its option's type.
    const OptionCode& code() const { return code_; }
    std::size_t countProblems(Level level) const;
    /// Text that is not of its option's type is not part of the settings.
    bool hasUnreadableText() const { return !draft_.unreadable.empty(); }
    /// Stored entries that could not be read.
    const std::vector<std::string>& skippedKeys() const { return skipped_; }

    /// Null unless it is set, by itself or by the precision mode.
    const OptionValue* valueOf(const std::string& key) const;
    /// What its field shows.
    std::string textOf(const std::string& key) const;
    bool isSet(const std::string& key) const;
    bool isSetByMode(const std::string& key) const;
    std::size_t countSet() const { return effective_.size() + draft_.unreadable.size(); }
    /// The variables that this option's value adds.
    std::vector<NeededVariable> variablesOf(const std::string& key) const;
    /// True while the preset's switches and numbers are set. The user may change its paths and other texts.
    bool hasPreset(const OptionPreset& preset) const;

    /// Clears the history. The stored settings stay as they are until the next change.
    void adopt(const OptionSettings& settings);
    void setValue(const std::string& key, const OptionValue& value);
    /// Empty text resets the option. Keystrokes in one field are one step of the history, until `endTyping`.
    void type(const std::string& key, const std::string& text);
    void endTyping() { typedKey_.clear(); }
    void reset(const std::string& key);
    void resetAll();
    /// An empty name leaves the precision to the adapter.
    void setMode(const std::string& name);
    void setPreset(const OptionPreset& preset, bool isOn);
    void setDialect(OptionDialect dialect);
    void setPackage(AdapterPackage package);

    bool canUndo() const { return !past_.empty(); }
    bool canRedo() const { return !future_.empty(); }
    void undo() { travel(past_, future_); }
    void redo() { travel(future_, past_); }

Q_SIGNALS:
    void changed();

private:
    struct Draft {
        OptionSettings settings;
        /// By key: text that is not of its option's type.
        std::map<std::string, std::string> unreadable;

        bool operator==(const Draft&) const = default;
    };

    Draft without(const std::string& key) const;
    void commit(Draft draft, const std::string& typedKey = {});
    void travel(std::vector<Draft>& from, std::vector<Draft>& to);
    void replaceDraft(Draft draft);
    void restore();
    void writeCode();

    QSettings& store_;
    OptionValues stored_;
    Draft draft_;
    std::vector<Draft> past_;
    std::vector<Draft> future_;
    std::string typedKey_;
    OptionDialect dialect_ = OptionDialect::Session;
    std::optional<AdapterPackage> package_;
    OptionValues effective_;
    OptionCode code_;
    std::vector<std::string> skipped_;
};

}  // namespace npuwb::ui
