#include <fmt/format.h>

#include "core/base/strings.h"
#include "core/environment/checks/checks.h"

namespace npuwb {
namespace {

using enum CheckStatus;

const std::vector<Chip>& allChips(const CheckContext& context) {
    return context.facts.devices.status.chips;
}

/// The one that ASCEND_DEVICE_ID names, or else all that are visible.
std::vector<Chip> selectedChips(const CheckContext& context) {
    const std::vector<std::size_t> visible = visibleChips(context);
    std::vector<Chip> chips;
    for (std::size_t id = 0; id < visible.size(); ++id) {
        if (context.variable("ASCEND_DEVICE_ID") == std::to_string(id)) {
            return {allChips(context)[visible[id]]};
        }
        chips.push_back(allChips(context)[visible[id]]);
    }
    return chips.empty() ? allChips(context) : chips;
}

void judgeSystem(const CheckContext& context, Check& check) {
    const Probe& system = context.probe("system");
    const std::vector<std::string>& architectures = requirements().architectures;
    check.needed = msg("Linux on {}", join(architectures, ", "));
    check.found = Message::verbatim(system.value("system") + " " + system.value("arch"));
    const Message remedy = msg("Choose the server that has the NPU as the host.");
    if (system.value("arch").empty()) {
        failWith(system, check, remedy);
    } else if (system.value("system") != "Linux" || !isAmong(system.value("arch"), architectures)) {
        flag(check, Fail, remedy);
    }
}

void judgeNpuSmi(const CheckContext& context, Check& check) {
    const DeviceReading& reading = context.facts.devices;
    const DeviceStatus& status = reading.status;
    check.needed = msg("npu-smi info answers");
    check.output = reading.text;
    if (reading.outcome == SmiOutcome::NotInstalled) {
        check.found = msg("Not installed");
    } else if (reading.outcome == SmiOutcome::TimedOut) {
        check.found = msg("No answer in time");
    } else if (status.error || (!status.version && status.chips.empty())) {
        failWith({.state = ProbeState::Failed, .output = reading.text}, check, explainNoChips(reading), "npu-smi info");
        return;
    } else {
        check.found = Message::verbatim(trimmed(reading.program + " " + status.version.value_or("")));
        return;
    }
    flag(check, Fail, explainNoChips(reading));
}

void judgeCount(const CheckContext& context, Check& check) {
    check.needed = msg("At least one chip");
    if (context.skipsWithout("npu-smi", check)) {
        return;
    }
    const std::size_t count = allChips(context).size();
    check.found = plural(count, "{} chip", "{} chips", count);
    if (count == 0) {
        flag(check, Fail, msg("Map a device into the container, or ask the administrator for one."),
             "docker run --device /dev/davinci0 --device /dev/davinci_manager --device /dev/devmm_svm "
             "--device /dev/hisi_hdc ...");
    }
}

void judgeHealth(const CheckContext& context, Check& check) {
    check.needed = Message::verbatim(join(requirements().healthy, ", "));
    if (context.skipsWithout("device-count", check)) {
        return;
    }
    std::vector<std::string> ailing;
    for (const Chip& chip : selectedChips(context)) {
        if (!isAmong(chip.health, requirements().healthy)) {
            ailing.push_back(chip.label() + " " + chip.health);
            flag(check, isAmong(chip.health, requirements().unusable) ? Fail : Warn,
                 msg("Read the fault code of {}, and choose another chip with ASCEND_DEVICE_ID until it is cleared.",
                     chip.label()),
                 fmt::format("npu-smi info -t health -i {} -c {}", chip.npuId, chip.chipId.value_or(0)));
        }
    }
    check.found = ailing.empty() ? check.needed : listOf(ailing, 4);
}

void judgeSupport(const CheckContext& context, Check& check) {
    std::vector<std::string> supported;
    for (const auto& [start, support] : context.needs.chips) {
        if (support == "pass") {
            supported.push_back(start);
        }
    }
    check.needed = msg("Ascend {} series", join(supported, ", "));
    if (context.skipsWithout("device-count", check)) {
        return;
    }
    std::vector<std::string> names;
    for (const Chip& chip : selectedChips(context)) {
        if (!isAmong(chip.name, names)) {
            names.push_back(chip.name);
        }
        const std::string name = chip.name.substr(chip.name.starts_with("Ascend") ? 6 : 0);
        const auto known =
            std::ranges::find_if(context.needs.chips, [&](const auto& entry) { return name.starts_with(entry.first); });
        if (known == context.needs.chips.end()) {
            flag(check, Warn, msg("This chip is not in our list. Look it up in the adapter's release notes."));
        } else if (known->second == "inference") {
            flag(check, Warn, msg("This chip runs online inference only. Train on other hardware."));
        } else if (known->second == "fail") {
            flag(check, Fail, msg("{} does not support this chip. Use other hardware.", context.needs.adapter));
        }
    }
    check.found = listOf(names);
}

bool isInUse(const CheckContext& context, const Chip& chip) {
    const auto& processes = context.facts.devices.status.processes;
    return chip.usedShare().value_or(0) > requirements().busyShare ||
           (processes && std::ranges::any_of(*processes, [&](const ChipProcess& one) { return one.runsOn(chip); }));
}

void judgeBusy(const CheckContext& context, Check& check) {
    check.needed = msg("No process, and at most {} % of memory used", 100 * requirements().busyShare);
    if (context.skipsWithout("device-count", check)) {
        return;
    }
    std::vector<std::string> busy;
    for (const Chip& chip : selectedChips(context)) {
        if (isInUse(context, chip)) {
            busy.push_back(chip.label());
        }
    }
    if (busy.empty()) {
        check.found = msg("No process listed, little memory used");
        return;
    }
    check.found = msg("{} in use", listOf(busy, 4));
    const std::vector<std::size_t> visible = visibleChips(context);
    for (std::size_t id = 0; id < visible.size(); ++id) {
        const Chip& chip = allChips(context)[visible[id]];
        if (!isInUse(context, chip) && isAmong(chip.health, requirements().healthy)) {
            flag(check, Warn, msg("{} looks free; its logical id is {}.", chip.label(), id),
                 fmt::format("export ASCEND_DEVICE_ID={}", id));
        }
    }
    flag(check, Warn, msg("No healthy chip is free. Wait for one, or agree with its user to share it."),
         "npuwb devices --watch");
}

void judgeNodes(const CheckContext& context, Check& check) {
    const Requirements& needs = requirements();
    const Probe& system = context.probe("system");
    check.needed = msg("Read and write access to {}",
                       "davinciN, " + join(needs.requiredNodes, ", ") + ", " + join(needs.advisedNodes, ", "));
    if (context.skipsWithout("os-arch", check)) {
        return;
    }
    const std::vector<std::string> usable = system.values("usable_node");
    const std::vector<std::string> denied = system.values("denied_node");
    const auto isChipNode = [](const std::string& name) { return name.starts_with("davinci") && isDigit(name.back()); };
    std::vector<std::string> missing;
    const auto require = [&](const std::string& name, bool isUsable, bool exists, CheckStatus severity) {
        if (!isUsable && exists) {
            flag(check, severity, msg("Join the group that owns the device nodes, then log in again."),
                 "sudo usermod -aG " + shellWord(system.value("node_group")) + " \"$USER\"");
        } else if (!isUsable) {
            missing.push_back(name);
            flag(check, severity,
                 msg("In a container, map each missing device node with --device. Outside a container, install the "
                     "driver and restart the machine."),
                 "ls -l /dev/davinci* /dev/devmm_svm /dev/hisi_hdc");
        }
    };
    require("davinciN", std::ranges::any_of(usable, isChipNode), std::ranges::any_of(denied, isChipNode), Fail);
    for (const std::string& name : needs.requiredNodes) {
        require(name, isAmong(name, usable), isAmong(name, denied), Fail);
    }
    for (const std::string& name : needs.advisedNodes) {
        require(name, isAmong(name, usable), isAmong(name, denied), Warn);
    }
    check.found = joinMessages({missing.empty() ? Message() : msg("{} missing", listOf(missing)),
                                denied.empty() ? Message() : msg("No access to {}", listOf(denied, 4)),
                                check.status == Pass ? msg("{} nodes usable", usable.size()) : Message()},
                               "; ");
}

}  // namespace

CheckGroup deviceChecks() {
    return {msg("Device"),
            {{"os-arch", msg("System"), "", judgeSystem},
             {"npu-smi", Message::verbatim("npu-smi"), "cann", judgeNpuSmi},
             {"device-count", msg("Chips"), "", judgeCount},
             {"device-health", msg("Chip health"), "", judgeHealth},
             {"device-supported", msg("Chip model"), "", judgeSupport},
             {"device-busy", msg("Chip is free"), "", judgeBusy},
             {"device-nodes", msg("Device nodes"), "", judgeNodes}}};
}

}  // namespace npuwb
