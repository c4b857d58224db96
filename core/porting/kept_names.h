#pragma once

#include "core/porting/review.h"
#include "core/porting/rule_context.h"

// A kept operator is found by its name, and TensorFlow numbers names in the order in which it makes layers and nodes.
// So a name from one graph may mean another node in the graph of the ported code.
namespace npuwb {

void noteModelCode(const RuleContext& context, PortedFile& file);

/// True if the code loads a whole model, and nowhere builds a model to load saved weights into.
bool takesNamesFromFile(const PortResult& code);
/// The files in which the port, or an earlier one, has put other operators in place of the model's.
Words filesWithReplacements(const PortResult& port, const Decisions& decisions);
/// The files with TensorFlow code that the user has changed after the fixes. `tree` is null if none is written.
Words filesEditedByHand(const PortResult& port, const Decisions& decisions, const PortResult* tree);

/// For code that keeps operators: fixes that would renumber them are only offered, and doubts are reported.
void protectKeptNames(PortResult& result);

Message whyOriginMayDiffer(NameOrigin origin);
Message whyReplacementsRename(const Words& files);

}  // namespace npuwb
