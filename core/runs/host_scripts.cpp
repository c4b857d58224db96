#include "core/runs/host_scripts.h"

#include "core/base/resources.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"

namespace npuwb {

std::string runScript(std::string_view name) {
    return std::string(resource("templates/run/" + std::string(name)));
}

std::string runOrThrow(Host& host, const HostCommand& command, const Message& failure, const Job& job) {
    CommandResult result = host.run(command, job);
    if (result.status != 0) {
        const std::string_view said = split(trimmed(result.errors), '\n').back();
        throw Error(msg("{}: {} {}", hostLabel(host.spec()), failure,
                        result.timedOut ? msg("No answer in time") : Message::verbatim(displayable(said))));
    }
    return std::move(result.output);
}

}  // namespace npuwb
