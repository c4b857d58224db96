#include "app/cli/heap.h"

#include <malloc.h>

namespace npuwb::cli {

void avoidFastBins() {
#ifdef M_MXFAST
    ::mallopt(M_MXFAST, 0);
#endif
}

void growHeapInLargeSteps() {
#ifdef M_TOP_PAD
    constexpr int step = 16 << 20;
    ::mallopt(M_TOP_PAD, step);
    ::mallopt(M_MMAP_THRESHOLD, step);
#endif
}

}  // namespace npuwb::cli
