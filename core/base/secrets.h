#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/json.h"

// The one place that knows what a secret looks like in text. docs/reference/safety.md lists the forms.
namespace npuwb {

constexpr std::string_view secretMask = "***";

/// With `secretMask` in place of each password, token or key, and of the `known` ones wherever they stand.
std::string maskSecrets(std::string_view text, const std::vector<std::string>& known = {});
/// Masks every string. A list of strings is also read as a command, and its secrets are then masked in the commands and
/// sentences next to it.
Json withoutSecrets(Json json);

/// The values that `withoutSecrets` would mask. They include `secretMask` itself if it has done so before.
std::vector<std::string> secretsIn(Json json);

/// Whether a value is unlikely to be a figure or a common word too.
bool isDistinctSecret(std::string_view value);

}  // namespace npuwb
