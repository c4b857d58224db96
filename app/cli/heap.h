#pragma once

namespace npuwb::cli {

/// Turns off glibc's fast bins. Merging them takes a quarter of the time for a large JSON result.
void avoidFastBins();

/// For work that allocates and frees much in turn, such as syntax trees or one tensor after another. Otherwise glibc
/// gives the pages back each time, and the kernel must clear them again.
void growHeapInLargeSteps();

}  // namespace npuwb::cli
