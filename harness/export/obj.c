/* Writes each array that has a place as a Wavefront OBJ file a frame, in world coordinates. */
#include "output/obj.h"
#include "export/export.h"
#include "no_memory.h"
#include "output/escape.h"
#include "output/file.h"
#include "scene/geometry.h"

#include <string.h>

/* Corners are welded, so that a closed surface reads as closed. Past this many, the table starts
 * again, which leaves a seam but bounds the memory. */
enum { MOST_SLOTS = 1 << 22 };

typedef struct vertex {
    varve_vec3 position;
    int64_t tint;    /* shards that touch stay apart */
    uint64_t number; /* from 1; 0 in an empty slot */
} vertex;

typedef struct mesh {
    obj_writer obj;
    varve_memory *memory;
    VARVE_LIST(vertex) slots;
    size_t used;
    const char *group; /* the name of the tint, or NULL */
    int64_t tint;
    bool has_faces;
} mesh;

/* Open addressing with linear probing; the table is at most half full. */
static vertex *find_slot(const mesh *out, const vertex *wanted) {
    for (uint64_t probe = varve_hash(wanted, offsetof(vertex, number), 0);; probe++) {
        vertex *slot = &out->slots.items[probe & (out->slots.count - 1)];
        if (slot->number == 0 ||
            (slot->position.x == wanted->position.x && slot->position.y == wanted->position.y &&
             slot->position.z == wanted->position.z && slot->tint == wanted->tint)) {
            return slot;
        }
    }
}

static bool make_room(mesh *out) {
    if (2 * out->used < out->slots.count) {
        return true;
    }
    mesh old = *out;
    size_t count = old.slots.count == 0 ? 1024 : 4 * old.slots.count;
    bool keep = count <= MOST_SLOTS;
    memset(&out->slots, 0, sizeof(out->slots));
    bool made = VARVE_RESIZE(out->memory, &out->slots, keep ? count : MOST_SLOTS);
    for (size_t i = 0; i < old.slots.count && made && keep; i++) {
        if (old.slots.items[i].number != 0) {
            *find_slot(out, &old.slots.items[i]) = old.slots.items[i];
        }
    }
    out->used = keep && made ? old.used : 0;
    varve_list_free(&old.slots);
    return made;
}

static uint64_t write_vertex(mesh *out, varve_vec3 position, const scene_piece *piece) {
    /* Adding zero makes -0 into 0, which hashes differently. */
    const vertex wanted = {varve_add(position, varve_v3(0, 0, 0)), out->tint, 0};
    if (!make_room(out)) {
        return 0;
    }
    vertex *slot = find_slot(out, &wanted);
    if (slot->number == 0) {
        *slot = wanted;
        out->used++;
        slot->number = obj_vertex(&out->obj, wanted.position, &piece->colour);
    }
    return slot->number;
}

static void write_face(void *user, const scene_piece *piece) {
    mesh *out = user;
    if (out->group != NULL && (!out->has_faces || piece->tint != out->tint)) {
        obj_group(&out->obj, out->group, piece->tint);
        out->tint = piece->tint;
    }
    out->has_faces = true;
    uint64_t numbers[4];
    size_t count = 0;
    for (size_t i = 0; i < piece->count; i++) {
        uint64_t number = write_vertex(out, piece->corners[i], piece);
        if (count == 0 || (number != numbers[count - 1] && number != numbers[0])) {
            numbers[count++] = number;
        }
    }
    /* A face or a line that has collapsed is left out. */
    if (count >= piece->count || count >= 3) {
        obj_element(&out->obj, numbers, count);
    }
}

static void write_piece(void *user, const scene_piece *piece) {
    scene_faces(piece, write_face, user);
}

static varve_status write_array(export_job *job, const trace_state *state, const varve_view *parts,
                                size_t count, varve_error *error) {
    char suffix[32];
    char path[EXPORT_PATH_SIZE];
    snprintf(suffix, sizeof(suffix), ".%06d.obj", state->frame);
    output_file output;
    VARVE_TRY(output_open(
        &output, export_path(job, parts->owner, parts->array->name, "", suffix, path), error));

    char owner[ESCAPE_NAME_SIZE];
    char array[ESCAPE_NAME_SIZE];
    char group[ESCAPE_NAME_SIZE];
    const char *tint = parts->array->role != VARVE_VOXELS ? parts->array->tint : NULL;
    char name[2 * ESCAPE_NAME_SIZE];
    snprintf(name, sizeof name, "%s.%s", escape_file_name(parts->owner, owner),
             escape_file_name(parts->array->name, array));
    fprintf(output.stream, "# Frame %d, in metres, with y up\n", state->frame);
    mesh out = {.obj = {.stream = output.stream, .digits = 12},
                .memory = job->memory,
                .group = tint != NULL ? escape_file_name(tint, group) : NULL};
    obj_object(&out.obj, name);
    varve_status status = VARVE_OK;
    for (size_t i = 0; i < count && status == VARVE_OK; i++) {
        status = scene_pieces(job->memory, state, &parts[i], write_piece, &out, error);
    }
    varve_list_free(&out.slots);
    if (status != VARVE_OK || varve_memory_failed(job->memory)) {
        output_discard(&output);
        return status != VARVE_OK ? status : no_memory(error);
    }
    job->files_written++;
    return output_close(&output, error);
}

static varve_status write_frame(void *user, const trace_state *state, varve_error *error) {
    export_job *job = user;
    for (size_t i = 0, count = 0; i < state->view_count; i += count) {
        const varve_view *view = &state->views[i];
        count = export_part_count(state, i);
        bool has_rows = count > 1 || varve_view_elements(view) > 0;
        if (has_rows && scene_corner_count(view) > 0 && export_takes(&job->filter, view)) {
            VARVE_TRY(write_array(job, state, view, count, error));
        }
    }
    return VARVE_OK;
}

varve_status export_obj(export_job *job, varve_error *error) {
    return export_each_state(job, write_frame, job, error);
}
