#pragma once

#include "core/dumps/compare/operators.h"

namespace npuwb {

/// Corrects each operator's error using the errors of its inputs. It discounts ties and rounding noise, and finds wrong
/// rows, wrong whole numbers and wrong updates.
class SecondLook {
public:
    SecondLook(DumpResult& result, const Job& job) : result_(result), job_(job) {}

    /// Processes the last operator of the result.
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
    /// All outputs so far. Without a graph, they are used in place of an operator's inputs.
    Noise earlier_;
};

}  // namespace npuwb
