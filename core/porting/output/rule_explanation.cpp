
#include "core/adapter/precision_modes.h"
#include "core/base/strings.h"
#include "core/porting/output/entries.h"
#include "core/porting/output/report.h"
#include "core/porting/port.h"

namespace npuwb {

RuleExample exampleOf(const Rule& rule) {
    const bool needsImport = languageOfPath(rule.exampleFile) == SourceLanguage::Python &&
                             !contains(rule.example, "import ") && contains(rule.example, "tf.");
    RuleExample example{.before = (needsImport ? "import tensorflow as tf\n\n" : "") + rule.example};
    PortRequest request{.target = rule.targets.empty() ? Target::Tf1 : rule.targets.front(),
                        .distributed = rule.modes.empty() ? rule.exampleDistribution : rule.modes.front(),
                        .lintOnly = rule.isLint,
                        .enabledRules = {rule.id}};
    request.options = rule.exampleOptions;
    request.kept = rule.exampleKept;
    if (rule.exampleSetsPrecision) {
        request.mode = precisionModes().front().name;
    }
    const PortResult result = analyseText(request, rule.exampleFile, example.before);
    for (const PortedFile& file : result.files) {
        std::vector<bool> applied(file.fixes.size());
        for (std::size_t index = 0; index < applied.size(); ++index) {
            if (file.fixes[index].rule != &rule) {
                continue;
            }
            applied[index] = true;
            for (const auto& links : {file.fixes[index].needs, file.fixes[index].onlyWith}) {
                for (const std::size_t other : links) {
                    applied[other] = true;
                }
            }
        }
        // The settings of a mode appear next to the start-up code, but the start-up fix does not depend on them.
        if (isAmong(true, applied) && (!file.isNew || example.after.empty())) {
            example.after =
                portedText(file, request.mode || !request.options.empty() ? appliedFixes(result, file, {}) : applied)
                    .text;
        }
    }
    for (const PortEntry& entry : listEntries(result, {})) {
        if (entry.rule == &rule && entry.settled == Settled::No) {
            example.reports.push_back(entry.finding->message);
        }
    }
    return example;
}

Blocks explainRule(const Rule& rule) {
    std::vector<std::string> scope;
    for (const Target target : rule.targets) {
        scope.emplace_back(targetId(target));
    }
    std::vector<std::string> modes;
    for (const Distributed mode : rule.modes) {
        modes.emplace_back(distributedId(mode));
    }
    FactList facts{{{msg("Class"),
                     joinMessages({ruleClassWord(rule.kind),
                                   rule.kind == RuleClass::Manual ? levelWord(rule.level) : effectWords(rule.effect)},
                                  ", ")},
                    {msg("Targets"), scope.empty() ? msg("all") : listOf(scope)}}};
    if (rule.isLint) {
        facts.facts = {{msg("Level"), Message::verbatim(levelId(rule.level))},
                       {msg("To silence it"), Message::verbatim("# npuwb: ignore[" + rule.id + "]")}};
    }
    if (!rule.isLint && rule.check != nullptr) {
        facts.facts.push_back({msg("To silence it"), Message::verbatim("# npuwb: ignore[" + rule.id + "]")});
    }
    if (!modes.empty()) {
        facts.facts.push_back({msg("Distribution"), listOf(modes)});
    }
    if (!rule.isOnByDefault) {
        facts.facts.push_back({msg("Default"), msg("off; --enable switches it on")});
    }
    facts.facts.push_back({msg("Reason"), rule.reason});
    if (!rule.caveat.empty()) {
        facts.facts.push_back({msg("To check"), rule.caveat});
    }
    Blocks blocks = {Heading{Message::verbatim(rule.id)}, facts};
    if (rule.example.empty()) {
        return blocks;
    }
    const RuleExample example = exampleOf(rule);
    blocks.emplace_back(Code{msg("Example"), std::string(trimmed(example.before))});
    if (!example.reports.empty() && (rule.isLint || example.after.empty())) {
        blocks.emplace_back(Paragraph{msg("It reports: {}", example.reports.front())});
    }
    if (!example.after.empty()) {
        blocks.emplace_back(Code{rule.isLint ? msg("Fixed") : msg("Ported"), std::string(trimmed(example.after))});
    }
    return blocks;
}

Json explainRuleAsJson(const Rule& rule) {
    const RuleExample example = exampleOf(rule);
    Json json = toJson(rule);
    json["example"] = {{"before", example.before}, {"after", example.after.empty() ? Json() : Json(example.after)}};
    return json;
}

}  // namespace npuwb
