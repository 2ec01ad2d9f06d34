/* Varve's side of the benchmark against OpenVDB. */
#include "landscape.h"

#include "core/world.h"
#include "terrain/state.h"

#include <stdio.h>
#include <stdlib.h>
#include <varve/scenario.h>

struct landscape {
    varve_scenario *scenario;
    varve_run *run;
    terrain_blocks *blocks;
};

static void must(varve_status status, const varve_error *error) {
    if (status != VARVE_OK) {
        char text[2048];
        fprintf(stderr, "%s\n", error ? varve_error_text(error, text, sizeof text) : "failed");
        exit(2);
    }
}

landscape *landscape_open(const char *heightmap) {
    varve_value *document = varve_value_create(NULL);
    varve_set_number(document, "frames", 1);
    varve_set_number(document, "terrain.ground", heightmap ? 8 : 64);
    varve_set_number(document, "terrain.relief", 112);
    if (heightmap != NULL) {
        varve_set_text(document, "terrain.generator", "heightmap");
        varve_set_text(document, "terrain.heightmap", heightmap);
    }
    varve_set_number(document, "script[0].frame", 0);
    varve_set_text(document, "script[0].do", "terrain.bake");
    varve_set_vector(document, "script[0].min", 0, 0, 0);
    varve_set_vector(document, "script[0].max", LANDSCAPE_WIDTH - 1, LANDSCAPE_HEIGHT - 1,
                     LANDSCAPE_WIDTH - 1);

    landscape *land = calloc(1, sizeof *land);
    must(land ? VARVE_OK : VARVE_NO_MEMORY, NULL);
    varve_error error;
    varve_options options = {.size = sizeof options, .threads = 1};
    options.kernel =
        varve_kernel_available(VARVE_KERNEL_AVX2) ? VARVE_KERNEL_AVX2 : VARVE_KERNEL_AUTO;
    must(varve_scenario_create(document, "landscape.json", &land->scenario, &error), &error);
    must(varve_run_create(land->scenario, &options, -1, &land->run, &error), &error);
    must(varve_run_step(land->run, &error), &error);
    varve_value_destroy(document);
    land->blocks = &((terrain_state *)varve_run_world(land->run)->instances.items->state)->blocks;
    return land;
}

void landscape_close(landscape *land) {
    varve_run_destroy(land->run);
    varve_scenario_destroy(land->scenario);
    free(land);
}

uint64_t landscape_read(landscape *land, const varve_ivec3 *blocks, size_t count) {
    terrain_accessor accessor = {.blocks = land->blocks};
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += terrain_read(&accessor, blocks[i]);
    }
    return sum;
}

uint64_t landscape_scan(landscape *land) {
    terrain_accessor accessor = {.blocks = land->blocks};
    uint64_t sum = 0;
    for (int32_t z = 0; z < LANDSCAPE_WIDTH; z++) {
        for (int32_t x = 0; x < LANDSCAPE_WIDTH; x++) {
            for (int32_t y = 0; y < LANDSCAPE_HEIGHT; y++) {
                sum += terrain_read(&accessor, ivec3(x, y, z));
            }
        }
    }
    return sum;
}

void landscape_write(landscape *land, const varve_ivec3 *blocks, size_t count) {
    terrain_accessor accessor = {.blocks = land->blocks};
    for (size_t i = 0; i < count; i++) {
        terrain_write(&accessor, blocks[i], (uint16_t)(i % 4));
    }
    must(terrain_settle(land->blocks), NULL);
}

void landscape_overwrite(landscape *land) {
    terrain_accessor accessor = {.blocks = land->blocks};
    size_t i = 0;
    for (int32_t z = 0; z < LANDSCAPE_WIDTH; z++) {
        for (int32_t x = 0; x < LANDSCAPE_WIDTH; x++) {
            for (int32_t y = 0; y < LANDSCAPE_HEIGHT; y++) {
                terrain_write(&accessor, ivec3(x, y, z), (uint16_t)(i++ % 4));
            }
        }
    }
    must(terrain_settle(land->blocks), NULL);
}
