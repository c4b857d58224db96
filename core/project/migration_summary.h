#pragma once

#include "core/project/migration_terms.h"

// The passages that the terminal's summary, the report's first page and its chapters share.
namespace npuwb {

Message migrationStamp(const Migration& migration);
bool isStarted(const AssessedStep& step);

std::vector<CountedResult> countedResultsOf(const Migration& migration);

/// The state of the whole migration, with the first `most` of the user's own terms.
Callout outlookOnTerms(const Migration& migration, const TermsByStep& terms, std::size_t most);

/// The step, its verdict, whether it is accepted, its result and its kind of data.
Table stepSummaryTable(const Migration& migration, const TermsByStep& terms);

Message describeSigner(const Acceptance& acceptance);
/// Empty unless the step has both a problem and an acceptance.
Blocks acceptanceBlocks(const Migration& migration, const AssessedStep& step);
/// Empty unless the step's result is stale, is for other settings, or does not meet a requirement.
Blocks crossCheckBlocks(const Migration& migration, const AssessedStep& step);

/// Relative to the project's folder for what lies in it, as that is the same on every machine.
std::string shownInputPath(const Migration& migration, const std::string& path);
/// Empty if no input of that step, or of any, has changed.
Blocks changedInputBlocks(const Migration& migration, std::optional<WorkStep> step = std::nullopt);

}  // namespace npuwb
