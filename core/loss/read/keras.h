#pragma once

#include "core/loss/read/collector.h"
#include "core/loss/read/fields.h"

namespace npuwb {

/// Follows what Keras prints, and takes one point an epoch from the line that ends it.
class KerasLossReader {
public:
    explicit KerasLossReader(const std::string& path) : points_(path) {}

    /// False if the line is not Keras's.
    bool read(std::string_view line);
    void moveInto(LossLog& log);

private:
    bool readHeader(std::string_view line);
    void readMetrics(std::string_view text, bool endsEpoch);
    void commit();

    LossCollector points_;
    LossFields fields_;
    /// The values of `epoch_`, held back until it is sure that no better line follows.
    std::vector<std::pair<std::string, double>> pending_;
    double epoch_ = 0;
    bool hasHeaders_ = false;
    bool isOpen_ = false;
    bool hasValidation_ = false;
    bool sawFalseHeader_ = false;
};

}  // namespace npuwb
