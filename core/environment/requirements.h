#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/environment/stack.h"

namespace npuwb {

/// Compares only the parts that `bound` has, so "8.0.RC3" is at least "8.0". A part that is not a number sorts before
/// all numbers, so "8.0.RC3" is below "8.0.0". Returns false for an empty bound.
bool isAtLeast(std::string_view version, std::string_view bound);

struct VersionRange {
    std::string first;
    std::string last;

    bool holds(std::string_view version) const;
};

struct PackageRequirement {
    std::string warnFrom;
    std::string failFrom;
    /// If set, the only releases that work.
    std::string series;
    /// For pip.
    std::string install;
};

struct StackRequirements {
    std::string tensorflow;
    std::string series;
    std::string adapter;
    VersionRange python;
    std::vector<VersionRange> pythonTested;
    VersionRange bazel;
    /// The start of a chip's name, and "pass", "inference" or "fail". The first match counts.
    std::vector<std::pair<std::string, std::string>> chips;
    PackageRequirement numpy;
    std::optional<PackageRequirement> keras;
    PackageRequirement protobuf;
    PackageRequirement h5py;
    /// A regular expression for what the adapter logs only on a real device.
    std::string deviceProof;
};

/// `resources/facts/environment.json`.
struct Requirements {
    std::chrono::seconds probeLimit;
    std::chrono::seconds importLimit;
    std::chrono::seconds deviceLimit;
    std::vector<std::string> architectures;
    std::vector<std::string> healthy;
    std::vector<std::string> unusable;
    double busyShare = 0;
    std::vector<std::string> requiredNodes;
    std::vector<std::string> advisedNodes;
    std::string oldestCann;
    std::string advisedCann;
    std::string wheelAdapterFrom;
    std::string legacyAdapter;
    /// A module, and the package that has it.
    std::vector<std::pair<std::string, std::string>> cannModules;
    std::string oldestGcc;
    std::string doubtfulGcc;
    std::array<StackRequirements, 2> stacks;

    const StackRequirements& of(Stack stack) const { return stacks.at(static_cast<std::size_t>(stack)); }
};

const Requirements& requirements();

}  // namespace npuwb
