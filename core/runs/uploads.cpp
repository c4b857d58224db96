#include "core/runs/uploads.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <sstream>
#include <utility>

#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/base/resources.h"
#include "core/base/strings.h"
#include "core/environment/probing.h"
#include "core/io/sha256.h"
#include "core/runs/host_scripts.h"

namespace npuwb {
namespace {

/// Talks to npuwb_files.py on the host, which handles all files in one process.
class FileSender {
public:
    FileSender(Host& host, const HostFacts& facts, const RunRecord& run, std::string cache, const Job& job)
        : host_(host),
          run_(run),
          cache_(std::move(cache)),
          job_(job),
          // CANN's script may set variables that the interpreter needs. Its output goes to stderr, so that it is not
          // parsed.
          program_(fmt::format("{{ {}:; }} >&2\numask 077\n{} -I -c {}",
                               environmentPreamble(facts.cannScript, facts.python), shellWord(facts.python),
                               shellWord(resource("python/npuwb_files.py")))) {}

    void send(UploadList list, const std::map<std::string, std::string>& texts) {
        if (run_.host.isThisMachine()) {
            requireRoom(list.largest, list.bytes + list.sourceBytes, freeSpaceAt(run_.folder),
                        Message::verbatim(run_.folder));
        } else {
            moveThroughStore(list);
        }
        assemble(list, texts);
    }

private:
    static constexpr std::uint64_t batchSize = 16 * mebibyte;

    std::string call(const std::string& task, const std::string& folder, std::string input, const Message& failure,
                     std::function<void(std::string_view)> onOutput = {}) {
        return runOrThrow(host_,
                          {.script = join({program_, task, shellWord(folder)}, " "),
                           .input = std::move(input),
                           .onOutput = std::move(onOutput)},
                          failure, job_);
    }

    std::string callStore(const std::string& task, std::string input) {
        return call(task, cache_, std::move(input),
                    msg("cannot store the uploaded files. Free some space on the host."));
    }

    void moveThroughStore(UploadList& list) {
        std::vector<std::string> hashes(list.entries.size());
        Progress hashing(job_, msg("Looking for changed files"), list.bytes);
        parallelFor(hashes.size(), [&](std::size_t i) {
            if (const CopyEntry& entry = list.entries[i]; entry.kind == TreeEntry::Kind::File) {
                hashes[i] = sha256(*openFile(entry.source), job_.silent());
                hashing.advance(entry.size);
            }
        });
        std::map<std::string, std::string> paths;
        for (std::size_t i = 0; i < hashes.size(); ++i) {
            if (!hashes[i].empty()) {
                paths[hashes[i]] = std::exchange(list.entries[i].source, cache_ + "/uploads/" + hashes[i]);
            }
        }
        std::istringstream answer(callStore("missing", join(hashes, "\n")));
        std::uint64_t available = 0;
        answer >> available;
        std::map<std::string, std::string> missing;
        std::uint64_t total = 0;
        for (std::string hash; answer >> hash && paths.contains(hash);) {
            total += stampOf(missing[hash] = paths[hash]).size;
        }
        requireRoom(list.largest, total + list.bytes + list.sourceBytes, available,
                    msg("{} on {}", cache_, hostLabel(run_.host)));
        upload(missing, total);
    }

    /// In pieces of bounded size. `files` gives a path for each hash.
    void upload(const std::map<std::string, std::string>& files, std::uint64_t total) {
        Progress progress(job_, msg("Uploading to {}", hostLabel(run_.host)), total);
        std::string batch;
        const auto flush = [&] {
            const std::size_t size = batch.size();
            callStore("receive", std::exchange(batch, {}));
            progress.advance(size);
        };
        for (const auto& [hash, path] : files) {
            const Bytes file = openFile(path);
            std::uint64_t offset = 0;
            do {
                const std::string piece = file->slice(offset, batchSize);
                batch += fmt::format("{} {} {} {} {}\n", hash, run_.id, offset, piece.size(), file->size());
                batch += piece;
                offset += piece.size();
                if (batch.size() >= batchSize) {
                    flush();
                }
            } while (offset < file->size());
        }
        if (!batch.empty()) {
            flush();
        }
    }

    void assemble(const UploadList& list, const std::map<std::string, std::string>& texts) {
        std::string records;
        const auto add = [&](std::string_view kind, std::string_view source, const std::string& path) {
            records += fmt::format("{1}{0}{2}{0}{3}{0}", '\0', kind, source, path);
        };
        add("folder", "", ".work/files");
        for (const CopyEntry& entry : list.entries) {
            add(entry.kind == TreeEntry::Kind::Folder ? "folder"
                : entry.isShared                      ? "share"
                : entry.kind == TreeEntry::Kind::Link ? "link"
                : (entry.permissions & S_IXUSR) != 0  ? "program"
                                                      : "copy",
                entry.source, ".work/files/" + entry.path);
        }
        for (const auto& [path, text] : texts) {
            add("text", text, path);
        }
        add("end", "", "");
        Progress progress(job_, msg("Copying the files for the run"), list.bytes / mebibyte + 1);
        // It prints a dot for each MiB.
        call("assemble", run_.workFolder, std::move(records), msg("cannot set up the run's folder."),
             [&](std::string_view dots) { progress.advance(dots.size()); });
    }

    Host& host_;
    const RunRecord& run_;
    std::string cache_;
    const Job& job_;
    std::string program_;
};

}  // namespace

void sendFiles(Host& host, const HostFacts& facts, const RunRecord& run, UploadList list,
               const std::map<std::string, std::string>& texts, const std::string& cache, const Job& job) {
    FileSender(host, facts, run, cache, job).send(std::move(list), texts);
}

}  // namespace npuwb
