#include "core/project/kept_evidence.h"

#include "core/base/strings.h"
#include "core/porting/kept_names.h"
#include "core/porting/output/ported_tree.h"
#include "core/project/run_kinds.h"
#include "core/runs/sweep/result.h"

namespace npuwb {

KeptEvidence::KeptEvidence(const Project& project, const PortResult& port, const Job& job)
    : project_(project), job_(job), replaced_(filesWithReplacements(port, project.decisions)) {
    const auto written = isFolder(project.portedTree) ? analysePortedTree(port, project.portedTree, job) : nullptr;
    const PortResult& code = written ? written->analysis : port;
    takesNamesFromFile_ = takesNamesFromFile(code);
    edited_ = filesEditedByHand(port, project.decisions, written ? &code : nullptr);
    for (const PortedFile& file : code.files) {
        if (file.hasAdapterOperators && !isAmong(file.path, replaced_)) {
            replaced_.push_back(file.path);
        }
    }
}

Message KeptEvidence::doubtOnSweep(const RunRecord& run, const std::string& mode) const {
    const SweepResult sweep = readSweep(run, job_);
    const std::string script = whatWasRun(run).path;
    const std::string& input = project_.port->input;
    const std::string& name = sweep.request.script;
    const std::string swept = placeOfSource(run, sweep.request.ported) + "/" + name;
    const bool isOfTree = isFolder(project_.portedTree) &&
                          (liesWithin(swept, project_.portedTree) || pathExists(project_.portedTree + "/" + name));
    // A folder of the host cannot be read from here, so only the script's path can tell.
    const bool isOfProject =
        liesWithin(script, input) || isOfTree || (swept.starts_with(onHostPrefix) && pathExists(input + "/" + name));
    if (!isOfProject || !codeUnlikeTheSwept(run, project_.portedTree, job_).empty()) {
        return msg("“{}” ran other code than the ported code. Sweep the ported script.", describeRun(run));
    }
    const auto entry = std::ranges::find(sweep.modes, mode, &SweepEntry::step);
    if (entry == sweep.modes.end() || sweep.verdictOf(*entry) != Verdict::Pass) {
        return msg("“{}” does not pass in {}, so it does not show that the kept names mark the right nodes.",
                   describeRun(run), mode);
    }
    return {};
}

Message KeptEvidence::doubtOn(const RunRecord& run, const std::string& mode, bool isFresh) const {
    const RunSubject subject = whatWasRun(run);
    if (!isFresh) {
        return msg("“{}” is stale, so its kept names may mark other nodes. Repeat the run.", describeRun(run));
    }
    if (subject.isSweptScript()) {
        return doubtOnSweep(run, mode);
    }
    if (!replaced_.empty()) {
        return whyReplacementsRename(replaced_);
    }
    if (subject.origin == NameOrigin::Script && liesWithin(subject.path, project_.port->input)) {
        return edited_.empty() ? Message()
                               : msg("The ported code was edited in {}, so the kept names may mark other nodes. Sweep "
                                     "the ported script, or make the edit in the sources and tune again.",
                                     listOf(edited_, 4));
    }
    return subject.origin == NameOrigin::File && takesNamesFromFile_ ? Message() : whyOriginMayDiffer(subject.origin);
}

}  // namespace npuwb
