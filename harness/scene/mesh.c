/* A live world's views as indexed meshes of floats. */
#include <varve/mesh.h>

#include "no_memory.h"
#include "scene/fronds.h"
#include "scene/indexed.h"

enum { WELD_SLOTS = 4096 };

/* The width of a pixel one metre from the eye, on a usual screen. */
#define PIXEL 0.002

typedef struct builder {
    varve_memory *memory;
    VARVE_LIST(varve_view) views;
    VARVE_LIST(varve_vertex) vertices;
    VARVE_LIST(uint32_t) indices;
    varve_mesh mesh;
    /* A direct-mapped cache of recent vertices: neighbouring faces come close together. */
    uint32_t recent[WELD_SLOTS];
} builder;

static bool is_same(const varve_vertex *a, const varve_vertex *b) {
    bool same = true;
    for (int i = 0; i < 3; i++) {
        same = same && a->position[i] == b->position[i] && a->normal[i] == b->normal[i] &&
               a->colour[i] == b->colour[i];
    }
    return same;
}

static void add_corner(builder *self, varve_vec3 point, varve_vec3 normal, uint32_t colour) {
    point = varve_sub(point, self->mesh.origin);
    varve_vertex vertex = {{(float)point.x, (float)point.y, (float)point.z},
                           {(float)normal.x, (float)normal.y, (float)normal.z},
                           {(uint8_t)(colour >> 16), (uint8_t)(colour >> 8), (uint8_t)colour, 255}};
    uint32_t *known = &self->recent[varve_hash(&vertex, sizeof vertex, 0) % WELD_SLOTS];
    if (*known >= self->vertices.count || !is_same(&self->vertices.items[*known], &vertex)) {
        *known = (uint32_t)self->vertices.count;
        (void)VARVE_PUSH(self->memory, &self->vertices, vertex);
    }
    (void)VARVE_PUSH(self->memory, &self->indices, *known);
}

static void add_face(void *user, const scene_piece *face) {
    static const size_t fan[] = {0, 1, 2, 0, 2, 3};
    builder *self = user;
    const varve_vec3 *at = face->corners;
    if (self->indices.count == 0) {
        self->mesh.origin = at[0];
        self->mesh.corners = face->count < 3 ? (uint32_t)face->count : 3;
    }
    varve_vec3 flat = {0};
    if (face->count >= 3) {
        flat = varve_normalize(
            varve_cross(varve_sub(at[2], at[0]), varve_sub(at[face->count == 4 ? 3 : 0], at[1])));
    }
    for (size_t i = 0; i < (face->count == 4 ? 6 : face->count); i++) {
        add_corner(self, at[fan[i]], face->smooth ? face->normals[fan[i]] : flat, face->colour);
    }
}

static void add_piece(void *user, const scene_piece *piece) {
    scene_faces(piece, add_face, user);
}

static bool keep_view(void *user, const varve_view *view) {
    builder *self = user;
    return VARVE_PUSH(self->memory, &self->views, *view);
}

static bool has_changed(const varve_view *view, uint64_t since) {
    size_t low[VARVE_MAX_RANK], high[VARVE_MAX_RANK];
    return view && (since == 0 || varve_view_changed(view, since, low, high));
}

static varve_status show_view(builder *self, const scene_views *scene, const varve_view *view,
                              uint64_t since, varve_vec3 eye, const varve_mesh **mesh,
                              varve_error *error) {
    /* Fronds sway, and an indexed mesh's vertices may move while its triangles stay. */
    bool fronds = scene_has_fronds(scene, view);
    *mesh = NULL;
    if (!fronds && !has_changed(view, since) && !has_changed(scene_tints(scene, view), since) &&
        !has_changed(scene_vertices_of(scene, view), since)) {
        return VARVE_OK;
    }
    self->vertices.count = self->indices.count = 0;
    self->mesh = (varve_mesh){.size = sizeof self->mesh, .corners = 3};
    VARVE_TRY(fronds ? scene_fronds(self->memory, scene, view, eye, PIXEL, add_piece, self, error)
                     : scene_pieces(self->memory, scene, view, add_piece, self, error));
    self->mesh.vertices = self->vertices.items;
    self->mesh.vertex_count = self->vertices.count;
    self->mesh.indices = self->indices.items;
    self->mesh.index_count = self->indices.count;
    *mesh = &self->mesh;
    return varve_memory_failed(self->memory) ? no_memory(error) : VARVE_OK;
}

static varve_status show_world(builder *self, varve_world *world, uint64_t since, varve_vec3 eye,
                               varve_mesh_sink *sink, void *user, varve_error *error) {
    if (!varve_world_views(world, keep_view, self)) {
        return varve_memory_failed(self->memory)
                   ? no_memory(error)
                   : varve_error_set(error, VARVE_BAD_INPUT, "the world has failed");
    }
    scene_sort_views(self->views.items, self->views.count);
    scene_views scene = {varve_world_context(world)->frame, self->views.items, self->views.count};
    for (size_t i = 0; i < scene.view_count; i++) {
        const varve_view *view = &scene.views[i];
        if (view->array->colour == 0 || scene_corner_count(view) == 0 ||
            (view->array->role == VARVE_VOXELS && !view->part[0] && scene_has_mesh(&scene, view))) {
            continue;
        }
        const varve_mesh *mesh;
        VARVE_TRY(show_view(self, &scene, view, since, eye, &mesh, error));
        uint64_t key = varve_mix(varve_id_of(view->owner), varve_id_of(view->array->name));
        sink(user, varve_mix(key, varve_id_of(view->part)), view, mesh);
    }
    return VARVE_OK;
}

varve_status varve_world_meshes(varve_world *world, uint64_t since, varve_vec3 eye,
                                varve_mesh_sink *sink, void *user, varve_error *error) {
    varve_memory *memory = varve_memory_child(varve_world_context(world)->memory);
    builder *self = memory ? varve_alloc(memory, 1, sizeof *self) : NULL;
    varve_status status = VARVE_NO_MEMORY;
    if (self) {
        self->memory = memory;
        status = show_world(self, world, since, eye, sink, user, error);
    }
    varve_memory_destroy(memory);
    return self ? status : no_memory(error);
}
