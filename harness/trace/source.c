/* Reads names, attributes and slices from a file that is not trusted to be a trace. */
#include "trace/source.h"

#include <stdlib.h>
#include <string.h>

bool trace_source_is_live(const trace_reader *reader) {
    os_file_facts now = os_examine(reader->summary.path);
    return reader->facts.kind == OS_PLAIN_FILE &&
           (now.size != reader->facts.size || now.modified_ns != reader->facts.modified_ns ||
            os_disk_is_claimed(reader->summary.path));
}

varve_status trace_source_damaged(const trace_reader *reader, const char *what,
                                  varve_error *error) {
    if (varve_memory_failed(reader->memory)) {
        return varve_error_set(error, VARVE_NO_MEMORY, "out of memory while reading a trace");
    }
    varve_status status =
        trace_source_is_live(reader)
            ? varve_error_set(
                  error, VARVE_SYSTEM,
                  "a run is writing this trace, and changed %s as it was read: try again", what)
            : varve_error_set(error, VARVE_BAD_INPUT, "the trace is damaged: cannot read %s", what);
    if (error != NULL) {
        snprintf(error->file, sizeof(error->file), "%s", reader->summary.path);
    }
    return status;
}

typedef struct listing {
    varve_memory *memory;
    trace_names *names;
} listing;

static herr_t list_link(hid_t group, const char *name, const H5L_info_t *link, void *user) {
    (void)group;
    listing *list = user;
    if (link->type != H5L_TYPE_HARD) {
        return 0;
    }
    const char *copy = varve_alloc_text(list->memory, name);
    return copy != NULL && VARVE_PUSH(list->memory, list->names, copy) ? 0 : -1;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool trace_source_names(varve_memory *memory, hid_t parent, const char *group, trace_names *names) {
    *names = (trace_names){0};
    listing list = {memory, names};
    if (H5Literate_by_name(parent, group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, list_link, &list,
                           H5P_DEFAULT) < 0) {
        return false;
    }
    if (names->count > 1) {
        qsort(names->items, names->count, sizeof(const char *), compare_names);
    }
    return true;
}

hid_t trace_source_dataset(const trace_reader *reader, const char *group, const char *name) {
    hid_t parent = H5Gopen2(reader->file, group, H5P_DEFAULT);
    hid_t dataset = H5Dopen2(parent, name, H5P_DEFAULT);
    trace_format_close(parent);
    return dataset;
}

int64_t trace_source_length(hid_t dataset) {
    hid_t space = H5Dget_space(dataset);
    int64_t length =
        H5Sget_simple_extent_ndims(space) == 1 ? H5Sget_simple_extent_npoints(space) : -1;
    trace_format_close(space);
    return length;
}

bool trace_source_slice(hid_t dataset, hid_t type, size_t first, size_t count, void *values) {
    int64_t length = trace_source_length(dataset);
    if (length < 0 || first > (size_t)length || count > (size_t)length - first) {
        return false;
    }
    hsize_t start = first;
    hsize_t size = count;
    hid_t source = H5Dget_space(dataset);
    hid_t target = H5Screate_simple(1, &size, NULL);
    bool read = count == 0 ||
                (H5Sselect_hyperslab(source, H5S_SELECT_SET, &start, NULL, &size, NULL) >= 0 &&
                 H5Dread(dataset, type, target, source, H5P_DEFAULT, values) >= 0);
    trace_format_close(target);
    trace_format_close(source);
    return read;
}

/* Asking first is much quicker than failing, which makes HDF5 build a stack of errors. */
static hid_t open_attribute(hid_t object, const char *name, size_t *count) {
    *count = 0;
    if (H5Aexists(object, name) <= 0) {
        return H5I_INVALID_HID;
    }
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute);
    hssize_t points = H5Sget_simple_extent_npoints(space);
    trace_format_close(space);
    *count = points > 0 ? (size_t)points : 0;
    return attribute;
}

size_t trace_source_count(hid_t object, const char *name) {
    size_t count = 0;
    trace_format_close(open_attribute(object, name, &count));
    return count;
}

bool trace_source_numbers(hid_t object, const char *name, hid_t type, size_t count, void *values) {
    size_t found = 0;
    hid_t attribute = open_attribute(object, name, &found);
    bool read = found == count && count > 0 && H5Aread(attribute, type, values) >= 0;
    trace_format_close(attribute);
    return read;
}

trace_names trace_source_texts(varve_memory *memory, hid_t object, const char *name) {
    trace_names texts = {0};
    size_t count = 0;
    hid_t attribute = open_attribute(object, name, &count);
    hid_t type = trace_format_text(H5T_VARIABLE);
    if (count > 0 && VARVE_RESIZE(memory, &texts, count) &&
        H5Aread(attribute, type, texts.items) >= 0) {
        for (size_t i = 0; i < count; i++) {
            char *text = (char *)texts.items[i];
            const char *copy = text != NULL ? varve_alloc_text(memory, text) : NULL;
            texts.items[i] = copy != NULL ? copy : "";
            H5free_memory(text);
        }
    } else {
        varve_list_free(&texts);
    }
    trace_format_close(type);
    trace_format_close(attribute);
    return texts;
}

const char *trace_source_text(varve_memory *memory, hid_t object, const char *name) {
    trace_names texts = trace_source_texts(memory, object, name);
    const char *text = texts.count > 0 ? texts.items[0] : "";
    varve_list_free(&texts);
    return text;
}
