/* Worlds with one chunk or web called "rock", a history for them, and a plain copy of the fill. */
#ifndef TESTS_SEDIMENT_DERIVED_SCENE_H
#define TESTS_SEDIMENT_DERIVED_SCENE_H

#include "support.h"

#include <varve/varve.h>

typedef struct scene {
    uint64_t stream, rolls;
    varve_value *description;
    varve_value *rock; /* its keys, which a test may change before scene_start */
    bool web;
    const varve_subsystem *plugin;

    varve_run *run;
    varve_world *world;
    varve_memory *memory;
    varve_view grid;
    int count[3];
    const uint16_t *fill;
} scene;

double scene_roll(scene *s, double low, double high);
varve_vec3 scene_roll_vector(scene *s, double low, double high);

/* A full, upright chunk of tenth-metre voxels, with no light. */
scene scene_plain(int x, int y, int z);

/* A sculpted, fractured, turned chunk of up to `side` voxels, or a web, under two lights. */
scene scene_random(uint64_t seed, int side);

varve_value *scene_sculpt(scene *s, const char *op, varve_vec3 size, varve_vec3 position);
void scene_start(scene *s);
void scene_step(scene *s);

/* Reads the grid and the fill again. */
void scene_look(scene *s);

/* Steps after a random command. Returns false if that was an edit, which may change the grid. */
bool scene_stir(scene *s);
void scene_start_stirred(scene *s, int frames);
void scene_end(scene *s);

/* A copy of one of the rock's arrays, which lasts until scene_end. */
void *scene_read(scene *s, const char *array, size_t *rows);
const varve_events *scene_events(const scene *s, const char *name);

/* 0 outside the grid. */
int scene_fill(const scene *s, int x, int y, int z);

/* Goes through the voxels, from an `at` of {-1, 0, 0}. */
bool scene_next(const scene *s, int at[3]);

/* A voxel as a box in the world; a web's is as high as its fill. */
varve_convex scene_voxel(const scene *s, const int at[3]);

/* A point of the world in or around the rock. */
varve_vec3 scene_roll_point(scene *s);

#endif
