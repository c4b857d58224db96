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
    return Options{{"--sample", &command.isSample, "", msg("Show a made-up host")}} + optionsOf(command.host) +
           Options{{"--stack", optionalWordValue(&request.stack, "text", stackFromId, stackId), "tf1|tf2",
                    msg("What to check for; by default, what is installed")},
                   {"--open-device", &request.openDevice, "", msg("Also open a device and compute on it")},
                   {"--time-limit", fromOneUp(&request.probeLimit), "SECONDS", msg("The time limit of each probe")}};
}

Options optionsOf(DevicesCommand& command) {
    return Options{{"--from", pathValue(&command.from), "FILE",
                    msg("Read saved output of npu-smi info; - is standard input")},
                   {"--sample", &command.isSample, "", msg("Show a made-up host with eight chips")}} +
           connectionOptions(command.host);
}

Options optionsOf(SetupCommand& command) {
    return optionsOf(command.host) +
           Options{{"--new-env", &command.wantsNewEnvironment, "",
                    msg("Make a new environment even if the host's interpreter would do")},
                   {"--arch", optionalWordValue(&command.arch, "text", parseArch, archId), "aarch64|x86_64",
                    msg("By default the host's. Without a host, nothing is probed")},
                   {"--stack", optionalWordValue(&command.stack, "text", stackFromId, stackId), "tf1|tf2",
                    msg("By default the host's, or else tf2")},
                   {"--work-dir", &command.workDir, "DIR",
                    msg("The script's folder on the host; by default {}", defaultWorkDir)},
                   {"--adapter", pathValue(&command.adapter, PathRole::OnHost), "FILE",
                    msg("The adapter's wheel or legacy .run installer on the host")},
                   {"--mirror", &command.mirror, "PREFIX",
                    msg("Put before the address of each download with a pinned hash")},
                   {"--script", &command.script, "FILE", msg("Write the script, for you to read and run on the host")}};
}

}  // namespace npuwb
