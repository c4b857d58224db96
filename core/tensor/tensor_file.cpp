#include "core/tensor/tensor_file.h"

#include <numeric>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/io/gzip.h"
#include "core/io/text_decoding.h"
#include "core/io/zip_archive.h"
#include "core/tensor/foreign_formats.h"
#include "core/tensor/hdf5_reader.h"
#include "core/tensor/json_reader.h"
#include "core/tensor/npy_reader.h"
#include "core/tensor/printed_values.h"
#include "core/tensor/raw_reader.h"
#include "core/tensor/safetensors_reader.h"
#include "core/tensor/table_reader.h"

namespace npuwb {
namespace {

constexpr std::size_t headSize = 65536;

bool hasRawExtension(const ByteSource& file) {
    return isAnyOf(fileExtension(file.name()), {".bin", ".raw"});
}

Message misnamed() {
    return msg(
        "its content does not match its extension, so it is damaged or has the wrong name. Write it again. If it "
        "contains raw values, change its extension to .bin.");
}

TensorFile readText(const Bytes& text, const Job& job) {
    const std::string head = text->slice(0, headSize);
    const std::string_view start = trimmed(head);
    if (start.empty() && text->size() <= headSize) {
        throw emptyFile(text->name());
    }
    if (isPrintedValue(start) && (!start.starts_with('[') || holdsPrintWrapper(start))) {
        return readPrintedArrayFile(text, job);
    }
    const bool claimsJson = isAnyOf(fileExtension(text->name()), {".json", ".jsonl"});
    if (start.starts_with('{') || start.starts_with('[') || start.starts_with("\"[") || claimsJson) {
        return readJsonFile(text, job);
    }
    return readTableFile(text, job);
}

}  // namespace

Array textArray(Shape shape, std::vector<std::string> texts) {
    const auto countUp = [](std::size_t first, std::span<double> out) {
        std::iota(out.begin(), out.end(), static_cast<double>(first));
    };
    return {.tensor = Tensor(std::move(shape), DType::Int64, countUp), .texts = shareTexts(std::move(texts))};
}

ArrayEntry entryOf(std::string key, Array array) {
    using Kind = ArrayEntry::Kind;
    const Shape shape = array.tensor.shape();
    return {.key = std::move(key),
            .depth = 1,
            .kind = array.texts     ? Kind::Text
                    : shape.empty() ? Kind::Scalar
                                    : Kind::Array,
            .shape = shape,
            .isWhole = !array.texts && !isFloating(array.tensor.dtype()),
            .open = [array = std::move(array)](const ArrayHints&, const Job&) { return array; }};
}

Error emptyFile(std::string_view name) {
    return Error::in(name, msg("it is empty: there are no values. Check that the run finished and wrote its results."));
}

TensorFile readTensorFile(const Bytes& file, const Job& job) {
    if (file->size() == 0) {
        throw emptyFile(file->name());
    }
    // Any bytes can start a raw file, so only an unmistakable signature overrides its extension.
    const Bytes content = hasRawExtension(*file) ? file : gunzipIfPacked(file, job);
    if (isNpy(*content)) {
        return readNpyFile(content);
    }
    if (const auto description = describeForeignFile(content)) {
        throw Error::in(file->name(), *description);
    }
    if (isHdf5(*content)) {
        return readHdf5File(content, content == file);
    }
    if (isSafetensors(*content)) {
        return readSafetensorsFile(content);
    }
    if (isZip(*content)) {
        std::vector<Sheet> sheets = readSheets(content);
        return sheets.empty() ? readNpzFile(content) : readSheetTables(file->name(), std::move(sheets), job);
    }
    if (hasRawExtension(*file)) {
        return readRawFile(file);
    }
    if (isAnyOf(fileExtension(file->name()), {".h5", ".hdf5", ".safetensors", ".xlsx"})) {
        throw Error::in(file->name(), misnamed());
    }
    if (const Bytes text = decodeText(content, job)) {
        return readText(text, job);
    }
    if (isAnyOf(fileExtension(file->name()), {".npy", ".npz", ".json", ".jsonl", ".csv"})) {
        throw Error::in(file->name(), joinMessages({misnamed(), encodingAdvice()}));
    }
    if (fileExtension(file->name()) == ".txt") {
        throw Error::in(
            file->name(),
            joinMessages({msg("this is not text. msame writes 8-bit outputs as characters: run it with --outfmt BIN."),
                          encodingAdvice()}));
    }
    return readRawFile(content);
}

bool looksLikeTensorFile(const Bytes& file) {
    if (isNpy(*file) || hasRawExtension(*file)) {
        return true;
    }
    if (describeForeignFile(file)) {
        return false;
    }
    if (isZip(*file) || isGzip(*file) || isHdf5(*file) || isSafetensors(*file) ||
        isAnyOf(fileExtension(file->name()), {".json", ".jsonl", ".npy", ".npz", ".csv", ".tsv", ".txt", ".dat"})) {
        return true;
    }
    const std::string head = file->slice(0, 4096);
    const std::string_view start = trimmed(head);
    const auto numeric = std::ranges::count_if(head, [](char c) {
        return isDigit(c) || isBlank(c) || contains(".,;-+e", {&c, 1});
    });
    return start.starts_with('{') || start.starts_with('[') || isPrintedValue(start) ||
           static_cast<std::size_t>(numeric) * 10 > head.size() * 8;
}

}  // namespace npuwb
