#pragma once

#include "core/porting/output/ported_tree.h"
#include "core/report/document.h"

namespace npuwb {

/// One line on the state of the port, with the target and its reason below it.
Callout portHeadline(const PortResult& result, const PortEntries& entries);
Message portNextStep(const PortResult& result, const Decisions& decisions);

/// The errors, what was set aside, what was ported, what needs review or hand work, and API support by status. With
/// `tree`, the findings are those of the ported folder.
Blocks portSummary(const PortResult& result, const Decisions& decisions, const PortedTree* tree = nullptr);

/// The summary for the PDF.
Document portReport(const PortResult& result, const Decisions& decisions, const PortedTree* tree = nullptr);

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
