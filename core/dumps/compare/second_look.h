#pragma once

#include "core/dumps/compare/operators.h"

namespace npuwb {

/// Corrects the errors of measured operators by what reached them: it sets ties and rounding noise aside, and finds
/// wrong rows, whole numbers and updates.
class SecondLook {
public:
    SecondLook(DumpResult& result, const Job& job) : result_(result), job_(job) {}

    /// For the last operator of the result.
    void take(const PlannedOperator& planned);

private:
    /// The worst figures among some tensors.
    struct Noise {
        double error = 0;
        /// The largest difference, and the same over the tensor's root mean square.
        double peak = 0;
        double relativePeak = 0;
        bool hasFlips = false;
        /// The error of a tensor that holds nothing but rounding noise.
        double errorOfZero = 0;

        void add(const ComparedTensor& tensor);
    };
    struct Inputs {
        /// In order; null where one was not compared.
        std::vector<const ComparedTensor*> operands;
        Noise noise;
    };

    Inputs inputsOf(const ComparedOperator& op, const PlannedOperator& planned) const;
    void judgeValues(const ComparedOperator& op, ComparedTensor& tensor, const Inputs& inputs) const;
    void allowForCancellation(const ComparedOperator& op, ComparedTensor& tensor, const Inputs& inputs) const;
    void judgeUpdate(ComparedOperator& op, const PlannedOperator& planned, const Inputs& inputs);

    DumpResult& result_;
    const Job& job_;
    /// All outputs so far, which stand in for an operator's inputs where there is no graph.
    Noise earlier_;
};

}  // namespace npuwb
