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
        "“{}” ran the code in {}, which cannot be compared with the ported code from here. Sweep the ported tree of "
        "this machine, with --ported and a path without host:.",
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
        return msg("“{}” ran other code than the ported code. Sweep the ported script.", describeRun(run));
    }
    const auto entry = std::ranges::find(sweep.modes, mode, &SweepEntry::step);
    if (entry == sweep.modes.end() || sweep.verdictOf(*entry) != Verdict::Pass) {
        return msg("“{}” does not pass in {}, so it does not show that the kept names mark the right nodes.",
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
        "The kept names come from {}, but nothing shows that the ported code loads that file, so they may mark other "
        "nodes. Tune the project's own script with npuwb tune --script FILE --record CALLS, or sweep the ported "
        "script.",
        fileName(model));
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
    return subject.origin == NameOrigin::File ? doubtOnModelFile(subject.path) : whyOriginMayDiffer(subject.origin);
}

}  // namespace npuwb
