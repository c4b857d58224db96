#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/accuracy/metrics/metrics.h"

// Outputs read as decisions: which class wins, and whether it is the right one.
namespace npuwb {

enum class Decision {
    Argmax,     ///< The largest value along the last axis; ties go to the lower index.
    Threshold,  ///< One column within [0, 1], against 0.5.
    ClassId,    ///< Integers, taken as they are.
};

struct FlippedRow {
    std::size_t row = 0;
    /// Missing for a row with NaN.
    std::optional<double> referenceClass;
    std::optional<double> candidateClass;
    /// How close the reference's decision was: first minus second, or the distance from 0.5.
    std::optional<double> referenceGap;
};

struct Agreement {
    Decision decision = Decision::Argmax;
    std::size_t rows = 0;
    std::size_t flipped = 0;
    /// The mean share of the five largest that both sides have; only with more than five classes.
    std::optional<double> topFiveOverlap;
    /// The first thousand.
    std::vector<FlippedRow> flips;

    double share() const { return static_cast<double>(rows - flipped) / static_cast<double>(rows); }
};

/// Nothing for an output that holds no decision, such as one column of a regression.
std::optional<Agreement> measureAgreement(const TensorPair& pair, const Job& job = {});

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

/// `labels` holds a class id for each row, or one-hot rows. A row with NaN counts as wrong.
/// Throws `Error`, naming `labelsFile`, for labels that do not fit the output.
Classification classify(const TensorPair& pair, const Tensor& labels, const std::string& labelsFile,
                        const Job& job = {});

}  // namespace npuwb
