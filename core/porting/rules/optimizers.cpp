#include "core/porting/rules/optimizers.h"

#include "core/porting/rules/families.h"

namespace npuwb::rules {

std::vector<Call> methodCallsInProject(const RuleContext& context, std::string_view method) {
    std::vector<Call> calls;
    for (const Script* script : context.settings.index->scriptsNear(context.fileNumber())) {
        std::ranges::copy(script->methodCalls(method), std::back_inserter(calls));
    }
    return calls;
}

std::vector<Call> kerasTrainingCalls(const RuleContext& context) {
    std::vector<Call> calls;
    for (const std::string_view method : {"fit", "fit_generator", "train_on_batch"}) {
        std::ranges::copy(methodCallsOn(context, ObjectKind::KerasModel, method), std::back_inserter(calls));
    }
    return calls;
}

bool trainsWithSavedOptimizer(const RuleContext& context, const Call& training) {
    return std::ranges::any_of(context.tracer.originsOf(training.receiver()), [&](Node load) {
        if (context.script.calleeOf(load) != "tf.keras.models.load_model") {
            return false;
        }
        const auto compiles = Call(load).find(2, "compile");
        const auto replacesIt = [&](const Call& compile) {
            const Node block = compile.node().enclosing({"block"});
            const bool isBranch =
                block.parent().isAnyOf({"if_statement", "elif_clause", "else_clause", "except_clause"});
            return (!isBranch || block.contains(load) || block.contains(training.node())) &&
                   isAmong(load, context.tracer.originsOf(compile.receiver()));
        };
        return !(compiles && compiles->value.is("false")) &&
               std::ranges::none_of(methodCallsInProject(context, "compile"), replacesIt);
    });
}

bool isOptimizerCall(const RuleContext& context, const Call& call) {
    return context.script.nameOf(call.callee()).empty() && call.receiver().text() != "self" &&
           call.receiver().field("function").text() != "super" &&
           enclosingFunction(call.node()).field("name").text() != "apply_gradients";
}

bool makesStepInLibrary(const RuleContext& context, Node call) {
    if (!call.is("call")) {
        return false;
    }
    const std::string_view name = context.script.calleeOf(call);
    const bool isOfSlim = name.empty() && call.firstChild().text().starts_with("slim.");
    const std::string_view path = isOfSlim ? call.firstChild().text() : name;
    return (isOfSlim || isWithin(name, {"tf", "tf_slim", "tensorflow_gan"})) &&
           isAnyOf(path.substr(path.rfind('.') + 1), {"optimize_loss", "create_train_op", "gan_train_ops"});
}

std::vector<std::pair<Call, Call>> trainedCannedEstimators(const RuleContext& context) {
    std::vector<std::pair<Call, Call>> trained;
    const auto add = [&](const Call& training, Node estimator) {
        for (const Node origin : context.tracer.originsOf(estimator)) {
            const std::string_view name = context.script.calleeOf(origin);
            if (estimatorConfigPosition(name, false) && !name.ends_with(".Estimator") &&
                !name.ends_with(".TPUEstimator") && !contains(name, "BoostedTrees")) {
                trained.emplace_back(training, Call(origin));
                return;
            }
        }
    };
    for (const Call& call : context.script.methodCalls("train")) {
        add(call, call.receiver());
    }
    for (const Call& call : context.script.callsTo({"tf.estimator.train_and_evaluate"})) {
        if (const auto estimator = call.find(0, "estimator")) {
            add(call, estimator->value);
        }
    }
    return trained;
}

}  // namespace npuwb::rules
