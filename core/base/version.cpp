#include "core/base/version.h"

namespace npuwb {

std::string_view productVersion() {
    return NPUWB_VERSION;
}

}  // namespace npuwb
