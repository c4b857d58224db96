#pragma once

#include "core/project/migration_summary.h"

namespace npuwb {

/// Everything that a team lead needs to sign the report, with the signature lines. To fit one page, a long list shows
/// only its worst items and a count of the rest.
Blocks migrationFirstPage(const Migration& migration, std::span<const CountedOutput> outputs, const TermsByStep& terms);

/// Whether the step has a result, an error or anything else to show.
bool hasChapter(const AssessedStep& step);

}  // namespace npuwb
