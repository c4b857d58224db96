#include <fmt/core.h>

#include "core/porting/header_place.h"
#include "core/porting/keep_install.h"
#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

/// The module is at the top of the ported folder. Python searches there only for a script that is in that folder and
/// runs as a file.
std::string keepModuleSearchLine(const RuleContext& context, FixBuilder& fix) {
    const auto depth = static_cast<std::size_t>(std::ranges::count(context.path(), '/'));
    const bool isNotebook = context.source().notebook() != nullptr;
    if (depth == 0 && (isNotebook || !context.settings.isPackage)) {
        return {};
    }
    const std::string sys = fix.standardModule("sys");
    const std::string pathlib = fix.standardModule("pathlib");
    // A notebook has no __file__, and runs in its own folder.
    return isNotebook
               ? fmt::format("{}.path.append(str({}.Path.cwd().parents[{}]))\n", sys, pathlib, depth - 1)
               : fmt::format("{}.path.append(str({}.Path(__file__).resolve().parents[{}]))\n", sys, pathlib, depth);
}

void installKeepModule(RuleContext& context) {
    if (!context.settings.keepsOperators || !context.isEntry() || installsKeepModule(context)) {
        return;
    }
    FixBuilder& fix = context.fixAs("keep-dtype", headerPlace(context),
                                    context.script.callsTo({"npu_keep_dtype.install"}).empty()
                                        ? msg("Keep the tuned operators in float32")
                                        : msg("Call npu_keep_dtype.install() here. The script's own call may not run, "
                                              "or it runs after the first graph is built"));
    fix.addHeader(HeaderLine::Stage::Options,
                  keepModuleSearchLine(context, fix) + "import npu_keep_dtype\nnpu_keep_dtype.install()");
}

}  // namespace

std::vector<Rule> keepDtypeRules() {
    return {
        {.id = "keep-dtype",
         .kind = RuleClass::Safe,
         .level = Level::Error,
         .reason = msg(
             "The operators that npuwb tune chose stay in float32 only if their nodes are marked. Each entry script "
             "installs npu_keep_dtype.py, which marks the operators that are listed in npu_keep_dtype.json."),
         .caveat = msg("Operators are found by name. If a name matches no node, it is printed when the script ends."),
         .example = "import tensorflow as tf\n\nif __name__ == \"__main__\":\n    print(tf.nn.relu(x))\n",
         .exampleKept = {"Relu"},
         .check = installKeepModule},
        {.id = "keep-dtype-list",
         .kind = RuleClass::Safe,
         .level = Level::Error,
         .reason = msg("Code that was ported with other tuned settings gets the new list of operators.")},
        {.id = "keep-dtype-names",
         .level = Level::Warning,
         .reason = msg("TensorFlow numbers layers and nodes in the order in which code makes them. A name from another "
                       "graph may mark the wrong node, with no error.")},
        {.id = "keep-dtype-manual",
         .level = Level::Error,
         .reason = msg("Rename your own file, or choose the entry script. Then port again. C++ code can instead load "
                       "the marked graph from the folder of the tune run.")},
    };
}

}  // namespace npuwb::rules
