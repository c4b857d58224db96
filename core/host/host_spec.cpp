#include "core/host/host_spec.h"

#include <nlohmann/json.hpp>

#include <array>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

struct HostField {
    const char* key;
    const char* flag;
    std::string HostSpec::*member;
};

constexpr std::array<HostField, 6> hostFields = {{{"ssh", "--host", &HostSpec::ssh},
                                                  {"ssh_config", "--ssh-config", &HostSpec::sshConfig},
                                                  {"prefix", "--prefix", &HostSpec::prefix},
                                                  {"snapshot", "--snapshot", &HostSpec::snapshot},
                                                  {"cann_script", "--cann-script", &HostSpec::cannScript},
                                                  {"python", "--python", &HostSpec::python}}};

}  // namespace

Message hostLabel(const HostSpec& spec) {
    if (spec.isSnapshot()) {
        return msg("Snapshot {}", fileName(spec.snapshot));
    }
    const Message machine = spec.ssh.empty() ? msg("This machine") : Message::verbatim(spec.ssh);
    return spec.prefix.empty() ? machine : msg("{} ({})", machine, maskSecrets(spec.prefix));
}

void requireValid(const HostSpec& spec) {
    // ssh puts the name into the shell commands of ProxyCommand and Match exec.
    const bool isPlainName = std::ranges::none_of(spec.ssh, [](unsigned char c) {
        return c <= ' ' || c == 0x7F || contains("'\"`$\\;&|<>(){}", std::string(1, static_cast<char>(c)));
    });
    if (spec.ssh.starts_with('-') || contains(spec.ssh, "@-") || !isPlainName) {
        throw Error(
            msg("{} is not a host name. Give an alias of your ssh configuration, user@name or "
                "ssh://user@name:port; options belong in ~/.ssh/config.",
                inQuotes(spec.ssh)));
    }
    if (contains(spec.prefix, "\n")) {
        throw Error(msg("The command prefix must be one line, such as: docker exec -i NAME"));
    }
    if (spec.isSnapshot() && (!spec.ssh.empty() || !spec.prefix.empty())) {
        throw Error(msg("A snapshot stands in for a host. Give either the snapshot or the host."));
    }
}

void requireUsable(const HostSpec& spec) {
    requireValid(spec);
    if (isAmong(secretMask, secretsIn(toJson(spec)))) {
        throw Error(
            msg("The host's settings have {} in place of a secret. Enter them again with your own value.", secretMask));
    }
}

std::string hostFlags(const HostSpec& spec) {
    std::string flags;
    for (const HostField& field : hostFields) {
        if (const std::string& value = spec.*field.member; !value.empty()) {
            flags += join({"", field.flag, shellWord(value)}, " ");
        }
    }
    return flags;
}

Json toJson(const HostSpec& spec) {
    Json json = Json::object();
    for (const HostField& field : hostFields) {
        if (const std::string& value = spec.*field.member; !value.empty()) {
            json[field.key] = value;
        }
    }
    return json;
}

HostSpec hostSpecFromJson(const Json& json) {
    HostSpec spec;
    for (const HostField& field : hostFields) {
        if (const auto value = json.find(field.key); value != json.end() && value->is_string()) {
            spec.*field.member = value->get<std::string>();
        }
    }
    return spec;
}

}  // namespace npuwb
