#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/porting/output/entries.h"

namespace npuwb {
namespace {

Json effectJson(Effect effect) {
    return effect == Effect::None ? Json() : Json(effect == Effect::DropsData ? "drops_data" : "changes_numerics");
}

Json entryJson(const PortEntry& entry) {
    const Finding& finding = *entry.finding;
    Json json = {{"rule", finding.rule},
                 {"file", finding.file},
                 {"line", finding.line},
                 {"column", finding.column},
                 {"level", levelId(entry.level)},
                 {"class", ruleClassId(entry.fix != nullptr ? entry.rule->kind : RuleClass::Manual)},
                 {"message", finding.message.text()},
                 {"id", entry.id},
                 {"reached", entry.isReached}};
    if (finding.cell > 0) {
        json.update({{"cell", finding.cell}, {"cell_line", finding.cellLine}});
    }
    if (entry.fix != nullptr) {
        json.update(
            {{"applied", entry.isApplied}, {"offered", entry.isOffered}, {"effect", effectJson(entry.rule->effect)}});
    }
    if (entry.edit) {
        json.update({{"applied", entry.isApplied}, {"text", maskSecrets(join(entry.edit->added, "\n"))}});
    }
    if (entry.settled != Settled::No) {
        constexpr std::array reasons = {"", "done", "not_relevant", "silenced", "excluded", "fixed_by_edit"};
        json.update({{"why", reasons.at(static_cast<std::size_t>(entry.settled))}, {"note", entry.note}});
    }
    return json;
}

}  // namespace

Json toJson(const PortResult& result, const Decisions& decisions) {
    const PortEntries entries = listEntries(result, decisions);
    const PortCounts counts = countEntries(result, entries);
    Json json = {{"target", targetId(result.target)},
                 {"target_reason", result.targetReason.text()},
                 {"request", toJson(result.request)},
                 {"files_analysed", counts.filesAnalysed},
                 {"files_changed", counts.filesChanged},
                 {"lines", counts.lines},
                 {"entry_scripts", entryScriptsOf(result)},
                 {"api_source", result.usesWorkbook ? "workbook" : "built_in"},
                 {"api_calls", Json::object()},
                 {"findings", Json::array()},
                 {"set_aside", Json::array()},
                 {"rules", Json::object()}};
    const ApiTally tally = tallyApis(result);
    for (std::size_t status = 0; status < apiStatusCount; ++status) {
        json["api_calls"][std::string(apiStatusId(static_cast<ApiStatus>(status)))] = tally.calls.at(status);
    }
    Json& findings = json["findings"];
    Json& setAside = json["set_aside"];
    Json& rules = json["rules"];
    for (const PortEntry& entry : entries) {
        (entry.settled == Settled::No ? findings : setAside).push_back(entryJson(entry));
        if (!rules.contains(entry.rule->id)) {
            rules[entry.rule->id] = toJson(*entry.rule);
        }
    }
    return json;
}

Json toJson(const Rule& rule) {
    return {{"rule", rule.id},
            {"class", ruleClassId(rule.kind)},
            {"lint", rule.isLint},
            {"level", levelId(rule.level)},
            {"effect", effectJson(rule.effect)},
            {"reason", rule.reason.text()},
            {"caveat", rule.caveat.text()}};
}

}  // namespace npuwb
