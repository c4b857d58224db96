#pragma once

#include "ui/code/diff_view.h"
#include "ui/port/review_items.h"

namespace npuwb::ui {

/// One file of a port beside its original, with a mark for each fix and finding.
class ReviewDiff : public DiffView {
public:
    ReviewDiff();

    /// For the same file, the diff is made again only if its text or its marks have changed.
    void showFile(const PortResult& result, const PortedFile& file, std::span<const PortEntry* const> items,
                  const Decisions& decisions, bool isSameFile);
    /// The lines of the original and of the ported text, for an item of the file that is shown.
    std::array<std::vector<std::size_t>, 2> linesOf(const PortEntry& item) const;
    /// The line of the ported text at which to edit it.
    std::size_t portedLineOf(const PortEntry& item) const;

private:
    PortedText ported_;
    std::map<std::size_t, Tone> marks_;
    std::vector<HandEdit> edits_;
};

}  // namespace npuwb::ui
