#include "core/runs/report.h"

#include "core/accuracy/report/document.h"
#include "core/accuracy/report/json.h"
#include "core/accuracy/report/own_terms.h"
#include "core/accuracy/report/tables.h"
#include "core/accuracy/report/text.h"
#include "core/base/version.h"
#include "core/io/files.h"
#include "core/runs/sweep/proof.h"
#include "core/runs/sweep/result.h"

namespace npuwb {
namespace {

Message adviceOf(const Recommendation& best) {
    return best.isOnlyOne   ? msg("Use {}: it is the only mode that passes.", best.mode)
           : best.isFastest ? msg("Use {}: it is the fastest mode that passes.", best.mode)
                            : msg("Use {}: it is the most precise of the fastest modes that pass. Their run times "
                                  "differ by less than the timing noise.",
                                  best.mode);
}

Message sweepVerdictTitle(const SweepResult& sweep, std::size_t passing) {
    if (sweep.verdict() == Verdict::Pass) {
        return msg("Pass: every mode matches the CPU reference");
    }
    if (sweep.verdict() == Verdict::Fail) {
        return passing == 0 ? msg("Fail: no mode passes")
                            : plural(passing, "Fail: only {} of {} modes passes", "Fail: only {} of {} modes pass",
                                     passing, sweep.modes.size());
    }
    return sweep.run.state == RunState::Cancelled ? msg("Cancelled: no mode failed, but the sweep is not complete")
           : passing == sweep.modes.size()        ? msg("Suspect: every mode matches, but the sweep is not complete")
                                                  : msg("Suspect: no mode fails, but not every mode is proved to pass");
}

Callout sweepHeadline(const SweepResult& sweep) {
    if (sweep.reference.isUntried) {
        return {Tone::Warning, sweep.run.state == RunState::Cancelled
                                   ? msg("The sweep was cancelled, so nothing was compared")
                                   : msg("The CPU reference did not finish, so nothing was compared")};
    }
    if (sweep.reference.result.empty()) {
        return {Tone::Bad, msg("The CPU reference gave no result, so nothing was compared")};
    }
    std::map<Verdict, std::vector<std::string>> modes;
    std::vector<std::string> unproven;
    for (const SweepEntry& mode : sweep.modes) {
        modes[sweep.verdictOf(mode)].push_back(mode.step);
        if (!mode.result.empty() && !sweep.isProven(mode)) {
            unproven.push_back(mode.step);
        }
    }
    Callout callout{toneOf(sweep.verdict()), sweepVerdictTitle(sweep, modes[Verdict::Pass].size()), sweep.runGaps()};
    if (const std::optional<Recommendation> best = sweep.recommendation()) {
        callout.lines.push_back(adviceOf(*best));
    }
    if (!modes[Verdict::Fail].empty()) {
        callout.lines.push_back(msg("Failed: {}.", listOf(modes[Verdict::Fail])));
    }
    if (!unproven.empty()) {
        callout.lines.push_back(
            msg("The log does not show that an NPU computed {}. The adapter can fall back to the CPU without a "
                "warning, and then all results match.",
                listOf(unproven)));
    }
    return callout;
}

Cell proofCell(const SweepResult& sweep, const SweepEntry& mode) {
    const NpuEvidence& evidence = mode.evidence;
    if (mode.result.empty()) {
        return mode.isUntried ? Cell::of(msg("not run"), Tone::Muted) : Cell();
    }
    if (!evidence.isProof()) {
        return Cell::of(evidence.modeWasSet ? msg("not proved") : msg("not opened"), Tone::Warning);
    }
    const std::optional<Offload> offload = offloadOf(sweep, mode);
    if (offload && offload->isPartial()) {
        return Cell::of(msg("partly: {} of {} nodes", offload->npuNodes, offload->nodes), Tone::Warning);
    }
    return evidence.partlyCompiledGraphs > 0  ? Cell::of(msg("partly compiled"), Tone::Warning)
           : evidence.usesSession && !offload ? Cell::of(msg("compiled, share unknown"), Tone::Warning)
                                              : Cell::of(msg("compiled"));
}

Cell sweepTimeCell(const SweepEntry& entry) {
    Cell cell = entry.seconds ? Cell::of(describeDuration(*entry.seconds)) : Cell();
    cell.value = entry.seconds;
    return cell;
}

Table modeTable(const SweepResult& sweep) {
    Table table{{{msg("Mode"), Align::Left},
                 {msg("Verdict"), Align::Left},
                 {msg("On the NPU"), Align::Left},
                 {msg("Worst error")},
                 {msg("Tolerance")},
                 {msg("Run time")}}};
    table.rows.push_back({Cell::of(msg("CPU reference")), {}, {}, {}, {}, sweepTimeCell(sweep.reference)});
    for (const SweepEntry& mode : sweep.modes) {
        std::optional<double> error;
        for (const Comparison& one :
             sweep.comparison ? std::span(sweep.comparison->comparisons) : std::span<const Comparison>()) {
            if (one.modeName == mode.step) {
                error = std::max(error, one.metrics().maxScaledDiff);
            }
        }
        table.rows.push_back({Cell::verbatim(mode.step), Cell::status(sweep.verdictOf(mode)), proofCell(sweep, mode),
                              Cell::number(error), Cell::number(sweep.toleranceOf(mode)), sweepTimeCell(mode)});
    }
    return table;
}

Message whatTheTimeIncludes(const SweepResult& sweep) {
    if (sweep.request.model.isGiven()) {
        return msg(
            "The run time is the median time of one pass over the inputs, including copies to and from the device. It "
            "leaves out loading, and the first pass, which compiles the graph.");
    }
    if (!sweep.request.record) {
        return msg(
            "The run time is the time of the whole script, including start-up, loading and compiling. In a short "
            "script, these hide the effect of the mode. A model or recorded calls are timed more exactly.");
    }
    return sweep.reference.calls > 1 ? msg("The run time is the time of the recorded calls. It leaves out the first "
                                           "call, which compiles the graph.")
                                     : msg("The run time is the time of the only recorded call. It includes compiling, "
                                           "which may hide the effect of the mode.");
}

Blocks randomnessBlocks(const SweepResult& sweep) {
    if (!sweep.randomness) {
        return {};
    }
    if (*sweep.randomness == 0) {
        return {Paragraph{msg("A second CPU run gave the same results, so the differences are not random.")}};
    }
    return {Callout{Tone::Warning,
                    msg("Two CPU runs differ from each other"),
                    {msg("Their worst error is {}, so no mode can be expected to have a smaller error.",
                         Cell::number(sweep.randomness).display()),
                     msg("Set fixed seeds, load saved weights, and switch off dropout and shuffling.")}}};
}

/// What several modes have in common is said once.
Blocks unprovenAdvice(const SweepResult& sweep) {
    Blocks blocks;
    std::set<std::string> said;
    for (const SweepEntry& mode : sweep.modes) {
        std::vector<Callout> gaps = mode.result.empty() ? std::vector<Callout>() : proofGaps(sweep, mode);
        if (const std::optional<Callout> gap = keptOperatorsGap(sweep, mode)) {
            gaps.push_back(*gap);
        }
        for (const Callout& gap : gaps) {
            if (said.insert(gap.title.text()).second) {
                blocks.emplace_back(gap);
            }
        }
    }
    return blocks;
}

Blocks fallbackBlocks(const SweepResult& sweep) {
    if (!sweep.check) {
        return {};
    }
    const NpuEvidence& evidence = sweep.check->evidence;
    FactList list;
    for (const auto& [name, types] : {std::pair{msg("In graphs"), &evidence.graphFallbacks},
                                      std::pair{msg("Outside graphs"), &evidence.eagerFallbacks}}) {
        if (!types->empty()) {
            list.facts.push_back({name, listOf({types->begin(), types->end()}, 60)});
        }
    }
    Blocks blocks = {Heading{msg("Operators that fell back to the CPU")}};
    if (!list.facts.empty()) {
        blocks.emplace_back(list);
    }
    if (sweep.check->failure) {
        blocks.emplace_back(Paragraph{msg("The check run did not finish, so operators may be missing here.")});
    } else if (list.facts.empty()) {
        blocks.emplace_back(Paragraph{evidence.isProof()
                                          ? msg("The check run's log lists no such operator.")
                                          : msg("Unknown: the check run compiled no graph for the NPU.")});
    }
    return blocks;
}

/// In the order of the steps.
std::vector<const SweepEntry*> sweepEntries(const SweepResult& sweep) {
    std::vector<const SweepEntry*> entries = {&sweep.reference};
    if (sweep.repeat) {
        entries.push_back(&*sweep.repeat);
    }
    for (const SweepEntry& mode : sweep.modes) {
        entries.push_back(&mode);
    }
    if (sweep.check) {
        entries.push_back(&*sweep.check);
    }
    return entries;
}

Blocks sweepSummary(const SweepResult& sweep) {
    Blocks blocks = {sweepHeadline(sweep)};
    if (!sweep.reference.result.empty()) {
        append(blocks, {modeTable(sweep), Paragraph{whatTheTimeIncludes(sweep), Tone::Muted}});
    }
    if (!sweep.request.keep.empty()) {
        blocks.emplace_back(Paragraph{msg("To be kept in float32: {}.", listOf(sweep.request.keep, 40))});
    }
    if (!sweep.request.blocklist.empty()) {
        blocks.emplace_back(
            Paragraph{msg("The mixed modes used the blocklist {}.", fileName(sweep.request.blocklist))});
    }
    if (!sweep.chip().empty()) {
        blocks.emplace_back(Paragraph{msg("The host's chip is {}.", sweep.chip()), Tone::Muted});
    }
    for (const SweepEntry* entry : sweepEntries(sweep)) {
        if (entry->failure && entry->failure->tone != Tone::Muted) {
            blocks.emplace_back(*entry->failure);
        }
    }
    append(blocks, fileNotes(sweep.run));
    if (sweep.reference.isCutShort || std::ranges::any_of(sweep.modes, &SweepEntry::isCutShort)) {
        blocks.emplace_back(Paragraph{msg("Only the first 1 GiB of outputs was recorded."), Tone::Warning});
    }
    for (const Blocks& part :
         {unprovenAdvice(sweep), sweep.modelNotes, randomnessBlocks(sweep), fallbackBlocks(sweep)}) {
        append(blocks, part);
    }
    return blocks;
}

Blocks sweepBlocks(const SweepResult& sweep) {
    constexpr std::size_t mostExplained = 8;
    Blocks blocks = sweepSummary(sweep);
    if (sweep.comparison) {
        std::size_t explained = 0;
        for (const Comparison& one : sweep.comparison->comparisons) {
            if (one.verdict() == Verdict::Fail && explained++ < mostExplained) {
                blocks.emplace_back(Heading{msg("{}: {}", sweep.comparison->titleOf(one), verdictWord(one.verdict()))});
                append(blocks, findings(one));
            }
        }
        const bool needsTelling = std::ranges::any_of(sweep.modes, [&](const SweepEntry& mode) {
            return sweep.isProven(mode) && sweep.verdictOf(mode) == Verdict::Suspect;
        });
        if (sweep.comparison->hasSeveralOutputs() || needsTelling) {
            using Field = SummaryField;
            append(blocks, {Heading{msg("Comparison with the reference")}, headline(*sweep.comparison),
                            summaryTable(*sweep.comparison, {Field::Mode, Field::Output, Field::Verdict,
                                                             Field::WorstError, Field::Cosine, Field::Cause})});
        }
    }
    return blocks;
}

Document sweepDocument(const SweepResult& sweep, const Job& job) {
    Document document{.title = msg("Precision sweep report"),
                      .subtitle = msg("{} · NPU Workbench {}", sweep.run.title, productVersion()),
                      .blocks = sweepSummary(sweep)};
    append(document.blocks, {Heading{msg("Run")}, runFacts(sweep.run),
                             Code{msg("To repeat this sweep"), maskedCommandLine(sweep.run)}, stepTable(sweep.run)});
    if (sweep.comparison) {
        document.stamp = emulationStamp(*sweep.comparison);
        addOwnTerms(document.blocks, *sweep.comparison, job);
        append(document.blocks, comparisonOfRun(msg("Comparison with the reference"), *sweep.comparison, job));
    }
    return document;
}

Json sweepEntryJson(const SweepEntry& entry) {
    Json failure;
    if (entry.failure) {
        std::vector<Message> lines = entry.failure->lines;
        lines.insert(lines.begin(), entry.failure->title);
        failure = joinMessages(lines, "\n").text();
    }
    return {{"result", entry.result.empty() ? Json() : Json(entry.result)},
            {"failure", failure},
            {"seconds", entry.seconds ? Json(*entry.seconds) : Json()},
            {"noise_seconds", entry.noise ? Json(*entry.noise) : Json()}};
}

Json sweptModeJson(const SweepResult& sweep, const SweepEntry& mode) {
    constexpr std::array originIds = {"npu", "data", "unknown", "cpu_graph", "eager"};
    const NpuEvidence& evidence = mode.evidence;
    const std::optional<Offload> offload = offloadOf(sweep, mode);
    const std::size_t split = offload && offload->isPartial() ? evidence.compiledGraphs : 0;
    Json json = {{"mode", mode.step},
                 {"verdict", verdictId(sweep.verdictOf(mode))},
                 {"proven", sweep.isProven(mode)},
                 {"compiled_graphs", evidence.compiledGraphs - split},
                 {"partly_compiled_graphs", evidence.partlyCompiledGraphs + split},
                 {"offload", offload ? Json{{"npu_nodes", offload->npuNodes}, {"nodes", offload->nodes}} : Json()},
                 {"unmarked", evidence.markedAllKept ? std::set<std::string>() : evidence.unmarked},
                 {"origins", Json::object()}};
    for (const auto& [output, origin] : evidence.origins) {
        json["origins"][output] = originIds.at(static_cast<std::size_t>(origin));
    }
    json.update(sweepEntryJson(mode));
    return json;
}

Json sweepJson(const SweepResult& sweep) {
    Json json = sweep.comparison ? toJson(*sweep.comparison)
                                 : Json{{"verdict", nullptr},           {"emulated", false},
                                        {"request", nullptr},           {"inputs", Json::array()},
                                        {"comparisons", Json::array()}, {"not_compared", Json::array()}};
    json["verdict"] = verdictId(sweep.verdict());
    Json modes = Json::array();
    for (const SweepEntry& mode : sweep.modes) {
        modes.push_back(sweptModeJson(sweep, mode));
    }
    const std::optional<Recommendation> best = sweep.recommendation();
    json["recommended"] = best ? Json(best->mode) : Json();
    json["sweep"] = {{"request", toJson(sweep.request)},
                     {"reference", sweepEntryJson(sweep.reference)},
                     {"modes", modes},
                     {"chip", sweep.chip().empty() ? Json() : Json(sweep.chip())},
                     {"recommended", json.at("recommended")},
                     {"recommended_for_speed", best && best->isFastest},
                     {"time_includes", whatTheTimeIncludes(sweep).text()},
                     {"repeat", nullptr},
                     {"check", nullptr}};
    if (sweep.repeat) {
        Json& repeat = json["sweep"]["repeat"] = sweepEntryJson(*sweep.repeat);
        repeat["identical"] = sweep.randomness == 0.0;
        repeat["worst_error"] = sweep.randomness ? Json(*sweep.randomness) : Json();
    }
    if (sweep.check) {
        json["sweep"]["check"] = {{"failure", sweepEntryJson(*sweep.check).at("failure")},
                                  {"graph_fallbacks", sweep.check->evidence.graphFallbacks},
                                  {"eager_fallbacks", sweep.check->evidence.eagerFallbacks}};
    }
    return json;
}

}  // namespace

RunOutcome assessSweep(const RunRecord& run, const Job& job) {
    const auto sweep = std::make_shared<const SweepResult>(readSweep(run, job));
    return {.assessment = sweep->assessment(),
            .blocks = sweepBlocks(*sweep),
            .comparison = sweep->comparison ? std::optional(sweep->comparison->request) : std::nullopt,
            .json = [sweep] { return sweepJson(*sweep); },
            .document = [sweep](const Job& drawing) { return sweepDocument(*sweep, drawing); }};
}

}  // namespace npuwb
