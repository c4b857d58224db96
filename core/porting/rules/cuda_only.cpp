#include "core/porting/rules/cudnn.h"
#include "core/porting/rules/families.h"

// Saved models with CuDNN layers, and code that only CUDA can run.
namespace npuwb::rules {
namespace {

constexpr std::string_view cudnnLoadHelper = "without_cudnn";

/// Each takes `custom_objects` as its second argument.
bool isKerasModelLoader(const Reference& reference) {
    return isInKeras(reference.name) && reference.call() &&
           isAnyOf(reference.lastPart(), {"load_model", "model_from_json", "model_from_config", "model_from_yaml"});
}

/// The layers must come from the same Keras as the model.
std::string kerasPackageOf(const Script& script, const Reference& loader) {
    return loader.isUnder({"keras"})                                                      ? "keras"
           : contains(script.names().resolve(loader.node).value_or(""), ".python.keras.") ? "tensorflow.python.keras"
                                                                                          : "tensorflow.keras";
}

/// Keras finds a saved layer's class in `custom_objects` first, and converts cuDNN's weights by their shapes.
std::string cudnnLoadHelperCode(const std::string& name, const std::string& keras) {
    return "def " + name + "(custom_objects=None):\n" +
           "\t\"\"\"Make Keras load saved CuDNN layers as the equivalent standard layers.\"\"\"\n"
           "\tfrom functools import partial\n"
           "\tfrom " +
           keras +
           " import layers\n"
           "\tlstm = partial(layers.LSTM, " +
           cudnnArgumentsOf("LSTM") +
           ")\n"
           "\tgru = partial(layers.GRU, " +
           cudnnArgumentsOf("GRU") +
           ")\n"
           "\treturn dict(custom_objects or {}, CuDNNLSTM=lstm, CuDNNGRU=gru)\n";
}

bool mapsCudnnLayersByHand(const Script& script) {
    return std::ranges::any_of(script.module().all("string"), [](Node string) {
        return isAnyOf(string.role(), {"key", "subscript"}) &&
               isAnyOf(stringValue(string).value_or(""), {"CuDNNLSTM", "CuDNNGRU"});
    });
}

bool mayLoadCudnnModel(const RuleContext& context, const Call& call) {
    const CudnnUse& cudnn = context.settings.cudnn;
    const std::optional<Argument> path = call.find(0, "filepath");
    const std::string name = fileName(path ? stringValue(path->value).value_or("") : "");
    const bool isKnown = context.script.nameOf(call.callee()).ends_with(".load_model") && !name.empty() &&
                         !contains(name, "{") && !contains(name, "\\");
    return cudnn.isInCode || (isKnown ? cudnn.modelFiles.contains(name) : !cudnn.modelFiles.empty());
}

void loadAsStandardLayers(RuleContext& context, bool areSuspected) {
    const Script& script = context.script;
    for (const Reference& reference : script.references()) {
        if (!isKerasModelLoader(reference)) {
            continue;
        }
        const Call call(reference.call());
        const std::optional<Argument> objects = call.find(1, "custom_objects");
        if (mayLoadCudnnModel(context, call) != areSuspected || mapsCudnnLayersByHand(script) ||
            (objects && contains(objects->value.text(), cudnnLoadHelper)) ||
            (!objects && context.isBlockedByStar(call, "custom_objects"))) {
            continue;
        }
        FixBuilder& fix = context.fix(call.node(), msg("Load saved CuDNN layers as the equivalent standard layers"));
        const std::string keras = kerasPackageOf(script, reference);
        const std::string helper = fix.freshName(std::string(cudnnLoadHelper) +
                                                 (keras == "tensorflow.keras" ? "" : "_" + join(wordsOf(keras), "_")));
        fix.addHeader(HeaderLine::Stage::Helpers, cudnnLoadHelperCode(helper, keras));
        if (objects) {
            fix.wrap(objects->value, helper + "(");
        } else {
            fix.addArgument(call, "custom_objects=" + helper + "()");
        }
    }
}

void findCudnnCheckpoints(RuleContext& context) {
    if (!context.settings.cudnn.isInCode) {
        return;
    }
    const auto namesHdf5 = [](Node path) {
        return contains(path.text(), ".h5") || contains(path.text(), ".hdf5") || contains(path.text(), ".keras");
    };
    for (const std::string_view method : {"load_weights", "restore"}) {
        for (const Call& call : context.script.methodCalls(method)) {
            if (call.arguments().empty()) {
                continue;
            }
            const Node path = call.arguments().front().value;
            const std::optional<Argument> byName = call.find(1, "by_name");
            if (!namesHdf5(path) && std::ranges::none_of(context.tracer.originsOf(path), namesHdf5)) {
                context.report(call.node(), msg("{} may read a TensorFlow checkpoint", method));
            } else if (byName && !byName->value.is("false")) {
                context.report(call.node(), msg("Loading by name skips a layer whose name has changed"));
            }
        }
    }
}

bool isCudaOnly(std::string_view name) {
    return isWithin(name, {"tf.contrib.cudnn_rnn", "tf.contrib.nccl", "tf.contrib.tensorrt", "tf.experimental.tensorrt",
                           "tf.python.compiler.tensorrt", "tf.python.ops.nccl_ops", "tf.python.ops.gen_nccl_ops",
                           "tf.python.ops.gen_cudnn_rnn_ops", "numba.cuda"}) ||
           name.starts_with("tf.raw_ops.Cudnn") || name.starts_with("tf.raw_ops.Nccl");
}

void findCudaOnlyApis(RuleContext& context) {
    for (const Reference& reference : context.script.references()) {
        // These cells are plain TensorFlow, made to read cuDNN's checkpoints anywhere.
        if (isCudaOnly(reference.name) && !contains(reference.name, "CudnnCompatible")) {
            context.report(reference.node, Message::verbatim(reference.name));
        }
    }
}

void findCustomOperators(RuleContext& context) {
    for (const Reference& reference : context.script.references()) {
        const std::string_view call = reference.call().text();
        if (reference.isUnder({"tf"}) && isAnyOf(reference.lastPart(), {"load_op_library", "load_library"}) &&
            !contains(call, "tf_adapter") && !contains(call, "npu_")) {
            context.report(reference.node, Message::verbatim(reference.name));
        }
    }
}

}  // namespace

bool loadsKerasModels(const Script& script) {
    return std::ranges::any_of(script.references(), isKerasModelLoader);
}

std::vector<Rule> cudaOnlyRules() {
    const Message loadCaveat =
        msg("An optimizer's saved state does not fit the standard layers, so Keras warns and starts with a new one. "
            "A model without CuDNN layers loads as before.");
    return {
        {.id = "cudnn-model-load",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .reason = msg("Your code or a saved model has CuDNN layers. They run only on an NVIDIA GPU, so the fix makes "
                       "Keras load them as standard layers. Keras converts their weights."),
         .caveat = loadCaveat,
         .example = "layer = tf.keras.layers.CuDNNLSTM(64)\nmodel = tf.keras.models.load_model(path)\n",
         .check = [](RuleContext& context) { loadAsStandardLayers(context, true); }},
        {.id = "cudnn-any-model-load",
         .kind = RuleClass::Review,
         .isOnByDefault = false,
         .reason = msg("Switch this rule on if your saved models are outside the source folder and contain CuDNN "
                       "layers. It applies the fix of cudnn-model-load to every call that loads a Keras model."),
         .caveat = loadCaveat,
         .example = "model = tf.keras.models.load_model(path)\n",
         .check = [](RuleContext& context) { loadAsStandardLayers(context, false); }},
        {.id = "cudnn-model-file",
         .level = Level::Warning,
         .reason =
             msg("CuDNN layers run only on an NVIDIA GPU. The file can stay as it is, because cudnn-model-load changes "
                 "the calls in your code that load it. This finding is a warning if no call loads the file.")},
        {.id = "cudnn-weights-file",
         .reason = msg("load_weights converts these weights for the standard layers that cudnn-layer writes.")},
        {.id = "cudnn-savedmodel",
         .level = Level::Error,
         .reason = msg("CuDNN layers run only on an NVIDIA GPU, and Keras converts them only from HDF5. Save the model "
                       "as .h5 with the original code, and load that file.")},
        {.id = "cudnn-checkpoint",
         .level = Level::Error,
         .reason = msg(
             "Your code has CuDNN layers. The standard layers that replace them may not get their weights here, and no "
             "error is shown. Save the weights as .h5 with the original code, and load that file without by_name."),
         .example = "model = tf.keras.Sequential([tf.keras.layers.CuDNNLSTM(64)])\nmodel.load_weights(\"ckpt-10\")\n",
         .check = findCudnnCheckpoints},
        {.id = "model-not-read",
         .level = Level::Warning,
         .reason = msg("The file could not be checked for CUDA code or CuDNN layers.")},
        {.id = "cuda-only-api",
         .level = Level::Error,
         .reason = msg("This runs only on an NVIDIA GPU. Replace it with standard TensorFlow. For an RNN, use Keras's "
                       "LSTM or GRU with recurrent_activation=\"sigmoid\". For a GRU, also set reset_after=True."),
         .example = "rnn = tf.contrib.cudnn_rnn.CudnnLSTM(2, 64)\n",
         .check = findCudaOnlyApis},
        {.id = "custom-operator",
         .level = Level::Error,
         .reason = msg("The NPU has no kernel for a custom operator. A CUDA kernel cannot run, and a CPU kernel runs "
                       "on the host. Use standard TensorFlow operators, or write the operator for CANN."),
         .example = "module = tf.load_op_library(\"fused_bias_act.so\")\n",
         .check = findCustomOperators},
        {.id = "cuda-source",
         .level = Level::Error,
         .reason = msg("CUDA code cannot run on the NPU, and is copied as it is. Use standard TensorFlow operators, or "
                       "write the operator for CANN. This is a warning if the file does not use TensorFlow.")},
    };
}

}  // namespace npuwb::rules
