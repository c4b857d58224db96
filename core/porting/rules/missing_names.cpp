#include <re2/re2.h>

#include "core/base/json.h"
#include "core/porting/rules/families.h"

// Names that the target's TensorFlow does not have.
namespace npuwb::rules {
namespace {

using NameSet = std::set<std::string, std::less<>>;

/// The shortest start of a dotted name that is in the set; empty if none is.
std::string listedStartOf(const std::string& name, const NameSet& names) {
    for (std::size_t end = 0; end != std::string::npos;) {
        end = name.find('.', end + 1);
        if (names.contains(std::string_view(name).substr(0, end))) {
            return name.substr(0, end);
        }
    }
    return {};
}

/// The message to show if the target does not have this import path; otherwise empty.
Message whyMissing(std::string_view path, Target target) {
    static const Json facts = loadFacts("tensorflow_names.json");
    static const auto moved = facts.at("moved").get<NameSet>();
    static const auto removed = facts.at("removed").get<NameSet>();
    static const auto added = facts.at("added").get<NameSet>();
    static const auto later = facts.at("later").get<NameSet>();
    if (!isWithin(path, {"tensorflow"})) {
        return {};
    }
    const bool isV1 = isWithin(path, {"tensorflow.compat.v1"});
    const bool isV2 = isWithin(path, {"tensorflow.compat.v2"});
    const std::string name =
        "tf" + std::string(path.substr(std::string_view(isV1 || isV2 ? "tensorflow.compat.v1" : "tensorflow").size()));
    if (const std::string missing = listedStartOf(name, later); !missing.empty()) {
        return msg("{} is newer than TensorFlow 2.6", missing);
    }
    if (target == Target::Tf1) {
        // The contents of compat.v2 in TensorFlow 1.15 are not known.
        const std::string missing = isV2 ? "" : listedStartOf(name, added);
        return missing.empty() ? Message() : msg("TensorFlow 1.15 does not have {}", missing);
    }
    if (const std::string missing = listedStartOf(name, removed); !missing.empty()) {
        return msg("TensorFlow 2.6 does not have {}", missing);
    }
    const std::string missing = isV1 ? "" : listedStartOf(name, moved);
    return missing.empty() ? Message()
                           : msg("TensorFlow 2.6 has {} only as tf.compat.v1{}", missing, missing.substr(2));
}

class MissingNames {
public:
    explicit MissingNames(RuleContext& context) : context_(context), names_(context.script.names()) {
        for (const FixBuilder& fix : context.fixes()) {
            for (const TextEdit& edit : fix.fix.edits) {
                if (!edit.range.empty()) {
                    replaced_.emplace(edit.range.end, edit.range.begin);
                }
            }
            for (const Node statement : fix.removedStatements) {
                replaced_.emplace(statement.range().end, statement.range().begin);
            }
        }
    }

    void report() {
        std::vector<std::pair<Node, Message>> missing;
        for (const Import& entry : names_.imports()) {
            if (Message why = whyMissing(entry.path, context_.settings.target); !why.empty()) {
                missing.emplace_back(entry.item, std::move(why));
            }
        }
        // An assignment such as `tf.Session = tf.compat.v1.Session` adds the name to TensorFlow.
        NameSet supplied;
        for (const Reference& reference : context_.script.references()) {
            const std::string path =
                reference.isUnder({"tf"}) ? context_.script.resolve(reference.node).value_or("") : "";
            if (reference.node.role() == "left" && reference.node.parent().is("assignment")) {
                supplied.insert(path);
            } else if (Message why = whyMissing(path, context_.settings.target);
                       !why.empty() && listedStartOf(path, supplied).empty() && !isDecidedAtBinding(reference.node)) {
                missing.emplace_back(reference.node, std::move(why));
            }
        }
        for (const auto& [node, why] : missing) {
            missingNodes_.insert(node);
        }
        for (auto& [node, why] : missing) {
            if (!isReplaced(node) && !isGuarded(node)) {
                context_.report(node, std::move(why));
            }
        }
    }

private:
    bool isReplaced(Node node) const {
        const auto edit = replaced_.upper_bound(node.range().begin);
        return edit != replaced_.end() && edit->second < node.range().end;
    }

    /// True if the name's first part is itself missing, which is reported where that part is bound. Also true if the
    /// first part may refer to either version of the API.
    bool isDecidedAtBinding(Node reference) const {
        const std::vector<const Binding*> bindings = names_.bindingsReaching(reference.all("identifier").front());
        return std::ranges::any_of(bindings, [&](const Binding* binding) {
            const std::string path = binding->value ? names_.resolve(binding->value).value_or("") : binding->imported;
            return !whyMissing(path, context_.settings.target).empty() ||
                   (bindings.size() > 1 && contains(path, ".compat.v") && context_.settings.target == Target::Tf1) ||
                   (bindings.size() > 1 && contains(path, ".compat.v1"));
        });
    }

    bool testsVersion(Node condition) const {
        static const RE2 test(R"((?i)\b(?:hasattr|getattr|dir)\(|__version__|\b(?:tf|tensorflow)\.version|)"
                              R"((?:\b|_)(?:tf|tensorflow)_?(?:major|ver|v?[12]))",
                              RE2::Latin1);
        const auto matches = [](Node code) { return RE2::PartialMatch(std::string(code.text()), test); };
        return matches(condition) || std::ranges::any_of(condition.all("identifier"), [&](Node name) {
                   return std::ranges::any_of(names_.bindingsReaching(name), [&](const Binding* binding) {
                       return binding->kind == Binding::Kind::Value && matches(binding->value);
                   });
               });
    }

    /// Whether it has a handler that is meant for a missing name.
    static bool expectsMissingName(Node tryStatement) {
        // A catch-all handler around a long body is meant for other failures, and not for a missing name.
        constexpr std::size_t mostStatements = 3;
        const Node body = tryStatement.field("body");
        const bool isShort = body.children().size() <= mostStatements && body.all("block").size() == 1;
        return std::ranges::any_of(tryStatement.children(), [&](Node clause) {
            const std::string_view caught = clause.firstChild().is("block") ? "Exception" : clause.firstChild().text();
            return clause.is("except_clause") &&
                   (contains(caught, "ImportError") || contains(caught, "ModuleNotFoundError") ||
                    contains(caught, "AttributeError") || (contains(caught, "Exception") && isShort));
        });
    }

    bool holdsMissingName(Node code) const {
        const auto first = missingNodes_.lower_bound(code);
        return first != missingNodes_.end() && code.contains(*first);
    }

    /// Whether `outer` runs its part `inner` only with another TensorFlow, or recovers if that fails.
    bool guards(Node outer, Node inner) const {
        if (outer.is("try_statement")) {
            // A handler runs only if the body fails.
            return expectsMissingName(outer) &&
                   (inner.role() == "body" || (inner.is("except_clause") != holdsMissingName(outer.field("body"))));
        }
        if (outer.isAnyOf({"if_statement", "elif_clause"})) {
            return testsVersion(outer.field("condition"));
        }
        if (outer.isAnyOf({"conditional_expression", "boolean_operator"})) {
            return testsVersion(outer.is("boolean_operator") ? outer.firstChild() : outer.firstChild().nextSibling());
        }
        if (!outer.is("block") || !outer.parent().is("function_definition")) {
            return false;
        }
        return std::ranges::any_of(outer.all("return_statement"), [&](Node exit) {
            const Node branch = exit.parent().parent();
            return branch.is("if_statement") && branch.parent() == outer && branch < inner &&
                   testsVersion(branch.field("condition"));
        });
    }

    bool isGuarded(Node node) const {
        for (; node.parent(); node = node.parent()) {
            if (guards(node.parent(), node)) {
                return true;
            }
        }
        return false;
    }

    RuleContext& context_;
    const PythonNames& names_;
    /// The ranges that fixes remove, as a map from the end of each range to its start.
    std::map<std::size_t, std::size_t> replaced_;
    std::set<Node> missingNodes_;
};

}  // namespace

std::vector<Rule> missingNameFindings() {
    return {
        {.id = "api-missing",
         .level = Level::Error,
         .reason = msg("The script stops here, because the target's TensorFlow does not have this name. Use the "
                       "equivalent name of that version, or port to another target."),
         .example = "layer = tf.keras.layers.MultiHeadAttention(8, 64)\n",
         .check = [](RuleContext& context) { MissingNames(context).report(); }},
    };
}

}  // namespace npuwb::rules
