#include "core/request/command_line.h"

#include <getopt.h>

#include <algorithm>
#include <list>
#include <map>

#include "core/base/strings.h"
#include "core/base/suggestions.h"

namespace npuwb {
namespace {

using Takes = Value::Takes;

/// The options as getopt takes them. It answers `firstCode` and up for a long name, and the letter for a short one.
struct OptionTable {
    static constexpr int firstCode = 256;

    explicit OptionTable(const Options& options) {
        for (std::size_t index = 0; index < options.size(); ++index) {
            const bool isSwitch = options[index].value.takes == Takes::Nothing;
            for (const std::string_view name : split(options[index].names, ',')) {
                const int code = firstCode + static_cast<int>(index);
                if (name.starts_with("--")) {
                    entries.push_back({longNames.emplace_back(name).c_str() + 2,
                                       isSwitch ? no_argument : required_argument, nullptr, code});
                    indexOf[code] = index;
                } else if (name.starts_with('-')) {
                    letters += std::string(name.substr(1)) + (isSwitch ? "" : ":");
                    indexOf[name[1]] = index;
                }
            }
        }
        entries.push_back({});
    }

    std::list<std::string> longNames;
    std::vector<::option> entries;
    std::string letters;
    std::map<int, std::size_t> indexOf;
};

std::string longNameOf(const Option& option) {
    return std::string(split(option.names, ',').back());
}

UsageError unknownOption(const std::string& name, const OptionTable& table) {
    const Words near =
        name.starts_with("--") ? nearestNames(name, {table.longNames.begin(), table.longNames.end()}) : Words();
    return UsageError(joinMessages({msg("This command has no option {}.", inQuotes(name)),
                                    near.empty() ? Message() : msg("Did you mean {}?", listOf(near))}));
}

struct SortedWords {
    std::vector<Words> ofOption;
    Words positionals;
};

SortedWords sortWords(const Options& options, Words words, bool stopsAtPositional) {
    const OptionTable table(options);
    const std::string letters = (stopsAtPositional ? "+:" : "-:") + table.letters;
    words.insert(words.begin(), "npuwb");
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    SortedWords sorted{std::vector<Words>(options.size())};
    ::optind = 0;
    while (true) {
        const auto at = static_cast<std::size_t>(std::max(::optind, 1));
        const int code = ::getopt_long(static_cast<int>(words.size()), pointers.data(), letters.c_str(),
                                       table.entries.data(), nullptr);
        if (code == -1) {
            break;
        }
        if (code == 1) {
            sorted.positionals.emplace_back(::optarg);
            continue;
        }
        // getopt also allows abbreviated names. They are refused, because an option added later could make them
        // ambiguous.
        const std::string typed = words[at].substr(0, words[at].find('='));
        const auto known = table.indexOf.find(code == ':' || code == '?' ? ::optopt : code);
        if (known == table.indexOf.end() || (typed.starts_with("--") && !isAmong(typed, table.longNames))) {
            throw unknownOption(typed, table);
        }
        const Option& option = options[known->second];
        if (code == ':' || code == '?') {
            throw UsageError(code == '?' ? msg("{} takes no value.", typed)
                                         : msg("{} needs a value: {}.", longNameOf(option), synopsisOf(option)));
        }
        if (option.value.takes == Takes::OneWord && !sorted.ofOption[known->second].empty()) {
            throw UsageError(msg("{} is given more than once.", longNameOf(option)));
        }
        sorted.ofOption[known->second].emplace_back(::optarg != nullptr ? ::optarg : "");
    }
    sorted.positionals.insert(sorted.positionals.end(), words.begin() + ::optind, words.end());
    return sorted;
}

/// Returns the positional words that are left over.
Words giveWords(const Options& options, SortedWords sorted) {
    auto next = sorted.positionals.begin();
    for (std::size_t index = 0; index < options.size(); ++index) {
        const Option& option = options[index];
        Words& words = sorted.ofOption[index];
        while (option.isPositional() && next != sorted.positionals.end() &&
               (words.empty() || option.value.takes == Takes::ManyWords)) {
            words.push_back(*next++);
        }
        for (const std::string& word : words) {
            option.value.take(word, longNameOf(option));
        }
    }
    return {next, sorted.positionals.end()};
}

}  // namespace

void readArguments(const Options& options, const Words& words) {
    if (const Words left = giveWords(options, sortWords(options, words, false)); !left.empty()) {
        throw UsageError(msg("Too many arguments: {} is not expected.", inQuotes(join(left, " "))));
    }
}

Words readLeadingOptions(const Options& options, const Words& words) {
    return giveWords(options, sortWords(options, words, true));
}

std::string synopsisOf(const Option& option) {
    return option.names + (option.valueName.empty() ? "" : " " + option.valueName) +
           (option.value.takes == Takes::ManyWords ? " ..." : "");
}

std::string shellOption(const std::string& name, const std::string& value) {
    return value.empty()
               ? ""
               : " " + name + (value.starts_with('-') && name.starts_with("--") ? "=" : " ") + shellWord(value);
}

std::string writeArguments(const Options& options, const Options& usual) {
    std::string line;
    for (std::size_t index = 0; index < options.size(); ++index) {
        const Option& option = options[index];
        if (option.names.empty() || !option.value.words || option.value.words() == usual.at(index).value.words()) {
            continue;
        }
        const std::string name = option.names.substr(0, option.names.find(','));
        for (const std::string& word : option.value.words()) {
            if (option.isPositional()) {
                line += " " + shellWord(word.starts_with('-') && word != "-" ? "./" + word : word);
            } else if (option.value.takes == Takes::Nothing) {
                line += " " + name;
            } else {
                line += word.empty() ? " " + name + " ''" : shellOption(name, word);
            }
        }
    }
    return line;
}

std::string withEncodingOption(const std::string& command, const std::string& encoding) {
    const bool lacksIt =
        command.starts_with("npuwb ") && !contains(command, "\n") && !contains(command, " --encoding ");
    return lacksIt ? command + shellOption("--encoding", encoding) : command;
}

}  // namespace npuwb
