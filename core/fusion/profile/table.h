#pragma once

#include "core/fusion/profile/profile.h"

namespace npuwb {

/// Adds the rows of one CSV to `profile`, and returns what kind of table it is.
ProfileKind addProfileTable(Profile& profile, const Bytes& file, const Job& job);

}  // namespace npuwb
