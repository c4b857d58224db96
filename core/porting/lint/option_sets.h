#pragma once

#include "core/porting/lint/literal.h"
#include "core/porting/lint/object_flow.h"

// The adapter options that a file sets, in any dialect.
namespace npuwb::lint {

constexpr std::string_view npuOptimizerName = "NpuOptimizer";

struct OptionUse {
    /// The key or dotted path, as written.
    std::string name;
    /// Null if the dialect has none of that name.
    const AdapterOption* option = nullptr;
    /// The string or identifier with the last part of the name. Null for a positional argument.
    Node key;
    /// Only in a parameter map: what is set, "b", "i" or "s", and the identifier that says so.
    std::string field;
    Node fieldName;
    /// The assignment, keyword argument or call.
    Node setting;
    Node value;
    Literal literal;
    /// The value is assigned to the entry of a parameter map, and not to one of its fields.
    bool lacksField = false;

    Node place() const { return key ? key : setting; }
    bool hasWrongField() const { return option != nullptr && !field.empty() && field != option->field; }
};

/// The options of one optimizer entry, of one NPURunConfig, or the global ones.
struct OptionSet {
    OptionDialect dialect = OptionDialect::Session;
    std::vector<OptionUse> uses;
    /// False if code that cannot be followed may set more.
    bool isComplete = false;
    /// Options may be taken out again.
    bool hasRemovals = false;
};

/// A custom optimizer that is meant to be the adapter's.
struct OptimizerEntry {
    /// The `custom_optimizers.add()` call, or the name by which this code received an entry from other code.
    Node root;
    bool isAddedHere = false;
    /// The roots of the configs that it is added to.
    std::vector<Node> configs;
    /// The expressions given as its name.
    std::vector<Node> names;
    /// The entry is passed to code that cannot be followed.
    bool escapes = false;
    OptionSet options;
};

std::vector<OptimizerEntry> findOptimizerEntries(const RuleContext& context);
std::vector<OptionSet> findOptionSets(const RuleContext& context);

/// Whether a dotted path leads to options in that dialect, as "dump_config" does.
bool isOptionHolder(OptionDialect dialect, const std::string& path);

}  // namespace npuwb::lint
