#pragma once

#include <thread>

#include "core/host/host_spec.h"
#include "core/io/descriptor.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {

/// A free port on loopback that accepts connections and never answers.
class SilentPort {
public:
    SilentPort();
    int number() const { return number_; }

private:
    Descriptor socket_;
    int number_ = 0;
};

/// OpenSSH's server on loopback, with throw-away keys and a client configuration of its own.
class SshServer {
public:
    SshServer();

    /// Run on the host, it ends the server's process for that one connection.
    static constexpr const char* dropScript = R"sh(id=$$
        until [[ $(</proc/$id/comm) == sshd* ]]; do id=$(awk '/^PPid/ {print $2}' /proc/$id/status); done
        kill -KILL $id)sh";

    /// Its aliases are "npu", "jumped" through itself, "stranger" with no known key and "keyless".
    HostSpec spec(const std::string& alias = "npu") const { return {.ssh = alias, .sshConfig = files_.path("config")}; }
    /// Lines that go before the rest of the client's configuration.
    void configure(const std::string& lines) const;
    /// As the client sees it: it now remembers another key than the server's.
    void changeHostKey() const;
    std::size_t logins() const;
    std::string path(const std::string& name) const { return files_.path(name); }

private:
    void trust(const std::string& key) const;

    Scratch files_;
    int port_ = SilentPort().number();
    std::jthread server_;
};

}  // namespace npuwb::test
