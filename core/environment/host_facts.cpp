#include "core/environment/host_facts.h"

#include "core/base/strings.h"
#include "core/base/unicode.h"

namespace npuwb {
namespace {

constexpr char recordStart = '\x1e';
constexpr char recordMiddle = '\x1f';
constexpr char recordEnd = '\x1d';

std::string readableLines(std::string_view bytes) {
    std::vector<std::string> lines;
    for (const std::string_view line : split(bytes, '\n')) {
        lines.push_back(displayable(line.ends_with('\r') ? line.substr(0, line.size() - 1) : line));
    }
    return join(lines, "\n");
}

/// Drops the middle of a long output, since causes come first in a log and tracebacks come last.
std::string shortened(std::string_view output) {
    constexpr std::size_t half = 32768;
    if (output.size() <= 2 * half) {
        return std::string(output);
    }
    const std::size_t tail = std::min(output.find('\n', output.size() - half), output.size());
    return join({std::string(wholeCharacters(output, half)), "\n[...]", std::string(output.substr(tail))}, "");
}

}  // namespace

std::string Probe::value(std::string_view key) const {
    const std::vector<std::string> all = values(key);
    return all.empty() ? "" : all.front();
}

std::vector<std::string> Probe::values(std::string_view key) const {
    std::vector<std::string> found;
    for (const auto& [name, text] : records) {
        if (name == key) {
            found.push_back(text);
        }
    }
    return found;
}

std::vector<Probe> Probe::groups(std::string_view key) const {
    std::vector<Probe> runs;
    for (const auto& record : records) {
        if (record.first == key) {
            runs.push_back({.state = state});
        }
        if (!runs.empty()) {
            runs.back().records.push_back(record);
        }
    }
    return runs;
}

const Probe& HostFacts::probe(std::string_view name) const {
    static const Probe notRun;
    const auto found = probes.find(name);
    return found == probes.end() ? notRun : found->second;
}

std::map<std::string, Probe, std::less<>> parseProbes(const std::string& name, const CommandResult& result) {
    std::map<std::string, Probe, std::less<>> probes;
    Probe& whole = probes[name];
    Probe* current = &whole;
    for (std::string_view rest = result.output; !rest.empty();) {
        const std::size_t start = rest.find(recordStart);
        const std::size_t middle = rest.find(recordMiddle, start);
        const std::size_t end = rest.find(recordEnd, middle);
        if (end == std::string_view::npos) {
            current->output += rest;
            break;
        }
        current->output += rest.substr(0, start);
        const std::string key = displayable(rest.substr(start + 1, middle - start - 1));
        const std::string value = readableLines(rest.substr(middle + 1, end - middle - 1));
        rest.remove_prefix(end + 1);
        if (key == "stage") {
            current = &probes[value];
        } else if (key == "end") {
            current->state = value == "ok"        ? ProbeState::Done
                             : value == "timeout" ? ProbeState::TimedOut
                                                  : ProbeState::Failed;
            current = &whole;
        } else {
            current->records.emplace_back(key, value);
        }
    }
    whole.state = result.timedOut ? ProbeState::TimedOut : result.status == 0 ? ProbeState::Done : ProbeState::Failed;
    if (current != &whole) {
        // Python's watchdog prints this before it ends the process.
        const bool hung = result.timedOut || contains(current->output, "Timeout (");
        current->state = hung ? ProbeState::TimedOut : ProbeState::Failed;
        current->records.emplace_back("exit_status", std::to_string(result.status));
    }
    for (auto& entry : probes) {
        entry.second.output = shortened(readableLines(trimmed(entry.second.output)));
    }
    return probes;
}

}  // namespace npuwb
