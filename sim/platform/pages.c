/* Linux's transparent huge pages, which spare a random read its miss in the TLB. */
#include "platform/pages.h"

#ifdef __linux__
#include <stdint.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

void platform_prefer_huge_pages(void *block, size_t bytes) {
    size_t head = -(uintptr_t)block % HUGE_PAGE;
    if (bytes >= head + HUGE_PAGE) {
        (void)madvise((char *)block + head, (bytes - head) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
}
#else
void platform_prefer_huge_pages(void *block, size_t bytes) {
    (void)block, (void)bytes;
}
#endif
