#include "core/project/content.h"

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/dumps/read/reference_folder.h"
#include "core/environment/devices/npu_smi.h"
#include "core/environment/snapshot.h"
#include "core/fusion/profile/profile.h"
#include "core/graph/graph_files.h"
#include "core/io/file_patterns.h"
#include "core/io/files.h"
#include "core/io/text_decoding.h"
#include "core/logs/doctor.h"
#include "core/loss/read/log.h"
#include "core/porting/port.h"
#include "core/project/dump_folders.h"
#include "core/report/document_json.h"
#include "core/tensor/foreign_formats.h"
#include "core/tensor/tensor_file.h"

namespace npuwb {
namespace {

/// Empty for a file that is not text. Only the start is decoded, as the file may be huge.
std::string startOfText(const Bytes& file) {
    try {
        const Bytes text = decodeText(bytesInMemory(file->name(), file->slice(0, 16384)), {});
        return text ? std::string(text->slice(0, text->size())) : std::string();
    } catch (const Error&) {
        return {};
    }
}

/// A table of predictions may have a column of losses too, but it does not start with the epoch or the step.
bool isTrainingTable(std::string_view text) {
    const std::string header = lowerCase(text.substr(0, text.find('\n')));
    const std::size_t end = header.find_first_of(",;\t");
    const std::string first = join(wordsOf(header.substr(0, end)), " ");
    return end != std::string::npos &&
           (first == "wall time" || (isAnyOf(first, {"epoch", "step", "global step"}) && contains(header, "loss")));
}

/// Lines such as "loss: 0.3", which neither JSON nor a table of numbers has.
bool hasLossLines(std::string_view text) {
    const std::string lower = lowerCase(text);
    return contains(lower, "loss: ") || contains(lower, "loss=") || contains(lower, "loss = ");
}

/// A run may leave many logs beside one file of predictions.
bool isFolderOfLogs(const std::string& folder) {
    return looksLikeLog(folder) && std::ranges::none_of(listFolder(folder), [](const std::string& path) {
               return isAnyOf(fileExtension(path), {".json", ".txt"}) && !looksLikeLog(path);
           });
}

bool holdsPredictionFiles(const std::string& folder) {
    return std::ranges::any_of(listFolder(folder), [](const std::string& path) {
        return isAnyOf(fileExtension(path), {".npy", ".npz", ".bin"});
    });
}

ContentKind detectFolder(const std::string& folder) {
    if (looksLikeProject(folder)) {
        return ContentKind::Source;
    }
    if (looksLikeDumpTree(folder)) {
        return ContentKind::Dumps;
    }
    if (holdsLossCurve(folder) && !holdsPredictionFiles(folder)) {
        return ContentKind::LossLog;
    }
    if (holdsProfile(folder) && !holdsPredictionFiles(folder)) {
        return ContentKind::Profile;
    }
    if (isFolderOfLogs(folder) && !holdsGraph(folder)) {
        return ContentKind::Log;
    }
    return (holdsGraph(folder) || holdsGraphFiles(folder)) && !holdsPredictionFiles(folder) ? ContentKind::Graph
                                                                                            : ContentKind::Predictions;
}

/// Moves the paths for which `belongs` is true from one kind to another.
template <typename Test>
void moveContent(std::map<ContentKind, std::vector<std::string>>& sorted, ContentKind from, ContentKind to,
                 Test belongs) {
    auto group = sorted.extract(from);
    if (group.empty()) {
        return;
    }
    for (const std::string& path : group.mapped()) {
        sorted[belongs(path) ? to : from].push_back(path);
    }
}

}  // namespace

ContentKind detectContent(const std::string& path) {
    if (isPattern(path)) {
        return ContentKind::Predictions;
    }
    if (isFolder(path)) {
        return detectFolder(path);
    }
    const Bytes file = openFile(path);
    if (languageOfPath(path) != SourceLanguage::Other) {
        return ContentKind::Source;
    }
    if (isSavedDocument(*file)) {
        return ContentKind::Report;
    }
    if (isSnapshotFile(file)) {
        return ContentKind::Snapshot;
    }
    const std::string text = startOfText(file);
    if (looksLikeNpuSmi(text)) {
        return ContentKind::DeviceText;
    }
    if (holdsGraph(path)) {
        return ContentKind::Graph;
    }
    if (looksLikeProfile(file)) {
        return ContentKind::Profile;
    }
    if (contains(fileName(path), "tfevents") || (isTrainingTable(text) && holdsLossCurve(path))) {
        return ContentKind::LossLog;
    }
    if (looksLikeLog(path) || (hasLossLines(text) && fileExtension(path) != ".json" && holdsLossCurve(path))) {
        return ContentKind::Log;
    }
    if (looksLikeTensorFile(file)) {
        return ContentKind::Predictions;
    }
    if (text.empty() && holdsLossCurve(path)) {
        return ContentKind::LossLog;
    }
    throw Error::in(
        path, describeForeignFile(file).value_or(
                  msg("this is not a kind of file that NPU Workbench opens. It opens predictions (JSON, .npy, .npz, "
                      ".bin, CSV or text), folders of them, folders of operator dumps, GE graphs, profiles, models, "
                      "folders of runs, Python and C++ source code, logs, TensorBoard event files, the output of "
                      "npu-smi info, snapshots, saved reports and project files (.npuwb).")));
}

std::map<ContentKind, std::vector<std::string>> sortContent(const std::vector<std::string>& paths,
                                                            std::optional<ContentKind> shown) {
    using Kind = ContentKind;
    std::map<Kind, std::vector<std::string>> sorted;
    for (const std::string& path : paths) {
        sorted[detectContent(path)].push_back(absolutePath(path));
    }
    const auto countOf = [&](Kind kind) { return sorted.contains(kind) ? sorted.at(kind).size() : 0; };
    const auto always = [](const std::string& /*path*/) { return true; };

    const bool isLoneReference =
        countOf(Kind::Predictions) == 1 && isFolder(sorted.at(Kind::Predictions).front()) &&
        (countOf(Kind::Graph) > 0 ||
         (shown == Kind::Dumps && looksLikeReferenceFolder(sorted.at(Kind::Predictions).front())));
    if (countOf(Kind::Dumps) > 0 || isLoneReference) {
        moveContent(sorted, Kind::Predictions, Kind::Dumps, isFolder);
    }
    if (countOf(Kind::Dumps) > 0 || shown == Kind::Dumps) {
        moveContent(sorted, Kind::Graph, Kind::Dumps, always);
    }

    const std::size_t logs = countOf(Kind::Log);
    const bool isPairOfCurves =
        logs > 0 && logs + countOf(Kind::LossLog) == 2 && std::ranges::all_of(sorted.at(Kind::Log), holdsLossCurve);
    if (isPairOfCurves || shown == Kind::LossLog) {
        moveContent(sorted, Kind::Log, Kind::LossLog, [](const std::string& path) { return !isFolder(path); });
    }
    // Keep the order of the paths, which may be the only sign of which one is the reference.
    std::vector<std::string> given(paths.size());
    std::ranges::transform(paths, given.begin(), absolutePath);
    for (const Kind kind : {Kind::Dumps, Kind::LossLog}) {
        if (sorted.contains(kind)) {
            std::ranges::sort(sorted.at(kind), {},
                              [&](const std::string& path) { return std::ranges::find(given, path); });
        }
    }
    return sorted;
}

}  // namespace npuwb
