#include "app/cli/host_options.h"

namespace npuwb::cli {

std::vector<Option> HostOptions::after(std::vector<Option> own) {
    own.insert(own.end(),
               {{"--host", &host_, "NAME", msg("Work on this host, through your own ssh and its configuration")},
                {"--ssh-config", &sshConfig_, "FILE", msg("An ssh configuration other than ~/.ssh/config")},
                {"--prefix", &prefix_, "WORDS", msg("Put before every command there, such as 'docker exec -i NAME'")},
                {"--snapshot", &snapshot_, "FILE", msg("Instead of a host, what npuwb env --json saved of one")}});
    return own;
}

std::vector<Option> HostOptions::withInterpreterAfter(std::vector<Option> own) {
    own.insert(own.end(), {{"--python", &python_, "PATH", msg("The host's Python interpreter; found if not given")},
                           {"--cann-script", &cannScript_, "PATH",
                            msg("CANN's set_env.sh on the host, or none; found if not given")}});
    return after(std::move(own));
}

std::vector<std::string> HostOptions::withFiles(std::vector<std::string> others) const {
    for (const auto& file : {sshConfig_, snapshot_, cannScript_, python_}) {
        others.push_back(file.value_or(""));
    }
    return others;
}

HostSpec HostOptions::spec() const {
    return {.ssh = host_.value_or(""),
            .sshConfig = sshConfig_.value_or(""),
            .prefix = prefix_.value_or(""),
            .snapshot = snapshot_.value_or(""),
            .cannScript = cannScript_.value_or(""),
            .python = python_.value_or("")};
}

}  // namespace npuwb::cli
