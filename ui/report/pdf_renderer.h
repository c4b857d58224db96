#pragma once

#include <string>
#include <vector>

#include "core/report/document.h"
#include "core/report/output_file.h"

namespace npuwb::ui {

/// Draws a document, without secrets, on A4 pages, always light, with searchable text and vector charts.
/// Returns what the user should know about the result. Throws `Error` if the file cannot be written.
std::vector<Message> renderPdf(const Document& report, const OutputFile& file);

}  // namespace npuwb::ui
