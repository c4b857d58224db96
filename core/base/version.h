#pragma once

#include <string_view>

namespace npuwb {

std::string_view productVersion();

}  // namespace npuwb
