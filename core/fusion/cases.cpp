#include "core/fusion/cases.h"

#include <filesystem>

#include "core/base/error.h"
#include "core/base/resources.h"
#include "core/base/strings.h"
#include "core/base/suggestions.h"
#include "core/environment/stack.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

constexpr std::size_t mostCaseValues = std::size_t{1} << 28;

const Json& caseFacts() {
    static const Json facts = loadFacts("fusion.json");
    return facts;
}

void requireRunnableCase(const FusionCaseOptions& options) {
    stackFromId(options.stack);
    if (!isAmong(options.dtype, fusionCaseDtypes())) {
        throw Error(msg("The cases cannot run in {}. Choose float16 or float32.", inQuotes(options.dtype)));
    }
    const Shape& shape = options.shape;
    if (shape.size() < 2 || shape.size() > 5 || std::ranges::min(shape) < 2) {
        throw Error(msg("The cases cannot run with the shape {}. Give two to five sizes of 2 or more, such as 128,192.",
                        formatShape(shape)));
    }
    if (checkedByteCount(shape, 1).value_or(SIZE_MAX) > mostCaseValues) {
        throw Error(msg("The shape {} is too large for a case. Use a shape with at most {} values.", formatShape(shape),
                        mostCaseValues));
    }
    if (options.steps == 0) {
        throw Error(msg("A case needs at least one step."));
    }
}

std::string caseBody(const std::string& id) {
    std::vector<std::string> lines;
    for (const Json& entry : caseFacts().at("cases")) {
        if (entry.at("id") == id) {
            for (const Json& line : entry.at("code")) {
                lines.push_back("    " + line.get<std::string>());
            }
        }
    }
    return join(lines, "\n");
}

std::string profilingDictionary() {
    std::vector<std::string> entries;
    for (const auto& [key, value] : caseFacts().at("profiling").items()) {
        entries.push_back('"' + key + "\": " + value.dump());
    }
    return "{\n            " + join(entries, ",\n            ") + ",\n        }";
}

std::string casePath(const std::string& folder, const FusionCase& fusionCase) {
    return (std::filesystem::path(folder) / fusionCase.fileName()).string();
}

}  // namespace

FusionFlags FusionCase::flags() const {
    return {.enabledPasses = passes};
}

const std::vector<FusionCase>& fusionCases() {
    static const std::vector<FusionCase> all = [] {
        std::vector<FusionCase> cases;
        for (const Json& entry : caseFacts().at("cases")) {
            FusionCase& added = cases.emplace_back();
            entry.at("id").get_to(added.id);
            entry.at("passes").get_to(added.passes);
            added.summary = Message::fact(entry.at("summary").get<std::string>());
            if (entry.contains("advice")) {
                added.caveat = Message::fact(entry.at("advice").get<std::string>());
            }
            for (const auto& [name, types] : entry.at("group").items()) {
                added.group.push_back({name, types.get<std::vector<std::string>>()});
            }
        }
        return cases;
    }();
    return all;
}

const FusionCase& fusionCase(std::string_view id) {
    std::vector<std::string> ids;
    for (const FusionCase& known : fusionCases()) {
        if (known.id == id) {
            return known;
        }
        ids.push_back(known.id);
    }
    const std::vector<std::string> nearest = nearestNames(id, ids, 1);
    throw Error(nearest.empty() ? msg("There is no case {}. Choose from: {}.", inQuotes(id), join(ids, ", "))
                                : msg("There is no case {}. Did you mean {}?", inQuotes(id), nearest.front()));
}

const std::vector<std::string>& fusionCaseDtypes() {
    static const std::vector<std::string> dtypes = {"float16", "float32"};
    return dtypes;
}

std::vector<FusionCase> chosenFusionCases(const FusionCaseOptions& options) {
    requireRunnableCase(options);
    std::vector<FusionCase> chosen;
    for (const std::string& id : options.ids) {
        if (std::ranges::find(chosen, id, &FusionCase::id) == chosen.end()) {
            chosen.push_back(fusionCase(id));
        }
    }
    return chosen.empty() ? fusionCases() : chosen;
}

std::string fusionCaseScript(const FusionCase& fusionCase, const FusionCaseOptions& options) {
    requireRunnableCase(options);
    const Stack stack = stackFromId(options.stack);
    const bool isFirst = stack == Stack::Tf1;
    std::vector<std::string> members;
    members.reserve(fusionCase.group.size());
    for (const FusionMember& member : fusionCase.group) {
        members.push_back(member.name + " (" + member.types.front() + ")");
    }
    const std::map<std::string, std::string, std::less<>> values = {
        {"ID", fusionCase.id},
        {"STACK", stackTitle(stack)},
        {"SUMMARY", fusionCase.summary.source()},
        {"GROUP", join(members, ", ")},
        {"FLAGS", shellWord(fusionCase.flags().text())},
        {"IMPORT", isFirst ? "import tensorflow as tf" : "import tensorflow.compat.v1 as tf"},
        {"ADAPTER", isFirst ? "    from npu_bridge import npu_init  # noqa: F401  (registers NpuOptimizer)"
                            : "    import npu_device\n\n    npu_device.compat.enable_v1()"},
        {"SHAPE", formatIndex(options.shape)},
        {"DTYPE", options.dtype},
        {"STEPS", std::to_string(options.steps)},
        {"PROFILING", profilingDictionary()},
        {"BODY", caseBody(fusionCase.id)}};
    std::string script;
    bool isName = false;
    for (const std::string_view piece : split(resource("templates/fusion/case.py.in"), '@')) {
        script += isName ? std::string_view(values.at(std::string(piece))) : piece;
        isName = !isName;
    }
    return script;
}

std::vector<std::string> writeFusionCases(const std::string& folder, const FusionCaseOptions& options, bool replace) {
    std::vector<std::string> paths;
    std::vector<std::string> scripts;
    for (const FusionCase& chosen : chosenFusionCases(options)) {
        const std::string& path = paths.emplace_back(casePath(folder, chosen));
        scripts.push_back(fusionCaseScript(chosen, options));
        if (!replace && pathExists(path) && readFile(path) != scripts.back()) {
            throw Error::in(path, msg("A different script is already there. Move it, or choose another folder."));
        }
    }
    std::error_code failure;
    std::vector<std::string> made;
    if (std::filesystem::create_directories(folder, failure)) {
        made.push_back(folder);
    }
    if (failure) {
        throw Error::in(folder, msg("The folder for the cases cannot be created: {}. Choose another folder.",
                                    systemReason(failure.value())));
    }
    try {
        for (std::size_t i = 0; i < paths.size(); ++i) {
            if (!pathExists(paths[i])) {
                made.push_back(paths[i]);
            }
            writeFile(paths[i], scripts[i]);
        }
    } catch (const Error&) {
        std::for_each(made.rbegin(), made.rend(),
                      [&](const std::string& path) { std::filesystem::remove(path, failure); });
        throw;
    }
    return paths;
}

std::string describeGroup(const FusionCase& fusionCase) {
    std::vector<std::string> types;
    types.reserve(fusionCase.group.size());
    for (const FusionMember& member : fusionCase.group) {
        types.push_back(member.types.front());
    }
    return join(types, " + ");
}

Table casesTable(const std::vector<FusionCase>& cases) {
    Table table{.columns = {{msg("Case"), Align::Left},
                            {msg("Fusion pass"), Align::Left},
                            {msg("Should fuse"), Align::Left},
                            {msg("What it computes"), Align::Left}}};
    for (const FusionCase& listed : cases) {
        Cell group = Cell::verbatim(describeGroup(listed));
        group.hint = listed.caveat;
        table.rows.push_back({Cell::verbatim(listed.id),
                              listed.passes.empty() ? Cell{} : Cell::verbatim(join(listed.passes, ",")), group,
                              Cell::of(listed.summary)});
    }
    return table;
}

Blocks caseBlocks(const std::string& folder, const FusionCaseOptions& options) {
    const std::vector<FusionCase> cases = chosenFusionCases(options);
    Blocks blocks = {Callout{Tone::Good,
                             plural(cases.size(), "Wrote {} case to {}", "Wrote {} cases to {}", cases.size(), folder),
                             {Message::verbatim(stackTitle(stackFromId(options.stack)) + ", " + options.dtype + ", " +
                                                formatShape(options.shape))}},
                     casesTable(cases)};
    for (const FusionCase& written : cases) {
        if (!written.caveat.empty()) {
            blocks.emplace_back(Paragraph{joinMessages({Message::verbatim(written.id), written.caveat}, ": ")});
        }
    }
    const std::string command = "python3 " + shellWord(casePath(folder, cases.front()));
    blocks.emplace_back(Code{msg("Run a case on the CPU, with fusion off, and with fusion on:"),
                             command + " --cpu --output cpu.npz\nenv -u AUTOFUSE_FLAGS " + command +
                                 " --output off.npz\nAUTOFUSE_FLAGS=" + shellWord(cases.front().flags().text()) + " " +
                                 command + " --output on.npz"});
    return blocks;
}

Json toJson(const FusionCase& fusionCase) {
    Json group = Json::array();
    for (const FusionMember& member : fusionCase.group) {
        group.push_back({{"name", member.name}, {"types", member.types}});
    }
    return {{"id", fusionCase.id},
            {"file", fusionCase.fileName()},
            {"summary", fusionCase.summary.text()},
            {"passes", fusionCase.passes},
            {"flags", fusionCase.flags().text()},
            {"group", group},
            {"caveat", fusionCase.caveat.empty() ? Json() : Json(fusionCase.caveat.text())}};
}

Options optionsOf(FusionCaseOptions& options) {
    return {{"--case", listValue(&options.ids), "ID,...", msg("Use only these test cases; by default all"), "cases"},
            {"--stack", &options.stack, "tf1|tf2",
             msg("The cases' TensorFlow: 1.15 (the default), or 2.6.5 in compat mode"), "stack"},
            {"--dtype", &options.dtype, "float16|float32",
             msg("The data type of the cases' inputs; float32 by default"), "dtype"},
            {"--shape", shapeValue(&options.shape), "SIZES",
             msg("The shape of each case's main input; 128,192 by default"), "shape"},
            {"--steps", &options.steps, "N", msg("How many times each case runs its graph; 100 by default"), "steps"}};
}

Options optionsOf(FusionCasesCommand& command) {
    return Options{{"DIR", &command.folder, "", msg("The folder for the scripts")}} + optionsOf(command.cases);
}

}  // namespace npuwb
