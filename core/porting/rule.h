#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/porting/port_request.h"
#include "core/report/document.h"
#include "core/report/finding.h"

namespace npuwb {

class RuleContext;

enum class RuleClass {
    Safe,    ///< Keeps behaviour.
    Review,  ///< May change behaviour, and says how.
    Manual,  ///< Only advises.
};

enum class Effect { None, ChangesNumerics, DropsData };

struct Rule {
    std::string id;
    RuleClass kind = RuleClass::Manual;
    /// The level of its findings. A porting fix is advice, or a warning if it has an effect. If this is `Error`, a fix
    /// that is not applied is an error.
    Level level = Level::Info;
    Effect effect = Effect::None;
    /// Empty for all.
    std::vector<Target> targets;
    std::vector<Distributed> modes;
    bool isOnByDefault = true;
    /// It checks code that already uses the adapter. Its fixes and findings both count at `level`.
    bool isLint = false;
    /// Why it exists; for a manual rule, what to do.
    Message reason;
    /// How a review fix may change behaviour.
    Message caveat;
    /// Code on which it fires, under its first target and mode.
    std::string example;
    std::string exampleFile = "script.py";
    /// The distribution mode for the example, if the rule applies to every mode but its example needs one.
    Distributed exampleDistribution = Distributed::None;
    bool exampleSetsPrecision = false;
    OptionValues exampleOptions;
    std::vector<std::string> exampleKept;
    /// Null for a rule that another rule or the porter itself reports.
    void (*check)(RuleContext&) = nullptr;
};

const std::vector<Rule>& allRules();
/// Throws `Error`, suggesting the nearest ids, if there is none.
const Rule& ruleById(std::string_view id);

/// "safe", "review", "manual".
std::string_view ruleClassId(RuleClass kind);
Message ruleClassWord(RuleClass kind);
/// "changes numerics", "drops data", or empty.
Message effectWords(Effect effect);

}  // namespace npuwb
