#include "core/tensor/tensor_file.h"

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/io/gzip.h"
#include "core/io/text_decoding.h"
#include "core/io/zip_archive.h"
#include "core/tensor/json_reader.h"
#include "core/tensor/npy_reader.h"
#include "core/tensor/raw_reader.h"
#include "core/tensor/table_reader.h"

namespace npuwb {
namespace {

constexpr std::size_t headSize = 65536;

bool hasRawExtension(const ByteSource& file) {
    return isAnyOf(fileExtension(file.name()), {".bin", ".raw"});
}

TensorFile readText(const Bytes& text, const Job& job) {
    const std::string head = text->slice(0, headSize);
    const std::string_view start = trimmed(head);
    if (start.empty() && text->size() <= headSize) {
        throw Error::in(text->name(), msg("the file is empty. Check that the run finished and wrote its results."));
    }
    const bool claimsJson = isAnyOf(fileExtension(text->name()), {".json", ".jsonl"});
    if (start.starts_with('{') || start.starts_with('[') || start.starts_with("\"[") ||
        (claimsJson && !isPrintedArray(start))) {
        return readJsonFile(text, job);
    }
    if (isPrintedArray(start)) {
        return readPrintedArrayFile(text, job);
    }
    return readTableFile(text, job);
}

}  // namespace

std::optional<Message> describeForeignFile(const ByteSource& file) {
    const std::string head = file.slice(0, 16);
    const std::string extension = fileExtension(file.name());
    if (head.size() > 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5 && file.slice(file.size() - 1, 1) == ".") {
        return msg(
            "this is a Python pickle, which is never loaded because it can run code. Save the array with np.save.");
    }
    if (head.starts_with("\x89HDF")) {
        return msg("this is an HDF5 file. Save the array with np.save.");
    }
    if (head.starts_with("%PDF")) {
        return msg("this is a PDF document. Open the prediction files instead.");
    }
    if (head.starts_with("\x89PNG") || head.starts_with("\xFF\xD8\xFF")) {
        return msg("this is a picture. Save the model's output with np.save.");
    }
    if (head.starts_with("\177ELF")) {
        return msg("this is a program. Open the prediction files instead.");
    }
    if (head.starts_with("\xD0\xCF\x11\xE0") || (isZip(file) && isAnyOf(extension, {".xlsx", ".xlsm", ".ods"}))) {
        return msg("this is a spreadsheet workbook. Save the sheet as CSV.");
    }
    if (isZip(file) && isAnyOf(extension, {".pt", ".pth"})) {
        return msg(
            "this is a PyTorch pickle, which is never loaded because it can run code. Save tensor.numpy() with "
            "np.save.");
    }
    return std::nullopt;
}

TensorFile readTensorFile(const Bytes& file, const Job& job) {
    if (file->size() == 0) {
        throw Error::in(file->name(), msg("the file is empty. Check that the run finished and wrote its results."));
    }
    if (isNpy(*file)) {
        return readNpyFile(file);
    }
    // Any bytes can start a raw file, so only an unmistakable zip overrides its extension.
    if (hasRawExtension(*file) && !isZip(*file)) {
        return readRawFile(file);
    }
    if (const auto description = describeForeignFile(*file)) {
        throw Error::in(file->name(), *description);
    }
    if (isZip(*file)) {
        return readNpzFile(file);
    }

    const Bytes content = gunzipIfPacked(file, job);
    if (isNpy(*content)) {
        return readNpyFile(content);
    }
    if (const Bytes text = decodeText(content, job)) {
        return readText(text, job);
    }
    if (isAnyOf(fileExtension(file->name()), {".npy", ".npz", ".json", ".jsonl", ".csv"})) {
        throw Error::in(file->name(),
                        joinMessages({msg("it does not start as its extension promises, so it is damaged or misnamed. "
                                          "Write it again; if it holds raw values, name it .bin."),
                                      encodingAdvice()}));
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
    if (describeForeignFile(*file)) {
        return false;
    }
    if (isZip(*file) || isGzip(*file) ||
        isAnyOf(fileExtension(file->name()), {".json", ".jsonl", ".npy", ".npz", ".csv", ".tsv", ".txt", ".dat"})) {
        return true;
    }
    const std::string head = file->slice(0, 4096);
    const std::string_view start = trimmed(head);
    const auto numeric = std::ranges::count_if(head, [](char c) {
        return isDigit(c) || isBlank(c) || contains(".,;-+e", {&c, 1});
    });
    return start.starts_with('{') || start.starts_with('[') || isPrintedArray(start) ||
           static_cast<std::size_t>(numeric) * 10 > head.size() * 8;
}

}  // namespace npuwb
