#pragma once

#include <string>

#include "core/base/document.h"
#include "core/base/job.h"

namespace npuwb {

struct PdfExport {
    /// The PDF, or the saved report where there was nothing to draw it with.
    std::string path;
    bool isPdf = true;
    /// What the user should know about it, such as a missing font.
    std::string remarks;
};

bool canDrawPdf();
std::string savedReportPath(const std::string& pdfPath);

/// Has `npu-workbench --render-pdf` draw the document, which needs no display. Where that program is absent, as on a
/// server, saves `savedReportPath(path)` for the window to open on a desktop.
PdfExport exportPdf(const Document& document, const std::string& path, const Job& job = {});

}  // namespace npuwb
