#pragma once

#include <optional>
#include <string_view>

#include "core/base/json.h"

// A file that is shared with others has its secrets masked. The complete copy is kept in the user's state folder.
namespace npuwb {

/// Keeps `whole` where only this user can read it. Throws `Error`.
void keepOwnersCopy(std::string_view name, const Json& whole);

/// What was kept under this name, if `withoutSecrets` gave exactly `masked` for it.
std::optional<Json> findOwnersCopy(std::string_view name, const Json& masked);

}  // namespace npuwb
