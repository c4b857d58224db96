#include "core/porting/port_request.h"

#include <utility>

#include "core/adapter/precision_modes.h"
#include "core/base/enum_ids.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/sample_files.h"
#include "core/porting/lint/lint.h"

namespace npuwb {
namespace {

Value nameOriginValue(NameOrigin* origin) {
    static constexpr std::array<std::string_view, 3> ids = {"script", "file", "builder"};
    return wordValue(
        origin, "script|file|builder", [](std::string_view id) { return enumFromId<NameOrigin>(id, ids); },
        [](NameOrigin given) { return ids.at(static_cast<std::size_t>(given)); });
}

}  // namespace

std::string_view targetId(Target target) {
    return target == Target::Tf1 ? "tf1" : target == Target::Tf2 ? "tf2" : "compat-v1";
}

std::string_view distributedId(Distributed mode) {
    return mode == Distributed::Horovod ? "horovod" : mode == Distributed::TfStrategy ? "tf_strategy" : "none";
}

std::optional<Target> parseTarget(std::string_view id) {
    for (const Target target : {Target::Tf1, Target::Tf2, Target::CompatV1}) {
        if (id == targetId(target)) {
            return target;
        }
    }
    if (id != "auto") {
        throw Error(msg("There is no target {}. Give --target auto, tf1, tf2 or compat-v1.", inQuotes(id)));
    }
    return std::nullopt;
}

Distributed parseDistributed(std::string_view id) {
    for (const Distributed mode : {Distributed::None, Distributed::Horovod, Distributed::TfStrategy}) {
        if (id == distributedId(mode)) {
            return mode;
        }
    }
    throw Error(msg("There is no distribution mode {}. Give -d horovod or -d tf_strategy.", inQuotes(id)));
}

Options optionsOf(PortRequest& request) {
    const auto targetWord = [](const std::optional<Target>& target) { return target ? targetId(*target) : "auto"; };
    Value compat;
    compat.takes = Value::Takes::Nothing;
    compat.take = [&](const std::string& /*word*/, const std::string& /*option*/) {
        if (std::exchange(request.target, Target::CompatV1) == Target::Tf1) {
            throw Error(
                msg("-c means graph mode on TensorFlow 2, which contradicts --target tf1. Give only one of the two."));
        }
    };
    return {
        {"-i,--input", pathValue(&request.input, PathRole::Sources), "DIR", msg("The source folder"), "input"},
        {"--target", wordValue(&request.target, "auto|tf1|tf2|compat-v1", parseTarget, targetWord), "TARGET",
         msg("auto, tf1, tf2 or compat-v1"), "target"},
        {"-c,--compat", compat, "", msg("The same as --target compat-v1")},
        {"-d,--distributed_mode",
         wordValue(&request.distributed, "none|horovod|tf_strategy", parseDistributed, distributedId), "MODE",
         msg("horovod or tf_strategy"), "distributed"},
        {"-m,--main", &request.entryScripts, "FILE", msg("An entry script; by default the scripts that run a model"),
         "entry_scripts"},
        {"--safe-only", &request.safeOnly, "", msg("Leave out the fixes that need review"), "safe_only"},
        {"--disable", &request.disabledRules, "RULE", msg("Switch a rule off"), "disabled_rules"},
        {"--enable", &request.enabledRules, "RULE", msg("Switch on a rule that is off by default"), "enabled_rules"},
        {"--mode", &request.mode, "MODE", msg("Write this precision mode's settings into the code"), "mode"},
        {"--option", optionValuesValue(&request.options), "KEY=VALUE", msg("Write this adapter option into the code"),
         "options"},
        {"--keep", &request.kept, "NAME", msg("Keep this operator or scope in float32 in the ported code"), "kept"},
        savedAs("tuned", &request.isTuned),
        savedAs("tuned_on", nameOriginValue(&request.tunedOn)),
        savedAs("lint_only", &request.lintOnly),
        {"-l,--list", pathValue(&request.workbook), "XLSX", msg("The vendor's API support workbook"), "workbook"}};
}

PortRequest withTunedSettings(PortRequest request, const std::string& mode, const std::vector<std::string>& kept,
                              NameOrigin origin) {
    if (request.mode && &precisionMode(*request.mode) != &precisionMode(mode)) {
        throw Error(msg("The operators were tuned for {}, not for {}. Leave the mode out, or tune again in that mode.",
                        mode, *request.mode));
    }
    request.mode = mode;
    request.isTuned = true;
    if (!kept.empty()) {
        request.tunedOn = request.kept.empty() ? origin : std::max(request.tunedOn, origin);
    }
    for (const std::string& name : kept) {
        if (!isAmong(name, request.kept)) {
            request.kept.push_back(name);
        }
    }
    return request;
}

void requireSoundOptions(const PortRequest& request) {
    // A problem that only one dialect has is not an error here. It becomes a finding in the file that uses that
    // dialect.
    const OptionSettings settings{request.mode, request.options};
    const std::vector<OptionProblem> global = findProblems(settings, OptionDialect::Global);
    for (const OptionProblem& problem : findProblems(settings, OptionDialect::Session)) {
        const bool isEverywhere = problem.rule != "option-illegal-value" ||
                                  std::ranges::count(global, problem.keys, &OptionProblem::keys) > 0;
        if (problem.level == Level::Error && problem.rule != "option-not-in-dialect" && isEverywhere) {
            throw Error(problem.message);
        }
    }
}

std::string commandLine(const PortRequest& request) {
    return request.lintOnly ? commandLine(LintRequest{{request.input}, request.disabledRules})
                            : commandLine<PortRequest>(request);
}

PortRequest samplePortRequest() {
    return {.input = unpackSample("project")};
}

}  // namespace npuwb
