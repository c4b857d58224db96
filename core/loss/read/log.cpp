#include "core/loss/read/log.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/io/gzip.h"
#include "core/io/text_decoding.h"
#include "core/loss/read/arrays.h"
#include "core/loss/read/collector.h"
#include "core/loss/read/event_file.h"
#include "core/loss/read/names.h"
#include "core/loss/read/text.h"
#include "core/tensor/json_reader.h"

namespace npuwb {
namespace {

struct EventSource {
    std::string path;
    /// Added to the tags of "validation/". The tags of "train/" get no prefix.
    std::string prefix;
};

/// `budget` is how many more entries may be looked at.
void findEventFiles(const std::string& folder, const std::string& prefix, int depth, std::size_t& budget,
                    std::vector<EventSource>& found) {
    for (const std::string& path : listFolder(folder)) {
        if (budget == 0) {
            return;
        }
        --budget;
        const std::string name = fileName(path);
        if (!isFolder(path)) {
            if (contains(name, "tfevents")) {
                found.push_back({path, prefix});
            }
        } else if (depth > 0) {
            findEventFiles(path, name == "train" ? prefix : prefix + name + "/", depth - 1, budget, found);
        }
    }
}

void readEventSources(const std::vector<EventSource>& sources, const Bytes& opened, LossLog& log, const Job& job) {
    LossCollector points(log.path);
    for (const EventSource& source : sources) {
        const auto use = [&](std::string_view tag, std::int64_t step, double value) {
            points.add(source.prefix.empty() ? tag : source.prefix + std::string(tag), LossAxis::Step,
                       static_cast<double>(step), value);
        };
        for (const Message& damage :
             readEventScalars(*(opened ? opened : gunzipIfPacked(openFile(source.path), job)), use, job)) {
            log.gaps.push_back(opened ? damage : msg("{}: {}", fileName(source.path), damage));
        }
    }
    points.moveInto(log, true);
    log.form = msg("TensorBoard events");
    if (log.series.empty()) {
        log.gaps.insert(log.gaps.begin(),
                        msg("its events contain no scalar. Write the loss with tf.summary.scalar or Keras's "
                            "TensorBoard callback, or give the folder that contains all of the run's event files."));
        throw Error::in(log.path, joinMessages(log.gaps));
    }
}

void readEventFolder(LossLog& log, const Job& job) {
    std::vector<EventSource> sources;
    std::size_t budget = SIZE_MAX;
    findEventFiles(log.path, "", 3, budget, sources);
    if (sources.empty()) {
        throw Error::in(
            log.path,
            msg("this folder contains no events.out.tfevents file. Give TensorBoard's log folder, or a log file."));
    }
    std::ranges::stable_sort(sources, {}, [](const EventSource& source) { return source.prefix.size(); });
    for (const EventSource& source : sources) {
        log.files.emplace_back(source.path, stampOf(source.path));
    }
    readEventSources(sources, nullptr, log, job);
}

/// A log can start with a bracket too, so only a file that is named as JSON must be JSON.
std::optional<Error> readLossJson(const Bytes& text, LossLog& log, const Job& job) {
    const std::string head = text->slice(0, 256);
    if (!trimmed(head).starts_with('{') && !trimmed(head).starts_with('[')) {
        return std::nullopt;
    }
    try {
        readLossArrays(readJsonFile(text, job), log, job);
    } catch (const Error& error) {
        return fileExtension(log.path) == ".json" ? std::optional(error) : std::nullopt;
    }
    return std::nullopt;
}

void readLossText(const Bytes& file, const std::optional<std::string>& pattern, LossLog& log, const Job& job) {
    requireTextSize(log.path, file->size());
    Bytes text = decodeText(file, job);
    if (!text) {
        // The backspaces and colours of progress bars make a log look binary.
        if (contains(file->slice(0, 4096), std::string_view("\0", 1))) {
            throw Error::in(
                log.path, joinMessages({msg("this is neither text nor a TensorBoard event file. Give a training log."),
                                        encodingAdvice()}));
        }
        text = file;
    }
    if (pattern) {
        readLossByPattern(*text, *pattern, log, job);
        if (log.isReadByPattern) {
            return;
        }
        log.remarks.push_back(msg("The pattern finds no value in this log, so the log was read without the pattern."));
    }
    const std::optional<Error> jsonError = readLossJson(text, log, job);
    if (log.series.empty()) {
        readLossTable(*text, log, job);
    }
    if (log.series.empty()) {
        try {
            readLossLines(*text, log, job);
        } catch (const Error& error) {
            throw pattern ? Error(joinMessages({msg("The pattern finds no value."), error.message()}))
                          : jsonError.value_or(error);
        }
    }
}

bool textHoldsLossCurve(const std::string& path, std::string piece, bool isWhole) {
    try {
        LossLog log{.path = path};
        readLossText(bytesInMemory(path, std::move(piece)), std::nullopt, log, {});
        return std::ranges::any_of(log.series, [&](const LossSeries& series) {
            return namesALoss(series.name) && series.axis != LossAxis::Point && series.x.size() > (isWhole ? 1U : 0U);
        });
    } catch (const Error&) {
        return false;
    }
}

}  // namespace

std::vector<std::string> LossLog::names() const {
    std::vector<std::string> all;
    std::ranges::transform(series, std::back_inserter(all), &LossSeries::name);
    return all;
}

const LossSeries* LossLog::find(std::string_view name) const {
    auto found = std::ranges::find(series, name, &LossSeries::name);
    if (found == series.end()) {
        found =
            std::ranges::find(series, consoleName(name), [](const LossSeries& one) { return consoleName(one.name); });
    }
    return found == series.end() ? nullptr : &*found;
}

const LossSeries* LossLog::mainLoss() const {
    const auto rank = [](const LossSeries& one) {
        const LossRole role = lossRoleOf(one.name);
        return std::tuple(role > LossRole::TotalCost, role != LossRole::None,
                          role != LossRole::Evaluation && one.x.size() >= fewestLossPoints, one.axis != LossAxis::Point,
                          role);
    };
    const auto best = std::ranges::max_element(series, {}, rank);
    return namesALoss(best->name) || series.size() == 1 ? &*best : nullptr;
}

std::vector<const LossSeries*> LossLog::losses() const {
    const auto isSurely = [](const LossSeries& one) { return lossRoleOf(one.name) > LossRole::TotalCost; };
    const bool hasSureOne = std::ranges::any_of(series, isSurely);
    std::vector<const LossSeries*> found;
    for (const LossSeries& one : series) {
        if (hasSureOne ? isSurely(one) : namesALoss(one.name)) {
            found.push_back(&one);
        }
    }
    return found;
}

bool LossLog::isUnchanged() const {
    return std::ranges::all_of(files, [](const auto& file) { return stampOf(file.first) == file.second; });
}

LossLog readLossLog(const std::string& path, const std::optional<std::string>& pattern, const Job& job) {
    LossLog log{.path = path};
    if (isFolder(path)) {
        readEventFolder(log, job);
        return log;
    }
    log.files.emplace_back(path, stampOf(path));
    const Bytes file = gunzipIfPacked(openFile(path), job);
    if (isEventFile(file->slice(0, 16))) {
        readEventSources({{.path = path}}, file, log, job);
    } else if (isAnyOf(fileExtension(path), {".npy", ".npz", ".h5", ".hdf5", ".xlsx"})) {
        readLossArrays(readTensorFile(file, job), log, job);
        if (log.series.empty()) {
            throw Error::in(path, msg("it contains no list of losses. Save one value for each step or epoch."));
        }
    } else {
        readLossText(file, pattern, log, job);
        log.isSample = file->slice(0, 32).starts_with("Sample: trained on CPU");
    }
    return log;
}

bool holdsLossCurve(const std::string& path) {
    constexpr std::size_t pieceBytes = mebibyte / 8;
    try {
        if (isFolder(path)) {
            std::vector<EventSource> sources;
            std::size_t budget = 2000;
            findEventFiles(path, "", 1, budget, sources);
            return !sources.empty();
        }
        const Bytes file = openFile(path);
        const std::string head = unpackedStart(*file, pieceBytes);
        const bool isWhole = head.size() < pieceBytes;
        const bool isInLongEpoch = contains(head, "] - ETA: ") && contains(head, " - loss: ");
        return isEventFile(head) || (isInLongEpoch && !isWhole) || textHoldsLossCurve(path, head, isWhole) ||
               (!isWhole && !isGzip(*file) &&
                textHoldsLossCurve(path, file->slice(file->size() - pieceBytes, pieceBytes), false));
    } catch (const Error&) {
        return false;
    }
}

std::string_view axisId(LossAxis axis) {
    return axis == LossAxis::Step ? "step" : axis == LossAxis::Epoch ? "epoch" : "point";
}

}  // namespace npuwb
