#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/io/bytes.h"
#include "core/io/files.h"

namespace npuwb {

/// `Point` counts the values of a log that gives no step.
enum class LossAxis { Step, Epoch, Point };

struct LossSeries {
    std::string name;
    LossAxis axis = LossAxis::Step;
    /// `x` rises; `y` keeps NaN and Inf.
    std::vector<double> x;
    std::vector<double> y;
    /// Points whose step came again with another value. The last one is kept.
    std::size_t replaced = 0;
    /// If any was replaced: for each step, its first NaN or Inf, or else its zero, or else its highest value.
    std::vector<double> worst;
    /// The step that the log ends at. After a restart, later steps are those of an earlier attempt.
    double lastLogged = 0;
    /// Its steps restarted in each epoch, and were renumbered.
    bool isCountedOn = false;

    const std::vector<double>& worstValues() const { return worst.empty() ? y : worst; }
};

/// A verdict needs at least this many points.
constexpr std::size_t fewestLossPoints = 5;

/// The series of a training log, a table, saved values, an event file, or a folder of event files.
struct LossLog {
    std::string path;
    /// What kind of log it is.
    Message form;
    /// In the order in which they first appear; never empty.
    std::vector<LossSeries> series;
    /// What could not be read. Each prevents a pass.
    std::vector<Message> gaps;
    /// How it was read, where that is not plain.
    std::vector<Message> remarks;
    /// The first line that reports a NaN or Inf in words, and the first sign of a crash after the last point.
    std::string nanLine;
    std::string crashLine;
    std::vector<std::pair<std::string, FileStamp>> files;
    bool isReadByPattern = false;
    /// Recognised by its first line, so that a copy of the built-in sample is labelled too.
    bool isSample = false;

    std::vector<std::string> names() const;
    /// By its name, in any case if need be; "loss" also finds Keras's "epoch_loss". Null if there is none.
    const LossSeries* find(std::string_view name) const;
    /// Null if none is named as a loss and there are several.
    const LossSeries* mainLoss() const;
    /// The series whose names suggest a loss.
    std::vector<const LossSeries*> losses() const;
    bool isUnchanged() const;
};

/// Throws `Error`, saying what was found, if the log has no series. If `pattern` finds nothing in a text, the text is
/// read without it, since often only one log of a pair needs a pattern.
LossLog readLossLog(const std::string& path, const std::optional<std::string>& pattern = {}, const Job& job = {});

/// Looks only at the start and the end of a file, and at the names in a folder. Never throws.
bool holdsLossCurve(const std::string& path);

std::string_view axisId(LossAxis axis);

}  // namespace npuwb
