#pragma once

#include <optional>

#include "core/accuracy/metrics/flips.h"
#include "core/accuracy/metrics/measured_block.h"
#include "core/accuracy/metrics/output_kind.h"

namespace npuwb {

/// What the two sides decide. None of it depends on the tolerance.
struct DecisionFigures {
    FlipTally decisions;
    /// For an output with a ranking: the order of the five largest values of each row.
    FlipTally ranking;
    std::size_t otherTopOne = 0;
    /// How many of the five largest both sides have, over all rows.
    std::size_t sharedTopFive = 0;

    /// For each class: how many pixels have it on both sides, and how many on at least one side.
    std::vector<std::pair<std::size_t, std::size_t>> pixels;

    /// For embeddings: the lowest cosine of a row, and that row's first element.
    std::optional<double> lowestCosine;
    std::size_t lowestCosineAt = 0;

    void merge(const DecisionFigures& later);

    /// The share of rows with the same largest value, or else of the decisions that are the same. Ties count as flips.
    std::optional<double> topOneShare() const;
    std::optional<double> topFiveOrderShare() const;
    /// The mean over the classes that occur.
    std::optional<double> intersectionOverUnion() const;
};

/// Reads decisions from blocks of whole rows, which run along the class axis.
class DecisionReader {
public:
    DecisionReader(const OutputNature& nature, const Shape& shape);
    /// For one row whose values are gathered from `places`.
    DecisionReader(const OutputNature& nature, std::span<const std::size_t> places);

    std::size_t width() const { return width_; }
    /// False if the blocks must be those of the pair with its class axis moved last.
    bool rowsAreInPlace() const { return stride_ == 1; }

    void add(const MeasuredBlock& measured, DecisionFigures& figures) const;

private:
    /// The place in the tensor, for a place among the rows.
    std::size_t indexOf(std::size_t place) const;
    double scaleOf(double value) const;
    void addEqualities(const PairBlock& block, DecisionFigures& figures) const;
    void addCrossings(const MeasuredBlock& measured, DecisionFigures& figures) const;
    /// `largestDiff` is given for a long row of finite values.
    void addRanks(const PairBlock& row, std::optional<double> largestDiff, std::span<std::uint32_t> scratch,
                  DecisionFigures& figures) const;

    OutputNature nature_;
    std::size_t width_;
    std::size_t stride_ = 1;
    std::span<const std::size_t> places_;
};

/// The order of the five largest values of each group, for a plain list. Groups hold places in the list.
void rankGroups(const TensorPair& pair, const std::vector<std::vector<std::size_t>>& groups, const OutputNature& nature,
                DecisionFigures& figures);

/// Each row's most similar other row, in a sample of up to 256 rows. A flip's indexes are the first elements of the row
/// and of the candidate's neighbour, and its `rank` is the row of the reference's neighbour.
FlipTally findNeighbourFlips(const TensorPair& pair, std::size_t classAxis, const Job& job);

}  // namespace npuwb
