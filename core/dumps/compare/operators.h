#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/dumps/compare/comparison.h"
#include "core/dumps/compare/tensor_source.h"
#include "core/graph/graph.h"

namespace npuwb {

struct PlannedTensor {
    /// Missing where the file has no values that can be read.
    std::optional<TensorSource> source;
    std::optional<OriginName> origin;
    /// For an input: `ComparedTensor::producer` wrote exactly these values, and nothing may change them.
    bool mustEqualProducer = false;
    bool isNamedByHeader = false;
    /// Neither graph nor header gave `origin`, so it is the operator's own name.
    bool isNamedAfterOperator = false;
    /// For an input that is a variable, perhaps in another layout or type: the variable's name. Otherwise empty.
    std::string variable;
};

/// Where one input of an operator comes from.
struct Feed {
    /// Its place among the operator's tensors, if it was dumped.
    std::optional<std::size_t> tensor;
    /// The nearest dumped outputs upstream, all of earlier operators.
    std::vector<TensorPlace> upstream;
    /// Between the producer and this input is an operator that computes and was not dumped.
    bool crossesGap = false;
    /// It comes from an input of the graph or a weight that has no dump of its own.
    bool readsSource = false;
};

/// An operator before its values are read.
struct PlannedOperator {
    ComparedOperator shown;
    /// One for each of `shown.tensors`.
    std::vector<PlannedTensor> tensors;
    /// One, or two where inputs and outputs were written apart.
    std::vector<std::string> files;
    std::uint64_t task = 0;
    /// The name comes from the file's, with slashes and dots lost.
    bool hasFlatName = false;
    /// A later operator of the list has the same name.
    bool isRepeated = false;
    std::optional<NodeId> node;
    /// Missing where the graph does not say.
    std::optional<std::vector<Feed>> feeds;

    /// For an operator that updates its first input: that variable's name, and the reference's values from before.
    std::optional<OriginName> updatedVariable;
    std::optional<ReferenceFile> variableBefore;

    std::size_t inputCount() const;
};

/// Reads the headers of a step, and the statistics of operators that have no other file. In execution order.
/// A file that cannot be read becomes an operator without tensors.
std::vector<PlannedOperator> listOperators(const DumpStep& step, const Job& job = {});

}  // namespace npuwb
