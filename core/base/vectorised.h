#pragma once

// Compiles a function once for each instruction set; the loader picks the best that the processor has.
// Keep Eigen out of such functions: it chooses its vectors when it is compiled. See `eigen_kernels.h`.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define NPUWB_VECTORISED __attribute__((target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")))
#else
#define NPUWB_VECTORISED
#endif
