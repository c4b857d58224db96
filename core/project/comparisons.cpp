#include "core/project/comparisons.h"

#include "core/project/project.h"

namespace npuwb {

void putComparison(Project& project, const std::string& /*name*/, const CompareRequest& request) {
    project.predictions = request;
}

}  // namespace npuwb
