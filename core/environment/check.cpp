#include "core/environment/check.h"

#include "core/base/strings.h"
#include "core/environment/checks/checks.h"
#include "core/environment/probing.h"
#include "core/environment/report.h"
#include "core/environment/snapshot.h"

namespace npuwb {
namespace {

HostSetup setupOf(const HostFacts& facts) {
    const std::optional<CannInstall> cann = activeCann(facts);
    HostSetup setup{.arch = facts.probe("system").value("arch"),
                    .home = facts.probe("system").value("home"),
                    .cannScript = facts.cannScript,
                    .cannVersion = cann ? cann->release.version : "",
                    .python = facts.python,
                    .pythons = facts.probe("pythons").values("python")};
    for (const CannInstall& install : cannInstalls(facts)) {
        if (!install.script.empty() && !isAmong(install.script, setup.cannScripts)) {
            setup.cannScripts.push_back(install.script);
        }
    }
    return setup;
}

}  // namespace

EnvResult judgeFacts(HostFacts facts, Stack stack) {
    const auto shared = std::make_shared<const HostFacts>(std::move(facts));
    CheckContext context{*shared, stack, requirements().of(stack), activeCann(*shared)};
    for (const CheckGroup& group : {deviceChecks(), driverChecks(), cannChecks(), pythonChecks(), adapterChecks(),
                                    variableChecks(), buildChecks(), deviceTest()}) {
        for (const CheckDefinition& definition : group.checks) {
            Check check{.id = definition.id,
                        .group = group.title,
                        .title = definition.title,
                        .status = CheckStatus::Pass,
                        .setupStep = definition.setupStep};
            definition.judge(context, check);
            context.earlier.push_back(std::move(check));
        }
    }
    return {.host = shared->host,
            .takenAt = shared->takenAt,
            .stack = stack,
            .setup = setupOf(*shared),
            .devices = shared->devices,
            .checks = std::move(context.earlier),
            .facts = shared};
}

EnvResult checkEnvironment(Host& host, const EnvRequest& request, const Job& job) {
    if (host.spec().isSnapshot()) {
        if (request.openDevice) {
            throw Error::in(host.spec().snapshot, msg("nothing can run on a snapshot. Choose the real host instead."));
        }
        return loadSnapshot(host.spec().snapshot, request.stack);
    }
    HostFacts facts = probeHost(host, request, job);
    const Stack stack = facts.stack;
    return judgeFacts(std::move(facts), stack);
}

HostSetup findHostSetup(Host& host, const Job& job) {
    return host.spec().isSnapshot() ? loadSnapshot(host.spec().snapshot).setup : setupOf(searchHost(host, {}, job));
}

const Check& EnvResult::check(std::string_view id) const {
    return checks.at(static_cast<std::size_t>(std::ranges::find(checks, id, &Check::id) - checks.begin()));
}

std::size_t EnvResult::count(CheckStatus status) const {
    return static_cast<std::size_t>(std::ranges::count(checks, status, &Check::status));
}

Assessment EnvResult::assessment() const {
    Assessment assessment{.allowsWarnings = true};
    for (const Check& check : checks) {
        if (check.status == CheckStatus::Skip) {
            assessment.leftOut.push_back(check.id);
        } else {
            assessment.checks.push_back(
                {check.id, check.id,
                 std::max(failsIf(check.status == CheckStatus::Fail), suspectIf(check.status == CheckStatus::Warn))});
        }
    }
    assessment.evidence = snapshot.empty() && !devices.status.chips.empty() ? Evidence::Device : Evidence::GivenFiles;
    assessment.stampAs(Evidence::Synthetic, isSample(*this) ? msg("Sample") : Message());
    return assessment;
}

std::string_view checkStatusId(CheckStatus status) {
    return std::array{"pass", "warn", "fail", "skip"}.at(static_cast<std::size_t>(status));
}

Message checkStatusWord(CheckStatus status) {
    return std::array{msg("pass"), msg("warning"), msg("fail"), msg("skipped")}.at(static_cast<std::size_t>(status));
}

Tone toneOf(CheckStatus status) {
    return std::array{Tone::Good, Tone::Warning, Tone::Bad, Tone::Muted}.at(static_cast<std::size_t>(status));
}

}  // namespace npuwb
