#include "core/tensor/value_store.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "core/base/limits.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

constexpr std::size_t hugePage = 2 * mebibyte;

std::shared_ptr<double> allocate(std::size_t count) {
    const std::size_t bytes = count * sizeof(double);
    const bool isHuge = bytes % hugePage == 0;
    void* memory = isHuge ? std::aligned_alloc(hugePage, bytes) : std::malloc(bytes);
    if (memory == nullptr) {
        throw std::bad_alloc();
    }
    // Faulting in small pages would take a fifth of the time that parsing does.
    if (isHuge) {
        ::madvise(memory, bytes, MADV_HUGEPAGE);
    }
    return {static_cast<double*>(memory), std::free};
}

}  // namespace

void ValueStore::append(std::span<const double> values) {
    while (!values.empty()) {
        if (pages_.empty() || pages_.back().size == pages_.back().capacity) {
            const std::size_t capacity =
                pages_.empty() ? 16 : std::min(4 * pages_.back().capacity, 4 * hugePage / sizeof(double));
            pages_.push_back({allocate(capacity), capacity, 0});
        }
        Page& page = pages_.back();
        const std::size_t count = std::min(values.size(), page.capacity - page.size);
        std::copy_n(values.data(), count, page.values.get() + page.size);
        page.size += count;
        size_ += count;
        values = values.subspan(count);
    }
}

Tensor ValueStore::toTensor(Shape shape, DType dtype) && {
    std::vector<Tensor> parts;
    parts.reserve(pages_.size());
    for (Page& page : pages_) {
        parts.emplace_back(Shape{page.size}, dtype,
                           [values = std::move(page.values)](std::size_t first, std::span<double> out) {
                               std::copy_n(values.get() + first, out.size(), out.begin());
                           });
    }
    return concatenated(std::move(shape), std::move(parts));
}

}  // namespace npuwb
