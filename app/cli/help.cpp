#include "app/cli/help.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <limits>

#include "core/base/line_wrap.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"

namespace npuwb::cli {
namespace {

constexpr std::size_t summaryColumn = 30;

/// Piped help is not wrapped, so that grep finds an option together with its meaning.
std::size_t widthOfStdout() {
    winsize size{};
    return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col >= 2 * summaryColumn
               ? size.ws_col
               : std::numeric_limits<std::size_t>::max();
}

std::string section(const Message& heading, const std::vector<HelpEntry>& entries) {
    std::string text = entries.empty() ? "" : "\n" + heading.text() + "\n";
    for (const HelpEntry& entry : entries) {
        const std::size_t used = 2 + terminalWidth(entry.name);
        text += "  " + entry.name;
        text += used < summaryColumn ? std::string(summaryColumn - used, ' ') : "\n" + std::string(summaryColumn, ' ');
        text += wrapLines(entry.summary.text(), summaryColumn, widthOfStdout()) + "\n";
    }
    return text;
}

}  // namespace

CommandHelp helpOf(const std::string& name, const std::vector<Subcommand>& subcommands,
                   const std::vector<Option>& common) {
    if (const auto found = std::ranges::find(subcommands, name, &Subcommand::name); found != subcommands.end()) {
        CommandHelp help{.command = "npuwb " + name,
                         .summary = found->summary,
                         .options = found->options,
                         .examples = found->examples};
        help.options.insert(help.options.end(), common.begin(), common.end());
        return help;
    }
    const HelpEntry fusion{"fusion", msg("Verify auto-fusion: test cases, flags, runs and the gain")};
    CommandHelp help{.command = "npuwb " + name, .summary = fusion.summary};
    if (name.empty()) {
        help = {.command = "npuwb",
                .summary = msg("NPU Workbench: move TensorFlow code to Ascend NPUs, and check the result."),
                .options = common,
                .hasVersion = true};
    }
    for (const Subcommand& subcommand : subcommands) {
        const std::vector<std::string_view> words = split(subcommand.name, ' ');
        if ((words.size() == 1 ? "" : words.front()) == name) {
            help.subcommands.push_back({std::string(words.back()), subcommand.summary});
        } else if (name.empty() && std::ranges::count(help.subcommands, fusion.name, &HelpEntry::name) == 0) {
            help.subcommands.push_back(fusion);
        }
    }
    return help;
}

std::string helpText(const CommandHelp& help) {
    std::vector<HelpEntry> positionals;
    std::vector<HelpEntry> options = {{"-h,--help", msg("Print this help")}};
    if (help.hasVersion) {
        options.push_back({"--version", msg("Print the version")});
    }
    std::string usage = help.command + " " + msg("[OPTIONS]").text();
    for (const Option& option : help.options) {
        if (!option.names.empty()) {
            (option.isPositional() ? positionals : options).push_back({synopsisOf(option), option.help});
        }
        if (option.isPositional()) {
            usage += " [" + option.names + (option.value.takes == Value::Takes::ManyWords ? "...]" : "]");
        }
    }
    if (!help.subcommands.empty()) {
        usage += " " + msg("[SUBCOMMAND]").text();
    }
    return wrapLines(help.summary.text(), 0, widthOfStdout()) + "\n" + msg("Usage: {}", usage).text() + "\n" +
           section(msg("Positionals:"), positionals) + section(msg("Options:"), options) +
           section(msg("Subcommands:"), help.subcommands) + "\n" +
           (help.examples.empty() ? "" : msg("Examples:").text() + "\n" + help.examples + "\n") +
           msg("Exit status: 0 no problem, 1 a problem was found, 2 could not run.").text() + "\n";
}

}  // namespace npuwb::cli
