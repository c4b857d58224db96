#include "core/runs/downloads.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <utility>

#include "core/base/number_format.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/io/descriptor.h"
#include "core/io/files.h"
#include "core/runs/host_scripts.h"

namespace npuwb {
namespace {

class ResultReceiver {
public:
    ResultReceiver(const RunRecord& run, const Job& job) : run_(run), job_(job) {}

    void take(std::string_view bytes) {
        received_ += bytes.size();
        while (!bytes.empty()) {
            bytes.remove_prefix(left_ > 0 ? takeContent(bytes) : takeHeader(bytes));
        }
        if (job_.onProgress) {
            job_.onProgress(msg("Fetching the results: {}", formatBytes(received_)), 0);
        }
    }

    bool isBetweenFiles() const { return left_ == 0 && header_.empty(); }

private:
    std::size_t takeHeader(std::string_view bytes) {
        const std::size_t end = bytes.find('\0');
        header_ += bytes.substr(0, end);
        if (end == std::string_view::npos && header_.size() < 8192) {
            return bytes.size();
        }
        const std::string header = std::exchange(header_, {});
        const std::string size = header.substr(0, header.find(' '));
        const std::string name = header.substr(std::min(size.size() + 1, header.size()));
        const std::vector<std::string_view> parts = split(name, '/');
        if (end == std::string_view::npos || !isAllDigits(size) || size.size() > 18 || parts.size() < 3 ||
            run_.step(parts[0]) == nullptr || parts[1] != "out" || isAmong("..", parts)) {
            throw Error(msg("The host sent {}, which is not a result of this run.", inQuotes(header)));
        }
        path_ = run_.folder + "/" + name;
        left_ = parseInteger(size).value();
        for (std::size_t slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1)) {
            // A failure is reported by the open below.
            ::mkdir((run_.folder + "/" + name.substr(0, slash)).c_str(), S_IRWXU);
        }
        file_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, ownerOnly));
        require(file_.isOpen());
        return end + 1;
    }

    std::size_t takeContent(std::string_view bytes) {
        bytes = bytes.substr(0, std::min<std::uint64_t>(left_, bytes.size()));
        require(file_.writeAll(bytes));
        left_ -= bytes.size();
        return bytes.size();
    }

    void require(bool succeeded) const {
        if (!succeeded) {
            throw Error::in(
                path_,
                msg("it cannot be written: {}. The results stay on the host; free some space and rejoin the run.",
                    systemReason(errno)));
        }
    }

    const RunRecord& run_;
    const Job& job_;
    std::string header_;
    std::string path_;
    Descriptor file_;
    std::uint64_t left_ = 0;
    std::uint64_t received_ = 0;
};

}  // namespace

void fetchResults(Host& host, const RunRecord& run, const Job& job) {
    std::string script = "cd -- " + shellWord(run.workFolder) + " || exit\nset --";
    for (const StepRecord& step : run.steps) {
        script += " " + step.name;
    }
    ResultReceiver receiver(run, job);
    const Message failure = msg("cannot fetch the results. They stay on the host; rejoin the run to try again.");
    runOrThrow(host,
               {.script = script + "\n" + runScript("send_results.sh"),
                .onOutput = [&](std::string_view bytes) { receiver.take(bytes); }},
               failure, job);
    if (!receiver.isBetweenFiles()) {
        throw Error(msg("{}: {}", hostLabel(host.spec()), failure));
    }
}

}  // namespace npuwb
