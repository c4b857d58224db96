#include <nlohmann/json.hpp>
#include <unistd.h>

#include <utility>

#include "app/cli/subcommand.h"
#include "core/adapter/option_report.h"
#include "core/adapter/precision_modes.h"
#include "core/base/error.h"
#include "core/base/locale.h"
#include "core/base/strings.h"

namespace npuwb::cli {
namespace {

struct ConfigArguments {
    std::vector<std::string> assignments;
    std::optional<std::string> dialect;
    std::optional<std::string> mode;
    std::vector<std::string> presets;
    std::optional<std::string> stack;
    bool list = false;
    std::optional<std::string> pdf;
};

AdapterPackage packageForStack(const std::optional<std::string>& stack, OptionDialect dialect) {
    if (!stack) {
        // The vendor describes the C++ build in full only for TensorFlow 2.6.5.
        const bool isTf2 = dialect == OptionDialect::Global || dialect == OptionDialect::Cpp;
        return isTf2 ? AdapterPackage::Device : AdapterPackage::Bridge;
    }
    if (!isAnyOf(*stack, {"tf1", "tf2"})) {
        throw Error(msg("There is no stack {}. Use tf1 or tf2.", inQuotes(*stack)));
    }
    if (*stack == "tf1" && dialect == OptionDialect::Global) {
        throw Error(msg("TensorFlow 1 has no global_options(). Use --dialect session or --dialect runconfig."));
    }
    return *stack == "tf1" ? AdapterPackage::Bridge : AdapterPackage::Device;
}

/// Later presets replace what conflicts with them; the user's own values only add, so that their conflicts are shown.
OptionSettings chosenSettings(const ConfigArguments& arguments, Console& console) {
    std::vector<std::string> ids = arguments.presets;
    if (arguments.mode) {
        ids.push_back(precisionMode(*arguments.mode).name);
    }
    OptionSettings settings;
    for (const std::string& id : ids) {
        const OptionPreset& preset = optionPreset(id);
        const OptionSettings before = std::exchange(settings, withPreset(settings, preset));
        if (before.mode && before.mode != settings.mode) {
            console.remark(msg("{} replaces {}, as the two conflict.", preset.id, *before.mode));
        }
        for (const auto& entry : before.values) {
            if (!settings.values.contains(entry.first)) {
                console.remark(msg("{} replaces {}, as the two conflict.", preset.id, entry.first));
            }
        }
    }
    for (const auto& [key, value] : parseOptionValues(arguments.assignments)) {
        settings.values[key] = value;
    }
    return settings;
}

ExitStatus listOptions(const ConfigArguments& arguments, const std::optional<OutputFile>& pdf, Console& console) {
    if (!arguments.assignments.empty() || !arguments.presets.empty() || arguments.mode) {
        throw Error(msg("--list takes no options, mode or preset. Leave it out to get their code."));
    }
    const auto dialect = arguments.dialect ? std::optional(dialectFromId(*arguments.dialect)) : std::nullopt;
    console.wantsJson() ? console.printJson(optionListJson(dialect)) : console.print(optionListBlocks(dialect));
    if (pdf) {
        console.savePdf({.title = msg("Adapter options"),
                         .subtitle = dialect ? dialectTitle(*dialect) : Message(),
                         .blocks = optionListBlocks(dialect)},
                        *pdf);
    }
    return ExitStatus::Fine;
}

ExitStatus runConfig(const ConfigArguments& arguments, Console& console) {
    const auto pdf = console.claimPdf(arguments.pdf, {});
    if (arguments.list) {
        return listOptions(arguments, pdf, console);
    }
    const OptionDialect dialect = dialectFromId(arguments.dialect.value_or("session"));
    const AdapterPackage package = packageForStack(arguments.stack, dialect);
    const OptionSettings settings = chosenSettings(arguments, console);
    const OptionCode code = writeOptionCode(settings, dialect, package);
    if (console.wantsJson()) {
        Json json = {{"stack", package == AdapterPackage::Bridge ? "tf1" : "tf2"},
                     {"mode", settings.mode ? Json(*settings.mode) : Json()},
                     {"options", toJson(effectiveValues(settings))}};
        json.update(toJson(code));
        console.printJson(json);
    } else {
        // Code that goes to a file stays UTF-8, as Python expects.
        console.write(::isatty(STDOUT_FILENO) == 1 ? forTerminal(annotatedCode(code)) : annotatedCode(code));
        for (const OptionProblem& problem : code.problems) {
            console.remark(
                joinMessages({levelWord(problem.level), Message::verbatim(problem.rule + ":"), problem.message}));
        }
    }
    if (pdf) {
        console.savePdf(optionReport(settings, dialect, package), *pdf);
    }
    return hasErrors(code) ? ExitStatus::ProblemFound : ExitStatus::Fine;
}

}  // namespace

Subcommand configSubcommand() {
    const auto arguments = std::make_shared<ConfigArguments>();
    return {
        .name = "config",
        .summary = msg("Check the adapter's options, and write them as Python or C++"),
        .examples =
            "  npuwb config --dialect global --mode allow_fp32\n"
            "  npuwb config --dialect runconfig --preset dump dump_step='0|5' > npu_config.py\n"
            "  npuwb config --dialect cpp --preset inference > npu_options.h\n"
            "  npuwb config --list\n",
        .options =
            {
                {"OPTIONS", &arguments->assignments, "KEY=VALUE", msg("An option, by its key in --list")},
                {"--dialect", &arguments->dialect, "DIALECT", msg("session (the default), runconfig, global or cpp")},
                {"--mode", &arguments->mode, "MODE", msg("A precision mode, such as allow_fp32 or mixed_float16")},
                {"--preset", &arguments->presets, "PRESET",
                 msg("dump, overflow, profiling, inference or a precision mode; may be repeated")},
                {"--stack", &arguments->stack, "STACK",
                 msg("tf1 (npu_bridge) or tf2 (npu_device); by default tf2 for global and cpp, else tf1")},
                {"--list", &arguments->list, "", msg("List the presets and the options")},
                {"--pdf", &arguments->pdf, "FILE", msg("Write a PDF report")},
            },
        .run = [arguments](Console& console) { return runConfig(*arguments, console); }};
}

}  // namespace npuwb::cli
