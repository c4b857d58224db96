#include "core/porting/script.h"

#include "core/adapter/api_catalogue.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

bool replacePrefix(std::string& name, std::string_view prefix, std::string_view replacement) {
    const bool matches = isWithin(name, {prefix});
    if (matches) {
        name.replace(0, prefix.size(), replacement);
    }
    return matches;
}

void canonicaliseTensorFlow(Reference& reference) {
    // Private paths that scripts often import from.
    constexpr std::array<std::pair<std::string_view, std::string_view>, 7> aliases = {
        {{"tf.python.keras", "tf.keras"},
         {"tf.contrib.keras", "tf.keras"},
         {"tf.python.client.session", "tf"},
         {"tf.python.ops.nn_ops", "tf.nn"},
         {"tf.python.data.ops.dataset_ops", "tf.data"},
         {"tf.optimizers", "tf.keras.optimizers"},
         {"tf.python.training.monitored_session", "tf.train"}}};
    for (bool stripped = true; stripped;) {
        const bool isV1 = replacePrefix(reference.name, "tf.compat.v1", "tf");
        stripped = isV1 || replacePrefix(reference.name, "tf.compat.v2", "tf");
        reference.version = !stripped ? reference.version : isV1 ? ApiVersion::V1 : ApiVersion::V2;
    }
    for (const auto& [alias, name] : aliases) {
        replacePrefix(reference.name, alias, name);
    }
}

/// False for a name of no interest: a built-in, or one that only a star import can have bound.
bool canonicalise(Reference& reference, bool hasAdapterStar) {
    std::string& name = reference.name;
    if (name.starts_with("builtins.")) {
        const std::string root(split(name, '.').at(1));
        if (hasAdapterStar && (root == "tf" || root == "os")) {
            name.replace(0, name.find(root, 9) + root.size(), root == "tf" ? "tensorflow" : "os");
        } else if (!replacePrefix(name, "builtins", "npu_bridge") || !isStarExported(root)) {
            return false;
        }
    }
    if (replacePrefix(name, "tensorflow", "tf") || replacePrefix(name, "tensorflow_core", "tf")) {
        canonicaliseTensorFlow(reference);
    } else if (isWithin(name, {"npu_bridge", "npu_device", "hccl"})) {
        name = "npu." + std::string(reference.lastPart());
    } else {
        for (const std::string_view flavour : {"horovod.tensorflow.keras", "horovod.tensorflow", "horovod.keras"}) {
            replacePrefix(name, flavour, "hvd");
        }
    }
    return true;
}

std::vector<Call> callsIn(const std::multimap<std::string_view, Node>& index, Names keys) {
    std::vector<Call> calls;
    for (const std::string_view key : keys) {
        for (auto [entry, end] = index.equal_range(key); entry != end; ++entry) {
            calls.emplace_back(entry->second);
        }
    }
    return calls;
}

}  // namespace

bool isWithin(std::string_view path, Names modules) {
    return std::ranges::any_of(modules, [path](std::string_view module) {
        return path.starts_with(module) && (path.size() == module.size() || path[module.size()] == '.');
    });
}

bool isFrameworkModule(std::string_view path) {
    return path.starts_with("tensorflow") || isWithin(path, {"keras", "horovod.tensorflow", "horovod.keras", "tflearn",
                                                             "tf_slim", "tensorlayer", "sonnet"});
}

bool Reference::isUnder(Names prefixes) const {
    return isWithin(name, prefixes);
}

Script::Script(std::string_view text) : SyntaxTree(text, SourceLanguage::Python), names_(root()) {
    findReferences({});
    for (const Node call : module().all("call")) {
        if (const Node method = withoutParentheses(call.firstChild()).field("attribute")) {
            callsByMethod_.emplace(method.text(), call);
        }
    }
}

std::optional<std::string> Script::resolve(Node expression) const {
    std::optional<std::string> name = names_.resolve(expression);
    for (auto synonym = synonyms_.begin(); name && synonym != synonyms_.end(); ++synonym) {
        replacePrefix(*name, synonym->first, synonym->second);
    }
    return name;
}

void Script::findReferences(Synonyms synonyms) {
    synonyms_ = std::move(synonyms);
    callsByName_.clear();
    referenceByNode_.clear();
    references_.clear();
    const bool hasAdapterStar = std::ranges::any_of(
        names_.imports(), [](const Import& entry) { return entry.name.empty() && entry.path.ends_with(".npu_init"); });
    for (Node node : names_.uses()) {
        while (withParentheses(node).role() == "object") {
            node = withParentheses(node).parent();
        }
        if (std::optional<std::string> name = resolve(node)) {
            if (Reference reference{node, std::move(*name)}; canonicalise(reference, hasAdapterStar)) {
                references_.push_back(std::move(reference));
            }
        }
    }
    for (std::size_t i = 0; i < references_.size(); ++i) {
        referenceByNode_[references_[i].node.index()] = i;
        if (const Node call = references_[i].call()) {
            callsByName_.emplace(references_[i].name, call);
        }
    }
}

const Reference* Script::referenceAt(Node expression) const {
    if (!expression) {
        return nullptr;
    }
    const Script& owner = of(expression);
    const auto found = owner.referenceByNode_.find(withoutParentheses(expression).index());
    return found == owner.referenceByNode_.end() ? nullptr : &owner.references_[found->second];
}

std::string_view Script::nameOf(Node expression) const {
    const Reference* reference = referenceAt(expression);
    return reference == nullptr ? std::string_view() : reference->name;
}

std::string_view Script::calleeOf(Node expression) const {
    return nameOf(withoutParentheses(expression).field("function"));
}

std::vector<Call> Script::callsTo(Names names) const {
    return callsIn(callsByName_, names);
}

std::vector<Call> Script::methodCalls(std::string_view method) const {
    return callsIn(callsByMethod_, {method});
}

bool Script::uses(Names prefixes) const {
    return std::ranges::any_of(references_, [&](const Reference& reference) { return reference.isUnder(prefixes); });
}

bool Script::imports(Names modules) const {
    return std::ranges::any_of(names_.imports(), [&](const Import& entry) { return isWithin(entry.path, modules); });
}

}  // namespace npuwb
