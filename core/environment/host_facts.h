#pragma once

#include <map>

#include "core/environment/devices/reading.h"
#include "core/environment/stack.h"

namespace npuwb {

enum class ProbeState { NotRun, Done, Failed, TimedOut };

/// The answer of one script of `resources/probes`, or of one stage of `resources/python/env_probe.py`.
struct Probe {
    ProbeState state = ProbeState::NotRun;
    /// In the order given; a key may repeat.
    std::vector<std::pair<std::string, std::string>> records;
    /// The rest of what it printed.
    std::string output;

    /// The first value with that key, or empty.
    std::string value(std::string_view key) const;
    std::vector<std::string> values(std::string_view key) const;
    /// Splits the records into groups that each start with `key`.
    std::vector<Probe> groups(std::string_view key) const;
};

/// The raw observations of a host, without conclusions, so that a snapshot can be judged again.
struct HostFacts {
    HostSpec host;
    std::chrono::system_clock::time_point takenAt;
    /// The one whose adapter was imported.
    Stack stack = Stack::Tf2;
    /// What the probes ran with; empty where none was found.
    std::string cannScript;
    std::string python;
    DeviceReading devices;
    std::map<std::string, Probe, std::less<>> probes;

    /// If there is no probe of that name, returns a probe that is marked as not run.
    const Probe& probe(std::string_view name) const;
};

/// The probe called `name`, and each stage that it went through.
std::map<std::string, Probe, std::less<>> parseProbes(const std::string& name, const CommandResult& result);

}  // namespace npuwb
