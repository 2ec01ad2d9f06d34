/* Writes an XDMF time series for each array that has a place. The numbers are copied beside them,
 * as XDMF can neither turn a grid nor place a mesh, and so the folder stands on its own. */
#include "export/export.h"
#include "export/heavy.h"
#include "no_memory.h"
#include "output/escape.h"
#include "output/file.h"
#include "platform/files.h"

#include <stdlib.h>
#include <string.h>

#define HEAVY_STEM "xdmf-data"

/* What a key is of, to keep the kinds of dataset apart. */
enum { KEY_GRID, KEY_LATTICE, KEY_SEQUENCE, KEY_CORNERS, KEY_VALUES };

typedef struct step {
    int32_t frame;
    char *text; /* the grid's elements */
} step;

typedef struct series {
    const char *owner, *array;
    bool in_parts; /* each step is a collection of grids */
    VARVE_LIST(step) steps;
} series;

typedef struct collection {
    export_job *job;
    export_heavy heavy;
    VARVE_LIST(series) all;
    size_t next; /* where the next array is likely to be, since frames list them alike */
} collection;

/* ---- One frame of one array ----------------------------------------------------------------- */

static void write_data(FILE *xml, uint64_t key, varve_element element, const char *dimensions) {
    static const char *const types[] = {
        [VARVE_U8] = "UChar",  [VARVE_I8] = "Char",  [VARVE_U16] = "UInt", [VARVE_I16] = "Int",
        [VARVE_U32] = "UInt",  [VARVE_I32] = "Int",  [VARVE_U64] = "UInt", [VARVE_I64] = "Int",
        [VARVE_F32] = "Float", [VARVE_F64] = "Float"};
    char name[EXPORT_HEAVY_NAME_SIZE];
    fprintf(
        xml,
        "<DataItem Format=\"HDF\" NumberType=\"%s\" Precision=\"%zu\" Dimensions=\"%s\">" HEAVY_STEM
        ".h5:%s</DataItem>",
        types[element], varve_element_size(element), dimensions, export_heavy_name(key, name));
}

static void write_rows(FILE *xml, uint64_t key, varve_element element, size_t rows, size_t width) {
    char dimensions[48];
    snprintf(dimensions, sizeof(dimensions), "%zu %zu", rows, width);
    write_data(xml, key, element, dimensions);
}

static void open_attribute(FILE *xml, const char *name, const char *type, const char *centre) {
    fputs("<Attribute Name=\"", xml);
    escape_markup(xml, name);
    fprintf(xml, "\" AttributeType=\"%s\" Center=\"%s\">", type, centre);
}

static void write_reversed(FILE *xml, varve_vec3 v) {
    fprintf(xml,
            "<DataItem Format=\"XML\" NumberType=\"Float\" Precision=\"8\" Dimensions=\"3\">"
            "%.17g %.17g %.17g</DataItem>",
            v.z, v.y, v.x);
}

static void write_grid(export_heavy *heavy, FILE *xml, const varve_view *view) {
    const size_t *shape = view->shape;
    bool turned = varve_length(view->rotation) != 0;
    fprintf(xml, "<Topology TopologyType=\"%s\" Dimensions=\"%zu %zu %zu\"/>\n",
            turned ? "3DSMesh" : "3DCoRectMesh", shape[0] + 1, shape[1] + 1, shape[2] + 1);
    if (turned) {
        scene_placement placement = scene_placement_of(view);
        uint64_t key = varve_hash(&placement, sizeof(placement),
                                  varve_hash(shape, sizeof(view->shape), KEY_LATTICE));
        export_heavy_lattice(heavy, key, view);
        fputs("<Geometry GeometryType=\"XYZ\">", xml);
        write_rows(xml, key, VARVE_F64, (shape[0] + 1) * (shape[1] + 1) * (shape[2] + 1), 3);
    } else {
        fputs("<Geometry GeometryType=\"ORIGIN_DXDYDZ\">", xml);
        write_reversed(xml, view->origin);
        write_reversed(xml, view->spacing);
    }
    fputs("</Geometry>\n", xml);

    char dimensions[72];
    snprintf(dimensions, sizeof(dimensions), "%zu %zu %zu", shape[0], shape[1], shape[2]);
    uint64_t key = varve_mix(view->source_key, KEY_GRID);
    export_heavy_grid(heavy, key, view);
    open_attribute(xml, view->array->name, "Scalar", "Cell");
    write_data(xml, key, view->array->element, dimensions);
    fputs("</Attribute>\n", xml);
}

/* A plain array of the same owner belongs to a mesh if it has a row for each of the mesh's. */
static bool key_of_values(const trace_state *state, const varve_view *parts, size_t count,
                          const varve_view *other, uint64_t *key) {
    size_t width = scene_row_width(other);
    bool belongs = other->array->role == VARVE_PLAIN && width >= 1 && width <= 3;
    for (size_t i = 0; i < count && belongs; i++) {
        const varve_view *values =
            scene_find(state, parts->owner, other->array->name, parts[i].part);
        belongs = values != NULL && values->rank > 0 && values->shape[0] == parts[i].shape[0] &&
                  scene_row_width(values) == width;
        *key = varve_mix(*key, belongs ? values->source_key : 0);
    }
    return belongs;
}

static void write_values(export_heavy *heavy, FILE *xml, const trace_state *state,
                         const varve_view *parts, size_t count, uint64_t mesh, size_t pieces) {
    for (size_t i = 0; i < state->view_count; i += export_part_count(state, i)) {
        const varve_view *other = &state->views[i];
        uint64_t key = varve_mix(mesh, KEY_VALUES);
        if (strcmp(other->owner, parts->owner) == 0 &&
            key_of_values(state, parts, count, other, &key)) {
            size_t width = scene_row_width(other) == 1 ? 1 : 3;
            export_heavy_values(heavy, key, state, parts, count, other->array->name, width);
            open_attribute(xml, other->array->name, width == 1 ? "Scalar" : "Vector",
                           scene_corner_count(parts) == 1 ? "Node" : "Cell");
            write_rows(xml, key, VARVE_F64, pieces, width);
            fputs("</Attribute>\n", xml);
        }
    }
}

/* Returns false if it has no pieces. */
static bool write_mesh(export_heavy *heavy, FILE *xml, const trace_state *state,
                       const varve_view *parts, size_t count) {
    static const char *const topologies[] = {[1] = "Polyvertex",
                                             [2] = "Polyline",
                                             [3] = "Triangle",
                                             [4] = "Quadrilateral",
                                             [8] = "Hexahedron"};
    size_t corners = scene_corner_count(parts);
    uint64_t key = KEY_CORNERS;
    for (size_t i = 0; i < count; i++) {
        key = varve_mix(key, parts[i].source_key);
    }
    export_heavy_corners(heavy, key, state, parts, count);
    int64_t points = export_heavy_rows(heavy, key);
    if (points <= 0) {
        return false;
    }
    size_t pieces = (size_t)points / corners;
    uint64_t sequence = varve_mix(varve_mix(KEY_SEQUENCE, pieces), corners);
    export_heavy_sequence(heavy, sequence, pieces, corners);
    fprintf(xml, "<Topology TopologyType=\"%s\" NumberOfElements=\"%zu\" NodesPerElement=\"%zu\">",
            topologies[corners], pieces, corners);
    write_rows(xml, sequence, VARVE_I32, pieces, corners);
    fputs("</Topology>\n<Geometry GeometryType=\"XYZ\">", xml);
    write_rows(xml, key, VARVE_F64, (size_t)points, 3);
    fputs("</Geometry>\n", xml);
    write_values(heavy, xml, state, parts, count, key, pieces);
    return true;
}

static bool is_grid(const varve_view *view) {
    return (view->array->role == VARVE_GRID || view->array->role == VARVE_VOXELS) &&
           view->rank == 3;
}

static bool write_step(export_heavy *heavy, FILE *xml, const trace_state *state,
                       const varve_view *parts, size_t count) {
    if (!is_grid(parts)) {
        return write_mesh(heavy, xml, state, parts, count);
    }
    bool in_parts = parts->part[0] != '\0';
    bool written = false;
    for (size_t i = 0; i < count; i++) {
        if (!is_grid(&parts[i]) || varve_view_elements(&parts[i]) == 0) {
            continue;
        }
        if (in_parts) {
            fputs("<Grid Name=\"", xml);
            escape_markup(xml, parts[i].part);
            fputs("\" GridType=\"Uniform\">\n", xml);
        }
        write_grid(heavy, xml, &parts[i]);
        fputs(in_parts ? "</Grid>\n" : "", xml);
        written = true;
    }
    return written;
}

/* ---- The series ----------------------------------------------------------------------------- */

static series *find_series(collection *out, const varve_view *view) {
    for (size_t i = 0; i < out->all.count; i++) {
        series *found = &out->all.items[(out->next + i) % out->all.count];
        if (strcmp(found->owner, view->owner) == 0 &&
            strcmp(found->array, view->array->name) == 0) {
            out->next = (size_t)(found - out->all.items) + 1;
            return found;
        }
    }
    varve_memory *memory = out->job->memory;
    const series added = {.owner = varve_alloc_text(memory, view->owner),
                          .array = varve_alloc_text(memory, view->array->name),
                          .in_parts = is_grid(view) && view->part[0] != '\0'};
    bool pushed =
        added.owner != NULL && added.array != NULL && VARVE_PUSH(memory, &out->all, added);
    return pushed ? &out->all.items[out->all.count - 1] : NULL;
}

static varve_status add_step(collection *out, const trace_state *state, const varve_view *parts,
                             size_t count, varve_error *error) {
    os_gathered gathered;
    FILE *xml = os_open_to_gather(&gathered);
    if (xml == NULL) {
        return no_memory(error);
    }
    bool written = write_step(&out->heavy, xml, state, parts, count);
    bool kept = os_close_gathered(&gathered, xml);
    if (kept && written) {
        series *of_array = find_series(out, parts);
        const step added = {state->frame, varve_alloc_text(out->job->memory, gathered.text)};
        kept = of_array != NULL && added.text != NULL &&
               VARVE_PUSH(out->job->memory, &of_array->steps, added);
    }
    free(gathered.text);
    return kept ? trace_file_status(&out->heavy.file, error) : no_memory(error);
}

static varve_status add_frame(void *user, const trace_state *state, varve_error *error) {
    collection *out = user;
    for (size_t i = 0, count = 0; i < state->view_count; i += count) {
        const varve_view *view = &state->views[i];
        count = export_part_count(state, i);
        if ((is_grid(view) || scene_corner_count(view) > 0) &&
            export_takes(&out->job->filter, view)) {
            VARVE_TRY(add_step(out, state, view, count, error));
        }
    }
    return VARVE_OK;
}

/* Every series has a step for every frame, or a viewer would go on showing what has gone. */
static varve_status write_series(export_job *job, const series *of_array, varve_error *error) {
    /* No cells, but one point: the XDMF 2 reader fails on a geometry with none. */
    static const char nothing[] = "<Topology TopologyType=\"Polyvertex\" NumberOfElements=\"0\"/>\n"
                                  "<Geometry GeometryType=\"XYZ\"><DataItem Format=\"XML\" "
                                  "Dimensions=\"1 3\">0 0 0</DataItem></Geometry>\n";
    char path[EXPORT_PATH_SIZE];
    output_file output;
    VARVE_TRY(output_open(
        &output, export_path(job, of_array->owner, of_array->array, "", ".xdmf", path), error));
    FILE *xml = output.stream;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Xdmf Version=\"2.0\">\n<Domain>\n<Grid "
          "Name=\"",
          xml);
    escape_markup(xml, of_array->owner);
    fputs("\" GridType=\"Collection\" CollectionType=\"Temporal\">\n", xml);
    size_t next = 0;
    for (size_t i = 0; i < job->frames.count; i++) {
        int32_t frame = job->frames.items[i];
        bool present = next < of_array->steps.count && of_array->steps.items[next].frame == frame;
        fprintf(xml,
                "<Grid Name=\"frame %d\" GridType=\"%s\">\n<Time Value=\"%.17g\"/>\n%s</Grid>\n",
                frame, of_array->in_parts ? "Collection\" CollectionType=\"Spatial" : "Uniform",
                frame / trace_reader_summary(job->reader)->tick_rate,
                present              ? of_array->steps.items[next++].text
                : of_array->in_parts ? ""
                                     : nothing);
    }
    fputs("</Grid>\n</Domain>\n</Xdmf>\n", xml);
    job->files_written++;
    return output_close(&output, error);
}

varve_status export_xdmf(export_job *job, varve_error *error) {
    collection out = {.job = job};
    trace_file *file = &out.heavy.file;
    char path[EXPORT_PATH_SIZE];
    export_path(job, HEAVY_STEM, "", "", ".h5", path);
    if (os_same_file(path, trace_reader_summary(job->reader)->path)) {
        return varve_error_set(error, VARVE_BAD_INPUT, "the export would overwrite the trace, %s",
                               path);
    }
    VARVE_TRY(output_make_folders(job->folder, error));
    trace_file_open(file, job->memory, path);
    trace_arrays_open(&out.heavy.arrays, file);
    varve_status status = trace_file_status(file, error);
    if (status == VARVE_OK) {
        status = export_each_state(job, add_frame, &out, error);
    }
    if (status == VARVE_OK && out.all.count > 0) {
        trace_file_finish(file);
        status = trace_file_status(file, error);
        job->files_written++;
    }
    trace_arrays_release(&out.heavy.arrays);
    trace_file_release(file, false);
    for (size_t i = 0; i < out.all.count && status == VARVE_OK; i++) {
        status = write_series(job, &out.all.items[i], error);
    }
    return status;
}
