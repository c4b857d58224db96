#include "core/runs/log_secrets.h"

#include <fcntl.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/io/bytes.h"
#include "core/io/descriptor.h"

namespace npuwb {
namespace {

/// In place and at the same length, so that another follower's offsets stay right.
void putStarsOver(const std::string& secret, const std::string& path) {
    const Bytes log = openFile(path);
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW));
    const std::string stars(secret.size(), '*');
    for (std::uint64_t offset = 0; offset < log->size(); offset += mebibyte) {
        const std::string piece = log->slice(offset, mebibyte + secret.size());
        for (std::size_t at = piece.find(secret); at != std::string::npos;
             at = piece.find(secret, at + secret.size())) {
            if (::pwrite(file.number(), stars.data(), stars.size(), static_cast<off_t>(offset + at)) < 0) {
                throw Error::in(path, msg("it contains a secret that must be masked, but it cannot be changed: {}. "
                                          "Make it writable, and rejoin the run.",
                                          systemReason(errno)));
            }
        }
    }
}

}  // namespace

std::vector<std::string> secretsOf(const RunRecord& run) {
    std::vector<std::string> secrets = secretsIn(Json::array({toJson(run.host), Json::parse(run.request)}));
    // A shell takes backslashes away, and Python doubles them when it prints a list.
    for (const std::string& secret : std::vector(secrets)) {
        if (contains(secret, "\\")) {
            const std::vector<std::string_view> parts = split(secret, '\\');
            secrets.push_back(join({parts.begin(), parts.end()}, ""));
            secrets.push_back(join({parts.begin(), parts.end()}, "\\\\"));
        }
    }
    std::erase_if(secrets, std::not_fn(isDistinctSecret));
    return secrets;
}

void maskSecretsInLogs(const RunRecord& run) {
    for (const std::string& secret : secretsOf(run)) {
        for (const StepRecord& step : run.steps) {
            if (pathExists(run.logOf(step.name))) {
                putStarsOver(secret, run.logOf(step.name));
            }
        }
    }
}

}  // namespace npuwb
