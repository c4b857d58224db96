#include <fmt/core.h>

#include <set>

#include "core/adapter/option_literals.h"
#include "core/adapter/option_writers.h"
#include "core/adapter/run_config_arguments.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

std::string_view graphPackageName(const CodePlan& plan) {
    return plan.package == AdapterPackage::Bridge ? "npu_bridge" : "npu_device.compat.v1";
}

/// The non-empty parts, with a blank line between them.
std::string pythonParagraphs(std::vector<std::string> parts) {
    std::erase(parts, "");
    return join(parts, "\n");
}

std::string folderStatements(const CodePlan& plan) {
    std::string code;
    for (const std::string& folder : plan.folders) {
        code += fmt::format("os.makedirs({}, exist_ok=True)\n", readablePythonLiteral(folder));
    }
    return code;
}

/// The star import comes first, because it binds `tf` and `os` too.
std::string graphModeOpening(const CodePlan& plan, const std::string& imports) {
    const bool isDevice = plan.package == AdapterPackage::Device;
    const std::string preparation =
        (plan.hf32 ? fmt::format("os.environ[\"ENABLE_HF32_EXECUTION\"] = \"{}\"\n", *plan.hf32 ? 1 : 0) : "") +
        folderStatements(plan);
    return pythonParagraphs(
        {fmt::format("{}from {}.npu_init import *\n", isDevice ? "import npu_device\n" : "", graphPackageName(plan)),
         (preparation.empty() ? "" : "import os\n") + imports,
         preparation + (isDevice ? "npu_device.compat.enable_v1()\n" : "")});
}

/// One argument on each line. Also collects the classes that the arguments use.
std::string argumentLines(const std::vector<RunConfigArgument>& arguments, const std::string& indent,
                          std::set<std::string>& classes) {
    std::string code;
    for (const RunConfigArgument& argument : arguments) {
        if (argument.className.empty()) {
            code += fmt::format("{}{}={}{},\n", indent, argument.keyword, readablePythonLiteral(argument.value),
                                argument.literalSuffix());
        } else {
            classes.insert(argument.className);
            code += fmt::format("{0}{1}={2}(\n{3}{0}),\n", indent, argument.keyword, argument.className,
                                argumentLines(argument.inner, indent + "    ", classes));
        }
    }
    return code;
}

}  // namespace

std::string writeSessionCode(const CodePlan& plan) {
    std::string imports =
        plan.package == AdapterPackage::Device ? "import tensorflow.compat.v1 as tf\n" : "import tensorflow as tf\n";
    imports += "from tensorflow.core.protobuf.rewriter_config_pb2 import RewriterConfig\n";
    std::string config =
        "config = tf.ConfigProto(allow_soft_placement=True)\n"
        "custom_op = config.graph_options.rewrite_options.custom_optimizers.add()\n"
        "custom_op.name = \"NpuOptimizer\"\n";
    std::string loop;
    for (const auto& [option, value] : plan.options) {
        const std::string literal = readablePythonLiteral(value);
        config += fmt::format("custom_op.parameter_map[\"{}\"].{} = {}\n", option->key, option->field,
                              option->field == "s" ? fmt::format("tf.compat.as_bytes({})", literal) : literal);
        if (option->key == "iterations_per_loop" && literal != "1") {
            imports += fmt::format("from {}.estimator.npu import util\n", graphPackageName(plan));
            loop = fmt::format(
                "\ndef looped(train_op):\n"
                "    \"\"\"Run the result in place of train_op: each run takes {0} steps on the device.\"\"\"\n"
                "    return util.set_iteration_per_loop(sess, train_op, {0})\n",
                literal);
        }
    }
    config +=
        "config.graph_options.rewrite_options.remapping = RewriterConfig.OFF\n"
        "config.graph_options.rewrite_options.memory_optimization = RewriterConfig.OFF\n";
    return pythonParagraphs({graphModeOpening(plan, imports), config, "sess = tf.Session(config=config)\n", loop});
}

std::string writeRunConfigCode(const CodePlan& plan) {
    std::set<std::string> classes = {"NPURunConfig"};
    OptionValues values;
    for (const auto& [option, value] : plan.options) {
        values.emplace(option->key, value);
    }
    const std::string arguments = argumentLines(runConfigArguments(values), "    ", classes);
    const std::string imports = fmt::format(
        "from {0}.estimator.npu.npu_config import {1}\nfrom {0}.estimator.npu.npu_estimator import NPUEstimator\n",
        graphPackageName(plan), join({classes.begin(), classes.end()}, ", "));
    return pythonParagraphs(
        {graphModeOpening(plan, imports),
         fmt::format("run_config = NPURunConfig({}{})\n", arguments.empty() ? "" : "\n", arguments),
         "\ndef make_estimator(model_fn, model_dir=None, params=None):\n"
         "    \"\"\"Only NPUEstimator applies the options; a stock Estimator ignores them.\"\"\"\n"
         "    return NPUEstimator(model_fn=model_fn, model_dir=model_dir, config=run_config, params=params)\n"});
}

std::string writeGlobalCode(const CodePlan& plan) {
    std::string settings;
    for (const auto& [option, value] : plan.options) {
        settings += fmt::format("npu_device.global_options().{} = {}\n", option->global, readablePythonLiteral(value));
    }
    if (plan.hf32) {
        settings +=
            fmt::format("tf.config.experimental.enable_tensor_float_32_execution({})\n", pythonLiteral(*plan.hf32));
    }
    return pythonParagraphs({plan.folders.empty() ? "" : "import os\n",
                             plan.hf32 ? "import npu_device\nimport tensorflow as tf\n" : "import npu_device\n",
                             folderStatements(plan), settings + "npu_device.open().as_default()\n"});
}

}  // namespace npuwb
