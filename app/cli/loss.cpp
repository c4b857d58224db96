#include <nlohmann/json.hpp>

#include "app/cli/subcommand.h"
#include "core/accuracy/loss_report.h"
#include "core/base/error.h"

namespace npuwb::cli {
namespace {

struct LossArguments {
    LossRequest request;
    std::optional<std::string> reference;
    std::optional<std::string> candidate;
    bool sample = false;
    std::optional<std::string> pdf;
    std::optional<std::string> csv;
};

ExitStatus runLoss(const LossArguments& arguments, Console& console) {
    if (arguments.sample ? arguments.reference.has_value() : !arguments.candidate) {
        throw Error(msg("Give two training logs, as in: npuwb loss gpu.log npu.log. Or give --sample alone."));
    }
    LossRequest request = arguments.request;
    request.reference = arguments.reference.value_or(sampleLossRequest().reference);
    request.candidate = arguments.candidate.value_or(sampleLossRequest().candidate);
    const auto csv = console.claimOutput(arguments.csv, request.paths());
    const auto pdf = console.claimPdf(arguments.pdf, request.paths());
    const LossResult result = compareLoss(request, console.job());
    if (!console.wantsJson()) {
        console.print(lossTerminalReport(result));
    }
    Json written = Json::object();
    if (csv) {
        saveLossPoints(result, *csv);
        console.remark(msg("Wrote {}", *arguments.csv));
        written["csv"] = *arguments.csv;
    }
    if (pdf) {
        written["report"] = console.savePdf(lossReport(result, suitedLook(result), console.job()), *pdf);
    }
    if (console.wantsJson()) {
        Json json = toJson(result);
        json["written"] = written;
        console.printJson(json);
    }
    return result.verdict.value_or(Verdict::Pass) == Verdict::Pass ? ExitStatus::Fine : ExitStatus::ProblemFound;
}

}  // namespace

Subcommand lossSubcommand() {
    const auto arguments = std::make_shared<LossArguments>();
    LossRequest& request = arguments->request;
    return {.name = "loss",
            .summary = msg("Compare the loss curves of two training runs"),
            .examples =
                "  npuwb loss gpu.log npu.log --pdf loss.pdf\n"
                "  npuwb loss logs/gpu logs/npu --series val_loss\n"
                "  npuwb loss gpu.log npu.log --pattern 'it=(\\d+) L=(\\S+)'\n",
            .options =
                {
                    {"REFERENCE_LOG", &arguments->reference, "PATH",
                     msg("The CPU or GPU run: a log, a CSV file, or TensorBoard's event file or folder")},
                    {"CANDIDATE_LOG", &arguments->candidate, "PATH", msg("The NPU run")},
                    {"--series", &request.series, "NAME", msg("The series to compare, instead of the main loss")},
                    {"--pattern", &request.pattern, "REGEX",
                     msg("How to read a line: a group for the step, then one for the loss; or named groups")},
                    {"--seeded", &request.seeded, "", msg("Randomness was fixed in both runs: compare point by point")},
                    {"--pdf", &arguments->pdf, "FILE", msg("Write a PDF report")},
                    {"--csv", &arguments->csv, "FILE",
                     msg("Write every point as CSV, or as a workbook if FILE ends in .xlsx")},
                    {"--sample", &arguments->sample, "", msg("Compare the built-in sample, which was trained on CPU")},
                },
            .run = [arguments](Console& console) { return runLoss(*arguments, console); }};
}

}  // namespace npuwb::cli
