#include "core/base/strings.h"
#include "core/base/suggestions.h"
#include "core/porting/lint/option_sets.h"

namespace npuwb::lint {
namespace {

OptimizerEntry& entryAt(std::vector<OptimizerEntry>& entries, Node root) {
    const auto found = std::ranges::find(entries, root, &OptimizerEntry::root);
    return found != entries.end() ? *found : entries.emplace_back(OptimizerEntry{.root = root});
}

/// An entry that is stored on `self` or given to a function of this file is followed there.
bool isFollowedExit(const RuleContext& context, Node exit) {
    const Node target = assignmentTargetOf(exit);
    return (target.is("attribute") && target.firstChild().text() == "self") ||
           context.fileTracer.definitionOf(callTaking(exit).firstChild()).is("function_definition");
}

OptimizerEntry describeAddedEntry(const RuleContext& context, const Call& add, const std::vector<Access>& lists) {
    OptimizerEntry entry{.root = add.node(), .isAddedHere = true, .escapes = add.hasStar()};
    if (const auto name = add.find(Call::keywordOnly, "name")) {
        entry.names.push_back(name->value);
    }
    for (const Node exit : exitsOf(context, add.node(), {"parameter_map"})) {
        entry.escapes |= !isFollowedExit(context, exit);
        entry.options.hasRemovals |= exit.parent().parent().is("delete_statement") ||
                                     isAnyOf(exit.nextSibling().text(), {"pop", "clear", "Clear", "ClearField"});
    }
    entry.options.isComplete = !entry.escapes && !add.find(Call::keywordOnly, "parameter_map");
    for (const Access& list : lists) {
        entry.configs.push_back(list.root);
        entry.options.isComplete &=
            list.root.is("call") && std::ranges::none_of(exitsOf(context, list.root),
                                                         [&](Node exit) { return isForeignChange(context, exit); });
    }
    return entry;
}

void addMapAssignment(const Script& script, const MemberAssignment& assignment, OptionSet& options) {
    const bool lacksField = assignment.target.fromEnd(0).is("subscript");
    const Node key = assignment.target.fromEnd(lacksField ? 0 : 1).field("subscript");
    const Literal name = literalOf(script, key);
    if (name.text() == nullptr) {
        options.isComplete = false;
        return;
    }
    const Node field = lacksField ? Node() : assignment.target.fromEnd(0);
    options.uses.push_back({.name = *name.text(),
                            .option = findOption(OptionDialect::Session, *name.text()),
                            .key = key,
                            .field = std::string(field.text()),
                            .fieldName = field,
                            .setting = assignment.assignment,
                            .value = assignment.value,
                            .literal = literalOf(script, assignment.value),
                            .lacksField = lacksField});
}

/// Other optimizers, such as TensorRT's, have a parameter map too, and even share a key.
bool isMeantForAdapter(const RuleContext& context, const OptimizerEntry& entry) {
    const std::vector<OptionUse>& uses = entry.options.uses;
    const auto known = static_cast<std::size_t>(
        std::ranges::count_if(uses, [](const OptionUse& use) { return use.option != nullptr; }));
    bool hasOtherName = false;
    for (const Node name : entry.names) {
        if (const Literal literal = literalOf(context.script, name); literal.text() != nullptr) {
            const std::string written = lowerCase(*literal.text());
            if (written.starts_with("npu") || editDistance(written, lowerCase(npuOptimizerName)) <= 2) {
                return true;
            }
            hasOtherName = true;
        }
    }
    const bool usesAdapter =
        context.script.imports({"npu_bridge", "npu_device"}) || contains(context.source().text(), npuOptimizerName);
    return (known >= 2 && known * 2 > uses.size()) || (!hasOtherName && usesAdapter);
}

}  // namespace

std::vector<OptimizerEntry> findOptimizerEntries(const RuleContext& context) {
    const std::string& text = context.source().text();
    if (!contains(text, "parameter_map") && !contains(text, "custom_optimizers")) {
        return {};
    }
    std::vector<OptimizerEntry> entries;
    for (const Call& add : context.script.methodCalls("add")) {
        std::vector<Access> lists = accessesOf(context, add.receiver());
        std::erase_if(lists, [](const Access& list) { return list.fromEnd(0).text() != "custom_optimizers"; });
        if (!lists.empty()) {
            entries.push_back(describeAddedEntry(context, add, lists));
        }
    }
    const std::vector<MemberAssignment> assignments = memberAssignments(context);
    for (const MemberAssignment& assignment : assignments) {
        const Access& target = assignment.target;
        const bool setsField = target.fromEnd(2).text() == "parameter_map" && target.fromEnd(1).is("subscript");
        // A plain dict may have that name too, so only an entry that is added here counts.
        const bool setsEntry = target.fromEnd(1).text() == "parameter_map" && target.fromEnd(0).is("subscript") &&
                               std::ranges::any_of(entries, [&](const OptimizerEntry& entry) {
                                   return entry.isAddedHere && entry.root == target.root;
                               });
        if (setsField || setsEntry) {
            addMapAssignment(context.script, assignment, entryAt(entries, target.root).options);
        }
    }
    for (OptimizerEntry& entry : entries) {
        for (const MemberAssignment& assignment : assignments) {
            if (assignment.target.root == entry.root && assignment.target.fromEnd(0).text() == "name") {
                entry.names.push_back(assignment.value);
            }
        }
    }
    std::erase_if(entries, [&](const OptimizerEntry& entry) { return !isMeantForAdapter(context, entry); });
    // The adapter reads all entries of a config, and an entry from other code may belong to any config. So an entry's
    // options are known to be complete only if no other entry can share its config.
    for (OptimizerEntry& entry : entries) {
        entry.options.isComplete &= std::ranges::none_of(entries, [&](const OptimizerEntry& other) {
            return &other != &entry && (!other.isAddedHere || other.configs == entry.configs);
        });
    }
    return entries;
}

}  // namespace npuwb::lint
