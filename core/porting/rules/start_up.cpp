#include <fmt/core.h>

#include <utility>

#include "core/adapter/option_catalogue.h"
#include "core/porting/header_place.h"
#include "core/porting/rules/adapter_options.h"
#include "core/porting/rules/families.h"
#include "core/porting/rules/npu_config.h"

namespace npuwb::rules {
namespace {

using Stage = HeaderLine::Stage;

void importAdapter(RuleContext& context) {
    if (context.isEntry() && context.isGraphTarget() && !findAdapterStart(context)) {
        proposeAdapterImport(context);
    }
}

void openDevice(RuleContext& context) {
    if (!context.isEntry() || findAdapterStart(context) || findImportThatOpens(context)) {
        return;
    }
    FixBuilder& fix =
        context.fixAs("device-open", headerPlace(context), msg("Open the NPU and make it the default device"));
    fix.addHeader(Stage::Start, fix.adapterName("open") + "().as_default()");
}

/// Reports code that cannot be put in the right order with the start-up code.
void checkStartOrder(RuleContext& context) {
    if (!context.isEntry() || findAdapterStart(context) || findImportThatOpens(context)) {
        return;
    }
    const ProjectIndex& index = *context.settings.index;
    for (const Import& entry : context.script.names().imports()) {
        const Traits traits = context.settings.reach->ofImport(entry);
        const auto setsAdapterVariable = [&](std::size_t file) {
            const std::string& text = index.files()[file].source->text();
            return contains(text, "ASCEND_") || contains(text, "NPU_") || contains(text, "RANK_");
        };
        if (traits.hasAny(Traits::SetsEnvironment) && traits.hasAny(Traits::Computes) &&
            std::ranges::any_of(index.filesLoadedBy(context.fileNumber(), entry.path), setsAdapterVariable)) {
            context.report(entry.statement, msg("This module sets the adapter's variables and also uses TensorFlow, "
                                                "but the adapter must start between these two steps"));
        }
    }
    // With `python -m package`, the package's own code runs first.
    const Import package{.item = context.script.module(), .path = "."};
    if (fileName(context.path()) == "__main__.py" &&
        context.settings.reach->ofImport(package).hasAny(Traits::RunsModel)) {
        context.report(context.script.module(),
                       msg("The package's __init__.py builds a model before this script can start the adapter"));
    }
}

/// The value that the file itself gives the HF32 switch, which distinguishes the two float32 modes.
std::optional<bool> ownHf32Of(const RuleContext& context) {
    std::optional<bool> isOn;
    for (const Call& call : context.script.callsTo({"tf.config.experimental.enable_tensor_float_32_execution"})) {
        isOn = !context.isGraphTarget() ? std::optional(!contains(call.list().text(), "False")) : std::nullopt;
    }
    for (const Node assignment : context.script.module().all("assignment")) {
        if (context.isGraphTarget() && contains(assignment.firstChild().text(), "ENABLE_HF32_EXECUTION")) {
            isOn = stringValue(assignment.field("right")) == "1";
        }
    }
    return isOn;
}

void selectMode(RuleContext& context) {
    const PrecisionMode* mode = context.settings.mode;
    if (mode == nullptr) {
        return;
    }
    const Node own = findOwnPrecisionSetting(context);
    // In TensorFlow 2 the switch is on by default, and the porter rewrites it unless the file has a mode of its own.
    const std::optional<bool> hf32 = context.isGraphTarget() ? ownHf32Of(context)
                                     : own                   ? std::optional(ownHf32Of(context).value_or(true))
                                                             : std::nullopt;
    if (mode->hf32 && hf32 && hf32 != mode->hf32) {
        return context.reportAs("precision-mode-manual", own ? own : context.script.module(),
                                msg("The script sets a precision mode of its own, so {} was not written", mode->name));
    }
    if (own) {
        const bool isSame = std::ranges::any_of(statementOf(own).all("string"), [&](Node string) {
            const std::string value = stringValue(string).value_or("");
            return value == mode->value || findPrecisionMode(value) == mode;
        });
        if (!isSame) {
            context.reportAs("precision-mode-manual", own,
                             msg("The script sets a precision mode of its own, so {} was not written", mode->name));
        }
        return;
    }
    const Message change = msg("Select the precision mode {}", mode->name);
    if (context.isGraphTarget()) {
        // With options, one fix writes all the keywords.
        if (chosenOptions(context.settings).empty()) {
            setRunConfigSettings(context);
        }
        if (context.isEntry() && mode->hf32 && !contains(context.source().text(), "ENABLE_HF32_EXECUTION")) {
            FixBuilder& fix = context.fixAs("precision-mode", headerPlace(context), change);
            fix.addHeader(Stage::Options, fmt::format(R"({}.environ["ENABLE_HF32_EXECUTION"] = "{:d})"
                                                      "\"",
                                                      fix.standardModule("os"), *mode->hf32));
        }
        return;
    }
    const Node opening = statementOf(findAdapterStart(context));
    if (!opening && (!context.isEntry() || findImportThatOpens(context))) {
        return;
    }
    FixBuilder& fix = context.fixAs("precision-mode", opening ? opening.range() : headerPlace(context), change);
    std::vector<std::string> lines = {
        fmt::format(R"({}().{} = "{}")", fix.adapterName("global_options"), mode->option, mode->value)};
    if (mode->hf32) {
        lines.push_back(fmt::format("{}.config.experimental.enable_tensor_float_32_execution({})",
                                    fix.standardModule("tensorflow"), *mode->hf32 ? "True" : "False"));
    }
    insertBeforeOpening(context, fix, lines);
}

void noteAdapterStart(RuleContext& context) {
    if (const Node start = findAdapterStart(context)) {
        context.report(start, msg("The adapter is already started here"));
    } else if (const Node import = context.isEntry() ? findImportThatOpens(context) : Node()) {
        context.report(import, msg("This module opens the device. Make sure that it opens the device before the first "
                                   "TensorFlow operation"));
    }
}

void checkModeValue(RuleContext& context, std::string_view key, Node value) {
    if (!isAnyOf(key, {"precision_mode", "precision_mode_v2"})) {
        return;
    }
    // As in tf.compat.as_bytes("x") and "x".encode().
    if (value.is("call")) {
        value = Call(value).arguments().empty() || stringValue(Call(value).receiver())
                    ? Call(value).receiver()
                    : Call(value).arguments().front().value;
    }
    if (const auto text = stringValue(value);
        text && value.all("interpolation").empty() && !isAmong(*text, optionValues(key))) {
        context.report(value, msg("{} is not a value of {}. The values are: {}", inQuotes(*text), key,
                                  join(optionValues(key), ", ")));
    }
}

void checkModeValues(RuleContext& context) {
    if (!contains(context.source().text(), "precision_mode")) {
        return;
    }
    for (const Node assignment : context.script.module().all("assignment")) {
        const Node owner = assignment.firstChild().field("object");
        if (owner.is("subscript")) {
            checkModeValue(context, stringValue(owner.field("subscript")).value_or(""), assignment.field("right"));
        } else if (owner && comesFromCallOf(context, owner, {"npu.global_options"})) {
            checkModeValue(context, assignment.firstChild().field("attribute").text(), assignment.field("right"));
        }
    }
    for (const Call& call : context.script.callsTo({"npu.NPURunConfig"})) {
        for (const Argument& argument : call.arguments()) {
            checkModeValue(context, argument.keyword, argument.value);
        }
    }
}

}  // namespace

std::vector<Rule> startUpRules() {
    const std::string entry = "import tensorflow as tf\n\nif __name__ == \"__main__\":\n    print(tf.nn.relu(x))\n";
    return {
        {.id = "npu-import",
         .kind = RuleClass::Safe,
         .targets = {Target::Tf1, Target::Tf2},
         .reason = msg("Importing the adapter loads its plug-in and helper functions. With npu_bridge, every session "
                       "of the process then runs on the NPU, so use the original script for the CPU reference."),
         .example = entry,
         .check = importAdapter},
        {.id = "compat-enable",
         .kind = RuleClass::Safe,
         .targets = {Target::CompatV1},
         .reason = msg("enable_v1() turns TensorFlow 2's behaviour off and loads the graph adapter. It must run before "
                       "any graph or session is made, and no eager code can follow it."),
         .example = entry,
         .check = importAdapter},
        {.id = "device-open",
         .kind = RuleClass::Safe,
         .targets = tf2,
         .reason = msg("Nothing runs on the NPU until it is opened as the default device. open() reads the global "
                       "options, so set them above open()."),
         .caveat = msg("In TensorFlow 2.6.2 and later, opening the device also replaces tf.nn.dropout with the NPU's "
                       "version inside graphs."),
         .example = entry,
         .check = openDevice},
        {.id = "precision-mode",
         .kind = RuleClass::Safe,
         .targets = {Target::Tf2, Target::Tf1, Target::CompatV1},
         .reason = msg("Writes the adapter settings for the precision mode that you chose. In graph mode, they go into "
                       "the config of every session and Estimator."),
         .caveat = msg("The mode decides how the NPU rounds. Compare the predictions with the CPU's."),
         .example = entry,
         .exampleSetsPrecision = true,
         .check = selectMode},
        {.id = "precision-mode-manual",
         .level = Level::Error,
         .reason =
             msg("Change the script's own setting by hand. precision_mode and precision_mode_v2 must not both be set."),
         .example = "custom_op.parameter_map[\"precision_mode\"].s = b\"force_fp16\"\n",
         .exampleSetsPrecision = true},
        {.id = "start-too-late",
         .level = Level::Error,
         .reason = msg("The adapter must start after its variables are set, and before TensorFlow is used. Split the "
                       "module so that the start-up code can go between the two parts."),
         .check = checkStartOrder},
        {.id = "already-ported",
         .reason = msg("The adapter's start-up code is present, so it was not added again."),
         .example = "from npu_bridge.npu_init import *\n",
         .check = noteAdapterStart},
        {.id = "invalid-precision-mode",
         .level = Level::Error,
         .reason = msg("The adapter does not allow this value. Some guides mention allow_fp32 and allow_hf32. Both "
                       "mean precision_mode_v2 = \"origin\": allow_fp32 with HF32 off, and allow_hf32 with HF32 on."),
         .example = "import npu_device\n\nnpu_device.global_options().precision_mode = \"allow_fp32\"\n",
         .check = checkModeValues},
    };
}

}  // namespace npuwb::rules
