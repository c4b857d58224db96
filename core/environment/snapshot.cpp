#include "core/environment/snapshot.h"

#include <array>
#include <utility>

#include "core/base/enum_ids.h"
#include "core/base/json.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/environment/host_facts.h"
#include "core/environment/report.h"
#include "core/io/json_file.h"
#include "core/io/text_decoding.h"

namespace npuwb {
namespace {

constexpr int snapshotVersion = 1;
constexpr std::string_view snapshotKind = "npu-workbench-environment";
constexpr std::array<std::string_view, 4> probeStateIds = {"not-run", "done", "failed", "timed-out"};
constexpr std::array<std::string_view, 3> smiOutcomeIds = {"answered", "not-installed", "timed-out"};

Json factsToJson(const HostFacts& facts) {
    Json probes = Json::object();
    for (const auto& [name, probe] : facts.probes) {
        Json records = Json::array();
        for (const auto& [key, value] : probe.records) {
            records.push_back(join({key, value}, "="));
        }
        probes[name] = {{"state", probeStateIds.at(static_cast<std::size_t>(probe.state))},
                        {"records", records},
                        {"output", probe.output}};
    }
    return {{"version", snapshotVersion},
            {"unix_time", std::chrono::system_clock::to_time_t(facts.takenAt)},
            {"host", toJson(facts.host)},
            {"stack", stackId(facts.stack)},
            {"cann_script", facts.cannScript},
            {"python", facts.python},
            {"npu_smi",
             {{"outcome", smiOutcomeIds.at(static_cast<std::size_t>(facts.devices.outcome))},
              {"program", facts.devices.program},
              {"text", facts.devices.text}}},
            {"probes", probes}};
}

HostFacts factsFromJson(const Json& json) {
    const std::chrono::seconds time(json.at("unix_time").get<std::int64_t>());
    if (!std::in_range<std::uint32_t>(time.count())) {
        throw Error(msg("unknown value {}", time.count()));
    }
    HostFacts facts{.host = fromJson<HostSpec>(json.at("host")),
                    .takenAt = std::chrono::system_clock::time_point(time),
                    .stack = stackFromId(json.at("stack").get<std::string>()),
                    .cannScript = json.at("cann_script"),
                    .python = json.at("python")};
    const Json& smi = json.at("npu_smi");
    facts.devices = {.takenAt = facts.takenAt,
                     .outcome = enumFromId<SmiOutcome>(smi.at("outcome").get<std::string>(), smiOutcomeIds),
                     .program = smi.at("program"),
                     .text = smi.at("text")};
    facts.devices.status = parseNpuSmi(facts.devices.text);
    for (const auto& entry : json.at("probes").items()) {
        Probe& probe = facts.probes[entry.key()];
        probe.state = enumFromId<ProbeState>(entry.value().at("state").get<std::string>(), probeStateIds);
        probe.output = entry.value().at("output");
        for (const std::string& record : entry.value().at("records").get<std::vector<std::string>>()) {
            const std::size_t equals = record.find('=');
            probe.records.emplace_back(record.substr(0, equals), record.substr(equals + 1));
        }
    }
    return facts;
}

HostFacts readSnapshot(const Bytes& file) {
    const std::string& path = file->name();
    const Bytes text = decodeText(file, {});
    const Json saved = text && contains(text->slice(0, 64), "{") ? parseJson(*text) : Json();
    if (!saved.contains("snapshot")) {
        throw Error::in(path, msg("this is not a snapshot. Save one on the host with: npuwb env --json > env.json"));
    }
    try {
        const Json& snapshot = saved.at("snapshot");
        if (snapshot.at("version").get<int>() <= snapshotVersion) {
            return factsFromJson(snapshot);
        }
    } catch (const std::exception& problem) {
        throw Error::in(path,
                        msg("this snapshot is damaged ({}). Save it again with: npuwb env --json", damageOf(problem)));
    }
    throw Error::in(path, msg("a newer NPU Workbench saved this snapshot. Upgrade to open it."));
}

}  // namespace

Json toJson(const EnvResult& result) {
    Json checks = Json::array();
    for (const Check& check : result.checks) {
        checks.push_back({{"id", check.id},
                          {"status", checkStatusId(check.status)},
                          {"title", check.title.text()},
                          {"found", check.found.text()},
                          {"needed", check.needed.text()},
                          {"remedy", check.remedy.text()},
                          {"command", check.command},
                          {"setup_step", check.setupStep}});
    }
    return withoutSecrets(Json{{"schema", 1},
                               {"kind", snapshotKind},
                               {"verdict", verdictId(result.verdict())},
                               {"sample", isSample(result)},
                               {"stack", stackId(result.stack)},
                               {"arch", result.setup.arch},
                               {"cann_version", result.setup.cannVersion},
                               {"checks", checks},
                               {"devices", toJson(result.devices.status)},
                               {"snapshot", factsToJson(*result.facts)}});
}

bool isSnapshotFile(const Bytes& file) {
    constexpr std::uint64_t margin = 1024;
    std::string ends = file->slice(0, margin) + file->slice(file->size() - std::min(file->size(), margin), margin);
    // Windows PowerShell redirects output as UTF-16.
    std::erase(ends, '\0');
    // Tools that sort keys move the kind behind the checks.
    return contains(ends, snapshotKind) || (contains(ends, "\"cann_version\"") && contains(ends, "\"checks\""));
}

EnvResult parseSnapshot(const Bytes& text, std::optional<Stack> stack) {
    HostFacts facts = readSnapshot(text);
    const bool isMadeUp = facts.devices.text.starts_with(sampleMark);
    facts.devices.origin = isMadeUp ? ReadingOrigin::Sample : ReadingOrigin::Snapshot;
    facts.devices.source = hostLabel(facts.host);
    const Stack judged = stack.value_or(facts.stack);
    return judgeFacts(std::move(facts), judged);
}

EnvResult loadSnapshot(const std::string& path, std::optional<Stack> stack) {
    EnvResult result = parseSnapshot(openFile(path), stack);
    result.snapshot = path;
    return result;
}

}  // namespace npuwb
