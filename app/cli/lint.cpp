#include "core/porting/lint/lint.h"

#include <nlohmann/json.hpp>

#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/base/locale.h"
#include "core/porting/port_entries.h"
#include "core/porting/port_report.h"

namespace npuwb::cli {
namespace {

struct LintArguments {
    LintRequest request;
    std::vector<std::string> disabled;
    std::optional<std::string> level;
    std::optional<std::string> explain;
    bool listRules = false;
};

void listLintRules(Console& console) {
    Table table{{{msg("Rule"), Align::Left}, {msg("Level"), Align::Left}, {msg("Fix"), Align::Left}}};
    Json rules = Json::array();
    for (const Rule& rule : allRules()) {
        if (rule.isLint) {
            table.rows.push_back({Cell::verbatim(rule.id), Cell::verbatim(std::string(levelId(rule.level))),
                                  Cell::of(rule.kind == RuleClass::Manual ? msg("by hand") : msg("where certain"))});
            rules.push_back(toJson(rule));
        }
    }
    console.wantsJson() ? console.printJson({{"rules", rules}}) : console.print({table});
}

ExitStatus runLint(const LintArguments& arguments, Console& console) {
    if (arguments.listRules) {
        listLintRules(console);
        return ExitStatus::Fine;
    }
    if (arguments.explain) {
        const Rule& rule = ruleById(*arguments.explain);
        console.wantsJson() ? console.printJson(explainRuleAsJson(rule)) : console.print(explainRule(rule));
        return ExitStatus::Fine;
    }
    LintRequest request = arguments.request;
    if (request.paths.empty()) {
        throw Error(msg("Give the files or folders to check, as in: npuwb lint my_project."));
    }
    request.disabledRules = {arguments.disabled.begin(), arguments.disabled.end()};
    request.lowestLevel = parseLevel(arguments.level.value_or("info"));
    console.showSourceAsItIs();
    const LintResult result = lintPaths(request, console.job());
    if (console.wantsJson()) {
        console.printJson(toJson(result));
    } else {
        std::string lines;
        for (const LintEntry& entry : result.entries) {
            lines += lintLine(entry.finding) + "\n";
        }
        console.write(forTerminal(lines));
        for (const LintEntry& entry : result.fixed) {
            console.remark(msg("Fixed {}", lintLine(entry.finding)));
        }
        console.remark(lintSummary(result));
    }
    return result.count(Level::Error) > 0 ? ExitStatus::ProblemFound : ExitStatus::Fine;
}

}  // namespace

Subcommand lintSubcommand() {
    const auto arguments = std::make_shared<LintArguments>();
    return {
        .name = "lint",
        .summary = msg("Check scripts that use the adapter for wrong options and calls"),
        .examples =
            "  npuwb lint train.py\n"
            "  npuwb lint project --level warning --fix\n"
            "  npuwb lint --explain option-unknown\n",
        .options =
            {
                {"PATH", &arguments->request.paths, "", msg("Python or C++ files, or folders of one project or many")},
                {"--fix", &arguments->request.writesFixes, "", msg("Write the fixes that are certain into the files")},
                {"--disable", &arguments->disabled, "RULE", msg("Switch a rule off")},
                {"--level", &arguments->level, "LEVEL", msg("The lowest level to report: info, warning or error")},
                {"--rules", &arguments->listRules, "", msg("List the rules")},
                {"--explain", &arguments->explain, "RULE", msg("Show a rule's level, reason and example")},
            },
        .run = [arguments](Console& console) { return runLint(*arguments, console); }};
}

}  // namespace npuwb::cli
