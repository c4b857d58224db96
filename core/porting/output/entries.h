#pragma once

#include <vector>

#include "core/base/json.h"
#include "core/porting/review.h"
#include "core/report/assessment.h"

namespace npuwb {

/// A fix or a finding, as the reports list them.
struct PortEntry {
    const Finding* finding = nullptr;
    const Rule* rule = nullptr;
    /// Null for a finding.
    const Fix* fix = nullptr;
    bool isApplied = false;
};

/// Those of the project first, then by file and line. An import that no applied fix needs is left out.
std::vector<PortEntry> listEntries(const PortResult& result, const Decisions& decisions);

/// "file:line", "file", or empty.
std::string placeOf(const Finding& finding);

/// Relative to the project.
std::vector<std::string> entryScriptsOf(const PortResult& result);

struct ApiTally {
    std::array<std::size_t, apiStatusCount> calls{};
    std::array<std::size_t, apiStatusCount> distinct{};
};
ApiTally tallyApis(const PortResult& result);

/// The object that `npuwb port --json` prints; docs/command-line.md lists its keys.
Json toJson(const PortResult& result, const Decisions& decisions);
Json toJson(const Rule& rule);

/// It fails on an error that is left, and is suspect while review fixes await a decision.
Assessment assessPort(const PortResult& result, const Decisions& decisions);

}  // namespace npuwb
