#include "app/cli/rule_help.h"

#include "core/porting/output/entries.h"
#include "core/porting/output/report.h"

namespace npuwb::cli {

Options RuleHelp::options() {
    return {{"--explain", &explained, "RULE", msg("Show a rule's class, reason and example")},
            {"--rules", &listsRules, "", msg("List the rules")}};
}

ExitStatus RuleHelp::print(bool isForLint, Console& console) const {
    if (explained) {
        const Rule& rule = ruleById(*explained);
        return console.finish(
            {.json = [&] { return explainRuleAsJson(rule); }, .text = [&] { return explainRule(rule); }});
    }
    Table table{{{msg("Rule"), Align::Left},
                 {isForLint ? msg("Level") : msg("Class"), Align::Left},
                 {isForLint ? msg("Fix") : msg("Effect"), Align::Left}}};
    Json rules = Json::array();
    for (const Rule& rule : allRules()) {
        const bool isManual = rule.kind == RuleClass::Manual;
        if (!isForLint) {
            table.rows.push_back({Cell::verbatim(rule.id), Cell::of(ruleClassWord(rule.kind)),
                                  Cell::of(isManual ? levelWord(rule.level) : effectWords(rule.effect))});
        } else if (rule.isLint) {
            table.rows.push_back({Cell::verbatim(rule.id), Cell::verbatim(levelId(rule.level)),
                                  Cell::of(isManual ? msg("by hand") : msg("automatic if certain"))});
        } else {
            continue;
        }
        rules.push_back(toJson(rule));
    }
    return console.finish({.json = [&] { return Json{{"rules", rules}}; }, .text = [&] { return Blocks{table}; }});
}

}  // namespace npuwb::cli
