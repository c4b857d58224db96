#pragma once

#include "core/porting/rule_context.h"

// Python that fixes write into a script, where the adapter has no function for the job.
namespace npuwb::rules {

/// Defines a function below the imports, unless an earlier port did, and returns its name. `rest` is what follows
/// the name, indented with tabs.
std::string defineHelper(const RuleContext& context, FixBuilder& fix, std::string_view name, const std::string& rest);
bool isInHelper(Node code, std::string_view name);
bool isCallOfHelper(Node call, std::string_view name);

/// If several fixes wrap one expression, the fix with the greatest `depth` is innermost. `FixBuilder::wrap` has depth
/// 0.
void wrapAtDepth(FixBuilder& fix, Node expression, std::string before, std::string after, int depth);

/// The number, `True` or `False` that an expression always is. Null if it is computed.
Node constantOf(const RuleContext& context, Node expression);

/// The statement above another in its block.
Node statementBefore(Node statement);

}  // namespace npuwb::rules
