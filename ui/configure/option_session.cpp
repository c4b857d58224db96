#include "ui/configure/option_session.h"

#include <QSettings>

#include "core/adapter/precision_modes.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

// Each option is stored separately, so that a damaged entry, or one from another version, does not affect the others.
constexpr const char* storedOptions = "configure/options";
constexpr const char* storedMode = "configure/mode";
constexpr const char* storedDialect = "configure/dialect";
constexpr const char* storedPackage = "configure/package";

QString storedOptionName(const std::string& key) {
    return QString(storedOptions) + "/" + toQt(key);
}

}  // namespace

OptionSession::OptionSession(QSettings& store, QObject* parent) : QObject(parent), store_(store) {
    restore();
    writeCode();
}

bool OptionSession::remembersOptions(QSettings& store) {
    store.beginGroup(storedOptions);
    const bool hasOptions = !store.childKeys().isEmpty();
    store.endGroup();
    return hasOptions || !store.value(storedMode).toString().isEmpty();
}

void OptionSession::restore() {
    store_.beginGroup(storedOptions);
    for (const QString& name : store_.childKeys()) {
        const std::string key = name.toStdString();
        // An entry with commas that was edited by hand is read as a list.
        const std::string text = store_.value(name).toStringList().join(',').toStdString();
        try {
            draft_.settings.values[key] = parseOptionValue(adapterOption(key), text);
        } catch (const Error&) {
            skipped_.push_back(key);
        }
    }
    store_.endGroup();
    stored_ = draft_.settings.values;
    const std::string modeName = store_.value(storedMode).toString().toStdString();
    if (const PrecisionMode* mode = findPrecisionMode(modeName)) {
        draft_.settings.mode = mode->name;
    } else if (!modeName.empty()) {
        skipped_.push_back(modeName);
    }
    for (const OptionDialect dialect : {OptionDialect::RunConfig, OptionDialect::Global, OptionDialect::Cpp}) {
        if (store_.value(storedDialect) == toQt(dialectId(dialect))) {
            dialect_ = dialect;
        }
    }
    if (store_.contains(storedPackage)) {
        package_ = store_.value(storedPackage) == "npu_device" ? AdapterPackage::Device : AdapterPackage::Bridge;
    }
}

AdapterPackage OptionSession::package() const {
    if (dialect_ == OptionDialect::Global) {
        return AdapterPackage::Device;
    }
    return package_.value_or(dialect_ == OptionDialect::Cpp ? AdapterPackage::Device : AdapterPackage::Bridge);
}

void OptionSession::writeCode() {
    effective_ = effectiveValues(draft_.settings);
    code_ = writeOptionCode(draft_.settings, dialect_, package());
    for (const auto& [key, text] : draft_.unreadable) {
        try {
            parseOptionValue(adapterOption(key), text);
        } catch (const Error& error) {
            code_.problems.insert(code_.problems.begin(), {.keys = {key}, .message = error.message()});
        }
    }
    Q_EMIT changed();
}

std::size_t OptionSession::countProblems(Level level) const {
    return static_cast<std::size_t>(std::ranges::count(code_.problems, level, &OptionProblem::level));
}

const OptionValue* OptionSession::valueOf(const std::string& key) const {
    const auto found = effective_.find(key);
    return found == effective_.end() ? nullptr : &found->second;
}

std::string OptionSession::textOf(const std::string& key) const {
    if (const auto found = draft_.unreadable.find(key); found != draft_.unreadable.end()) {
        return found->second;
    }
    const OptionValue* value = valueOf(key);
    return value == nullptr ? std::string() : optionText(*value);
}

bool OptionSession::isSet(const std::string& key) const {
    return effective_.contains(key) || draft_.unreadable.contains(key);
}

bool OptionSession::isSetByMode(const std::string& key) const {
    return effective_.contains(key) && !draft_.settings.values.contains(key);
}

std::vector<NeededVariable> OptionSession::variablesOf(const std::string& key) const {
    if (code_.variables.empty() || !effective_.contains(key)) {
        return {};
    }
    const OptionCode others = writeOptionCode(without(key).settings, dialect_, package());
    std::vector<NeededVariable> added = code_.variables;
    std::erase_if(added, [&](const NeededVariable& variable) {
        return std::ranges::count(others.variables, variable.name, &NeededVariable::name) != 0;
    });
    return added;
}

bool OptionSession::hasPreset(const OptionPreset& preset) const {
    const auto isText = [](const auto& entry) { return std::holds_alternative<std::string>(entry.second); };
    const bool hasOnlyTexts = std::ranges::all_of(preset.settings.values, isText);
    return std::ranges::all_of(preset.settings.values, [&](const auto& entry) {
        const OptionValue* value = valueOf(entry.first);
        return (isText(entry) && !hasOnlyTexts) || (value != nullptr && *value == entry.second);
    });
}

OptionSession::Draft OptionSession::without(const std::string& key) const {
    Draft draft = draft_;
    if (isSetByMode(key)) {
        draft.settings.mode.reset();
    }
    draft.settings.values.erase(key);
    draft.unreadable.erase(key);
    return draft;
}

void OptionSession::adopt(const OptionSettings& settings) {
    past_.clear();
    future_.clear();
    endTyping();
    draft_ = {settings};
    writeCode();
}

void OptionSession::setValue(const std::string& key, const OptionValue& value) {
    if (const OptionValue* current = valueOf(key); current != nullptr && *current == value) {
        return;
    }
    Draft draft = without(key);
    draft.settings.values[key] = value;
    commit(std::move(draft));
}

void OptionSession::type(const std::string& key, const std::string& text) {
    Draft draft = without(key);
    if (const std::string_view word = trimmed(text); !word.empty()) {
        try {
            draft.settings.values[key] = parseOptionValue(adapterOption(key), word);
        } catch (const Error&) {
            draft.unreadable[key] = word;
        }
    }
    commit(std::move(draft), key);
}

void OptionSession::reset(const std::string& key) {
    commit(without(key));
}

void OptionSession::resetAll() {
    commit({});
}

void OptionSession::setMode(const std::string& name) {
    Draft draft = draft_;
    draft.settings.mode.reset();
    for (const PrecisionMode& mode : precisionModes()) {
        draft.settings.values.erase(mode.option);
    }
    if (!name.empty()) {
        draft.settings = withPreset(draft.settings, {.settings = {.mode = name}});
    }
    commit(std::move(draft));
}

void OptionSession::setPreset(const OptionPreset& preset, bool isOn) {
    Draft draft = draft_;
    if (isOn) {
        draft.settings = withPreset(draft.settings, preset);
    }
    for (const auto& [key, value] : preset.settings.values) {
        draft.unreadable.erase(key);
        const auto needsKey = [&, key = key](const OptionPreset& other) {
            return other.id != preset.id && other.settings.values.contains(key) && hasPreset(other);
        };
        if (!isOn && std::ranges::none_of(optionPresets(), needsKey)) {
            draft.settings.values.erase(key);
        }
    }
    commit(std::move(draft));
}

void OptionSession::setDialect(OptionDialect dialect) {
    dialect_ = dialect;
    store_.setValue(storedDialect, toQt(dialectId(dialect)));
    writeCode();
}

void OptionSession::setPackage(AdapterPackage package) {
    package_ = package;
    store_.setValue(storedPackage, package == AdapterPackage::Device ? "npu_device" : "npu_bridge");
    writeCode();
}

void OptionSession::commit(Draft draft, const std::string& typedKey) {
    if (draft == draft_) {
        return;
    }
    if (typedKey.empty() || typedKey != typedKey_) {
        past_.push_back(draft_);
    }
    typedKey_ = typedKey;
    future_.clear();
    replaceDraft(std::move(draft));
}

void OptionSession::travel(std::vector<Draft>& from, std::vector<Draft>& to) {
    if (from.empty()) {
        return;
    }
    endTyping();
    to.push_back(draft_);
    Draft draft = std::move(from.back());
    from.pop_back();
    replaceDraft(std::move(draft));
}

void OptionSession::replaceDraft(Draft draft) {
    for (const auto& [key, value] : stored_) {
        store_.remove(storedOptionName(key));
    }
    draft_ = std::move(draft);
    stored_ = draft_.settings.values;
    for (const auto& [key, value] : draft_.settings.values) {
        store_.setValue(storedOptionName(key), toQt(optionText(value)));
    }
    store_.setValue(storedMode, toQt(draft_.settings.mode.value_or("")));
    writeCode();
}

}  // namespace npuwb::ui
