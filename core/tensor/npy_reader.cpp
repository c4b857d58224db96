#include "core/tensor/npy_reader.h"

#include <cstring>
#include <numeric>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/number_format.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/base/text_converter.h"
#include "core/base/unicode.h"
#include "core/io/files.h"
#include "core/io/zip_archive.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longestHeader = 65536;

struct Header {
    std::string type;
    bool fortranOrder = false;
    Shape shape;
    std::size_t dataOffset = 0;
};

/// The text after `'name':` in the header's Python dictionary.
std::string_view fieldOf(std::string_view dictionary, const std::string& name) {
    const std::size_t key = std::min(dictionary.rfind("'" + name + "'"), dictionary.rfind('"' + name + '"'));
    const std::size_t colon = dictionary.find(':', key);
    return colon == std::string_view::npos ? "" : trimmed(dictionary.substr(colon + 1));
}

std::optional<Shape> parseTuple(std::string_view text) {
    if (!text.starts_with('(') || !contains(text, ")")) {
        return std::nullopt;
    }
    Shape shape;
    for (std::string_view size : split(text.substr(1, text.find(')') - 1), ',')) {
        size = trimmed(size);
        size.remove_suffix(size.ends_with('L') ? 1 : 0);  // As Python 2 wrote it.
        if (size.empty()) {
            continue;
        }
        const auto length = parseInteger(size);
        if (!length) {
            return std::nullopt;
        }
        shape.push_back(*length);
    }
    return shape;
}

Header parseHeader(const ByteSource& file) {
    const std::string head = file.slice(0, 12);
    const int version = head.size() > magic.size() ? head[magic.size()] : 1;
    if (!isNpy(file) || version < 1 || version > 3) {
        throw Error::in(file.name(), msg("it is not a .npy file of version 1, 2 or 3. Save it again with np.save."));
    }
    const std::size_t start = version == 1 ? 10 : 12;
    std::uint32_t length = 0;
    if (head.size() >= start) {
        std::memcpy(&length, head.data() + 8, start - 8);
    }
    if (start + length > file.size()) {
        throw Error::in(file.name(),
                        msg("it is truncated inside its header, at byte {}. Copy or write it again.", file.size()));
    }
    const std::string dictionary = file.slice(start, std::min<std::size_t>(length, longestHeader));
    const std::string_view type = fieldOf(dictionary, "descr");
    const std::string_view order = fieldOf(dictionary, "fortran_order");
    const std::optional<Shape> shape = parseTuple(fieldOf(dictionary, "shape"));
    if (type.starts_with('[')) {
        throw Error::in(file.name(), msg("it contains a structured array, which cannot be compared. Save one field, as "
                                         "in np.save(path, array[\"field\"])."));
    }
    if (!shape || type.size() < 3 || !(order.starts_with("True") || order.starts_with("False"))) {
        throw Error::in(file.name(), msg("its header, from byte {}, is damaged: {}. Save it again with np.save.", start,
                                         inQuotes(trimmed(dictionary))));
    }
    if (shape->size() > limits::rank) {
        throw Error::in(file.name(),
                        msg("the array's rank is over the limit of {}. Reshape it before saving.", limits::rank));
    }
    return {std::string(type.substr(1, type.find(type.front(), 1) - 1)), order.starts_with("True"), *shape,
            start + length};
}

DType typeOf(const ByteSource& file, std::string_view type, const ArrayHints& hints) {
    std::string_view code = type;
    code.remove_prefix(code.find_first_of("<>|=") == 0 ? 1 : 0);
    for (const auto& [letter, family] : {std::pair{'f', "float"}, {'i', "int"}, {'u', "uint"}}) {
        if (code.size() == 2 && code[0] == letter && contains(letter == 'f' ? "248" : "1248", code.substr(1))) {
            return parseDType(family + std::to_string(8 * (code[1] - '0')));
        }
    }
    if (code == "b1") {
        return DType::Bool;
    }
    if (code == "V2" || code == "bfloat16") {
        if (hints.dtype && dtypeSize(*hints.dtype) == 2) {
            return *hints.dtype;
        }
        throw Error::in(file.name(),
                        msg("its type is {}, which only means two raw bytes. NumPy saves bfloat16 in this way. If the "
                            "values are bfloat16, give --dtype bfloat16.",
                            inQuotes(type)),
                        Choice{"--dtype", {"bfloat16"}});
    }
    if (code.starts_with('O')) {
        throw Error::in(file.name(), msg("it contains Python objects as a pickle, which is never loaded because it can "
                                         "run code. Save a numeric array with np.save, or several with np.savez."));
    }
    const Message kind = code.starts_with('c') ? msg("complex numbers") : msg("values");
    throw Error::in(
        file.name(),
        msg("it contains {} of type {}, which cannot be compared. Save them as float32, float64 or integers.", kind,
            inQuotes(type)));
}

/// The bytes of one string, for the types "<U12" and "|S12".
std::optional<std::size_t> stringSizeOf(std::string_view type) {
    const std::size_t length = type.size() > 2 ? parseInteger<std::uint32_t>(type.substr(2)).value_or(0) : 0;
    if (length == 0 || (type[1] != 'U' && type[1] != 'S')) {
        return std::nullopt;
    }
    return type[1] == 'U' ? 4 * length : length;
}

std::size_t valueSizeOf(const ByteSource& file, const Header& header, const ArrayHints& hints) {
    const std::optional<std::size_t> stringSize = stringSizeOf(header.type);
    return stringSize ? *stringSize : dtypeSize(typeOf(file, header.type, hints));
}

Array readNpyStrings(const ByteSource& data, const Header& header, std::size_t size) {
    const std::size_t count = elementCount(header.shape);
    requireMemory(data.name(), count * (2 * size + sizeof(std::string)));
    const std::string stored = data.slice(0, count * size);
    TextConverter toUtf8(header.type[0] == '>' ? "UTF-32BE" : "UTF-32LE", "UTF-8");
    std::vector<std::string> texts(count);
    for (std::size_t i = 0; i < count; ++i) {
        std::string_view padded = std::string_view(stored).substr(i * size, size);
        if (header.type[1] == 'S' || !toUtf8.convert(padded, texts[i])) {
            texts[i] += padded;
        }
        texts[i].erase(texts[i].find_last_not_of('\0') + 1);
    }
    return textArray(header.shape, std::move(texts));
}

/// Rewrites Fortran-order values in C order, a band of rows at a time, so that memory stays bounded.
Bytes toCOrder(const Bytes& data, const Shape& shape, std::size_t valueSize, const Job& job) {
    constexpr std::size_t bandBytes = 16 * mebibyte;
    const std::size_t rows = shape.front();
    const std::size_t columns = elementCount(shape) / rows;
    const Shape storedShape(shape.rbegin(), shape.rend() - 1);
    Shape reversedAxes(storedShape.size());
    std::iota(reversedAxes.rbegin(), reversedAxes.rend(), 0);
    const Transposition columnOrder(storedShape, reversedAxes);

    // With few rows the runs are short, and a system call for each would take long.
    const Bytes source = data->size() <= 16 * bandBytes && rows < 1024
                             ? bytesInMemory(data->name(), data->slice(0, data->size()))
                             : data;
    const std::size_t bandRows = std::max<std::size_t>(1, bandBytes / (columns * valueSize));
    const std::size_t bandColumns = std::clamp<std::size_t>(bandBytes / valueSize, 1, columns);
    Progress progress(job, msg("Reordering {}", fileName(data->name())), rows * columns);
    Spool reordered(data->name());
    for (std::size_t firstRow = 0; firstRow < rows; firstRow += bandRows) {
        const std::size_t height = std::min(bandRows, rows - firstRow);
        std::string run(height * valueSize, '\0');
        for (std::size_t firstColumn = 0; firstColumn < columns; firstColumn += bandColumns) {
            const std::size_t width = std::min(bandColumns, columns - firstColumn);
            std::string band(height * width * valueSize, '\0');
            for (std::size_t column = 0; column < width; ++column) {
                source->read((columnOrder.sourceOf(firstColumn + column) * rows + firstRow) * valueSize, run);
                for (std::size_t row = 0; row < height; ++row) {
                    run.copy(&band[(row * width + column) * valueSize], valueSize, row * valueSize);
                }
            }
            reordered.append(band);
            progress.advance(height * width);
        }
    }
    return reordered.finish();
}

Array openNpy(const Bytes& file, const ArrayHints& hints, const Job& job) {
    const Header header = parseHeader(*file);
    const std::size_t valueSize = valueSizeOf(*file, header, hints);
    const bool isText = stringSizeOf(header.type).has_value();
    const DType dtype = isText ? DType::UInt8 : typeOf(*file, header.type, hints);
    const std::optional<std::size_t> needed = checkedByteCount(header.shape, valueSize);
    Bytes data = withoutPrefix(file, header.dataOffset);
    if (isAmong(std::size_t{0}, header.shape)) {
        throw Error::in(file->name(),
                        msg("the array of shape {} is empty. Check that the run finished and wrote its results.",
                            formatShape(header.shape)));
    }
    if (!needed || *needed > data->size()) {
        throw Error::in(file->name(),
                        msg("it is truncated: its header describes {} values of shape {}, but only {} bytes follow. "
                            "Copy or write it again.",
                            isText ? header.type : dtypeName(dtype), formatShape(header.shape), data->size()));
    }
    if (data->slice(*needed, magic.size()) == magic) {
        throw Error::in(file->name(), msg("a second array starts at byte {}. This happens when np.save is called twice "
                                          "on one open file. Join the arrays with np.concatenate and save once.",
                                          header.dataOffset + *needed));
    }
    Array array;
    if (*needed < data->size()) {
        array.notes.push_back(msg("The {} bytes after the array are ignored.", data->size() - *needed));
    }
    if (header.fortranOrder && squeezed(header.shape).size() > 1) {
        data = toCOrder(data, squeezed(header.shape), valueSize, job);
    }
    if (isText) {
        return readNpyStrings(*data, header, valueSize);
    }
    array.stored = data;
    array.tensor = Tensor::fromBytes(header.shape, dtype, data,
                                     header.type.starts_with('>') ? std::endian::big : std::endian::little);
    return array;
}

/// Describes an array from the start of its file alone.
ArrayEntry describeNpy(const Bytes& head) {
    using Kind = ArrayEntry::Kind;
    try {
        const Header header = parseHeader(*head);
        if (stringSizeOf(header.type)) {
            return {.kind = Kind::Text, .shape = header.shape};
        }
        const bool isWhole = !isFloating(typeOf(*head, header.type, {.dtype = DType::BFloat16}));
        return {.kind = header.shape.empty() ? Kind::Scalar : Kind::Array, .shape = header.shape, .isWhole = isWhole};
    } catch (const Error&) {
        return {};  // Opening it repeats the error.
    }
}

/// A zip bomb is refused by its start, without being unpacked.
void requireOnlyAnArray(const ZipArchive& archive, const ZipArchive::Member& member, const std::string& name,
                        const ArrayHints& hints) {
    if (member.size <= mebibyte) {
        return;
    }
    const Bytes head = bytesInMemory(name, archive.peek(member, mebibyte));
    const Header header = parseHeader(*head);
    const std::optional<std::size_t> needed = checkedByteCount(header.shape, valueSizeOf(*head, header, hints));
    if (needed && *needed < member.size - mebibyte) {
        throw Error::in(name, msg("it unpacks to {}, but its array of shape {} takes only {}. Save it again with "
                                  "np.savez.",
                                  formatBytes(member.size), formatShape(header.shape), formatBytes(*needed)));
    }
}

bool isLoneTrue(const Bytes& head) {
    if (describeNpy(head).kind != ArrayEntry::Kind::Scalar) {
        return false;
    }
    const Header header = parseHeader(*head);
    return header.type == "|b1" && head->slice(header.dataOffset, 1) == "\x01";
}

}  // namespace

bool isNpy(const ByteSource& file) {
    return file.slice(0, magic.size()) == magic;
}

TensorFile readNpyFile(const Bytes& file) {
    return {
        .name = file->name(),
        .format = "npy",
        .entries = {{.open = [file](const ArrayHints& hints, const Job& job) { return openNpy(file, hints, job); }}}};
}

TensorFile readNpzFile(const Bytes& file) {
    const auto archive = std::make_shared<const ZipArchive>(file);
    TensorFile npz{.name = file->name(), .format = "npz"};
    for (const ZipArchive::Member& member : archive->members()) {
        if (!member.name.ends_with(".npy")) {
            continue;
        }
        if (member.name == "emulated.npy" && isLoneTrue(bytesInMemory(member.name, archive->peek(member, 4096)))) {
            npz.emulated = true;
            continue;
        }
        ArrayEntry& entry =
            npz.entries.emplace_back(describeNpy(bytesInMemory(member.name, archive->peek(member, 4096))));
        entry.key = displayable(member.name.substr(0, member.name.size() - 4));
        entry.depth = 1;
        entry.open = [archive, member, name = file->name()](const ArrayHints& hints, const Job& job) {
            requireOnlyAnArray(*archive, member, name + ":" + member.name, hints);
            return openNpy(archive->unpack(member, job), hints, job);
        };
    }
    if (npz.entries.empty() && !archive->members().empty()) {
        throw Error::in(file->name(),
                        msg("this zip archive contains no .npy array. Unpack it and open the files in it."));
    }
    return npz;
}

}  // namespace npuwb
