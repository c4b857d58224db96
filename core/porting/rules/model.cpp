#include "core/porting/gelu_formula.h"
#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

void useNpuDropout(RuleContext& context) {
    for (const Call& call : context.script.callsTo({"tf.nn.dropout"})) {
        const bool isVersion2 = context.isVersion2(call.callee());
        const auto given = [&](std::size_t position, std::string_view keyword) {
            const std::optional<Argument> argument = call.find(position, keyword);
            return argument && argument->value.is("none") ? std::nullopt : argument;
        };
        const std::optional<Argument> rate = given(isVersion2 ? 1 : Call::keywordOnly, "rate");
        const bool hasKeepProbability = !isVersion2 && call.find(1, "keep_prob");
        if (given(2, "noise_shape") || context.isBlockedByStar(call, "rate") ||
            rate.has_value() == hasKeepProbability || (!rate && call.find(5, "rate"))) {
            continue;
        }
        FixBuilder& fix = context.fix(call.node(), rate ? msg("Call npu_ops.dropout, with keep_prob = 1 - rate")
                                                        : msg("Call {} instead", "npu_ops.dropout"));
        fix.replace(call.callee(), fix.adapterName("dropout"));
        if (rate) {
            fix.wrap(rate->value, "1 - (");
        }
        if (rate && !rate->keyword.empty()) {
            fix.replace(rate->node.firstChild(), "keep_prob");
        }
    }
}

void patchDropoutLayers(RuleContext& context) {
    const auto isPatch = [](const Import& entry) { return entry.path.ends_with(".npu_convert_dropout"); };
    if (std::ranges::any_of(context.script.names().imports(), isPatch)) {
        return;
    }
    for (const Reference& reference : context.script.references()) {
        if (isAnyOf(reference.name, {"tf.layers.dropout", "tf.layers.Dropout", "tf.keras.layers.Dropout"}) ||
            reference.name.starts_with("tf.keras.layers.SpatialDropout")) {
            context.fix(reference.node, msg("Import npu_convert_dropout, which patches the dropout layers"))
                .adapterName("npu_convert_dropout");
            return;
        }
    }
}

bool isNamedGelu(Node function) {
    return lowerCase(function.field("name").text()) == "gelu";
}

/// The function must contain only the usual formula, because any other code would be lost when the body is replaced.
bool isTanhGelu(const RuleContext& context, Node function) {
    const Node body = function.field("body");
    const std::vector<Node> parameters = function.field("parameters").children();
    if (parameters.size() != 1 || !parameters[0].isAnyOf({"identifier", "typed_parameter"}) ||
        parameters[0].text().starts_with('*') || parameters[0].text() == "self") {
        return false;
    }
    const auto isTensorFlowTanh = [&](Node call) {
        return context.script.calleeOf(call).starts_with("tf.") && context.script.calleeOf(call).ends_with(".tanh");
    };
    return std::ranges::any_of(body.all("call"), isTensorFlowTanh) &&
           computesTanhGelu(context.script, context.fileTracer, function);
}

void fuseGelu(RuleContext& context) {
    for (const Node function : context.script.module().all("function_definition")) {
        if (!isNamedGelu(function) || !isTanhGelu(context, function)) {
            continue;
        }
        const std::vector<Node> body = function.field("body").children();
        const Node parameter = function.field("parameters").firstChild();
        FixBuilder& fix = context.fix(function.field("name"), msg("Replace the formula with npu_unary_ops.gelu"));
        fix.replace(TextRange{body[isDocstring(body.front()) ? 1 : 0].range().begin, body.back().range().end},
                    "return " + fix.adapterName("gelu") + "(" +
                        std::string((parameter.is("identifier") ? parameter : parameter.firstChild()).text()) + ")");
    }
}

void findOtherGelus(RuleContext& context) {
    for (const Node function : context.script.module().all("function_definition")) {
        if (!contains(lowerCase(function.field("name").text()), "gelu") ||
            (isNamedGelu(function) && context.isGraphTarget() && isTanhGelu(context, function))) {
            continue;
        }
        const auto computes = [&](Node call) {
            const std::string_view name = context.script.calleeOf(call);
            return name.starts_with("tf.") && isAnyOf(name.substr(name.rfind('.') + 1), {"tanh", "erf", "sigmoid"});
        };
        if (std::ranges::any_of(function.all("call"), computes)) {
            context.report(function, msg("{} computes a GELU", function.field("name").text()));
        }
    }
    reportUses(context, {"tf.nn.gelu", "tf.keras.activations.gelu", "tensorflow_addons.activations.gelu"});
}

void findUnsupportedTypes(RuleContext& context) {
    const auto isUnsupported = [](std::string_view type) {
        return isAnyOf(type, {"float64", "double", "complex64", "complex128", "variant"});
    };
    for (const Reference& reference : context.script.references()) {
        const std::string_view type = reference.lastPart();
        if (isUnsupported(type) &&
            isAnyOf(reference.name.substr(0, reference.name.size() - type.size()), {"tf.", "tf.dtypes."})) {
            context.report(reference.node, Message::verbatim(reference.name));
        }
        if (!reference.call() || !reference.isUnder({"tf"})) {
            continue;
        }
        if (isAnyOf(type, {"to_double", "to_complex64", "to_complex128"})) {
            context.report(reference.node, Message::verbatim(reference.name));
        }
        const bool takesTypeByPlace = isAnyOf(type, {"cast", "zeros", "ones", "placeholder", "set_floatx", "as_dtype",
                                                     "TensorSpec", "Policy", "set_global_policy"});
        const Call call(reference.call());
        for (const Argument& argument : call.arguments()) {
            const bool isType =
                contains(argument.keyword, "type") ||
                (argument.keyword.empty() &&
                 (takesTypeByPlace || (type == "constant" && argument.node != call.arguments().front().node)));
            if (isType && isUnsupported(stringValue(argument.value).value_or(""))) {
                context.report(argument.node, Message::verbatim(argument.value.text()));
            }
        }
    }
}

}  // namespace

std::vector<Rule> modelRules() {
    return {
        {.id = "dropout-npu",
         .kind = RuleClass::Review,
         .effect = Effect::ChangesNumerics,
         .targets = tf1,
         .reason = msg("The adapter's dropout is faster on the NPU."),
         .caveat = msg("It uses different random masks, so the losses will not match the CPU's losses step by step. It "
                       "raises an error in eager mode."),
         .example = "y = tf.nn.dropout(x, rate=base + extra)\n",
         .check = useNpuDropout},
        {.id = "keras-dropout-import",
         .kind = RuleClass::Review,
         .effect = Effect::ChangesNumerics,
         .targets = tf1,
         .reason = msg("The import makes the dropout layers use the NPU's faster dropout."),
         .caveat = msg("It uses different random masks, in every dropout layer of the process."),
         .example = "layer = tf.keras.layers.Dropout(0.5)\n",
         .check = patchDropoutLayers},
        {.id = "gelu-npu",
         .kind = RuleClass::Review,
         .effect = Effect::ChangesNumerics,
         .targets = graph,
         .reason = msg("One fused operator replaces the tanh formula."),
         .caveat = msg("It rounds differently, by an amount that has not been measured."),
         .example = "def gelu(x):\n    return 0.5 * x * (1 + tf.tanh(0.7978846 * (x + 0.044715 * x**3)))\n",
         .check = fuseGelu},
        {.id = "gelu-candidate",
         .reason = msg("The adapter has a fused GELU: npu_unary_ops.gelu, or the approximate npu.ops.gelu in "
                       "TensorFlow 2. Use it if its formula suits the model."),
         .example = "def gelu(x):\n    return 0.5 * x * (1 + tf.math.erf(x / 2**0.5))\n",
         .check = findOtherGelus},
        {.id = "unsupported-dtype",
         .level = Level::Error,
         .reason =
             msg("The NPU has no float64, complex or variant type. Use float32, or keep this computation on the host."),
         .example = "wide = tf.cast(x, tf.float64)\n",
         .check = findUnsupportedTypes},
    };
}

}  // namespace npuwb::rules
