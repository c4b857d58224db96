#include "core/project/pdf_export.h"

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/host/process.h"
#include "core/io/files.h"
#include "core/report/document_json.h"
#include "core/request/command_line.h"

namespace npuwb {
namespace {

constexpr const char* rendererName = "npu-workbench";

}  // namespace

bool canDrawPdf() {
    return findProgram(rendererName).has_value();
}

OutputFile savedReportFile(const OutputFile& pdf) {
    return pdf.withSuffix(".json");
}

PdfExport exportPdf(Document document, const OutputFile& file, const Job& job) {
    for (Block& block : document.blocks) {
        if (auto* code = std::get_if<Code>(&block)) {
            code->text = withEncodingOption(code->text, job.encoding);
        }
    }
    const std::optional<std::string> renderer = findProgram(rendererName);
    if (!renderer) {
        const OutputFile saved = savedReportFile(file);
        saved.write(serialise(document));
        return {saved.path(), false};
    }
    file.requireNoInput();
    const std::string& path = file.path();
    const Progress progress(job, msg("Drawing the PDF"), 1);
    const CommandResult drawn = runProcess({.arguments = {*renderer, "--render-pdf", absolutePath(path), "--lang",
                                                          std::string(languageCode(currentLanguage()))},
                                            .input = serialise(document)},
                                           job);
    constexpr int refused = 2;
    if (drawn.status == refused) {
        throw Error(Message::verbatim(trimmed(drawn.errors)));
    }
    if (drawn.status != 0) {
        throw Error::in(path, msg("{} could not draw the PDF (exit status {}): {} Check that Qt 6 and its offscreen "
                                  "plug-in are installed.",
                                  *renderer, drawn.status, trimmed(drawn.errors)));
    }
    return {path, true, std::string(trimmed(drawn.output))};
}

}  // namespace npuwb
