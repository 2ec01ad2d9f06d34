/* The HDF5 file driver that writes through a trace_disk. What it makes is an ordinary file. */
#include "trace/disk.h"

#if H5_VERSION_GE(1, 13, 2)
#include <H5FDdevelop.h>
#endif

typedef struct driver_file {
    H5FD_t base;
    trace_disk *disk;
} driver_file;

static trace_disk *disk_of(const H5FD_t *file) {
    return ((const driver_file *)file)->disk;
}

/* HDF5 first tries a file without creating it, to see whether it has it open already. */
static H5FD_t *open_file(const char *name, unsigned flags, hid_t access, haddr_t limit) {
    (void)name;
    (void)flags;
    (void)limit;
    trace_disk *const *disk = H5Pget_driver_info(access);
    driver_file *file = disk != NULL ? varve_alloc((*disk)->memory, 1, sizeof(*file)) : NULL;
    if (file == NULL) {
        return NULL;
    }
    file->disk = *disk;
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

static herr_t set_end(H5FD_t *file, H5FD_mem_t type, haddr_t end) {
    (void)type;
    disk_of(file)->end = end;
    return 0;
}

static herr_t read_bytes(H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t address,
                         size_t size, void *bytes) {
    (void)type;
    (void)transfer;
    trace_disk_read(disk_of(file), address, size, bytes);
    return 0;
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
    .get_eof = get_end,
    .read = read_bytes,
    .write = write_bytes,
    .fl_map = H5FD_FLMAP_DICHOTOMY,
};

hid_t trace_disk_create(trace_disk *disk, const char *name, hid_t creation, hid_t access) {
    /* Registered for good: HDF5 still uses a driver after letting go of it, as a file closes. */
    static hid_t registered = H5I_INVALID_HID;
    if (registered < 0) {
        registered = H5FDregister(&driver);
    }
    if (H5Pset_driver(access, registered, &disk) < 0) {
        return H5I_INVALID_HID;
    }
    return H5Fcreate(name, H5F_ACC_TRUNC, creation, access);
}
