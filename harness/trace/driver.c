/* The HDF5 file driver that goes through a trace_disk. What it makes is an ordinary file. */
#include "trace/disk.h"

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

static uint64_t number_at(const uint8_t *bytes, size_t size) {
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return number;
}

/* Texts lie in heaps that have no checksum, and HDF5 loops for ever or crashes on a damaged one. In
 * a sound heap the objects are numbered upward, and the free space, numbered 0, is all the rest. */
static bool heap_is_sound(trace_disk *disk, uint64_t address, uint64_t size) {
    enum { HEADER = 16 };
    uint8_t *heap =
        size >= HEADER && size <= disk->size ? varve_alloc(disk->memory, size, 1) : NULL;
    if (heap == NULL) {
        return false;
    }
    trace_disk_read(disk, address, size, heap);
    bool sound = true;
    for (uint64_t at = HEADER, last = 0; sound && at + HEADER <= size;) {
        uint64_t number = number_at(heap + at, 2);
        uint64_t length = number_at(heap + at + 8, 8);
        sound = number == 0 ? length == size - at : number > last && length <= size - at - HEADER;
        at += HEADER + (length + 7) / 8 * 8;
        last = number;
    }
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
    bool is_heap = size >= 16 && memcmp(bytes, "GCOL\1\0\0\0", 8) == 0;
    if (is_heap && !heap_is_sound(disk, address, number_at((uint8_t *)bytes + 8, 8))) {
        disk->failure = EIO;
    }
    return disk->failure == 0 ? 0 : -1;
}

static herr_t write_bytes(H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t address,
                          size_t size, const void *bytes) {
    (void)type;
    (void)transfer;
    trace_disk_write(disk_of(file), address, size, bytes);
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
