#include "core/host/process.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <thread>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/descriptor.h"

namespace npuwb {
namespace {

using Clock = std::chrono::steady_clock;

Error cannotStart(const Command& command, int code) {
    return Error(
        msg("Cannot start {}: {}. Check that it is installed.", command.arguments.front(), systemReason(code)));
}

struct Pipe {
    explicit Pipe(const Command& command) {
        std::array<int, 2> ends{};
        if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
            throw cannotStart(command, errno);
        }
        reading = Descriptor(ends[0]);
        writing = Descriptor(ends[1]);
    }

    void drainInto(std::string& text) {
        std::array<char, 65536> block{};
        const ssize_t count = ::read(reading.number(), block.data(), block.size());
        if (count > 0) {
            text.append(block.data(), static_cast<std::size_t>(count));
        } else if (count == 0 || errno != EINTR) {
            reading = Descriptor();
        }
    }

    Descriptor reading;
    Descriptor writing;
};

/// An archive's launcher sets this variable to the archive's bin folder.
constexpr const char* archiveProgramsVariable = "NPUWB_ARCHIVE_BIN";

/// The environment that the user gave us. An archive's launcher changes some variables for this process alone. It saves
/// each one in NPUWB_OUTER_NAME, as "=" and the user's value, or as empty text if the user had not set it.
std::map<std::string, std::string> usersEnvironment() {
    constexpr std::string_view outerPrefix = "NPUWB_OUTER_";
    std::map<std::string, std::string> variables;
    std::map<std::string, std::string> outer;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        const std::string_view name = text.substr(0, text.find('='));
        const std::string_view value = text.substr(std::min(name.size() + 1, text.size()));
        if (name.starts_with(outerPrefix)) {
            outer.emplace(name.substr(outerPrefix.size()), value);
        } else {
            variables.emplace(name, value);
        }
    }
    for (const auto& [name, saved] : outer) {
        if (saved.starts_with('=')) {
            variables[name] = saved.substr(1);
        } else {
            variables.erase(name);
        }
    }
    return variables;
}

std::vector<std::string> environmentOf(const Command& command) {
    std::map<std::string, std::string> variables = command.environment;
    variables.merge(usersEnvironment());
    std::vector<std::string> entries;
    entries.reserve(variables.size());
    for (const auto& [name, value] : variables) {
        entries.push_back(join({name, value}, "="));
    }
    return entries;
}

std::vector<char*> pointersTo(const std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    std::ranges::transform(strings, pointers.begin(),
                           [](const std::string& text) { return const_cast<char*>(text.c_str()); });
    return pointers;
}

/// Libraries start programs too: Qt starts xdg-open, and D-Bus starts dbus-launch. The versions in the archive call
/// fork() and pass on `environ`, so the child of each fork() gets the user's environment there.
bool giveForksUsersEnvironment() {
    static thread_local std::vector<std::string> entries;
    static thread_local std::vector<char*> pointers;
    // The parent prepares the list, because the child of a process with threads must not allocate memory.
    const auto prepare = [] {
        entries = environmentOf({});
        pointers = pointersTo(entries);
    };
    return ::pthread_atfork(prepare, nullptr, [] { environ = pointers.data(); }) == 0;
}

[[maybe_unused]] const bool forksGetUsersEnvironment =
    std::getenv(archiveProgramsVariable) != nullptr && giveForksUsersEnvironment();

/// In an archive, /proc/self/exe is only the loader.
std::filesystem::path ownProgramFolder() {
    const char* inArchive = std::getenv(archiveProgramsVariable);
    std::error_code ignored;
    return inArchive != nullptr ? inArchive : std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
}

/// A file in memory instead of a pipe: the child can take its time, and we cannot get SIGPIPE.
Descriptor inputFile(const Command& command) {
    Descriptor input(::memfd_create("input", MFD_CLOEXEC));
    if (!input.isOpen() || !input.writeAll(command.input) || ::lseek(input.number(), 0, SEEK_SET) != 0) {
        throw cannotStart(command, errno);
    }
    return input;
}

/// A child process in its own session. The destructor kills it unless it is known to have ended.
class Child {
public:
    Child(const Command& command, const Descriptor& input, const Pipe& output, const Pipe& errors) {
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, input.number(), STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output.writing.number(), STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, errors.writing.number(), STDERR_FILENO);
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
        const int failure =
            posix_spawnp(&id_, command.arguments.front().c_str(), &actions, &attributes,
                         pointersTo(command.arguments).data(), pointersTo(environmentOf(command)).data());
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&actions);
        if (failure != 0) {
            throw cannotStart(command, failure);
        }
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        if (id_ > 0) {
            ::kill(-id_, SIGKILL);
            // A process that is stuck in a device driver survives SIGKILL, so the wait is limited.
            for (int waited = 0; waited < 1000 && !exitStatus(); ++waited) {
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
            }
        }
    }

    std::optional<int> exitStatus() {
        int status = 0;
        if (::waitpid(id_, &status, WNOHANG) != id_) {
            return std::nullopt;
        }
        id_ = 0;
        return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }

private:
    pid_t id_ = 0;
};

}  // namespace

CommandResult runProcess(const Command& command, const Job& job) {
    Pipe output(command);
    Pipe errors(command);
    const Pipe silence(command);
    const Descriptor input = inputFile(command);
    Child child(command, command.holdsInputOpen ? silence.reading : input, output, errors);
    output.writing = Descriptor();
    errors.writing = Descriptor();

    CommandResult result;
    std::optional<int> status;
    const Clock::time_point start = Clock::now();
    while (!command.timeLimit || Clock::now() - start < *command.timeLimit) {
        job.throwIfCancelled();
        // The status is read before the pipes. If the child had ended and the pipes are then empty, all its output has
        // been read.
        status = status ? status : child.exitStatus();
        const bool isOpen = output.reading.isOpen() || errors.reading.isOpen();
        std::array<pollfd, 2> waiting = {{{output.reading.number(), POLLIN, 0}, {errors.reading.number(), POLLIN, 0}}};
        // A daemon that the command started may keep the pipes open forever.
        if (status && (!isOpen || ::poll(waiting.data(), waiting.size(), 200) == 0)) {
            result.status = *status;
            return result;
        }
        ::poll(waiting.data(), waiting.size(), isOpen ? 20 : 1);
        if (waiting[0].revents != 0) {
            output.drainInto(result.output);
        }
        if (waiting[1].revents != 0) {
            errors.drainInto(result.errors);
        }
        if (command.onOutput && !result.output.empty()) {
            command.onOutput(result.output);
            result.output.clear();
        }
    }
    result.status = 128 + SIGKILL;
    result.timedOut = true;
    return result;
}

std::optional<std::string> findProgram(const std::string& name) {
    std::error_code ignored;
    std::vector<std::filesystem::path> folders = {ownProgramFolder()};
    const char* searchPath = std::getenv("PATH");
    for (const std::string_view folder : split(searchPath == nullptr ? "" : searchPath, ':')) {
        folders.emplace_back(folder);
    }
    for (const std::filesystem::path& folder : folders) {
        const std::filesystem::path program = folder / name;
        if (folder.is_absolute() && std::filesystem::is_regular_file(program, ignored) &&
            ::access(program.c_str(), X_OK) == 0) {
            return program;
        }
    }
    return std::nullopt;
}

}  // namespace npuwb
