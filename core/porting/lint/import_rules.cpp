#include "core/porting/lint/adapter_names.h"
#include "core/porting/lint/lint_rules.h"
#include "core/porting/rules/families.h"
#include "core/porting/target_detection.h"

namespace npuwb::rules {
namespace {

using namespace lint;

std::vector<Node> unboundUses(const Script& script, const std::function<bool(std::string_view)>& isWanted) {
    std::vector<Node> uses;
    std::ranges::copy_if(script.names().uses(), std::back_inserter(uses), [&](Node use) {
        return isWanted(use.text()) && script.names().bindingsReaching(use).empty();
    });
    return uses;
}

void findAdapterNotImported(RuleContext& context) {
    if (context.settings.importsAdapter) {
        return;
    }
    const Script& script = context.script;
    for (const Node string : script.module().all("string")) {
        const Node target = string.role() == "right"                 ? string.parent().firstChild().field("attribute")
                            : string.parent().is("keyword_argument") ? string.parent().firstChild()
                                                                     : Node();
        if (target.text() != "name" || stringValue(string) != "NpuOptimizer") {
            continue;
        }
        const std::optional<TargetHint> hint = hintOf(script, context.path());
        if (hint && hint->target == Target::Tf1) {
            context
                .fix(string, msg("No source file imports the adapter, so TensorFlow skips NpuOptimizer and stays on "
                                 "the CPU. Import npu_bridge."))
                .addHeader(HeaderLine::Stage::Names, "import npu_bridge");
        } else {
            context.report(string,
                           msg("No source file imports the adapter, so TensorFlow skips NpuOptimizer and stays on the "
                               "CPU. Import npu_bridge, or with TensorFlow 2 call npu_device.compat.enable_v1()."));
        }
        return;
    }
    const std::vector<Node> uses = unboundUses(script, [](std::string_view name) {
        return (name.starts_with("npu_") || name.starts_with("NPU")) && isStarExported(name);
    });
    if (!uses.empty() && !hasUnknownStar(script)) {
        context.report(uses.front(), msg("{} belongs to the adapter, but no source file imports the adapter. Import it "
                                         "from npu_bridge.npu_init.",
                                         uses.front().text()));
    }
}

void findUndefinedRewriterConfig(RuleContext& context) {
    const Script& script = context.script;
    if (hasUnknownStar(script) || std::ranges::any_of(script.names().imports(), isNpuInitStar)) {
        return;
    }
    // One import fixes every use, so only the first is reported.
    const std::vector<Node> uses = unboundUses(script, [](std::string_view name) { return name == "RewriterConfig"; });
    if (!uses.empty()) {
        const std::string module = "tensorflow.core.protobuf.rewriter_config_pb2";
        context
            .fix(uses.front(),
                 msg("RewriterConfig is never imported, so this raises NameError. Import it from {}.", module))
            .fix.header.push_back({HeaderLine::Stage::Names, module, "RewriterConfig"});
    }
}

/// What `npu_init` binds a name to; empty if it does not bind the name.
std::string boundByNpuInit(std::string_view name, bool isCompat) {
    static const std::map<std::string_view, std::string_view> borrowed = {
        {"os", "os"},
        {"session", "tensorflow.python.client.session"},
        {"session_run_hook", "tensorflow.python.training.session_run_hook"},
        {"config_pb2", "tensorflow.core.protobuf.config_pb2"},
        {"rewriter_config_pb2", "tensorflow.core.protobuf.rewriter_config_pb2"},
        {"RewriterConfig", "tensorflow.core.protobuf.rewriter_config_pb2.RewriterConfig"},
        {"util", "npu_bridge.estimator.npu.util"},
        {"profiler", "npu_bridge.profiler.profiler"},
        {"npu_cpu_ops", "npu_bridge.npu_cpu.npu_cpu_ops"}};
    if (name == "tf") {
        return isCompat ? "tensorflow.compat.v1" : "tensorflow";
    }
    if (name == "backend") {
        return isCompat ? "keras.backend" : "tensorflow.python.keras.backend";
    }
    if (const auto found = borrowed.find(name); found != borrowed.end()) {
        return std::string(found->second);
    }
    return isStarExported(name) ? "npu_bridge.npu_init." + std::string(name) : "";
}

bool meansTheSame(const Binding& binding, const std::string& replacement) {
    const std::string& imported = binding.imported;
    return imported == replacement || binding.value.is("none") ||
           (isWithin(imported, {"npu_bridge", "npu_device", "hccl"}) &&
            lastPartOf(imported) == lastPartOf(replacement)) ||
           (imported == "tensorflow.keras.backend" && replacement.ends_with("keras.backend"));
}

/// Whether the script depends on the meaning that the name has after the import.
bool needsReplacement(Node use) {
    const std::string_view member = use.parent().field("attribute").text();
    const AdapterApi* api = findAdapterApi("npu_bridge", member);
    return member == "contrib" || (api != nullptr && api->star == use.text());
}

void checkShadowing(RuleContext& context, const Import& star) {
    const PythonNames& names = context.script.names();
    const std::size_t starOffset = star.statement.range().begin;
    const bool isCompat = star.path.starts_with("npu_device");
    const auto isGlobalAndEarlier = [&](const Binding* binding) {
        const Node place = binding->kind == Binding::Kind::Definition ? binding->value : binding->node;
        return binding->offset <= starOffset && !place.enclosing({"function_definition", "class_definition", "lambda"});
    };
    std::map<std::string_view, std::pair<const Binding*, std::vector<Node>>> shadowed;
    for (const Node use : names.uses()) {
        if (use.range().begin < starOffset && !enclosingFunction(use)) {
            continue;
        }
        const std::string replacement = boundByNpuInit(use.text(), isCompat);
        const auto bindings = replacement.empty() ? std::vector<const Binding*>() : names.bindingsReaching(use);
        if (!bindings.empty() && isGlobalAndEarlier(bindings.front()) &&
            !meansTheSame(*bindings.front(), replacement)) {
            shadowed[use.text()].first = bindings.front();
            shadowed[use.text()].second.push_back(use);
        }
    }
    for (const auto& [name, found] : shadowed) {
        const auto& [binding, uses] = found;
        const Node earlier = statementOf(binding->node);
        const Message what = msg("This import rebinds {}, from line {}, to {}. Move the import above that line.", name,
                                 context.source().lineOf(binding->node.range().begin), boundByNpuInit(name, isCompat));
        // Statements in between may set the path or the environment that the adapter reads as it loads.
        const bool isMovable = shadowed.size() == 1 && !isCompat && binding->kind == Binding::Kind::Import &&
                               isFrameworkModule(binding->imported) && earlier.parent() == star.statement.parent() &&
                               std::ranges::none_of(uses, needsReplacement) &&
                               std::ranges::none_of(earlier.parent().children(), [&](Node between) {
                                   return earlier.index() < between.index() &&
                                          between.index() < star.statement.index() &&
                                          (contains(between.text(), "environ") || contains(between.text(), "sys.path"));
                               });
        if (isMovable) {
            context.fix(star.statement, what)
                .insertBefore(earlier, {std::string(star.statement.text())})
                .removeStatement(star.statement);
        } else {
            context.report(star.statement, what);
        }
    }
}

void findShadowedNames(RuleContext& context) {
    for (const Import& entry : context.script.names().imports()) {
        if (isNpuInitStar(entry)) {
            checkShadowing(context, entry);
        }
    }
}

/// The entry that a name would mean if `npu_init` exported it.
const AdapterApi* unexportedApi(std::string_view name) {
    const AdapterApi* api = findAdapterApi("npu_bridge", name);
    return api != nullptr && api->star != "yes" && !isStarExported(name) ? api : nullptr;
}

std::string moduleBeside(const Import& npuInit, const AdapterApi& api) {
    return (npuInit.path.starts_with("npu_device") ? "npu_device.compat.v1" : api.package) +
           api.module.substr(api.package.size());
}

void findBareUnexportedNames(RuleContext& context) {
    const Script& script = context.script;
    const auto star = std::ranges::find_if(script.names().imports(), isNpuInitStar);
    if (star == script.names().imports().end() || hasUnknownStar(script)) {
        return;
    }
    for (const Node use : unboundUses(script, [](std::string_view name) { return unexportedApi(name) != nullptr; })) {
        const AdapterApi& api = *unexportedApi(use.text());
        // Python 2 has a built-in reduce. It takes a function, while HCCL's reduce takes the name of a reduction.
        if (api.name == "reduce") {
            const auto reduction = use.role() == "function" ? Call(use.parent()).find(1, "reduction") : std::nullopt;
            if (!reduction || !stringValue(reduction->value)) {
                continue;
            }
        }
        // TensorFlow and many models also have these names, so the adapter's name may not be the one that is meant.
        const bool isCommon = isAnyOf(api.name, {"dropout", "gelu", "send", "receive", "broadcast", "Profiler"});
        const bool hasModule = api.star != "no" && script.names().allBindingsOf(api.star).empty();
        const std::string remedy =
            hasModule ? api.star + "." + api.name : "from " + moduleBeside(*star, api) + " import " + api.name;
        const Message what = msg("npu_init does not export {}, so this raises NameError. Write: {}", api.name, remedy);
        if (isCommon && use.role() != "function") {
            context.report(use, what);
        } else if (hasModule) {
            context.fix(use, what).replace(use, remedy);
        } else {
            context.fix(use, what).insertBefore(star->statement, {remedy});
        }
    }
}

void findUnexportedImports(RuleContext& context) {
    for (const Import& entry : context.script.names().imports()) {
        const std::string name(lastPartOf(entry.path));
        const AdapterApi* api =
            asBridgePath(entry.path) == "npu_bridge.npu_init." + name ? unexportedApi(name) : nullptr;
        if (api == nullptr) {
            continue;
        }
        const std::string module = moduleBeside(entry, *api);
        const Message what =
            msg("npu_init does not export {}, so this raises ImportError. Import it from {}.", name, module);
        if (entry.statement.children().size() == 2) {
            context.fix(entry.item, what).replace(entry.statement.firstChild(), module);
        } else {
            context.report(entry.item, what);
        }
    }
}

std::string withoutCaseAndUnderscores(std::string_view name) {
    std::string plain = lowerCase(name);
    std::erase(plain, '_');
    return plain;
}

/// The catalogue does not list everything in a module, so only a near-miss of a known name is reported as missing.
void findMisspelledMembers(RuleContext& context) {
    for (const Reference& reference : context.script.references()) {
        if (!reference.name.starts_with("npu.") || !reference.node.is("attribute")) {
            continue;
        }
        const Node member = reference.node.field("attribute");
        const std::string owner =
            asBridgePath(context.script.names().resolve(reference.node.firstChild()).value_or(""));
        for (const AdapterApi& api : adapterApis()) {
            if ((owner != api.module && owner != "builtins." + api.star &&
                 owner != "npu_bridge.npu_init." + api.star) ||
                api.kind == ApiKind::Module || member.text() == api.name) {
                continue;
            }
            if (api.kind == ApiKind::Method && member.text() == lastPartOf(api.name)) {
                context.report(member, msg("{} is a method. Call it on an instance of {}.{}.", member.text(),
                                           lastPartOf(api.module), api.name.substr(0, api.name.find('.'))));
            } else if (reference.call() &&
                       withoutCaseAndUnderscores(member.text()) == withoutCaseAndUnderscores(api.name)) {
                context
                    .fix(member, msg("{} has no {}. Did you mean {}?", lastPartOf(api.module), member.text(), api.name))
                    .replace(member, api.name);
            }
        }
    }
}

void findUnexportedNames(RuleContext& context) {
    findBareUnexportedNames(context);
    findUnexportedImports(context);
    findMisspelledMembers(context);
}

}  // namespace

std::vector<Rule> importLintRules() {
    return {
        {.id = "adapter-not-imported",
         .kind = RuleClass::Review,
         .level = Level::Warning,
         .reason = msg("Importing the adapter registers NpuOptimizer. TensorFlow skips an optimizer that it does not "
                       "know, so without the import the script runs on the CPU."),
         .caveat = msg("The script then needs the adapter, and runs on the NPU."),
         .example = "config = tf.ConfigProto()\n"
                    "config.graph_options.rewrite_options.custom_optimizers.add().name = \"NpuOptimizer\"\n",
         .check = findAdapterNotImported},
        {.id = "rewriter-config-undefined",
         .kind = RuleClass::Safe,
         .level = Level::Error,
         .reason = msg("RewriterConfig needs the star import of npu_init, or an import of its own. Without one of "
                       "these imports, the code stops with a NameError."),
         .example = "config = tf.ConfigProto()\nconfig.graph_options.rewrite_options.remapping = RewriterConfig.OFF\n",
         .check = findUndefinedRewriterConfig},
        {.id = "star-import-shadows",
         .kind = RuleClass::Review,
         .level = Level::Warning,
         .reason = msg("The star import of npu_init also defines tf, os, util, session, backend, profiler and other "
                       "names, and it overwrites any earlier definitions. Put it above the script's other imports."),
         .caveat = msg("With the fix, the name has the meaning that the script gave it."),
         .example =
             "import tensorflow.compat.v1 as tf\nfrom npu_bridge.npu_init import *\n\ntf.disable_v2_behavior()\n",
         .check = findShadowedNames},
        {.id = "api-not-exported",
         .kind = RuleClass::Safe,
         .level = Level::Error,
         .reason =
             msg("npu_init exports some of the adapter's names only through their module, and it does not export some "
                 "others at all. A few names in the vendor's API list are spelled differently in the adapter."),
         .example = "from npu_bridge.npu_init import *\n\ntrain_op = set_iteration_per_loop(sess, train_op, 10)\n",
         .check = findUnexportedNames},
    };
}

}  // namespace npuwb::rules
