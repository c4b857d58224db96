#include "core/porting/rules/cudnn.h"
#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

constexpr std::string_view cudnnPrefix = "CuDNN";
constexpr std::string_view cudnnModule = "cudnn_recurrent";

/// "LSTM" or "GRU" for the CuDNN layer of Keras at this import path; otherwise empty.
std::string standardLayerFor(std::string_view path) {
    const std::string_view name = path.substr(path.rfind('.') + 1);
    const bool isKeras = isWithin(path, {"keras", "tf", "tensorflow", "tensorflow_core"}) && contains(path, "keras.");
    return isKeras && isAnyOf(name, {"CuDNNLSTM", "CuDNNGRU"}) ? std::string(name.substr(cudnnPrefix.size())) : "";
}

/// The standard layers take other parameters between `units` and these.
void namePositionalArguments(FixBuilder& fix, const Call& call, const std::string& layer) {
    std::vector<std::string_view> parameters = split(
        "units kernel_initializer recurrent_initializer bias_initializer unit_forget_bias kernel_regularizer "
        "recurrent_regularizer bias_regularizer activity_regularizer kernel_constraint recurrent_constraint "
        "bias_constraint return_sequences return_state go_backwards stateful",
        ' ');
    if (layer == "GRU") {
        std::erase(parameters, "unit_forget_bias");
    }
    for (std::size_t position = 1; position < parameters.size(); ++position) {
        if (const auto argument = call.find(position, parameters[position]); argument && argument->keyword.empty()) {
            fix.wrap(argument->node, std::string(parameters[position]) + "=", "");
        }
    }
}

bool isClassInTypeTest(Node use) {
    const Node list = (use.parent().is("tuple") ? use.parent() : use).parent();
    return list.is("argument_list") && isAnyOf(list.parent().firstChild().text(), {"isinstance", "issubclass"});
}

/// Whether the class itself is needed, so that a function that makes the layer cannot replace it.
bool needsTheClass(Node use) {
    return withParentheses(use).role() == "object" || use.parent().role() == "superclasses";
}

/// Adds cuDNN's settings to one use of the class that the fix renames.
void addCudnnSettings(FixBuilder& fix, Node use, const std::string& layer) {
    if (withParentheses(use).role() == "function") {
        const Call call(withParentheses(use).parent());
        namePositionalArguments(fix, call, layer);
        for (const auto& [keyword, value] : cudnnSettingsOf(layer)) {
            if (!call.find(Call::keywordOnly, keyword)) {
                fix.addArgument(call, std::string(keyword).append("=").append(value));
            }
        }
    } else if (!isClassInTypeTest(use)) {
        fix.wrap(use, fix.standardModule("functools") + ".partial(", ", " + cudnnArgumentsOf(layer) + ")");
    }
}

void reportClassUse(RuleContext& context, Node use) {
    context.reportAs("cuda-only-api", use,
                     msg("{} is used as a class, so it was not replaced by the standard layer", use.text()));
}

void replaceAttributeUses(RuleContext& context) {
    for (const Node attribute : context.script.module().all("attribute")) {
        const Node name = attribute.field("attribute");
        const std::string layer = name.text().starts_with(cudnnPrefix)
                                      ? standardLayerFor(context.script.resolve(attribute).value_or(""))
                                      : "";
        const Node owner = attribute.field("object");
        if (layer.empty() || attribute.role() == "left") {
            continue;
        }
        if (needsTheClass(attribute) || owner.text() == cudnnModule) {
            reportClassUse(context, attribute);
            continue;
        }
        FixBuilder& fix = context.fix(attribute, msg("Replace {} with the equivalent {}", name.text(), layer));
        addCudnnSettings(fix.replace(name, layer), attribute, layer);
        if (owner.field("attribute").text() == cudnnModule) {
            fix.replace(owner.field("attribute"), "recurrent");
        }
    }
}

/// Replaces the layers that a file imports by name. That is one fix, since the import and its uses go together.
class ImportedCudnnLayers {
public:
    explicit ImportedCudnnLayers(RuleContext& context) : context_(context), names_(context.script.names()) {
        std::ranges::copy_if(names_.imports(), std::back_inserter(imports_), [](const Import& entry) {
            return entry.statement.is("import_from_statement") && !standardLayerFor(entry.path).empty();
        });
    }

    void replace() {
        const std::vector<std::pair<Node, std::string>> uses = findUses();
        for (const auto& [use, layer] : uses) {
            if (needsTheClass(use) || (imports_.empty() && !isFreeFor(layer))) {
                reportClassUse(context_, use);
                return;
            }
        }
        if (imports_.empty() && uses.empty()) {
            return;
        }
        FixBuilder& fix = context_.fix(uses.empty() ? imports_.front().item : uses.front().first,
                                       msg("Replace the imported CuDNN layers with the equivalent standard layers"));
        for (const auto& [use, layer] : uses) {
            if (use.text() == std::string(cudnnPrefix) + layer) {
                fix.replace(use, nameFor(fix, layer));
            }
            addCudnnSettings(fix, use, layer);
        }
        replaceImports(fix);
    }

private:
    /// Each use with its standard layer.
    std::vector<std::pair<Node, std::string>> findUses() const {
        const bool hasStar = std::ranges::any_of(names_.imports(), [](const Import& entry) {
            return entry.name.empty() && isFrameworkModule(entry.path) && entry.path.ends_with("keras.layers");
        });
        std::vector<std::pair<Node, std::string>> uses;
        if (imports_.empty() && !hasStar) {
            return uses;
        }
        for (const Node use : names_.uses()) {
            if (!use.text().starts_with(cudnnPrefix) && std::ranges::count(imports_, use.text(), &Import::name) == 0) {
                continue;
            }
            const std::vector<const Binding*> bindings = names_.bindingsReaching(use);
            std::string layer = bindings.empty() && hasStar ? standardLayerFor("keras." + std::string(use.text())) : "";
            for (const Binding* binding : bindings) {
                layer = layer.empty() ? standardLayerFor(binding->imported) : layer;
            }
            if (!layer.empty()) {
                uses.emplace_back(use, layer);
            }
        }
        return uses;
    }

    /// Whether the name is unused, or means that layer of Keras.
    bool isFreeFor(const std::string& layer) const {
        return std::ranges::all_of(names_.allBindingsOf(layer), [&](const Binding* binding) {
            return isFrameworkModule(binding->imported) && contains(binding->imported, "keras.layers.") &&
                   binding->imported.ends_with("." + layer);
        });
    }

    std::string nameFor(const FixBuilder& fix, const std::string& layer) const {
        return isFreeFor(layer) ? layer : fix.freshName("Standard" + layer);
    }

    /// Whether the standard layer is imported beside this import, or at the top of the file above it.
    bool isImportedAlready(const Import& entry, const std::string& layer) const {
        return isFreeFor(layer) && std::ranges::any_of(names_.allBindingsOf(layer), [&](const Binding* binding) {
                   const Node statement = statementOf(binding->node);
                   return statement == entry.statement ||
                          (statement.parent().is("module") && statement.range().end < entry.statement.range().begin);
               });
    }

    void replaceImports(FixBuilder& fix) const {
        std::map<Node, std::set<Node>> unneeded;
        for (const Import& entry : imports_) {
            const std::string layer = standardLayerFor(entry.path);
            const std::string name =
                entry.name == std::string(cudnnPrefix) + layer ? nameFor(fix, layer) : std::string(entry.name);
            keepForOtherFiles(fix, entry, name, layer);
            std::set<Node>& items = unneeded[entry.statement];
            if (!entry.item.field("alias") && isImportedAlready(entry, layer)) {
                items.insert(entry.item);
            } else {
                fix.replace(entry.item, name == layer ? layer : std::string(layer).append(" as ").append(name));
            }
        }
        for (const auto& [statement, items] : unneeded) {
            removeImportItems(fix, statement, items);
        }
    }

    /// Another file may take the layer from this one, under its old name.
    void keepForOtherFiles(FixBuilder& fix, const Import& entry, const std::string& name,
                           const std::string& layer) const {
        const auto mayTakeIt = [&](const IndexedFile& file) {
            return file.script != &context_.script && file.script != nullptr &&
                   !file.script->names().usesOf(entry.name).empty() &&
                   std::ranges::none_of(file.script->names().allBindingsOf(entry.name),
                                        [](const Binding* binding) { return isFrameworkModule(binding->imported); });
        };
        if (!context_.isImported() || std::ranges::none_of(context_.settings.index->files(), mayTakeIt)) {
            return;
        }
        const SourceText& source = context_.source();
        const std::size_t below = source.nextLineStart(entry.statement.range().end);
        const std::string_view newline = source.newlineAt(entry.statement.range().begin);
        fix.replace(TextRange{below, below},
                    fmt::format("{}{}{} = {}.partial({}, {}){}", source.lineStart(below) == below ? "" : newline,
                                source.indentationAt(entry.statement.range().begin), entry.name,
                                fix.standardModule("functools"), name, cudnnArgumentsOf(layer), newline));
    }

    static void removeImportItems(FixBuilder& fix, Node statement, const std::set<Node>& unneeded) {
        std::vector<Node> items = statement.children();
        items.erase(items.begin());
        if (items.size() == unneeded.size()) {
            fix.removeStatement(statement);
            return;
        }
        if (const Node last = statement.field("module_name").children().back(); last.text() == cudnnModule) {
            fix.replace(last, "recurrent");
        }
        // Each item is removed with the comma after it. Items at the end are removed with the comma before them.
        std::size_t end = items.size();
        while (unneeded.contains(items[end - 1])) {
            --end;
        }
        fix.replace(TextRange{items[end - 1].range().end, items.back().range().end}, "");
        for (std::size_t index = 0; index < end; ++index) {
            if (unneeded.contains(items[index])) {
                fix.replace(TextRange{items[index].range().begin, items[index + 1].range().begin}, "");
            }
        }
    }

    RuleContext& context_;
    const PythonNames& names_;
    std::vector<Import> imports_;
};

void replaceCudnnLayers(RuleContext& context) {
    if (contains(context.source().text(), cudnnPrefix)) {
        replaceAttributeUses(context);
        ImportedCudnnLayers(context).replace();
        for (const Node call : context.script.module().all("call")) {
            const std::optional<Argument> name =
                call.firstChild().text() == "getattr" ? Call(call).find(1, "") : std::nullopt;
            const auto isCudnn = [](Node origin) { return stringValue(origin).value_or("").starts_with(cudnnPrefix); };
            if (name && std::ranges::any_of(context.tracer.originsOf(name->value), isCudnn)) {
                reportClassUse(context, call);
            }
        }
    }
}

}  // namespace

bool usesCudnnLayers(const Script& script) {
    return contains(script.module().text(), cudnnPrefix) &&
           std::ranges::any_of(script.module().all("identifier"), [](Node name) {
               return isAnyOf(name.text(), {"CuDNNLSTM", "CuDNNGRU"}) && name.role() != "name";
           });
}

std::vector<std::pair<std::string, std::string>> cudnnSettingsOf(std::string_view layer) {
    // In TensorFlow 1 and in compat.v1, the defaults are hard_sigmoid and False.
    std::vector<std::pair<std::string, std::string>> settings = {{"recurrent_activation", "\"sigmoid\""}};
    if (layer == "GRU") {
        settings.emplace_back("reset_after", "True");
    }
    return settings;
}

std::string cudnnArgumentsOf(std::string_view layer) {
    std::vector<std::string> arguments;
    for (const auto& [keyword, value] : cudnnSettingsOf(layer)) {
        arguments.push_back(std::string(keyword).append("=").append(value));
    }
    return join(arguments, ", ");
}

std::vector<Rule> cudnnLayerRules() {
    return {
        {.id = "cudnn-layer",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .effect = Effect::ChangesNumerics,
         .reason = msg("CuDNNLSTM and CuDNNGRU run only on an NVIDIA GPU. With these settings, the standard layers "
                       "compute the same equations, and Keras converts weights from an HDF5 file as it loads them."),
         .caveat = msg("Training can differ a little, because an LSTM has one bias and cuDNN has two. A layer without "
                       "a name gets a different default name, such as lstm instead of cu_dnnlstm. This affects "
                       "get_layer and loading weights by name."),
         .example = "layer = tf.compat.v1.keras.layers.CuDNNGRU(64, return_sequences=True)\n",
         .check = replaceCudnnLayers},
    };
}

}  // namespace npuwb::rules
