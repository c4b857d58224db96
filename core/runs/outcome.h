#pragma once

#include "core/accuracy/compare_request.h"
#include "core/base/job.h"
#include "core/report/assessment.h"
#include "core/runs/record.h"

namespace npuwb {

/// The outcome of a run that has ended, of any kind.
struct RunOutcome {
    Assessment assessment;
    /// The verdict first. Charts are left out in a terminal.
    Blocks blocks;
    /// For the Predictions page.
    std::optional<CompareRequest> comparison;
    /// For the Operators page; may be empty.
    std::string referenceFolder;
    /// Both own what they need.
    std::function<Json()> json;
    std::function<Document(const Job&)> document;

    Verdict verdict() const { return assessment.verdict(); }
    const Message& stamp() const { return assessment.stamp; }
    Message title(const Message& otherwise) const {
        const Callout* headline = blocks.empty() ? nullptr : std::get_if<Callout>(&blocks.front());
        return headline != nullptr ? headline->title : otherwise;
    }
};

}  // namespace npuwb
