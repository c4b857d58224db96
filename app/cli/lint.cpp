#include "core/porting/lint/lint.h"

#include "app/cli/rule_help.h"
#include "core/base/locale.h"

namespace npuwb::cli {
namespace {

struct LintArguments {
    LintRequest request;
    RuleHelp rules;
};

ExitStatus runLint(const LintArguments& arguments, Console& console) {
    if (arguments.rules.isAsked()) {
        console.refuseProject(nothingToRecord("--explain, --rules"));
        return arguments.rules.print(true, console);
    }
    if (arguments.request.paths.empty()) {
        throw Error(msg("Give the files or folders to check, as in: npuwb lint my_code."));
    }
    if (console.project()) {
        console.recordAtEnd(lintEntry(arguments.request, *console.project()));
    }
    console.showSourceAsItIs();
    const LintResult result = lintPaths(arguments.request, console.job());
    const auto text = [&] {
        std::string lines;
        for (const LintEntry& entry : result.entries) {
            lines += lintLine(entry.finding) + "\n";
        }
        console.write(forTerminal(lines));
        for (const LintEntry& entry : result.fixed) {
            console.remark(msg("Fixed {}", lintLine(entry.finding)));
        }
        console.remark(lintSummary(result));
    };
    return console.finish(
        {.assessment = result.assessment(), .json = [&] { return toJson(result); }, .writePlainText = text});
}

}  // namespace

Subcommand lintSubcommand() {
    const auto arguments = std::make_shared<LintArguments>();
    return {.name = LintRequest::command,
            .summary = msg("Check scripts that use the adapter for wrong options and calls"),
            .examples =
                "  npuwb lint train.py\n"
                "  npuwb lint project --level warning --fix\n"
                "  npuwb lint --explain option-unknown\n",
            .options = optionsOf(arguments->request) + arguments->rules.options(),
            .run = [arguments](Console& console) { return runLint(*arguments, console); }};
}

}  // namespace npuwb::cli
