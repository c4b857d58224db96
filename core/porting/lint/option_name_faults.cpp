#include "core/adapter/api_catalogue.h"
#include "core/base/strings.h"
#include "core/base/suggestions.h"
#include "core/porting/lint/option_faults.h"

namespace npuwb::lint {
namespace {

constexpr std::string_view legacyTunerKey = "auto_tune_mode";

std::string lastPartOf(const std::string& path) {
    return path.substr(path.rfind('.') + 1);
}

bool isParameterMap(OptionDialect dialect) {
    return dialect == OptionDialect::Session || dialect == OptionDialect::Cpp;
}

Message refusal(const OptionUse& use, OptionDialect dialect) {
    return isParameterMap(dialect)
               ? msg("The adapter has no option {}, and ignores it with no warning.", inQuotes(use.name))
           : dialect == OptionDialect::Global
               ? msg("global_options() has no option {}, and raises ValueError.", inQuotes(use.name))
               : msg("NPURunConfig has no option {}; the call raises TypeError.", inQuotes(use.name));
}

std::vector<std::string> namesIn(OptionDialect dialect) {
    std::vector<std::string> names;
    for (const AdapterOption& option : adapterOptions()) {
        if (!option.spelling(dialect).empty()) {
            names.push_back(option.spelling(dialect));
        }
    }
    if (dialect == OptionDialect::RunConfig) {
        for (const ApiParameter& parameter : adapterApi("npu_bridge", "NPURunConfig").parameters) {
            if (!isAmong(parameter.name, names)) {
                names.push_back(parameter.name);
            }
        }
    }
    return names;
}

/// The option that has this name in another dialect or at another depth.
const AdapterOption* findMisplaced(const std::string& name) {
    const std::string last = lastPartOf(name);
    const auto found = std::ranges::find_if(adapterOptions(), [&](const AdapterOption& option) {
        return isAnyOf(last, {option.key, lastPartOf(option.runConfig), lastPartOf(option.global)});
    });
    return found == adapterOptions().end() ? nullptr : &*found;
}

/// Whole paths would all look similar because of their common prefix, so only their last parts are compared.
std::vector<std::string> nearestPaths(const std::string& name, const std::vector<std::string>& paths) {
    std::vector<std::string> lastParts;
    std::ranges::transform(paths, std::back_inserter(lastParts), lastPartOf);
    std::vector<std::string> nearest = nearestNames(lastPartOf(name), lastParts);
    for (std::string& part : nearest) {
        part = paths[static_cast<std::size_t>(std::ranges::find(lastParts, part) - lastParts.begin())];
    }
    return nearest;
}

void offerRenaming(const OptionSet& set, const OptionUse& use, const std::string& wanted, OptionFault& fault) {
    const std::string holder = use.name.substr(0, use.name.rfind('.') + 1);
    const std::string rest = wanted.starts_with(holder) ? wanted.substr(holder.size()) : "";
    const AdapterOption* option = findOption(set.dialect, wanted);
    const bool fits = !rest.empty() && (set.dialect == OptionDialect::Global || !contains(rest, ".")) &&
                      (use.field.empty() || use.field == option->field) &&
                      std::ranges::find(set.uses, wanted, &OptionUse::name) == set.uses.end();
    if (const std::optional<TextEdit> edit = fits ? renaming(use, rest) : std::nullopt) {
        fault.edits = {*edit};
    }
}

OptionFault faultOfIdleOption(const OptionUse& use, const RetiredOption& retired) {
    return {"option-no-effect", use.place(), joinMessages({msg("{} has no effect.", use.name), retired.advice})};
}

OptionFault faultOfUnknownName(const OptionSet& set, const OptionUse& use, const std::vector<std::string>& names) {
    OptionFault fault{"option-unknown", use.place(), refusal(use, set.dialect)};
    const bool isIgnored = isParameterMap(set.dialect);
    const AdapterOption* misplaced = findMisplaced(use.name);
    if (misplaced != nullptr && !misplaced->spelling(set.dialect).empty()) {
        fault.message = joinMessages({fault.message, didYouMean({misplaced->spelling(set.dialect)})});
        offerRenaming(set, use, misplaced->spelling(set.dialect), fault);
    } else if (misplaced != nullptr && isIgnored) {
        fault = {"option-no-effect", use.place(), msg("{} is not read from a session's config.", use.name)};
    } else if (misplaced != nullptr) {
        fault.rule = "option-removed";
        fault.message = joinMessages({fault.message, misplaced->successor.empty()
                                                         ? msg("It belongs to another way of configuring the adapter.")
                                                         : msg("Use {} instead.", misplaced->successor)});
    } else if (const RetiredOption* retired = findRetiredOption(lastPartOf(use.name))) {
        fault = isIgnored ? faultOfIdleOption(use, *retired)
                          : OptionFault{"option-removed", use.place(), joinMessages({fault.message, retired->advice})};
    } else {
        const std::vector<std::string> nearest = nearestPaths(use.name, names);
        const std::string* certain = certainName(use.name, nearest);
        fault.message = joinMessages({fault.message, didYouMean(certain != nullptr ? std::vector{*certain} : nearest)});
        if (certain != nullptr) {
            offerRenaming(set, use, *certain, fault);
        }
    }
    return fault;
}

void findStatusFault(const OptionUse& use, std::vector<OptionFault>& faults) {
    const AdapterOption& option = *use.option;
    if (option.key == "recompute" && use.literal.type != Literal::Type::None) {
        return faults.push_back(
            {"option-no-effect", use.place(),
             msg("recompute is not read here. Only set_graph_exec_config and npu_run_context read it.")});
    }
    if (const RetiredOption* retired = findRetiredOption(option.key)) {
        return faults.push_back(faultOfIdleOption(use, *retired));
    }
    const Message successor = option.successor.empty() ? Message() : msg("Use {} instead.", option.successor);
    if (option.key == legacyTunerKey) {
        faults.push_back({"option-legacy-tuner", use.place(),
                          joinMessages({msg("{} belongs to the old tuner.", use.name), successor})});
    } else if (option.status == OptionStatus::Deprecated && use.literal.type != Literal::Type::None) {
        faults.push_back(
            {"option-deprecated", use.place(), joinMessages({msg("{} is deprecated.", use.name), successor})});
    }
}

}  // namespace

bool setsOption(const OptionSet& set, std::string_view key) {
    return std::ranges::any_of(set.uses,
                               [&](const OptionUse& use) { return use.option != nullptr && use.option->key == key; });
}

std::optional<TextEdit> renaming(const OptionUse& use, const std::string& name) {
    const std::optional<TextRange> range = use.field.empty() ? use.key.range() : plainContentOf(use.key);
    return range && use.setting.contains(use.key) ? std::optional(TextEdit{*range, name}) : std::nullopt;
}

Message didYouMean(const std::vector<std::string>& names) {
    return names.empty()       ? Message()
           : names.size() == 1 ? msg("Did you mean {}?", names.front())
                               : msg("Did you mean one of {}?", listOf(names));
}

const std::string* certainName(std::string_view typed, const std::vector<std::string>& nearest) {
    const auto distance = [&](std::size_t index) { return editDistance(lowerCase(typed), lowerCase(nearest[index])); };
    // In a short word, one letter can change the meaning: fp16 and fp32, O1 and O4.
    const std::size_t mostSlips = std::min<std::size_t>(2, typed.size() / 5);
    const auto digitsOf = [](std::string text) {
        std::erase_if(text, [](char c) { return !isDigit(c); });
        return text;
    };
    const bool isCertain = !nearest.empty() && distance(0) <= mostSlips &&
                           (nearest.size() == 1 || distance(1) > distance(0)) &&
                           digitsOf(std::string(typed)) == digitsOf(nearest.front());
    return isCertain ? &nearest.front() : nullptr;
}

void findNameFaults(const OptionSet& set, std::vector<OptionFault>& faults) {
    std::vector<std::string> names;
    for (const OptionUse& use : set.uses) {
        if (use.option != nullptr) {
            findStatusFault(use, faults);
            continue;
        }
        if (names.empty()) {
            names = namesIn(set.dialect);
        }
        if (!isAmong(use.name, names)) {
            faults.push_back(faultOfUnknownName(set, use, names));
        } else if (const RetiredOption* retired = findRetiredOption(use.name)) {
            faults.push_back(faultOfIdleOption(use, *retired));
        }
    }
}

}  // namespace npuwb::lint
