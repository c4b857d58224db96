
#include "core/adapter/option_code.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/base/suggestions.h"
#include "core/porting/lint/option_faults.h"

namespace npuwb::lint {
namespace {

using LiteralType = Literal::Type;

/// The same meaning in the option's own type, where there is just one way to say it.
std::optional<OptionValue> convertedValue(const OptionUse& use, OptionDialect dialect) {
    if (!use.literal.value) {
        return std::nullopt;
    }
    const std::string text = optionText(*use.literal.value);
    std::vector<OptionValue> candidates = use.option->valuesIn(dialect);
    const auto number = parseInteger<std::int64_t>(text);
    if (candidates.empty() && use.option->type == OptionType::Switch) {
        candidates = {true, false};
    } else if (candidates.empty() && use.option->type == OptionType::Integer && number >= 0) {
        candidates = {*number};
    } else if (candidates.empty() && use.literal.type == LiteralType::Integer) {
        candidates = {text};
    }
    for (const OptionValue& candidate : candidates) {
        if (meaningOf(candidate) == meaningOf(*use.literal.value) && !findValueFault(*use.option, candidate, dialect)) {
            return candidate;
        }
    }
    return std::nullopt;
}

/// For values that need no escapes.
std::string spelledValue(const OptionValue& value, OptionDialect dialect) {
    if (!std::holds_alternative<std::string>(value)) {
        return dialect == OptionDialect::Cpp ? optionText(value) : pythonLiteral(value);
    }
    return (dialect == OptionDialect::Session ? "b\"" : "\"") + optionText(value) + "\"";
}

std::vector<std::string> likelyOptionsForField(const OptionSet& set, const OptionUse& use) {
    std::vector<std::string> likely;
    std::size_t closest = use.name.size() / 2;
    for (const AdapterOption& option : adapterOptions()) {
        if (const std::size_t distance = editDistance(option.key, use.name);
            option.field == use.field && distance <= closest && !setsOption(set, option.key)) {
            likely = {option.key};
            closest = distance;
        }
    }
    return likely;
}

OptionFault faultOfField(const OptionSet& set, const OptionUse& use) {
    const bool isCpp = set.dialect == OptionDialect::Cpp;
    const std::string wanted = (isCpp ? "set_" : "") + use.option->field;
    OptionFault fault{"option-wrong-field", use.fieldName,
                      msg("{} takes .{}. A value in .{} is not read.", use.name, wanted, use.fieldName.text())};
    const std::optional<OptionValue> converted = convertedValue(use, set.dialect);
    const bool isReady = use.option->field == "s" && use.literal.type == LiteralType::Bytes;
    if (converted || isReady) {
        fault.edits = {{use.fieldName.range(), wanted}};
        if (!isReady) {
            fault.edits.push_back({use.value.range(), spelledValue(*converted, set.dialect)});
        }
    } else if (use.literal.value) {
        fault.message = joinMessages({fault.message, didYouMean(likelyOptionsForField(set, use))});
    }
    return fault;
}

OptionFault faultOfMissingField(const OptionUse& use) {
    OptionFault fault{
        "option-wrong-field", use.place(),
        msg("An entry of parameter_map cannot be assigned; this raises ValueError. Set the field .{} of {}.",
            use.option->field, use.name)};
    const Node target = use.setting.firstChild();
    if (const std::optional<OptionValue> converted = convertedValue(use, OptionDialect::Session);
        converted && target.contains(use.key)) {
        fault.edits = {{{target.range().end, target.range().end}, "." + use.option->field},
                       {use.value.range(), spelledValue(*converted, OptionDialect::Session)}};
    }
    return fault;
}

OptionFault faultOfMissingBytes(const OptionUse& use) {
    OptionFault fault{"option-needs-bytes", use.value,
                      msg("{} takes bytes; a str raises TypeError. Encode it.", use.name)};
    const TextRange range = use.value.range();
    if (!use.value.isAnyOf({"string", "identifier", "call", "parenthesized_expression"})) {
        fault.edits = {{{range.begin, range.begin}, "("}, {{range.end, range.end}, ").encode()"}};
    } else if (use.value.is("string") && isAnyOf(use.value.firstChild().text(), {"\"", "'"}) && use.literal.value &&
               std::ranges::all_of(use.value.text(), [](char c) { return c >= ' ' && c <= '~'; })) {
        fault.edits = {{{range.begin, range.begin}, "b"}};
    } else {
        fault.edits = {{{range.end, range.end}, ".encode()"}};
    }
    return fault;
}

std::optional<TextRange> editableText(const OptionUse& use) {
    return use.value.contains(use.literal.spelled) ? plainContentOf(use.literal.spelled) : std::nullopt;
}

/// The name of a mode is not always an option value, and the two precision options use different values for the same
/// mode.
void offerModeSettings(const OptionSet& set, const OptionUse& use, const PrecisionMode& mode, OptionFault& fault) {
    const std::optional<TextRange> text = editableText(use);
    const std::optional<TextEdit> key = renaming(use, mode.option);
    const bool hasRival = std::ranges::any_of(
        set.uses, [&](const OptionUse& other) { return &other != &use && other.name.starts_with("precision_mode"); });
    // In C++ code there is no safe place to set the HF32 environment variable.
    if (text && key && !hasRival && !(mode.hf32 && set.dialect == OptionDialect::Cpp)) {
        fault.edits = {*key, {*text, mode.value}};
        fault.hf32 = mode.hf32;
    }
}

void offerLegalValue(const OptionSet& set, const OptionUse& use, OptionFault& fault) {
    const std::string* text = use.literal.text();
    const bool isPrecision = text != nullptr && use.option->key.starts_with("precision_mode");
    if (const PrecisionMode* mode = isPrecision ? findPrecisionMode(*text) : nullptr) {
        return offerModeSettings(set, use, *mode, fault);
    }
    if (const std::optional<OptionValue> converted = convertedValue(use, set.dialect)) {
        fault.edits = {{use.value.range(), spelledValue(*converted, set.dialect)}};
        return;
    }
    if (text == nullptr) {
        return;
    }
    std::vector<std::string> legal;
    std::ranges::transform(use.option->valuesIn(set.dialect), std::back_inserter(legal), optionText);
    const std::vector<std::string> nearest = nearestNames(*text, legal);
    const std::string* certain = certainName(*text, nearest);
    if (const std::optional<TextRange> range = editableText(use); range && certain != nullptr) {
        fault.edits = {{*range, *certain}};
    }
}

void findFaultOfValue(const OptionSet& set, const OptionUse& use, std::vector<OptionFault>& faults) {
    const std::optional<OptionValue>& value = use.literal.value;
    const std::string* text = use.literal.text();
    if (!value) {
        return;
    }
    if (use.option->type == OptionType::Json && text != nullptr) {
        if (!text->empty() && !Json::parse(*text, nullptr, false).is_object()) {
            faults.push_back({"profiling-options-json", use.value,
                              msg("{} is not a JSON object. Write keys and strings in double quotes, between braces.",
                                  inQuotes(*text))});
        }
        return;
    }
    if (const std::optional<Message> wrong = findValueFault(*use.option, *value, set.dialect)) {
        faults.push_back({"option-illegal-value", use.value, *wrong});
        offerLegalValue(set, use, faults.back());
    }
}

/// Either side of `a if c else b` may run. A fix would replace both, so there is none.
void findFaultsOfAlternatives(const OptionSet& set, const OptionUse& use, std::vector<OptionFault>& faults) {
    for (const Literal& alternative : use.literal.alternatives) {
        // Scripts choose empty text to leave an option unset.
        if (alternative.text() != nullptr && alternative.text()->empty()) {
            continue;
        }
        OptionUse side = use;
        side.literal = alternative;
        std::vector<OptionFault> found;
        findFaultOfValue(set, side, found);
        findFaultsOfAlternatives(set, side, found);
        for (const OptionFault& fault : found) {
            faults.push_back({fault.rule, fault.place, fault.message});
        }
    }
}

/// Reports Python values of a type that no option takes. They cannot be an `OptionValue`.
void findFaultOfType(const OptionUse& use, std::vector<OptionFault>& faults) {
    if (use.option->type == OptionType::Json && use.value.is("dictionary")) {
        faults.push_back({"profiling-options-json", use.value,
                          msg("{} takes JSON text, not a dict. Convert the dict with json.dumps.", use.name)});
    } else if (use.field == "i" && use.value.is("float")) {
        faults.push_back(
            {"option-illegal-value", use.value, msg("{} takes a whole number, not {}.", use.name, use.value.text())});
    }
}

}  // namespace

std::string meaningOf(const OptionValue& value) {
    const std::string text = optionText(value);
    return lowerCase(text) == "true" ? "1" : lowerCase(text) == "false" ? "0" : text;
}

void findValueFaults(const OptionSet& set, std::vector<OptionFault>& faults) {
    for (const OptionUse& use : set.uses) {
        if (use.lacksField && use.option != nullptr) {
            faults.push_back(faultOfMissingField(use));
            continue;
        }
        if (use.hasWrongField()) {
            faults.push_back(faultOfField(set, use));
            continue;
        }
        // NPUEstimator encodes all its other options.
        const bool takesBytes = set.dialect == OptionDialect::RunConfig
                                    ? use.name == "insert_op_file"
                                    : set.dialect == OptionDialect::Session && use.field == "s";
        if (takesBytes && use.literal.type == LiteralType::Text) {
            faults.push_back(faultOfMissingBytes(use));
        }
        if (use.option != nullptr) {
            findFaultOfValue(set, use, faults);
            findFaultsOfAlternatives(set, use, faults);
            findFaultOfType(use, faults);
        }
    }
}

}  // namespace npuwb::lint
