/* Cuts a view into chunks and deflates those that changed. Whether one did is decided by its hash,
 * and stamps only spare the hashing, so the file depends on nothing but the content. */
#include "trace/arrays.h"

#include "trace/runs.h"

#include <libdeflate.h>
#include <string.h>

enum {
    CHUNK_ELEMENTS = 32 * 32 * 32,
    CHUNK_BYTES = CHUNK_ELEMENTS * sizeof(double),
    GRID_SIDE = 2 * VARVE_BLOCK,
    /* Up to this, an array is smaller in its header than deflated with an index of chunks. */
    COMPACT_BYTES = 1024,
};

/* A view on its way to the file. Shapes here have three axes: leading ones of 1 are added. */
typedef struct job {
    trace_arrays *arrays;
    const varve_view *view;
    const trace_target *target;
    const trace_chunk *last; /* NULL unless the last copy has the same shape */
    trace_chunk *chunks;
    size_t skip; /* the number of axes added */
    size_t shape[3], chunk[3], counts[3];
    size_t element_size;
    bool compact;
    hid_t dataset, last_dataset; /* 0 until they are needed */
} job;

void trace_arrays_open(trace_arrays *arrays, trace_file *file) {
    *arrays = (trace_arrays){.file = file, .compressor = libdeflate_alloc_compressor(1)};
    if (arrays->compressor == NULL) {
        trace_file_fail(file, VARVE_NO_MEMORY, "out of memory while recording the trace");
        return;
    }
    arrays->deflated_capacity = libdeflate_zlib_compress_bound(arrays->compressor, CHUNK_BYTES);
    arrays->packed = varve_alloc(file->memory, CHUNK_BYTES, 1);
    arrays->padded = varve_alloc(file->memory, CHUNK_BYTES, 1);
    arrays->deflated = varve_alloc(file->memory, arrays->deflated_capacity, 1);
}

void trace_arrays_release(trace_arrays *arrays) {
    libdeflate_free_compressor(arrays->compressor);
}

/* ---- Chunks --------------------------------------------------------------------------------- */

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t volume(const size_t sides[3]) {
    return sides[0] * sides[1] * sides[2];
}

/* Grids change in places, so they get cubes, widened if the grid is thin. The rest get rows. */
static void choose_chunks(job *work) {
    varve_role role = work->view->array->role;
    if (role == VARVE_GRID || role == VARVE_VOXELS) {
        for (size_t axis = 0; axis < 3; axis++) {
            work->chunk[axis] = smaller(work->shape[axis], GRID_SIDE);
        }
        for (size_t turn = 0; turn < 30 && 2 * volume(work->chunk) <= CHUNK_ELEMENTS; turn++) {
            size_t axis = 2 - turn % 3;
            work->chunk[axis] = smaller(work->shape[axis], 2 * work->chunk[axis]);
        }
    } else {
        size_t room = CHUNK_ELEMENTS;
        for (size_t axis = 3; axis-- > 0;) {
            work->chunk[axis] = smaller(work->shape[axis], room);
            room /= work->chunk[axis];
        }
    }
    for (size_t axis = 0; axis < 3; axis++) {
        work->counts[axis] = (work->shape[axis] + work->chunk[axis] - 1) / work->chunk[axis];
    }
}

static void chunk_region(const job *work, size_t index, size_t low[3], size_t high[3]) {
    for (size_t axis = 3; axis-- > 0;) {
        low[axis] = index % work->counts[axis] * work->chunk[axis];
        high[axis] = smaller(low[axis] + work->chunk[axis], work->shape[axis]);
        index /= work->counts[axis];
    }
}

static bool may_have_changed(const job *work, const size_t low[3], const size_t high[3]) {
    const varve_view *view = work->view;
    uint64_t since = work->target->last_stamp;
    if (work->last == NULL || view->stamp == 0 || view->reset > since) {
        return true;
    }
    if (view->stamp <= since || view->block_stamps == NULL || view->rank != 3) {
        return view->stamp > since;
    }
    size_t rows = (work->shape[1] + VARVE_BLOCK - 1) / VARVE_BLOCK;
    size_t columns = (work->shape[2] + VARVE_BLOCK - 1) / VARVE_BLOCK;
    for (size_t z = low[0] / VARVE_BLOCK; z * VARVE_BLOCK < high[0]; z++) {
        for (size_t y = low[1] / VARVE_BLOCK; y * VARVE_BLOCK < high[1]; y++) {
            for (size_t x = low[2] / VARVE_BLOCK; x * VARVE_BLOCK < high[2]; x++) {
                if (view->block_stamps[(z * rows + y) * columns + x] > since) {
                    return true;
                }
            }
        }
    }
    return false;
}

/* Reads a chunk into `packed`. HDF5 stores a chunk at the edge whole, so that one is padded. */
static void read_chunk(job *work, const size_t low[3], const size_t high[3]) {
    trace_arrays *arrays = work->arrays;
    const size_t sides[3] = {high[0] - low[0], high[1] - low[1], high[2] - low[2]};
    bool whole = volume(sides) == volume(work->chunk);
    if (!varve_view_read(work->view, low + work->skip, high + work->skip,
                         whole ? arrays->packed : arrays->padded)) {
        trace_file_fail(arrays->file, VARVE_SYSTEM, "cannot read %s from the world",
                        work->target->path);
    }
    if (whole) {
        return;
    }
    size_t size = work->element_size;
    memset(arrays->packed, 0, volume(work->chunk) * size);
    for (size_t z = 0; z < sides[0]; z++) {
        for (size_t y = 0; y < sides[1]; y++) {
            memcpy(arrays->packed + (z * work->chunk[1] + y) * work->chunk[2] * size,
                   arrays->padded + (z * sides[1] + y) * sides[2] * size, sides[2] * size);
        }
    }
}

/* HDF5's shuffle filter: every first byte, then every second one. */
static inline void shuffle(const uint8_t *restrict in, uint8_t *restrict out, size_t count,
                           size_t size) {
    for (size_t i = 0; i < count; i++) {
        for (size_t byte = 0; byte < size; byte++) {
            out[byte * count + i] = in[i * size + byte];
        }
    }
}

static size_t deflate_chunk(job *work) {
    trace_arrays *arrays = work->arrays;
    size_t count = volume(work->chunk);
    size_t size = work->element_size;
    /* With a constant size the compiler turns the loop into vector shuffles. */
    if (size == 2) {
        shuffle(arrays->packed, arrays->padded, count, 2);
    } else if (size == 4) {
        shuffle(arrays->packed, arrays->padded, count, 4);
    } else if (size == 8) {
        shuffle(arrays->packed, arrays->padded, count, 8);
    }
    arrays->bytes_deflated += count * size;
    const uint8_t *bytes = size > 1 ? arrays->padded : arrays->packed;
    size_t stored = trace_deflate_runs(bytes, count * size, arrays->deflated, count * size / 32);
    return stored > 0 ? stored
                      : libdeflate_zlib_compress(arrays->compressor, bytes, count * size,
                                                 arrays->deflated, arrays->deflated_capacity);
}

/* ---- The dataset ---------------------------------------------------------------------------- */

void trace_arrays_describe(trace_file *file, hid_t object, const varve_view *view) {
    const varve_array *array = view->array;
    trace_file_text(file, object, "subsystem", view->subsystem);
    trace_file_text(file, object, "role", trace_format_role(array->role));
    trace_file_integer(file, object, "derived", array->derived);
    if (array->colour != 0) {
        trace_file_attribute(file, object, "colour", H5T_STD_U32LE, TRACE_SCALAR, &array->colour);
    }
    if (array->tint != NULL) {
        trace_file_text(file, object, "tint", array->tint);
    }
    if (array->palette_count > 0) {
        trace_file_attribute(file, object, "palette", H5T_STD_U32LE, array->palette_count,
                             array->palette);
    }
}

static void create_dataset(job *work, const trace_copy *copy) {
    static const char *const placement[] = {"origin", "spacing", "rotation"};
    trace_file *file = work->arrays->file;
    const varve_view *view = work->view;
    const trace_target *target = work->target;
    hsize_t shape[VARVE_MAX_RANK] = {0};
    hsize_t chunk[VARVE_MAX_RANK] = {0};
    for (size_t axis = 0; axis < view->rank; axis++) {
        shape[axis] = view->shape[axis];
        chunk[axis] = work->chunk[axis + work->skip];
    }
    if (target->prepare != NULL) {
        target->prepare(target->user);
    }
    int rank = (int)view->rank;
    hid_t creation = work->compact ? file->compact : trace_file_chunked(file, rank, chunk, true);
    work->dataset = trace_file_dataset(
        file, target->group, target->path, trace_format_element(view->array->element),
        H5Screate_simple(rank, shape, NULL), creation, view->array->unit, view->array->help);
    if (!work->compact) {
        trace_file_close(file, creation);
    }
    for (size_t i = 0; i < 3 && view->array->role != VARVE_PLAIN; i++) {
        trace_file_attribute(file, work->dataset, placement[i], H5T_IEEE_F64LE, 3,
                             copy->placement + 3 * i);
    }
    if (view->part[0] == '\0') {
        trace_arrays_describe(file, work->dataset, view);
    }
}

/* Writes what is in `deflated`, or else the bytes that the last copy has for the chunk. */
static void write_chunk(job *work, size_t index, bool from_last) {
    trace_arrays *arrays = work->arrays;
    size_t size = work->chunks[index].stored_size;
    if (size == 0) {
        return;
    }
    size_t low[3];
    size_t high[3];
    chunk_region(work, index, low, high);
    const hsize_t corner[3] = {low[0], low[1], low[2]};
    if (from_last) {
        if (work->last_dataset == 0) {
            work->last_dataset =
                H5Dopen2(work->target->last_group, work->target->path, H5P_DEFAULT);
        }
        uint32_t filters = 0;
#if H5_VERSION_GE(2, 0, 0)
        herr_t read = H5Dread_chunk2(work->last_dataset, H5P_DEFAULT, corner + work->skip, &filters,
                                     arrays->deflated, &(size_t){size});
#else
        herr_t read = H5Dread_chunk(work->last_dataset, H5P_DEFAULT, corner + work->skip, &filters,
                                    arrays->deflated);
#endif
        trace_file_check(arrays->file, read);
    }
    trace_file_check(arrays->file, H5Dwrite_chunk(work->dataset, H5P_DEFAULT, 0,
                                                  corner + work->skip, size, arrays->deflated));
}

/* Notes the chunk's hash. If it differs from the last copy's, the chunk is left in `packed`. */
static bool chunk_changed(job *work, size_t index) {
    size_t low[3];
    size_t high[3];
    chunk_region(work, index, low, high);
    if (may_have_changed(work, low, high)) {
        read_chunk(work, low, high);
        uint64_t hash =
            varve_hash(work->arrays->packed, volume(work->chunk) * work->element_size, 0);
        if (work->last == NULL || work->last[index].hash != hash) {
            work->chunks[index].hash = hash;
            return true;
        }
    }
    work->chunks[index] = work->last[index];
    return false;
}

/* The dataset is made at the first chunk that differs, so a view is read once at most. */
static void store_chunks(job *work, const trace_copy *copy) {
    const uint8_t *packed = work->arrays->packed;
    size_t bytes = volume(work->chunk) * work->element_size;
    size_t stored = 0;
    for (size_t i = 0; i < volume(work->counts) && trace_file_ok(work->arrays->file); i++) {
        bool changed = chunk_changed(work, i);
        if (changed && work->dataset == 0) {
            create_dataset(work, copy);
        }
        for (; work->dataset != 0 && stored < i; stored++) {
            write_chunk(work, stored, true);
        }
        if (work->dataset == 0) {
            continue;
        }
        if (changed && (packed[0] != 0 || memcmp(packed, packed + 1, bytes - 1) != 0)) {
            work->chunks[i].stored_size = deflate_chunk(work);
        }
        write_chunk(work, stored++, !changed);
    }
}

/* A small array is one chunk, which goes into the dataset's header as it is. */
static void store_compact(job *work, const trace_copy *copy) {
    if (chunk_changed(work, 0)) {
        create_dataset(work, copy);
        trace_file_check(work->arrays->file,
                         H5Dwrite(work->dataset, trace_format_element(work->view->array->element),
                                  H5S_ALL, H5S_ALL, H5P_DEFAULT, work->arrays->packed));
    }
}

static bool same_placement(const trace_copy *a, const trace_copy *b) {
    for (size_t i = 0; i < VARVE_COUNT(a->placement); i++) {
        if (a->placement[i] != b->placement[i]) {
            return false;
        }
    }
    return true;
}

bool trace_arrays_store(trace_arrays *arrays, const varve_view *view, const trace_target *target,
                        trace_copy *copy) {
    *copy = (trace_copy){
        .rank = view->rank,
        .placement = {view->origin.x, view->origin.y, view->origin.z, view->spacing.x,
                      view->spacing.y, view->spacing.z, view->rotation.x, view->rotation.y,
                      view->rotation.z},
    };
    job work = {.arrays = arrays,
                .view = view,
                .target = target,
                .skip = 3 - view->rank,
                .shape = {1, 1, 1},
                .element_size = varve_element_size(view->array->element)};
    memcpy(copy->shape, view->shape, view->rank * sizeof(size_t));
    memcpy(work.shape + work.skip, view->shape, view->rank * sizeof(size_t));
    work.compact = volume(work.shape) * work.element_size <= COMPACT_BYTES;
    if (volume(work.shape) > 0) {
        choose_chunks(&work);
    }
    work.chunks = varve_alloc(target->memory, volume(work.counts), sizeof(trace_chunk));
    copy->chunks = work.chunks;
    if (work.chunks == NULL) {
        return true;
    }

    const trace_copy *last = target->last;
    bool same_shape = last != NULL && last->rank == copy->rank &&
                      memcmp(last->shape, copy->shape, sizeof(copy->shape)) == 0;
    bool moved = !same_shape || !same_placement(last, copy);
    work.last = same_shape && !(moved && work.compact) ? last->chunks : NULL;
    if (work.compact && volume(work.shape) > 0) {
        store_compact(&work, copy);
    } else {
        if (moved) {
            create_dataset(&work, copy);
        }
        store_chunks(&work, copy);
    }
    trace_file_close(arrays->file, work.last_dataset);
    trace_file_close(arrays->file, work.dataset);
    return work.dataset != 0;
}
