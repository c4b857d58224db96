#include "core/porting/lint/cpp_options.h"

#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/porting/lint/option_faults.h"
#include "core/porting/lint/silencing.h"

namespace npuwb {
namespace {

Node withoutIndirection(Node expression) {
    while (expression.isAnyOf({"parenthesized_expression", "pointer_expression"})) {
        expression = expression.firstChild();
    }
    return expression;
}

/// The name of the method that an expression calls, and the object that it is called on.
Node cppMethodOf(Node call) {
    return call.field("function").field("field");
}
Node cppReceiverOf(Node call) {
    return withoutIndirection(call.field("function").field("argument"));
}

lint::Literal cppLiteralOf(Node expression) {
    using Type = lint::Literal::Type;
    const std::string_view text = expression.text();
    if (expression.isAnyOf({"true", "false"})) {
        return {Type::Switch, expression.is("true"), expression};
    }
    if (const auto number = parseInteger<std::int64_t>(text); expression.is("number_literal") && number >= 0) {
        return {Type::Integer, *number, expression};
    }
    if (expression.is("raw_string_literal")) {
        const auto content = expression.all("raw_string_content");
        return {Type::Text, std::string(content.empty() ? "" : content.front().text())};
    }
    const bool isString = expression.is("string_literal") && text.size() >= 2 && text.starts_with('"');
    const auto value = isString ? lint::withoutEscapes(text.substr(1, text.size() - 2)) : std::nullopt;
    return value ? lint::Literal{Type::Text, *value, expression} : lint::Literal();
}

/// Reads one function, since C++ scripts build their options in one place.
class CppOptionReader {
public:
    explicit CppOptionReader(Node function) : function_(function) {}

    std::vector<lint::OptionSet> read() {
        for (const Node subscript : function_.all("subscript_expression")) {
            const Node index = subscript.children().back();
            const Node setting =
                subscript.parent().is("field_expression") ? subscript.parent().parent() : subscript.parent();
            add(subscript.firstChild(), index.is("subscript_argument_list") ? index.firstChild() : index, setting,
                setting.is("assignment_expression") ? setterOfVariable(setting.field("right")) : setting);
        }
        for (const Node call : function_.all("call_expression")) {
            if (isAnyOf(cppMethodOf(call).text(), {"insert", "emplace", "erase", "clear"})) {
                const Node given = call.field("arguments");
                const Node first = given.firstChild();
                const Node pair = first.is("initializer_list")  ? first
                                  : first.is("call_expression") ? first.field("arguments")
                                                                : given;
                add(cppReceiverOf(call), pair.firstChild(), call, setterOfVariable(pair.firstChild().nextSibling()));
            }
        }
        std::vector<lint::OptionSet> sets;
        for (auto& [optimizer, set] : sets_) {
            if (!isAnotherOptimizer(optimizer)) {
                sets.push_back(std::move(set));
            }
        }
        return sets;
    }

private:
    /// The variable of the optimizer whose parameter map an expression is; empty for anything else.
    std::string_view optimizerOf(Node map) const {
        map = withoutIndirection(map);
        Node value = map;
        for (const Node declarator : function_.all("init_declarator")) {
            const auto names = declarator.firstChild().all("identifier");
            if (!names.empty() && names.front().text() == map.text() && declarator.index() < map.index()) {
                value = withoutIndirection(declarator.field("value"));
            }
        }
        return cppMethodOf(value).text() == "mutable_parameter_map" ? cppReceiverOf(value).text() : "";
    }

    /// The latest call that gave an `AttrValue` variable its value.
    Node setterOfVariable(Node variable) const {
        Node setter;
        for (const Node call : function_.all("call_expression")) {
            if (variable && call.index() < variable.index() && cppReceiverOf(call).text() == variable.text()) {
                setter = call;
            }
        }
        return setter;
    }

    bool isAnotherOptimizer(std::string_view optimizer) const {
        return std::ranges::any_of(function_.all("call_expression"), [&](Node call) {
            const lint::Literal name = cppLiteralOf(call.field("arguments").firstChild());
            return cppMethodOf(call).text() == "set_name" && cppReceiverOf(call).text() == optimizer &&
                   name.text() != nullptr && *name.text() != lint::npuOptimizerName;
        });
    }

    bool isHandedOn(std::string_view optimizer) const {
        return std::ranges::any_of(function_.all("argument_list"), [&](Node list) {
            return std::ranges::any_of(list.children(), [&](Node argument) {
                return withoutIndirection(argument).text() == optimizer || optimizerOf(argument) == optimizer;
            });
        });
    }

    void add(Node map, Node key, Node setting, Node setter) {
        const std::string_view optimizer = optimizerOf(map);
        if (optimizer.empty()) {
            return;
        }
        const auto [entry, isNew] = sets_.try_emplace(optimizer, lint::OptionSet{OptionDialect::Cpp});
        lint::OptionSet& set = entry->second;
        if (isNew) {
            set.isComplete = contains(function_.text(), "add_custom_optimizers") && !isHandedOn(optimizer);
        }
        const lint::Literal name = cppLiteralOf(key);
        const Node method = cppMethodOf(setter);
        if (name.text() == nullptr || !method.text().starts_with("set_") || method.text() == "set_") {
            set.isComplete = false;
            set.hasRemovals |= isAnyOf(cppMethodOf(setting).text(), {"erase", "clear"});
            return;
        }
        const Node value = setter.field("arguments").firstChild();
        set.uses.push_back({.name = *name.text(),
                            .option = findOption(OptionDialect::Cpp, *name.text()),
                            .key = key,
                            .field = std::string(method.text().substr(4)),
                            .fieldName = method,
                            .setting = setting,
                            .value = value,
                            .literal = cppLiteralOf(value)});
    }

    Node function_;
    std::map<std::string_view, lint::OptionSet> sets_;
};

/// The words are the same as in Python, so the comment is read as a Python one.
bool cppCommentSilences(const std::string& comment, const std::string& rule) {
    const SourceText python("#" + comment + "\n");
    const Script script(python.text());
    return Silencing(script, python).silences({.rule = rule, .line = 1});
}

/// One `AttrValue` may serve several options, and a change that suits one would spoil the others.
void withdrawSharedFixes(const lint::OptionSet& set, std::vector<lint::OptionFault>& faults) {
    for (lint::OptionFault& fault : faults) {
        if (std::ranges::count_if(set.uses, [&](const lint::OptionUse& use) {
                return use.fieldName == fault.place || use.value == fault.place;
            }) > 1) {
            fault.edits.clear();
        }
    }
}

}  // namespace

void lintCppSource(PortedFile& file, const ProjectSettings& settings) {
    const SourceText& source = file.source;
    if (!contains(source.text(), lint::npuOptimizerName)) {
        return;
    }
    const SyntaxTree tree(source.text(), SourceLanguage::Cpp);
    std::vector<lint::OptionFault> faults;
    for (const Node function : tree.root().all("function_definition")) {
        if (contains(function.text(), "mutable_parameter_map") && !function.enclosing({"function_definition"})) {
            for (const lint::OptionSet& set : CppOptionReader(function).read()) {
                lint::findNameFaults(set, faults);
                lint::findValueFaults(set, faults);
                lint::findCombinationFaults(set, faults);
                lint::findMixlistFileFaults(set, settings.folder, file.path, faults);
                withdrawSharedFixes(set, faults);
            }
        }
    }
    for (lint::OptionFault& fault : faults) {
        const std::size_t offset = fault.place.range().begin;
        const Rule& rule = ruleById(fault.rule);
        const bool isSilenced = std::ranges::any_of(tree.comments(), [&](TextRange comment) {
            return source.lineOf(comment.begin) == source.lineOf(offset) &&
                   cppCommentSilences(source.text().substr(comment.begin, comment.end - comment.begin), rule.id);
        });
        if (isSilenced || !settings.isOn(rule.id)) {
            continue;
        }
        Fix fix = makeFix(rule, file, fault.place.range(), std::move(fault.message));
        fix.finding.level = fault.level.value_or(rule.level);
        fix.finding.column = columnOf(source, offset);
        fix.edits = std::move(fault.edits);
        if (fix.edits.empty()) {
            file.findings.push_back(std::move(fix.finding));
        } else {
            file.fixes.push_back(std::move(fix));
        }
    }
    std::ranges::sort(file.fixes, {}, [](const Fix& fix) { return fix.code.begin; });
}

}  // namespace npuwb
