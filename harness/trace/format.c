/* The names and types of the trace format. */
#include "trace/format.h"

#include <stdio.h>

void trace_format_start(void) {
    /* HDF5's own clean-up at exit crashes on a file that it failed to close. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    /* It keeps freed blocks of every size that it has met, by default up to tens of megabytes. */
    enum { KEPT = 256 * 1024 };
    H5set_free_list_limits(KEPT, KEPT, KEPT, KEPT, KEPT, KEPT);
}

hid_t trace_format_access(void) {
    enum { CACHE_BYTES = 128 * 1024 };
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5AC_cache_config_t cache = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    if (H5Pget_mdc_config(access, &cache) >= 0) {
        cache.set_initial_size = true;
        cache.initial_size = cache.min_size = cache.max_size = CACHE_BYTES;
        cache.incr_mode = H5C_incr__off;
        cache.flash_incr_mode = H5C_flash_incr__off;
        cache.decr_mode = H5C_decr__off;
        H5Pset_mdc_config(access, &cache);
    }
    return access;
}

hid_t trace_format_element(varve_element element) {
    const hid_t types[] = {
        [VARVE_U8] = H5T_STD_U8LE,    [VARVE_I8] = H5T_STD_I8LE,   [VARVE_U16] = H5T_STD_U16LE,
        [VARVE_I16] = H5T_STD_I16LE,  [VARVE_U32] = H5T_STD_U32LE, [VARVE_I32] = H5T_STD_I32LE,
        [VARVE_U64] = H5T_STD_U64LE,  [VARVE_I64] = H5T_STD_I64LE, [VARVE_F32] = H5T_IEEE_F32LE,
        [VARVE_F64] = H5T_IEEE_F64LE,
    };
    return (size_t)element < VARVE_COUNT(types) ? types[element] : H5I_INVALID_HID;
}

hid_t trace_format_text(size_t width) {
    hid_t type = H5Tcopy(H5T_C_S1);
    if (H5Tset_size(type, width) < 0 || H5Tset_cset(type, H5T_CSET_UTF8) < 0 ||
        (width != H5T_VARIABLE && H5Tset_strpad(type, H5T_STR_NULLPAD) < 0)) {
        trace_format_close(type);
        return H5I_INVALID_HID;
    }
    return type;
}

const char *trace_format_role(varve_role role) {
    static const char *const names[] = {
        [VARVE_PLAIN] = "plain",       [VARVE_GRID] = "grid",           [VARVE_VOXELS] = "voxels",
        [VARVE_POINTS] = "points",     [VARVE_BOXES] = "boxes",         [VARVE_STRANDS] = "strands",
        [VARVE_POLYGONS] = "polygons", [VARVE_CELLS] = "cells",         [VARVE_SHAPES] = "shapes",
        [VARVE_INDEXED] = "indexed",   [VARVE_INSTANCES] = "instances",
    };
    return (size_t)role < VARVE_COUNT(names) ? names[role] : NULL;
}

const char *trace_format_state(int32_t frame, char path[TRACE_STATE_PATH_SIZE]) {
    snprintf(path, TRACE_STATE_PATH_SIZE, "/state/%06d", frame);
    return path;
}

const char *trace_format_fields(int32_t frame, char path[TRACE_STATE_PATH_SIZE]) {
    snprintf(path, TRACE_STATE_PATH_SIZE, "/fields/%06d", frame);
    return path;
}

herr_t trace_format_close(hid_t id) {
    return id > 0 && H5Idec_ref(id) < 0 ? -1 : 0;
}
