/* glTF 2.0 and GLB: walks the default scene, or one node, to find where each mesh is placed. */
#include "assets/gltf.h"

#include <string.h>

#include "text/text.h"

static const gltf_transform identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 0, 0}};

typedef struct visit {
    size_t node;
    gltf_transform above; /* of its parent, in the world */
} visit;

typedef struct walker {
    gltf *g;
    size_t *parents;
    bool *seen;
    VARVE_LIST(visit) queue;
    VARVE_LIST(gltf_placement) placements;
} walker;

static gltf_transform compose(const gltf_transform *outer, gltf_transform inner) {
    const varve_axes *m = &outer->axes;
    return (gltf_transform){{varve_rotate(m, inner.axes.x), varve_rotate(m, inner.axes.y),
                             varve_rotate(m, inner.axes.z)},
                            varve_add(varve_rotate(m, inner.origin), outer->origin)};
}

/* T R S, with R from the quaternion (x, y, z, w), which a file's rounding leaves not quite unit. */
static gltf_transform from_parts(const double t[3], const double q[4], const double s[3]) {
    double x = q[0], y = q[1], z = q[2], w = q[3];
    double norm2 = x * x + y * y + z * z + w * w, k = norm2 > 0 ? 2 / norm2 : 0;
    varve_vec3 r[3] = {{1 - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w)},
                       {k * (x * y - z * w), 1 - k * (x * x + z * z), k * (y * z + x * w)},
                       {k * (x * z + y * w), k * (y * z - x * w), 1 - k * (x * x + y * y)}};
    return (gltf_transform){
        {varve_scale(r[0], s[0]), varve_scale(r[1], s[1]), varve_scale(r[2], s[2])},
        {t[0], t[1], t[2]}};
}

static varve_status local_transform(const gltf *g, const varve_value *node, gltf_transform *local) {
    double m[16] = {0}, t[3] = {0}, q[4] = {0, 0, 0, 1}, s[3] = {1, 1, 1};
    VARVE_TRY(gltf_numbers(g, node, "matrix", m, 16));
    VARVE_TRY(gltf_numbers(g, node, "translation", t, 3));
    VARVE_TRY(gltf_numbers(g, node, "rotation", q, 4));
    VARVE_TRY(gltf_numbers(g, node, "scale", s, 3));
    *local = varve_value_find(node, "matrix")
                 ? (gltf_transform){{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}},
                                    {m[12], m[13], m[14]}}
                 : from_parts(t, q, s);
    return VARVE_OK;
}

static varve_status place(walker *w, gltf_placement placement) {
    if (w->placements.count == MESH_MOST / 8) {
        return varve_error_set(w->g->error, VARVE_BAD_INPUT, "the limit is %d instances of meshes",
                               MESH_MOST / 8);
    }
    return VARVE_PUSH(w->g->scratch, &w->placements, placement) ? VARVE_OK : VARVE_NO_MEMORY;
}

/* EXT_mesh_gpu_instancing. */
static varve_status place_instances(walker *w, const varve_value *attributes, gltf_placement of) {
    static const char *const names[3] = {"TRANSLATION", "ROTATION", "SCALE"};
    gltf_floats given[3] = {0};
    size_t count = 0;
    VARVE_TRY(gltf_count(w->g, varve_value_first(attributes), &count));
    for (size_t k = 0; k < 3; k++) {
        const varve_value *accessor = varve_value_find(attributes, names[k]);
        VARVE_TRY(accessor ? gltf_read(w->g, accessor, 3 + k % 2, &given[k]) : VARVE_OK);
        if (accessor && given[k].count != count * (3 + k % 2)) {
            return varve_value_refuse(attributes, w->g->error, "their counts differ");
        }
    }
    for (size_t i = 0; i < count; i++) {
        double parts[3][4] = {{0}, {0, 0, 0, 1}, {1, 1, 1}};
        for (size_t k = 0; k < 3; k++) {
            for (size_t n = 0, width = 3 + k % 2; given[k].count > 0 && n < width; n++) {
                parts[k][n] = given[k].items[i * width + n];
            }
        }
        gltf_placement one = of;
        one.transform = compose(&of.transform, from_parts(parts[0], parts[1], parts[2]));
        VARVE_TRY(place(w, one));
    }
    for (size_t k = 0; k < 3; k++) {
        varve_list_free(&given[k]);
    }
    return VARVE_OK;
}

/* A skinned mesh takes no transform from its node, and is read in its bind pose. */
static varve_status place_mesh(walker *w, const varve_value *node, gltf_transform world) {
    gltf_placement placement = {.transform = varve_value_find(node, "skin") ? identity : world};
    VARVE_TRY(gltf_index(w->g, varve_value_find(node, "mesh"), &w->g->meshes, &placement.mesh));
    if (placement.mesh == GLTF_NONE) {
        return VARVE_OK;
    }
    placement.weights = varve_value_find(node, "weights");
    if (placement.weights == NULL) {
        placement.weights = varve_value_find(w->g->meshes.items[placement.mesh], "weights");
    }
    const varve_value *instances =
        varve_value_find(node, "extensions.EXT_mesh_gpu_instancing.attributes");
    return varve_value_first(instances) ? place_instances(w, instances, placement)
                                        : place(w, placement);
}

static varve_status enqueue(walker *w, size_t node, gltf_transform above) {
    if (w->seen[node]) {
        return varve_value_refuse(w->g->nodes.items[node], w->g->error,
                                  "the node is reached twice, but nodes must form trees");
    }
    w->seen[node] = true;
    return VARVE_PUSH(w->g->scratch, &w->queue, (visit){node, above}) ? VARVE_OK : VARVE_NO_MEMORY;
}

static varve_status enqueue_list(walker *w, const varve_value *list, gltf_transform above) {
    for (const varve_value *item = varve_value_first(list); item; item = varve_value_next(item)) {
        size_t node;
        VARVE_TRY(gltf_index(w->g, item, &w->g->nodes, &node));
        VARVE_TRY(enqueue(w, node, above));
    }
    return VARVE_OK;
}

/* Breadth first, from what is in the queue. */
static varve_status walk(walker *w, bool placing) {
    for (size_t i = 0; i < w->queue.count; i++) {
        visit at = w->queue.items[i];
        const varve_value *node = w->g->nodes.items[at.node];
        gltf_transform local;
        VARVE_TRY(local_transform(w->g, node, &local));
        gltf_transform world = compose(&at.above, local);
        VARVE_TRY(placing ? place_mesh(w, node, world) : VARVE_OK);
        VARVE_TRY(enqueue_list(w, varve_value_find(node, "children"), world));
    }
    return VARVE_OK;
}

static varve_status find_parents(walker *w) {
    const gltf_list *nodes = &w->g->nodes;
    memset(w->parents, 0xff, nodes->count * sizeof *w->parents);
    for (size_t i = 0; i < nodes->count; i++) {
        for (const varve_value *item =
                 varve_value_first(varve_value_find(nodes->items[i], "children"));
             item; item = varve_value_next(item)) {
            size_t child;
            VARVE_TRY(gltf_index(w->g, item, nodes, &child));
            w->parents[child] = i;
        }
    }
    return VARVE_OK;
}

static varve_status enqueue_roots(walker *w) {
    for (size_t i = 0; i < w->g->nodes.count; i++) {
        VARVE_TRY(w->parents[i] == GLTF_NONE && !w->seen[i] ? enqueue(w, i, identity) : VARVE_OK);
    }
    return VARVE_OK;
}

/* With no default the first scene serves, and with no scene every node. */
static varve_status enqueue_scene(walker *w) {
    size_t scene;
    VARVE_TRY(gltf_index(w->g, varve_value_find(w->g->root, "scene"), &w->g->scenes, &scene));
    if (w->g->scenes.count == 0) {
        return enqueue_roots(w);
    }
    const varve_value *chosen = w->g->scenes.items[scene == GLTF_NONE ? 0 : scene];
    return enqueue_list(w, varve_value_find(chosen, "nodes"), identity);
}

static size_t count_named(const walker *w, visit *found, varve_nearest *nearest) {
    size_t count = 0;
    for (size_t i = 0; i < w->queue.count; i++) {
        const char *name = text_at(w->g->nodes.items[w->queue.items[i].node], "name");
        if (strcmp(name, nearest->wanted) == 0) {
            *found = w->queue.items[i];
            count++;
        } else if (*name) {
            varve_nearest_offer(nearest, name);
        }
    }
    return count;
}

/* Leaves in the queue only the node of the wanted name: the scene's, or else one outside it. */
static varve_status pick_node(walker *w) {
    varve_nearest nearest = {.wanted = w->g->file->node};
    visit found = {0};
    VARVE_TRY(walk(w, false));
    size_t count = count_named(w, &found, &nearest);
    if (count == 0) {
        w->queue.count = 0;
        VARVE_TRY(enqueue_roots(w));
        VARVE_TRY(walk(w, false));
        count = count_named(w, &found, &nearest);
    }
    if (count != 1) {
        return count ? varve_error_set(w->g->error, VARVE_BAD_INPUT,
                                       "%zu nodes are called \"%s\"; give them names of their own",
                                       count, nearest.wanted)
                     : mesh_refuse_node(w->g->error, &nearest);
    }
    memset(w->seen, 0, w->g->nodes.count * sizeof *w->seen);
    w->queue.count = 0;
    return enqueue(w, found.node, found.above);
}

static varve_status read_scene(gltf *g, mesh_builder *mesh) {
    VARVE_TRY(gltf_open(g));
    walker w = {g, varve_alloc(g->scratch, g->nodes.count, sizeof *w.parents),
                .seen = varve_alloc(g->scratch, g->nodes.count, sizeof *w.seen)};
    if (w.parents == NULL || w.seen == NULL) {
        return VARVE_NO_MEMORY;
    }
    VARVE_TRY(find_parents(&w));
    VARVE_TRY(enqueue_scene(&w));
    VARVE_TRY(g->file->node ? pick_node(&w) : VARVE_OK);
    VARVE_TRY(walk(&w, true));
    return gltf_build(g, w.placements.items, w.placements.count, mesh);
}

varve_status asset_decode_gltf(varve_memory *memory, const asset_file *file, varve_asset *asset,
                               varve_error *error) {
    gltf g = {.file = file, .scratch = varve_memory_child(memory), .error = error};
    mesh_builder mesh = {.memory = memory, .error = error};
    varve_status status = g.scratch ? read_scene(&g, &mesh) : VARVE_NO_MEMORY;
    varve_value_destroy(g.root);
    varve_memory_destroy(g.scratch);
    VARVE_TRY(status);
    return mesh_finish(&mesh, asset);
}
