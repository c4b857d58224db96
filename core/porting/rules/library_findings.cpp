#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

void reportImports(RuleContext& context, Names packages) {
    for (const Import& entry : context.script.names().imports()) {
        const std::string package = entry.path.substr(0, entry.path.find('.'));
        if (isAnyOf(package, packages) && !context.settings.ownModules.contains(package)) {
            context.report(entry.statement, msg("{} is imported", package));
        }
    }
}

void findUnusualImports(RuleContext& context) {
    for (const Import& entry : context.script.names().imports()) {
        const bool isTensorFlow = isAnyOf(entry.path, {"tensorflow", "tensorflow.compat.v1", "tensorflow.compat.v2"});
        const bool isHorovod = isAnyOf(entry.path, {"horovod.tensorflow", "horovod.tensorflow.keras", "horovod.keras"});
        if (entry.name.empty() && isWithin(entry.path, {"tensorflow", "horovod"})) {
            context.report(
                entry.statement,
                msg("From the star import of {}, only Keras models, optimizers and a few layers are recognised",
                    entry.path));
        } else if ((isTensorFlow && entry.name != "tf") || (isHorovod && entry.name != "hvd")) {
            context.report(entry.statement, msg("{} is imported as {}", entry.path, entry.name));
        }
    }
}

void findForks(RuleContext& context) {
    const Script& script = context.script;
    const auto avoidsFork = [](const Call& call) {
        return !call.arguments().empty() && stringValue(call.arguments().front().value) != "fork";
    };
    if (std::ranges::any_of(script.callsTo({"multiprocessing.set_start_method"}), avoidsFork)) {
        return;
    }
    for (const Call& call : script.callsTo({"multiprocessing.Process", "multiprocessing.Pool",
                                            "multiprocessing.pool.Pool", "concurrent.futures.ProcessPoolExecutor"})) {
        if (!call.find(Call::keywordOnly, "mp_context")) {
            context.report(call.node(), Message::verbatim(script.nameOf(call.callee())));
        }
    }
}

void findPython2(RuleContext& context) {
    const Node module = context.script.module();
    const bool printIsFunction = std::ranges::any_of(module.all("future_import_statement"), [](Node statement) {
        return contains(statement.text(), "print_function");
    });
    std::vector<Node> found(module.all("exec_statement").begin(), module.all("exec_statement").end());
    std::ranges::copy_if(module.all("print_statement"), std::back_inserter(found), [&](Node statement) {
        return !printIsFunction && !statement.firstChild().isAnyOf({"parenthesized_expression", "tuple"});
    });
    std::ranges::copy_if(module.all("except_clause"), std::back_inserter(found), [](Node clause) {
        const std::vector<Node> parts = clause.children();
        return parts.size() == 3 && contains(clause.text().substr(parts[0].range().end - clause.range().begin,
                                                                  parts[1].range().begin - parts[0].range().end),
                                             ",");
    });
    if (!found.empty()) {
        context.report(
            std::ranges::min(found, {}, &Node::index),
            plural(found.size(), "{} statement is Python 2", "{} statements are Python 2, from here on", found.size()));
    }
}

}  // namespace

std::vector<Rule> libraryFindings() {
    return {
        {.id = "third-party-gpu-api",
         .level = Level::Error,
         .reason = msg("Only TensorFlow's own APIs are ported, and this library needs an NVIDIA GPU. Replace it with "
                       "NumPy or TensorFlow."),
         .example = "import cupy\n",
         .check =
             [](RuleContext& context) {
                 reportImports(context, {"cupy", "cupyx", "pynvml", "pycuda", "tensorrt", "cudf", "cuml", "nvidia",
                                         "skcuda", "nvidia_smi"});
             }},
        {.id = "native-keras",
         .level = Level::Error,
         .reason =
             msg("The adapter does not support the stand-alone Keras package. Switch to tf.keras, and port again."),
         .example = "from keras import layers\n",
         .check = [](RuleContext& context) { reportImports(context, {"keras"}); }},
        {.id = "import-style",
         .reason = msg("NPU Workbench follows aliases, but the vendor's own report misses them. Replace a star import "
                       "of TensorFlow with an import of each name."),
         .example = "from tensorflow.keras.layers import *\n",
         .check = findUnusualImports},
        {.id = "multiprocessing-fork",
         .level = Level::Warning,
         .reason = msg("Forking a process that uses the NPU can deadlock. Call "
                       "multiprocessing.set_start_method(\"forkserver\") first."),
         .example = "import multiprocessing\n\npool = multiprocessing.Pool(4)\n",
         .check = findForks},
        {.id = "python2-syntax",
         .level = Level::Error,
         .reason =
             msg("The file is still ported, but the adapter needs Python 3. Convert the file, for example with 2to3."),
         .example = "print \"loss\", loss\n",
         .check = findPython2},
    };
}

}  // namespace npuwb::rules
