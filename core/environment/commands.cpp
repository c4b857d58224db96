#include "core/environment/commands.h"

#include "core/base/strings.h"

namespace npuwb {

Arch parseArch(const std::string& id) {
    const std::optional<Arch> arch = findArch(id);
    if (!arch) {
        throw Error(msg("There is no plan for {}. Give --arch aarch64 or --arch x86_64.", inQuotes(id)));
    }
    return *arch;
}

Options optionsOf(EnvCommand& command) {
    EnvRequest& request = command.request;
    return Options{{"--sample", &command.isSample, "", msg("Show the built-in sample, which is a made-up host")}} +
           optionsOf(command.host) +
           Options{
               {"--stack", optionalWordValue(&request.stack, "text", stackFromId, stackId), "tf1|tf2",
                msg("The TensorFlow stack to check for; by default the installed one")},
               {"--open-device", &request.openDevice, "", msg("Also open an NPU and run a small computation on it")},
               {"--time-limit", fromOneUp(&request.probeLimit), "SECONDS",
                msg("The time limit for each probe of the host")}};
}

Options optionsOf(DevicesCommand& command) {
    return Options{{"--from", pathValue(&command.from), "FILE",
                    msg("Read saved output of npu-smi info; use - for standard input")},
                   {"--sample", &command.isSample, "",
                    msg("Show the built-in sample, which is a made-up host with eight chips")}} +
           connectionOptions(command.host);
}

Options optionsOf(SetupCommand& command) {
    return optionsOf(command.host) +
           Options{{"--new-env", &command.wantsNewEnvironment, "",
                    msg("Create a new Python environment even if the host has a suitable one")},
                   {"--arch", optionalWordValue(&command.arch, "text", parseArch, archId), "aarch64|x86_64",
                    msg("The CPU architecture; by default the host's. If you give no host, no host is probed")},
                   {"--stack", optionalWordValue(&command.stack, "text", stackFromId, stackId), "tf1|tf2",
                    msg("The TensorFlow stack to install; by default the host's, or else tf2")},
                   {"--work-dir", &command.workDir, "DIR",
                    msg("The script's work folder on the host; by default {}", defaultWorkDir)},
                   {"--adapter", pathValue(&command.adapter, PathRole::OnHost), "FILE",
                    msg("The adapter's wheel or legacy .run installer on the host")},
                   {"--mirror", &command.mirror, "PREFIX",
                    msg("A prefix for the address of each download that has a pinned hash")},
                   {"--script", &command.script, "FILE",
                    msg("Write the set-up script, for you to read and then run on the host")}};
}

}  // namespace npuwb
