/* One formation's meshes, and its entry in the manifest. Coordinates are the world's. */
#include "fracture/fracture.h"
#include "no_memory.h"
#include "output/console.h"
#include "output/escape.h"
#include "output/file.h"
#include "output/obj.h"
#include "platform/terminal.h"

/* The shards or the pieces, and how far through them the writing has got. */
typedef struct mesh_set {
    size_t count, triangle_count;
    const double *volumes;
    const varve_vec3 *centres, *vertices;
    const uint32_t *triangles, *owners;
    const uint8_t *cut;
    size_t next, next_triangle;
} mesh_set;

typedef struct writer {
    fracture_folder *folder;
    const varve_world *world;
    const char *id;
    varve_memory *memory;
    varve_error *error;
    varve_status status; /* of the first array that could not be read */
    varve_view view;     /* of the last that could */
    varve_vec3 origin;
    mesh_set shards, pieces;
} writer;

static const void *load(writer *w, const char *prefix, const char *name) {
    char array[64];
    snprintf(array, sizeof array, "%s_%s", prefix, name);
    w->view = (varve_view){.size = sizeof w->view};
    if (w->status == VARVE_OK) {
        w->status = varve_world_view(w->world, w->id, array, &w->view, w->error);
    }
    if (w->status != VARVE_OK) {
        return NULL;
    }
    void *values = varve_alloc(w->memory, varve_view_elements(&w->view),
                               varve_element_size(w->view.array->element));
    if (values == NULL || !varve_view_read(&w->view, NULL, NULL, values)) {
        w->status = no_memory(w->error);
    }
    return values;
}

static void load_set(writer *w, const char *prefix, mesh_set *set) {
    set->volumes = load(w, prefix, "volume");
    set->count = w->view.shape[0];
    set->centres = load(w, prefix, "centre");
    set->vertices = load(w, prefix, "vertices");
    w->origin = w->view.origin;
    set->triangles = load(w, prefix, "triangles");
    set->triangle_count = w->view.shape[0];
    set->owners = load(w, prefix, "triangle_owner");
    set->cut = load(w, prefix, "triangle_cut");
}

static void set_point(varve_value *entry, const char *key, varve_vec3 point) {
    varve_set_vector(entry, key, point.x, point.y, point.z);
}

/* The triangles of the rock's own surface come first, so that an engine can give them another
 * material. Returns how many they are. */
static size_t print_mesh(obj_writer *obj, const mesh_set *set, size_t end, varve_vec3 origin) {
    uint32_t low = UINT32_MAX;
    uint32_t high = 0;
    for (size_t i = 3 * set->next_triangle; i < 3 * end; i++) {
        low = set->triangles[i] < low ? set->triangles[i] : low;
        high = set->triangles[i] > high ? set->triangles[i] : high;
    }
    for (size_t v = low; v <= high; v++) {
        obj_vertex(obj, varve_add(origin, set->vertices[v]), NULL);
    }
    size_t surface = 0;
    for (int cut = 0; cut < 2; cut++) {
        for (size_t i = set->next_triangle; i < end; i++) {
            const uint32_t *corners = set->triangles + 3 * i;
            if (set->cut[i] == cut) {
                obj_element(
                    obj,
                    (uint64_t[]){corners[0] - low + 1, corners[1] - low + 1, corners[2] - low + 1},
                    3);
                surface += !cut;
            }
        }
    }
    return surface;
}

static varve_status write_next(writer *w, mesh_set *set, const char *name, varve_value *entry) {
    size_t end = set->next_triangle;
    while (end < set->triangle_count && set->owners[end] == set->next) {
        end++;
    }
    char folder[ESCAPE_NAME_SIZE];
    char file[2 * ESCAPE_NAME_SIZE];
    snprintf(file, sizeof file, "%s/%s.obj", escape_file_name(w->id, folder), name);
    output_file output;
    VARVE_TRY(fracture_open(w->folder, file, &output, w->error));
    obj_writer obj = {.stream = output.stream, .digits = 17};
    obj_object(&obj, name);
    size_t surface = print_mesh(&obj, set, end, w->origin);
    VARVE_TRY(output_close(&output, w->error));

    varve_set_text(entry, "file", file);
    varve_set_number(entry, "volume", set->volumes[set->next]);
    set_point(entry, "centre", varve_add(w->origin, set->centres[set->next]));
    varve_set_number(entry, "surface_triangles", (double)surface);
    set->next++;
    set->next_triangle = end;
    return VARVE_OK;
}

static varve_value *add_entry(varve_value *list) {
    return varve_set_kind(list, "[]", VARVE_OBJECT);
}

static varve_status write_shards(writer *w, varve_value *list) {
    const uint32_t *sites = load(w, "shard", "site");
    const uint8_t *anchored = load(w, "shard", "anchored");
    const uint32_t *piece_shards = load(w, "piece", "shard");
    VARVE_TRY(w->status);
    for (size_t i = 0; i < w->shards.count && !os_interrupted(); i++) {
        char name[64];
        snprintf(name, sizeof name, "shard_%04zu", i);
        varve_value *shard = add_entry(list);
        VARVE_TRY(write_next(w, &w->shards, name, shard));
        varve_set_number(shard, "site", sites[i]);
        varve_set_flag(shard, "anchored", anchored[i]);
        varve_value *pieces = varve_set_kind(shard, "pieces", VARVE_SEQUENCE);
        for (int k = 0; w->pieces.next < w->pieces.count && piece_shards[w->pieces.next] == i;
             k++) {
            snprintf(name, sizeof name, "shard_%04zu_piece_%02d", i, k);
            VARVE_TRY(write_next(w, &w->pieces, name, add_entry(pieces)));
        }
        console_progress("writing meshes", i + 1, w->shards.count);
    }
    return VARVE_OK;
}

static varve_status list_links(writer *w, varve_value *list) {
    const uint32_t *shards = load(w, "link", "shards");
    const double *areas = load(w, "link", "area");
    VARVE_TRY(w->status);
    for (size_t i = 0; i < w->view.shape[0]; i++) {
        varve_value *link = add_entry(list);
        varve_set_numbers(link, "shards", (double[]){shards[2 * i], shards[2 * i + 1]}, 2);
        varve_set_number(link, "area", areas[i]);
    }
    return VARVE_OK;
}

static varve_status list_spawns(writer *w, const varve_value *resources, varve_value *list) {
    const varve_bounds *boxes = load(w, "spawn", "box");
    const uint32_t *kinds = load(w, "spawn", "resource");
    const uint32_t *shards = load(w, "spawn", "shard");
    VARVE_TRY(w->status);
    for (size_t i = 0; i < w->view.shape[0]; i++) {
        char path[32];
        snprintf(path, sizeof path, "[%u].id", kinds[i]);
        varve_value *spawn = add_entry(list);
        varve_set_number(spawn, "shard", shards[i]);
        varve_set_copy(spawn, "resource", varve_value_find(resources, path));
        set_point(spawn, "position", varve_lerp(boxes[i].low, boxes[i].high, 0.5));
    }
    return VARVE_OK;
}

static varve_status write_all(writer *w, const varve_value *resources, varve_value *entry) {
    load_set(w, "shard", &w->shards);
    load_set(w, "piece", &w->pieces);
    VARVE_TRY(w->status);
    double volume = 0;
    for (size_t i = 0; i < w->shards.count; i++) {
        volume += w->shards.volumes[i];
    }
    varve_set_text(entry, "id", w->id);
    varve_set_number(entry, "volume", volume);
    VARVE_TRY(write_shards(w, varve_set_kind(entry, "shards", VARVE_SEQUENCE)));
    VARVE_TRY(list_links(w, varve_set_kind(entry, "links", VARVE_SEQUENCE)));
    return list_spawns(w, resources, varve_set_kind(entry, "spawn_points", VARVE_SEQUENCE));
}

varve_status fracture_write_formation(fracture_folder *folder, const varve_world *world,
                                      const char *id, const varve_value *resources,
                                      varve_value *entry, varve_error *error) {
    writer w = {folder, world, id, varve_memory_child(folder->files.memory), .error = error};
    varve_status status = w.memory ? write_all(&w, resources, entry) : no_memory(error);
    varve_memory_destroy(w.memory);
    return status;
}
