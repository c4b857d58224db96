#include "core/accuracy/diagnosis/row_order.h"

#include <array>
#include <limits>
#include <numeric>
#include <set>

#include "core/accuracy/metrics/failures.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

constexpr std::size_t mostRows = 1'000'000;

/// A row as a few sums with pseudo-random weights: rows that are close have close signatures.
using Signature = std::array<float, 6>;

struct Signatures {
    std::vector<Signature> reference;
    std::vector<Signature> candidate;
};

std::array<double, Signature().size()> weightsOf(std::size_t column) {
    std::uint64_t hash = (column + 1) * 0x9E3779B97F4A7C15U;
    hash = (hash ^ hash >> 31U) * 0xBF58476D1CE4E5B9U;
    std::array<double, Signature().size()> weights{};
    for (double& weight : weights) {
        weight = static_cast<double>(hash >> 54U) / 512 - 0.999;
        hash <<= 10U;
    }
    return weights;
}

double tame(double value) {
    return std::isfinite(value) ? std::clamp(value, -1e15, 1e15) : 0;
}

Signatures signaturesOf(const TensorPair& pair, std::size_t rows, const Job& job) {
    const std::size_t width = pair.count() / rows;
    Signatures signatures{std::vector<Signature>(rows), std::vector<Signature>(rows)};
    scanWhile(pair, job, [&](const PairBlock& block) {
        for (std::size_t i = 0, row = block.first / width, column = block.first % width; i < block.size(); ++i) {
            const auto weights = weightsOf(column);
            for (std::size_t k = 0; k < weights.size(); ++k) {
                signatures.reference[row][k] += static_cast<float>(weights[k] * tame(block.reference[i]));
                signatures.candidate[row][k] += static_cast<float>(weights[k] * tame(block.candidate[i]));
            }
            if (++column == width) {
                column = 0;
                ++row;
            }
        }
        return true;
    });
    return signatures;
}

std::vector<std::size_t> sortedByFirstSum(const std::vector<Signature>& signatures) {
    std::vector<std::size_t> order(signatures.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t row) { return signatures[row][0]; });
    return order;
}

/// Two sorted samples of one distribution are close by chance. The sums of the same rows must be closer than that.
bool sortedSumsAgree(const Signatures& signatures, const std::vector<std::size_t>& referenceOrder,
                     const std::vector<std::size_t>& candidateOrder, bool areRowsShort) {
    double gaps = 0;
    double steps = 0;
    const double middle = signatures.reference[referenceOrder[referenceOrder.size() / 2]][0];
    for (std::size_t i = 0; i < referenceOrder.size(); ++i) {
        const double reference = signatures.reference[referenceOrder[i]][0];
        gaps += std::pow(signatures.candidate[candidateOrder[i]][0] - reference, 2);
        steps += std::pow(reference - middle, 2);
    }
    const auto rows = static_cast<double>(referenceOrder.size());
    // For long rows this is only a quick filter, since the full match cannot confuse one long row with another.
    return gaps <= steps * (areRowsShort ? 0.01 / rows : std::max(0.25 / rows, 1e-3));
}

/// For each reference row, the nearest candidate row that is still free.
std::vector<std::size_t> matchNearest(const Signatures& signatures, const Job& job) {
    constexpr std::size_t mostTried = 2000;
    std::set<std::pair<float, std::size_t>> free;
    for (std::size_t row = 0; row < signatures.candidate.size(); ++row) {
        free.emplace(signatures.candidate[row][0], row);
    }
    std::vector<std::size_t> matches;
    for (const Signature& wanted : signatures.reference) {
        job.throwIfCancelled();
        std::pair<float, std::size_t> best;
        double bestDistance = std::numeric_limits<double>::infinity();
        const auto tryNext = [&](auto& entry, auto end) {
            if (entry == end || std::pow(entry->first - wanted[0], 2) >= bestDistance) {
                return false;
            }
            const Signature& other = signatures.candidate[entry->second];
            const double distance = std::inner_product(wanted.begin(), wanted.end(), other.begin(), 0.0, std::plus(),
                                                       [](double a, double b) { return (a - b) * (a - b); });
            if (distance < bestDistance) {
                bestDistance = distance;
                best = *entry;
            }
            ++entry;
            return true;
        };
        // Both directions take turns, so that a close row on one side ends the search on the other side too.
        auto above = free.lower_bound({wanted[0], 0});
        auto below = std::make_reverse_iterator(above);
        for (std::size_t tried = 0; tried < mostTried; ++tried) {
            const bool triedAbove = tryNext(above, free.end());
            if (!tryNext(below, free.rend()) && !triedAbove) {
                break;
            }
        }
        matches.push_back(best.second);
        free.erase(best);
    }
    return matches;
}

}  // namespace

bool agreesInAnotherRowOrder(const TensorPair& pair, RepairBar bar, const Job& job) {
    const std::size_t rows = rowCount(pair.shape());
    if (rows < 2 || rows > mostRows) {
        return false;
    }
    const Signatures signatures = signaturesOf(pair, rows, job);
    const std::vector<std::size_t> referenceOrder = sortedByFirstSum(signatures.reference);
    const std::vector<std::size_t> candidateOrder = sortedByFirstSum(signatures.candidate);
    if (!sortedSumsAgree(signatures, referenceOrder, candidateOrder, pair.count() / rows < 4)) {
        return false;
    }

    std::vector<std::size_t> matches(rows);
    if (rows == pair.count()) {
        for (std::size_t i = 0; i < rows; ++i) {
            matches[referenceOrder[i]] = candidateOrder[i];
        }
    } else {
        matches = matchNearest(signatures, job);
    }
    if (std::ranges::is_sorted(matches)) {
        return false;
    }
    const Shape table = {rows, pair.count() / rows};
    return agrees({pair.reference.reshaped(table), withRows(pair.candidate.reshaped(table), matches)}, bar, job);
}

}  // namespace npuwb
