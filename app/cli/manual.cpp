
#include "app/cli/interface.h"
#include "core/base/strings.h"
#include "core/base/version.h"

namespace npuwb::cli {
namespace {

/// Text that roff prints as it is, so that an option or an example can be copied from the page.
std::string roffText(std::string_view text) {
    std::string escaped = text.starts_with('.') ? "\\&" : "";
    for (const char character : text) {
        switch (character) {
        case '\\': escaped += "\\e"; break;
        case '-': escaped += "\\-"; break;
        case '\'': escaped += "\\(aq"; break;
        case '~': escaped += "\\(ti"; break;
        default: escaped += character;
        }
    }
    return escaped;
}

std::string roffLine(const Message& message) {
    return roffText(message.text()) + "\n";
}

std::string roffOptions(const std::vector<Option>& options) {
    std::string text;
    for (const Option& option : options) {
        std::vector<std::string> names;
        for (const std::string_view name : split(option.names, ',')) {
            names.push_back((name.starts_with('-') ? "\\fB" : "\\fI") + roffText(name) + "\\fR");
        }
        text.append(".TP\n").append(join(names, ", "));
        if (option.names.starts_with('-') && !option.valueName.empty()) {
            text.append(" \\fI").append(roffText(option.valueName)).append("\\fR");
        }
        text.append("\n").append(roffLine(option.help));
    }
    return text;
}

std::string roffCommand(const Subcommand& subcommand) {
    std::string text = ".SS npuwb " + roffText(subcommand.name) + "\n" + roffLine(subcommand.summary) +
                       roffOptions(subcommand.options) + ".PP\n" + roffLine(msg("Examples:")) + ".PP\n.nf\n";
    for (const std::string_view line : split(subcommand.examples, '\n')) {
        if (!line.empty()) {
            text.append(roffText(line)).append("\n");
        }
    }
    return text + ".fi\n";
}

std::string manPage(const Interface& interface) {
    const auto heading = [](const Message& title) { return ".SH " + roffLine(title); };
    std::string text = R"(.TH NPUWB 1 "" "NPU Workbench )" + std::string(productVersion()) + "\"\n.nh\n.ad l\n";
    text += heading(msg("NAME")) + "npuwb \\- " +
            roffLine(msg("NPU Workbench: move TensorFlow code to Ascend NPUs, and check the result."));
    text += heading(msg("SYNOPSIS")) + "\\fBnpuwb\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR]... [\\fIARGUMENT\\fR]...\n";
    text += heading(msg("DESCRIPTION")) + roffLine(msg("Results go to stdout; progress and errors go to stderr.")) +
            roffLine(msg("Exit status: 0 no problem, 1 a problem was found, 2 could not run."));
    text += heading(msg("OPTIONS OF EVERY COMMAND")) + roffOptions(interface.commonOptions);
    text += heading(msg("COMMANDS"));
    for (const Subcommand& subcommand : interface.subcommands) {
        text += roffCommand(subcommand);
    }
    return text + heading(msg("SEE ALSO")) +
           "\\fBnpu\\-workbench\\fR(1), \\fIshare/doc/npu\\-workbench/README.md\\fR\n";
}

ExitStatus runManual(const Interface& interface, Console& console) {
    const std::string text = manPage(interface);
    return console.finish({.json =
                               [&] {
                                   return Json{{"page", text}};
                               },
                           .writePlainText = [&] { console.write(text); }});
}

}  // namespace

Subcommand manualSubcommand(const Interface& interface) {
    return {.name = "manual",
            .summary = msg("Print the man page of every command"),
            .examples = "  npuwb manual | man -l -\n",
            .run = [interface](Console& console) { return runManual(interface, console); }};
}

}  // namespace npuwb::cli
