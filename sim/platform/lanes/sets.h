/* Which instruction sets' kernels are built. Whether the processor has one is asked at run time. */
#ifndef PLATFORM_LANES_SETS_H
#define PLATFORM_LANES_SETS_H

#if defined(__x86_64__)
#define LANES_BUILT_AVX /* AVX2 and AVX-512 */
#elif defined(__aarch64__)
#define LANES_BUILT_NEON
#endif

#endif
