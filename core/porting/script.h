#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/source/python_names.h"
#include "core/source/python_syntax.h"

namespace npuwb {

using Names = std::initializer_list<std::string_view>;

/// Which of TensorFlow's compatibility modules a name was reached through.
enum class ApiVersion { Default, V1, V2 };

/// A whole dotted name in the code that leads to an import.
struct Reference {
    Node node;
    /// The canonical name, whatever the spelling in the code: "tf.Session" for TensorFlow, without "compat.v1";
    /// "hvd.init" for Horovod; "npu.open", by its last part, for the adapter; otherwise as imported.
    std::string name;
    ApiVersion version = ApiVersion::Default;

    /// The call of it, if it is called here.
    Node call() const { return withParentheses(node).role() == "function" ? withParentheses(node).parent() : Node(); }
    bool isUnder(Names prefixes) const;
    bool isKerasModel() const {
        return isUnder({"tf.keras.Sequential", "tf.keras.Model", "tf.keras.models", "tf.keras.applications"});
    }
    std::string_view lastPart() const { return std::string_view(name).substr(name.rfind('.') + 1); }
};

/// A parsed Python file with its names resolved. The text must outlive it.
class Script : public SyntaxTree {
public:
    explicit Script(std::string_view text);

    /// The script that contains a node of Python code. The node must not be null.
    static const Script& of(Node node) { return static_cast<const Script&>(*node.tree()); }

    const SyntaxTree& tree() const { return *this; }
    Node module() const { return root(); }
    const PythonNames& names() const { return names_; }

    /// In the order of the text.
    const std::vector<Reference>& references() const { return references_; }
    /// Maps the start of a dotted name to what it means: "common.tf" to "tensorflow".
    using Synonyms = std::map<std::string, std::string>;
    void findReferences(Synonyms synonyms);
    /// As `PythonNames::resolve`, and through the synonyms.
    std::optional<std::string> resolve(Node expression) const;
    /// This and the next two also take a node of another script.
    const Reference* referenceAt(Node expression) const;
    /// Empty for an expression that is not a reference.
    std::string_view nameOf(Node expression) const;
    /// The name of what an expression calls, if it is a call.
    std::string_view calleeOf(Node expression) const;

    std::vector<Call> callsTo(Names names) const;
    /// Calls of a method of that name, on anything.
    std::vector<Call> methodCalls(std::string_view method) const;
    bool uses(Names prefixes) const;
    /// Whether it imports one of these modules, or something in one.
    bool imports(Names modules) const;

private:
    PythonNames names_;
    Synonyms synonyms_;
    std::vector<Reference> references_;
    std::unordered_map<std::uint32_t, std::size_t> referenceByNode_;
    std::multimap<std::string_view, Node> callsByName_;
    std::multimap<std::string_view, Node> callsByMethod_;
};

/// Whether a dotted path is one of these, or lies below one.
bool isWithin(std::string_view path, Names modules);

/// TensorFlow, Keras and Horovod.
bool isFrameworkModule(std::string_view path);

}  // namespace npuwb
