#include "core/porting/header_place.h"

#include "core/base/strings.h"

namespace npuwb {
namespace {

using Stage = HeaderLine::Stage;

bool runsAtImport(Node node) {
    return !node.enclosing({"function_definition", "lambda"});
}

bool isPreamble(Node statement) {
    return isDocstring(statement) || statement.is("future_import_statement");
}

/// The first top-level statement that imports TensorFlow, or may run code that needs the adapter.
Node firstStatementNeedingAdapter(const RuleContext& context) {
    const Script& script = context.script;
    Node first;
    const auto consider = [&](Node node) {
        if (const Node statement = topLevelStatementOf(node);
            statement && (!first || statement.index() < first.index())) {
            first = statement;
        }
    };
    for (const Import& entry : script.names().imports()) {
        if (runsAtImport(entry.item) && context.settings.leadsToFramework(entry.path)) {
            consider(entry.item);
        }
    }
    if (!first) {
        const std::vector<Node> statements = script.module().children();
        const auto code = std::ranges::find_if(statements, [](Node statement) {
            return !isPreamble(statement) && !statement.isAnyOf({"import_statement", "import_from_statement"});
        });
        return code == statements.end() ? Node() : *code;
    }
    for (const Node call : script.module().all("call")) {
        if (call.index() < first.index() && runsAtImport(call) && context.tracer.definitionOf(call.firstChild())) {
            consider(call);
        }
    }
    consider(findMainGuard(script.module()));
    return first;
}

}  // namespace

std::size_t findHeaderOffset(const RuleContext& context) {
    const SourceText& source = context.source();
    const Node needing = firstStatementNeedingAdapter(context);
    if (!needing) {
        return source.text().size();
    }
    std::size_t offset = source.lineStart(needing.range().begin);
    std::size_t earliest = 0;
    for (const Node statement : context.script.module().children()) {
        if (statement.index() >= needing.index()) {
            break;
        }
        if (isPreamble(statement) && statement.range().end > offset) {
            return source.nextLineStart(needing.range().end);
        }
        // A statement that ends on this line, before a semicolon.
        offset = statement.range().end > offset ? source.lineStart(statement.range().begin) : offset;
        earliest = statement.range().end;
    }
    // Comments right above a statement stay with it, unless they are the file's heading.
    const auto isComment = [&](std::size_t start) { return start >= earliest && source.code()[start] == '#'; };
    std::size_t above = offset;
    while (above > 0 && isComment(source.lineStart(above - 1))) {
        above = source.lineStart(above - 1);
    }
    return source.lineOf(above) > 2 ? above : offset;
}

TextRange headerPlace(const RuleContext& context) {
    const std::size_t offset = findHeaderOffset(context);
    return {offset, offset};
}

Node findStartOfWork(const RuleContext& context, Names modules) {
    const Script& script = context.script;
    const Node guard = findMainGuard(script.module());
    const std::size_t header = findHeaderOffset(context);
    for (const Node call : script.module().all("call")) {
        const Node statement = topLevelStatementOf(call);
        if (guard && statement.index() >= guard.index()) {
            break;
        }
        if (!runsAtImport(call) || call.range().begin < header) {
            continue;
        }
        const std::string_view name = script.calleeOf(call);
        const bool isSetUp = isWithin(name, {"os", "sys", "logging", "warnings", "npu", "atexit", "absl.flags",
                                             "tf.flags", "tf.app.flags", "tf.logging", "tf.config"}) ||
                             name.starts_with("tf.disable_") || name.starts_with("tf.enable_") ||
                             script.calleeOf(call.firstChild().firstChild()) == "npu.open";
        if (isWithin(name, modules) || (!guard && !isSetUp)) {
            return statement;
        }
    }
    return guard.field("consequence").firstChild();
}

Node findAdapterStart(const RuleContext& context) {
    if (context.settings.target != Target::Tf1) {
        const std::vector<Call> starts =
            context.script.callsTo({context.settings.target == Target::Tf2 ? "npu.open" : "npu.enable_v1"});
        return starts.empty() ? Node() : starts.front().node();
    }
    for (const Import& entry : context.script.names().imports()) {
        if (isWithin(entry.path, {"npu_bridge"})) {
            return entry.statement;
        }
    }
    return {};
}

Node findImportThatOpens(const RuleContext& context) {
    for (const Import& entry : context.script.names().imports()) {
        const auto opens = [&](std::string_view part) { return context.settings.openingModules.contains(part); };
        if (context.settings.target == Target::Tf2 && !isFrameworkModule(entry.path) &&
            std::ranges::any_of(split(entry.path, '.'), opens)) {
            return entry.statement;
        }
    }
    return {};
}

FixBuilder& proposeAdapterImport(RuleContext& context) {
    if (context.settings.target == Target::CompatV1) {
        FixBuilder& fix =
            context.fixAs("compat-enable", headerPlace(context), msg("Import npu_device and switch it to graph mode"));
        fix.addHeader(Stage::Names, "import npu_device.compat.v1.npu_init");
        fix.addHeader(Stage::Start, fix.devicePackage() + ".compat.enable_v1()");
        return fix;
    }
    const bool isTf1 = context.settings.target == Target::Tf1;
    FixBuilder& fix =
        context.fixAs("npu-import", headerPlace(context), msg("Import {}", isTf1 ? "npu_bridge" : "npu_device"));
    if (isTf1) {
        fix.addHeader(Stage::Names, "import npu_bridge.npu_init");
    }
    return fix;
}

void addAdapterImport(RuleContext& context) {
    const std::deque<FixBuilder>& fixes = context.fixes();
    const auto isStart = [](const FixBuilder& fix) {
        return isAnyOf(fix.fix.rule->id, {"npu-import", "compat-enable", "device-open"});
    };
    const auto needsStart = [&](const FixBuilder& fix) {
        return fix.usesAdapter && !isStart(fix) && (context.isGraphTarget() || !fix.fix.header.empty());
    };
    if (findAdapterStart(context) || std::ranges::none_of(fixes, needsStart)) {
        return;
    }
    const auto start = static_cast<std::size_t>(std::ranges::find_if(fixes, isStart) - fixes.begin());
    if (start == fixes.size()) {
        proposeAdapterImport(context).fix.followsOthers = true;
    }
    for (FixBuilder& fix : context.fixes()) {
        if (needsStart(fix)) {
            fix.fix.needs.push_back(start);
        }
    }
}

}  // namespace npuwb
