#include "core/dumps/compare/tensor_source.h"

#include <cstring>

#include "core/base/error.h"

namespace npuwb {
namespace {

/// Equal counts are not enough: (2, 3) against (3, 2) would pair the wrong elements.
bool shapesPairUp(const Shape& npu, const Shape& reference) {
    const Shape left = squeezed(npu);
    const Shape right = squeezed(reference);
    return left == right || (elementCount(left) == elementCount(right) && std::min(left.size(), right.size()) <= 1);
}

void loadReferenceSide(LoadedTensor& loaded, const TensorSource& source, const Job& job) {
    try {
        if (const auto* file = std::get_if<ReferenceFile>(&source.reference)) {
            loaded.reference = readReference(*file, job);
        } else if (const auto* stored = std::get_if<StoredTensor>(&source.reference)) {
            DecodedTensor decoded = decodeTensor(openStored(*stored), stored->header, stored->hints);
            loaded.reference = std::move(decoded.tensor);
            if (!loaded.reference) {
                loaded.skip = {SkipReason::UnsupportedLayout, Error::in(stored->path, decoded.reason).message()};
            }
        }
    } catch (const NoReferenceValues& error) {
        loaded.skip = {SkipReason::UnsupportedType, error.message()};
    } catch (const Error& error) {
        loaded.skip = {SkipReason::UnreadableReference, error.message()};
    }
}

}  // namespace

Bytes openStored(const StoredTensor& stored) {
    Bytes file = openFile(stored.path);
    if (stored.header.hasPayload && file->size() < stored.header.offset + stored.header.size) {
        throw Error::in(stored.path, msg("the file has changed since it was listed. Compare again."));
    }
    return file;
}

LoadedTensor loadTensor(const TensorSource& source, const Job& job) {
    LoadedTensor loaded;
    loadReferenceSide(loaded, source, job);
    LayoutHints hints = source.npu.hints;
    if (loaded.reference) {
        hints.referenceShape = loaded.reference->shape();
    }
    try {
        DecodedTensor decoded = decodeTensor(openStored(source.npu), source.npu.header, hints);
        loaded.npu = std::move(decoded.tensor);
        loaded.assumption = decoded.assumption;
        if (!loaded.npu) {
            return {.skip = Skip{SkipReason::UnsupportedLayout, decoded.reason}};
        }
    } catch (const Error& error) {
        return {.skip = Skip{SkipReason::UnreadableFile, error.message()}};
    }
    if (loaded.reference && !shapesPairUp(loaded.npu->shape(), loaded.reference->shape())) {
        loaded.skip = {SkipReason::ShapeMismatch,
                       msg("Its shape is {} on the NPU and {} in the reference.", formatShape(loaded.npu->shape()),
                           formatShape(loaded.reference->shape()))};
        loaded.reference.reset();
    } else if (loaded.npu->count() == 0) {
        return {.skip = Skip{SkipReason::NoData, msg("The tensor has no elements.")}};
    } else if (loaded.reference) {
        loaded.npu = loaded.npu->reshaped(loaded.reference->shape());
    }
    return loaded;
}

std::optional<TensorPair> loadPair(const ComparedTensor& tensor, const Job& job) {
    const LoadedTensor loaded = tensor.metrics && tensor.source ? loadTensor(*tensor.source, job) : LoadedTensor();
    return loaded.reference && loaded.npu ? std::optional(TensorPair{*loaded.reference, *loaded.npu}) : std::nullopt;
}

bool haveSameBytes(const StoredTensor& first, const StoredTensor& second, const Job& job) {
    constexpr std::uint64_t chunk = 1 << 16;
    const std::uint64_t size = first.header.size;
    if (size != second.header.size) {
        return false;
    }
    try {
        const Bytes left = openStored(first);
        const Bytes right = openStored(second);
        const auto buffer = std::make_unique_for_overwrite<char[]>(2 * chunk);
        for (std::uint64_t done = 0; done < size; done += chunk) {
            job.throwIfCancelled();
            const std::size_t count = std::min(chunk, size - done);
            left->read(first.header.offset + done, {buffer.get(), count});
            right->read(second.header.offset + done, {buffer.get() + chunk, count});
            if (std::memcmp(buffer.get(), buffer.get() + chunk, count) != 0) {
                return false;
            }
        }
        return true;
    } catch (const Error&) {
        return false;
    }
}

TensorPair openTensor(const DumpResult& result, std::size_t op, std::size_t tensor) {
    const ComparedTensor& compared = result.operators.at(op).tensors.at(tensor);
    if (!compared.source) {
        throw Error(compared.skip ? compared.skip->detail : msg("Only statistics of this tensor were dumped."));
    }
    const LoadedTensor loaded = loadTensor(*compared.source);
    if (loaded.skip && (compared.metrics || !loaded.npu)) {
        throw Error(loaded.skip->detail);
    }
    const Tensor npu = loaded.npu.value_or(Tensor());
    return {loaded.reference.value_or(npu), npu};
}

}  // namespace npuwb
