#include "core/host/ssh_connection.h"

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "core/base/strings.h"
#include "core/host/ssh_faults.h"

namespace npuwb {
namespace {

constexpr std::chrono::seconds connectLimit{20};

/// Host-key checking, identities and jump hosts are left to the user's configuration.
Command sshCommand(const HostSpec& spec, const std::vector<std::string>& options, const std::string& remoteCommand) {
    // BatchMode does not apply to a jump host's ssh, so the environment also disables the password dialog.
    Command command{.arguments = {"ssh", "-T"}, .environment = {{"SSH_ASKPASS_REQUIRE", "never"}}};
    std::vector<std::string>& words = command.arguments;
    for (const char* option : {"BatchMode=yes", "LogLevel=ERROR", "ClearAllForwardings=yes", "ForwardX11=no",
                               "RemoteCommand=none", "ServerAliveInterval=5", "ServerAliveCountMax=3"}) {
        words.insert(words.end(), {"-o", option});
    }
    if (!spec.sshConfig.empty()) {
        words.insert(words.end(), {"-F", spec.sshConfig});
    }
    words.insert(words.end(), options.begin(), options.end());
    words.insert(words.end(), {"--", spec.ssh});
    if (!remoteCommand.empty()) {
        words.push_back(remoteCommand);
    }
    return command;
}

/// Not under TMPDIR: a socket's path must be short.
std::string makeSocketFolder() {
    std::string folder = "/tmp/npuwb-ssh-XXXXXX";
    if (::mkdtemp(folder.data()) == nullptr) {
        throw Error(msg("Cannot create a folder in /tmp for the ssh connection: {}.", systemReason(errno)));
    }
    return folder;
}

}  // namespace

class SshConnection::Master {
public:
    explicit Master(const HostSpec& spec)
        : spec_(spec), folder_(makeSocketFolder()), thread_([this](const std::stop_token& stop) { serve({stop}); }) {}
    Master(const Master&) = delete;
    Master& operator=(const Master&) = delete;
    ~Master() {
        thread_.request_stop();
        thread_.join();
        std::error_code ignored;
        std::filesystem::remove_all(folder_, ignored);
    }

    bool hasEnded() const { return state_ == State::Ended; }

    std::vector<std::string> waitForClientOptions(const Job& job) {
        while (state_ == State::Connecting) {
            job.throwIfCancelled();
            if (std::chrono::steady_clock::now() > deadline_) {
                throw connectionError(spec_, {.timedOut = true});
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
        }
        if (state_ == State::Ended) {
            std::rethrow_exception(failure_);
        }
        if (state_ == State::Borrowed) {
            return {"-o", "ControlMaster=no"};
        }
        return {"-o", "ControlMaster=no", "-S", socket()};
    }

private:
    enum class State { Connecting, Open, Borrowed, Ended };

    std::string socket() const { return folder_ + "/socket"; }

    void serve(const Job& job) {
        try {
            // Reuse a master connection that the user opened, perhaps with a password or a second factor.
            if (runProcess(sshCommand(spec_, {"-O", "check"}, ""), job).status == 0) {
                state_ = State::Borrowed;
                return;
            }
            // `cat` exits when our end of the pipe closes, so the connection never outlives this process.
            Command master = sshCommand(spec_, {"-o", "ControlMaster=yes", "-o", "ControlPersist=no", "-S", socket()},
                                        "echo open; exec cat");
            master.holdsInputOpen = true;
            master.onOutput = [this](std::string_view) { state_ = State::Open; };
            const CommandResult result = runProcess(master, job);
            if (state_ == State::Open) {
                throw droppedError(spec_);
            }
            throw result.status == 255 ? connectionError(spec_, result) : shellError(spec_, result);
        } catch (const std::exception&) {
            failure_ = std::current_exception();
            state_ = State::Ended;
        }
    }

    HostSpec spec_;
    std::string folder_;
    std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + connectLimit;
    std::atomic<State> state_ = State::Connecting;
    std::exception_ptr failure_;
    std::jthread thread_;
};

Command SshConnection::client(const std::string& remoteCommand, const Job& job) {
    std::shared_ptr<Master> master;
    {
        const std::scoped_lock lock(mutex_);
        if (!master_ || master_->hasEnded()) {
            master_ = std::make_shared<Master>(spec_);
        }
        master = master_;
    }
    try {
        return sshCommand(spec_, master->waitForClientOptions(job), remoteCommand);
    } catch (const HostError&) {
        const std::scoped_lock lock(mutex_);
        if (master_ == master) {
            master_.reset();
        }
        throw;
    }
}

void SshConnection::forget() {
    const std::scoped_lock lock(mutex_);
    master_.reset();
}

}  // namespace npuwb
