#include "core/porting/port.h"

#include <nlohmann/json.hpp>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "app/cli/file_options.h"
#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/porting/apply.h"
#include "core/porting/port_entries.h"
#include "core/porting/port_report.h"

namespace npuwb::cli {
namespace {

struct PortArguments {
    PortRequest request;
    std::optional<std::string> input;
    std::optional<std::string> output;
    std::optional<std::string> reports;
    std::optional<std::string> target;
    std::optional<std::string> distributed;
    bool compat = false;
    std::vector<std::string> options;
    std::vector<std::string> disabled;
    std::vector<std::string> enabled;
    FileChoices files;
    bool dryRun = false;
    std::optional<std::string> patch;
    std::optional<std::string> pdf;
    std::optional<std::string> explain;
    bool listRules = false;
};

PortRequest toRequest(const PortArguments& arguments) {
    if (!arguments.input) {
        throw Error(msg("Give the project's folder, as in: npuwb port -i my_project."));
    }
    PortRequest request = arguments.request;
    request.input = *arguments.input;
    request.target = parseTarget(arguments.target.value_or("auto"));
    if (arguments.compat && request.target.value_or(Target::CompatV1) == Target::Tf1) {
        throw Error(
            msg("-c means graph mode on TensorFlow 2, which contradicts --target tf1. Give only one of the two."));
    }
    request.target = arguments.compat ? Target::CompatV1 : request.target;
    request.distributed = parseDistributed(arguments.distributed.value_or("none"));
    request.options = parseOptionValues(arguments.options);
    request.disabledRules = {arguments.disabled.begin(), arguments.disabled.end()};
    request.enabledRules = {arguments.enabled.begin(), arguments.enabled.end()};
    return request;
}

void explain(const Rule& rule, Console& console) {
    console.wantsJson() ? console.printJson(explainRuleAsJson(rule)) : console.print(explainRule(rule));
}

void listRules(Console& console) {
    Table table{{{msg("Rule"), Align::Left}, {msg("Class"), Align::Left}, {msg("Effect"), Align::Left}}};
    Json rules = Json::array();
    for (const Rule& rule : allRules()) {
        table.rows.push_back(
            {Cell::verbatim(rule.id), Cell::of(ruleClassWord(rule.kind)),
             Cell::of(rule.kind == RuleClass::Manual ? levelWord(rule.level) : effectWords(rule.effect))});
        rules.push_back(toJson(rule));
    }
    console.wantsJson() ? console.printJson({{"rules", rules}}) : console.print({table});
}

/// Syntax trees are many small blocks, for which glibc would grow each thread's heap a page at a time.
void growHeapInLargeSteps() {
#ifdef __GLIBC__
    constexpr int step = 16 << 20;
    mallopt(M_TOP_PAD, step);
    mallopt(M_MMAP_THRESHOLD, step);
#endif
}

ExitStatus runPort(const PortArguments& arguments, Console& console) {
    if (arguments.explain || arguments.listRules) {
        arguments.explain ? explain(ruleById(*arguments.explain), console) : listRules(console);
        return ExitStatus::Fine;
    }
    const PortRequest request = toRequest(arguments);
    const PortDestination destination{arguments.output, arguments.reports.value_or("."), arguments.files};
    if (!arguments.dryRun) {
        requireOutsideProject(request.input, destination);
    }
    const std::vector<std::string> inputs = {request.input, request.workbook.value_or("")};
    const auto patch = console.claimOutput(arguments.patch, inputs);
    const auto pdf = console.claimPdf(arguments.pdf, inputs);
    growHeapInLargeSteps();
    const PortResult result = analyseProject(request, console.job());
    const std::optional<WrittenPort> written =
        arguments.dryRun ? std::nullopt : std::optional(writePort(result, {}, destination, console.job()));
    if (patch) {
        savePortPatch(result, {}, *patch);
    }
    if (console.wantsJson()) {
        Json json = {{"output", written ? Json(written->tree) : Json()},
                     {"report", written ? Json(written->reports) : Json()}};
        json.update(toJson(result, {}));
        console.printJson(json);
    } else {
        Blocks blocks = portSummary(result, {});
        blocks.push_back(written ? Block(FactList{{{msg("Ported tree"), Message::verbatim(written->tree)},
                                                   {msg("Reports"), Message::verbatim(written->reports)}}})
                                 : Paragraph{msg("This was a dry run: no tree was written.")});
        console.print(blocks);
    }
    if (const Message links = written ? describeLinks(*written) : Message(); !links.empty()) {
        console.remark(links);
    }
    if (patch) {
        console.remark(msg("Wrote {}", *arguments.patch));
    }
    if (pdf) {
        console.savePdf(portReport(result, {}), *pdf);
    }
    return countPort(result, {}).verdict() == Verdict::Fail ? ExitStatus::ProblemFound : ExitStatus::Fine;
}

}  // namespace

Subcommand portSubcommand() {
    const auto arguments = std::make_shared<PortArguments>();
    PortRequest& request = arguments->request;
    return {.name = "port",
            .summary = msg("Port a TensorFlow project to the NPU, into a new folder"),
            .examples =
                "  npuwb port -i bert -o ported -m run_classifier.py\n"
                "  npuwb port -i project -d horovod --mode mixed_float16 --dry-run --patch npu.patch\n"
                "  npuwb port --explain batch-drop-remainder\n",
            .options = withFileOptions(
                {
                    {"-i,--input", &arguments->input, "DIR", msg("The project's folder")},
                    {"-o,--output", &arguments->output, "DIR",
                     msg("Where the ported tree goes; by default a new folder here")},
                    {"-r,--report", &arguments->reports, "DIR", msg("Where the report folder goes; by default here")},
                    {"-m,--main", &request.entryScripts, "FILE",
                     msg("An entry script; by default those with a main guard")},
                    {"-d,--distributed_mode", &arguments->distributed, "MODE", msg("horovod or tf_strategy")},
                    {"-c,--compat", &arguments->compat, "", msg("The same as --target compat-v1")},
                    {"-l,--list", &request.workbook, "XLSX", msg("The vendor's API support workbook")},
                    {"--target", &arguments->target, "TARGET", msg("auto, tf1, tf2 or compat-v1")},
                    {"--mode", &request.mode, "MODE", msg("Write this precision mode's settings into the code")},
                    {"--option", &arguments->options, "KEY=VALUE", msg("Write this adapter option into the code")},
                    {"--safe-only", &request.safeOnly, "", msg("Leave out the fixes that need review")},
                    {"--disable", &arguments->disabled, "RULE", msg("Switch a rule off")},
                    {"--enable", &arguments->enabled, "RULE", msg("Switch on a rule that is off by default")},
                    {"--dry-run", &arguments->dryRun, "", msg("Write neither the tree nor the reports")},
                    {"--patch", &arguments->patch, "FILE", msg("Write the changes as a patch for git apply")},
                    {"--pdf", &arguments->pdf, "FILE", msg("Write a PDF report")},
                    {"--explain", &arguments->explain, "RULE", msg("Show a rule's class, reason and example")},
                    {"--rules", &arguments->listRules, "", msg("List the rules")},
                },
                arguments->files),
            .run = [arguments](Console& console) { return runPort(*arguments, console); }};
}

}  // namespace npuwb::cli
