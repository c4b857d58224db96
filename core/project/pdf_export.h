#pragma once

#include <string>

#include "core/base/job.h"
#include "core/report/document.h"
#include "core/report/output_file.h"

namespace npuwb {

struct PdfExport {
    /// The PDF, or the saved report where there was nothing to draw it with.
    std::string path;
    bool isPdf = true;
    /// What the user should know about it, such as a missing font.
    std::string remarks;
};

bool canDrawPdf();
OutputFile savedReportFile(const OutputFile& pdf);

/// Draws the document with `npu-workbench --render-pdf`, which needs no display. If that program is absent, as on a
/// server, saves `savedReportFile(file)` for the window to open on a desktop.
PdfExport exportPdf(Document document, const OutputFile& file, const Job& job = {});

}  // namespace npuwb
