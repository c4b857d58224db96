#include "core/runs/report.h"

#include "core/adapter/option_code.h"
#include "core/adapter/precision_modes.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/io/json_file.h"
#include "core/runs/capture/capture.h"

namespace npuwb {
namespace {

using CaptureNames = std::vector<std::string>;

Message captureSize(const Json& holder, const char* key = "bytes") {
    return Message::verbatim(formatBytes(holder.at(key).get<std::uint64_t>()));
}

/// The size of the capture with each possible filter.
std::vector<Message> waysToShrinkCapture(const Json& result) {
    const std::uint64_t total = result.at("bytes");
    const std::uint64_t constants = result.at("constant_bytes");
    std::vector<Message> ways;
    if (constants > total / 20 && constants < total) {
        ways.push_back(msg("Without constants (--no-constants) it is {}.", formatBytes(total - constants)));
    }
    for (const Json& type : result.at("types")) {
        const std::string name = type.at("type");
        if (!isAnyOf(name, {"Const", "Identity", "Placeholder"}) && type.at("bytes") != total) {
            ways.push_back(
                msg("{} operators take {} of it; --include and --exclude choose by type.", name, captureSize(type)));
            break;
        }
    }
    ways.push_back(msg("A pattern can be a layer's name too, and --batch 1 captures one row."));
    return ways;
}

Callout captureHeadline(const Json& result, const CaptureRequest& request, const std::string& reference) {
    const std::string status = result.at("status");
    const std::size_t operators = result.at("operators");
    if (status == "written") {
        return {Tone::Good,
                plural(operators, "Captured {} operator, {}", "Captured {} operators, {}", formatCount(operators),
                       captureSize(result)),
                {msg("The reference folder is {}", reference)}};
    }
    if (status == "nothing_selected") {
        return {Tone::Bad,
                msg("The filter leaves no operator"),
                {msg("A pattern is an operator type, or a part of a name. This model has names such as {}.",
                     listOf(result.at("examples").get<CaptureNames>()))}};
    }
    const std::uint64_t bytes = result.at("bytes");
    const bool isEstimate = status == "estimated";
    Callout callout{isEstimate ? Tone::Info : Tone::Bad,
                    isEstimate ? msg("A capture would take {}", captureSize(result))
                               : msg("Nothing was written: the capture would take {}", captureSize(result))};
    if (bytes > request.sizeLimit) {
        callout.lines.push_back(
            msg("That is over the limit of {}. You can raise it with --size-limit.", formatBytes(request.sizeLimit)));
    }
    if (bytes > result.at("free_bytes").get<std::uint64_t>()) {
        callout.lines.push_back(msg("The host has only {} free for the run.", captureSize(result, "free_bytes")));
    }
    callout.tone = isEstimate && !callout.lines.empty() ? Tone::Warning : callout.tone;
    const std::vector<Message> ways = waysToShrinkCapture(result);
    callout.lines.insert(callout.lines.end(), ways.begin(), ways.end());
    return callout;
}

Blocks captureWarnings(const Json& result, const Json& model) {
    Blocks blocks;
    if (const CaptureNames names = result.at("not_finite"); !names.empty()) {
        blocks.emplace_back(
            Callout{Tone::Warning,
                    msg("The reference itself has NaN or Inf"),
                    {msg("Check the inputs and the weights. The operators are: {}.", listOf(names, 5))}});
    }
    if (const CaptureNames patterns = result.at("unmatched_patterns"); !patterns.empty()) {
        blocks.emplace_back(Paragraph{msg("These patterns match no operator: {}.", listOf(patterns)), Tone::Warning});
    }
    if (const std::size_t batches = model.at("batches"); batches > 1) {
        blocks.emplace_back(Paragraph{msg("Only the first of {} batches is captured.", batches), Tone::Muted});
    }
    return blocks;
}

FactList captureCounts(const Json& result) {
    FactList list{{{msg("Operators"), Message::verbatim(formatCount(result.at("operators")))},
                   {msg("Size"),
                    msg("{}, including {} of constants", captureSize(result), captureSize(result, "constant_bytes"))}}};
    std::vector<Message> parts;
    const auto add = [&](const char* reason, const auto& describe) {
        if (const std::uint64_t count = result.at("left_out").value(reason, 0U); count > 0) {
            parts.push_back(describe(formatCount(count)));
        }
    };
    add("in_loops", [](const std::string& count) { return msg("{} inside loops", count); });
    add("in_functions", [](const std::string& count) { return msg("{} inside conditions or calls", count); });
    add("branch_not_taken", [](const std::string& count) { return msg("{} in branches not taken", count); });
    add("plumbing", [](const std::string& count) { return msg("{} with no numbers of their own", count); });
    add("filtered", [](const std::string& count) { return msg("{} by the filter", count); });
    add("constants", [](const std::string& count) { return msg("{} as constants", count); });
    add("file_name", [](const std::string& count) { return msg("{} whose name is too long or not unique", count); });
    if (!parts.empty()) {
        list.facts.push_back({msg("Left out"), joinMessages(parts, "; ")});
    }
    return list;
}

Table largestCapturedTypes(const Json& result) {
    constexpr std::size_t mostRows = 8;
    Table table{{{msg("Operator type"), Align::Left}, {msg("Tensors")}, {msg("Size")}, {msg("Share")}}};
    for (const Json& type : result.at("types")) {
        Cell size = Cell::of(captureSize(type));
        size.value = type.at("bytes").get<double>();
        table.rows.push_back({Cell::verbatim(type.at("type").get<std::string>()), Cell::count(type.at("tensors")), size,
                              Cell::number(*size.value / result.at("bytes").get<double>(), NumberStyle::Percent)});
        if (table.rows.size() == mostRows) {
            break;
        }
    }
    return table;
}

/// The dump is never limited with `dump_layer`: names on the device can differ, and an unknown name dumps nothing.
OptionCode matchingDumpCode(const Json& model, const std::string& mode) {
    const bool isVersionOne = model.at("tensorflow").get<std::string>().starts_with("1.");
    const bool usesSession = isVersionOne || isAnyOf(model.at("form").get<std::string>(),
                                                     {"checkpoint", "frozen_graph", "recorded_session"});
    OptionSettings settings = optionPreset("dump").settings;
    if (!mode.empty()) {
        settings.mode = precisionMode(mode).name;
    }
    const bool usesEstimator = model.at("form") == "recorded_estimator";
    return writeOptionCode(settings,
                           usesEstimator ? OptionDialect::RunConfig
                           : usesSession ? OptionDialect::Session
                                         : OptionDialect::Global,
                           isVersionOne ? AdapterPackage::Bridge : AdapterPackage::Device);
}

/// Also adds the settings to `json`.
Blocks matchingRunBlocks(const Json& model, const Words& modes, const std::string& reference, Json& json) {
    Blocks blocks{Heading{msg("The matching NPU run")},
                  Paragraph{msg("Run the same weights on the same batch, in inference mode, with these settings.")}};
    if (modes.empty()) {
        append(blocks, optionBlocks(matchingDumpCode(model, "")));
    } else {
        blocks.emplace_back(Paragraph{msg("The reference is float32. The mode applies only to the NPU run.")});
    }
    json["npu_settings"] = toJson(matchingDumpCode(model, modes.empty() ? "" : modes.front()));
    json["npu_settings_by_mode"] = Json::object();
    for (const std::string& spelling : modes) {
        const std::string& mode = precisionMode(spelling).name;
        if (!json["npu_settings_by_mode"].contains(mode)) {
            const OptionCode code = matchingDumpCode(model, mode);
            json["npu_settings_by_mode"][mode] = toJson(code);
            blocks.emplace_back(Heading{Message::verbatim(mode), 2});
            append(blocks, optionBlocks(code));
        }
    }
    blocks.emplace_back(Heading{msg("Then compare"), 2});
    blocks.emplace_back(Code{{}, "npuwb dumps " + shellWord(reference) + " npu_dump"});
    return blocks;
}

void describeCapture(const RunRecord& run, const std::string& folder, RunOutcome& outcome, Json& json) {
    const Json result = parseJson(*openFile(folder + "/capture.json"));
    const Json model = parseJson(*openFile(folder + "/model.json"));
    const bool isWritten = result.at("status") == "written";
    outcome.referenceFolder = isWritten ? absolutePath(folder + "/reference") : "";
    if (isWritten && !isFolder(outcome.referenceFolder)) {
        throw Error::in(outcome.referenceFolder, msg("the captured files are gone. Repeat the run."));
    }
    const std::size_t notFinite = result.at("not_finite").size();
    outcome.assessment = {{{"has-result", "", failsIf(!isWritten && result.at("status") != "estimated")},
                           {"nonfinite", "", suspectIf(notFinite > 0), notFinite, 0}}};
    if (run.isDoubtful()) {
        outcome.assessment.gaps.push_back(
            {"", msg("Some of your code's files were missing in the run, or the run found a result file from an "
                     "earlier run. The run's own report lists these files.")});
    }
    // Only the first call is captured, so later ones that were not recorded make no difference.
    std::ranges::copy_if(modelGaps(folder), std::back_inserter(outcome.assessment.gaps),
                         [](const Assessment::Gap& gap) { return gap.problem != recordingCutShort; });
    Blocks& blocks = outcome.blocks;
    blocks.emplace_back(captureHeadline(result, requestOf<CaptureRequest>(run), outcome.referenceFolder));
    append(blocks, captureWarnings(result, model));
    append(blocks, modelNotes(folder));
    append(blocks, runProblems(run));
    blocks.emplace_back(captureCounts(result));
    if (!result.at("types").empty()) {
        blocks.emplace_back(largestCapturedTypes(result));
    }
    json.update(result);
    json.erase("examples");
    json["model"] = model;
    if (isWritten) {
        json["reference_folder"] = outcome.referenceFolder;
        append(blocks, matchingRunBlocks(model, requestOf<CaptureRequest>(run).modes, outcome.referenceFolder, json));
    }
}

}  // namespace

RunOutcome assessCapture(const RunRecord& run, const Job& /*job*/) {
    RunOutcome outcome{.assessment = {{{"has-result", "", Verdict::Fail}}}};
    Json json{{"verdict", nullptr}, {"status", "failed"}, {"reference_folder", nullptr}};
    const std::string folder = run.outputOf(captureStep);
    const StepRecord* step = run.step(captureStep);
    if (step != nullptr && step->outcome == StepOutcome::Succeeded) {
        try {
            describeCapture(run, folder, outcome, json);
        } catch (const Json::exception&) {
            throw Error::in(folder, msg("the record of this capture is damaged. Repeat the run."));
        }
        // It runs on the CPU, so it shows nothing of an NPU.
        outcome.assessment.evidence = Evidence::Emulated;
    } else if (const std::optional<Callout> mistake = modelMistake(folder)) {
        outcome.blocks = {*mistake};
        json["error"] = mistake->lines.front().text();
    } else {
        outcome.blocks = {Callout{Tone::Bad, msg("Nothing was captured")}};
        append(outcome.blocks, runProblems(run));
    }
    json["verdict"] = verdictId(outcome.verdict());
    outcome.json = [json] { return json; };
    Document document{msg("Reference capture"), Message::verbatim(run.title), {}, outcome.blocks};
    append(document.blocks,
           {Heading{msg("The run")}, runFacts(run), Code{msg("To repeat it"), maskedCommandLine(run)}});
    outcome.document = [document](const Job&) { return document; };
    return outcome;
}

}  // namespace npuwb
