/* Cuts a file's polygons into triangles, by ear clipping. A convex one becomes a fan from its first
 * corner, as in most programs, so one that is not flat has the shape that its artist saw. */
#include "assets/mesh.h"

typedef struct node {
    varve_vec2 point;
    uint32_t vertex;
    struct node *before, *after;
    struct node *next_dent;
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
static node *lay_flat(const varve_vec3 *vertices, const uint32_t *corners, size_t count,
                      node *nodes) {
    varve_vec3 first = vertices[corners[0]];
    varve_vec3 normal = {0};
    for (size_t i = 2; i < count; i++) {
        normal = varve_add(normal, varve_cross(varve_sub(vertices[corners[i - 1]], first),
                                               varve_sub(vertices[corners[i]], first)));
    }
    int up = fabs(normal.x) > fabs(normal.y) ? 0 : 1;
    up = fabs(normal.z) > fabs(varve_component(normal, up)) ? 2 : up;
    int across = (up + (varve_component(normal, up) > 0 ? 1 : 2)) % 3;
    for (size_t i = 0; i < count; i++) {
        varve_vec3 point = vertices[corners[i]];
        nodes[i] = (node){{varve_component(point, across), varve_component(point, 3 - up - across)},
                          corners[i],
                          .before = &nodes[(i + count - 1) % count],
                          .after = &nodes[(i + 1) % count]};
    }
    node *dents = NULL;
    for (node *n = nodes; n < nodes + count; n++) {
        if (!(leftness(n->before, n, n->after) > 0)) {
            n->next_dent = dents;
            dents = n;
        }
    }
    return dents;
}

static bool can_cut(const node *tip, const node *dents, size_t *patience) {
    const node *a = tip->before;
    const node *c = tip->after;
    *patience -= *patience > 0;
    if (!(leftness(a, tip, c) > 0)) {
        return false;
    }
    for (const node *dent = dents; dent && *patience > 0; dent = dent->next_dent, --*patience) {
        if (!dent->cut && !same_place(dent, a) && !same_place(dent, tip) && !same_place(dent, c) &&
            leftness(a, tip, dent) >= 0 && leftness(tip, c, dent) >= 0 &&
            leftness(c, a, dent) >= 0) {
            return false;
        }
    }
    return true;
}

static void add_triangle(mesh_builder *mesh, uint32_t a, uint32_t b, uint32_t c) {
    mesh->triangles.items[mesh->triangles.count++] = a;
    mesh->triangles.items[mesh->triangles.count++] = b;
    mesh->triangles.items[mesh->triangles.count++] = c;
}

varve_status mesh_add_polygon(mesh_builder *mesh, const uint32_t *corners, size_t count) {
    size_t indices = mesh->triangles.count + 3 * (count - 2);
    if (count > MESH_MOST_CORNERS || indices / 3 > MESH_MOST) {
        return mesh_refuse(mesh, "the limits are %d triangles, and %d corners to a face", MESH_MOST,
                           MESH_MOST_CORNERS);
    }
    if (!VARVE_RESERVE(mesh->memory, &mesh->triangles, indices)) {
        return VARVE_NO_MEMORY;
    }
    if (count == 3) {
        add_triangle(mesh, corners[0], corners[1], corners[2]);
        return VARVE_OK;
    }
    node *nodes = varve_alloc(mesh->memory, count, sizeof *nodes);
    if (nodes == NULL) {
        return VARVE_NO_MEMORY;
    }
    const node *dents = lay_flat(mesh->vertices.items, corners, count, nodes);
    /* What is left of a polygon that crosses itself, or takes too long, becomes a fan. That has the
     * same outline, and where it folds over itself the two layers cancel. */
    size_t patience = 4000 * count;
    node *tip = &nodes[1];
    for (size_t passed = 0; count >= 3; tip = tip->after) {
        if (count > 3 && patience > 0 && !can_cut(tip, dents, &patience)) {
            patience = ++passed < count ? patience : 0;
            continue;
        }
        add_triangle(mesh, tip->before->vertex, tip->vertex, tip->after->vertex);
        tip->before->after = tip->after;
        tip->after->before = tip->before;
        tip->cut = true;
        passed = 0;
        count--;
    }
    varve_free(nodes);
    return VARVE_OK;
}
