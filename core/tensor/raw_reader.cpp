#include "core/tensor/raw_reader.h"

#include "core/base/error.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

Error needsType(const ByteSource& file, std::optional<std::size_t> count) {
    std::vector<std::string> fitting;
    for (const std::string& name : dtypeNames()) {
        if (count && *count * dtypeSize(parseDType(name)) == file.size()) {
            fitting.push_back(name);
        }
    }
    if (!fitting.empty()) {
        return Error::in(
            file.name(),
            msg("a raw file does not say its type. Its {} bytes fit {} values of: {}. Give the type with --dtype.",
                file.size(), *count, join(fitting, ", ")),
            Choice{"--dtype", fitting});
    }
    const Message problem =
        count ? msg("it has {} bytes, but {} float32 values need {}. Check that it is the right output; if it has "
                    "another type, give that with --dtype.",
                    file.size(), *count, *count * sizeof(float))
              : msg("a raw file does not say its type. Give it with --dtype, such as --dtype float32.");
    return Error::in(file.name(), problem, Choice{"--dtype", dtypeNames()});
}

Array openRaw(const Bytes& file, const ArrayHints& hints) {
    Array array;
    const std::optional<std::size_t> count = hints.shape ? elementCount(*hints.shape) : hints.expectedCount;
    if (!hints.dtype) {
        if (!count || *count * sizeof(float) != file->size()) {
            throw needsType(*file, count);
        }
        array.notes.push_back(msg("Read as float32, since it has 4 bytes a value."));
    }
    const DType dtype = hints.dtype.value_or(DType::Float32);
    const std::size_t size = dtypeSize(dtype);
    if (hints.shape && *count * size != file->size()) {
        throw Error::in(file->name(),
                        msg("it has {} bytes, but {} values of shape {} need {}. Check --dtype and --shape.",
                            file->size(), dtypeName(dtype), formatShape(*hints.shape), *count * size));
    }
    if (file->size() % size != 0) {
        const Message expected =
            count ? msg("The other side's {} values need {} bytes.", *count, *count * size) : Message();
        throw Error::in(
            file->name(),
            joinMessages(
                {msg("its {} bytes are not a whole number of {} values, so it is truncated or --dtype is wrong.",
                     file->size(), dtypeName(dtype)),
                 expected}));
    }
    array.tensor = Tensor::fromBytes(hints.shape.value_or(Shape{file->size() / size}), dtype, file);
    array.shapeIsFree = !hints.shape;
    return array;
}

}  // namespace

TensorFile readRawFile(const Bytes& file) {
    return {.name = file->name(),
            .format = "raw",
            .entries = {{.open = [file](const ArrayHints& hints, const Job&) { return openRaw(file, hints); }}}};
}

}  // namespace npuwb
