// SWELL_SIMD compiles a function for several instruction sets, of which the loader picks one.
#pragma once

// The picking runs before ThreadSanitizer is ready, and crashes it. Clang cannot clone templates.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
#define SWELL_SIMD __attribute__((target_clones("avx2", "default")))
#else
#define SWELL_SIMD
#endif
