#include "core/runs/tune/judge.h"

#include <fmt/format.h>

#include "core/base/strings.h"
#include "core/runs/host_scripts.h"

namespace npuwb {
namespace {

constexpr std::chrono::seconds questionLimit{60};

std::string searchFolder(const RunRecord& run) {
    return run.workFolder + "/.work/cwd/" + std::string(tuneStep);
}

std::string inSearchFolder(const RunRecord& run) {
    return fmt::format("cd -- {} 2>/dev/null || {{ sleep 0.1; exit 0; }}\n", shellWord(searchFolder(run)));
}

Message describeTrial(const Json& question, bool isOnDevice, bool passes) {
    const auto number = question.at("trial").get<std::size_t>();
    const auto kept = question.at("kept").get<std::size_t>();
    const Message outcome = passes ? msg("passes") : msg("does not pass");
    return isOnDevice ? msg("Trial {} on the device, with {} kept, {}", number, kept, outcome)
                      : msg("Trial {} in the emulation, with {} kept, {}", number, kept, outcome);
}

}  // namespace

std::optional<std::string> TrialJudge::fetch(Host& host, const RunRecord& run, const std::string& name, bool mayChange,
                                             const Job& job) {
    const std::string there = searchFolder(run) + "/" + name;
    if (run.host.isThisMachine()) {
        return there;
    }
    if (mayChange || !pathExists(fetched_.path(name))) {
        const CommandResult read = host.run({.script = "cat -- " + shellWord(there)}, job);
        if (read.status != 0) {
            return std::nullopt;
        }
        writeFile(fetched_.path(name), read.output, ownerOnly);
    }
    return fetched_.path(name);
}

std::optional<Json> TrialJudge::answer(Host& host, const RunRecord& run, const Json& question, const Job& job) {
    const TrialOutputs outputs = trialOutputsFromJson(question);
    const auto reference = fetch(host, run, fmt::format("reference-{}.npz", outputs.reference), false, job);
    const auto candidate = fetch(host, run, "candidate.npz", true, job);
    const auto log = outputs.isOnDevice ? fetch(host, run, "device.log", true, job) : "";
    const auto checkLog = outputs.isOnDevice ? fetch(host, run, "check.log", false, job) : "";
    if (!reference || !candidate || !log || !checkLog) {
        return std::nullopt;
    }
    try {
        const TrialResult result = judgeTrial(run, outputs, {*reference, *candidate, *log, *checkLog}, job);
        const bool passes = result.passesChecks() && result.proofGaps.empty();
        if (question.contains("trial")) {
            stage_ = describeTrial(question, outputs.isOnDevice, passes);
        }
        const std::optional<double> error = result.errorOverLimit();
        return Json{{"passes", passes},
                    {"error", error ? Json(*error) : Json()},
                    {"is_final", !result.proofGaps.empty() || result.assessment.checks.empty()}};
    } catch (const Error& error) {
        return Json{{"passes", false}, {"is_final", true}, {"problem", error.what()}};
    }
}

void TrialJudge::answerNext(Host& host, const RunRecord& run, const Job& job) {
    const Job silent = run.withEncoding(job.silent());
    const CommandResult asked =
        host.run({.script = inSearchFolder(run) + runScript("next_question.sh"), .timeLimit = questionLimit}, silent);
    if (asked.status != 0 || asked.output.empty()) {
        return;
    }
    try {
        const Json question = Json::parse(asked.output);
        // If another follower was faster, the search never reads this answer.
        if (const std::optional<Json> given = answer(host, run, question, silent)) {
            host.run({.script = fmt::format("{0}umask 077\ncat >\"$$.part\" && mv \"$$.part\" answer-{1}.json",
                                            inSearchFolder(run), question.at("number").get<std::size_t>()),
                      .input = toText(*given),
                      .timeLimit = questionLimit},
                     silent);
        }
    } catch (const Json::exception&) {
        throw Error::in(run.folder,
                        msg("the search sent a message that is not a trial. Cancel the run, and repeat it."));
    }
}

}  // namespace npuwb
