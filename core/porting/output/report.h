#pragma once

#include "core/porting/review.h"
#include "core/report/document.h"

namespace npuwb {

/// One line on the state of the port, with the target and its reason below it.
Callout portHeadline(const PortResult& result, const Decisions& decisions);
Message portNextStep(const PortResult& result, const Decisions& decisions);

/// What was ported, what needs review, what needs hand work, and API support by status.
Blocks portSummary(const PortResult& result, const Decisions& decisions);

/// The summary for the PDF.
Document portReport(const PortResult& result, const Decisions& decisions);

/// A rule's example, put through the porter, so that it cannot go out of date.
struct RuleExample {
    std::string before;
    /// Empty unless the rule changes it.
    std::string after;
    std::vector<Message> reports;
};
RuleExample exampleOf(const Rule& rule);

/// A rule's class, reason and caveat, and its example before and after.
Blocks explainRule(const Rule& rule);
Json explainRuleAsJson(const Rule& rule);

}  // namespace npuwb
