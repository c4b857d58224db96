#pragma once

#include "core/accuracy/report/own_terms.h"
#include "core/project/migration.h"

namespace npuwb {

/// What the user has set that a step's verdict rests on. Only for the steps that have any.
using TermsByStep = std::map<WorkStep, std::vector<OwnTerm>>;
TermsByStep findOwnTerms(const Migration& migration, const Job& job);

Json ownTermsJson(const TermsByStep& terms);

}  // namespace npuwb
