#include "core/porting/cuda_files.h"

#include <re2/re2.h>

#include <map>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/porting/project_tree.h"
#include "core/porting/rules/cudnn.h"
#include "core/tensor/hdf5_reader.h"

namespace npuwb {
namespace {

enum class CudaFileKind { None, Source, Hdf5, KerasJson, SavedModel };

CudaFileKind cudaFileKindOf(const TreeEntry& entry) {
    constexpr std::uint64_t largestText = 64 * mebibyte;
    const std::string ending = fileExtension(entry.path);
    if (entry.kind == TreeEntry::Kind::Folder) {
        return CudaFileKind::None;
    }
    if (isAnyOf(ending, {".h5", ".hdf5", ".hdf", ".hd5", ".keras", ".model"})) {
        return CudaFileKind::Hdf5;
    }
    if (entry.kind == TreeEntry::Kind::Link || entry.size > largestText) {
        return CudaFileKind::None;
    }
    return ending == ".cu" || entry.path.ends_with(".cu.cc")                        ? CudaFileKind::Source
           : ending == ".json"                                                      ? CudaFileKind::KerasJson
           : isAnyOf(fileName(entry.path), {"keras_metadata.pb", "saved_model.pb"}) ? CudaFileKind::SavedModel
                                                                                    : CudaFileKind::None;
}

/// The names of the CuDNN layers in a Keras model's configuration, at any depth.
std::string cudnnLayersIn(const std::string& configuration) {
    static const RE2::Options bytes(RE2::Latin1);
    std::vector<std::string> names;
    for (const char* name : {"CuDNNGRU", "CuDNNLSTM"}) {
        if (contains(configuration, name) &&
            RE2::PartialMatch(configuration, RE2(std::string(R"("class_name"\s*:\s*")") + name + '"', bytes))) {
            names.emplace_back(name);
        }
    }
    return join(names, ", ");
}

/// cuDNN keeps two biases for each gate, in one row.
bool holdsCudnnWeights(const Bytes& file) {
    const TensorFile weights = readHdf5File(file, true);
    std::map<std::string, Shape> biases;
    for (const ArrayEntry& entry : weights.entries) {
        if (entry.key.ends_with(".bias:0")) {
            biases[entry.scope] = entry.shape;
        }
    }
    return std::ranges::any_of(weights.entries, [&](const ArrayEntry& entry) {
        return entry.key.ends_with(".recurrent_kernel:0") && entry.shape.size() == 2 &&
               biases[entry.scope] == Shape{2 * entry.shape[1]};
    });
}

std::optional<Finding> inspectCudaFile(const std::string& folder, const std::string& path, CudaFileKind kind) {
    const Bytes file = openFile(folder + "/" + path);
    const auto whole = [&] { return file->slice(0, file->size()); };
    if (kind == CudaFileKind::Source) {
        const bool isOperator = contains(whole(), "tensorflow/");
        Finding finding =
            makeFinding("cuda-source", path, 0,
                        isOperator ? msg("This is a TensorFlow operator in CUDA") : msg("This is CUDA code"));
        finding.level = isOperator ? Level::Error : Level::Warning;
        return finding;
    }
    // Keras starts with these keys, so other JSON is not read to its end.
    const std::string head = file->slice(0, std::min<std::uint64_t>(file->size(), 256));
    const bool isKerasJson = contains(head, "\"class_name\"") || contains(head, "\"keras_version\"");
    if ((kind == CudaFileKind::Hdf5 && !isHdf5(*file)) || (kind == CudaFileKind::KerasJson && !isKerasJson)) {
        return std::nullopt;
    }
    const std::string layers = cudnnLayersIn(kind == CudaFileKind::Hdf5 ? readHdf5Text(file, "model_config") : whole());
    if (!layers.empty()) {
        return makeFinding(kind == CudaFileKind::SavedModel ? "cudnn-savedmodel" : "cudnn-model-file", path, 0,
                           msg("This model contains {}", layers));
    }
    if (kind == CudaFileKind::Hdf5 && !readHdf5Text(file, "layer_names").empty() && holdsCudnnWeights(file)) {
        return makeFinding("cudnn-weights-file", path, 0, msg("These are the weights of a model with CuDNN layers"));
    }
    return std::nullopt;
}

}  // namespace

std::vector<Finding> findCudaFiles(const PortResult& result, const ParsedFiles& files, ProjectSettings& settings,
                                   const Job& job) {
    if (settings.lintOnly) {
        return {};
    }
    std::vector<std::optional<Finding>> found(result.tree.size());
    parallelFor(found.size(), [&](std::size_t index) {
        job.throwIfCancelled();
        const TreeEntry& entry = result.tree[index];
        const CudaFileKind kind = cudaFileKindOf(entry);
        try {
            if (kind != CudaFileKind::None && stampOf(result.request.input + "/" + entry.path).size > 0 &&
                !isFolder(result.request.input + "/" + entry.path)) {
                found[index] = inspectCudaFile(result.request.input, entry.path, kind);
            }
        } catch (const Error& error) {
            found[index] = makeFinding("model-not-read", entry.path, 0, error.message());
        }
    });
    const auto anyScript = [&](bool (*test)(const Script&)) {
        return std::ranges::any_of(files, [&](const auto& parsed) { return parsed->script && test(*parsed->script); });
    };
    settings.cudnn.isInCode = anyScript(rules::usesCudnnLayers);
    const bool isLoaded = settings.isOn("cudnn-model-load") && anyScript(rules::loadsKerasModels);
    std::vector<Finding> findings;
    for (std::optional<Finding>& finding : found) {
        if (finding && finding->rule == "cudnn-model-file") {
            settings.cudnn.modelFiles.insert(fileName(finding->file));
            finding->level = isLoaded ? Level::Info : finding->level;
        }
        if (finding) {
            findings.push_back(std::move(*finding));
        }
    }
    return findings;
}

}  // namespace npuwb
