#include "core/porting/object_kind.h"

#include <map>

#include "core/base/strings.h"
#include "core/porting/script.h"

namespace npuwb {
namespace {

bool makesDataset(std::string_view name, std::string_view last) {
    if (isWithin(name, {"tf.data", "tf.contrib.data"})) {
        return last.ends_with("Dataset") || contains(name, "Dataset.") || last.ends_with("_dataset") ||
               last.ends_with("_from_datasets") || isAnyOf(last, {"load", "Counter"});
    }
    return name.starts_with("tf.keras.") && contains(last, "_dataset_from_");
}

bool makesKerasModel(std::string_view name, std::string_view last) {
    if (name.starts_with("tf.keras.applications.")) {
        return last.front() >= 'A' && last.front() <= 'Z';
    }
    if (name.starts_with("transformers.TF")) {
        return last == "from_pretrained" || last.starts_with("TF");
    }
    return name.starts_with("tf.keras.") &&
           (isAnyOf(last, {"Model", "Sequential", "load_model", "clone_model", "multi_gpu_model"}) ||
            last.starts_with("model_from_"));
}

}  // namespace

std::optional<std::size_t> estimatorConfigPosition(std::string_view name, bool isVersion2) {
    static const std::map<std::string_view, std::size_t> positions = {{"Estimator", 2},
                                                                      {"TPUEstimator", 2},
                                                                      {"BaselineClassifier", 5},
                                                                      {"BaselineEstimator", 3},
                                                                      {"BaselineRegressor", 4},
                                                                      {"BoostedTreesClassifier", 13},
                                                                      {"BoostedTreesEstimator", 12},
                                                                      {"BoostedTreesRegressor", 12},
                                                                      {"DNNClassifier", 10},
                                                                      {"DNNEstimator", 8},
                                                                      {"DNNRegressor", 9},
                                                                      {"DNNLinearCombinedClassifier", 12},
                                                                      {"DNNLinearCombinedEstimator", 10},
                                                                      {"DNNLinearCombinedRegressor", 11},
                                                                      {"LinearClassifier", 6},
                                                                      {"LinearEstimator", 4},
                                                                      {"LinearRegressor", 5}};
    const std::string_view last = name.substr(name.rfind('.') + 1);
    if (!isWithin(name, {"tf.estimator", "tf.contrib.tpu"}) || !positions.contains(last)) {
        return std::nullopt;
    }
    // TensorFlow 2 took `input_layer_partitioner` out of the DNN classes.
    return positions.at(last) - (isVersion2 && last.starts_with("DNN") ? 1 : 0);
}

ObjectKind kindMadeBy(std::string_view name) {
    const std::string_view last = name.substr(name.rfind('.') + 1);
    if (last.empty()) {
        return ObjectKind::Unknown;
    }
    if (makesDataset(name, last)) {
        return ObjectKind::Dataset;
    }
    if (makesKerasModel(name, last)) {
        return ObjectKind::KerasModel;
    }
    if (estimatorConfigPosition(name, false) ||
        isAnyOf(name, {"npu.NPUEstimator", "tf.keras.estimator.model_to_estimator", "npu.model_to_npu_estimator"})) {
        return ObjectKind::Estimator;
    }
    if (isAnyOf(name, {"tf.Session", "tf.InteractiveSession"})) {
        return ObjectKind::Session;
    }
    if (name == "tf.train.Supervisor") {
        return ObjectKind::Supervisor;
    }
    if (name == "multiprocessing.get_context") {
        return ObjectKind::ProcessContext;
    }
    const bool isStrategy = isWithin(name, {"tf.distribute", "tf.contrib.distribute", "npu"}) &&
                            (last.ends_with("Strategy") || last == "get_strategy");
    return isStrategy || last == "get_distribution_strategy" ? ObjectKind::Strategy : ObjectKind::Unknown;
}

bool keepsDataset(std::string_view method) {
    return isAnyOf(method, {"apply",        "batch",       "bucket_by_sequence_length",
                            "cache",        "concatenate", "enumerate",
                            "filter",       "flat_map",    "group_by_window",
                            "interleave",   "map",         "map_with_legacy_function",
                            "padded_batch", "prefetch",    "repeat",
                            "scan",         "shard",       "shuffle",
                            "skip",         "snapshot",    "take",
                            "take_while",   "unbatch",     "unique",
                            "window",       "with_options"});
}

}  // namespace npuwb
