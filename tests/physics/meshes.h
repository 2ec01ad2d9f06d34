/* Meshes that a test makes in memory. A scenario names them by a letter: 'mesh': 'a'. */
#ifndef TESTS_PHYSICS_MESHES_H
#define TESTS_PHYSICS_MESHES_H

#include "scene.h"

enum { MESHES = 4, MOST_TRIANGLES = 40000 };

typedef struct test_mesh {
    varve_asset asset;
    varve_vec3 vertices[3 * MOST_TRIANGLES];
    uint32_t triangles[3 * MOST_TRIANGLES];
} test_mesh;

static test_mesh meshes[MESHES];

static inline varve_status load_mesh(void *user, varve_asset_kind kind, const char *name,
                                     const varve_asset **asset, varve_error *error) {
    (void)user, (void)kind, (void)error;
    *asset = &meshes[name[0] - 'a'].asset;
    return VARVE_OK;
}

#define WITH_MESHES                                                                                \
    (&(varve_options){.size = sizeof(varve_options), .threads = 1, .load_asset = load_mesh})
#define LEVEL(keys, ...) test_run(WITH_MESHES, "{'frames': 100000, " keys "}", ##__VA_ARGS__)

static inline test_mesh *empty_mesh(char name) {
    test_mesh *mesh = &meshes[name - 'a'];
    mesh->asset = (varve_asset){.size = sizeof(varve_asset),
                                .kind = VARVE_ASSET_MESH,
                                .vertices = mesh->vertices,
                                .triangles = mesh->triangles};
    return mesh;
}

/* No vertex is shared, and each triangle is wound at random. */
static inline void add_triangle(test_mesh *mesh, varve_vec3 a, varve_vec3 b, varve_vec3 c) {
    assert_true(mesh->asset.triangle_count < MOST_TRIANGLES);
    bool flipped = varve_random_unit(7, mesh->asset.triangle_count++) < 0.5;
    const varve_vec3 corners[] = {a, flipped ? c : b, flipped ? b : c};
    for (size_t i = 0; i < 3; i++) {
        mesh->triangles[mesh->asset.vertex_count] = (uint32_t)mesh->asset.vertex_count;
        mesh->vertices[mesh->asset.vertex_count++] = corners[i];
    }
}

/* The parallelogram centre ± u ± v in cells, whose inner corners are shifted within its plane. */
static inline void add_sheet(test_mesh *mesh, varve_vec3 centre, varve_vec3 u, varve_vec3 v,
                             int cells) {
    for (int cell = 0; cell < cells * cells; cell++) {
        varve_vec3 corners[4];
        for (int i = 0; i < 4; i++) {
            int x = cell % cells + i % 2, y = cell / cells + i / 2;
            uint64_t stream = varve_mix((uint64_t)x, (uint64_t)y);
            double along_u = x + (x % cells != 0) * varve_random_between(stream, 0, -0.2, 0.2);
            double along_v = y + (y % cells != 0) * varve_random_between(stream, 1, -0.2, 0.2);
            corners[i] = varve_advance(varve_advance(centre, u, 2 * along_u / cells - 1), v,
                                       2 * along_v / cells - 1);
        }
        add_triangle(mesh, corners[0], corners[1], corners[3]);
        add_triangle(mesh, corners[0], corners[3], corners[2]);
    }
}

static inline void add_box(test_mesh *mesh, varve_vec3 centre, varve_vec3 half, int cells) {
    const varve_vec3 arms[] = {{half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}};
    for (int face = 0; face < 6; face++) {
        add_sheet(mesh, varve_advance(centre, arms[face / 2], face % 2 ? 1 : -1),
                  arms[(face / 2 + 1) % 3], arms[(face / 2 + 2) % 3], cells);
    }
}

#endif
