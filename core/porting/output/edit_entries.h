#pragma once

#include "core/porting/output/entries.h"

// What hand edits do to the findings of a port.
namespace npuwb {

/// The errors and warnings that the hand edits add to a file, by their line in the edited text. They include a syntax
/// error, text that the file's encoding cannot store, and a fix that is needed again.
std::vector<Finding> faultsOfEdits(const PortResult& result, const PortedFile& file, const Decisions& decisions);

/// Adds the edits and their faults to the file's entries, and settles those entries that the edits have fixed.
void addEditEntries(const PortResult& result, const PortedFile& file, const Decisions& decisions, PortEntries& entries);

/// The entries for edits of files that are not in the source folder.
PortEntries editsWithoutFile(const PortResult& result, const Decisions& decisions);

}  // namespace npuwb
