/* Holds back a file's rewrites, and commits them all or not at all. */
#include "trace/disk.h"

#include <errno.h>
#include <string.h>

/* New pages are gathered too, up to a limit, since most of HDF5's writes are tiny. */
enum { PAGE_BYTES = 4096, MOST_NEW_PAGES = 64 };

struct trace_page {
    uint64_t address;
    uint8_t bytes[PAGE_BYTES];
};

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static void note_failure(trace_disk *disk, int failure) {
    if (disk->failure == 0) {
        disk->failure = failure;
    }
}

static void read_file(trace_disk *disk, uint64_t address, size_t size, uint8_t *bytes) {
    if (address < disk->size) {
        note_failure(disk, os_disk_read(disk->file, address, size, bytes));
    } else {
        memset(bytes, 0, size);
    }
}

/* The index of the first waiting page that ends after `address`, by binary search. */
static size_t first_page(const trace_disk *disk, uint64_t address) {
    size_t low = 0;
    size_t high = disk->pages.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (disk->pages.items[middle]->address + PAGE_BYTES <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static trace_page *hold_page(trace_disk *disk, uint64_t address) {
    size_t index = first_page(disk, address);
    if (index < disk->pages.count && disk->pages.items[index]->address <= address) {
        return disk->pages.items[index];
    }
    trace_page *page = varve_alloc(disk->memory, 1, sizeof(*page));
    if (page == NULL || !VARVE_RESERVE(disk->memory, &disk->pages, disk->pages.count + 1)) {
        note_failure(disk, ENOMEM);
        return NULL;
    }
    page->address = address - address % PAGE_BYTES;
    read_file(disk, page->address, PAGE_BYTES, page->bytes);
    memmove(disk->pages.items + index + 1, disk->pages.items + index,
            (disk->pages.count - index) * sizeof(trace_page *));
    disk->pages.items[index] = page;
    disk->pages.count++;
    return page;
}

void trace_disk_read(trace_disk *disk, uint64_t address, size_t size, void *bytes) {
    uint8_t *to = bytes;
    for (size_t i = first_page(disk, address); size > 0;) {
        const trace_page *page = i < disk->pages.count ? disk->pages.items[i] : NULL;
        size_t count = 0;
        if (page != NULL && page->address <= address) {
            count = smaller(size, page->address + PAGE_BYTES - address);
            memcpy(to, page->bytes + (address - page->address), count);
            i++;
        } else {
            count = page != NULL ? smaller(size, page->address - address) : size;
            read_file(disk, address, count, to);
        }
        address += count;
        to += count;
        size -= count;
    }
}

/* The pages that hold committed bytes come first in the list. */
static size_t count_rewrites(const trace_disk *disk) {
    return first_page(disk, disk->committed + PAGE_BYTES - 1);
}

static int write_page(const trace_disk *disk, const trace_page *page) {
    size_t size = page->address < disk->end ? smaller(PAGE_BYTES, disk->end - page->address) : 0;
    return os_disk_write(disk->file, page->address, size, page->bytes);
}

/* After a failure every page is kept, so that HDF5 can still read back what it wrote. */
static void write_new_pages(trace_disk *disk) {
    size_t first = count_rewrites(disk);
    for (size_t i = first; i < disk->pages.count && disk->failure == 0; i++) {
        disk->failure = write_page(disk, disk->pages.items[i]);
    }
    disk->size = disk->end > disk->size ? disk->end : disk->size;
    while (disk->failure == 0 && disk->pages.count > first) {
        varve_free(disk->pages.items[--disk->pages.count]);
    }
}

void trace_disk_write(trace_disk *disk, uint64_t address, size_t size, const void *bytes) {
    const uint8_t *from = bytes;
    while (size > 0) {
        if (disk->pages.count - count_rewrites(disk) >= MOST_NEW_PAGES) {
            write_new_pages(disk);
        }
        trace_page *page = hold_page(disk, address);
        if (page == NULL) {
            return;
        }
        size_t count = smaller(size, page->address + PAGE_BYTES - address);
        memcpy(page->bytes + (address - page->address), from, count);
        address += count;
        from += count;
        size -= count;
    }
}

size_t trace_disk_waiting(const trace_disk *disk) {
    return count_rewrites(disk) * PAGE_BYTES;
}

/* Backwards, so that the root, which says how many frames are whole, changes last. */
static int write_pages(const void *user) {
    const trace_disk *disk = user;
    int failure = 0;
    for (size_t i = disk->pages.count; i-- > 0 && failure == 0;) {
        failure = write_page(disk, disk->pages.items[i]);
    }
    return failure;
}

void trace_disk_commit(trace_disk *disk) {
    write_new_pages(disk);
    /* Holes are given their room first, so that the disk cannot fill half way through. */
    if (disk->failure == 0 && disk->end > disk->committed) {
        disk->failure = os_disk_reserve(disk->file, disk->committed, disk->end - disk->committed);
    }
    if (disk->failure == 0) {
        disk->failure = os_disk_unkillably(write_pages, disk);
    }
    if (disk->failure != 0) {
        return;
    }
    for (size_t i = 0; i < disk->pages.count; i++) {
        varve_free(disk->pages.items[i]);
    }
    disk->pages.count = 0;
    disk->committed = disk->end > disk->committed ? disk->end : disk->committed;
}
