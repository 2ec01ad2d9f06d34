/* What the mesh targets share: whatever decodes is a sound asset, and a small one is then cut. It
 * must be refused, or give shards that keep the invariants. */
#ifndef TESTS_FUZZ_MESH_H
#define TESTS_FUZZ_MESH_H

#include "assets/assets.h"
#include "fuzz.h"

#include <stdlib.h>
#include <varve/varve.h>

static varve_status lend_mesh(void *user, varve_asset_kind kind, const char *name,
                              const varve_asset **asset, varve_error *error) {
    (void)kind, (void)name, (void)error;
    *asset = user;
    return VARVE_OK;
}

static void cut_mesh(varve_asset *mesh) {
    varve_value *description = varve_value_create(NULL);
    varve_value *rock = varve_set_kind(description, "rocks.formations[0]", VARVE_OBJECT);
    varve_set_text(rock, "id", "rock");
    varve_set_text(rock, "mesh", "mesh");
    varve_set_text(rock, "pattern", mesh->vertex_count % 2 ? "square" : "random");
    varve_set_vector(rock, "grid", 2, 2, 1);
    varve_set_number(rock, "shards", 3);
    varve_set_numbers(rock, "pieces", (double[]){2, 3}, 2);
    varve_options options = {sizeof options, .threads = 1, .user = mesh, .load_asset = lend_mesh};
    varve_world *world = NULL;
    if (varve_world_create(description, &options, &world, NULL) != VARVE_OK) {
        abort();
    }
    varve_status status = varve_world_start(world, NULL);
    if (status == VARVE_OK ? varve_world_check(world, NULL) != VARVE_OK
                           : status != VARVE_BAD_INPUT) {
        abort();
    }
    varve_world_destroy(world);
    varve_value_destroy(description);
}

static int fuzz_mesh(asset_decoder *decode, const uint8_t *data, size_t size) {
    varve_memory *memory = varve_memory_create(NULL);
    varve_asset mesh = {.size = sizeof mesh, .kind = VARVE_ASSET_MESH};
    varve_error error = {0};
    if (decode(memory, &(asset_file){data, .size = size}, &mesh, &error) != VARVE_OK) {
        if (error.message[0] == 0) {
            abort();
        }
    } else if (mesh.triangle_count <= 48) {
        cut_mesh(&mesh);
    }
    varve_memory_destroy(memory);
    return 0;
}

#endif
