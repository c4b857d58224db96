
#include <csignal>
#include <iostream>

#include "app/cli/heap.h"
#include "app/cli/help.h"
#include "app/cli/interface.h"
#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/base/locale.h"
#include "core/base/parallel.h"
#include "core/base/strings.h"
#include "core/base/suggestions.h"
#include "core/base/version.h"
#include "core/io/text_decoding.h"

namespace npuwb::cli {
namespace {

/// Runs before the parser, so that the parser's errors are in the chosen language too.
void chooseLanguageEarly(std::span<char*> arguments) {
    setLanguage(languageFromLocale());
    for (std::size_t i = 1; i < arguments.size() && std::string_view(arguments[i]) != "--"; ++i) {
        const std::string_view argument = arguments[i];
        if (argument == "--lang" && i + 1 < arguments.size()) {
            setLanguage(languageFromCode(arguments[i + 1]));
        } else if (argument.starts_with("--lang=")) {
            setLanguage(languageFromCode(argument.substr(argument.find('=') + 1)));
        }
    }
}

/// Removes the subcommand's name, and the options before it, from `words`. If the words end early, `name` is empty or
/// names only a group.
void takeCommandName(Words& words, const Options& leading, const std::vector<Subcommand>& subcommands,
                     std::string& name) {
    for (auto choices = helpOf(name, subcommands, {}).subcommands; !choices.empty();
         choices = helpOf(name, subcommands, {}).subcommands) {
        words = readLeadingOptions(leading, words);
        if (words.empty()) {
            break;
        }
        std::vector<std::string> names;
        std::ranges::transform(choices, std::back_inserter(names), &HelpEntry::name);
        if (!isAmong(words.front(), names)) {
            const std::vector<std::string> near = nearestNames(words.front(), names);
            throw UsageError(joinMessages({msg("There is no subcommand {}.", inQuotes(words.front())),
                                           near.empty() ? Message() : msg("Did you mean {}?", listOf(near))}));
        }
        name += (name.empty() ? "" : " ") + words.front();
        words.erase(words.begin());
    }
}

ExitStatus run(int argc, char** argv) {
    chooseLanguageEarly({argv, static_cast<std::size_t>(argc)});
    GlobalOptions global;
    std::optional<std::string> language;
    std::optional<std::size_t> threads;
    const std::vector<Option> common = {
        {"--json", &global.json, "", msg("Print one JSON object instead of text")},
        {"--force", &global.force, "", msg("Replace output files that already exist")},
        {"--lang", &language, "en|zh_CN",
         msg("The language of messages and reports; by default the system's language")},
        {"--encoding", optionalWordValue(&global.encoding, "text", parseEncoding, std::identity()), "NAME",
         msg("The encoding of text files, such as GBK; by default UTF-8")},
        {"--threads", fromOneUp(&threads), "N", msg("Use at most this many CPU cores; the results stay the same")},
    };
    const auto recorded = [&](Subcommand analysis) {
        analysis.options.push_back(
            {"--project", &global.project, "FILE",
             msg("Record this work in a project file, so that the report and the window show it")});
        return analysis;
    };
    std::vector<Subcommand> subcommands = {recorded(envSubcommand()),
                                           setupSubcommand(),
                                           recorded(devicesSubcommand()),
                                           recorded(portSubcommand()),
                                           recorded(configSubcommand()),
                                           recorded(lintSubcommand()),
                                           diffSubcommand(),
                                           apiSubcommand(),
                                           recorded(compareSubcommand()),
                                           recorded(lossSubcommand()),
                                           recorded(doctorSubcommand()),
                                           recorded(dumpsSubcommand()),
                                           recorded(previewSubcommand()),
                                           recorded(tuneSubcommand()),
                                           recorded(captureSubcommand()),
                                           recorded(sweepSubcommand()),
                                           recorded(runsSubcommand()),
                                           recorded(graphSubcommand()),
                                           recorded(profileSubcommand()),
                                           recorded(fusionCasesSubcommand()),
                                           recorded(fusionFlagsSubcommand()),
                                           recorded(fusionRunSubcommand()),
                                           recorded(fusionReportSubcommand()),
                                           projectSubcommand(),
                                           reportSubcommand(),
                                           sampleSubcommand()};
    const Interface interface = {subcommands, common};
    subcommands.insert(subcommands.end(), {completionSubcommand(interface), manualSubcommand(interface)});

    bool wantsHelp = false;
    bool wantsVersion = false;
    const Options everywhere = common + Options{{"-h,--help", &wantsHelp}};
    Words words(argv + 1, argv + argc);
    std::string name;
    auto chosen = subcommands.end();
    try {
        takeCommandName(words, everywhere + Options{{"--version", &wantsVersion}}, subcommands, name);
        chosen = std::ranges::find(subcommands, name, &Subcommand::name);
        readArguments(everywhere + (chosen != subcommands.end() ? chosen->options : Options()), words);
    } catch (const UsageError& error) {
        throw Error(joinMessages(
            {error.message(), msg("Run {} to see the usage.", helpOf(name, subcommands, common).command + " --help")}));
    }
    if (wantsVersion) {
        std::cout << "npuwb " + std::string(productVersion()) + "\n";
        return ExitStatus::Fine;
    }
    if (wantsHelp || chosen == subcommands.end()) {
        (wantsHelp ? std::cout : std::cerr) << forTerminal(helpText(helpOf(name, subcommands, common)));
        return wantsHelp ? ExitStatus::Fine : ExitStatus::CouldNotRun;
    }
    const std::optional<ThreadLimit> limit = threads ? std::optional(ThreadLimit(*threads)) : std::nullopt;
    Console console(global);
    return chosen->run(console);
}

}  // namespace
}  // namespace npuwb::cli

int main(int argc, char** argv) {
    npuwb::cli::avoidFastBins();
    try {
        return static_cast<int>(npuwb::cli::run(argc, argv));
    } catch (const npuwb::Cancelled&) {
        return 128 + SIGINT;
    } catch (const std::exception&) {
        std::cerr << "npuwb: " << npuwb::forTerminal(npuwb::Error::current().message().text()) << '\n';
        return static_cast<int>(npuwb::ExitStatus::CouldNotRun);
    }
}
