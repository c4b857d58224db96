#include "core/tensor/raw_reader.h"

#include <cmath>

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
        return Error::in(file.name(),
                         msg("a raw file does not store its type. Its {} bytes could be {} values of these types: {}. "
                             "Give the type with --dtype.",
                             file.size(), *count, join(fitting, ", ")),
                         Choice{"--dtype", fitting});
    }
    const Message problem = count ? msg("it has {} bytes, but {} float32 values need {}. Check that it is the right "
                                        "output. If it has a different type, give the type with --dtype.",
                                        file.size(), *count, *count * sizeof(float))
                                  : msg("a raw file does not store its type. Give the type, such as --dtype float32.");
    return Error::in(file.name(), problem, Choice{"--dtype", dtypeNames()});
}

/// The other side's type if the size fits it, or else the usual type of 4 bytes.
std::optional<DType> typeBySize(const Bytes& file, std::size_t count, const std::optional<Tensor>& other) {
    if (other && count * dtypeSize(other->dtype()) == file->size() && dtypeSize(other->dtype()) != sizeof(float)) {
        return other->dtype();
    }
    if (count * sizeof(float) != file->size()) {
        return std::nullopt;
    }
    if (!other || isFloating(other->dtype())) {
        return DType::Float32;
    }
    // Models also save ids as floats. The bytes of a real integer, read as a float, give a tiny fraction.
    const std::vector<double> start =
        Tensor::fromBytes({count}, DType::Float32, file).values(0, std::min<std::size_t>(count, 4096));
    const bool areFloats =
        std::ranges::all_of(start,
                            [](double value) { return value == std::trunc(value) && std::abs(value) < 0x1p24; }) &&
        std::ranges::any_of(start, [](double value) { return value != 0; });
    return areFloats ? DType::Float32 : other->dtype() == DType::UInt32 ? DType::UInt32 : DType::Int32;
}

Array openRaw(const Bytes& file, const ArrayHints& hints) {
    Array array{.stored = file};
    const std::optional<std::size_t> count = hints.shape       ? std::optional(elementCount(*hints.shape))
                                             : hints.otherSide ? std::optional(hints.otherSide->count())
                                                               : std::nullopt;
    const std::optional<DType> known = hints.dtype || !count ? hints.dtype : typeBySize(file, *count, hints.otherSide);
    if (!known) {
        throw needsType(*file, count);
    }
    const DType dtype = *known;
    if (!hints.dtype) {
        array.notes.push_back(
            msg("Read as {}, because it has {} bytes per value.", dtypeName(dtype), dtypeSize(dtype)));
    }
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
