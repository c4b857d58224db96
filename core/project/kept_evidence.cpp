#include "core/project/kept_evidence.h"

#include "core/base/strings.h"
#include "core/porting/kept_names.h"
#include "core/porting/model_paths.h"
#include "core/porting/output/apply.h"
#include "core/project/run_kinds.h"
#include "core/runs/sweep/result.h"

namespace npuwb {
namespace {

/// Of the runs that recorded or swept one of the project's own scripts.
Words argumentsOfOwnScripts(const Project& project) {
    Words arguments;
    for (const std::string& folder : project.runs) {
        const RunSubject subject = whatWasRun(loadRun(folder));
        const bool isOwn = liesWithin(subject.path, project.port->input) ||
                           (!project.portedTree.empty() && liesWithin(subject.path, project.portedTree));
        if (subject.origin == NameOrigin::Script && isOwn) {
            arguments.insert(arguments.end(), subject.arguments.begin(), subject.arguments.end());
        }
    }
    return arguments;
}

}  // namespace

Message doubtOnHostTree(const RunRecord& run) {
    if (run.kind != runKindOf<SweepRequest>()) {
        return {};
    }
    const auto request = requestOf<SweepRequest>(run);
    const std::string& tree = !request.ported.empty()     ? request.ported
                              : !request.original.empty() ? request.original
                                                          : request.script;
    if (request.script.empty() || !tree.starts_with(onHostPrefix)) {
        return {};
    }
    return msg(
        "“{}” ran the code in {}, which cannot be compared with the ported code from this machine. Sweep the ported "
        "folder on this machine: use --ported with a path that does not start with host:.",
        describeRun(run), tree);
}

Words portedCodeUnlikeTheSwept(const RunRecord& run, const Project& project, const PortResult* port, const Job& job) {
    return port != nullptr && project.portedTree.empty() && run.kind == runKindOf<SweepRequest>()
               ? codeUnlikeTheSwept(run, project.port->input, job, changedFiles(*port, project.decisions))
               : codeUnlikeTheSwept(run, project.portedTree, job);
}

KeptEvidence::KeptEvidence(const Project& project, const PortResult& port, const Job& job)
    : project_(project),
      port_(port),
      job_(job),
      written_(isFolder(project.portedTree) ? analysePortedTree(port, project.portedTree, job) : nullptr),
      code_(written_ ? written_->analysis : port),
      replaced_(filesWithReplacements(port, project.decisions)),
      edited_(filesEditedByHand(port, project.decisions, written_ ? &code_ : nullptr)) {
    for (const PortedFile& file : code_.files) {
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
    const bool isOfProject = liesWithin(script, input) || isOfTree;
    if (!isOfProject || !portedCodeUnlikeTheSwept(run, project_, &port_, job_).empty()) {
        return msg("“{}” did not run the ported code. Sweep the ported script.", describeRun(run));
    }
    const auto entry = std::ranges::find(sweep.modes, mode, &SweepEntry::step);
    if (entry == sweep.modes.end() || sweep.verdictOf(*entry) != Verdict::Pass) {
        return msg(
            "“{}” does not pass in {}, so it does not show that the names kept in float32 match the right nodes.",
            describeRun(run), mode);
    }
    return {};
}

Message KeptEvidence::doubtOnModelFile(const std::string& model) const {
    if (!takesNamesFromFile(code_)) {
        return whyOriginMayDiffer(NameOrigin::File);
    }
    if (namesModelFile(code_, argumentsOfOwnScripts(project_), model, job_)) {
        return {};
    }
    return msg(
        "The names kept in float32 come from {}, but nothing shows that the ported code loads that file. The names may "
        "match other nodes in the ported code. Tune your own script with npuwb tune --script FILE --record CALLS, or "
        "sweep the ported script.",
        fileName(model));
}

Message KeptEvidence::doubtOn(const RunRecord& run, const std::string& mode, bool isFresh) const {
    const RunSubject subject = whatWasRun(run);
    if (!isFresh) {
        return msg("“{}” is stale, so the names that it keeps in float32 may match other nodes. Repeat the run.",
                   describeRun(run));
    }
    if (subject.isSweptScript()) {
        return doubtOnSweep(run, mode);
    }
    if (!replaced_.empty()) {
        return whyReplacementsRename(replaced_);
    }
    if (subject.origin == NameOrigin::Script && liesWithin(subject.path, project_.port->input)) {
        return edited_.empty()
                   ? Message()
                   : msg("The ported code was edited in {}, so the names kept in float32 may match other nodes. Sweep "
                         "the ported script, or make the edit in the source code and tune again.",
                         listOf(edited_, 4));
    }
    return subject.origin == NameOrigin::File ? doubtOnModelFile(subject.path) : whyOriginMayDiffer(subject.origin);
}

}  // namespace npuwb
