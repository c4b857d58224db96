#pragma once

#include "core/porting/output/entries.h"
#include "ui/port/file_tree.h"

// How fixes and findings are shown in the review's list, tree and details.
namespace npuwb::ui {

enum class ReviewFilter { All, Unreviewed, WithEffect, Rejected, Findings, ByHand };

bool passes(const PortEntry& item, ReviewFilter filter);
/// The entries of one group are adjacent in the list.
bool isSameGroup(const PortEntry& first, const PortEntry& second);

std::vector<Column> reviewColumns();
std::vector<Cell> reviewRow(const PortEntry& item, const Decisions& decisions);
Cell stateOf(const PortEntry& item, const Decisions& decisions);
/// What it changes or found, how that may change behaviour, and the rule's reason.
Blocks explainItem(const PortEntry& item, const Decisions& decisions);
/// From the items of that file.
FileBadge badgeOf(const PortedFile& file, std::span<const PortEntry* const> items);

}  // namespace npuwb::ui
