#pragma once

#include <string>

#include "core/accuracy/metrics/output_kind.h"

namespace npuwb {

struct Classification {
    std::size_t rows = 0;
    std::size_t referenceCorrect = 0;
    std::size_t candidateCorrect = 0;

    double referenceAccuracy() const { return static_cast<double>(referenceCorrect) / static_cast<double>(rows); }
    double candidateAccuracy() const { return static_cast<double>(candidateCorrect) / static_cast<double>(rows); }
    double change() const {
        return (static_cast<double>(candidateCorrect) - static_cast<double>(referenceCorrect)) /
               static_cast<double>(rows);
    }
    void merge(const Classification& other);
};

/// `labels` holds a class id for each row, or a row of 0 and 1. A row of several labels is right if all of them are,
/// and a row with NaN is wrong. Throws `Error`, naming `labelsFile`, for labels that do not fit the output.
Classification classify(const TensorPair& pair, const OutputNature& nature, const Tensor& labels,
                        const std::string& labelsFile, const Job& job = {});

}  // namespace npuwb
