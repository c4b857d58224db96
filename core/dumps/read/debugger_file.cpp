#include "core/dumps/read/debugger_file.h"

#include <map>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/dumps/read/wire_fields.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

std::optional<DType> tensorFlowType(std::uint64_t code) {
    static const std::map<std::uint64_t, DType> types = {
        {1, DType::Float32},  {2, DType::Float64}, {3, DType::Int32},  {4, DType::UInt8},     {5, DType::Int16},
        {6, DType::Int8},     {9, DType::Int64},   {10, DType::Bool},  {14, DType::BFloat16}, {17, DType::UInt16},
        {19, DType::Float16}, {22, DType::UInt32}, {23, DType::UInt64}};
    const auto found = types.find(code);
    return found == types.end() ? std::nullopt : std::optional(found->second);
}

Error damagedDebuggerFile(const ByteSource& file) {
    return Error::in(file.name(), msg("its {} bytes are not a complete tensor of the TensorFlow debugger. Check that "
                                      "the disk was not full, and copy or write it again.",
                                      file.size()));
}

Tensor readDebuggerEvent(const Bytes& file, std::string_view event) {
    // Event.summary, Summary.value, Value.tensor.
    const std::string_view tensor = wireField(wireField(wireField(event, 5).bytes, 1).bytes, 8).bytes;
    if (tensor.empty()) {
        throw damagedDebuggerFile(*file);
    }
    const std::uint64_t typeCode = wireField(tensor, 1).value;
    const std::optional<DType> dtype = tensorFlowType(typeCode);
    if (!dtype) {
        throw NoReferenceValues(Error::in(file->name(), msg("its type is TensorFlow's type number {} (for example a "
                                                            "string or a resource), which cannot be compared.",
                                                            typeCode)));
    }
    Shape shape;
    forEachWireField(wireField(tensor, 2).bytes, [&](const WireField& field) {
        if (field.number == 2 && shape.size() <= limits::rank) {
            shape.push_back(wireField(field.bytes, 1).value);
        }
    });
    const std::string_view content = wireField(tensor, 4).bytes;
    if (content.empty()) {
        throw NoReferenceValues(
            Error::in(file->name(), msg("its tensor of shape {} has no values: it is empty, or a variable that was "
                                        "not yet initialised.",
                                        formatShape(shape))));
    }
    if (shape.size() > limits::rank || checkedByteCount(shape, dtypeSize(*dtype)) != content.size()) {
        throw damagedDebuggerFile(*file);
    }
    return Tensor::fromBytes(shape, *dtype,
                             withoutPrefix(file, static_cast<std::size_t>(content.data() - event.data())));
}

}  // namespace

std::optional<ReferenceFile> parseDebuggerPath(const std::string& path) {
    constexpr std::string_view watch = "_DebugIdentity_";
    if (!contains(path, watch)) {
        return std::nullopt;
    }
    const std::string whole = absolutePath(path);
    const std::size_t device = whole.rfind("/_tfdbg_device_");
    const std::size_t slash = device == std::string::npos ? device : whole.find('/', device + 1);
    const std::string_view name = slash == std::string::npos ? "" : std::string_view(whole).substr(slash + 1);
    const std::size_t watchAt = name.rfind(watch);
    const std::size_t outputAt = name.substr(0, watchAt).rfind('_');
    if (watchAt == std::string_view::npos || outputAt == std::string_view::npos) {
        return std::nullopt;
    }
    const auto output = parseInteger(name.substr(outputAt + 1, watchAt - outputAt - 1));
    const auto micros = parseInteger(name.substr(watchAt + watch.size()));
    if (!output || !micros) {
        return std::nullopt;
    }
    return ReferenceFile{path, std::string(name.substr(0, outputAt)), *output, *micros};
}

Tensor readDebuggerFile(const Bytes& file) {
    if (file->size() > 64 * mebibyte) {
        requireMemory(file->name(), file->size());
    }
    try {
        return readDebuggerEvent(file, file->slice(0, file->size()));
    } catch (const protozero::exception&) {
        throw damagedDebuggerFile(*file);
    }
}

}  // namespace npuwb
