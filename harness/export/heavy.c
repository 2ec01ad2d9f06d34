/* Writes grids, corners and values for XDMF, a batch of rows at a time. */
#include "export/heavy.h"

#include <inttypes.h>
#include <string.h>

enum { BATCH_ROWS = 8192 };

/* A dataset of rows being written. It is made at the first flush, when its size may be known. */
typedef struct column {
    trace_file *file;
    uint64_t key;
    hid_t stored_type, dataset;
    size_t width, written, waiting;
    double *values;

    /* For export_heavy_values: the window of the source that is loaded. */
    const varve_view *source;
    size_t first, loaded;
    double *window, *raw;
} column;

const char *export_heavy_name(uint64_t key, char name[EXPORT_HEAVY_NAME_SIZE]) {
    snprintf(name, EXPORT_HEAVY_NAME_SIZE, "/%016" PRIx64, key);
    return name;
}

int64_t export_heavy_rows(export_heavy *heavy, uint64_t key) {
    char name[EXPORT_HEAVY_NAME_SIZE];
    if (H5Lexists(heavy->file.id, export_heavy_name(key, name), H5P_DEFAULT) <= 0) {
        return -1;
    }
    hid_t dataset = H5Dopen2(heavy->file.id, name, H5P_DEFAULT);
    hid_t space = H5Dget_space(dataset);
    hsize_t shape[VARVE_MAX_RANK] = {0};
    trace_file_check(&heavy->file, H5Sget_simple_extent_dims(space, shape, NULL));
    trace_file_close(&heavy->file, space);
    trace_file_close(&heavy->file, dataset);
    return (int64_t)shape[0];
}

static bool begin(export_heavy *heavy, column *out, uint64_t key, hid_t type, size_t width) {
    *out = (column){.file = &heavy->file, .key = key, .stored_type = type, .width = width};
    if (export_heavy_rows(heavy, key) < 0) {
        out->values = varve_alloc(heavy->file.memory, BATCH_ROWS * width, sizeof(double));
    }
    return out->values != NULL;
}

static void flush(column *out) {
    trace_file *file = out->file;
    const hsize_t start[2] = {out->written, 0};
    const hsize_t size[2] = {out->waiting, out->width};
    if (out->dataset == 0) {
        char name[EXPORT_HEAVY_NAME_SIZE];
        const hsize_t chunk[2] = {out->waiting > 0 ? out->waiting : 1, out->width};
        hid_t creation = trace_file_chunked(file, 2, chunk, true);
        hid_t space = H5Screate_simple(2, size, (const hsize_t[]){H5S_UNLIMITED, out->width});
        out->dataset = trace_file_dataset(file, file->id, export_heavy_name(out->key, name),
                                          out->stored_type, space, creation, "", "");
        trace_file_close(file, creation);
    }
    if (out->waiting > 0 && trace_file_ok(file)) {
        H5Dset_extent(out->dataset, (const hsize_t[]){out->written + out->waiting, out->width});
        hid_t target = H5Dget_space(out->dataset);
        hid_t source = H5Screate_simple(2, size, NULL);
        trace_file_check(file,
                         H5Sselect_hyperslab(target, H5S_SELECT_SET, start, NULL, size, NULL));
        trace_file_check(file, H5Dwrite(out->dataset, H5T_NATIVE_DOUBLE, source, target,
                                        H5P_DEFAULT, out->values));
        trace_file_close(file, source);
        trace_file_close(file, target);
    }
    out->written += out->waiting;
    out->waiting = 0;
}

/* The next row, zeroed. */
static double *add_row(column *out) {
    if (out->waiting == BATCH_ROWS) {
        flush(out);
    }
    return memset(out->values + out->waiting++ * out->width, 0, out->width * sizeof(double));
}

static void add_point(column *out, varve_vec3 point) {
    memcpy(add_row(out), &point, sizeof(point));
}

static void end(column *out) {
    flush(out);
    trace_file_close(out->file, out->dataset);
    varve_free(out->values);
    varve_free(out->window);
    varve_free(out->raw);
}

void export_heavy_grid(export_heavy *heavy, uint64_t key, const varve_view *view) {
    char name[EXPORT_HEAVY_NAME_SIZE];
    if (export_heavy_rows(heavy, key) < 0) {
        trace_copy copy;
        const trace_target target = {.path = export_heavy_name(key, name),
                                     .group = heavy->file.id,
                                     .memory = heavy->file.memory};
        trace_arrays_store(&heavy->arrays, view, &target, &copy);
        varve_free(copy.chunks);
    }
}

void export_heavy_lattice(export_heavy *heavy, uint64_t key, const varve_view *view) {
    column out;
    if (!begin(heavy, &out, key, H5T_IEEE_F64LE, 3)) {
        return;
    }
    scene_placement placement = scene_placement_of(view);
    for (size_t z = 0; z <= view->shape[0] && trace_file_ok(out.file); z++) {
        for (size_t y = 0; y <= view->shape[1]; y++) {
            for (size_t x = 0; x <= view->shape[2]; x++) {
                add_point(&out, scene_place(&placement, varve_v3((double)x, (double)y, (double)z)));
            }
        }
    }
    end(&out);
}

void export_heavy_sequence(export_heavy *heavy, uint64_t key, size_t rows, size_t width) {
    column out;
    if (!begin(heavy, &out, key, H5T_STD_I32LE, width)) {
        return;
    }
    for (size_t row = 0; row < rows; row++) {
        double *values = add_row(&out);
        for (size_t i = 0; i < width; i++) {
            values[i] = (double)(row * width + i);
        }
    }
    end(&out);
}

/* XDMF goes round a hexahedron's bottom and then round its top. */
static void add_corners(void *user, const scene_piece *piece) {
    static const uint8_t round[8] = {0, 1, 3, 2, 4, 5, 7, 6};
    for (size_t i = 0; i < piece->count; i++) {
        add_point(user, piece->corners[piece->count == 8 ? round[i] : i]);
    }
}

void export_heavy_corners(export_heavy *heavy, uint64_t key, const trace_state *state,
                          const varve_view *parts, size_t count) {
    trace_file *file = &heavy->file;
    column out;
    if (!begin(heavy, &out, key, H5T_IEEE_F64LE, 3)) {
        return;
    }
    for (size_t i = 0; i < count && trace_file_ok(file); i++) {
        scene_pieces(file->memory, state, &parts[i], add_corners, &out, &file->error);
    }
    end(&out);
}

static void add_values(void *user, const scene_piece *piece) {
    column *out = user;
    size_t width = scene_row_width(out->source);
    if (piece->row >= out->first + out->loaded) {
        size_t left = out->source->shape[0] - piece->row;
        out->first = piece->row;
        out->loaded = left < BATCH_ROWS ? left : BATCH_ROWS;
        scene_read_rows(out->source, out->first, out->loaded, out->window, out->raw,
                        &out->file->error);
    }
    memcpy(add_row(out), out->window + (piece->row - out->first) * width, width * sizeof(double));
}

void export_heavy_values(export_heavy *heavy, uint64_t key, const trace_state *state,
                         const varve_view *parts, size_t count, const char *name, size_t width) {
    trace_file *file = &heavy->file;
    column out;
    if (!begin(heavy, &out, key, H5T_IEEE_F64LE, width)) {
        return;
    }
    out.window = varve_alloc(file->memory, BATCH_ROWS * width, sizeof(double));
    out.raw = varve_alloc(file->memory, BATCH_ROWS * width, sizeof(double));
    for (size_t i = 0; i < count && trace_file_ok(file); i++) {
        out.source = scene_find(state, parts[i].owner, name, parts[i].part);
        out.first = out.loaded = 0;
        scene_pieces(file->memory, state, &parts[i], add_values, &out, &file->error);
    }
    end(&out);
}
