#include <cstdlib>

namespace {

// Every property test draws the same cases in each run, unless RC_PARAMS asks for others.
[[maybe_unused]] const int seedStatus = setenv("RC_PARAMS", "seed=20260101 max_success=150", 0);

}  // namespace
