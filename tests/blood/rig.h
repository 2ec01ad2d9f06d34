/* A world of blood to experiment on, with solids of the host's that a test can move. */
#ifndef VARVE_TESTS_BLOOD_RIG_H
#define VARVE_TESTS_BLOOD_RIG_H

#include "support.h"

enum { RIG_SOLIDS = 16 };

typedef struct rig {
    varve_value *description;
    varve_options options;
    varve_world *world;
    varve_convex solids[RIG_SOLIDS];
    size_t solid_count;
    varve_vec2 *rows; /* of the array that was read last */
} rig;

/* Describe the world between these two. `key` is one of blood's. */
void rig_open(rig *r);
void rig_set(rig *r, const char *key, double value);
void rig_set_material(rig *r, double bounce, double stickiness, double damping);
void rig_set_gravity(rig *r, double x, double y);
varve_value *rig_add_surface(rig *r, const varve_vec2 *points, size_t count);
varve_value *rig_add_line(rig *r, double x0, double y0, double x1, double y1);
varve_value *rig_add_emitter(rig *r, varve_vec2 position, double rate, double spread);
void rig_start(rig *r);
void rig_close(rig *r);

/* These work before the start too. */
void rig_add_solid(rig *r, varve_convex shape);
void rig_remove_last_solid(rig *r);
varve_convex rig_box(double x0, double y0, double x1, double y1);

void rig_burst(rig *r, varve_vec2 position, int count, varve_vec2 velocity, double spread);
void rig_add_later(rig *r, const char *id, const varve_vec2 *points, size_t count);
void rig_remove(rig *r, const char *id);

/* Checks the invariants after the last of the frames. */
void rig_step(rig *r, int frames);

double rig_metric(const rig *r, const char *name);
double rig_counter(const rig *r, const char *name);
const varve_events *rig_splats(const rig *r);
uint64_t rig_hash(rig *r);
varve_view rig_view(const rig *r, const char *array);

/* Reads an array of pairs into `rows`, and returns how many there are. */
size_t rig_read(rig *r, const char *array);
varve_vec2 rig_first(rig *r, const char *array);

#endif
