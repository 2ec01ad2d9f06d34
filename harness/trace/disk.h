/* A file that changes only by whole commits. HDF5 rewrites its indexes in place, so a file that it
 * was killed in the middle of, or that ran out of room, is not to be trusted. Here new bytes go
 * past the committed end, where nothing points yet, and rewrites wait in memory for the commit. */
#ifndef HARNESS_TRACE_DISK_H
#define HARNESS_TRACE_DISK_H

#include "platform/disk.h"

#include <varve/memory.h>

#include <hdf5.h>

typedef struct trace_page trace_page;

typedef struct trace_disk {
    varve_memory *memory;
    os_disk_file file;
    int failure;                    /* the first errno; from then on the file is left as it is */
    uint64_t committed;             /* the bytes below this change only in a commit */
    uint64_t size;                  /* nothing past this has been written */
    uint64_t end;                   /* of the space that HDF5 has allocated */
    VARVE_LIST(trace_page *) pages; /* that wait, by address */
} trace_disk;

/* What was never written reads as zeros. */
void trace_disk_read(trace_disk *disk, uint64_t address, size_t size, void *bytes);
void trace_disk_write(trace_disk *disk, uint64_t address, size_t size, const void *bytes);

/* The bytes of the rewrites that are waiting. */
size_t trace_disk_waiting(const trace_disk *disk);

/* Call it once HDF5 has flushed or closed the file. */
void trace_disk_commit(trace_disk *disk);

/* Makes a file access list go through the disk, which must be empty for a file that is created.
 * HDF5 is never told that writing failed, as it could not then close the file: watch `failure`. */
herr_t trace_disk_attach(trace_disk *disk, hid_t access);

#endif
