#pragma once

#include "core/accuracy/compare_result.h"
#include "core/report/document.h"

// The passages that the terminal, the page and the PDF share.
namespace npuwb {

/// The overall verdict, with what was not compared.
Callout headline(const CompareResult& result);

/// Empty unless a file is emulated.
Message emulationStamp(const CompareResult& result);

/// The verdict's reason, the diagnoses with what to try, and the warnings.
Blocks findings(const Comparison& comparison);

/// The diagnoses that are for information only.
Blocks remarks(const Comparison& comparison);

/// The decisions that changed, and the names that only one side has.
Blocks changes(const Comparison& comparison, std::size_t most);

/// What to do about the result as a whole.
Message nextStep(const CompareResult& result);

/// The kind with its figures, the tolerance or the criteria, and what the readers assumed.
FactList circumstances(const Comparison& comparison);

/// The adapter settings that select a mode.
Blocks modeSettings(const PrecisionMode& mode);

/// What `npuwb compare` prints.
Blocks terminalReport(const CompareResult& result);

}  // namespace npuwb
