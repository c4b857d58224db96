#pragma once

#include "app/cli/subcommand.h"
#include "core/host/host_spec.h"

namespace npuwb::cli {

/// The flags that every subcommand which probes or runs something shares.
class HostOptions {
public:
    /// `own`, then --host, --ssh-config, --prefix and --snapshot.
    std::vector<Option> after(std::vector<Option> own);
    /// The same, and --cann-script and --python.
    std::vector<Option> withInterpreterAfter(std::vector<Option> own);

    bool isGiven() const { return spec() != HostSpec(); }
    HostSpec spec() const;
    /// `others`, and the files that these flags name, for outputs to keep clear of.
    std::vector<std::string> withFiles(std::vector<std::string> others) const;

private:
    std::optional<std::string> host_;
    std::optional<std::string> sshConfig_;
    std::optional<std::string> prefix_;
    std::optional<std::string> snapshot_;
    std::optional<std::string> cannScript_;
    std::optional<std::string> python_;
};

}  // namespace npuwb::cli
