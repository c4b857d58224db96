#include <re2/re2.h>

#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/environment/checks/checks.h"
#include "core/environment/commands.h"
#include "core/logs/doctor.h"

namespace npuwb {
namespace {

using enum CheckStatus;

Message installAdvice(const CheckContext& context) {
    if (context.cann && !context.cann->release.version.empty()) {
        return msg("Install the {} wheel that was released for CANN {}.", context.needs.adapter,
                   context.cann->release.version);
    }
    return msg("Install the {} wheel that was released for your CANN.", context.needs.adapter);
}

void judgeAdapterImport(const CheckContext& context, Check& check) {
    check.needed = msg("import {} succeeds", context.needs.adapter);
    if (context.skipsWithout("tf-import", check)) {
        return;
    }
    if (context.stack != context.facts.stack) {
        skip(check, msg("The snapshot was taken for the other stack"));
        return;
    }
    const Probe& import = context.probe("adapter");
    // npu_bridge catches the failure to load its library, and only prints it.
    static const RE2 loadError(
        "cannot open shared object|undefined symbol|static TLS block|invalid ELF|not found \\(required by");
    const bool isAbsent = contains(import.output, "No module named '" + context.needs.adapter + "'");
    const std::string folder = context.probe("cann").value(context.needs.adapter + ".folder");
    if (isAbsent && !folder.empty()) {
        check.found = msg("In {}, which is not on PYTHONPATH", folder);
        flag(check, Fail,
             msg("Add the folder to PYTHONPATH. For a remote host, write a script that does this and also loads "
                 "set_env.sh, and name it as the host's CANN script."),
             "export PYTHONPATH=" + shellWord(folder) + ":$PYTHONPATH");
    } else if (isAbsent) {
        check.found = msg("Not installed");
        flag(check, Fail,
             joinMessages({installAdvice(context),
                           msg("If it is installed in a separate folder, add that folder to PYTHONPATH.")}),
             context.setupCommand());
    } else if (import.state != ProbeState::Done || RE2::PartialMatch(import.output, loadError)) {
        failWith(import, check, installAdvice(context), context.setupCommand());
    } else {
        check.found = msg("Can be imported");
    }
}

void judgeAdapterVersion(const CheckContext& context, Check& check) {
    const std::string& adapter = context.needs.adapter;
    check.needed = Message::verbatim(adapter + " " + context.needs.tensorflow);
    const Probe& packages = context.probe("packages");
    const std::string version = packages.value(adapter);
    const std::string& other = requirements().of(context.stack == Stack::Tf1 ? Stack::Tf2 : Stack::Tf1).adapter;
    check.found = Message::verbatim(adapter + " " + version);
    if (version.empty() && !packages.value(other).empty()) {
        check.found = msg("{} {}, which is for the other stack", other, packages.value(other));
        flag(check, Fail, installAdvice(context), context.setupCommand());
    } else if (version.empty()) {
        if (!context.skipsWithout("adapter-import", check)) {
            check.found = msg("Not readable");
            flag(check, Warn, installAdvice(context), context.setupCommand());
        }
    } else if (version == requirements().legacyAdapter) {
        if (context.cann && isAtLeast(context.cann->release.version, requirements().wheelAdapterFrom)) {
            flag(check, Warn,
                 joinMessages({msg("This adapter is older than CANN {}.", requirements().wheelAdapterFrom),
                               installAdvice(context)}),
                 context.setupCommand());
        }
    } else if (!version.starts_with(context.needs.series + ".")) {
        flag(check, Fail, installAdvice(context), context.setupCommand());
    } else {
        check.remedy =
            msg("The wheel does not say which CANN release it is for. Make sure that it matches your CANN release.");
    }
}

void judgeOpenDevice(const CheckContext& context, Check& check) {
    check.needed = msg("The sum 6.0, computed on the NPU");
    const Probe& test = context.probe("device");
    if (test.state == ProbeState::NotRun || context.stack != context.facts.stack) {
        if (!context.skipsWithout("adapter-import", check)) {
            skip(check, msg("Runs only on request, because it occupies a device"));
            check.command = commandLine(EnvCommand{context.facts.host, {.openDevice = true}});
        }
        return;
    }
    const Message readLogs = msg("Give CANN's own logs to the log doctor.");
    const std::string doctor = commandLine(DoctorCommand{.host = context.facts.host});
    if (test.state != ProbeState::Done) {
        failWith(test, check, readLogs, doctor);
        return;
    }
    check.output = test.output;
    const std::string sum = test.value("sum");
    if (parseNumber(sum) != 6.0) {
        check.found = msg("The sum of 1, 2 and 3 was computed as {}", sum);
        flag(check, Fail, readLogs, doctor);
    } else if (RE2::PartialMatch(test.output, context.needs.deviceProof)) {
        check.found = msg("6.0, and the log shows its graph on the NPU");
        check.remedy =
            msg("This shows that one operator runs on the NPU. A sweep shows how much of your model runs there.");
    } else {
        check.found = msg("6.0, but the log does not show its graph on the NPU");
        flag(check, Warn,
             msg("The CPU gives the same sum, and the adapter falls back to the CPU without a warning. Run a real "
                 "model while you watch the chip's load."),
             "npuwb devices --watch");
    }
}

}  // namespace

CheckGroup adapterChecks() {
    return {msg("Adapter"),
            {{"adapter-import", msg("Adapter imports"), "adapter", judgeAdapterImport},
             {"adapter-version", msg("Adapter version"), "adapter", judgeAdapterVersion}}};
}

CheckGroup deviceTest() {
    return {msg("Device test"), {{"open-device", msg("Open a device"), "verify", judgeOpenDevice}}};
}

}  // namespace npuwb
