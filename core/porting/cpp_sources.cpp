#include "core/porting/cpp_sources.h"

#include <fmt/core.h>

#include "core/adapter/option_literals.h"
#include "core/base/strings.h"
#include "core/porting/project_tree.h"
#include "core/porting/rules/adapter_options.h"

namespace npuwb {
namespace {

std::string withoutBlanks(std::string_view text) {
    std::string compact(text);
    std::erase_if(compact, isBlank);
    return compact;
}

std::vector<std::string> settingsFor(const std::string& options, const ProjectSettings& settings) {
    std::vector<std::string> lines = {
        "auto* npu_rewrites = " + options + "config.mutable_graph_options()->mutable_rewrite_options();",
        "auto* npu_optimizer = npu_rewrites->add_custom_optimizers();",
        "npu_optimizer->set_name(\"NpuOptimizer\");",
        "auto& npu_settings = *npu_optimizer->mutable_parameter_map();",
        "npu_settings[\"use_off_line\"].set_b(true);",
        "npu_settings[\"graph_run_mode\"].set_i(1);  // 1 for training, 0 for online inference",
        "npu_rewrites->set_remapping(::tensorflow::RewriterConfig::OFF);",
        "npu_rewrites->set_memory_optimization(::tensorflow::RewriterConfig::MANUAL);"};
    if (const PrecisionMode* mode = settings.mode) {
        lines.insert(lines.end() - 2, fmt::format(R"(npu_settings["{}"].set_s("{}");)", mode->option, mode->value));
    }
    for (const auto& [key, value] : rules::chosenOptions(settings)) {
        if (const std::string& field = adapterOption(key).field; !field.empty()) {
            std::erase_if(lines, [&key = key](const std::string& line) { return contains(line, '"' + key + '"'); });
            lines.insert(lines.end() - 2,
                         fmt::format(R"(npu_settings["{}"].set_{}({});)", key, field, cppLiteral(value)));
        } else {
            lines.insert(lines.end() - 2, fmt::format("// The C++ API has no option {}.", key));
        }
    }
    return lines;
}

Message buildAdvice(const ProjectSettings& settings) {
    const char* plugIns = settings.target == Target::Tf1 ? "npu_bridge/_tf_adapter.so"
                                                         : "npu_device/compat/v1/_tf_adapter.so npu_device/_npu_ops.so";
    const Message hf32 = settings.mode != nullptr && settings.mode->hf32
                             ? msg("Set {} too.", fmt::format("ENABLE_HF32_EXECUTION={:d}", *settings.mode->hf32))
                             : Message();
    return joinMessages(
        {msg("Compile with -D_GLIBCXX_USE_CXX11_ABI=0. Link with -Wl,--no-as-needed, then {} from site-packages, "
             "CANN's libindextransform.so, TensorFlow's _pywrap_tensorflow_internal.so and libtensorflow_framework.so, "
             "and libpython. Before running, source /usr/local/Ascend/cann/set_env.sh.",
             plugIns),
         hf32});
}

class CppPorter {
public:
    CppPorter(PortedFile& file, const ProjectSettings& settings)
        : file_(file), source_(file.source), settings_(settings), tree_(source_.text(), SourceLanguage::Cpp) {
        learnSpellings();
    }

    void run() {
        for (const Node declaration : tree_.root().all("declaration")) {
            portDeclaration(declaration);
        }
        for (const Node member : tree_.root().all("field_declaration")) {
            if (isOptionsType(member.field("type")) && member.field("declarator").is("field_identifier")) {
                leaveToUser(member);
            }
        }
        for (const std::string_view kind : {"call_expression", "compound_literal_expression", "new_expression"}) {
            for (const Node made : tree_.root().all(kind)) {
                if (makesOptions(made) && !isAmong(made, initialisers_)) {
                    portTemporary(made);
                }
            }
        }
        std::ranges::sort(file_.fixes, {}, [](const Fix& fix) { return fix.code.begin; });
        if (firstLine_ > 0) {
            report("cpp-build", firstLine_, buildAdvice(settings_));
        }
    }

private:
    void learnSpellings() {
        for (const Node alias : tree_.root().all("namespace_alias_definition")) {
            if (isAnyOf(alias.children().back().text(), {"tensorflow", "::tensorflow"})) {
                spellings_.push_back(std::string(alias.firstChild().text()) + "::SessionOptions");
            }
        }
        for (const Node declaration : tree_.root().all("using_declaration")) {
            const std::string text = withoutBlanks(declaration.text());
            if (text.ends_with("namespacetensorflow;") || text.ends_with("::tensorflow;") ||
                text.ends_with("tensorflow::SessionOptions;")) {
                spellings_.emplace_back("SessionOptions");
            }
        }
        for (const Node alias : tree_.root().all("alias_declaration")) {
            if (isOptionsType(alias.field("type"))) {
                spellings_.emplace_back(alias.field("name").text());
            }
        }
    }

    bool isOptionsType(Node type) const {
        const std::string name = withoutBlanks(type.text().substr(0, 200));
        for (Node space = type.enclosing({"namespace_definition"}); space && name == "SessionOptions";
             space = space.enclosing({"namespace_definition"})) {
            if (space.field("name").text().starts_with("tensorflow")) {
                return true;
            }
        }
        return isAmong(name, spellings_);
    }

    bool makesOptions(Node value) const {
        const bool isMaking = value.isAnyOf({"call_expression", "compound_literal_expression", "new_expression"});
        return isMaking && isOptionsType(value.firstChild()) && !value.firstChild().nextSibling().firstChild();
    }

    void portDeclaration(Node declaration) {
        for (const Node declarator : declaration.children()) {
            const Node value = declarator.field("value");
            const Node name = declarator.is("init_declarator") ? declarator.firstChild() : declarator;
            const bool isFresh =
                makesOptions(value) || (isOptionsType(declaration.field("type")) &&
                                        (!value || (value.is("initializer_list") && !value.firstChild())));
            const bool isPointer = name.is("pointer_declarator") && value.is("new_expression");
            // A copy has the settings of its original, and a constant is ported by its initialiser.
            if (declarator.role() != "declarator" || !isFresh || !(name.is("identifier") || isPointer)) {
                continue;
            }
            const bool isConstant = std::ranges::any_of(declaration.children(), [](Node part) {
                return part.isAnyOf({"type_qualifier", "storage_class_specifier"});
            });
            if (isConstant || !declaration.parent().is("compound_statement")) {
                if (!makesOptions(value)) {
                    leaveToUser(declaration);
                }
                continue;
            }
            initialisers_.push_back(value);
            insertSettings(declaration, isPointer ? std::string(name.children().back().text()) + "->"
                                                  : std::string(name.text()) + ".");
        }
    }

    /// Lines one level deeper than `place`, each after a line end.
    std::string indented(const std::vector<std::string>& lines, std::size_t place) const {
        const std::string_view own = source_.indentationAt(place);
        const std::string start = std::string(source_.newlineAt(place))
                                      .append(own)
                                      .append(own.starts_with('\t') ? "\t"
                                              : own.size() % 4 == 0 ? "    "
                                                                    : "  ");
        return start + join(lines, start) + std::string(source_.newlineAt(place)).append(own);
    }

    void insertSettings(Node declaration, const std::string& options) {
        const TextRange range = declaration.range();
        const std::string_view rest =
            trimmed(std::string_view(source_.text()).substr(range.end, source_.lineEnd(range.end) - range.end));
        const std::size_t offset = rest.starts_with("//") ? source_.lineEnd(range.end) : range.end;
        const std::string block =
            std::string(source_.newlineAt(range.begin)).append(source_.indentationAt(range.begin)) + "{" +
            indented(settingsFor(options, settings_), range.begin) + "}";
        addFix(declaration, {{offset, offset}, block});
        for (const Node assignment : declaration.parent().all("assignment_expression")) {
            if (withoutBlanks(assignment.firstChild().text()) == options + "config") {
                report("cpp-manual", source_.lineOf(assignment.range().begin),
                       msg("This assignment discards the NPU settings"));
            }
        }
    }

    void portTemporary(Node made) {
        if (made.is("new_expression")) {
            return leaveToUser(made);
        }
        std::vector<std::string> lines = settingsFor("npu_options.", settings_);
        lines.insert(lines.begin(), "::tensorflow::SessionOptions npu_options;");
        lines.emplace_back("return npu_options;");
        addFix(made, {made.range(), "[] {" + indented(lines, made.range().begin) + "}()"});
    }

    void addFix(Node code, const TextEdit& edit) {
        firstLine_ = firstLine_ > 0 ? firstLine_ : source_.lineOf(code.range().begin);
        if (!settings_.isOn("cpp-session-options")) {
            return;
        }
        file_.fixes.push_back(makeFix(ruleById("cpp-session-options"), file_, code.range(),
                                      msg("Add the NPU optimizer to these session options")));
        file_.fixes.back().edits = {edit};
    }

    void leaveToUser(Node code) {
        firstLine_ = firstLine_ > 0 ? firstLine_ : source_.lineOf(code.range().begin);
        report("cpp-manual", source_.lineOf(code.range().begin),
               msg("These session options cannot be changed where they are created"));
    }

    void report(const char* rule, std::size_t line, const Message& what) {
        if (settings_.isOn(rule)) {
            file_.findings.push_back(makeFinding(rule, file_.path, line, what));
        }
    }

    PortedFile& file_;
    const SourceText& source_;
    const ProjectSettings& settings_;
    SyntaxTree tree_;
    std::vector<std::string> spellings_ = {"tensorflow::SessionOptions", "::tensorflow::SessionOptions"};
    std::vector<Node> initialisers_;
    std::size_t firstLine_ = 0;
};

}  // namespace

bool mentionsSessionOptions(std::string_view text) {
    return contains(text, "SessionOptions");
}

void portCppSource(PortedFile& file, const ProjectSettings& settings) {
    const std::size_t ported = file.source.text().find("\"NpuOptimizer\"");
    if (ported == std::string::npos) {
        CppPorter(file, settings).run();
    } else if (settings.isOn("already-ported")) {
        file.findings.push_back(makeFinding("already-ported", file.path, file.source.lineOf(ported),
                                            msg("The adapter is already started here")));
    }
}

}  // namespace npuwb
