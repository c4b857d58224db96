#pragma once

#include "ui/code/diff_view.h"
#include "ui/port/review_items.h"

namespace npuwb::ui {

/// One file of a port beside its original, with a mark for each fix and finding.
class ReviewDiff : public DiffView {
public:
    ReviewDiff();

    /// For the same file, the diff is made again only if other fixes apply now.
    void showFile(const PortResult& result, const PortedFile& file, std::span<const ReviewItem> items,
                  const Decisions& decisions, bool isSameFile);
    /// The lines of the original and of the ported text, for an item of the file that is shown.
    std::array<std::vector<std::size_t>, 2> linesOf(const ReviewItem& item) const;

private:
    std::vector<bool> applied_;
    std::vector<std::vector<TextRange>> written_;
};

}  // namespace npuwb::ui
