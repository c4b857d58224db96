#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/porting/port_result.h"

namespace npuwb {

enum class FixDecision { Accepted, Rejected };

/// The user's choices, by `Fix::id`. A fix without one is accepted, unless it is a review fix and the request is
/// safe-only, or a lint fix and the request is not lint-only.
using Decisions = std::map<std::string, FixDecision>;

/// Which of a file's fixes are applied. This is what was decided, corrected by `needs` and `onlyWith`.
std::vector<bool> appliedFixes(const PortResult& result, const PortedFile& file, const Decisions& decisions);

/// A review fix that the user has yet to accept or reject.
bool isUnreviewed(const Fix& fix, const Decisions& decisions);

struct PortedText {
    /// UTF-8, as `SourceText::text()` is; `SourceText::encode` gives the bytes.
    std::string text;
    /// For each fix, what it wrote into `text`. A removal leaves an empty range, and a fix that is not applied none.
    std::vector<std::vector<TextRange>> written;
};

/// The edits of the applied fixes, in their order, after those that hold their merged header.
std::vector<TextEdit> editsOf(const PortedFile& file, const std::vector<bool>& applied);
PortedText portedText(const PortedFile& file, const std::vector<bool>& applied);

struct PortCounts {
    std::size_t filesAnalysed = 0;
    std::size_t filesChanged = 0;
    std::size_t lines = 0;
    std::size_t safeApplied = 0;
    std::size_t reviewApplied = 0;
    std::size_t notApplied = 0;
    std::size_t unreviewed = 0;
    /// Lint fixes that are neither applied nor rejected.
    std::size_t offered = 0;
    /// Findings, and lint fixes that are not applied, by `Level`.
    std::array<std::size_t, 3> findings{};

    std::size_t errors() const { return findings[static_cast<std::size_t>(Level::Error)]; }
};

PortCounts countPort(const PortResult& result, const Decisions& decisions);

}  // namespace npuwb
