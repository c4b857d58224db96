#include "core/porting/output/entries.h"

#include "core/io/sample_paths.h"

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
                 {"level", levelId(finding.level)},
                 {"class", ruleClassId(entry.fix != nullptr ? entry.rule->kind : RuleClass::Manual)},
                 {"message", finding.message.text()}};
    if (finding.cell > 0) {
        json.update({{"cell", finding.cell}, {"cell_line", finding.cellLine}});
    }
    if (entry.fix != nullptr) {
        json.update({{"id", entry.fix->id}, {"applied", entry.isApplied}, {"effect", effectJson(entry.rule->effect)}});
    }
    return json;
}

}  // namespace

std::vector<PortEntry> listEntries(const PortResult& result, const Decisions& decisions) {
    std::vector<PortEntry> entries;
    const auto addFindings = [&](const std::vector<Finding>& findings) {
        for (const Finding& finding : findings) {
            entries.push_back({&finding, &ruleById(finding.rule)});
        }
    };
    addFindings(result.findings);
    for (const PortedFile& file : result.files) {
        const auto first = std::ssize(entries);
        const std::vector<bool> applied = appliedFixes(result, file, decisions);
        for (std::size_t index = 0; index < applied.size(); ++index) {
            if (const Fix& fix = file.fixes[index]; applied[index] || !fix.followsOthers) {
                entries.push_back({&fix.finding, fix.rule, &fix, applied[index]});
            }
        }
        addFindings(file.findings);
        std::ranges::stable_sort(entries.begin() + first, entries.end(), {},
                                 [](const PortEntry& entry) { return entry.finding->line; });
    }
    return entries;
}

std::string placeOf(const Finding& finding) {
    return finding.line == 0 ? finding.file : finding.file + ":" + lineLabelOf(finding);
}

std::vector<std::string> entryScriptsOf(const PortResult& result) {
    std::vector<std::string> paths;
    for (const PortedFile& file : result.files) {
        if (file.isEntry) {
            paths.push_back(file.path);
        }
    }
    return paths;
}

ApiTally tallyApis(const PortResult& result) {
    ApiTally tally;
    std::set<std::string_view> seen;
    for (const PortedFile& file : result.files) {
        for (const ApiUse& use : file.apiUses) {
            ++tally.calls.at(static_cast<std::size_t>(use.status));
            tally.distinct.at(static_cast<std::size_t>(use.status)) += seen.insert(use.name).second ? 1 : 0;
        }
    }
    return tally;
}

Json toJson(const PortResult& result, const Decisions& decisions) {
    const PortCounts counts = countPort(result, decisions);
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
                 {"rules", Json::object()}};
    const ApiTally tally = tallyApis(result);
    for (std::size_t status = 0; status < apiStatusCount; ++status) {
        json["api_calls"][std::string(apiStatusId(static_cast<ApiStatus>(status)))] = tally.calls.at(status);
    }
    Json& findings = json["findings"];
    Json& rules = json["rules"];
    for (const PortEntry& entry : listEntries(result, decisions)) {
        findings.push_back(entryJson(entry));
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

Assessment assessPort(const PortResult& result, const Decisions& decisions) {
    Assessment assessment{.allowsWarnings = true};
    for (const PortEntry& entry : listEntries(result, decisions)) {
        const Finding& finding = *entry.finding;
        const bool isLeft = entry.fix == nullptr || (entry.rule->isLint && !entry.isApplied);
        if (isLeft && finding.level == Level::Error) {
            assessment.checks.push_back(
                {.id = finding.rule, .subject = finding.file, .problem = finding.rule + ":" + finding.file});
        }
        if (entry.fix != nullptr && isUnreviewed(*entry.fix, decisions)) {
            assessment.gaps.push_back(
                {finding.file, msg("A fix of {} is not reviewed.", finding.rule), "unreviewed:" + entry.fix->id});
        }
    }
    if (assessment.checks.empty()) {
        assessment.checks.push_back({"errors", "", Verdict::Pass, 0, 0});
    }
    assessment.stampAs(Evidence::Synthetic, isUnpackedSample(result.request.input) ? msg("Sample") : Message());
    return assessment;
}

}  // namespace npuwb
