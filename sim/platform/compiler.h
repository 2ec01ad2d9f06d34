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

enum { CACHE_LINE = 64 };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "hashes and snapshots take values as they lie in memory");

#endif
