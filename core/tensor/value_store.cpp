#include "core/tensor/value_store.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "core/base/limits.h"
#include "core/base/vectorised.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

constexpr std::size_t hugePage = 2 * mebibyte;

std::shared_ptr<char> allocate(std::size_t bytes) {
    const bool isHuge = bytes % hugePage == 0;
    void* memory = isHuge ? std::aligned_alloc(hugePage, bytes) : std::malloc(bytes);
    if (memory == nullptr) {
        throw std::bad_alloc();
    }
    // Faulting in small pages would take a fifth of the time that parsing does.
    if (isHuge) {
        ::madvise(memory, bytes, MADV_HUGEPAGE);
    }
    return {static_cast<char*>(memory), std::free};
}

/// Returns true if every value is exact in float32.
NPUWB_VECTORISED bool narrowExactly(std::span<const double> values, char* __restrict bytes) {
    std::uint64_t changed = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const auto narrow = static_cast<float>(values[i]);
        std::memcpy(bytes + i * sizeof(float), &narrow, sizeof(float));
        changed |= std::bit_cast<std::uint64_t>(static_cast<double>(narrow)) ^ std::bit_cast<std::uint64_t>(values[i]);
    }
    return changed == 0;
}

}  // namespace

void ValueStore::append(std::span<const double> values) {
    const auto addPage = [&](DType stored) {
        const std::size_t capacity = pages_.empty() ? 16 : std::min(4 * pages_.back().capacity, hugePage / 2);
        pages_.push_back({allocate(capacity * dtypeSize(stored)), capacity, 0, stored});
    };
    while (!values.empty()) {
        if (pages_.empty() || pages_.back().size == pages_.back().capacity) {
            addPage(pages_.empty() ? DType::Float32 : pages_.back().stored);
        }
        Page& page = pages_.back();
        const std::span<const double> taken = values.first(std::min(values.size(), page.capacity - page.size));
        char* const end = page.bytes.get() + page.size * dtypeSize(page.stored);
        if (page.stored == DType::Float64) {
            std::memcpy(end, taken.data(), taken.size_bytes());
        } else if (!narrowExactly(taken, end)) {
            addPage(DType::Float64);
            continue;
        }
        page.size += taken.size();
        size_ += taken.size();
        values = values.subspan(taken.size());
    }
}

Tensor ValueStore::toTensor(Shape shape, DType dtype) && {
    std::erase_if(pages_, [](const Page& page) { return page.size == 0; });
    std::vector<Tensor> parts;
    parts.reserve(pages_.size());
    for (const Page& page : pages_) {
        parts.emplace_back(Shape{page.size}, dtype, [page](std::size_t first, std::span<double> out) {
            widen(page.stored, page.bytes.get() + first * dtypeSize(page.stored), out);
        });
    }
    return concatenated(std::move(shape), std::move(parts));
}

}  // namespace npuwb
