#pragma once

#include "core/accuracy/diagnosis/diagnoses.h"
#include "core/accuracy/diagnosis/repairs.h"

namespace npuwb {

using MaybeDiagnosis = std::optional<Diagnosis>;

struct Symptoms {
    const AlignedPair& pair;
    const OutputNature& nature;
    const Metrics& metrics;
    const Judgement& judgement;
    const Failures& failures;
    double tolerance;
    const Job& job;

    bool passes() const { return metrics.nonFiniteMismatches == 0 && judgement.passesUsualChecks(); }
    std::size_t rows() const { return rowCount(pair.tensors.shape()); }
    /// A repair must pass, and remove nine tenths of the error.
    RepairBar bar() const {
        return {nature.kind == OutputKind::Ids ? 1e-9 : std::max(tolerance, 1e-2),
                metrics.nonFiniteMismatches > 0 ? HUGE_VAL : metrics.relativeL2.value_or(HUGE_VAL) / 10};
    }
    /// The error is too large a part of the signal for a fit to remove it by chance.
    bool isGross() const { return metrics.rmse >= 0.25 * metrics.referenceDeviation; }
};

// Defined in `misplaced_values.cpp`, which finds values that are missing or at the wrong position.
MaybeDiagnosis findZeroSlices(const Symptoms& symptoms);
MaybeDiagnosis findSameRows(const Symptoms& symptoms);
MaybeDiagnosis findShiftedRows(const Symptoms& symptoms);
MaybeDiagnosis findChannelOrder(const Symptoms& symptoms);
MaybeDiagnosis findWrongType(const Symptoms& symptoms);

// In `region.cpp`.
MaybeDiagnosis findRegion(const Symptoms& symptoms);

}  // namespace npuwb
