/* Advice to the system about memory. It changes no result, and may be ignored. */
#ifndef PLATFORM_PAGES_H
#define PLATFORM_PAGES_H

#include <stddef.h>

/* For a block of many megabytes that is yet to be filled, and will be read at random. */
void platform_prefer_huge_pages(void *block, size_t bytes);

#endif
