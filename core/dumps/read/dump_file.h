#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/io/bytes.h"
#include "core/tensor/dtype.h"
#include "core/tensor/shape.h"

namespace npuwb {

/// The header's number for a layout. Those without a name here have one in `layoutName`.
enum class Layout : std::uint32_t {
    Nchw = 0,
    Nhwc = 1,
    Nd = 2,
    Nc1hwc0 = 3,
    FractalZ = 4,
    Nc1hwc0C04 = 12,
    FractalZC04 = 13,
    Chwn = 14,
    Hwcn = 16,
    Ndhwc = 27,
    FractalNz = 29,
    Ncdhw = 30,
    Dhwcn = 31,
    Ndc1hwc0 = 32,
};

/// As GE names it, such as "FRACTAL_NZ"; the number where it is unknown.
std::string layoutName(Layout layout);
std::optional<Layout> parseLayout(std::string_view name);

/// The framework's output that a dumped one equals.
struct DumpOrigin {
    std::string name;
    std::size_t output = 0;
    /// NCHW also where the header leaves it out.
    Layout layout = Layout::Nchw;
};

/// One input or output, as the header describes it.
struct DumpTensor {
    /// Missing for a type that cannot be compared, such as strings.
    std::optional<DType> dtype;
    /// Always set: "float16", "string".
    std::string typeName;
    Layout layout = Layout::Nchw;
    /// As stored.
    Shape shape;
    /// The framework's; empty for a scalar, and where the header does not say.
    Shape originalShape;
    std::size_t groups = 1;
    std::optional<DumpOrigin> origin;
    std::uint64_t address = 0;
    /// The payload's place in the file.
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    /// False for a tensor at a null address, of which the device writes nothing.
    bool hasPayload = true;
};

/// The header of one operator's dump. It holds no file open.
struct DumpFile {
    std::string path;
    /// Not flattened; empty in old files.
    std::string operatorName;
    std::uint64_t micros = 0;
    std::vector<DumpTensor> inputs;
    std::vector<DumpTensor> outputs;
    /// The header says that the tensors are slices; see also `DumpName::isSlice`.
    bool isSlice = false;
};

/// Reads the header and checks that all payloads lie within the file. Throws `Error`, saying what was found.
DumpFile readDumpFile(const Bytes& file);

/// Whether a file starts as a dump does, whatever its name.
bool looksLikeDumpFile(const ByteSource& file);

}  // namespace npuwb
