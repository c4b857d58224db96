#pragma once

#include <memory>
#include <vector>

#include "core/base/json.h"
#include "core/porting/review.h"
#include "core/report/assessment.h"

namespace npuwb {

/// Why an entry does not count.
enum class Settled { No, Done, NotRelevant, Silenced, Excluded, ByEdit };

/// A fix, a finding or a hand edit, as the window and the reports list them. It points into a `PortResult`.
struct PortEntry {
    const Finding* finding = nullptr;
    const Rule* rule = nullptr;
    /// Null for a finding.
    const Fix* fix = nullptr;
    bool isApplied = false;
    /// Null if it belongs to no analysed file.
    const PortedFile* file = nullptr;
    /// Stays the same in the next analysis, unless the entry's code changes.
    std::string id;
    /// The effective level: an error for a missing fix that the port needs, and at most a warning in unreached code.
    Level level = Level::Info;
    bool isReached = true;
    bool isUnreviewed = false;
    /// A fix that is left out until the user approves it.
    bool isOffered = false;
    /// The ported folder does not have this fix, although the review did not leave it out.
    bool isMissingFix = false;
    Settled settled = Settled::No;
    std::string note;
    std::shared_ptr<const HandEdit> edit;
    /// Holds `finding` if the review made it, not the analysis.
    std::shared_ptr<const Finding> ownFinding;

    /// Whether the problem that it reports still exists.
    bool isOpen() const;
    bool isError() const { return level == Level::Error && isOpen(); }
    bool takesDecision() const { return fix != nullptr && !fix->followsOthers; }
    /// Whether the user may mark it as done or not relevant. That is not allowed for findings that decide whether the
    /// NPU is used at all, or for findings of the review itself.
    bool takesMark() const;
};

using PortEntries = std::vector<PortEntry>;

/// The entries without a file come first, then the rest by file and line. An import that no applied fix needs is left
/// out.
PortEntries listEntries(const PortResult& result, const Decisions& decisions);

/// An entry for a finding that is not part of any analysis.
PortEntry makeEntry(const Rule& rule, const PortedFile* file, Finding finding);

/// Its line of the source; empty if it has none.
std::string_view codeLineOf(const PortEntry& entry);

/// The entries of each rule, in their order. What stops the code from running comes first, and unreached code comes
/// last.
std::vector<PortEntries> groupByRule(const PortEntries& entries);

/// "done", "not relevant" and so on.
Message settledWords(Settled settled);

struct PortCounts {
    std::size_t filesAnalysed = 0;
    std::size_t filesChanged = 0;
    std::size_t lines = 0;
    std::size_t applied = 0;
    std::size_t edits = 0;
    std::size_t unreviewed = 0;
    std::size_t offered = 0;
    std::size_t errors = 0;
    /// The errors that have a fix, which is not applied.
    std::size_t errorsWithFix = 0;
    std::size_t warnings = 0;
    std::size_t missingFixes = 0;
    /// What the user has marked, silenced or excluded.
    std::size_t setAside = 0;
};

PortCounts countEntries(const PortResult& result, const PortEntries& entries);
PortCounts countPort(const PortResult& result, const Decisions& decisions);

/// "file:line", "file", or empty.
std::string placeOf(const Finding& finding);

/// Relative to the source folder.
std::vector<std::string> entryScriptsOf(const PortResult& result);

struct ApiTally {
    std::array<std::size_t, apiStatusCount> calls{};
    std::array<std::size_t, apiStatusCount> distinct{};
};
ApiTally tallyApis(const PortResult& result);

/// The object that `npuwb port --json` prints; docs/reference/json.md lists its keys.
Json toJson(const PortResult& result, const Decisions& decisions);
Json toJson(const Rule& rule);

/// The verdict is fail if an error is left, and suspect while review fixes need a decision.
Assessment assessPort(const PortResult& result, const Decisions& decisions);
Assessment assessEntries(const PortResult& result, const PortEntries& entries);

}  // namespace npuwb
