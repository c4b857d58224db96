#include "core/host/host.h"

#include <fmt/format.h>

#include <random>

#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/logs/collector.h"
#include "core/logs/doctor.h"

namespace npuwb {
namespace {

/// Sends all files in one stream. A record is the mark, a letter, a text and a zero byte. The bytes of a file follow
/// that file's record.
constexpr std::string_view logSendingScript = R"sh(
record() { printf '%s%s%s\0' "$mark" "$1" "$2"; }
send() {
    local entry reason
    if [ -d "$1" ]; then
        if [ "$2" = F ] && [ -L "$1" ]; then
            record L "$1"
        elif [ -r "$1" ] && [ -x "$1" ]; then
            for entry in "${1%/}"/*; do send "$entry" F; done
        else
            record U "$1"
        fi
    elif [ -f "$1" ] || [ ! -e "$1" ]; then
        record "$2" "$1"
        reason=$( { cat <"$1" >&4; } 2>&1) || record E "${reason##*: }"
    else
        record D "$1"
    fi
}
shopt -s nullglob
exec 4>&1
if [ $# = 0 ]; then
    folder=${ASCEND_WORK_PATH:-$HOME/ascend/log}
    [ -n "$ASCEND_WORK_PATH" ] && [ -d "$folder/log" ] && folder=$folder/log
    set -- "${ASCEND_PROCESS_LOG_PATH:-$folder}"
fi
for path; do
    [ -e "$path" ] || { record M "$path"; exit; }
    record P "$path"
done
for path; do send "$path" N; done
)sh";

std::string hostPathWord(const std::string& path) {
    return path == "~" || path.starts_with("~/") ? "\"$HOME\"" + shellWord("/" + path.substr(path == "~" ? 1 : 2))
                                                 : shellWord(path);
}

class LogStreamReader {
public:
    LogStreamReader(LogCollector& collector, std::string mark) : collector_(collector), mark_(std::move(mark)) {}

    void take(std::string_view piece) {
        pending_ += piece;
        std::string_view rest = pending_;
        while (true) {
            const std::size_t mark = rest.find(mark_);
            // The end of a piece may be the start of a mark.
            const std::size_t content = rest.size() - std::min(rest.size(), mark_.size() - 1);
            const std::size_t before = mark == std::string_view::npos ? content : mark;
            collector_.feed(rest.substr(0, before));
            rest.remove_prefix(before);
            const std::size_t end = mark == std::string_view::npos ? mark : rest.find('\0');
            if (end == std::string_view::npos) {
                break;
            }
            onRecord(rest[mark_.size()], std::string(rest.substr(mark_.size() + 1, end - mark_.size() - 1)));
            rest.remove_prefix(end + 1);
        }
        pending_.erase(0, pending_.size() - rest.size());
    }

    void finish() { collector_.feed(pending_); }

    std::vector<std::string> paths;
    std::optional<std::string> missing;

private:
    void onRecord(char kind, const std::string& text) {
        switch (kind) {
        case 'P': paths.push_back(displayable(text)); break;
        case 'M': missing = displayable(text); break;
        case 'E': collector_.fail(msg("It cannot be read: {}. Check its permissions.", displayable(text))); break;
        case 'U': collector_.skip({text, msg("This folder cannot be listed. Check its permissions.")}); break;
        case 'L':
            collector_.skip({text, msg("It is a link to a folder. To read that folder, give its path."), false});
            break;
        case 'D': collector_.skip({text, msg("It is a pipe or a device."), false}); break;
        default: collector_.begin(text, kind == 'N');
        }
    }

    LogCollector& collector_;
    std::string mark_;
    std::string pending_;
};

}  // namespace

LogDiagnosis diagnoseHostLogs(Host& host, const std::vector<std::string>& paths, const Job& job) {
    // The mark is random, so that no log contains it.
    std::random_device random;
    const std::string mark = fmt::format("@@npuwb-log-{:08x}{:08x}{:08x}", random(), random(), random());
    std::string script = "mark=" + mark + "\nset --";
    for (const std::string& path : paths) {
        script += " " + hostPathWord(path);
    }
    script += logSendingScript;

    const Message label = hostLabel(host.spec());
    LogCollector collector(job);
    LogStreamReader reader(collector, mark);
    std::uint64_t received = 0;
    const auto onOutput = [&](std::string_view piece) {
        constexpr unsigned reportEveryBits = 22;
        const std::uint64_t before = received;
        received += piece.size();
        if (job.onProgress && (before == 0 || before >> reportEveryBits != received >> reportEveryBits)) {
            job.onProgress(msg("Reading logs on {}: {} so far", label, formatBytes(received)), 0);
        }
        reader.take(piece);
    };
    const CommandResult result = host.run({.script = script, .onOutput = onOutput}, job);
    reader.finish();
    if (reader.missing) {
        throw Error::in(
            *reader.missing,
            paths.empty() ? msg("CANN's log folder does not exist on {}. Name the folder that the job wrote to.", label)
                          : msg("there is no such file or folder on {}. Check the path.", label));
    }
    if (result.status != 0) {
        throw Error(msg("Reading the logs on {} stopped with status {}: {}. Try again, or copy the logs here.", label,
                        result.status, inQuotes(trimmed(result.errors))));
    }
    return collector.finish(msg("{} on {}", listOf(reader.paths, 3), label));
}

}  // namespace npuwb
