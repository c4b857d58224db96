#pragma once

#include "core/environment/check.h"
#include "core/environment/installs.h"
#include "core/environment/requirements.h"

namespace npuwb {

/// The facts that a check judges, and the results of the checks before it.
struct CheckContext {
    const HostFacts& facts;
    Stack stack;
    const StackRequirements& needs;
    std::optional<CannInstall> cann;
    std::vector<Check> earlier;

    const Probe& probe(std::string_view name) const { return facts.probe(name); }
    /// With CANN's environment loaded.
    std::string variable(std::string_view name) const { return probe("loaded").value(name); }
    /// Skips `check` and returns true, if the check called `id` failed or was skipped.
    bool skipsWithout(std::string_view id, Check& check) const;
    std::string pipInstall(const std::vector<std::string>& packages) const;
    /// The command that writes the set-up script for this host.
    std::string setupCommand() const;
};

struct CheckDefinition {
    std::string id;
    Message title;
    std::string setupStep;
    /// Receives a check whose status is pass, and fills in what it finds.
    void (*judge)(const CheckContext&, Check&);
};

struct CheckGroup {
    Message title;
    std::vector<CheckDefinition> checks;
};

CheckGroup deviceChecks();
CheckGroup driverChecks();
CheckGroup cannChecks();
CheckGroup pythonChecks();
CheckGroup adapterChecks();
CheckGroup variableChecks();
CheckGroup buildChecks();
CheckGroup deviceTest();

/// Can only make the status worse. The check keeps the remedy of its worst finding.
void flag(Check& check, CheckStatus status, const Message& remedy, const std::string& command = {});
void skip(Check& check, const Message& reason);
/// Fails `check` for a probe that did not finish, with the log doctor's remedy if it has one.
void failWith(const Probe& probe, Check& check, const Message& remedy, const std::string& command = {});

/// The chips that the environment variables make visible to a job, as indices into `chips`.
std::vector<std::size_t> visibleChips(const CheckContext& context);
bool needsSourceBuild(const HostFacts& facts, Stack stack);
/// Empty if the interpreter does not say.
std::string pythonVersionOf(const HostFacts& facts);
/// "0", "1", or empty if TensorFlow does not say.
std::string abiOf(const HostFacts& facts);

}  // namespace npuwb
