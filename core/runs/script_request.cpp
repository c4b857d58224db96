#include "core/runs/script_request.h"

#include "core/base/enum_ids.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

constexpr std::array<std::string_view, 4> recordingIds = {"predict", "call", "session", "estimator"};

}  // namespace

std::string_view recordingId(Recording recording) {
    return recordingIds.at(static_cast<std::size_t>(recording));
}

Recording recordingFromId(std::string_view id) {
    if (!isAmong(id, recordingIds)) {
        throw Error(msg("{} cannot be recorded. Use one of: {}.", inQuotes(id), "predict, call, session, estimator"));
    }
    return enumFromId<Recording>(id, recordingIds);
}

std::string scriptInTree(const std::string& script, const std::string& tree) {
    const std::string fromHere = absolutePath(script);
    const bool isFromHere =
        fromHere.starts_with(tree + "/") && pathExists(fromHere) && !pathExists(tree + "/" + script);
    return isFromHere ? fromHere.substr(tree.size() + 1) : script;
}

void settleTrees(std::string& script, std::string& original, std::string& ported) {
    if (original.empty() && ported.empty()) {
        const std::string path = storedPath(script);
        const std::size_t start = path.starts_with(onHostPrefix) ? onHostPrefix.size() : 0;
        const std::string folder = parentFolder(path.substr(start));
        original = path.substr(0, start) + (folder.empty() ? "." : folder);
        script = fileName(path.substr(start));
    }
    original = storedPath(original.empty() ? ported : original);
    ported = ported.empty() ? original : storedPath(ported);
    for (const std::string& tree : {original, ported}) {
        script = scriptInTree(script, tree);
    }
    if (script.starts_with('/') || script.starts_with(onHostPrefix)) {
        throw Error::in(script, original == ported
                                    ? msg("it is not in the source folder. Give the script's path inside that folder.")
                                    : msg("it is not in the source folder or the ported folder. Give the script's path "
                                          "inside those folders."));
    }
    for (const std::string& tree : {original, ported}) {
        const std::string path = join({tree, script}, "/");
        if (!tree.starts_with(onHostPrefix) && (!pathExists(path) || isFolder(path))) {
            throw Error::in(path, msg("there is no such script. For a folder on the host, write host:PATH."));
        }
    }
}

std::string treeArguments(RunPlan& plan, const std::string& tree, const std::string& script) {
    return " --tree " + placeOnHost(plan, tree, true) + (tree.starts_with(onHostPrefix) ? "" : " --copy") +
           shellOption("--file", script);
}

}  // namespace npuwb
