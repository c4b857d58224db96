#include "core/adapter/option_code.h"

#include <fmt/core.h>

#include "core/adapter/option_facts.h"
#include "core/adapter/option_literals.h"
#include "core/adapter/option_writers.h"
#include "core/adapter/precision_modes.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

std::vector<NeededVariable> variablesNeededBy(const OptionValues& values, std::optional<bool> hf32,
                                              OptionDialect dialect) {
    std::vector<NeededVariable> variables;
    if (hf32 && dialect != OptionDialect::Global) {
        variables.push_back(
            {"ENABLE_HF32_EXECUTION", *hf32 ? "1" : "0",
             msg("The HF32 switch is not an option of the adapter. The code sets this environment variable itself.")});
    }
    for (const Json& entry : optionFacts().at("variables")) {
        const auto found = values.find(entry.at("key").get<std::string>());
        if (found == values.end() || entry.value("dialect", std::string(dialectId(dialect))) != dialectId(dialect)) {
            continue;
        }
        const std::string text = optionText(found->second);
        const bool isSet = !adapterOption(found->first).spelling(dialect).empty() || entry.contains("dialect");
        if (isSet && contains(text, entry.value("containing", ""))) {
            variables.push_back({entry.at("name"), entry.value("value", text), optionSentence(entry, "reason")});
        }
    }
    return variables;
}

}  // namespace

std::string folderNeededBy(const AdapterOption& option, const std::string& text) {
    if (!option.mustExist || option.type != OptionType::Json) {
        return option.mustExist ? text : "";
    }
    const Json json = Json::parse(text, nullptr, false);
    return json.contains("output") && json.at("output").is_string() ? json.at("output").get<std::string>() : "";
}

OptionCode writeOptionCode(const OptionSettings& settings, OptionDialect dialect, AdapterPackage package) {
    const OptionValues values = effectiveValues(settings);
    CodePlan plan{.package = package, .hf32 = settings.mode ? precisionMode(*settings.mode).hf32 : std::nullopt};
    OptionCode code{.dialect = dialect,
                    .variables = variablesNeededBy(values, plan.hf32, dialect),
                    .problems = findProblems(settings, dialect)};
    for (const AdapterOption& option : adapterOptions()) {
        const auto found = values.find(option.key);
        if (found == values.end()) {
            continue;
        }
        if (option.spelling(dialect).empty()) {
            const bool isCpp = dialect == OptionDialect::Cpp;
            code.code += fmt::format("{} Not set, because {} does not have it: {} = {}\n", isCpp ? "//" : "#",
                                     dialectTitle(dialect).text(Language::English), option.key,
                                     isCpp ? cppLiteral(found->second) : readablePythonLiteral(found->second));
            continue;
        }
        plan.options.push_back({&option, option.writtenIn(dialect, found->second)});
        const std::string folder = folderNeededBy(option, optionText(found->second));
        if (!isAnyOf(folder, {"", ".", "./"}) && !isAmong(folder, plan.folders)) {
            plan.folders.push_back(folder);
        }
    }
    std::string body;
    switch (dialect) {
    case OptionDialect::Session: body = writeSessionCode(plan); break;
    case OptionDialect::RunConfig: body = writeRunConfigCode(plan); break;
    case OptionDialect::Global: body = writeGlobalCode(plan); break;
    case OptionDialect::Cpp:
        body = writeCppCode(plan);
        code.cmake = writeCmakeFragment(package);
        code.compileLine = writeCompileLine(package);
        break;
    }
    // The comments come last: in a file's first two lines, Python would take "coding:" in a value for an encoding.
    code.code = code.code.empty() ? body : fmt::format("{}\n{}", body, code.code);
    return code;
}

Blocks optionBlocks(const OptionCode& code) {
    Blocks blocks;
    for (const OptionProblem& problem : code.problems) {
        blocks.emplace_back(
            Callout{toneOf(problem.level), Message::verbatim(join(problem.keys, ", ")), {problem.message}});
    }
    const auto addCode = [&](const Message& caption, const std::string& text) {
        if (!text.empty()) {
            blocks.emplace_back(Code{caption, std::string(trimmed(text))});
        }
    };
    addCode(dialectTitle(code.dialect), code.code);
    addCode(Message::verbatim("CMakeLists.txt"), code.cmake);
    addCode(msg("Or build it with g++"), code.compileLine);
    if (!code.variables.empty()) {
        blocks.emplace_back(Heading{msg("Environment variables"), 2});
    }
    for (const NeededVariable& variable : code.variables) {
        addCode(variable.reason, fmt::format("export {}={}", variable.name, shellWord(variable.value)));
    }
    return blocks;
}

Json toJson(const OptionCode& code) {
    Json variables = Json::array();
    for (const NeededVariable& variable : code.variables) {
        variables.push_back({{"name", variable.name}, {"value", variable.value}, {"reason", variable.reason.text()}});
    }
    Json problems = Json::array();
    for (const OptionProblem& problem : code.problems) {
        problems.push_back({{"rule", problem.rule},
                            {"level", levelId(problem.level)},
                            {"keys", problem.keys},
                            {"message", problem.message.text()}});
    }
    return {{"dialect", dialectId(code.dialect)},
            {"code", code.code},
            {"cmake", code.cmake.empty() ? Json() : Json(code.cmake)},
            {"compile_line", code.compileLine.empty() ? Json() : Json(code.compileLine)},
            {"variables", variables},
            {"problems", problems}};
}

}  // namespace npuwb
