#pragma once

#include "core/porting/rule_context.h"

// Which file the code loads its model from, as far as the source text shows.
namespace npuwb {

bool readsWholeModel(const Reference& reference);

/// Sets `loadedPaths`, `computesModelPath` and `otherPaths`.
void noteModelPaths(const RuleContext& context, PortedFile& file);

/// Whether the code loads that file or folder: by its path in the call, or by a computed path while the code or the
/// `arguments` of its scripts name it.
bool namesModelFile(const PortResult& code, const Words& arguments, const std::string& model, const Job& job);

}  // namespace npuwb
