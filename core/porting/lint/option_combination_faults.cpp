#include "core/base/strings.h"
#include "core/porting/lint/code_paths.h"
#include "core/porting/lint/option_faults.h"

namespace npuwb::lint {
namespace {

using Condition = OptionCombination::Condition;

enum class Truth { No, Maybe, Yes };

constexpr std::string_view profilingOptionsKey = "profiling_options";
constexpr std::string_view profilingSwitchKey = "profiling_mode";

std::vector<const OptionUse*> usesOfKey(const OptionSet& set, std::string_view key) {
    std::vector<const OptionUse*> uses;
    for (const OptionUse& use : set.uses) {
        if (use.option != nullptr && use.option->key == key && !use.hasWrongField()) {
            uses.push_back(&use);
        }
    }
    return uses;
}

Truth meets(const OptionUse& use, const Condition& condition) {
    const Literal& literal = use.literal;
    // Scripts pass None or empty text to leave an option unset.
    if (literal.type == Literal::Type::None || (literal.text() != nullptr && literal.text()->empty())) {
        return Truth::No;
    }
    if (condition.values.empty() && condition.except.empty()) {
        return use.field.empty() && literal.type == Literal::Type::Unknown ? Truth::Maybe : Truth::Yes;
    }
    if (!literal.value) {
        return Truth::Maybe;
    }
    const auto isSame = [&](const OptionValue& listed) { return meaningOf(listed) == meaningOf(*literal.value); };
    const bool holds = condition.values.empty() ? std::ranges::none_of(condition.except, isSame)
                                                : std::ranges::any_of(condition.values, isSame);
    return holds ? Truth::Yes : Truth::No;
}

/// The settings that certainly meet a condition, and that no later code can undo.
std::vector<const OptionUse*> settingsMeeting(const OptionSet& set, const Condition& condition) {
    const std::vector<const OptionUse*> uses = usesOfKey(set, condition.key);
    std::vector<const OptionUse*> meeting;
    for (const OptionUse* use : uses) {
        const auto takesItBack = [&](const OptionUse* other) {
            return other->setting.index() > use->setting.index() && meets(*other, condition) != Truth::Yes &&
                   !areAlternatives(use->setting, other->setting);
        };
        if (meets(*use, condition) == Truth::Yes && std::ranges::none_of(uses, takesItBack)) {
            meeting.push_back(use);
        }
    }
    return meeting;
}

bool mayBeMetBeside(const OptionSet& set, const OptionUse& use, const Condition& partner) {
    const AdapterOption* option = findOption(partner.key);
    bool keepsDefault = option != nullptr && option->defaultValue && isAmong(*option->defaultValue, partner.values);
    for (const OptionUse* other : usesOfKey(set, partner.key)) {
        if (meets(*other, partner) != Truth::No && !areAlternatives(use.setting, other->setting)) {
            return true;
        }
        keepsDefault &= other->literal.type == Literal::Type::None || !areOnOnePath(use.setting, other->setting);
    }
    return keepsDefault;
}

void findConflict(const OptionSet& set, const OptionCombination& combination, std::vector<OptionFault>& faults) {
    for (const OptionUse* use : settingsMeeting(set, combination.option)) {
        for (const Condition& condition : combination.others) {
            for (const OptionUse* other : settingsMeeting(set, condition)) {
                if (areOnOnePath(use->setting, other->setting)) {
                    faults.push_back({.rule = "option-conflict",
                                      .place = (use->setting.index() > other->setting.index() ? use : other)->place(),
                                      .message = combination.advice,
                                      .level = combination.level});
                    return;
                }
            }
        }
    }
}

void findMissingPartner(const OptionSet& set, const OptionCombination& combination, std::vector<OptionFault>& faults) {
    for (const OptionUse* use : settingsMeeting(set, combination.option)) {
        if (std::ranges::none_of(combination.others,
                                 [&](const Condition& partner) { return mayBeMetBeside(set, *use, partner); })) {
            faults.push_back({.rule = "option-missing-partner",
                              .place = use->place(),
                              .message = combination.advice,
                              .level = combination.level});
        }
    }
}

/// If the script sets the profiling switch explicitly, even to off, that is deliberate and is not reported.
void findIdleProfilingOptions(const OptionSet& set, std::vector<OptionFault>& faults) {
    if (!usesOfKey(set, profilingSwitchKey).empty()) {
        return;
    }
    for (const OptionUse* use : settingsMeeting(set, {std::string(profilingOptionsKey)})) {
        faults.push_back({"profiling-not-enabled", use->place(),
                          msg("These profiling options are not read, because profiling is off. Switch {} on.",
                              adapterOption(profilingSwitchKey).spelling(set.dialect))});
    }
}

void findHostFallback(const OptionSet& set, std::vector<OptionFault>& faults) {
    const Condition off{"use_off_line", {false}};
    const std::vector<const OptionUse*> uses = usesOfKey(set, off.key);
    for (const OptionUse* use : settingsMeeting(set, off)) {
        const bool isChoice = std::ranges::any_of(uses, [&](const OptionUse* other) {
            return meets(*other, off) != Truth::Yes && areAlternatives(use->setting, other->setting);
        });
        if (!isChoice) {
            faults.push_back({"npu-disabled", use->place(),
                              msg("With use_off_line false, the graph runs on the host's CPU and not on the NPU.")});
        }
    }
}

}  // namespace

void findCombinationFaults(const OptionSet& set, std::vector<OptionFault>& faults) {
    findHostFallback(set, faults);
    if (set.hasRemovals) {
        return;
    }
    if (set.isComplete) {
        findIdleProfilingOptions(set, faults);
    }
    for (const OptionCombination& combination : optionCombinations()) {
        if (combination.kind == OptionCombination::Kind::Excludes) {
            findConflict(set, combination, faults);
        } else if (set.isComplete) {
            findMissingPartner(set, combination, faults);
        }
    }
}

}  // namespace npuwb::lint
