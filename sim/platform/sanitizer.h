/* Tells AddressSanitizer which bytes of a block are out of bounds. Nothing in other builds. */
#ifndef PLATFORM_SANITIZER_H
#define PLATFORM_SANITIZER_H

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

#endif
