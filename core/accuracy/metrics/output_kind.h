#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>

#include "core/accuracy/metrics/scan.h"

namespace npuwb {

struct TableItems;

enum class OutputKind { Ids, Classes, MultiLabel, Embeddings, Image, Values };

constexpr std::array<std::string_view, 6> outputKindIds = {"ids",        "classes", "multi_label",
                                                           "embeddings", "image",   "values"};

inline std::string_view outputKindId(OutputKind kind) {
    return outputKindIds.at(static_cast<std::size_t>(kind));
}

enum class DecisionRule {
    None,
    Equality,
    /// The largest value along the class axis; of equal ones, the first.
    Largest,
    /// Whether each value is over the threshold.
    Threshold,
    /// The most similar other row.
    Neighbour,
};

struct ImageAxes {
    std::size_t height = 0;
    std::size_t width = 0;
    std::optional<std::size_t> channel;

    bool operator==(const ImageAxes&) const = default;
};

/// The kind of an output, and how decisions are read from it.
struct OutputNature {
    OutputKind kind = OutputKind::Values;
    Message reason;
    DecisionRule rule = DecisionRule::None;
    /// The axis of the classes, labels or features. Missing where each value stands alone.
    std::optional<std::size_t> classAxis;
    /// The values lie in [0, 1], so their errors shrink with them.
    bool isProbability = false;
    double threshold = 0.5;
    std::optional<ImageAxes> image;
    bool isSetByUser = false;
    /// For the score column of a long table: the items, whose rows are ranked.
    std::shared_ptr<const TableItems> items;

    bool operator==(const OutputNature&) const = default;

    std::size_t widthIn(const Shape& shape) const { return classAxis ? shape[*classAxis] : 1; }
    bool hasRanking() const { return classAxis && (kind == OutputKind::Classes || kind == OutputKind::MultiLabel); }
};

/// Judges by the reference; ids must be whole numbers on both sides.
OutputNature findNature(const TensorPair& pair, bool isText, const Job& job);

/// For a kind that the user or the labels give. Nothing if the shape cannot be of that kind.
std::optional<OutputNature> natureAs(OutputKind kind, const Message& reason, const Tensor& reference);

}  // namespace npuwb
