/* Hints to the compiler. None of them changes a result. */
#ifndef PLATFORM_COMPILER_H
#define PLATFORM_COMPILER_H

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NO_INLINE __attribute__((noinline))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Macros, since gcc drops a call to a function that does nothing but prefetch. */
#define PREFETCH(address) __builtin_prefetch(address, 0)
#define PREFETCH_TO_WRITE(address) __builtin_prefetch(address, 1)

/* Asks for every cache line of an object. */
#define PREFETCH_BYTES(address, size)                                                              \
    for (size_t prefetched = 0; prefetched < (size); prefetched += CACHE_LINE) {                   \
        PREFETCH((const char *)(address) + prefetched);                                            \
    }

/* Tells the processor that this thread is spinning. It takes some tens of cycles. */
#if defined(__x86_64__)
#define SPIN_PAUSE() __builtin_ia32_pause()
#elif defined(__aarch64__)
#define SPIN_PAUSE() __asm__ volatile("isb")
#else
#define SPIN_PAUSE() ((void)0)
#endif

enum { CACHE_LINE = 64 };

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) ||             \
    defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#error "-ffast-math and its parts change Varve's bits: add -fno-fast-math after them"
#endif

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "hashes and snapshots take values as they lie in memory");

#endif
