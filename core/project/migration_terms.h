#pragma once

#include "core/accuracy/report/own_terms.h"
#include "core/project/migration.h"

namespace npuwb {

/// The user's own settings that a step's verdict depends on. Only steps that have some are listed.
using TermsByStep = std::map<WorkStep, std::vector<OwnTerm>>;
TermsByStep findOwnTerms(const Migration& migration, const Job& job);

Json ownTermsJson(const TermsByStep& terms);

}  // namespace npuwb
