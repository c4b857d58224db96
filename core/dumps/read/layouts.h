#pragma once

#include <optional>
#include <string>

#include "core/base/message.h"
#include "core/dumps/read/dump_file.h"
#include "core/tensor/tensor.h"

namespace npuwb {

/// What is known about a tensor besides its header. All of it is optional.
struct LayoutHints {
    /// From the graph, such as "NHWC".
    std::string originFormat;
    /// From the graph; the header's wins if it is not empty.
    std::optional<Shape> originShape;
    /// Settles what header and graph leave open. The result can still have another shape.
    std::optional<Shape> referenceShape;
};

struct DecodedTensor {
    /// In the framework's shape and order, without padding. It may have no elements.
    std::optional<Tensor> tensor;
    /// Why there is no tensor.
    Message reason;
    /// What had to be assumed to get one; usually empty.
    Message assumption;
};

/// Undoes the device's layout. `file` is `openFile(DumpFile::path)`. A tiled payload is read now and kept in its
/// stored type while the tensor lives; a plain one streams from the file. Throws `Error` only if reading fails.
DecodedTensor decodeTensor(const Bytes& file, const DumpTensor& stored, const LayoutHints& hints = {});

/// The values as they lie on the device, padding included, streamed from the file.
DecodedTensor storedTensor(const Bytes& file, const DumpTensor& stored);

}  // namespace npuwb
