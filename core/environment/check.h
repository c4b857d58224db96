#pragma once

#include <memory>

#include "core/environment/devices/reading.h"
#include "core/environment/stack.h"
#include "core/report/assessment.h"
#include "core/report/document.h"

namespace npuwb {

struct HostFacts;

enum class CheckStatus { Pass, Warn, Fail, Skip };

struct Check {
    std::string id;
    /// "Device", "Driver", "CANN" and so on.
    Message group;
    Message title;
    CheckStatus status = CheckStatus::Skip;
    /// For a skipped check, why it was skipped.
    Message found;
    Message needed;
    /// May be set on a check that passes, as a hint.
    Message remedy;
    /// Shell lines that carry out the remedy; may be empty.
    std::string command;
    /// The step of the set-up plan that fixes the problem; may be empty.
    std::string setupStep;
    /// What the probe printed, where that helps.
    std::string output;
};

struct EnvRequest {
    /// By default, the stack that the interpreter has, or else TensorFlow 2.
    std::optional<Stack> stack;
    /// Occupies a device for up to three minutes.
    bool openDevice = false;
    /// Overrides the time limit of every probe.
    std::optional<std::chrono::seconds> probeLimit;
};

/// The CANN script and interpreter that were chosen for a host, and the other choices that it has.
struct HostSetup {
    /// As `uname -m` prints it.
    std::string arch;
    std::string home;
    /// Empty where none was found.
    std::string cannScript;
    std::string cannVersion;
    std::string python;
    std::vector<std::string> cannScripts;
    std::vector<std::string> pythons;
};

struct EnvResult {
    /// The host that was probed; for a snapshot, the one that it was taken on.
    HostSpec host;
    /// The file, if this was read from one.
    std::string snapshot;
    std::chrono::system_clock::time_point takenAt;
    Stack stack = Stack::Tf2;
    HostSetup setup;
    DeviceReading devices;
    /// All of them, in a fixed order.
    std::vector<Check> checks;
    std::shared_ptr<const HostFacts> facts;

    const Check& check(std::string_view id) const;
    std::size_t count(CheckStatus status) const;
    Assessment assessment() const;
    Verdict verdict() const { return assessment().verdict(); }
};

/// Probes a live host, which changes nothing there, or judges a snapshot again. Throws `HostError`.
EnvResult checkEnvironment(Host& host, const EnvRequest& request, const Job& job = {});
EnvResult judgeFacts(HostFacts facts, Stack stack);
/// Only looks for CANN and interpreters, which takes a moment.
HostSetup findHostSetup(Host& host, const Job& job = {});

std::string_view checkStatusId(CheckStatus status);
Message checkStatusWord(CheckStatus status);
Tone toneOf(CheckStatus status);

}  // namespace npuwb
