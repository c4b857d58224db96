#include "core/project/host_checks.h"

#include "core/base/secrets.h"
#include "core/environment/report.h"
#include "core/environment/snapshot.h"

namespace npuwb {
namespace {

Message describeSetup(const HostSpec& host, const HostSetup& found = {}) {
    const std::string python = host.python.empty() ? found.python : host.python;
    return joinMessages({hostLabel(host), Message::verbatim(python), Message::verbatim(host.cannScript)}, ", ");
}

}  // namespace

bool areChecksOf(const EnvResult& checks, const HostSpec& host) {
    // The built-in sample belongs to no host, and is labelled wherever it is shown.
    if (isSample(checks) || (host.isSnapshot() && !checks.snapshot.empty())) {
        return true;
    }
    const auto isSame = [](const std::string& wanted, const std::string& asked, const std::string& found) {
        return wanted == asked || (!wanted.empty() && wanted == found);
    };
    // Secrets are masked in a project file, but not in the user's own entry for the host.
    return checks.host.ssh == host.ssh && maskSecrets(checks.host.prefix) == maskSecrets(host.prefix) &&
           checks.host.sshConfig.empty() == host.sshConfig.empty() &&
           isSame(host.python, checks.host.python, checks.setup.python) &&
           isSame(host.cannScript, checks.host.cannScript, checks.setup.cannScript);
}

std::optional<EnvResult> checksOf(const Project& project) {
    std::optional<EnvResult> held;
    if (!project.environment.empty()) {
        held = parseSnapshot(bytesInMemory(msg("The project's checks").text(), project.environment));
    }
    if (!project.host.isSnapshot() || (held && isSample(*held))) {
        return held;
    }
    return loadSnapshot(project.host.snapshot, held ? std::optional(held->stack) : std::nullopt);
}

StepState otherHostState(const EnvResult& checks, const HostSpec& host) {
    const Message why = msg("The last checks were made with “{}”, but the project uses “{}”. Run the checks again.",
                            describeSetup(checks.host, checks.setup), describeSetup(host));
    return {{.gaps = {{"host", why, "other-host:" + shortMark(toText(withoutSecrets(toJson(host))))}}},
            msg("Not checked with this host and Python"),
            why};
}

}  // namespace npuwb
