#include "core/fusion/report.h"

#include "core/accuracy/report/json.h"
#include "core/accuracy/report/text.h"
#include "core/base/version.h"
#include "core/fusion/profile/report.h"
#include "core/fusion/result.h"
#include "core/runs/report.h"

namespace npuwb {
namespace {

Callout fusionHeadline(const FusionResult& result) {
    const Verdict verdict = result.verdict();
    Callout callout{toneOf(verdict), verdict == Verdict::Pass ? msg("Pass: operators are fused, and the results agree")
                                     : verdict == Verdict::Suspect
                                         ? msg("Suspect: nothing fails, but some evidence is missing")
                                         : msg("Fail: not every case passes")};
    const auto tell = [&](const auto& applies, const auto& sentence) {
        std::vector<std::string> names;
        for (const FusionCaseResult& one : result.cases) {
            if (applies(one)) {
                names.push_back(one.name);
            }
        }
        if (!names.empty()) {
            callout.lines.push_back(sentence(listOf(names)));
        }
    };
    using One = const FusionCaseResult&;
    if (const auto sample = std::ranges::find_if(result.cases, [](One one) { return !one.stamp.empty(); });
        sample != result.cases.end()) {
        callout.lines.push_back(sample->stamp);
    }
    using Names = const Message&;
    tell([](One one) { return !one.failures.empty(); }, [](Names names) { return msg("Failed: {}.", names); });
    tell([](One one) { return one.compared && one.compared->verdict() == Verdict::Fail; },
         [](Names names) { return msg("The results differ: {}.", names); });
    tell([](One one) { return one.fused == Fused::No || one.fused == Fused::InPart; },
         [](Names names) { return msg("Not fused as expected: {}.", names); });
    tell([](One one) { return one.fused == Fused::Unknown; },
         [](Names names) { return msg("No graph shows what was fused: {}.", names); });
    tell([](One one) { return one.isFusedWhenOff; },
         [](Names names) {
             return msg("Operators were also fused with fusion off, so the two runs may be mixed up: {}.", names);
         });
    tell([](One one) { return !one.hasGraphWhenOff; },
         [](Names names) { return msg("No graph shows that the run with fusion off fused nothing: {}.", names); });
    tell([](One one) { return !one.doubts.empty(); },
         [](Names names) { return msg("Some files are missing, or may be from another run: {}.", names); });
    tell([](One one) { return one.lacksCpuOutputs; },
         [](Names names) { return msg("The CPU's outputs are missing: {}.", names); });
    tell([](One one) { return !one.outputsWithoutReference().empty(); },
         [](Names names) { return msg("Some outputs are missing from the reference: {}.", names); });
    tell([](One one) { return !one.compared; },
         [](Names names) { return msg("No outputs were compared: {}.", names); });
    tell([](One one) { return one.compared && !one.isProven; },
         [](Names names) { return msg("Nothing shows that an NPU computed the outputs: {}.", names); });
    tell([](One one) { return one.compared && !one.isAgainstCpu; },
         [](Names names) {
             return msg("Compared with the run with fusion off, because there are no CPU outputs: {}.", names);
         });
    tell([](One one) { return !one.gain; }, [](Names names) { return msg("The gain is not known: {}.", names); });
    return callout;
}

Cell notKnownCell() {
    return Cell::of(msg("not known"), Tone::Muted);
}

Cell fusedCell(const FusionCaseResult& one) {
    if (one.fused == Fused::Unknown) {
        return notKnownCell();
    }
    const std::size_t count = one.fusedNodes.size();
    const bool isFused = one.fused == Fused::Yes;
    if (one.expected == nullptr) {
        return {.text = isFused ? plural(count, "{} group", "{} groups", count) : msg("nothing fused"),
                .tone = isFused ? Tone::Good : Tone::Warning,
                .isStatus = true};
    }
    return {.text = isFused                      ? msg("yes")
                    : one.fused == Fused::InPart ? msg("partly")
                                                 : msg("no"),
            .tone = isFused ? Tone::Good : Tone::Bad,
            .isStatus = true};
}

std::optional<double> worstFusedError(const FusionCaseResult& one) {
    const Comparison* worst = one.worstOutput();
    return worst != nullptr ? worst->metrics().maxScaledDiff : std::nullopt;
}

/// The compared outputs may agree, but some outputs were not compared.
Verdict fusedAccuracy(const FusionCaseResult& one) {
    const bool isPartial = one.lacksCpuOutputs || !one.outputsWithoutReference().empty();
    return one.compared ? std::max(one.compared->verdict(), suspectIf(isPartial)) : Verdict::Suspect;
}

Table fusionCaseTable(const FusionResult& result) {
    Table table{{{msg("Case"), Align::Left},
                 {msg("Fused as expected"), Align::Left},
                 {msg("Accuracy"), Align::Left},
                 {msg("Worst error")},
                 {msg("Before (µs)")},
                 {msg("After (µs)")},
                 {msg("After / before"), Align::Right, msg("Under 100 % is a gain")}}};
    for (const FusionCaseResult& one : result.cases) {
        table.rows.push_back(
            {Cell::verbatim(one.name), fusedCell(one), one.compared ? Cell::status(fusedAccuracy(one)) : notKnownCell(),
             Cell::number(worstFusedError(one)), one.gain ? microsecondsCell(one.gain->whole.before) : Cell(),
             one.gain ? microsecondsCell(one.gain->whole.after) : Cell(),
             one.gain ? Cell::number(one.gain->whole.ratio(), NumberStyle::Percent) : Cell()});
    }
    return table;
}

Blocks fusedAccuracyBlocks(const FusionCaseResult& one) {
    constexpr std::size_t mostExplained = 3;
    if (!one.compared || one.compared->verdict() == Verdict::Pass) {
        return {};
    }
    Blocks blocks;
    std::size_t explained = 0;
    for (const Comparison& output : one.compared->comparisons) {
        if (output.verdict() != Verdict::Pass && explained++ < mostExplained) {
            if (one.compared->hasSeveralOutputs()) {
                blocks.emplace_back(Heading{msg("Output {}", output.output), 2});
            }
            append(blocks, findings(output));
        }
    }
    if (explained == 0) {
        blocks.emplace_back(headline(*one.compared));
    }
    if (one.compared->verdict() == Verdict::Fail && one.unfusedAccuracy) {
        blocks.emplace_back(Paragraph{one.unfusedAccuracy == Verdict::Fail
                                          ? msg("The results also differ with fusion off, so find that cause first.")
                                          : msg("With fusion off the results are within the tolerance.")});
    }
    return blocks;
}

Blocks fusionCaseDetails(const FusionCaseResult& one) {
    Blocks blocks = {Heading{Message::verbatim(one.name)}};
    FactList list;
    if (one.expected != nullptr) {
        list.facts.push_back({msg("Expected group"), Message::verbatim(describeGroup(*one.expected))});
        if (one.fused != Fused::Yes && !one.expected->caveat.empty()) {
            list.facts.push_back({msg("Limit"), one.expected->caveat});
        }
    }
    if (!one.fusedNodes.empty()) {
        list.facts.push_back({msg("Auto-fused nodes"), listOf(one.fusedNodes, 6)});
    }
    if (one.compared && !one.compared->comparisons.empty()) {
        list.facts.push_back(
            {msg("Tolerance"),
             Message::verbatim(formatNumber(one.compared->comparisons.front().tolerance, NumberStyle::Setting))});
    }
    if (!list.facts.empty()) {
        blocks.emplace_back(list);
    }
    blocks.insert(blocks.end(), one.failures.begin(), one.failures.end());
    if (!one.gaps.empty()) {
        blocks.emplace_back(Callout{Tone::Warning, msg("What is missing"), one.gaps});
    }
    append(blocks, fusedAccuracyBlocks(one));
    if (one.gain) {
        append(blocks, gainBlocks(*one.gain));
    }
    return blocks;
}

Blocks fusionReportBlocks(const FusionResult& result) {
    Blocks blocks = {fusionHeadline(result), fusionCaseTable(result),
                     Paragraph{msg("Times are those of one step's kernels, from the profiles."), Tone::Muted}};
    if (result.run) {
        append(blocks, fileNotes(*result.run));
    }
    for (const FusionCaseResult& one : result.cases) {
        append(blocks, fusionCaseDetails(one));
    }
    return blocks;
}

Document fusionDocument(const FusionResult& result) {
    Document document{
        .title = msg("Auto-fusion report"),
        .subtitle = msg("{} · NPU Workbench {}", result.run ? result.run->title : result.folders.on, productVersion()),
        .blocks = fusionReportBlocks(result)};
    if (result.run) {
        append(document.blocks,
               {Heading{msg("Run")}, runFacts(*result.run),
                Code{msg("To repeat this run"), maskedCommandLine(*result.run)}, stepTable(*result.run)});
        return document;
    }
    FactList list{{{msg("Fusion off"), Message::verbatim(result.folders.off)},
                   {msg("Fusion on"), Message::verbatim(result.folders.on)}}};
    if (!result.folders.cpu.empty()) {
        list.facts.push_back({msg("CPU reference"), Message::verbatim(result.folders.cpu)});
    }
    append(document.blocks, {Heading{msg("Folders")}, list});
    return document;
}

Json fusionCaseJson(const FusionCaseResult& one) {
    constexpr std::array<std::string_view, 4> fusedIds = {"unknown", "no", "in_part", "yes"};
    Json json = {{"case", one.name},
                 {"verdict", verdictId(one.verdict())},
                 {"fused", fusedIds.at(static_cast<std::size_t>(one.fused))},
                 {"fused_nodes", one.fusedNodes},
                 {"fused_when_off", one.isFusedWhenOff},
                 {"accuracy", one.compared ? Json(verdictId(fusedAccuracy(one))) : Json()},
                 {"accuracy_off", one.unfusedAccuracy ? Json(verdictId(*one.unfusedAccuracy)) : Json()},
                 {"reference", one.compared ? Json(one.isAgainstCpu ? "cpu" : "off") : Json()},
                 {"proven", one.isProven && one.stamp.empty()},
                 {"synthetic", !one.stamp.empty()},
                 {"comparison", one.compared ? toJson(*one.compared) : Json()},
                 {"gain", one.gain ? toJson(*one.gain) : Json()},
                 {"failures", Json::array()},
                 {"missing", Json::array()}};
    for (const Callout& failure : one.failures) {
        json["failures"].push_back(joinMessages({failure.title, joinMessages(failure.lines, "\n")}, "\n").text());
    }
    for (const Message& gap : one.gaps) {
        json["missing"].push_back(gap.text());
    }
    return json;
}

Json fusionReportJson(const FusionResult& result) {
    Json json = {{"verdict", verdictId(result.verdict())}, {"cases", Json::array()}, {"groups", Json::array()}};
    for (const FusionCaseResult& one : result.cases) {
        const Json entry = fusionCaseJson(one);
        json["cases"].push_back(entry);
        for (Json group : one.gain ? entry.at("gain").at("groups") : Json::array()) {
            group["case"] = one.name;
            json["groups"].push_back(std::move(group));
        }
    }
    return json;
}

RunOutcome fusionOutcome(FusionResult read) {
    const auto result = std::make_shared<const FusionResult>(std::move(read));
    RunOutcome outcome{.assessment = result->assessment(), .blocks = fusionReportBlocks(*result)};
    std::optional<Verdict> worst;
    for (const FusionCaseResult& one : result->cases) {
        if (one.compared && one.compared->verdict() > worst) {
            worst = one.compared->verdict();
            outcome.comparison = one.compared->request;
        }
    }
    outcome.json = [result] { return fusionReportJson(*result); };
    outcome.document = [result, stamp = outcome.stamp()](const Job&) {
        Document document = fusionDocument(*result);
        document.stamp = stamp;
        return document;
    };
    return outcome;
}

}  // namespace

Options optionsOf(FusionFolders& folders) {
    return {{"OFF_DIR", pathValue(&folders.off), "",
             msg("The folder with the graphs, profile and outputs of the run with fusion off"), "off"},
            {"ON_DIR", pathValue(&folders.on), "",
             msg("The folder with the graphs, profile and outputs of the run with fusion on"), "on"},
            {"--cpu", pathValue(&folders.cpu), "DIR", msg("The folder with the outputs of a CPU run, as the reference"),
             "cpu"},
            {"--tol", toleranceValue(&folders.tolerance), "X", msg("Use this tolerance instead of the default one"),
             "tolerance"}};
}

RunOutcome reportFusion(const FusionFolders& folders, const Job& job) {
    return fusionOutcome(readFusionFolders(folders, job));
}

RunOutcome reportFusion(const std::string& offFolder, const std::string& onFolder, const Job& job) {
    return reportFusion(FusionFolders{.off = offFolder, .on = onFolder}, job);
}

RunOutcome assessFusionRun(const RunRecord& run, const Job& job) {
    return fusionOutcome(readFusionRun(run, job));
}

}  // namespace npuwb
