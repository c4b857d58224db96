#pragma once

#include <string>
#include <vector>

#include "core/base/document.h"

namespace npuwb::ui {

/// Draws a document on A4 pages, always light, with searchable text and vector charts.
/// Returns what the user should know about the result. Throws `Error` if the file cannot be written.
std::vector<Message> renderPdf(const Document& document, const std::string& path);

}  // namespace npuwb::ui
