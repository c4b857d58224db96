#pragma once

#include "core/porting/rule_context.h"

// What the porter does around the lint rules.
namespace npuwb {

/// A quick text search, so that the lint rules skip the files that do not use the adapter.
bool mentionsAdapter(std::string_view text);

/// Filters the fixes and findings of the lint rules. It drops those that a comment silences, and those that a porting
/// rule already fixes or reports. A fix that overlaps an earlier fix becomes a finding.
void settleLint(RuleContext& context, std::vector<Finding>& findings);

/// Moves the findings of porting rules that a comment silences to `file.silenced`. A fix is silenced only by a comment
/// that names its rule, and is then applied only if another fix needs it.
void silencePortingRules(RuleContext& context, PortedFile& file);

}  // namespace npuwb
