#include "core/porting/tracer.h"

#include <set>

#include "core/base/strings.h"

namespace npuwb {
namespace {

constexpr int deepestTrace = 200;

Node classOf(Node node) {
    return node.enclosing({"class_definition"});
}

bool isSelfAttribute(Node node) {
    return node.is("attribute") && node.firstChild().text() == "self";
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

Tracer::Tracer(const Script& script) : script_(script) {
    for (const Node assignment : script.module().all("assignment")) {
        if (const Node target = assignment.firstChild(); isSelfAttribute(target) && assignment.field("right")) {
            selfAssignments_.emplace(std::pair(classOf(assignment).index(), target.field("attribute").text()),
                                     assignment.field("right"));
        }
    }
    std::set<std::string_view> defined;
    for (const Node function : script.module().all("function_definition")) {
        defined.insert(function.field("name").text());
    }
    for (const Node use : script.names().uses()) {
        const Node node = use.text() == "self" && use.role() == "object" ? use.parent() : use;
        if (const std::string_view name = (node == use ? use : node.field("attribute")).text();
            defined.contains(name)) {
            usesByName_.emplace(name, node);
        }
    }
}

Node Tracer::definitionOf(Node callee) const {
    if (callee.is("identifier")) {
        const std::vector<const Binding*> bindings = script_.names().bindingsReaching(callee);
        return bindings.size() == 1 && bindings[0]->kind == Binding::Kind::Definition ? bindings[0]->value : Node();
    }
    if (isSelfAttribute(callee)) {
        for (const Node member : classOf(callee).field("body").children()) {
            const Node method = member.is("decorated_definition") ? member.field("definition") : member;
            if (method.field("name").text() == callee.field("attribute").text()) {
                return method;
            }
        }
    }
    return {};
}

std::vector<Node> Tracer::usesOf(Node function) const {
    std::vector<Node> uses;
    for (auto [use, end] = usesByName_.equal_range(function.field("name").text()); use != end; ++use) {
        if (definitionOf(use->second) == function) {
            uses.push_back(use->second);
        }
    }
    return uses;
}

std::vector<Node> Tracer::sourcesOfParameter(const Binding& parameter) const {
    if (const Node type = parameter.value.field("type");
        type && kindMadeBy(script_.nameOf(type.firstChild())) != ObjectKind::Unknown) {
        return {type};
    }
    const Node function = parameter.value.parent().parent();
    const std::vector<Node> parameters = parameter.value.parent().children();
    const auto position = static_cast<std::size_t>(std::ranges::find(parameters, parameter.value) - parameters.begin());
    if (position == 0 && parameter.node.text() == "self") {
        return {classOf(function)};
    }
    std::vector<Node> sources;
    for (const Node use : usesOf(function)) {
        const auto argument =
            use.role() == "function"
                ? Call(use.parent()).find(position - (isSelfAttribute(use) ? 1 : 0), parameter.node.text())
                : std::nullopt;
        sources.push_back(argument                   ? argument->value
                          : use.role() == "function" ? parameter.value.field("value")
                                                     : Node());
    }
    return sources.empty() ? std::vector{Node()} : sources;
}

std::optional<std::vector<Node>> Tracer::sourcesOf(Node expression) const {
    std::vector<Node> sources;
    if (expression.is("parenthesized_expression")) {
        sources = {expression.firstChild()};
    } else if (expression.is("conditional_expression")) {
        sources = {expression.firstChild(), expression.children().back()};
    } else if (expression.is("identifier") && script_.referenceAt(expression) == nullptr) {
        for (const Binding* binding : script_.names().bindingsReaching(expression)) {
            const std::vector<Node> more =
                binding->kind == Binding::Kind::Parameter
                    ? sourcesOfParameter(*binding)
                    : std::vector{binding->kind == Binding::Kind::Value ? binding->value : Node()};
            sources.insert(sources.end(), more.begin(), more.end());
        }
    } else if (isSelfAttribute(expression)) {
        for (auto [entry, end] =
                 selfAssignments_.equal_range({classOf(expression).index(), expression.field("attribute").text()});
             entry != end; ++entry) {
            sources.push_back(entry->second);
        }
    } else if (const Node function = definitionOf(expression.field("function")); function.is("function_definition")) {
        for (const Node statement : function.all("return_statement")) {
            if (enclosingFunction(statement) == function && statement.firstChild()) {
                sources.push_back(statement.firstChild());
            }
        }
    }
    std::erase_if(sources, [](Node source) { return source.is("none"); });
    return sources.empty() ? std::nullopt : std::optional(sources);
}

std::vector<Node> Tracer::originsOf(Node expression) const {
    constexpr std::size_t mostVisited = 500;
    std::vector<Node> origins;
    std::set<std::uint32_t> visited;
    for (std::vector<Node> pending = {expression}; !pending.empty() && visited.size() < mostVisited;) {
        const Node node = pending.back();
        pending.pop_back();
        if (!visited.insert(node.index()).second) {
            continue;
        }
        if (const auto sources = sourcesOf(node)) {
            pending.insert(pending.end(), sources->begin(), sources->end());
        } else {
            origins.push_back(node);
        }
    }
    return origins;
}

ObjectKind Tracer::kindOf(Node expression) const {
    return trace(expression, 0).value_or(ObjectKind::Unknown);
}

std::optional<ObjectKind> Tracer::trace(Node expression, int depth) const {
    if (!expression || depth > deepestTrace) {
        return ObjectKind::Unknown;
    }
    if (const auto [known, isNew] = kinds_.try_emplace(expression.index()); !isNew) {
        return known->second;
    }
    std::optional<ObjectKind> kind;
    if (const auto sources = sourcesOf(expression)) {
        for (const Node source : *sources) {
            const std::optional<ObjectKind> other = trace(source, depth + 1);
            kind = !other || !kind || kind == other ? (other ? other : kind) : ObjectKind::Unknown;
        }
    } else if (expression.is("call")) {
        kind = kindOfCall(Call(expression), depth);
    } else {
        kind = expression.is("class_definition") ? kindOfClass(expression, depth)
               : expression.is("type")           ? kindMadeBy(script_.nameOf(expression.firstChild()))
                                                 : ObjectKind::Unknown;
    }
    // An answer that waited for an outer one is asked again later, when that is known.
    if (kind) {
        kinds_[expression.index()] = kind;
    } else if (depth < 8) {
        kinds_.erase(expression.index());
    }
    return kind;
}

std::optional<ObjectKind> Tracer::kindOfCall(const Call& call, int depth) const {
    const std::string_view name = script_.nameOf(call.callee());
    if (name == "npu.npu_broadcast_scope_wrapper" && !call.arguments().empty()) {
        return ObjectKind::Strategy;
    }
    if (!name.empty()) {
        return kindMadeBy(name);
    }
    if (const Node definition = definitionOf(call.callee()); definition.is("class_definition")) {
        return kindOfClass(definition, depth);
    }
    if (!keepsDataset(call.callee().field("attribute").text())) {
        return ObjectKind::Unknown;
    }
    const std::optional<ObjectKind> receiver = trace(call.receiver(), depth + 1);
    return !receiver || receiver == ObjectKind::Dataset ? receiver : ObjectKind::Unknown;
}

ObjectKind Tracer::kindOfClass(Node definition, int depth) const {
    for (const Node base : definition.field("superclasses").children()) {
        const Node local = definitionOf(base);
        const ObjectKind kind = local.is("class_definition") ? trace(local, depth + 1).value_or(ObjectKind::Unknown)
                                                             : kindMadeBy(script_.nameOf(base));
        if (kind != ObjectKind::Unknown) {
            return kind;
        }
    }
    return ObjectKind::Unknown;
}

}  // namespace npuwb
