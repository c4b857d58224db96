// Finds the kind of TensorFlow object that a traced value is.
#include <set>

#include "core/porting/tracer.h"

namespace npuwb {
namespace {

constexpr int deepestTrace = 200;

}  // namespace

ObjectKind Tracer::kindOf(Node expression) const {
    return trace(expression, 0).value_or(ObjectKind::Unknown);
}

std::optional<ObjectKind> Tracer::trace(Node expression, int depth) const {
    if (!expression || depth > deepestTrace) {
        return ObjectKind::Unknown;
    }
    if (const auto [known, isNew] = kinds_.try_emplace(expression); !isNew) {
        return known->second;
    }
    std::optional<ObjectKind> kind;
    if (const auto sources = sourcesOf(expression)) {
        for (auto source = sources->begin(); source != sources->end() && kind != ObjectKind::Unknown; ++source) {
            const std::optional<ObjectKind> other = trace(*source, depth + 1);
            kind = !other || !kind || kind == other ? (other ? other : kind) : ObjectKind::Unknown;
        }
    } else if (expression.is("call")) {
        kind = kindOfCall(Call(expression), depth);
    } else {
        kind = isSelfParameter(expression) ? kindOfClass(expression.enclosing({"class_definition"}))
               : expression.is("type")     ? kindMadeBy(Script::of(expression).nameOf(expression.firstChild()))
                                           : ObjectKind::Unknown;
    }
    // A result that depends on an unfinished outer query is not cached. It is computed again when the outer result is
    // known.
    if (kind) {
        kinds_[expression] = kind;
    } else if (depth < 8) {
        kinds_.erase(expression);
    }
    return kind;
}

std::optional<ObjectKind> Tracer::kindOfCall(const Call& call, int depth) const {
    const Script& script = Script::of(call.node());
    if (script.nameOf(call.callee()) == "npu.npu_broadcast_scope_wrapper" && !call.arguments().empty()) {
        return ObjectKind::Strategy;
    }
    if (const ObjectKind named = kindMadeBy(script.nameOf(call.callee())); named != ObjectKind::Unknown) {
        return named;
    }
    std::set<ObjectKind> made;
    for (const Node callee : originsOf(call.callee())) {
        made.insert(callee.is("class_definition") ? kindOfClass(callee) : kindMadeBy(script.nameOf(callee)));
    }
    if (made.size() == 1 && *made.begin() != ObjectKind::Unknown) {
        return *made.begin();
    }
    if (!keepsDataset(call.callee().field("attribute").text())) {
        return ObjectKind::Unknown;
    }
    const std::optional<ObjectKind> receiver = trace(call.receiver(), depth + 1);
    return !receiver || receiver == ObjectKind::Dataset ? receiver : ObjectKind::Unknown;
}

ObjectKind Tracer::kindOfClass(Node definition) const {
    for (const Node ancestor : index_.lineageOf(definition)) {
        for (const Node base : ancestor.field("superclasses").children()) {
            if (const ObjectKind kind = kindMadeBy(Script::of(base).nameOf(base)); kind != ObjectKind::Unknown) {
                return kind;
            }
        }
    }
    return ObjectKind::Unknown;
}

}  // namespace npuwb
