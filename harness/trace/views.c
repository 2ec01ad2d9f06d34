/* Shows a recorded frame's datasets as views, which read from the file on demand. */
#include "trace/source.h"

#include <stdlib.h>
#include <string.h>

enum { PATH_SIZE = 1024 };

/* No array that a world can hold has more elements, and products of sizes cannot overflow. */
#define MOST_ELEMENTS 1e12

typedef struct open_state {
    trace_state shown;
    trace_reader *reader;
    varve_memory *memory;
    hid_t group;
    VARVE_LIST(varve_view) views;
    hid_t dataset; /* the last one read, which keeps its cache of chunks */
    uint64_t dataset_key;
} open_state;

static const char *view_path(const varve_view *view, char path[PATH_SIZE]) {
    snprintf(path, PATH_SIZE, "%s/%s%s%s", view->owner, view->array->name,
             view->part[0] != '\0' ? "/" : "", view->part);
    return path;
}

static hid_t dataset_of(const varve_view *view) {
    open_state *state = (open_state *)view->source;
    if (state->dataset <= 0 || state->dataset_key != view->source_key) {
        char path[PATH_SIZE];
        trace_format_close(state->dataset);
        state->dataset = H5Dopen2(state->group, view_path(view, path), H5P_DEFAULT);
        state->dataset_key = view->source_key;
    }
    return state->dataset;
}

static bool read_region(const varve_view *view, const size_t low[], const size_t high[],
                        void *out) {
    hid_t dataset = dataset_of(view);
    hid_t type = trace_format_element(view->array->element);
    if (view->rank == 0) {
        return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, out) >= 0;
    }
    hsize_t start[VARVE_MAX_RANK];
    hsize_t count[VARVE_MAX_RANK];
    for (size_t axis = 0; axis < view->rank; axis++) {
        start[axis] = low[axis];
        count[axis] = high[axis] - low[axis];
    }
    hid_t source = H5Dget_space(dataset);
    hid_t target = H5Screate_simple((int)view->rank, count, NULL);
    bool read = H5Sselect_hyperslab(source, H5S_SELECT_SET, start, NULL, count, NULL) >= 0 &&
                H5Dread(dataset, type, target, source, H5P_DEFAULT, out) >= 0;
    trace_format_close(target);
    trace_format_close(source);
    return read;
}

/* ---- Opening -------------------------------------------------------------------------------- */

/* All but the element. A role that is not known is shown as plain numbers. */
static varve_array *read_descriptor(open_state *state, hid_t object, const char *name) {
    varve_memory *memory = state->memory;
    varve_array *array = varve_alloc(memory, 1, sizeof(*array));
    size_t colours = trace_source_count(object, "palette");
    uint32_t *palette = varve_alloc(memory, colours, sizeof(*palette));
    if (array == NULL || palette == NULL) {
        return NULL;
    }
    const char *tint = trace_source_text(memory, object, "tint");
    *array = (varve_array){VARVE_ARRAY(name, VARVE_U8, VARVE_PLAIN),
                           .unit = trace_source_text(memory, object, "unit"),
                           .help = trace_source_text(memory, object, "description"),
                           .tint = tint[0] != '\0' ? tint : NULL};
    const char *role = trace_source_text(memory, object, "role");
    for (varve_role i = 0; trace_format_role(i) != NULL; i++) {
        array->role = strcmp(role, trace_format_role(i)) == 0 ? i : array->role;
    }
    int32_t derived = 0;
    trace_source_numbers(object, "derived", H5T_NATIVE_INT32, 1, &derived);
    array->derived = derived != 0;
    trace_source_numbers(object, "colour", H5T_NATIVE_UINT32, 1, &array->colour);
    if (trace_source_numbers(object, "palette", H5T_NATIVE_UINT32, colours, palette)) {
        array->palette = palette;
        array->palette_count = colours;
    }
    return array;
}

static bool read_element(hid_t dataset, varve_element *element) {
    hid_t type = H5Dget_type(dataset);
    bool known = false;
    for (varve_element i = 0; !known && trace_format_element(i) >= 0; i++) {
        known = H5Tequal(type, trace_format_element(i)) > 0;
        *element = known ? i : *element;
    }
    trace_format_close(type);
    return known;
}

static bool read_shape(hid_t dataset, varve_view *view) {
    hid_t space = H5Dget_space(dataset);
    int rank = H5Sget_simple_extent_ndims(space);
    hsize_t shape[VARVE_MAX_RANK] = {0};
    bool known = rank >= 0 && rank <= VARVE_MAX_RANK &&
                 H5Sget_simple_extent_dims(space, shape, NULL) == rank;
    trace_format_close(space);
    view->rank = known ? (uint32_t)rank : 0;
    double stride = (double)varve_element_size(view->array->element);
    for (size_t axis = view->rank; axis-- > 0 && known;) {
        view->shape[axis] = shape[axis];
        view->strides[axis] = (ptrdiff_t)stride;
        stride *= (double)shape[axis];
        known = stride <= MOST_ELEMENTS && (double)shape[axis] <= MOST_ELEMENTS;
    }
    return known;
}

static varve_vec3 read_vector(hid_t dataset, const char *name, double otherwise) {
    double v[3] = {otherwise, otherwise, otherwise};
    trace_source_numbers(dataset, name, H5T_NATIVE_DOUBLE, 3, v);
    return varve_v3(v[0], v[1], v[2]);
}

static uint64_t address_of(hid_t object) {
#if H5_VERSION_GE(1, 12, 0)
    H5O_info2_t info;
    uint64_t address = 0;
    if (H5Oget_info3(object, &info, H5O_INFO_BASIC) >= 0) {
        memcpy(&address, &info.token, sizeof(address));
    }
    return address;
#else
    H5O_info_t info;
    return H5Oget_info2(object, &info, H5O_INFO_BASIC) >= 0 ? info.addr : 0;
#endif
}

/* A dataset of a kind that no view has is from a later release, and is left out. */
static bool add_view(open_state *state, hid_t dataset, varve_view view, varve_array *array) {
    if (!read_element(dataset, &array->element) || !read_shape(dataset, &view)) {
        return true;
    }
    view.origin = read_vector(dataset, "origin", 0);
    view.spacing = read_vector(dataset, "spacing", 1);
    view.rotation = read_vector(dataset, "rotation", 0);
    view.source_key = address_of(dataset);
    return VARVE_PUSH(state->memory, &state->views, view);
}

static bool add_array(open_state *state, hid_t object, const char *owner, const char *name) {
    varve_array *array = read_descriptor(state, object, name);
    varve_view view = {.size = sizeof(view),
                       .array = array,
                       .read = read_region,
                       .source = state,
                       .subsystem = trace_source_text(state->memory, object, "subsystem"),
                       .owner = owner};
    view.id = strcmp(owner, view.subsystem) != 0 ? varve_id_of(owner) : 0;
    if (array == NULL || H5Iget_type(object) == H5I_DATASET) {
        return array != NULL && add_view(state, object, view, array);
    }
    trace_names parts;
    bool read = trace_source_names(state->memory, object, ".", &parts);
    for (size_t i = 0; i < parts.count && read; i++) {
        hid_t dataset = H5Dopen2(object, parts.items[i], H5P_DEFAULT);
        snprintf(view.part, sizeof(view.part), "%s", parts.items[i]);
        read = dataset >= 0 && add_view(state, dataset, view, array);
        trace_format_close(dataset);
    }
    return read;
}

static bool add_owner(open_state *state, const char *owner) {
    hid_t group = H5Gopen2(state->group, owner, H5P_DEFAULT);
    trace_names arrays;
    bool read = trace_source_names(state->memory, group, ".", &arrays);
    for (size_t i = 0; i < arrays.count && read; i++) {
        hid_t object = H5Oopen(group, arrays.items[i], H5P_DEFAULT);
        read = object >= 0 && add_array(state, object, owner, arrays.items[i]);
        trace_format_close(object);
    }
    trace_format_close(group);
    return read;
}

varve_status trace_state_open(trace_reader *reader, int32_t frame, trace_state **state,
                              varve_error *error) {
    *state = NULL;
    char path[TRACE_STATE_PATH_SIZE];
    trace_format_state(frame, path);
    varve_memory *memory = varve_memory_child(reader->memory);
    open_state *made = memory != NULL ? varve_alloc(memory, 1, sizeof(*made)) : NULL;
    if (made == NULL) {
        varve_memory_destroy(memory);
        return varve_error_set(error, VARVE_NO_MEMORY, "out of memory while reading a trace");
    }
    *made = (open_state){
        .reader = reader, .memory = memory, .group = H5Gopen2(reader->file, path, H5P_DEFAULT)};
    trace_names owners;
    bool read = trace_source_names(memory, made->group, ".", &owners);
    for (size_t i = 0; i < owners.count && read; i++) {
        read = add_owner(made, owners.items[i]);
    }
    if (!read || varve_memory_failed(memory) || reader->disk.failure != 0) {
        varve_status status = trace_source_damaged(reader, path, error);
        trace_state_close(&made->shown);
        return status;
    }
    made->shown = (trace_state){frame, made->views.items, made->views.count};
    *state = &made->shown;
    return VARVE_OK;
}

void trace_state_close(trace_state *state) {
    open_state *opened = (open_state *)state;
    if (opened != NULL) {
        trace_format_close(opened->dataset);
        trace_format_close(opened->group);
        varve_memory_destroy(opened->memory);
    }
}

/* ---- Using ---------------------------------------------------------------------------------- */

varve_status trace_view_read(const varve_view *view, const size_t low[], const size_t high[],
                             void *out, varve_error *error) {
    if (varve_view_read(view, low, high, out)) {
        return VARVE_OK;
    }
    const open_state *state = view->source;
    char frame[TRACE_STATE_PATH_SIZE];
    char path[PATH_SIZE];
    char what[TRACE_STATE_PATH_SIZE + PATH_SIZE];
    snprintf(what, sizeof(what), "%s/%s", trace_format_state(state->shown.frame, frame),
             view_path(view, path));
    return trace_source_damaged(state->reader, what, error);
}

uint64_t trace_view_stored_size(const varve_view *view) {
    return H5Dget_storage_size(dataset_of(view));
}
