#pragma once

#include "core/porting/output/entries.h"

// What hand edits do to the findings of a port.
namespace npuwb {

/// The errors and warnings of a file's reviewed text that it does not have without the hand edits, by their line in
/// that text. Among them are a syntax error, text that the file cannot hold, and a fix that is needed again.
std::vector<Finding> faultsOfEdits(const PortResult& result, const PortedFile& file, const Decisions& decisions);

/// Adds the edits and their faults to the file's entries, and settles those entries that the edits have fixed.
void addEditEntries(const PortResult& result, const PortedFile& file, const Decisions& decisions, PortEntries& entries);

/// For the edits of files that the project does not have.
PortEntries editsWithoutFile(const PortResult& result, const Decisions& decisions);

}  // namespace npuwb
