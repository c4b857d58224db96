#pragma once

#include "core/loss/read/collector.h"
#include "core/loss/read/fields.h"

namespace npuwb {

/// Parses what Keras prints, and takes one point per epoch from the epoch's last line. If that gives too few points for
/// a verdict, each progress line becomes a point too.
class KerasLossReader {
public:
    explicit KerasLossReader(const std::string& path) : points_(path), withProgress_(path) {}

    /// False if the line is not Keras's.
    bool read(std::string_view line);
    /// False after the lines of evaluate().
    bool isTraining() const { return !isEvaluating_; }
    void moveInto(LossLog& log);

private:
    bool readHeader(std::string_view line);
    bool needsProgress() const { return finishedEpochs_ < fewestLossPoints; }
    void readProgress(double done);
    void readEpochEnd();
    void commit();

    struct ProgressPoint {
        std::string name;
        double done = 0;
        double value = 0;
    };

    void add(std::string_view name, LossAxis axis, double epoch, double value);

    LossCollector points_;
    LossCollector withProgress_;
    LossFields fields_;
    /// The progress points of the open epoch, kept until its number of batches is known.
    std::vector<ProgressPoint> progress_;
    double batches_ = 0;
    /// The values of `epoch_`, held back until it is sure that no better line follows.
    std::vector<std::pair<std::string, double>> pending_;
    double epoch_ = 0;
    /// The epochs of earlier calls of fit(), and the last one of this call.
    double earlierEpochs_ = 0;
    double lastEpoch_ = 0;
    std::size_t finishedEpochs_ = 0;
    bool isEvaluating_ = false;
    bool hasHeaders_ = false;
    bool isOpen_ = false;
    bool hasValidation_ = false;
    bool sawFalseHeader_ = false;
};

}  // namespace npuwb
