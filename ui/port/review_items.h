#pragma once

#include "core/porting/review.h"
#include "ui/port/file_tree.h"

// How fixes and findings read in the review's list, tree and details.
namespace npuwb::ui {

/// A fix or a finding. It points into a `PortResult`.
struct ReviewItem {
    /// Null for a finding that belongs to no analysed file.
    const PortedFile* file = nullptr;
    /// Null for a finding.
    const Fix* fix = nullptr;
    const Finding* finding = nullptr;
    bool isApplied = false;

    bool takesDecision() const { return fix != nullptr && !fix->followsOthers; }
    /// The same in the next analysis.
    std::string key() const;
};

enum class ReviewFilter { All, Unreviewed, WithEffect, Rejected, Findings };

/// By file and line, with those of the whole project last.
std::vector<ReviewItem> reviewItems(const PortResult& result, const Decisions& decisions);
bool passes(const ReviewItem& item, ReviewFilter filter, const Decisions& decisions);

Table reviewTable(const std::vector<ReviewItem>& items, const Decisions& decisions);
Cell stateOf(const ReviewItem& item, const Decisions& decisions);
/// What it changes or found, how that may change behaviour, and the rule's reason.
Blocks explainItem(const ReviewItem& item, const Decisions& decisions);
/// From the items of that file.
FileBadge badgeOf(const PortedFile& file, std::span<const ReviewItem> items, const Decisions& decisions);

}  // namespace npuwb::ui
