#include <fmt/core.h>

#include "core/adapter/option_catalogue.h"
#include "core/porting/rules/adapter_options.h"
#include "core/porting/rules/families.h"
#include "core/porting/rules/helper_functions.h"
#include "core/porting/rules/optimizers.h"

namespace npuwb::rules {
namespace {

constexpr std::string_view lossScaleText = R"py((optimizer):
	"""Scale the loss, so that small gradients do not become 0 in float16."""
	import tensorflow as tf

	# Looks up missing keys in the inner optimizer's config, but saves only the keys that Keras can load.
	class Config(dict):
		def __missing__(self, key):
			return self["inner_optimizer"]["config"][key]

		def get(self, key, default=None):
			return super().get(key, self["inner_optimizer"]["config"].get(key, default))

	# This class has the same name as Keras's class, so a saved model also loads without this function.
	class LossScaleOptimizer({}):
		def get_config(self):
			return Config(super().get_config())

		def __getattr__(self, name):
			if name.startswith("_"):
				raise AttributeError(name)
			return getattr(self.inner_optimizer, name)

	is_scaled = isinstance(optimizer, tf.keras.mixed_precision.LossScaleOptimizer)
	return optimizer if is_scaled else LossScaleOptimizer(tf.keras.optimizers.get(optimizer)))py";

/// The mode that was asked for, by itself or as an option, if it computes in float16.
const PrecisionMode* float16Mode(const ProjectSettings& settings) {
    const PrecisionMode* mode = settings.mode;
    for (const auto& [key, value] : chosenOptions(settings)) {
        mode = key.starts_with("precision_mode") ? findPrecisionMode(optionText(value)) : mode;
    }
    return mode != nullptr && mode->tier.id == "float16" ? mode : nullptr;
}

/// Adds loss scaling to each place in a file that trains, or says that it is missing there.
class LossScaler {
public:
    LossScaler(RuleContext& context, const PrecisionMode& mode)
        : context_(context), script_(context.script), mode_(mode) {}

    void scaleCompile(const Call& call) {
        const auto optimizer = call.find(0, "optimizer");
        if (optimizer ? optimizer->value.is("none") || isScaled(optimizer->value) : !call.find(1, "loss")) {
            return;
        }
        const bool isAlone = context_.settings.distributed == Distributed::None;
        if (context_.isGraphTarget() || (!optimizer && (!isAlone || call.hasStar()))) {
            return reportMissing(call);
        }
        if (!optimizer) {
            FixBuilder& fix = propose(call.node());
            fix.addArgument(call, "optimizer=" + helperName(fix) + "(\"rmsprop\")");
        } else if (wrapWhereMade(optimizer->value) == nullptr) {
            const auto isOld = [&](Node origin) { return isWithin(script_.calleeOf(origin), {"tf.train"}); };
            // Gradients must be averaged before they are checked, or the ranks disagree about an overflow.
            if ((!isAlone && !stringValue(optimizer->value)) ||
                std::ranges::any_of(makersOf(optimizer->value), isOld)) {
                return reportMissing(call);
            }
            wrap(propose(call.node()), optimizer->value);
        }
    }

    void scaleMinimize(const Call& call) {
        if (isScaled(call.receiver())) {
            return;
        }
        if (context_.settings.target == Target::Tf1 && areAllWrappable(makersOf(call.receiver()))) {
            wrap(propose(call.node()), call.receiver());
        } else if (context_.settings.target != Target::Tf2 || wrapWhereMade(call.receiver()) == nullptr) {
            reportMissing(call);
        }
    }

    void scaleApply(const Call& call) {
        if (context_.isGraphTarget()) {
            const bool computesThem = std::ranges::any_of(
                script_.methodCalls("compute_gradients"),
                [&](const Call& other) { return other.receiver().text() == call.receiver().text(); });
            if (!isScaled(call.receiver()) && (!computesThem || wrapWhereMade(call.receiver()) == nullptr)) {
                reportMissing(call);
            }
            return;
        }
        const Node scope = functionOrModuleOf(call.node());
        const std::string optimizer(call.receiver().text());
        if (contains(scope.text(), optimizer + ".get_unscaled_gradients") ||
            (isScaled(call.receiver()) && contains(context_.source().text(), "get_scaled_loss"))) {
            return;
        }
        const Node gradient = gradientCallOf(call);
        FixBuilder* fix = gradient && !isScaled(call.receiver()) ? wrapWhereMade(call.receiver()) : nullptr;
        if (fix == nullptr) {
            return reportMissing(call);
        }
        // Seeding the gradient with the scale equals scaling the loss, and needs no edit under the tape.
        fix->wrap(gradient, optimizer + ".get_unscaled_gradients(");
        fix->addArgument(Call(gradient),
                         fmt::format("output_gradients={}.get_scaled_loss({}.ones_like({}))", optimizer,
                                     fix->tensorFlow(), Call(gradient).arguments().front().value.text()));
    }

    /// Training whose optimizer a library makes or applies.
    void findTrainingInLibraries() {
        const auto isGivenScaling = [&](const Call& call) {
            return std::ranges::any_of(call.arguments(), [&](const Argument& one) { return isScaled(one.value); });
        };
        for (const Call& call : kerasTrainingCalls(context_)) {
            if (trainsWithSavedOptimizer(context_, call)) {
                reportMissing(call);
            }
        }
        for (const auto& [training, estimator] : trainedCannedEstimators(context_)) {
            if (!isGivenScaling(estimator)) {
                reportMissing(training);
            }
        }
        for (const Node call : script_.module().all("call")) {
            if (makesStepInLibrary(context_, call) && !isGivenScaling(Call(call))) {
                reportMissing(Call(call));
            }
        }
    }

private:
    /// The origins of an optimizer, looking through the wrappers that average gradients.
    std::vector<Node> makersOf(Node optimizer, int depth = 0) const {
        constexpr int deepest = 3;
        std::vector<Node> makers;
        for (const Node origin : context_.tracer.originsOf(optimizer)) {
            const bool isWrapper =
                depth < deepest && averagesGradients(context_, origin) && !Call(origin).arguments().empty();
            std::ranges::copy(
                isWrapper ? makersOf(Call(origin).arguments().front().value, depth + 1) : std::vector{origin},
                std::back_inserter(makers));
        }
        return makers;
    }

    bool isScaled(Node optimizer) const {
        return std::ranges::any_of(makersOf(optimizer), [&](Node maker) { return scalesLoss(context_, maker); }) ||
               std::ranges::any_of(optimizer.all("call"), [&](Node call) { return scalesLoss(context_, call); });
    }

    bool areAllWrappable(const std::vector<Node>& makers) const {
        return !makers.empty() && std::ranges::all_of(makers, [&](Node maker) {
            const std::string_view name = script_.calleeOf(maker);
            return context_.settings.target == Target::Tf2
                       ? isWithin(name, {"tf.keras.optimizers", "tf.optimizers", "tensorflow_addons.optimizers"})
                       : context_.settings.target == Target::Tf1 && isWithin(name, {"tf.train", "tf.contrib.opt"}) &&
                             name.ends_with("Optimizer") && !contains(name, "SyncReplicas");
        });
    }

    /// The fix that wraps every optimizer which the expression may be. Null if there can be none.
    FixBuilder* wrapWhereMade(Node optimizer) {
        // In graph mode the loss scaling goes around the averaging.
        const std::vector<Node> places =
            context_.isGraphTarget() ? context_.tracer.originsOf(optimizer) : makersOf(optimizer);
        const auto isHere = [&](Node place) { return script_.module().contains(place); };
        // The wrapper does not forward private methods.
        if (!areAllWrappable(makersOf(optimizer)) || !std::ranges::all_of(places, isHere) ||
            !script_.methodCalls("_decayed_lr").empty()) {
            return nullptr;
        }
        const auto fixOf = [&](Node place) { return wrapped_.contains(place) ? wrapped_.at(place) : nullptr; };
        FixBuilder* fix = fixOf(places.front());
        if (!std::ranges::all_of(places, [&](Node place) { return fixOf(place) == fix; })) {
            return nullptr;
        }
        if (fix == nullptr) {
            fix = &propose(places.front());
            for (const Node place : places) {
                if (wrapped_.emplace(place, fix).second) {
                    wrap(*fix, place);
                }
            }
        }
        return fix;
    }

    /// The one `tape.gradient(loss, weights)` above `apply_gradients(zip(..., weights))` in its function.
    Node gradientCallOf(const Call& apply) const {
        const auto pairs = apply.find(0, "grads_and_vars");
        std::string_view weights;
        for (const Node origin : pairs ? context_.tracer.originsOf(pairs->value) : std::vector<Node>()) {
            for (const Node zip : origin.all("call")) {
                const auto second = zip.firstChild().text() == "zip" ? Call(zip).find(1, "") : std::nullopt;
                weights = second ? second->value.text() : weights;
            }
        }
        std::vector<Call> calls = script_.methodCalls("gradient");
        std::erase_if(calls, [&](const Call& call) {
            return enclosingFunction(call.node()) != enclosingFunction(apply.node()) || call.arguments().size() != 2 ||
                   call.arguments().back().value.text() != weights ||
                   !call.arguments().front().value.isAnyOf({"identifier", "attribute"});
        });
        const auto isBoundBetween = [&](const Binding* binding) {
            return binding->offset > calls.front().node().range().begin && binding->offset < apply.node().range().begin;
        };
        const bool isUsable =
            calls.size() == 1 && calls.front().node().range().end <= apply.node().range().end &&
            apply.receiver().all("call").empty() &&
            std::ranges::none_of(script_.names().allBindingsOf(apply.receiver().text()), isBoundBetween);
        return isUsable ? calls.front().node() : Node();
    }

    std::string helperName(FixBuilder& fix) const {
        return defineHelper(context_, fix, lossScaleFunction,
                            fmt::format(fmt::runtime(lossScaleText), fix.adapterName("NpuLossScaleOptimizer")));
    }

    void wrap(FixBuilder& fix, Node optimizer) const {
        if (!context_.isGraphTarget()) {
            return wrapAtDepth(fix, optimizer, helperName(fix) + "(", ")", 1);
        }
        wrapAtDepth(fix, optimizer, fix.adapterName("NPULossScaleOptimizer") + "(",
                    fmt::format(", {}(2**15, 2000){})", fix.adapterName("ExponentialUpdateLossScaleManager"),
                                context_.settings.distributed == Distributed::None ? "" : ", is_distributed=True"),
                    -1);
    }

    FixBuilder& propose(Node code) {
        return context_.fix(code, msg("Scale the loss, because the mode {} trains in float16", mode_.name));
    }

    void reportMissing(const Call& call) {
        context_.reportAs("loss-scale-missing", call.node(),
                          msg("This trains in the mode {} without loss scaling", mode_.name));
    }

    RuleContext& context_;
    const Script& script_;
    const PrecisionMode& mode_;
    std::map<Node, FixBuilder*> wrapped_;
};

/// Manual loss scaling needs a wrapped optimizer, and both the call that scales and the call that unscales, in every
/// mode.
void findHalfScaledSteps(RuleContext& context) {
    const auto isPlain = [&](Node origin) {
        return isWithin(context.script.calleeOf(origin), {"tf.keras.optimizers", "tf.optimizers"});
    };
    for (const auto& [method, partner] : {std::pair("get_scaled_loss", "get_unscaled_gradients"),
                                          std::pair("get_unscaled_gradients", "get_scaled_loss")}) {
        for (const Call& call : context.script.methodCalls(method)) {
            const Node function = enclosingFunction(call.node());
            const std::string_view scope = (function ? function : context.script.module()).text();
            const std::vector<Node> origins = context.tracer.originsOf(call.receiver());
            const bool isWholeStep = contains(scope, ".gradient(") && contains(scope, "apply_gradients(") &&
                                     contains(scope, "GradientTape") && call.callee().text().ends_with("_loss");
            const bool hasPartner =
                isWholeStep ? contains(scope, partner) : !methodCallsInProject(context, partner).empty();
            // A script that reads the optimizer's scale may do the other half of the scaling itself.
            if (!hasPartner && !contains(scope, ".loss_scale")) {
                context.reportAs("loss-scale-missing", call.node(), msg("{} is called without {}", method, partner));
            } else if (!origins.empty() && std::ranges::all_of(origins, isPlain) &&
                       !call.node().enclosing({"if_statement", "conditional_expression"})) {
                context.reportAs("loss-scale-missing", call.node(),
                                 msg("{} is called on an optimizer that does not scale the loss", method));
            }
        }
    }
}

bool isTrainedInProject(const RuleContext& context, Node model) {
    const std::vector<Node> origins = context.tracer.originsOf(model);
    const auto trainsIt = [&](const Call& call) {
        return std::ranges::any_of(context.tracer.originsOf(call.receiver()),
                                   [&](Node origin) { return origin && isAmong(origin, origins); });
    };
    return std::ranges::any_of(Names{"fit", "fit_generator", "train_on_batch"}, [&](std::string_view method) {
        return std::ranges::any_of(methodCallsInProject(context, method), trainsIt);
    });
}

void scaleFloat16Training(RuleContext& context) {
    findHalfScaledSteps(context);
    const PrecisionMode* mode = float16Mode(context.settings);
    if (mode == nullptr || !context.settings.reach->ofRun(context.fileNumber()).hasAny(Traits::ImportsFramework)) {
        return;
    }
    LossScaler scaler(context, *mode);
    scaler.findTrainingInLibraries();
    for (const Call& call : context.script.methodCalls("apply_gradients")) {
        if (isOptimizerCall(context, call)) {
            scaler.scaleApply(call);
        }
    }
    for (const Call& call : context.script.methodCalls("minimize")) {
        if (isOptimizerCall(context, call)) {
            scaler.scaleMinimize(call);
        }
    }
    const bool mayTrain = context.isImported() || !kerasTrainingCalls(context).empty() ||
                          !context.script.methodCalls("fit").empty() ||
                          context.script.uses({"tf.keras.estimator.model_to_estimator", "npu.model_to_npu_estimator"});
    for (const Call& call : context.script.methodCalls("compile")) {
        const bool isOfModel = context.tracer.kindOf(call.receiver()) == ObjectKind::KerasModel ||
                               (call.find(Call::keywordOnly, "optimizer") && isOptimizerCall(context, call));
        if (isOfModel && (mayTrain || isTrainedInProject(context, call.receiver()))) {
            scaler.scaleCompile(call);
        }
    }
}

}  // namespace

std::vector<Rule> float16TrainingRules() {
    const OptionValues float16 = {{"precision_mode_v2", std::string("mixed_float16")}};
    return {
        {.id = "loss-scale-add",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .effect = Effect::ChangesNumerics,
         .targets = {Target::Tf2, Target::Tf1, Target::CompatV1},
         .reason = msg("In float16, small gradients become 0 unless the loss is scaled."),
         .caveat = msg("A step that overflows is skipped. In TensorFlow 1 the scale is a new variable, which older "
                       "checkpoints do not have."),
         .example = "model = tf.keras.Sequential()\nmodel.compile(\"adam\", \"mse\")\nmodel.fit(data)\n",
         .exampleOptions = float16,
         .check = scaleFloat16Training},
        {.id = "loss-scale-missing",
         .level = Level::Error,
         .reason = msg("In float16, small gradients become 0. Scale the loss by hand, with NpuLossScaleOptimizer in "
                       "TensorFlow 2 or NPULossScaleOptimizer in TensorFlow 1, or train in another mode."),
         .example = "optimizer.apply_gradients(zip(tf.gradients(loss, weights), weights))\n",
         .exampleOptions = float16},
    };
}

}  // namespace npuwb::rules
