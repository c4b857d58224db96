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

bool isImportStatement(Node statement) {
    return statement.isAnyOf({"import_statement", "import_from_statement"});
}

/// The place for start-up code above an import. It is outside an enclosing `try` or `if`, unless that is the main guard
/// or changes the environment first.
Node placeAbove(const RuleContext& context, const Import& entry) {
    Node statement = entry.statement;
    while (statement.parent().is("block")) {
        const Node outer = statementOf(statement.parent());
        const std::string_view above = outer.text().substr(0, entry.item.range().begin - outer.range().begin);
        const bool staysInside =
            outer.isAnyOf({"function_definition", "decorated_definition"}) || isMainGuard(outer) ||
            contains(above, "environ") || std::ranges::any_of(outer.all("call"), [&](Node call) {
                return call < entry.item && context.settings.reach->ofCall(call).hasAny(Traits::SetsEnvironment);
            });
        if (staysInside && context.source().startsLine(statement.range().begin)) {
            break;
        }
        statement = outer;
    }
    // One of the user's modules may set environment variables, so the start-up code goes below its import. But if the
    // module computes when it is imported, the adapter must start first.
    const Traits traits = context.settings.reach->ofImport(entry);
    const bool goesBelow = traits.hasAny(Traits::SetsEnvironment) && !traits.hasAny(Traits::Computes);
    const Node below = statement.nextSibling();
    return goesBelow && below && context.source().startsLine(below.range().begin) ? below : statement;
}

Node firstCodeOf(Node module) {
    Node statement = module.firstChild();
    while (isPreamble(statement) || isImportStatement(statement)) {
        statement = statement.nextSibling();
    }
    return statement;
}

/// The statements that import TensorFlow, those outside functions first.
std::vector<Node> importPlaces(const RuleContext& context) {
    std::vector<Node> places;
    for (const Import& entry : context.script.names().imports()) {
        const bool neverRuns = entry.statement.parent().parent().field("condition").text().ends_with("TYPE_CHECKING");
        if (!neverRuns && context.settings.reach->ofImport(entry).hasAny(Traits::ImportsFramework)) {
            places.push_back(placeAbove(context, entry));
        }
    }
    std::ranges::sort(places, {}, [](Node place) { return std::pair(!runsAtImport(place), place); });
    places.erase(std::unique(places.begin(), places.end()), places.end());
    return places;
}

/// Whether one of the other places always runs before this code.
bool isPreceded(const RuleContext& context, Node code, const std::vector<Node>& places, std::vector<Node>& visited) {
    const Node function = enclosingFunction(code);
    if (std::ranges::any_of(places, [&](Node place) {
            return place < code && place.parent().contains(code) && enclosingFunction(place) == function;
        })) {
        return true;
    }
    if (!function || isAmong(function, visited)) {
        return bool(function);
    }
    visited.push_back(function);
    const std::vector<Node> uses = context.fileTracer.usesOf(function);
    return uses.empty()
               ? places.front().parent().is("module")
               : std::ranges::all_of(uses, [&](Node use) { return isPreceded(context, use, places, visited); });
}

/// The places at which TensorFlow may not be loaded yet. A null place is the end of the file.
std::vector<Node> startPlaces(const RuleContext& context, const std::vector<Node>& places) {
    std::vector<Node> first;
    std::ranges::copy_if(places, std::back_inserter(first), [&](Node place) {
        std::vector<Node> visited;
        return !isPreceded(context, place, places, visited);
    });
    return first.empty() ? std::vector{places.empty() ? firstCodeOf(context.script.module()) : places.front()} : first;
}

std::size_t offsetAbove(const RuleContext& context, Node needing) {
    const SourceText& source = context.source();
    if (!needing) {
        return source.text().size();
    }
    std::size_t offset = source.lineStart(needing.range().begin);
    if (!needing.parent().is("module")) {
        return offset;
    }
    std::size_t earliest = 0;
    for (Node statement = needing.parent().firstChild(); statement != needing; statement = statement.nextSibling()) {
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

/// The start-up place whose imports are visible to a fix's code.
Node placeServing(const RuleContext& context, TextRange code, const std::vector<Node>& starts,
                  const std::vector<Node>& places) {
    const Node node = nodeAt(context.script.module(), code.begin);
    const auto serves = [&](Node place) {
        const bool isGlobal = place.parent().is("module") || (runsAtImport(place) && !context.isImported());
        return enclosingFunction(place) == enclosingFunction(node)
                   ? place.parent().is("module") || (place.parent().contains(node) && place.range().begin <= code.begin)
                   : isGlobal || place.parent().contains(node);
    };
    // A function with its own start-up place may run before the file's top-level import, so those places are tried
    // first.
    std::vector<Node> candidates(starts.rbegin(), starts.rend());
    candidates.insert(candidates.end(), places.begin(), places.end());
    if (const auto found = std::ranges::find_if(candidates, serves); found != candidates.end()) {
        return *found;
    }
    Node statement = places.empty() ? Node() : statementOf(node);
    while (statement.parent().is("block") && !context.source().startsLine(statement.range().begin)) {
        statement = statementOf(statement.parent());
    }
    return statement ? statement : starts.front();
}

/// Functions go below the imports, unless a fix among the imports calls one.
std::size_t helperOffset(const RuleContext& context, Node place, const std::vector<Fix>& fixes) {
    Node last;
    for (Node next = place; isImportStatement(next) && place.parent().is("module"); next = next.nextSibling()) {
        last = next;
    }
    const std::size_t below = context.source().nextLineStart(last.range().end);
    const bool isNeededAbove = std::ranges::any_of(fixes, [&](const Fix& fix) {
        return fix.code.begin < below && std::ranges::count(fix.header, Stage::Helpers, &HeaderLine::stage) > 0;
    });
    return last && !isNeededAbove ? below : offsetAbove(context, place);
}

}  // namespace

bool needsMainGuard(const RuleContext& context, Node statement) {
    const bool mayBeLoadedByName = context.settings.reach->ofProject().hasAny(Traits::ImportsByName) &&
                                   context.path().ends_with(".py") && !findMainGuard(context.script.module()) &&
                                   !context.settings.reach->isConsoleScript(context.fileNumber());
    const Node outermost = topLevelStatementOf(statement);
    return (context.isImported() || mayBeLoadedByName) && (outermost == statement || !isMainGuard(outermost));
}

void placeHeaders(const RuleContext& context, std::vector<Fix>& fixes) {
    if (std::ranges::all_of(fixes, [](const Fix& fix) { return fix.header.empty(); })) {
        return;
    }
    const std::vector<Node> places = importPlaces(context);
    const std::vector<Node> starts = startPlaces(context, places);
    // An import inside a function would hide the module's own use of that name, so imports go at the top level.
    const Node firstCode = firstCodeOf(context.script.module());
    const bool startsAtTop = starts.size() == 1 && !starts.front().parent().is("block");
    const std::size_t top = std::min(offsetAbove(context, starts.front()),
                                     startsAtTop ? std::string::npos : offsetAbove(context, firstCode));
    const auto startsAdapter = [](const HeaderLine& line) {
        return line.stage == Stage::Options || line.stage == Stage::Start || line.text == "import npu_bridge.npu_init";
    };
    std::map<Node, std::pair<std::size_t, std::size_t>> offsets;
    std::vector<std::vector<HeaderLine>> placed(fixes.size());
    for (std::size_t index = 0; index < fixes.size(); ++index) {
        const Fix& fix = fixes[index];
        if (fix.header.empty()) {
            continue;
        }
        for (const Node place : std::ranges::any_of(fix.header, startsAdapter)
                                    ? starts
                                    : std::vector{placeServing(context, fix.code, starts, places)}) {
            if (!offsets.contains(place)) {
                offsets[place] = {offsetAbove(context, place), helperOffset(context, place, fixes)};
            }
            for (HeaderLine line : fix.header) {
                const bool isStandard = line.stage == Stage::Standard && !line.text.starts_with("import tensorflow");
                line.offset = isStandard                     ? top
                              : line.stage == Stage::Helpers ? offsets[place].second
                                                             : offsets[place].first;
                line.isGuarded = !context.isGraphTarget() && startsAdapter(line) && needsMainGuard(context, place);
                placed[index].push_back(std::move(line));
            }
        }
    }
    for (std::size_t index = 0; index < fixes.size(); ++index) {
        fixes[index].header = std::move(placed[index]);
    }
}

std::vector<Node> findStartPlaces(const RuleContext& context) {
    return startPlaces(context, importPlaces(context));
}

TextRange headerPlace(const RuleContext& context) {
    const std::size_t offset = offsetAbove(context, findStartPlaces(context).front());
    return {offset, offset};
}

Node findStartOfWork(const RuleContext& context, Names modules) {
    const Script& script = context.script;
    const Reach& reach = *context.settings.reach;
    Node start = findStartPlaces(context).front();
    const std::size_t header = offsetAbove(context, start);
    // The weights of a model live in the session that Keras has when it is built.
    const auto bringsModel = [&](Node statement) {
        return std::ranges::any_of(script.names().imports(), [&](const Import& entry) {
            return statement.contains(entry.item) && enclosingFunction(entry.item) == enclosingFunction(statement) &&
                   reach.ofImport(entry).hasAny(Traits::BuildsKerasModel);
        });
    };
    if (start.parent().is("block")) {
        while (isImportStatement(start) && !bringsModel(start) && start.nextSibling()) {
            start = start.nextSibling();
        }
        return start;
    }
    const Node guard = findMainGuard(script.module());
    const auto isWork = [&](Node call) {
        const std::string_view name = script.calleeOf(call);
        const bool isSetUp = isWithin(name, {"os", "sys", "logging", "warnings", "npu", "atexit", "absl.flags",
                                             "tf.flags", "tf.app.flags", "tf.logging", "tf.config"}) ||
                             name.starts_with("tf.disable_") || name.starts_with("tf.enable_") ||
                             script.calleeOf(call.firstChild().firstChild()) == "npu.open";
        return runsAtImport(call) &&
               (isWithin(name, modules) || (!guard && !isSetUp) || reach.ofCall(call).hasAny(Traits::BuildsKerasModel));
    };
    for (Node statement = script.module().firstChild(); statement && statement != guard;
         statement = statement.nextSibling()) {
        if (statement.range().begin >= header &&
            (bringsModel(statement) || std::ranges::any_of(statement.all("call"), isWork))) {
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
    const ProjectIndex& index = *context.settings.index;
    if (context.settings.target != Target::Tf2 ||
        !context.settings.reach->ofRun(context.fileNumber()).hasAny(Traits::OpensDevice)) {
        return {};
    }
    // It may open the device as it is imported, or in a function that this script calls.
    const auto canOpen = [&](std::size_t file) {
        return index.files()[file].script != nullptr && index.files()[file].script->uses({"npu.open"});
    };
    for (const Import& entry : context.script.names().imports()) {
        if (context.settings.reach->ofImport(entry).hasAny(Traits::OpensDevice) ||
            std::ranges::any_of(index.filesLoadedBy(context.fileNumber(), entry.path), canOpen)) {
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
