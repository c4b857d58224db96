#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "core/dumps/compare/comparison.h"
#include "core/dumps/read/layouts.h"
#include "core/dumps/read/reference_folder.h"

namespace npuwb {

/// A tensor in a dump file.
struct StoredTensor {
    std::string path;
    DumpTensor header;
    LayoutHints hints;
};

struct TensorSource {
    StoredTensor npu;
    std::variant<std::monostate, ReferenceFile, StoredTensor> reference;
};

/// What could be read of a tensor. Unless `skip` is set, it has every side that the source has, in the same shape.
struct LoadedTensor {
    std::optional<Tensor> npu;
    std::optional<Tensor> reference;
    std::optional<Skip> skip;
    Message assumption;
};

/// A bad file becomes a `skip`; only `Cancelled` is thrown.
LoadedTensor loadTensor(const TensorSource& source, const Job& job = {});

/// Both sides of a tensor that was compared; nothing for any other.
std::optional<TensorPair> loadPair(const ComparedTensor& tensor, const Job& job);

/// Throws `Error` if the file is gone or has shrunk.
Bytes openStored(const StoredTensor& stored);

/// Whether two payloads are the same, padding included. False also if one cannot be read.
bool haveSameBytes(const StoredTensor& first, const StoredTensor& second, const Job& job = {});

}  // namespace npuwb
