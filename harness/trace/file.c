/* Creates a trace's file, commits it, and moves it into place. */
#include "trace/file.h"

#include "platform/disk.h"
#include "platform/files.h"
#include "platform/litter.h"
#include "platform/process.h"
#include "trace/writer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* ---- Failures ------------------------------------------------------------------------------- */

void trace_file_fail(trace_file *file, varve_status status, const char *format, ...) {
    if (file->error.status != VARVE_OK) {
        return;
    }
    file->error.status = status;
    snprintf(file->error.file, sizeof(file->error.file), "%s", file->path);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(file->error.message, sizeof(file->error.message), format, arguments);
    va_end(arguments);
}

bool trace_file_ok(trace_file *file) {
    if (varve_memory_failed(file->memory)) {
        trace_file_fail(file, VARVE_NO_MEMORY, "out of memory while recording the trace");
    } else if (file->disk.failure != 0 && file->on_disk != NULL && file->on_disk == file->partial) {
        trace_file_fail(file, VARVE_SYSTEM,
                        "cannot write the trace: %s; the frames that are whole are in %s",
                        strerror(file->disk.failure), file->partial);
    } else if (file->disk.failure != 0) {
        trace_file_fail(file, VARVE_SYSTEM, "cannot write the trace: %s",
                        strerror(file->disk.failure));
    }
    return file->error.status == VARVE_OK;
}

static herr_t report_innermost(unsigned depth, const H5E_error2_t *cause, void *file) {
    if (depth == 0) {
        trace_file_fail(file, VARVE_SYSTEM, "cannot write the trace: HDF5: %s", cause->desc);
    }
    return 0;
}

hid_t trace_file_check(trace_file *file, hid_t result) {
    if (result < 0 && trace_file_ok(file)) {
        H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, report_innermost, file);
        trace_file_fail(file, VARVE_SYSTEM, "cannot write the trace: HDF5 failed");
    }
    return result;
}

varve_status trace_file_status(trace_file *file, varve_error *error) {
    if (!trace_file_ok(file) && error != NULL) {
        *error = file->error;
    }
    return file->error.status;
}

void trace_file_close(trace_file *file, hid_t id) {
    trace_file_check(file, trace_format_close(id));
}

/* ---- The file's life ------------------------------------------------------------------------ */

static const char *with_suffix(trace_file *file, const char *suffix) {
    size_t size = strlen(file->path) + strlen(suffix) + 1;
    char *name = varve_alloc(file->memory, size, 1);
    if (name != NULL) {
        snprintf(name, size, "%s%s", file->path, suffix);
    }
    return name;
}

/* It has another name until its first commit, so that PATH.partial can always be opened. */
static void create_on_disk(trace_file *file) {
    if (file->path[0] == '\0' || os_is_irregular(file->path)) {
        trace_file_fail(file, VARVE_BAD_INPUT, "a trace must be an ordinary file");
        return;
    }
    file->partial = with_suffix(file, TRACE_PARTIAL_SUFFIX);
    const char *first_name = with_suffix(file, TRACE_PARTIAL_SUFFIX ".new");
    if (!trace_file_ok(file)) {
        return;
    }
    /* It is marked before it is made, so that no interrupt can fall between the two. */
    bool taken = os_disk_is_claimed(first_name);
    if (!taken) {
        os_mark_litter(first_name);
        file->disk.failure = os_disk_claim(&file->disk.file, first_name, &taken);
    }
    if (taken || file->disk.failure != 0) {
        os_unmark_litter(first_name);
    } else {
        file->on_disk = first_name;
    }
    if (file->disk.failure != 0) {
        return;
    }
    if (taken || os_disk_is_claimed(file->partial)) {
        trace_file_fail(file, VARVE_SYSTEM, "another run is writing this trace");
    } else {
        file->disk.failure = os_disk_resize(file->disk.file, 0);
    }
}

/* Objects carry no times, and keep their attributes in their headers, which is the smallest way. */
static hid_t creation_list(trace_file *file, hid_t of_class) {
    hid_t list = trace_file_check(file, H5Pcreate(of_class));
    trace_file_check(file, H5Pset_obj_track_times(list, false));
    trace_file_check(file, H5Pset_attr_phase_change(list, 32, 24));
    return list;
}

static void create_hdf5(trace_file *file) {
    hid_t creation = creation_list(file, H5P_FILE_CREATE);
    /* HDF5 would remember every gap of a few bytes, for as long as the run lasts. */
    trace_file_check(file,
                     H5Pset_file_space_strategy(creation, H5F_FSPACE_STRATEGY_AGGR, false, 1));
    /* These give the root a header with a checksum, though the file begins in the oldest format. */
    trace_file_check(file, H5Pset_attr_creation_order(creation, H5P_CRT_ORDER_TRACKED));
    trace_file_check(file, H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED));
    hid_t access = trace_file_check(file, trace_format_access());
    trace_file_check(file, H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_V110));
    if (trace_file_check(file, trace_disk_attach(&file->disk, access)) >= 0) {
        file->id = trace_file_check(file, H5Fcreate(file->path, H5F_ACC_TRUNC, creation, access));
    }
    /* The 1.10 format has checksums on its headers and its indexes of chunks. From the start, it
     * would give a superblock that has readers refuse the file after a kill. */
    trace_file_check(file, H5Fset_libver_bounds(file->id, H5F_LIBVER_V110, H5F_LIBVER_V110));
    trace_file_close(file, access);
    trace_file_close(file, creation);
}

void trace_file_open(trace_file *file, varve_memory *memory, const char *path) {
    *file = (trace_file){.memory = memory, .disk = {.memory = memory}};
    const char *copy = varve_alloc_text(memory, path);
    file->path = copy != NULL ? copy : "";
    os_survive_size_limit();
    if (trace_file_ok(file)) {
        create_on_disk(file);
    }
    if (!trace_file_ok(file)) {
        return;
    }
    trace_format_start();
    file->text = trace_file_check(file, trace_format_text(H5T_VARIABLE));
    file->groups = creation_list(file, H5P_GROUP_CREATE);
    trace_file_check(file, H5Pset_link_phase_change(file->groups, 32, 24));
    file->compact = creation_list(file, H5P_DATASET_CREATE);
    trace_file_check(file, H5Pset_layout(file->compact, H5D_COMPACT));

    create_hdf5(file);
}

static void rename_to(trace_file *file, const char *name) {
    if (!trace_file_ok(file) || file->on_disk == name) {
        return;
    }
    if (os_replace_file(file->on_disk, name)) {
        os_unmark_litter(file->on_disk);
        file->on_disk = name;
    } else {
        file->disk.failure = errno;
    }
}

void trace_file_commit(trace_file *file) {
    if (trace_file_ok(file) && trace_file_check(file, H5Fflush(file->id, H5F_SCOPE_LOCAL)) >= 0) {
        trace_disk_commit(&file->disk);
        rename_to(file, file->partial);
    }
}

void trace_file_finish(trace_file *file) {
    trace_file_close(file, file->id);
    file->id = H5I_INVALID_HID;
    if (trace_file_ok(file)) {
        trace_disk_commit(&file->disk);
    }
    if (trace_file_ok(file)) {
        file->disk.failure = os_disk_resize(file->disk.file, file->disk.end);
    }
    if (trace_file_ok(file)) {
        file->disk.failure = os_disk_flush(file->disk.file);
    }
    rename_to(file, file->path);
}

void trace_file_release(trace_file *file, bool keep_partial) {
    /* Whatever HDF5 writes as it closes stays in memory. */
    file->disk.failure = ECANCELED;
    const hid_t ids[] = {file->text, file->groups, file->compact, file->id};
    for (size_t i = 0; i < VARVE_COUNT(ids); i++) {
        trace_format_close(ids[i]);
    }
    bool keep = file->on_disk == file->path || (file->on_disk == file->partial && keep_partial);
    if (file->on_disk != NULL && !keep) {
        os_remove_file(file->on_disk);
        os_unmark_litter(file->on_disk);
    }
    os_disk_close(&file->disk.file);
}

/* ---- Objects -------------------------------------------------------------------------------- */

hid_t trace_file_group(trace_file *file, hid_t parent, const char *name) {
    return trace_file_check(file, H5Gcreate2(parent, name, H5P_DEFAULT, file->groups, H5P_DEFAULT));
}

hid_t trace_file_chunked(trace_file *file, int rank, const hsize_t chunk[], bool deflate) {
    hid_t list = creation_list(file, H5P_DATASET_CREATE);
    trace_file_check(file, H5Pset_chunk(list, rank, chunk));
    if (deflate) {
        trace_file_check(file, H5Pset_shuffle(list));
        trace_file_check(file, H5Pset_deflate(list, 1));
    } else {
        /* Deflate has a checksum of its own, Adler-32. */
        trace_file_check(file, H5Pset_fletcher32(list));
    }
    return list;
}

hid_t trace_file_dataset(trace_file *file, hid_t parent, const char *name, hid_t type, hid_t space,
                         hid_t creation, const char *unit, const char *description) {
    hid_t dataset = trace_file_check(
        file, H5Dcreate2(parent, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
    trace_file_close(file, space);
    trace_file_text(file, dataset, "unit", unit);
    trace_file_text(file, dataset, "description", description);
    return dataset;
}

hid_t trace_file_column(trace_file *file, const char *path, hid_t type, size_t chunk, bool deflate,
                        const void *fill, const char *unit, const char *description) {
    hid_t creation = trace_file_chunked(file, 1, &(hsize_t){chunk}, deflate);
    if (fill != NULL) {
        trace_file_check(file, H5Pset_fill_value(creation, type, fill));
    }
    hid_t space = H5Screate_simple(1, &(hsize_t){0}, &(hsize_t){H5S_UNLIMITED});
    hid_t dataset =
        trace_file_dataset(file, file->id, path, type, space, creation, unit, description);
    trace_file_close(file, creation);
    return dataset;
}

/* The dataset is opened each time, as an open one holds a cache and there may be thousands. */
void trace_file_append(trace_file *file, const char *path, hid_t type, size_t first, size_t count,
                       const void *rows) {
    if (count == 0 || !trace_file_ok(file)) {
        return;
    }
    hsize_t start = first;
    hsize_t length = count;
    hid_t dataset = trace_file_check(file, H5Dopen2(file->id, path, H5P_DEFAULT));
    trace_file_check(file, H5Dset_extent(dataset, &(hsize_t){start + length}));
    hid_t target = H5Dget_space(dataset);
    hid_t source = H5Screate_simple(1, &length, NULL);
    trace_file_check(file,
                     H5Sselect_hyperslab(target, H5S_SELECT_SET, &start, NULL, &length, NULL));
    trace_file_check(file, H5Dwrite(dataset, type, source, target, H5P_DEFAULT, rows));
    trace_file_close(file, source);
    trace_file_close(file, target);
    trace_file_close(file, dataset);
}

void trace_file_attribute(trace_file *file, hid_t object, const char *name, hid_t type,
                          size_t count, const void *values) {
    hid_t space = count == TRACE_SCALAR ? H5Screate(H5S_SCALAR)
                                        : H5Screate_simple(1, &(hsize_t){count}, NULL);
    hid_t attribute =
        trace_file_check(file, H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    if (count > 0) {
        trace_file_check(file, H5Awrite(attribute, type, values));
    }
    trace_file_close(file, attribute);
    trace_file_close(file, space);
}

void trace_file_text(trace_file *file, hid_t object, const char *name, const char *text) {
    const char *value = text != NULL ? text : "";
    trace_file_attribute(file, object, name, file->text, TRACE_SCALAR, &value);
}

void trace_file_integer(trace_file *file, hid_t object, const char *name, int32_t number) {
    trace_file_attribute(file, object, name, H5T_STD_I32LE, TRACE_SCALAR, &number);
}

void trace_file_update(trace_file *file, const char *name, int32_t number) {
    hid_t attribute = trace_file_check(file, H5Aopen(file->id, name, H5P_DEFAULT));
    trace_file_check(file, H5Awrite(attribute, H5T_STD_I32LE, &number));
    trace_file_close(file, attribute);
}
