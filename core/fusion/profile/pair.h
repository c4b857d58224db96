#pragma once

#include "core/fusion/profile/gain.h"

namespace npuwb {

/// One profile; or two, fusion off and fusion on, with the gain.
struct ProfilePair {
    std::vector<std::string> paths;
    std::vector<Profile> profiles;
    std::optional<FusionGain> gain;
};

enum class ProfileOrder { AsGiven, AutoFusedLast };

/// Build graphs are taken from paths that are folders. Throws `Error`.
ProfilePair readProfilePair(std::vector<std::string> paths, ProfileOrder order, const Job& job = {});
/// Unpacks the built-in sample: its folders with fusion off and on, which hold graphs and outputs too.
std::vector<std::string> sampleProfilePaths();

/// Empty unless a profile is the built-in sample. The sample is recognised by its Model ID, even in a copy.
Message profilePairStamp(const ProfilePair& pair);
/// The name of the only profile, or which is off and which is on.
Message profilePairTitle(const ProfilePair& pair);
std::vector<std::string> profilePairFiles(const ProfilePair& pair);
Document profilePairDocument(const ProfilePair& pair);

}  // namespace npuwb
