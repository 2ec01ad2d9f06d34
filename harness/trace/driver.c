/* The HDF5 file driver that goes through a trace_disk. What it makes is an ordinary file. */
#include "trace/disk.h"
#include "trace/heaps.h"

#include <errno.h>
#include <string.h>

#if H5_VERSION_GE(1, 13, 2)
#include <H5FDdevelop.h>
#endif

typedef struct driver_file {
    H5FD_t base;
    trace_disk *disk;
    bool writes;
} driver_file;

static trace_disk *disk_of(const H5FD_t *file) {
    return ((const driver_file *)file)->disk;
}

static H5FD_t *open_file(const char *name, unsigned flags, hid_t access, haddr_t limit) {
    (void)name;
    (void)limit;
    trace_disk *const *disk = H5Pget_driver_info(access);
    driver_file *file = disk != NULL ? varve_alloc((*disk)->memory, 1, sizeof(*file)) : NULL;
    if (file == NULL) {
        return NULL;
    }
    file->disk = *disk;
    file->writes = (flags & H5F_ACC_RDWR) != 0;
    return &file->base;
}

static herr_t close_file(H5FD_t *file) {
    varve_free(file);
    return 0;
}

static herr_t query_features(const H5FD_t *file, unsigned long *flags) {
    (void)file;
    *flags = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_AGGREGATE_SMALLDATA;
    return 0;
}

static haddr_t get_end(const H5FD_t *file, H5FD_mem_t type) {
    (void)type;
    return disk_of(file)->end;
}

static haddr_t get_size(const H5FD_t *file, H5FD_mem_t type) {
    (void)type;
    return ((const driver_file *)file)->writes ? disk_of(file)->end : disk_of(file)->size;
}

static herr_t set_end(H5FD_t *file, H5FD_mem_t type, haddr_t end) {
    (void)type;
    disk_of(file)->end = end;
    return 0;
}

static bool heap_is_sound(trace_disk *disk, uint64_t address, uint64_t size) {
    uint8_t *heap = size <= disk->size ? varve_alloc(disk->memory, (size_t)size, 1) : NULL;
    if (heap == NULL) {
        return false;
    }
    trace_disk_read(disk, address, (size_t)size, heap);
    bool sound = trace_heap_is_sound(heap, (size_t)size);
    varve_free(heap);
    return sound;
}

static herr_t read_bytes(H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t address,
                         size_t size, void *bytes) {
    (void)type;
    (void)transfer;
    trace_disk *disk = disk_of(file);
    trace_disk_read(disk, address, size, bytes);
    if (((const driver_file *)file)->writes) {
        return 0;
    }
    uint64_t heap_size = trace_heap_size(bytes, size);
    if (heap_size > 0 && !heap_is_sound(disk, address, heap_size)) {
        disk->failure = EIO;
    }
    return disk->failure == 0 ? 0 : -1;
}

static herr_t write_bytes(H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t address,
                          size_t size, const void *bytes) {
    (void)type;
    (void)transfer;
    trace_disk *disk = disk_of(file);
    uint8_t *heap =
        trace_heap_size(bytes, size) == size ? varve_alloc(disk->memory, size, 1) : NULL;
    if (heap != NULL) {
        trace_heap_seal(memcpy(heap, bytes, size), size);
    }
    trace_disk_write(disk, address, size, heap != NULL ? heap : bytes);
    varve_free(heap);
    return 0;
}

static const H5FD_class_t driver = {
#if H5_VERSION_GE(1, 13, 2)
    .version = H5FD_CLASS_VERSION,
    .value = 511, /* the last of those that need no registration */
#endif
    .name = "varve",
    .maxaddr = INT64_MAX,
    .fc_degree = H5F_CLOSE_STRONG,
    .fapl_size = sizeof(trace_disk *),
    .open = open_file,
    .close = close_file,
    .query = query_features,
    .get_eoa = get_end,
    .set_eoa = set_end,
    .get_eof = get_size,
    .read = read_bytes,
    .write = write_bytes,
    .fl_map = H5FD_FLMAP_DICHOTOMY,
};

herr_t trace_disk_attach(trace_disk *disk, hid_t access) {
    /* Registered for good: HDF5 still uses a driver after letting go of it, as a file closes. */
    static hid_t registered = H5I_INVALID_HID;
    if (registered < 0) {
        registered = H5FDregister(&driver);
    }
    return H5Pset_driver(access, registered, &disk);
}
