#include "core/tensor/hdf5_reader.h"

#include <filesystem>

#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/tensor/hdf5_library.h"

namespace npuwb {
namespace {

Error unreadableHdf5Values(const std::string& name) {
    return Error::in(name, msg("its values are damaged, or their compression is not supported. Copy the file again, or "
                               "save it with gzip compression."));
}

Array hdf5TextArray(const Shape& shape, const ByteSource& unpacked) {
    const std::size_t count = elementCount(shape);
    requireMemory(unpacked.name(), 2 * unpacked.size() + count * (sizeof(std::string) + sizeof(std::string_view)));
    const std::string joined = unpacked.slice(0, unpacked.size());
    const std::vector<std::string_view> texts = split(joined, '\0');
    if (texts.size() != count + 1) {
        throw unreadableHdf5Values(unpacked.name());
    }
    return textArray(shape, {texts.begin(), texts.end() - 1});
}

Array readHdf5Dataset(const Hdf5File& file, const Hdf5Object& dataset, const std::string& name, const Job& job) {
    const Hdf5Storage& storage = dataset.storage.value();
    if (storage.isElsewhere) {
        throw Error::in(
            name, msg("its values are stored in an external file, which is not opened. Save the values in this file."));
    }
    const std::optional<std::size_t> bytes = checkedByteCount(dataset.shape, storage.valueBytes);
    if (storage.isEmpty || storage.storedBytes == 0 || bytes == 0) {
        throw emptyFile(name);
    }
    if (!bytes || (!storage.isText && !storage.dtype)) {
        throw Error::in(name,
                        msg("it contains neither plain numbers nor text. Save each field as a separate dataset."));
    }
    const std::uint64_t fileSize = file.bytes->size();
    const std::endian order = storage.isBigEndian ? std::endian::big : std::endian::little;
    if (storage.dtype && storage.offset <= fileSize && *bytes <= fileSize - storage.offset) {
        const Bytes stored = withoutPrefix(file.bytes, storage.offset);
        return {.tensor = Tensor::fromBytes(dataset.shape, *storage.dtype, stored, order)};
    }
    // No compression reaches this ratio, so most of the dataset was never written.
    if (*bytes / 2000 > std::min(storage.storedBytes, fileSize)) {
        throw emptyFile(name);
    }
    const Bytes unpacked = unpackHdf5Dataset(file, dataset, name, job);
    if (!unpacked || (storage.dtype && unpacked->size() != *bytes)) {
        throw unreadableHdf5Values(name);
    }
    return storage.dtype ? Array{.tensor = Tensor::fromBytes(dataset.shape, *storage.dtype, unpacked, order)}
                         : hdf5TextArray(dataset.shape, *unpacked);
}

/// Attributes describe a dataset, but one with an array of floats may be a result.
void addArrayAttributes(const Hdf5Object& object, const std::string& key, TensorFile& read) {
    for (const std::string& name : object.arrayAttributes) {
        const std::string path = key + "@" + displayable(name);
        read.entries.push_back(
            {.key = path, .open = [place = read.name + ":" + path](const ArrayHints&, const Job&) -> Array {
                 throw Error::in(place, msg("arrays in attributes are not read. Save the array as a dataset."));
             }});
    }
}

}  // namespace

bool isHdf5(const ByteSource& file) {
    return file.slice(0, 8) == "\x89HDF\r\n\x1A\n";
}

std::string readHdf5Text(const Bytes& file, const std::string& attribute) {
    const Hdf5File source{file, true};
    const Bytes texts = readHdf5Attribute(source, attribute);
    if (!texts) {
        // This throws a better error if the whole file is damaged.
        listHdf5Objects(source);
        throw Error::in(file->name(), msg("the attribute {} is damaged. Copy the file again.", attribute));
    }
    std::string text = texts->slice(0, texts->size());
    std::ranges::replace(text, '\0', '\n');
    return text;
}

TensorFile readHdf5File(const Bytes& file, bool mayOpenByName) {
    using Kind = ArrayEntry::Kind;
    std::error_code ignored;
    const Hdf5File source{file, mayOpenByName && std::filesystem::is_regular_file(file->name(), ignored)};
    TensorFile read{.name = file->name(), .format = "hdf5"};
    for (const Hdf5Object& object : listHdf5Objects(source)) {
        std::string key = displayable(object.path);
        const std::string name = file->name() + ":" + key;
        const std::size_t slash = key.rfind('/');
        ArrayEntry entry{.depth = split(key, '/').size(),
                         .shape = object.shape,
                         .scope = slash == std::string::npos ? "" : key.substr(0, slash)};
        std::ranges::replace(key, '/', '.');
        entry.key = key;
        addArrayAttributes(object, key, read);
        if (!object.storage) {
            continue;
        }
        const std::optional<DType> dtype = object.storage->dtype;
        entry.kind = object.storage->isText ? Kind::Text : entry.shape.empty() && dtype ? Kind::Scalar : Kind::Array;
        entry.isWhole = dtype && !isFloating(*dtype);
        entry.open = [source, object, name](const ArrayHints&, const Job& job) {
            return readHdf5Dataset(source, object, name, job);
        };
        read.entries.push_back(std::move(entry));
    }
    return read;
}

}  // namespace npuwb
