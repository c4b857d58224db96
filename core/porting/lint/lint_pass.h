#pragma once

#include "core/porting/rule_context.h"

// What the porter does around the lint rules.
namespace npuwb {

/// A quick look at the text, which spares the lint rules the files that cannot concern them.
bool mentionsAdapter(std::string_view text);

/// Weeds what the lint rules proposed and reported: it drops what a comment silences and what a porting rule mends or
/// reports, and turns a fix that collides with an earlier one into a finding.
void settleLint(RuleContext& context, std::vector<Finding>& findings);

/// Moves the findings of porting rules that a comment silences to `file.silenced`. A fix is silenced only by a comment
/// that names its rule, and is then applied only if another fix needs it.
void silencePortingRules(RuleContext& context, PortedFile& file);

}  // namespace npuwb
