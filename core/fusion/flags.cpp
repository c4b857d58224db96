#include "core/fusion/flags.h"

#include <re2/re2.h>

#include "core/base/strings.h"

namespace npuwb {
namespace {

const Json& flagFacts() {
    static const Json facts = loadFacts("fusion.json");
    return facts;
}

Message flagSummaryOf(const Json& entry) {
    return Message::fact(entry.at("summary").get<std::string>());
}

FusionFlagInfo::Kind flagKindOf(std::string_view id) {
    using enum FusionFlagInfo::Kind;
    if (id == "switch" || id == "number") {
        return id == "switch" ? Switch : Number;
    }
    return id == "passes" ? Passes : Types;
}

Callout flagVerdict(const FlagCheck& check) {
    const auto errors = static_cast<std::size_t>(std::ranges::count(check.findings, Level::Error, &FlagFinding::level));
    if (errors > 0) {
        return {Tone::Bad, plural(errors, "{} error: CANN would not apply these flags as you intend",
                                  "{} errors: CANN would not apply these flags as you intend", errors)};
    }
    if (std::ranges::count(check.findings, Level::Warning, &FlagFinding::level) > 0) {
        return {Tone::Warning, msg("CANN reads these flags, but see the warnings")};
    }
    return check.flags.enabled ? Callout{Tone::Good, msg("These flags switch auto-fusion on")}
                               : Callout{Tone::Info, msg("These flags switch auto-fusion off")};
}

}  // namespace

const std::vector<FusionPass>& fusionPasses() {
    static const std::vector<FusionPass> all = [] {
        std::vector<FusionPass> passes;
        for (const Json& entry : flagFacts().at("passes")) {
            passes.push_back({entry.at("name").get<std::string>(), flagSummaryOf(entry),
                              entry.value("suggested", false), entry.value("since", "")});
        }
        return passes;
    }();
    return all;
}

const std::vector<FusionFlagInfo>& fusionFlagInfos() {
    static const std::vector<FusionFlagInfo> all = [] {
        std::vector<FusionFlagInfo> infos;
        for (const Json& entry : flagFacts().at("flags")) {
            FusionFlagInfo& info = infos.emplace_back();
            entry.at("key").get_to(info.key);
            entry.at("default").get_to(info.defaultValue);
            info.kind = flagKindOf(entry.at("kind").get<std::string>());
            info.summary = flagSummaryOf(entry);
            info.since = entry.value("since", "");
            if (entry.contains("maximum")) {
                info.maximum = entry.at("maximum").get<unsigned long long>();
            }
            if (entry.contains("advice")) {
                info.advice = Message::fact(entry.at("advice").get<std::string>());
            }
        }
        return infos;
    }();
    return all;
}

bool isFusionDebugFlag(std::string_view key) {
    return isAmong(key, flagFacts().at("debug_flags").get<std::vector<std::string>>());
}

std::string FusionFlags::text() const {
    std::vector<std::string> items = {enabled ? "--enable_autofuse=true" : "--enable_autofuse=false"};
    if (!enabledPasses.empty()) {
        items.push_back("--autofuse_enable_pass=" + join(enabledPasses, ","));
    }
    if (!disabledPasses.empty()) {
        items.push_back("--autofuse_disable_pass=" + join(disabledPasses, ","));
    }
    for (const auto& [key, value] : others) {
        items.push_back(std::string("--").append(key).append("=").append(value));
    }
    return join(items, ";");
}

FusionFlags suggestedFusionFlags() {
    FusionFlags flags;
    for (const FusionPass& pass : fusionPasses()) {
        if (pass.suggested) {
            flags.enabledPasses.push_back(pass.name);
        }
    }
    return flags;
}

FusionChip fusionChip(std::string_view name) {
    const std::string plain = join(wordsOf(name), "");
    for (const Json& entry : flagFacts().at("chips")) {
        if (RE2::FullMatch(plain, RE2(entry.at("pattern").get<std::string>()))) {
            return {entry.at("fuses").get<bool>() ? FusionSupport::Present : FusionSupport::Absent,
                    entry.at("family").get<std::string>(), flagSummaryOf(entry)};
        }
    }
    return {.summary = msg("The chip {} is unknown. Only Atlas A2, Atlas A3 and Ascend 950 have auto-fusion.",
                           inQuotes(name))};
}

std::vector<std::string> fusionChipNames() {
    std::vector<std::string> names;
    for (const bool fuses : {true, false}) {
        for (const Json& entry : flagFacts().at("chips")) {
            if (entry.contains("name") && entry.at("fuses").get<bool>() == fuses) {
                names.push_back(entry.at("name").get<std::string>());
            }
        }
    }
    return names;
}

bool FlagCheck::hasErrors() const {
    return std::ranges::find(findings, Level::Error, &FlagFinding::level) != findings.end();
}

std::map<std::string, std::string> environmentVariables(const FusionEnvironment& environment) {
    std::map<std::string, std::string> variables = {{"AUTOFUSE_FLAGS", environment.flags.text()}};
    if (environment.device) {
        variables["ASCEND_DEVICE_ID"] = std::to_string(*environment.device);
    }
    if (!environment.graphDumpFolder.empty()) {
        for (const auto& [name, value] : flagFacts().at("graph_dump").items()) {
            variables[name] = value.get<std::string>();
        }
        variables["DUMP_GRAPH_PATH"] = environment.graphDumpFolder;
    }
    if (!environment.profileFolder.empty()) {
        Json options = {{"output", environment.profileFolder}};
        options.update(flagFacts().at("profiling"));
        variables["PROFILING_MODE"] = "true";
        variables["PROFILING_OPTIONS"] = toText(options, -1);
    }
    return variables;
}

std::string environmentScript(const FusionEnvironment& environment) {
    std::string script;
    for (const auto& [name, value] : environmentVariables(environment)) {
        script.append("export ").append(name).append("=").append(shellWord(value)).append("\n");
    }
    // GE creates the folder for its graphs, but the profiler needs a folder that exists.
    if (!environment.profileFolder.empty()) {
        script += "mkdir -p -- " + shellWord(environment.profileFolder) + "\n";
    }
    return script;
}

Blocks flagBlocks(const FlagCheck& check, const FusionEnvironment& environment) {
    Callout verdict = flagVerdict(check);
    if (check.chip && check.chip->support == FusionSupport::Present) {
        verdict.lines.push_back(joinMessages({Message::verbatim(check.chip->family), check.chip->summary}, ": "));
    }
    Blocks blocks = {verdict};
    for (const FlagFinding& finding : check.findings) {
        const Message text = joinMessages({levelWord(finding.level), finding.message}, ": ");
        const Message remedy = finding.correction.empty() ? Message() : msg("Write instead: {}", finding.correction);
        blocks.emplace_back(Paragraph{joinMessages({text, remedy}), toneOf(finding.level)});
    }
    blocks.emplace_back(Code{
        check.hasErrors() ? msg("The environment, with the flags corrected:") : msg("The environment for the run:"),
        std::string(trimmed(environmentScript(environment)))});
    return blocks;
}

Json toJson(const FlagCheck& check, const FusionEnvironment& environment) {
    Json findings = Json::array();
    for (const FlagFinding& finding : check.findings) {
        findings.push_back({{"rule", finding.rule},
                            {"level", levelId(finding.level)},
                            {"message", finding.message.text()},
                            {"item", finding.item},
                            {"correction", finding.correction}});
    }
    Json chip;
    if (check.chip) {
        const bool isKnown = check.chip->support != FusionSupport::Unknown;
        chip = {{"family", isKnown ? Json(check.chip->family) : Json()},
                {"has_auto_fusion", isKnown ? Json(check.chip->support == FusionSupport::Present) : Json()},
                {"summary", check.chip->summary.text()}};
    }
    return {{"findings", findings},
            {"corrected", check.flags.text()},
            {"chip", chip},
            {"environment", environmentVariables(environment)},
            {"script", environmentScript(environment)}};
}

Options optionsOf(FusionFlagsCommand& command) {
    FusionEnvironment& environment = command.environment;
    return {{"--flags", &command.flags, "TEXT",
             msg("The value of AUTOFUSE_FLAGS to check; by default the suggested flags")},
            {"--chip", &command.chip, "CHIP", msg("The chip: a family such as A2, or the name that npu-smi shows")},
            {"--device", &environment.device, "N", msg("The NPU to run on")},
            {"--graph-dump", &environment.graphDumpFolder, "DIR",
             msg("The folder for dumps of the graphs before and after fusion")},
            {"--profile", &environment.profileFolder, "DIR", msg("The folder for the profiling data")}};
}

}  // namespace npuwb
