#include "core/accuracy/input.h"

#include "core/accuracy/folder_pairs.h"
#include "core/base/error.h"
#include "core/io/sha256.h"

namespace npuwb {

bool Input::isUnchanged() const {
    return std::ranges::equal(files, stamps, {}, stampOf) && (!isFolder() || listPredictionFiles(path) == files);
}

void Input::requireUnchanged() const {
    if (!isUnchanged()) {
        throw Error::in(path, msg("it changed after it was opened. Wait until it is written, then compare again."));
    }
}

InputPointer openInput(const std::string& path, const Job& job) {
    const bool folder = isFolder(path);
    Input input{.path = path, .files = folder ? listPredictionFiles(path) : std::vector{path}};
    for (const std::string& file : input.files) {
        input.stamps.push_back(stampOf(file));
        input.bytes += input.stamps.back().size;
    }
    if (!folder) {
        const Bytes bytes = openFile(path);
        input.bytes = bytes->size();
        input.content = readTensorFile(bytes, job);
    }
    return std::make_shared<const Input>(std::move(input));
}

std::string sha256(const Input& input, const Job& job) {
    std::vector<std::string> digests(input.files.size());
    parallelFor(digests.size(), [&](std::size_t i) {
        digests[i] = sha256(*openFile(input.files[i]), input.isFolder() ? job.silent() : job);
    });
    input.requireUnchanged();
    if (!input.isFolder()) {
        return digests.front();
    }
    std::string listing;
    for (std::size_t i = 0; i < digests.size(); ++i) {
        listing += digests[i] + "  " + fileName(input.files[i]) + "\n";
    }
    return sha256(*bytesInMemory(input.path, listing));
}

}  // namespace npuwb
