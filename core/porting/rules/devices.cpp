#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

/// The literal text of a string, however it is formatted or joined.
std::optional<std::string> literalTextOf(Node expression) {
    expression = withoutParentheses(expression);
    while (expression.is("binary_operator") ||
           (expression.is("call") && expression.firstChild().field("attribute").text() == "format")) {
        expression = withoutParentheses(expression.is("call") ? Call(expression).receiver() : expression.firstChild());
    }
    if (!stringValue(expression)) {
        return std::nullopt;
    }
    std::string text;
    for (const Node content : expression.all("string_content")) {
        text += content.enclosing({"interpolation"}).index() > expression.index() ? "" : lowerCase(content.text());
    }
    return text;
}

template <typename Visit>
void forEachPlacement(RuleContext& context, const Visit& visit) {
    for (const Call& call : context.script.callsTo({"tf.device"})) {
        const std::optional<Argument> device =
            call.find(0, context.isVersion2(call.callee()) ? "device_name" : "device_name_or_function");
        if (const Node value = device                     ? device->value
                               : call.arguments().empty() ? Node()
                                                          : call.arguments().front().value) {
            visit(value, literalTextOf(value));
        }
    }
}

void placeOnCpu(RuleContext& context) {
    forEachPlacement(context, [&](Node device, const std::optional<std::string>& text) {
        if (!text || !contains(*text, "gpu")) {
            return;
        }
        if (contains(*text, "job:") || contains(*text, "task:")) {
            context.reportAs("argument-dropped", device,
                             msg("{} discards the job and task of {}", "device-placement", device.text()));
        }
        const bool usesSingleQuotes = device.all("string_end").front().text() == "'";
        context.fix(device, msg("Place it on /cpu:0 instead of {}", device.text()))
            .replace(device, usesSingleQuotes ? "'/cpu:0'" : "\"/cpu:0\"");
    });
}

void findComputedDevices(RuleContext& context) {
    forEachPlacement(context, [&](Node device, const std::optional<std::string>& text) {
        const bool isPlainString = stringValue(device) && device.all("interpolation").empty();
        if (!device.is("none") && !isPlainString && (!text || (!contains(*text, "gpu") && !contains(*text, "cpu")))) {
            context.report(device, msg("The device is {}", inQuotes(device.text())));
        }
    });
}

void removeCalls(RuleContext& context, Names names) {
    for (const Call& call : context.script.callsTo(names)) {
        context.fix(call.node(), msg("Remove the call")).removeCall(call);
    }
}

void forceArgument(RuleContext& context, Names names, std::string_view keyword, const std::string& value) {
    for (const Call& call : context.script.callsTo(names)) {
        const std::optional<Argument> argument = call.find(0, keyword);
        if (argument ? argument->value.text() == value : context.isBlockedByStar(call, keyword)) {
            continue;
        }
        context.fix(call.node(), msg("Set {} to {}", keyword, value)).setArgument(call, 0, keyword, value);
    }
}

void removeVirtualDevices(RuleContext& context) {
    removeCalls(context, {"tf.config.experimental.set_virtual_device_configuration",
                          "tf.config.set_logical_device_configuration"});
    forceArgument(context,
                  {"tf.config.experimental.VirtualDeviceConfiguration", "tf.config.LogicalDeviceConfiguration"},
                  "memory_limit", "None");
}

void replaceGpuProbe(RuleContext& context) {
    for (const Node call : context.script.module().all("call")) {
        if (call.firstChild().text() == "check_available_gpus") {
            context.fix(call, msg("Replace it with a list that contains the CPU")).replace(call, "[\"/device:CPU:0\"]");
        }
    }
}

void findCudaVariables(RuleContext& context) {
    const Script& script = context.script;
    if (!contains(context.source().text(), "CUDA_")) {
        return;
    }
    for (const Node string : script.module().all("string")) {
        const std::string name = stringValue(string).value_or("");
        const auto isEnvironment = [&](Node node) {
            return isWithin(script.nameOf(node), {"os.environ", "os.getenv", "os.putenv", "os.unsetenv"});
        };
        const Node call = string.enclosing({"call"});
        if (name.starts_with("CUDA_") &&
            (std::ranges::any_of(string.parent().children(), isEnvironment) || isEnvironment(call.firstChild()))) {
            context.report(string, Message::verbatim(name));
        }
    }
}

}  // namespace

std::vector<Rule> deviceRules() {
    const Message gpuOnly = msg("This setting is for GPUs only.");
    return {
        {.id = "device-placement",
         .kind = RuleClass::Safe,
         .reason = msg("An NPU host has no GPU. The adapter moves operations that are placed on the CPU to the NPU."),
         .example = "with tf.device(\"/gpu:%d\" % index):\n    y = x * x\n",
         .check = placeOnCpu},
        {.id = "device-unresolved",
         .level = Level::Warning,
         .targets = graph,
         .reason = msg("Make sure that this computed device never names a GPU."),
         .example = "with tf.device(flags.device):\n    y = x * x\n",
         .check = findComputedDevices},
        {.id = "gpu-memory-growth",
         .kind = RuleClass::Safe,
         .reason = gpuOnly,
         .example = "for gpu in gpus:\n    tf.config.experimental.set_memory_growth(gpu, True)\n",
         .check = [](RuleContext& context) { removeCalls(context, {"tf.config.experimental.set_memory_growth"}); }},
        {.id = "gpu-virtual-device",
         .kind = RuleClass::Safe,
         .targets = graph,
         .reason = gpuOnly,
         .example = "half = "
                    "tf.config.experimental.VirtualDeviceConfiguration(memory_limit=4096)\ntf.config.experimental.set_"
                    "virtual_device_configuration(gpu, [half, half])\n",
         .check = removeVirtualDevices},
        {.id = "soft-placement",
         .kind = RuleClass::Safe,
         .targets = graph,
         .reason = msg("TensorFlow must be free to choose the device."),
         .example = "tf.config.set_soft_device_placement(False)\n",
         .check =
             [](RuleContext& context) {
                 forceArgument(context, {"tf.config.set_soft_device_placement"}, "enabled", "True");
             }},
        {.id = "xla-jit-scope",
         .kind = RuleClass::Safe,
         .targets = graph,
         .reason = msg("XLA must be off on the NPU."),
         .example = "with tf.xla.experimental.jit_scope():\n    y = x * x\n",
         .check =
             [](RuleContext& context) {
                 forceArgument(context,
                               {"tf.xla.experimental.jit_scope", "tf.contrib.compiler.jit.experimental_jit_scope"},
                               "compile_ops", "False");
             }},
        {.id = "gpu-probe",
         .kind = RuleClass::Review,
         .targets = graph,
         .isOnByDefault = false,
         .reason = msg(
             "Some code lists its GPUs with a helper function of this name. On an NPU host, that function finds none."),
         .caveat =
             msg("The function is recognised only by its name, and the fix assumes that it returns a list of devices."),
         .example = "devices = check_available_gpus()\n",
         .check = replaceGpuProbe},
        {.id = "cuda-env",
         .reason = msg("CUDA's variables have no effect. The adapter chooses its device by ASCEND_DEVICE_ID."),
         .example = "import os\n\nos.environ[\"CUDA_VISIBLE_DEVICES\"] = \"0\"\n",
         .check = findCudaVariables},
    };
}

}  // namespace npuwb::rules
