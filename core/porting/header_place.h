#pragma once

#include "core/porting/rule_context.h"

// Where start-up code goes in a script.
namespace npuwb {

/// Decides where each fix's header lines go: above the statement that first imports TensorFlow, wherever it is. The
/// adapter imports TensorFlow too, so at a higher place TensorFlow would load before the script's own settings.
void placeHeaders(const RuleContext& context, std::vector<Fix>& fixes);
/// The statements above which the header lines go. A null one is the end of the file.
std::vector<Node> findStartPlaces(const RuleContext& context);
/// The first of those places.
TextRange headerPlace(const RuleContext& context);

/// The statement before which a session must be opened: the first in the main guard, or else the first that does real
/// work. It is an earlier one if top-level code before the guard already calls into `modules`, or builds or
/// imports a Keras model. Null if nothing runs.
Node findStartOfWork(const RuleContext& context, Names modules);

/// Whether start-up code at this statement would also run when another file imports this one.
bool needsMainGuard(const RuleContext& context, Node statement);
/// The node that shows that the adapter is already started in this file.
Node findAdapterStart(const RuleContext& context);
/// The import of one of the user's modules that opens the device.
Node findImportThatOpens(const RuleContext& context);

/// Makes every fix that uses an adapter name depend on the adapter's import. Adds that import if no rule has added it.
void addAdapterImport(RuleContext& context);
FixBuilder& proposeAdapterImport(RuleContext& context);

}  // namespace npuwb
