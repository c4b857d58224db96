#pragma once

#include "core/project/migration_summary.h"

namespace npuwb {

/// All that a lead needs to sign, with the lines to sign on. Its length is bounded: of much, it has the worst and a
/// count of the rest.
Blocks migrationFirstPage(const Migration& migration, std::span<const CountedOutput> outputs, const TermsByStep& terms);

/// Whether the step has a result, an error or anything else to show.
bool hasChapter(const AssessedStep& step);

}  // namespace npuwb
