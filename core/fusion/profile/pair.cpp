#include "core/fusion/profile/pair.h"

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/fusion/profile/report.h"
#include "core/graph/graph_files.h"
#include "core/io/files.h"
#include "core/io/sample_files.h"

namespace npuwb {
namespace {

std::vector<Graph> buildGraphsBesideProfile(const std::string& path, const Job& job) {
    std::vector<Graph> graphs;
    std::vector<DumpedGraph> dumped;
    try {
        dumped = isFolder(path) ? listDumpedGraphs(path, job) : std::vector<DumpedGraph>();
    } catch (const Error&) {
        return graphs;  // There are none, and the gain reports what is missing.
    }
    for (const DumpedGraph& graph : dumped) {
        if (graph.finalStage().stage == "Build" && !graph.isOfEarlierRun) {
            graphs.push_back(readGraph(openFile(graph.finalStage().path), job));
        }
    }
    return graphs;
}

}  // namespace

ProfilePair readProfilePair(std::vector<std::string> paths, ProfileOrder order, const Job& job) {
    if (paths.empty() || paths.size() > 2) {
        throw Error(
            msg("Give one profile, or two: the first with fusion off and the second with fusion on. For several tables "
                "of one run, give their folder."));
    }
    if (paths.size() == 1) {
        return {paths, {readProfile(paths[0], job)}};
    }
    ProfiledRun off{readProfile(paths[0], job), buildGraphsBesideProfile(paths[0], job)};
    ProfiledRun on{readProfile(paths[1], job), buildGraphsBesideProfile(paths[1], job)};
    if (order == ProfileOrder::AutoFusedLast && off.profile.hasAutoFusedKernels() &&
        !on.profile.hasAutoFusedKernels()) {
        std::swap(off, on);
        std::swap(paths[0], paths[1]);
    }
    ProfilePair pair{.paths = std::move(paths), .gain = measureGain(off, on)};
    pair.profiles.push_back(std::move(off.profile));
    pair.profiles.push_back(std::move(on.profile));
    return pair;
}

std::vector<std::string> sampleProfilePaths() {
    const std::string folder = unpackSample("fusion");
    return {folder + "/off/classifier", folder + "/on/classifier"};
}

Message profilePairStamp(const ProfilePair& pair) {
    for (const Profile& profile : pair.profiles) {
        if (Message stamp = profileStamp(profile); !stamp.empty()) {
            return stamp;
        }
    }
    return {};
}

Message profilePairTitle(const ProfilePair& pair) {
    const std::vector<std::string> names = distinctNames(pair.paths);
    return pair.gain ? msg("Fusion off: {}; fusion on: {}", inQuotes(names[0]), inQuotes(names[1]))
                     : Message::verbatim(names[0]);
}

std::vector<std::string> profilePairFiles(const ProfilePair& pair) {
    std::vector<std::string> files;
    for (const Profile& profile : pair.profiles) {
        files.insert(files.end(), profile.files.begin(), profile.files.end());
    }
    return files;
}

Document profilePairDocument(const ProfilePair& pair) {
    if (!pair.gain) {
        return profileDocument(pair.profiles.front());
    }
    Document document{msg("Fusion gain"), profilePairTitle(pair), profilePairStamp(pair), gainBlocks(*pair.gain)};
    for (std::size_t run = 0; run < 2; ++run) {
        document.blocks.emplace_back(Heading{run == 0 ? msg("Fusion off") : msg("Fusion on")});
        for (Block& block : profileBlocks(pair.profiles[run])) {
            if (auto* heading = std::get_if<Heading>(&block)) {
                ++heading->level;
            }
            document.blocks.push_back(std::move(block));
        }
    }
    document.blocks.emplace_back(FactList{{{msg("Files"), listOf(profilePairFiles(pair))}}});
    return document;
}

}  // namespace npuwb
