/* All that the public headers need from a compiler beyond C17 and C++11. */
#ifndef VARVE_COMPILER_H
#define VARVE_COMPILER_H

#ifdef __cplusplus
#define VARVE_API extern "C" __attribute__((visibility("default")))
#else
#define VARVE_API extern __attribute__((visibility("default")))
#endif

#define VARVE_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define VARVE_TYPEOF(expression) __typeof__(expression)

#endif
