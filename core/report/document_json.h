#pragma once

#include <string>

#include "core/io/bytes.h"
#include "core/report/document.h"

namespace npuwb {

/// With every text passed through `maskSecrets`.
Document withoutSecrets(Document document);

/// Without secrets. Messages are saved untranslated, so that a report can be drawn in any language.
std::string serialise(const Document& document);

/// Throws `Error` for a damaged report, and for one of a newer version.
Document parseDocument(const ByteSource& text);

/// Whether a file starts as `serialise` writes it.
bool isSavedDocument(const ByteSource& file);

}  // namespace npuwb
