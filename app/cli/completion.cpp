
#include <map>

#include "app/cli/interface.h"
#include "core/adapter/precision_modes.h"
#include "core/base/error.h"
#include "core/base/strings.h"

namespace npuwb::cli {
namespace {

// `words` has what may follow a command, and `values` what may follow an option that takes a value. Where nothing is
// offered, bash completes file names.
constexpr std::string_view bashFunction = R"bash(
    local command=npuwb current=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} word
    COMPREPLY=()
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word == -- ]] && return 0
        [[ ${words["$command $word"]+known} ]] && command+=" $word"
    done
    # Bash splits --name=value into three words.
    if [[ $current == = ]]; then
        current=
    elif [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    local offered=${values["$command $option"]-${values["npuwb $option"]-no value}}
    if [[ $offered == folder ]]; then
        compopt +o default -o dirnames 2>/dev/null
    elif [[ $offered != "no value" ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$current")
    elif [[ $current == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "${words[$command]} $common" -- "$current")
    else
        mapfile -t COMPREPLY < <(compgen -W "${words[$command]}" -X '-*' -- "$current")
    fi
    return 0
}
complete -o default -F _npuwb npuwb
)bash";

using WordLists = std::map<std::string, std::vector<std::string>>;

std::vector<std::string> valuesOf(const Option& option) {
    std::vector<std::string> values;
    if (contains(option.valueName, "|")) {
        const std::vector<std::string_view> choices = split(option.valueName, '|');
        values.assign(choices.begin(), choices.end());
    } else if (isAnyOf(option.names, {"--mode", "--modes"})) {
        for (const PrecisionMode& mode : precisionModes()) {
            values.push_back(mode.name);
        }
    } else if (option.valueName.ends_with("DIR") || option.valueName == "FOLDER") {
        values.emplace_back("folder");
    }
    return values;
}

void addOptions(const std::string& command, const std::vector<Option>& options, std::vector<std::string>& names,
                WordLists& values) {
    for (const Option& option : options) {
        if (!option.names.starts_with('-')) {
            continue;
        }
        for (const std::string_view name : split(option.names, ',')) {
            names.emplace_back(name);
            if (option.value.takes != Value::Takes::Nothing) {
                values[join({command, names.back()}, " ")] = valuesOf(option);
            }
        }
    }
}

std::string bashTable(const std::string& name, const WordLists& lists) {
    std::string text = "    local -A " + name + "=(\n";
    for (const auto& [key, words] : lists) {
        text.append("        ['").append(key).append("']='").append(join(words, " ")).append("'\n");
    }
    return text + "    )\n";
}

std::string bashCompletion(const Interface& interface) {
    WordLists words = {{"npuwb", {"--version"}}};
    WordLists values;
    std::vector<std::string> common = {"--help"};
    addOptions("npuwb", interface.commonOptions, common, values);
    for (const Subcommand& subcommand : interface.subcommands) {
        std::string command = "npuwb";
        for (const std::string_view word : split(subcommand.name, ' ')) {
            if (!isAmong(word, words[command])) {
                words[command].emplace_back(word);
            }
            command.append(" ").append(word);
        }
        addOptions(command, subcommand.options, words[command], values);
    }
    return "# Written by `npuwb completion bash`. It needs bash 4.\n_npuwb() {\n    local common='" +
           join(common, " ") + "'\n" + bashTable("words", words) + bashTable("values", values) +
           std::string(bashFunction);
}

ExitStatus runCompletion(const Interface& interface, const std::string& shell, Console& console) {
    if (shell != "bash") {
        throw Error(msg("There is no completion for {}. Run npuwb completion bash.", inQuotes(shell)));
    }
    const std::string text = bashCompletion(interface);
    return console.finish({.json =
                               [&] {
                                   return Json{{"script", text}};
                               },
                           .writePlainText = [&] { console.write(text); }});
}

}  // namespace

Subcommand completionSubcommand(const Interface& interface) {
    const auto shell = std::make_shared<std::optional<std::string>>();
    return {.name = "completion",
            .summary = msg("Print the script that completes commands and options in a shell"),
            .examples = "  eval \"$(npuwb completion bash)\"\n",
            .options = {{"SHELL", shell.get(), "", msg("The shell, which must be bash")}},
            .run = [interface, shell](Console& console) {
                return runCompletion(interface, shell->value_or("bash"), console);
            }};
}

}  // namespace npuwb::cli
