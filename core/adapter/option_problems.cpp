
#include <limits>

#include "core/adapter/option_facts.h"
#include "core/adapter/option_forms.h"
#include "core/adapter/precision_modes.h"
#include "core/base/strings.h"
#include "core/base/suggestions.h"

namespace npuwb {
namespace {

std::string shownOptionValue(const OptionValue& value) {
    return std::holds_alternative<std::string>(value) ? inQuotes(optionText(value)) : optionText(value);
}

/// Python's True and 1 are equal, and both protobuf and the adapter take one for the other.
OptionValue switchAsNumber(const OptionValue& value) {
    const auto* flag = std::get_if<bool>(&value);
    return flag != nullptr ? OptionValue(std::int64_t{*flag ? 1 : 0}) : value;
}

/// The advice for a user who gave an option the name of a precision mode instead of one of its values.
Message modeInsteadOfValue(const AdapterOption& option, const std::string& name, OptionDialect dialect) {
    const PrecisionMode& mode = precisionMode(name);
    const Message fault = msg("{} is not a value of {}.", inQuotes(name), option.key);
    if (!mode.hf32) {
        return joinMessages({fault, msg("Set {} to \"{}\" instead.", mode.option, mode.value)});
    }
    return joinMessages(
        {fault, dialect == OptionDialect::Global
                    ? msg("Set {} to \"{}\" instead, and call "
                          "tf.config.experimental.enable_tensor_float_32_execution({}) before npu_device.open().",
                          mode.option, mode.value, *mode.hf32 ? "True" : "False")
                    : msg("Set {} to \"{}\" instead, and the environment variable ENABLE_HF32_EXECUTION to {}.",
                          mode.option, mode.value, *mode.hf32 ? 1 : 0)});
}

std::optional<Message> findListFault(const AdapterOption& option, const OptionValue& value, OptionDialect dialect) {
    std::vector<std::string> shown;
    std::vector<std::string> texts;
    for (const OptionValue& listed : option.valuesIn(dialect)) {
        if (switchAsNumber(listed) == switchAsNumber(value)) {
            return std::nullopt;
        }
        shown.push_back(shownOptionValue(listed));
        texts.push_back(optionText(listed));
    }
    const std::string text = optionText(value);
    if (option.key.starts_with("precision_mode") && findPrecisionMode(text) != nullptr) {
        return modeInsteadOfValue(option, text, dialect);
    }
    const Message fault =
        option.valuesIn(dialect) == option.values
            ? msg("{} is not a value of {}.", shownOptionValue(value), option.key)
            : msg("{} is not a value of {} in {}.", shownOptionValue(value), option.key, dialectTitle(dialect));
    const std::vector<std::string> near = text.size() > 2 ? nearestNames(text, texts, 1) : std::vector<std::string>();
    return joinMessages({fault, near.empty() ? Message() : msg("Did you mean {}?", inQuotes(near.front())),
                         msg("The allowed values are: {}.", join(shown, ", "))});
}

std::optional<Message> findRangeFault(const AdapterOption& option, std::int64_t number) {
    const std::int64_t least = option.least.value_or(std::numeric_limits<std::int32_t>::min());
    const std::int64_t most = option.most.value_or(std::numeric_limits<std::int32_t>::max());
    if (number >= least && number <= most) {
        return std::nullopt;
    }
    return msg("{} takes a whole number from {} to {}, not {}.", option.key, least, most, number);
}

Message lackInDialect(const AdapterOption& option, OptionDialect dialect) {
    std::vector<Message> others;
    for (const OptionDialect other :
         {OptionDialect::Session, OptionDialect::RunConfig, OptionDialect::Global, OptionDialect::Cpp}) {
        if (!option.spelling(other).empty()) {
            others.push_back(dialectTitle(other));
        }
    }
    const auto quirk = option.quirks.find(dialect);
    return joinMessages({msg("{} has no option {}, so the code does not set it.", dialectTitle(dialect), option.key),
                         quirk != option.quirks.end() && !quirk->second.advice.empty()
                             ? quirk->second.advice
                             : msg("These dialects have it: {}.", joinMessages(others, ", "))});
}

/// Returns true if the value is valid.
bool addProblemsOfOption(std::vector<OptionProblem>& problems, const AdapterOption& option, const OptionValue& value,
                         OptionDialect dialect) {
    const std::string text = optionText(value);
    const std::optional<Message> fault = text.empty()
                                             ? msg("{} is empty. Give it a value, or leave it out.", option.key)
                                             : findValueFault(option, option.writtenIn(dialect, value), dialect);
    if (fault) {
        problems.push_back({option.type == OptionType::Json ? "profiling-options-json" : "option-illegal-value",
                            Level::Error,
                            {option.key},
                            *fault});
    }
    if (option.key == "recompute") {
        problems.push_back(
            {"option-no-effect",
             Level::Warning,
             {option.key},
             msg("recompute is not read here. Only set_graph_exec_config and npu_run_context read it.")});
    }
    if (option.status == OptionStatus::Deprecated) {
        problems.push_back({"option-deprecated",
                            Level::Info,
                            {option.key},
                            option.successor.empty()
                                ? msg("{} is deprecated, and a later version of the adapter may remove it.", option.key)
                                : msg("{} is deprecated. Use {} instead.", option.key, option.successor)});
    }
    return !fault;
}

void addBrokenCombinations(std::vector<OptionProblem>& problems, const OptionValues& values, OptionDialect dialect) {
    const auto add = [&](const std::string& rule, const OptionCombination& combination) {
        if (std::vector<std::string> keys = keysBreaking(combination, values); !keys.empty()) {
            problems.push_back({rule, combination.level, std::move(keys), combination.advice});
        }
    };
    for (const OptionCombination& combination : optionCombinations()) {
        add(combination.kind == OptionCombination::Kind::Excludes ? "option-conflict" : "option-missing-partner",
            combination);
    }
    for (const Json& caution : optionFacts().at("cautions")) {
        if (!caution.contains("dialect") || caution.at("dialect").get<std::string>() == dialectId(dialect)) {
            add(caution.at("rule"), toOptionCombination(caution));
        }
    }
}

}  // namespace

std::optional<Message> findValueFault(const AdapterOption& option, const OptionValue& value, OptionDialect dialect) {
    const auto* text = std::get_if<std::string>(&value);
    const bool isTextual = option.type != OptionType::Switch && option.type != OptionType::Integer;
    const bool isListed = !option.valuesIn(dialect).empty();
    const bool isGlobal = dialect == OptionDialect::Global;
    // Scripts pass empty text to leave an option unset.
    if (isTextual && text != nullptr && text->empty() && (!isListed || (!isGlobal && !option.defaultValue))) {
        return std::nullopt;
    }
    if (isListed) {
        return findListFault(option, value, dialect);
    }
    const OptionValue plain = switchAsNumber(value);
    const auto* number = std::get_if<std::int64_t>(&plain);
    if (option.type == OptionType::Switch) {
        return number != nullptr && (*number == 0 || *number == 1)
                   ? std::nullopt
                   : std::optional(msg("{} takes true or false, not {}.", option.key, shownOptionValue(value)));
    }
    // global_options() turns an unlisted value into text, and NPURunConfig does so for sizes.
    if (option.type == OptionType::Integer) {
        if (number != nullptr) {
            return findRangeFault(option, *number);
        }
        const std::string digits = optionText(value);
        return isGlobal && isAllDigits(std::string_view(digits).substr(digits.starts_with('-') ? 1 : 0))
                   ? std::nullopt
                   : std::optional(msg("{} takes a whole number, not {}.", option.key, shownOptionValue(value)));
    }
    if (text == nullptr && !isGlobal && (dialect != OptionDialect::RunConfig || option.form != "bytes")) {
        return msg("{} takes text, not {}.", option.key, shownOptionValue(value));
    }
    return findFormFault(option, optionText(value));
}

std::vector<OptionProblem> findProblems(const OptionSettings& settings, OptionDialect dialect) {
    std::vector<OptionProblem> problems;
    if (settings.mode) {
        const PrecisionMode& mode = precisionMode(*settings.mode);
        const auto own = settings.values.find(mode.option);
        if (own != settings.values.end() && own->second != OptionValue(mode.value)) {
            problems.push_back({"option-conflict",
                                Level::Error,
                                {mode.option},
                                msg("The mode {} sets {} to \"{}\", not to {}. Keep either the mode or the option.",
                                    mode.name, mode.option, mode.value, shownOptionValue(own->second))});
        }
    }
    OptionValues written;
    std::map<std::string, std::string> sound;
    for (const auto& [key, value] : effectiveValues(settings)) {
        const AdapterOption& option = adapterOption(key);
        if (option.spelling(dialect).empty()) {
            problems.push_back({"option-not-in-dialect", Level::Warning, {key}, lackInDialect(option, dialect)});
            continue;
        }
        written[key] = value;
        if (addProblemsOfOption(problems, option, value, dialect)) {
            sound[key] = optionText(value);
        }
    }
    if (sound.contains("input_shape") && sound.contains("dynamic_dims")) {
        if (const std::optional<Message> mismatch = findProfileMismatch(sound["input_shape"], sound["dynamic_dims"])) {
            problems.push_back({"option-conflict", Level::Error, {"dynamic_dims", "input_shape"}, *mismatch});
        }
    }
    addBrokenCombinations(problems, written, dialect);
    std::ranges::stable_sort(problems, std::greater(), &OptionProblem::level);
    return problems;
}

}  // namespace npuwb
