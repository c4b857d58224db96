
#include "core/dumps/compare/comparison.h"

namespace npuwb {
std::string_view skipReasonId(SkipReason reason) {
    constexpr std::array ids = {"unreadable_file",
                                "unreadable_reference",
                                "no_reference",
                                "ambiguous_reference",
                                "no_counterpart",
                                "input_without_graph",
                                "not_in_graph",
                                "unsupported_type",
                                "unsupported_layout",
                                "shape_mismatch",
                                "sliced",
                                "no_data",
                                "statistics_only",
                                "repeated",
                                "updated"};
    static_assert(ids.size() == static_cast<std::size_t>(SkipReason::Updated) + 1);
    return ids.at(static_cast<std::size_t>(reason));
}

Message skipReasonText(SkipReason reason) {
    switch (reason) {
    case SkipReason::UnreadableFile: return msg("The dump file cannot be read");
    case SkipReason::UnreadableReference: return msg("The reference file cannot be read");
    case SkipReason::NoReference: return msg("The reference has no such tensor");
    case SkipReason::AmbiguousReference: return msg("Its name matches several tensors");
    case SkipReason::NoCounterpart: return msg("It exists only on the NPU");
    case SkipReason::InputWithoutGraph: return msg("Comparing inputs needs the graph");
    case SkipReason::NotInGraph: return msg("It is not in the graph");
    case SkipReason::UnsupportedType: return msg("Its data type cannot be compared");
    case SkipReason::UnsupportedLayout: return msg("Its layout cannot be converted back");
    case SkipReason::ShapeMismatch: return msg("The shapes differ");
    case SkipReason::Sliced: return msg("The file contains only a slice");
    case SkipReason::NoData: return msg("It contains no values");
    case SkipReason::StatisticsOnly: return msg("Only statistics were dumped");
    case SkipReason::Repeated: return msg("The operator ran again later");
    case SkipReason::Updated: return msg("The variable was dumped after its update");
    }
    return {};
}

std::string_view roleId(OperatorRole role) {
    constexpr std::array ids = {"fine", "cause", "inherits", "drifts", "further_cause", "not_compared"};
    static_assert(ids.size() == static_cast<std::size_t>(OperatorRole::NotCompared) + 1);
    return ids.at(static_cast<std::size_t>(role));
}

std::string_view errorBasisId(ErrorBasis basis) {
    constexpr std::array ids = {"whole",         "small_values", "slice",        "update",
                                "whole_numbers", "infinities",   "without_ties", "zero"};
    static_assert(ids.size() == static_cast<std::size_t>(ErrorBasis::Zero) + 1);
    return ids.at(static_cast<std::size_t>(basis));
}

std::string_view causeKindId(CauseKind kind) {
    constexpr std::array ids = {"input", "overflow", "growth", "overwritten"};
    return ids.at(static_cast<std::size_t>(kind));
}

Message ComparedTensor::title() const {
    return isOutput ? msg("output {}", index) : msg("input {}", index);
}

}  // namespace npuwb
