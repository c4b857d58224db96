
#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/loss/report.h"

namespace npuwb::cli {
namespace {

struct LossArguments {
    LossRequest request;
    OutputPaths outputs;
    bool isSample = false;
};

ExitStatus runLoss(const LossArguments& arguments, Console& console) {
    LossRequest request = arguments.request;
    if (arguments.isSample ? !request.reference.empty() : !request.isComplete()) {
        throw Error(
            msg("Give two training logs, as in: npuwb loss gpu.log npu.log. To see the built-in sample, give --sample "
                "without files."));
    }
    if (arguments.isSample) {
        request.reference = sampleLossRequest().reference;
        request.candidate = sampleLossRequest().candidate;
    }
    console.recordAtEnd(lossEntry(request));
    console.claimOutputs(arguments.outputs, request.paths());
    const LossResult result = compareLoss(request, console.job());
    return console.finish({.assessment = result.assessment,
                           .json = [&] { return toJson(result); },
                           .text = [&] { return lossTerminalReport(result); },
                           .report = [&] { return lossReport(result, suitedLook(result.worst()), console.job()); },
                           .saveTable = [&](const OutputFile& file) { saveLossPoints(result, file); }});
}

}  // namespace

Subcommand lossSubcommand() {
    const auto arguments = std::make_shared<LossArguments>();
    return {.name = LossRequest::command,
            .summary = msg("Compare the loss curves of training runs"),
            .examples =
                "  npuwb loss gpu.log npu.log --pdf loss.pdf\n"
                "  npuwb loss gpu1.log npu_fp16.log npu_bf16.log --reference gpu2.log --reference gpu3.log\n"
                "  npuwb loss logs/gpu logs/npu --series val_loss\n"
                "  npuwb loss gpu.log npu.log --pattern 'it=(\\d+) L=(\\S+)'\n",
            .options = optionsOf(arguments->request) +
                       Options{arguments->outputs.pdfOption(),
                               {"--csv", &arguments->outputs.csv, "FILE",
                                msg("Write every point as CSV, or as a workbook if FILE ends in .xlsx")},
                               {"--sample", &arguments->isSample, "",
                                msg("Compare the built-in sample, which was trained on CPU")}},
            .run = [arguments](Console& console) { return runLoss(*arguments, console); }};
}

}  // namespace npuwb::cli
