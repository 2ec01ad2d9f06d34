/* Cuts a file's polygons into triangles, by ear clipping. A convex one becomes a fan from its first
 * corner, as in most programs, so one that is not flat has the shape that its artist saw. */
#include "assets/mesh.h"

typedef struct node {
    varve_vec2 point;
    mesh_corner corner;
    struct node *before, *after;
    struct node *next_reflex;
    bool cut;
} node;

static double leftness(const node *a, const node *b, const node *c) {
    return (b->point.x - a->point.x) * (c->point.y - a->point.y) -
           (c->point.x - a->point.x) * (b->point.y - a->point.y);
}

static bool same_place(const node *a, const node *b) {
    return a->point.x == b->point.x && a->point.y == b->point.y;
}

/* Lays the polygon flat, anticlockwise, and returns the corners that are not convex. */
static node *lay_flat(const varve_vec3 *vertices, const mesh_corner *corners, size_t count,
                      node *nodes) {
    varve_vec3 first = vertices[corners[0].vertex];
    varve_vec3 normal = {0};
    for (size_t i = 2; i < count; i++) {
        normal = varve_add(normal, varve_cross(varve_sub(vertices[corners[i - 1].vertex], first),
                                               varve_sub(vertices[corners[i].vertex], first)));
    }
    int up = fabs(normal.x) > fabs(normal.y) ? 0 : 1;
    up = fabs(normal.z) > fabs(varve_component(normal, up)) ? 2 : up;
    int across = (up + (varve_component(normal, up) > 0 ? 1 : 2)) % 3;
    for (size_t i = 0; i < count; i++) {
        varve_vec3 point = vertices[corners[i].vertex];
        nodes[i] = (node){{varve_component(point, across), varve_component(point, 3 - up - across)},
                          corners[i],
                          .before = &nodes[(i + count - 1) % count],
                          .after = &nodes[(i + 1) % count]};
    }
    node *reflexes = NULL;
    for (node *n = nodes; n < nodes + count; n++) {
        if (!(leftness(n->before, n, n->after) > 0)) {
            n->next_reflex = reflexes;
            reflexes = n;
        }
    }
    return reflexes;
}

static bool can_cut(const node *tip, const node *reflexes, size_t *patience) {
    const node *a = tip->before;
    const node *c = tip->after;
    *patience -= *patience > 0;
    if (!(leftness(a, tip, c) > 0)) {
        return false;
    }
    for (const node *reflex = reflexes; reflex && *patience > 0;
         reflex = reflex->next_reflex, --*patience) {
        if (!reflex->cut && !same_place(reflex, a) && !same_place(reflex, tip) &&
            !same_place(reflex, c) && leftness(a, tip, reflex) >= 0 &&
            leftness(tip, c, reflex) >= 0 && leftness(c, a, reflex) >= 0) {
            return false;
        }
    }
    return true;
}

static void add_triangle(mesh_builder *mesh, mesh_corner a, mesh_corner b, mesh_corner c) {
    const mesh_corner corners[3] = {a, b, c};
    for (int k = 0; k < 3; k++) {
        mesh->triangles.items[mesh->triangles.count++] = corners[k].vertex;
        if (mesh->uvs.count > 0) {
            mesh->uv_indices.items[mesh->uv_indices.count++] = corners[k].uv;
        }
        if (mesh->normals.count > 0) {
            mesh->normal_indices.items[mesh->normal_indices.count++] = corners[k].normal;
        }
    }
}

varve_status mesh_reserve(mesh_builder *mesh, size_t triangles) {
    size_t count = 3 * triangles;
    bool room = VARVE_RESERVE(mesh->memory, &mesh->triangles, count) &&
                (!mesh->uvs.count || VARVE_RESERVE(mesh->memory, &mesh->uv_indices, count)) &&
                (!mesh->normals.count || VARVE_RESERVE(mesh->memory, &mesh->normal_indices, count));
    return room ? VARVE_OK : VARVE_NO_MEMORY;
}

varve_status mesh_add_polygon(mesh_builder *mesh, const mesh_corner *corners, size_t count) {
    size_t indices = mesh->triangles.count + 3 * (count - 2);
    if (count > MESH_MOST_CORNERS || indices / 3 > MESH_MOST) {
        return mesh_refuse(mesh, "the limits are %d triangles, and %d corners to a face", MESH_MOST,
                           MESH_MOST_CORNERS);
    }
    VARVE_TRY(mesh_reserve(mesh, indices / 3));
    if (count == 3) {
        add_triangle(mesh, corners[0], corners[1], corners[2]);
        return VARVE_OK;
    }
    node few[8];
    node *nodes = count <= VARVE_COUNT(few) ? few : varve_alloc(mesh->memory, count, sizeof *nodes);
    if (nodes == NULL) {
        return VARVE_NO_MEMORY;
    }
    const node *reflexes = lay_flat(mesh->vertices.items, corners, count, nodes);
    /* What is left of a polygon that crosses itself, or takes too long, becomes a fan. That has the
     * same outline, and where it folds over itself the two layers cancel. */
    size_t patience = 4000 * count;
    node *tip = &nodes[1];
    for (size_t passed = 0; count >= 3; tip = tip->after) {
        if (count > 3 && patience > 0 && !can_cut(tip, reflexes, &patience)) {
            patience = ++passed < count ? patience : 0;
            continue;
        }
        add_triangle(mesh, tip->before->corner, tip->corner, tip->after->corner);
        tip->before->after = tip->after;
        tip->after->before = tip->before;
        tip->cut = true;
        passed = 0;
        count--;
    }
    varve_free(nodes == few ? NULL : nodes);
    return VARVE_OK;
}
