#include "core/loss/read/text.h"

#include <re2/re2.h>

#include <cmath>
#include <set>

#include "core/base/number_format.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/loss/read/keras.h"
#include "core/loss/read/lines.h"
#include "core/loss/read/names.h"

namespace npuwb {
namespace {

/// A value that appears only once is a setting, such as "loss_scale = 1024", unless it is the result of a final
/// evaluation.
bool isLossSetting(const LossSeries& series) {
    const LossRole role = lossRoleOf(series.name);
    return series.x.size() == 1 &&
           (role == LossRole::None || (series.axis == LossAxis::Point && role != LossRole::Evaluation));
}

/// Tells the lines of the training from what a script prints after a crash: an evaluation, a summary, or the error.
class TrainingLines {
public:
    bool hasStarted() const { return hasCounted_ || !uncountedNames_.empty(); }
    void noteCounted() { hasCounted_ = true; }

    bool includes(std::string_view line, const LossFields& fields) {
        const auto loss = std::ranges::find_if(fields.values, [&](const LossField& field) {
            return !field.isEvaluation && mentionsLoss(field.name) && !isEvaluationLoss(field.name);
        });
        if (loss == fields.values.end() || contains(line, "Error: ")) {
            return false;
        }
        hasCounted_ = hasCounted_ || fields.step || fields.epoch;
        if (hasCounted_) {
            return fields.step || fields.epoch;
        }
        return !uncountedNames_.emplace(loss->name).second;
    }

private:
    bool isEvaluationLoss(std::string_view name) {
        const auto known = isEvaluation_.find(name);
        return known != isEvaluation_.end()
                   ? known->second
                   : isEvaluation_.emplace(name, lossRoleOf(name) == LossRole::Evaluation).first->second;
    }

    bool hasCounted_ = false;
    std::set<std::string> uncountedNames_;
    std::map<std::string, bool, std::less<>> isEvaluation_;
};

Error noLossCurve(const LossLog& log, std::size_t lines, const std::string& mention) {
    const Message found =
        lines == 0        ? msg("the file is empty.")
        : mention.empty() ? msg("no loss curve was found. Lines read: {}. No line mentions a loss.", formatCount(lines))
                          : msg("no loss curve was found. Lines read: {}. The first line that mentions a loss is {}.",
                                formatCount(lines), inQuotes(mention));
    const Message remedy = log.crashLine.empty()
                               ? msg("Give a log with lines such as “step 10, loss: 0.5” or a finished Keras epoch, "
                                     "or describe its lines with a pattern, as in: {}",
                                     R"(--pattern 'it=(\d+) L=(\S+)')")
                               : msg("The run crashed. To find the cause, run: npuwb doctor {}", shellWord(log.path));
    return Error::in(log.path, joinMessages({found, remedy}));
}

std::vector<std::string> groupNamesOf(const RE2& pattern) {
    const int count = pattern.NumberOfCapturingGroups();
    if (pattern.CapturingGroupNames().empty()) {
        if (count != 1 && count != 2) {
            throw Error(
                msg("The pattern needs groups in parentheses: first one for the step, then one for the loss, as in: {}",
                    R"('it=(\d+) L=(\S+)')"));
        }
        return count == 1 ? std::vector<std::string>{"loss"} : std::vector<std::string>{"step", "loss"};
    }
    std::vector<std::string> names(static_cast<std::size_t>(count));
    for (const auto& [number, name] : pattern.CapturingGroupNames()) {
        names[static_cast<std::size_t>(number - 1)] = name;
    }
    return names;
}

}  // namespace

void readLossLines(const ByteSource& text, LossLog& log, const Job& job) {
    KerasLossReader keras(log.path);
    LossCollector points(log.path);
    LossFields fields;
    std::size_t lines = 0;
    std::string mention;
    TrainingLines training;
    // By name, and by whether the line has a counter.
    std::map<std::pair<std::string, bool>, std::size_t> unread;
    forEachLossLine(text, log, job, [&](std::string_view line) {
        ++lines;
        if (mention.empty() && mentionsLoss(line)) {
            mention = trimmed(line);
        }
        if (keras.read(line)) {
            training.noteCounted();
            // TerminateOnNaN prints its words on the line of the progress bar.
            return keras.isTraining() && !contains(line, "Invalid loss") && !contains(line, "Traceback");
        }
        scanLossFields(line, fields);
        const bool hasCounter = fields.step || fields.epoch;
        if (!hasCounter) {
            std::erase_if(fields.values, [](const LossField& field) { return !namesALoss(field.name); });
            if (log.nanLine.empty() && std::ranges::any_of(fields.values, [](const LossField& field) {
                    return !std::isfinite(field.value);
                })) {
                log.nanLine = trimmed(line);
            }
        }
        if (!fields.unreadLoss.empty() && (!fields.isUnreadAWord || (hasCounter && training.hasStarted()))) {
            ++unread[{std::string(fields.unreadLoss), hasCounter}];
        }
        points.add(fields);
        return training.includes(line, fields);
    });
    keras.moveInto(log);
    const auto fromKeras = std::ssize(log.series);
    log.form = fromKeras > 0 ? msg("Keras log") : msg("Text log");
    points.moveInto(log);
    log.series.erase(std::remove_if(log.series.begin() + fromKeras, log.series.end(), isLossSetting), log.series.end());
    if (log.series.empty()) {
        throw noLossCurve(log, lines, mention);
    }
    for (const LossSeries* loss : log.losses()) {
        if (const auto found = unread.find({loss->name, loss->axis != LossAxis::Point}); found != unread.end()) {
            log.gaps.push_back(msg("Lines where {} has no number that can be read: {}.", inQuotes(loss->name),
                                   formatCount(found->second)));
        }
    }
}

void readLossByPattern(const ByteSource& text, const std::string& pattern, LossLog& log, const Job& job) {
    const RE2 expression(pattern, RE2::Quiet);
    if (!expression.ok()) {
        throw Error(msg("The pattern is not a valid regular expression ({}). A valid example: {}", expression.error(),
                        R"('it=(?P<step>\d+) L=(?P<loss>\S+)')"));
    }
    const std::vector<std::string> names = groupNamesOf(expression);
    std::vector<re2::StringPiece> groups(names.size() + 1);
    LossCollector points(log.path);
    std::size_t unread = 0;
    forEachLossLine(text, log, job, [&](std::string_view line) {
        if (!expression.Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, groups.data(),
                              static_cast<int>(groups.size()))) {
            return false;
        }
        LossFields fields;
        for (std::size_t i = 0; i < names.size(); ++i) {
            std::string_view group(groups[i + 1].data(), groups[i + 1].size());
            if (names[i].empty() || group.empty()) {
                continue;
            }
            // "\S+" also takes the punctuation after a number.
            group = trimmed(group.substr(0, std::min(group.find_last_not_of(",;:)]}") + 1, findTimestamp(group))));
            const std::optional<double> value = parseNumber(group);
            const bool isCounter = isAnyOf(names[i], {"step", "epoch"});
            if (!value || (isCounter && !std::isfinite(*value))) {
                ++unread;
                return false;
            }
            if (isCounter) {
                (names[i] == "step" ? fields.step : fields.epoch) = value;
            } else {
                fields.values.push_back({names[i], *value});
            }
        }
        points.add(fields);
        return true;
    });
    points.moveInto(log);
    log.form = msg("Text, read by the pattern");
    log.isReadByPattern = !log.series.empty();
    if (unread > 0) {
        log.gaps.push_back(msg("Lines that match the pattern but give no number: {}.", formatCount(unread)));
    }
}

}  // namespace npuwb
