#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/job.h"
#include "core/base/parallel.h"
#include "core/tensor/tensor.h"

namespace npuwb {

/// Two tensors of one shape.
struct TensorPair {
    Tensor reference;
    Tensor candidate;

    std::size_t count() const { return reference.count(); }
    const Shape& shape() const { return reference.shape(); }
};

struct PairBlock {
    /// The index of its first element in the tensors.
    std::size_t first = 0;
    std::span<double> reference;
    std::span<double> candidate;
    /// The stretch that it belongs to. One thread visits the blocks of a stretch, in order.
    std::size_t part = 0;

    std::size_t size() const { return reference.size(); }
    bool isFinite(std::size_t i) const { return std::isfinite(reference[i]) && std::isfinite(candidate[i]); }
};

constexpr std::size_t blockValues = 16384;
/// The unit of parallel work. It is fixed, so that sums do not depend on the thread count.
constexpr std::size_t blocksPerPart = 16;

/// Visits the elements from `first` to `end` in order, in blocks of `size`, until `visit` returns false.
template <typename Visit>
void visitBlocks(const TensorPair& pair, std::size_t first, std::size_t end, std::size_t size, const Visit& visit) {
    size = std::min(size, end - first);
    // A vector that is loaded across two cache lines costs twice as much.
    constexpr std::size_t line = 64 / sizeof(double);
    const std::size_t padded = (size + line - 1) / line * line;
    const auto buffer = std::make_unique_for_overwrite<double[]>(2 * padded + line);
    double* const aligned = buffer.get() + line - std::bit_cast<std::uintptr_t>(buffer.get()) / sizeof(double) % line;
    for (bool goOn = true; goOn && first < end; first += size) {
        const std::size_t count = std::min(size, end - first);
        const PairBlock block{first, {aligned, count}, {aligned + padded, count}};
        pair.reference.read(first, block.reference);
        pair.candidate.read(first, block.candidate);
        goOn = visit(block);
    }
}

/// One pass on the calling thread, until `visit` returns false.
template <typename Visit>
void scanWhile(const TensorPair& pair, const Job& job, const Visit& visit) {
    visitBlocks(pair, 0, pair.count(), blockValues, [&](const PairBlock& block) {
        job.throwIfCancelled();
        return visit(block);
    });
}

/// One pass on all cores: `visit(part, block)` fills a `Part` for each stretch, and `Part::merge` joins them in order.
/// Blocks hold whole runs of `width` values, and there are at most `mostParts` stretches.
template <typename Part, typename Visit>
Part scanPair(const TensorPair& pair, const Job& job, const Message& stage, const Visit& visit, std::size_t width = 1,
              std::size_t mostParts = SIZE_MAX) {
    const std::size_t blockSize = std::max<std::size_t>(1, blockValues / width) * width;
    const std::size_t partSize = blockSize * std::max(blocksPerPart, pair.count() / blockSize / mostParts + 1);
    Progress progress(job, stage, pair.count());
    const auto scanPart = [&](std::size_t index) {
        Part part;
        visitBlocks(pair, index * partSize, std::min(pair.count(), (index + 1) * partSize), blockSize,
                    [&](PairBlock block) {
                        block.part = index;
                        visit(part, block);
                        progress.advance(block.size());
                        return true;
                    });
        return part;
    };
    Part total;
    reduceInOrder<Part>((pair.count() + partSize - 1) / partSize, scanPart,
                        [&](const Part& part) { total.merge(part); });
    return total;
}

}  // namespace npuwb
