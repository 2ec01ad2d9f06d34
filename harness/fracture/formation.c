/* One formation's meshes, and its entry in the manifest. Coordinates are the world's. */
#include "fracture/fracture.h"
#include "no_memory.h"
#include "output/console.h"
#include "output/escape.h"
#include "output/file.h"
#include "platform/terminal.h"
#include "text/text.h"

#include <string.h>

typedef struct writer {
    const fracture_job *job;
    const char *id;
    varve_memory *memory;
    varve_error *error;
    varve_status status; /* of the first array that could not be read */
    varve_view view;     /* of the last that could */
    varve_vec3 origin;
    fracture_meshes shards, pieces, hulls;
    bool looks;
    varve_material *materials;
    size_t material_count, first_material; /* the mesh's own; where they start in the GLB */
    varve_value *shard_root, *piece_root;  /* the formation's nodes */
} writer;

static const void *load(writer *w, const char *prefix, const char *name) {
    char array[64];
    snprintf(array, sizeof array, "%s_%s", prefix, name);
    w->view = (varve_view){.size = sizeof w->view};
    if (w->status == VARVE_OK) {
        w->status = varve_world_view(w->job->world, w->id, array, &w->view, w->error);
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

static void load_set(writer *w, const char *prefix, fracture_meshes *set) {
    set->material_count = w->material_count;
    set->volumes = load(w, prefix, "volume");
    set->count = w->view.shape[0];
    set->vertices = load(w, prefix, "vertices");
    w->origin = w->view.origin;
    set->triangles = load(w, prefix, "triangles");
    set->triangle_count = w->view.shape[0];
    set->owners = load(w, prefix, "triangle_owner");
    if (set == &w->hulls) {
        return;
    }
    set->centres = load(w, prefix, "centre");
    set->cut = load(w, prefix, "triangle_cut");
    if (w->looks) {
        set->uvs = load(w, prefix, "triangle_uv");
        set->normals = load(w, prefix, "triangle_normal");
        set->materials = load(w, prefix, "triangle_material");
    }
}

static void set_point(varve_value *entry, const char *key, varve_vec3 point) {
    varve_set_vector(entry, key, point.x, point.y, point.z);
}

/* Makes the mesh `index`, which is the next, the one at hand. */
static void advance(fracture_meshes *set, size_t index) {
    set->index = index;
    set->first = set->end;
    while (set->end < set->triangle_count && set->owners[set->end] == index) {
        set->end++;
    }
}

static varve_status open_beside(writer *w, const char *name, const char *extension,
                                varve_value *entry, const char *key, output_file *output) {
    char folder[ESCAPE_NAME_SIZE], file[2 * ESCAPE_NAME_SIZE];
    snprintf(file, sizeof file, "%s/%s%s", escape_file_name(w->id, folder), name, extension);
    varve_set_text(entry, key, file);
    return fracture_open(w->job->folder, file, output, w->error);
}

/* Writes the mesh at hand: as a file, or as a node below *node, which then becomes that one. */
static varve_status write_mesh(writer *w, const fracture_meshes *set, const char *name,
                               varve_value *entry, varve_value **node) {
    fracture_glb *glb = w->job->glb;
    varve_vec3 centre = set->centres[set->index];
    if (glb) {
        char full[2 * ESCAPE_NAME_SIZE];
        snprintf(full, sizeof full, "%s_%s", w->id, name);
        *node = fracture_glb_node(glb, *node, "children[]", full, centre);
        fracture_glb_mesh(glb, *node, set, centre, w->first_material);
        varve_set_number(*node, "extras.volume", set->volumes[set->index]);
        varve_set_text(entry, "node", full);
    } else {
        output_file output;
        VARVE_TRY(open_beside(w, name, ".obj", entry, "file", &output));
        fracture_print_obj(output.stream, name, set, w->origin, w->materials);
        VARVE_TRY(output_close(&output, w->error));
    }
    size_t surface = 0;
    for (size_t i = set->first; i < set->end; i++) {
        surface += !set->cut[i];
    }
    varve_set_number(entry, "volume", set->volumes[set->index]);
    set_point(entry, "centre", varve_add(w->origin, centre));
    varve_set_number(entry, "surface_triangles", (double)surface);
    return VARVE_OK;
}

static varve_value *add_entry(varve_value *list) {
    return varve_set_kind(list, "[]", VARVE_OBJECT);
}

/* UCX_ is the prefix by which importers know a convex collider. */
static void write_hulls(writer *w, const uint32_t *shards, size_t *next, varve_value *node,
                        varve_value *entry) {
    for (int k = 0; *next < w->hulls.count && shards[*next] == w->shards.index; k++) {
        char name[2 * ESCAPE_NAME_SIZE];
        snprintf(name, sizeof name, "UCX_%s_%02d", text_at(node, "name"), k);
        advance(&w->hulls, (*next)++);
        varve_value *hull =
            fracture_glb_node(w->job->glb, node, "children[]", name, varve_v3(0, 0, 0));
        fracture_glb_mesh(w->job->glb, hull, &w->hulls, w->shards.centres[w->shards.index],
                          w->first_material);
        varve_set_flag(hull, "extras.convex_hull", true);
        varve_set_text(entry, "hulls[]", name);
    }
}

static varve_status write_shards(writer *w, varve_value *list) {
    const uint32_t *sites = load(w, "shard", "site");
    const uint8_t *anchored = load(w, "shard", "anchored");
    const uint32_t *piece_shards = load(w, "piece", "shard");
    const uint32_t *hull_shards = w->job->glb ? load(w, "hull", "shard") : NULL;
    VARVE_TRY(w->status);
    for (size_t i = 0, piece = 0, hull = 0; i < w->shards.count && !os_interrupted(); i++) {
        char name[64];
        snprintf(name, sizeof name, "shard_%04zu", i);
        varve_value *shard = add_entry(list), *node = w->shard_root;
        advance(&w->shards, i);
        VARVE_TRY(write_mesh(w, &w->shards, name, shard, &node));
        varve_set_number(shard, "site", sites[i]);
        varve_set_flag(shard, "anchored", anchored[i]);
        varve_set_flag(node, "extras.anchored", anchored[i]);
        if (hull_shards) {
            write_hulls(w, hull_shards, &hull, node, shard);
        }
        varve_value *pieces = varve_set_kind(shard, "pieces", VARVE_SEQUENCE);
        for (int k = 0; piece < w->pieces.count && piece_shards[piece] == i; k++) {
            snprintf(name, sizeof name, "shard_%04zu_piece_%02d", i, k);
            advance(&w->pieces, piece++);
            node = w->piece_root;
            VARVE_TRY(write_mesh(w, &w->pieces, name, add_entry(pieces), &node));
        }
        console_progress("writing meshes", i + 1, w->shards.count);
    }
    return VARVE_OK;
}

static varve_status list_materials(writer *w, const varve_asset *mesh) {
    static const varve_material own[FRACTURE_OWN_MATERIALS] = {
        [FRACTURE_PLAIN] = {"rock_surface", {0.27, 0.24, 0.2, 1}},
        [FRACTURE_CUT] = {"rock_cut", {0.45, 0.41, 0.35, 1}},
        [FRACTURE_HULL] = {"convex_hull", {1, 1, 1, 0}},
    };
    w->material_count = mesh && w->looks ? mesh->material_count : 0;
    w->materials = varve_alloc(w->memory, w->material_count + FRACTURE_OWN_MATERIALS, sizeof *own);
    if (w->materials == NULL) {
        return no_memory(w->error);
    }
    for (size_t i = 0; i < w->material_count; i++) {
        char name[32];
        snprintf(name, sizeof name, "material_%zu", i);
        w->materials[i] = mesh->materials[i];
        if (w->materials[i].name[0] == 0 &&
            !(w->materials[i].name = varve_alloc_text(w->memory, name))) {
            return no_memory(w->error);
        }
    }
    memcpy(w->materials + w->material_count, own, sizeof own);
    return VARVE_OK;
}

/* What the formation's meshes refer to: its materials, and in a GLB the nodes above them. */
static varve_status write_setting(writer *w, varve_value *entry) {
    fracture_glb *glb = w->job->glb;
    if (glb) {
        for (size_t i = 0; i < w->material_count + FRACTURE_OWN_MATERIALS; i++) {
            w->first_material = fracture_glb_material(glb, &w->materials[i]) - i;
        }
        w->shard_root = fracture_glb_node(glb, glb->json, "scenes[0].nodes[]", w->id, w->origin);
        if (w->pieces.count > 0) {
            char name[2 * ESCAPE_NAME_SIZE];
            snprintf(name, sizeof name, "%s_pieces", w->id);
            varve_set_text(glb->json, "scenes[1].name", "pieces");
            w->piece_root = fracture_glb_node(glb, glb->json, "scenes[1].nodes[]", name, w->origin);
        }
    } else if (w->looks) {
        output_file output;
        VARVE_TRY(open_beside(w, FRACTURE_MATERIALS, "", entry, "materials", &output));
        fracture_print_materials(output.stream, w->materials, w->material_count + FRACTURE_HULL);
        return output_close(&output, w->error);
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
    if (w->job->glb) {
        load_set(w, "hull", &w->hulls);
    }
    VARVE_TRY(w->status);
    double volume = 0;
    for (size_t i = 0; i < w->shards.count; i++) {
        volume += w->shards.volumes[i];
    }
    varve_set_text(entry, "id", w->id);
    varve_set_number(entry, "volume", volume);
    VARVE_TRY(write_setting(w, entry));
    VARVE_TRY(write_shards(w, varve_set_kind(entry, "shards", VARVE_SEQUENCE)));
    VARVE_TRY(list_links(w, varve_set_kind(entry, "links", VARVE_SEQUENCE)));
    return list_spawns(w, resources, varve_set_kind(entry, "spawn_points", VARVE_SEQUENCE));
}

varve_status fracture_write_formation(const fracture_job *job, const varve_value *def,
                                      const varve_asset *mesh, varve_value *entry,
                                      varve_error *error) {
    writer w = {job, text_at(def, "id"), varve_memory_child(job->folder->files.memory), error,
                .looks = varve_value_flag(varve_value_find(def, "looks"))};
    varve_status status = w.memory ? list_materials(&w, mesh) : no_memory(error);
    status = status == VARVE_OK ? write_all(&w, job->resources, entry) : status;
    varve_memory_destroy(w.memory);
    return status;
}
