#include "core/environment/requirements.h"

#include "core/base/json.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

int leadingNumber(std::string_view part) {
    return parseInteger<int>(part.substr(0, part.find_first_not_of("0123456789"))).value_or(-1);
}

std::strong_ordering compareWithBound(std::string_view version, std::string_view bound) {
    const std::vector<std::string_view> parts = split(version, '.');
    std::size_t index = 0;
    for (const std::string_view limit : split(bound, '.')) {
        const int part = index < parts.size() ? leadingNumber(parts[index++]) : 0;
        if (part != leadingNumber(limit)) {
            return part <=> leadingNumber(limit);
        }
    }
    return std::strong_ordering::equal;
}

VersionRange readRange(const Json& range) {
    return {range.at(0), range.at(1)};
}

PackageRequirement readPackage(const Json& package) {
    return {package.value("warn_from", ""), package.value("fail_from", ""), package.value("series", ""),
            package.at("install")};
}

StackRequirements readStack(const Json& facts) {
    StackRequirements stack{.tensorflow = facts.at("tensorflow"),
                            .series = facts.at("series"),
                            .adapter = facts.at("adapter"),
                            .python = readRange(facts.at("python")),
                            .bazel = readRange(facts.at("bazel")),
                            .chips = facts.at("chips"),
                            .numpy = readPackage(facts.at("numpy")),
                            .protobuf = readPackage(facts.at("protobuf")),
                            .h5py = readPackage(facts.at("h5py")),
                            .deviceProof = facts.at("device_proof")};
    std::ranges::transform(facts.at("python_tested"), std::back_inserter(stack.pythonTested), readRange);
    if (facts.contains("keras")) {
        stack.keras = readPackage(facts.at("keras"));
    }
    return stack;
}

Requirements readRequirements() {
    const Json facts = loadFacts("environment.json");
    const auto limit = [&](const char* name) { return std::chrono::seconds(facts.at("seconds").at(name).get<int>()); };
    const Json& cann = facts.at("cann");
    Requirements all{.probeLimit = limit("probe"),
                     .importLimit = limit("import"),
                     .deviceLimit = limit("open_device"),
                     .architectures = facts.at("architectures"),
                     .healthy = facts.at("health").at("pass"),
                     .unusable = facts.at("health").at("fail"),
                     .busyShare = facts.at("busy_share"),
                     .requiredNodes = facts.at("device_nodes").at("required"),
                     .advisedNodes = facts.at("device_nodes").at("advised"),
                     .oldestCann = cann.at("warn_below"),
                     .advisedCann = cann.at("advised"),
                     .wheelAdapterFrom = cann.at("wheel_adapter_from"),
                     .legacyAdapter = cann.at("legacy_adapter"),
                     .oldestGcc = facts.at("gcc").at("fail_below"),
                     .doubtfulGcc = facts.at("gcc").at("warn_from"),
                     .stacks = {readStack(facts.at("stacks").at("tf1")), readStack(facts.at("stacks").at("tf2"))}};
    for (const auto& entry : cann.at("python_modules").items()) {
        all.cannModules.emplace_back(entry.key(), entry.value());
    }
    return all;
}

}  // namespace

bool isAtLeast(std::string_view version, std::string_view bound) {
    return !bound.empty() && std::is_gteq(compareWithBound(version, bound));
}

bool VersionRange::holds(std::string_view version) const {
    return isAtLeast(version, first) && std::is_lteq(compareWithBound(version, last));
}

const Requirements& requirements() {
    static const Requirements all = readRequirements();
    return all;
}

}  // namespace npuwb
