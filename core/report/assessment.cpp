#include "core/report/assessment.h"

#include <algorithm>
#include <array>
#include <map>

namespace npuwb {
namespace {

std::string nameUnder(const std::string& subject, const std::string& name) {
    return subject.empty() || name.empty() ? subject + name : subject + ":" + name;
}

template <typename Entry>
void appendUnder(const std::string& subject, const std::vector<Entry>& more, std::vector<Entry>& entries) {
    for (Entry entry : more) {
        entry.subject = nameUnder(subject, entry.subject);
        entry.problem = entry.problem.empty() ? "" : nameUnder(subject, entry.problem);
        entries.push_back(std::move(entry));
    }
}

}  // namespace

void Assessment::stampAs(Evidence kind, const Message& label) {
    if (!label.empty()) {
        evidence = kind;
        stamp = label;
    }
}

void Assessment::include(const Assessment& part, const std::string& subject) {
    appendUnder(subject, part.checks, checks);
    appendUnder(subject, part.gaps, gaps);
    for (const std::string& name : part.leftOut) {
        leftOut.push_back(nameUnder(subject, name));
    }
    // Without this gap, a part that checked nothing would pass on the checks of the other parts.
    if (!part.isJudged()) {
        gaps.push_back({subject, msg("Nothing was checked.")});
    }
    stampAs(part.evidence, part.stamp);
}

void Assessment::includeAsOne(Assessment part, const std::string& subject) {
    for (Check& check : part.checks) {
        check.subject = check.problem = "";
    }
    for (Gap& gap : part.gaps) {
        gap.subject = gap.problem = "";
    }
    include(part, subject);
}

Verdict Assessment::verdict() const {
    Verdict worst = suspectIf(checks.empty() || !gaps.empty());
    for (const Check& check : checks) {
        worst = std::max(worst, check.outcome);
    }
    return worst;
}

std::optional<Verdict> Assessment::verdictIfJudged() const {
    return isJudged() ? std::optional(verdict()) : std::nullopt;
}

std::vector<std::string> Assessment::problems() const {
    std::vector<Check> all = checks;
    for (const Gap& gap : gaps) {
        all.push_back({.subject = gap.subject, .outcome = Verdict::Suspect, .problem = gap.problem});
    }
    std::erase_if(all, [](const Check& check) { return check.outcome == Verdict::Pass; });
    std::map<std::string, Verdict> worstOf;
    for (const Check& check : all) {
        if (check.problem.empty()) {
            worstOf[check.subject] = std::max(worstOf[check.subject], check.outcome);
        }
    }
    std::vector<std::string> names;
    std::map<std::string, int> seen;
    for (const Check& check : all) {
        if (!check.problem.empty()) {
            const int count = ++seen[check.problem];
            names.push_back(count == 1 ? check.problem : check.problem + "#" + std::to_string(count));
        } else if (const auto worst = worstOf.extract(check.subject)) {
            names.push_back(nameUnder(check.subject, std::string(verdictId(worst.mapped()))));
        }
    }
    return names;
}

ExitStatus Assessment::exitStatus() const {
    const Verdict worstAllowed = allowsWarnings ? Verdict::Suspect : Verdict::Pass;
    return isJudged() && verdict() > worstAllowed ? ExitStatus::ProblemFound : ExitStatus::Fine;
}

Assessment assessCounts(std::size_t errors, std::size_t warnings) {
    return {.checks = {{"errors", "", failsIf(errors > 0), errors, 0},
                       {"warnings", "", suspectIf(warnings > 0), warnings, 0}},
            .allowsWarnings = true};
}

Json toJson(const Assessment& assessment) {
    constexpr std::array evidenceIds = {"device", "given_files", "emulated", "synthetic"};
    Json checks = Json::array();
    for (const Assessment::Check& check : assessment.checks) {
        checks.push_back({{"id", check.id},
                          {"subject", check.subject},
                          {"outcome", verdictId(check.outcome)},
                          {"figure", check.figure ? Json(*check.figure) : Json()},
                          {"limit", check.limit ? Json(*check.limit) : Json()}});
    }
    Json gaps = Json::array();
    for (const Assessment::Gap& gap : assessment.gaps) {
        gaps.push_back({{"subject", gap.subject}, {"what", gap.what.text()}});
    }
    return {{"evidence", evidenceIds.at(static_cast<std::size_t>(assessment.evidence))},
            {"checks", checks},
            {"gaps", gaps},
            {"left_out", assessment.leftOut}};
}

}  // namespace npuwb
