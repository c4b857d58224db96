#include <unistd.h>

#include <utility>

#include "app/cli/subcommand.h"
#include "core/adapter/commands.h"
#include "core/adapter/option_report.h"
#include "core/adapter/precision_modes.h"
#include "core/adapter/step.h"
#include "core/base/error.h"
#include "core/base/locale.h"
#include "core/base/strings.h"

namespace npuwb::cli {
namespace {

struct ConfigArguments {
    ConfigCommand typed;
    OutputPaths outputs;
    bool onlyLists = false;
};

AdapterPackage packageOf(const ConfigCommand& typed, OptionDialect dialect) {
    if (typed.package == AdapterPackage::Bridge && dialect == OptionDialect::Global) {
        throw Error(msg("TensorFlow 1 has no global_options(). Use --dialect session or --dialect runconfig."));
    }
    // The vendor describes the C++ build in full only for TensorFlow 2.6.5.
    const bool isTf2 = dialect == OptionDialect::Global || dialect == OptionDialect::Cpp;
    return typed.package.value_or(isTf2 ? AdapterPackage::Device : AdapterPackage::Bridge);
}

/// A later preset replaces the settings that conflict with it. The user's own values replace nothing, so that their
/// conflicts are reported.
OptionSettings chosenSettings(const ConfigCommand& typed, Console& console) {
    std::vector<std::string> ids = typed.presets;
    if (typed.settings.mode) {
        ids.push_back(precisionMode(*typed.settings.mode).name);
    }
    OptionSettings settings;
    for (const std::string& id : ids) {
        const OptionPreset& preset = optionPreset(id);
        const OptionSettings before = std::exchange(settings, withPreset(settings, preset));
        if (before.mode && before.mode != settings.mode) {
            console.remark(msg("{} replaces {}, because the two conflict.", preset.id, *before.mode));
        }
        for (const auto& entry : before.values) {
            if (!settings.values.contains(entry.first)) {
                console.remark(msg("{} replaces {}, because the two conflict.", preset.id, entry.first));
            }
        }
    }
    for (const auto& [key, value] : typed.settings.values) {
        settings.values[key] = value;
    }
    return settings;
}

ExitStatus listOptions(const ConfigCommand& typed, Console& console) {
    console.refuseProject(nothingToRecord("--list"));
    if (typed.settings != OptionSettings() || !typed.presets.empty()) {
        throw Error(
            msg("--list cannot be used with options, a mode or a preset. To generate their code, leave out --list."));
    }
    const Document list{.title = msg("Adapter options"),
                        .subtitle = typed.dialect ? dialectTitle(*typed.dialect) : Message(),
                        .blocks = optionListBlocks(typed.dialect)};
    return console.finish({.json = [&] { return optionListJson(typed.dialect); },
                           .text = [&] { return list.blocks; },
                           .report = [&] { return list; }});
}

ExitStatus runConfig(const ConfigArguments& arguments, Console& console) {
    console.claimOutputs(arguments.outputs, {});
    if (arguments.onlyLists) {
        return listOptions(arguments.typed, console);
    }
    const OptionDialect dialect = arguments.typed.dialect.value_or(OptionDialect::Session);
    const AdapterPackage package = packageOf(arguments.typed, dialect);
    const OptionSettings settings = chosenSettings(arguments.typed, console);
    console.recordAtEnd(optionsEntry(settings));
    const OptionCode code = writeOptionCode(settings, dialect, package);
    const auto json = [&] {
        Json all = {{"stack", stackIdOf(package)},
                    {"mode", settings.mode ? Json(*settings.mode) : Json()},
                    {"options", toJson(effectiveValues(settings))}};
        all.update(toJson(code));
        return all;
    };
    const auto text = [&] {
        // Code that goes to a file stays UTF-8, as Python expects.
        console.write(::isatty(STDOUT_FILENO) == 1 ? forTerminal(annotatedCode(code)) : annotatedCode(code));
        for (const OptionProblem& problem : code.problems) {
            console.remark(
                joinMessages({levelWord(problem.level), Message::verbatim(problem.rule + ":"), problem.message}));
        }
    };
    return console.finish({.assessment = assessOptions(code.problems),
                           .json = json,
                           .report = [&] { return optionReport(settings, dialect, package); },
                           .writePlainText = text});
}

}  // namespace

Subcommand configSubcommand() {
    const auto arguments = std::make_shared<ConfigArguments>();
    return {.name = ConfigCommand::command,
            .summary = msg("Check the adapter's options, and write them as Python or C++"),
            .examples =
                "  npuwb config --dialect global --mode allow_fp32\n"
                "  npuwb config --dialect runconfig --preset dump dump_step='0|5' > npu_config.py\n"
                "  npuwb config --dialect cpp --preset inference > npu_options.h\n"
                "  npuwb config --list\n",
            .options = optionsOf(arguments->typed) +
                       Options{{"--list", &arguments->onlyLists, "", msg("List the presets and the options")},
                               arguments->outputs.pdfOption()},
            .run = [arguments](Console& console) { return runConfig(*arguments, console); }};
}

}  // namespace npuwb::cli
