#include "core/porting/data_use.h"

#include <algorithm>

#include "core/base/strings.h"

namespace npuwb {
namespace {

constexpr std::size_t mostPlacesFollowed = 500;

std::string_view methodOf(Node call) {
    return call.is("call") ? call.firstChild().field("attribute").text() : "";
}

bool isEndlessRepeat(const Tracer& tracer, const Call& call) {
    const auto hasNoCount = [&](const Call& repeat, std::size_t position) {
        const std::optional<Argument> count = repeat.find(position, "count");
        return count ? std::ranges::all_of(tracer.originsOf(count->value),
                                           [](Node origin) { return origin.is("none") || origin.text() == "-1"; }) &&
                           !count->value.isAnyOf({"identifier", "attribute", "conditional_expression"})
                     : !repeat.hasStar();
    };
    const Node applied = methodOf(call.node()) == "apply" ? call.list().firstChild() : Node();
    return (methodOf(call.node()) == "repeat" && hasNoCount(call, 0)) ||
           (Script::of(call.node()).calleeOf(applied).ends_with(".shuffle_and_repeat") && hasNoCount(Call(applied), 1));
}

/// Whether this code, or a function that it calls, always updates weights.
bool updatesWeights(const Tracer& tracer, Node code) {
    std::vector<Node> reached = {code};
    for (std::size_t next = 0; next < std::min<std::size_t>(reached.size(), 50); ++next) {
        for (const Node call : reached[next].all("call")) {
            // A loop that trains only on a condition may evaluate too.
            if (reached[next].contains(call.enclosing({"if_statement", "conditional_expression"}))) {
                continue;
            }
            if (isAnyOf(methodOf(call), {"apply_gradients", "minimize", "train_on_batch"})) {
                return true;
            }
            if (const Node callee = tracer.definitionOf(call.firstChild()); callee && !isAmong(callee, reached)) {
                reached.push_back(callee);
            }
        }
    }
    return false;
}

/// Also follows the variable through the parameters that it is passed to.
bool isLoopOrLambdaVariable(const Tracer& tracer, Node name, int depth = 0) {
    return std::ranges::any_of(Script::of(name).names().bindingsReaching(name), [&](const Binding* binding) {
        const Node owner = binding->kind == Binding::Kind::Parameter ? binding->value.parent().parent() : Node();
        const auto passesOne = [&](Node use) {
            const Call call(use.role() == "function" ? use.parent() : Node());
            return std::ranges::any_of(call.arguments(), [&](const Argument& argument) {
                return Tracer::parameterTaking(argument, call, owner) == binding->node &&
                       argument.value.is("identifier") && isLoopOrLambdaVariable(tracer, argument.value, depth + 1);
            });
        };
        return owner.is("lambda") || statementOf(binding->node).is("for_statement") ||
               binding->node.enclosing({"for_in_clause"}) ||
               (owner && depth < 3 && std::ranges::any_of(tracer.usesOf(owner), passesOne));
    });
}

/// An expression whose value is the dataset, or gives it: a function that returns it, an iterator over it.
struct Carrier {
    Node node;
    /// The dataset's position, if the value is a tuple that contains it.
    std::optional<std::size_t> slot;

    auto operator<=>(const Carrier&) const = default;
};

class DataFollower {
public:
    explicit DataFollower(const Tracer& tracer) : index_(tracer.index()), tracer_(tracer) {}

    DataUse follow(Node dataset) {
        add({dataset});
        while (!pending_.empty()) {
            const Carrier carrier = pending_.back();
            pending_.pop_back();
            step(carrier);
        }
        return {trains_ && !isLost_ && !evaluation_, evaluation_};
    }

private:
    void add(const Carrier& carrier) {
        isLost_ |= seen_.size() >= mostPlacesFollowed;
        if (seen_.size() < mostPlacesFollowed && seen_.insert(carrier).second) {
            pending_.push_back(carrier);
        }
    }

    void step(const Carrier& carrier) {
        const auto [node, slot] = carrier;
        const Node parent = node.parent();
        if (parent.isAnyOf({"parenthesized_expression", "conditional_expression", "lambda"}) ||
            node.role() == "function") {
            add({parent, slot});
        } else if (parent.isAnyOf({"tuple", "expression_list"}) && !slot) {
            const std::vector<Node> items = parent.children();
            add({parent, static_cast<std::size_t>(std::ranges::find(items, node) - items.begin())});
        } else if (parent.is("assignment")) {
            assign(parent.firstChild(), slot);
            add({parent, slot});
        } else if (parent.is("return_statement")) {
            leave(enclosingFunction(node), slot);
        } else if (node.role() == "object") {
            const std::string_view method = parent.field("attribute").text();
            // If batches are split again, as by `unbatch`, dropping a batch loses rows that the model would otherwise
            // get.
            const bool keepsIt =
                (keepsDataset(method) && !isAnyOf(method, {"unbatch", "flat_map", "interleave", "apply"})) ||
                method == "get_next" || method.ends_with("_iterator");
            isLost_ |= !keepsIt;
            if (keepsIt) {
                add({parent});
            }
        } else if (parent.isAnyOf({"argument_list", "keyword_argument"})) {
            pass(carrier);
        } else if (parent.is("for_statement") && updatesWeights(tracer_, parent.field("body"))) {
            trains_ = true;
        } else {
            isLost_ |= !parent.is("expression_statement");
        }
    }

    void assign(Node target, std::optional<std::size_t> slot) {
        if (isUnpacking(target)) {
            const std::vector<Node> parts = target.children();
            for (std::size_t place = 0; place < parts.size(); ++place) {
                if (slot.value_or(place) == place) {
                    assign(parts[place], std::nullopt);
                }
            }
        } else if (target.is("identifier") && !statementOf(target).parent().parent().is("class_definition")) {
            readVariable(target, slot);
        } else if (isSelfAttribute(target)) {
            readAttribute(target, slot);
        } else {
            isLost_ = true;
        }
    }

    void readVariable(Node bound, std::optional<std::size_t> slot) {
        const PythonNames& names = Script::of(bound).names();
        // In a loop, a read above the assignment gets the value too.
        const Node loop = bound.enclosing({"for_statement", "while_statement"});
        for (const Node use : names.usesOf(bound.text())) {
            if (loop.contains(use) || std::ranges::count(names.bindingsReaching(use), bound, &Binding::node) > 0) {
                add({use, slot});
            }
        }
        isLost_ |=
            !enclosingFunction(bound) && index_.isImported(index_.fileOf(bound)) && index_.mayBeUsedUnseen(bound);
        for (const Node use : index_.usesOf(bound)) {
            add({use, slot});
        }
    }

    /// Matches the attribute only by name, because not all objects that have it can be traced.
    void readAttribute(Node target, std::optional<std::size_t> slot) {
        const std::span<const Node> reads = index_.attributesNamed(target.field("attribute").text());
        for (const Node use : reads.first(std::min(reads.size(), mostPlacesFollowed))) {
            if (!isAssignedTo(use)) {
                add({use, slot});
            }
        }
        isLost_ |= reads.size() > mostPlacesFollowed;
    }

    void leave(Node function, std::optional<std::size_t> slot) {
        const std::span<const Node> uses = index_.usesOf(function);
        isLost_ |=
            uses.empty() || uses.size() > mostPlacesFollowed ||
            (classOfMethod(function) ? index_.hasUntracedUse(function.field("name").text())
                                     : !enclosingFunction(function) && index_.mayBeUsedUnseen(function.field("name")));
        for (const Node use : uses.first(std::min(uses.size(), mostPlacesFollowed))) {
            add({use, slot});
        }
    }

    void pass(const Carrier& carrier) {
        const Node list = carrier.node.enclosing({"argument_list"});
        if (!list.parent().is("call")) {
            isLost_ = true;
            return;
        }
        const Call call(list.parent());
        const Argument& argument = *std::ranges::find(call.arguments(), carrier.node, &Argument::value);
        const std::string_view name = Script::of(list).nameOf(call.callee());
        const std::string_view method = methodOf(call.node());
        const bool isFirst = argument.keyword.empty() ? argument.node == list.firstChild()
                                                      : isAnyOf(argument.keyword, {"x", "input_fn", "generator"});
        Node function = tracer_.definitionOf(call.callee());
        if (function.is("class_definition")) {
            const std::span<const Node> constructors = index_.membersOf(function, "__init__");
            function = constructors.empty() ? Node() : constructors.front();
        }
        if (const Node parameter = Tracer::parameterTaking(argument, call, function)) {
            readVariable(parameter, carrier.slot);
        } else if (isAnyOf(method, {"evaluate", "predict", "evaluate_generator", "predict_generator", "EvalSpec"}) ||
                   name == "tf.estimator.EvalSpec" || argument.keyword == "validation_data") {
            evaluation_ = evaluation_ ? evaluation_ : call.node();
        } else if (isFirst && startsTraining(call)) {
            trains_ = true;
        } else if (isAnyOf(call.callee().text(), {"iter", "enumerate"}) || name == "functools.partial" ||
                   isWithin(name, {"tqdm", "tf.data.Dataset.zip", "tf.data.make_one_shot_iterator"}) ||
                   method == "experimental_distribute_dataset") {
            add({call.node()});
        } else {
            isLost_ = true;
        }
    }

    bool startsTraining(const Call& call) const {
        const std::string_view method = methodOf(call.node());
        // With one batch fewer, a fixed number of steps may run out of data.
        return (isAnyOf(method, {"fit", "fit_generator"}) && !call.find(Call::keywordOnly, "steps_per_epoch")) ||
               (method == "train" && tracer_.kindOf(call.receiver()) == ObjectKind::Estimator) ||
               Script::of(call.node()).nameOf(call.callee()) == "tf.estimator.TrainSpec";
    }

    const ProjectIndex& index_;
    const Tracer& tracer_;
    std::set<Carrier> seen_;
    std::vector<Carrier> pending_;
    bool trains_ = false;
    /// The dataset reaches code that may or may not be training.
    bool isLost_ = false;
    Node evaluation_;
};

}  // namespace

bool repeatsWithoutEnd(const Tracer& tracer, Node dataset) {
    std::set<Node> seen;
    for (std::vector<Node> pending = {dataset}; !pending.empty();) {
        const Node next = pending.back();
        pending.pop_back();
        for (const Node origin : tracer.originsOf(next)) {
            if (!seen.insert(origin).second || (origin.is("call") && isEndlessRepeat(tracer, Call(origin)))) {
                continue;
            }
            if (!keepsDataset(methodOf(origin)) || isAnyOf(methodOf(origin), {"take", "take_while", "apply"}) ||
                seen.size() > mostPlacesFollowed) {
                return false;
            }
            pending.push_back(Call(origin).receiver());
        }
    }
    return !seen.empty();
}

DataUse findDataUse(const Tracer& tracer, Node dataset) {
    return DataFollower(tracer).follow(dataset);
}

ShardPurpose purposeOfShard(const Tracer& tracer, const Call& shard) {
    const std::optional<Argument> index = shard.find(1, "index");
    if (!index) {
        return ShardPurpose::Unknown;
    }
    std::vector<Node> spellings = tracer.originsOf(index->value);
    const bool isFixed = std::ranges::all_of(spellings, [](Node origin) { return origin.is("integer"); });
    spellings.push_back(index->value);
    const auto mentions = [&](Names wanted) {
        return std::ranges::any_of(spellings, [&](Node spelling) {
            return std::ranges::any_of(wordsOf(spelling.text()),
                                       [&](const std::string& word) { return isAnyOf(word, wanted); });
        });
    };
    if (mentions({"fold", "split", "val", "valid", "validation", "test", "eval"})) {
        return ShardPurpose::Split;
    }
    // A loop variable as the index means that one process takes each slice in turn, or one slice for each tower.
    if (std::ranges::any_of(index->value.all("identifier"), [&](Node name) {
            return name.role() != "attribute" && isLoopOrLambdaVariable(tracer, name);
        })) {
        return ShardPurpose::Unknown;
    }
    return mentions({"worker", "task", "rank", "host", "replica", "pipeline", "gpu", "node", "process", "device"})
               ? ShardPurpose::Ranks
           : isFixed ? ShardPurpose::Split
                     : ShardPurpose::Unknown;
}

}  // namespace npuwb
