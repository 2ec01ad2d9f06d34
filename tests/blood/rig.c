/* The world that blood's tests share. */
#include "rig.h"

#include <stdlib.h>

static void cast_solids(void *self, uint32_t mask, const varve_ray *rays, varve_hit *hits,
                        size_t count) {
    (void)mask;
    const rig *r = self;
    for (size_t i = 0; i < count; i++) {
        for (size_t part = 0; part < r->solid_count; part++) {
            varve_hit hit = {.part = part};
            if (varve_convex_cast(&r->solids[part], rays[i].from, rays[i].along, &hit.t,
                                  &hit.normal) &&
                hit.t < hits[i].t) {
                hits[i] = hit;
            }
        }
    }
}

static bool gather_solids(void *self, uint32_t mask, varve_bounds box, varve_part_sink *sink,
                          void *user) {
    (void)mask;
    (void)box;
    const rig *r = self;
    for (size_t part = 0; part < r->solid_count; part++) {
        if (!sink(user, &(varve_part){.shape = r->solids[part], .part = part})) {
            return false;
        }
    }
    return true;
}

void rig_open(rig *r) {
    static const varve_solids solids = {.size = sizeof solids,
                                        .mask = VARVE_BLOCKS_MOTION,
                                        .cast = cast_solids,
                                        .gather = gather_solids};
    *r = (rig){
        .description = varve_value_create(NULL),
        .options = {.size = sizeof(varve_options), .threads = 1, .user = r, .solids = &solids},
    };
    rig_set(r, "capacity", 4000);
    rig_set(r, "max_cells", 4000);
}

void rig_set(rig *r, const char *key, double value) {
    varve_value *blood = varve_value_find(r->description, "blood");
    varve_set_number(blood ? blood : varve_set_kind(r->description, "blood", VARVE_OBJECT), key,
                     value);
}

void rig_set_material(rig *r, double bounce, double stickiness, double damping) {
    rig_set(r, "bounce", bounce);
    rig_set(r, "stickiness", stickiness);
    rig_set(r, "damping", damping);
}

void rig_set_gravity(rig *r, double x, double y) {
    varve_set_vector(r->description, "gravity", x, y, 0);
}

static void set_pair(varve_value *value, const char *path, varve_vec2 pair) {
    varve_set_numbers(value, path, (double[]){pair.x, pair.y}, 2);
}

varve_value *rig_add_surface(rig *r, const varve_vec2 *points, size_t count) {
    varve_value *surface = varve_set_kind(r->description, "blood.surfaces[]", VARVE_OBJECT);
    for (size_t i = 0; i < count; i++) {
        set_pair(surface, "points[]", points[i]);
    }
    return surface;
}

varve_value *rig_add_line(rig *r, double x0, double y0, double x1, double y1) {
    return rig_add_surface(r, (varve_vec2[]){{x0, y0}, {x1, y1}}, 2);
}

varve_value *rig_add_emitter(rig *r, varve_vec2 position, double rate, double spread) {
    varve_value *emitter = varve_set_kind(r->description, "blood.emitters[]", VARVE_OBJECT);
    set_pair(emitter, "position", position);
    varve_set_number(emitter, "rate", rate);
    varve_set_number(emitter, "spread", spread);
    return emitter;
}

void rig_start(rig *r) {
    assert_ok(varve_world_create(r->description, &r->options, &r->world, &test_error));
    assert_ok(varve_world_start(r->world, &test_error));
}

void rig_close(rig *r) {
    varve_world_destroy(r->world);
    varve_value_destroy(r->description);
    free(r->rows);
}

static void tell_of_change(rig *r, const varve_convex *shape, bool grew) {
    varve_change change = {varve_convex_bounds(shape), VARVE_BLOCKS_MOTION, grew};
    if (r->world) {
        assert_ok(varve_world_changed(r->world, change, &test_error));
    }
}

void rig_add_solid(rig *r, varve_convex shape) {
    assert_true(r->solid_count < RIG_SOLIDS);
    r->solids[r->solid_count++] = shape;
    tell_of_change(r, &shape, true);
}

void rig_remove_last_solid(rig *r) {
    tell_of_change(r, &r->solids[--r->solid_count], false);
}

varve_convex rig_box(double x0, double y0, double x1, double y1) {
    return varve_convex_box((varve_bounds){{x0, y0, -1}, {x1, y1, 1}});
}

static void command(rig *r, const char *name, varve_value *args) {
    assert_ok(varve_world_command(r->world, name, args, &test_error));
    varve_value_destroy(args);
}

void rig_burst(rig *r, varve_vec2 position, int count, varve_vec2 velocity, double spread) {
    varve_value *args = varve_value_create(NULL);
    set_pair(args, "position", position);
    set_pair(args, "velocity", velocity);
    varve_set_number(args, "count", count);
    varve_set_number(args, "spread", spread);
    command(r, "blood.burst", args);
}

void rig_add_later(rig *r, const char *id, const varve_vec2 *points, size_t count) {
    varve_value *args = varve_value_create(NULL);
    varve_set_text(args, "id", id);
    for (size_t i = 0; i < count; i++) {
        set_pair(args, "points[]", points[i]);
    }
    command(r, "blood.add_surface", args);
}

void rig_remove(rig *r, const char *id) {
    varve_value *args = varve_value_create(NULL);
    varve_set_text(args, "id", id);
    command(r, "blood.remove", args);
}

void rig_step(rig *r, int frames) {
    for (int frame = 0; frame < frames; frame++) {
        assert_ok(varve_world_step(r->world, &test_error));
    }
    assert_ok(varve_world_check(r->world, &test_error));
}

static size_t find(const rig *r, varve_catalogue catalogue, const char *name) {
    size_t index;
    assert_ok(varve_world_find(r->world, catalogue, name, &index, &test_error));
    return index;
}

double rig_metric(const rig *r, const char *name) {
    return varve_world_value(r->world, VARVE_ALL_METRICS, find(r, VARVE_ALL_METRICS, name));
}

double rig_counter(const rig *r, const char *name) {
    return varve_world_value(r->world, VARVE_ALL_COUNTERS, find(r, VARVE_ALL_COUNTERS, name));
}

const varve_events *rig_splats(const rig *r) {
    return varve_world_events(r->world, find(r, VARVE_ALL_EVENTS, "blood.splat"));
}

uint64_t rig_hash(rig *r) {
    uint64_t hash;
    assert_ok(varve_world_hash(r->world, &hash, NULL, &test_error));
    return hash;
}

varve_view rig_view(const rig *r, const char *array) {
    varve_view view = {.size = sizeof view};
    assert_ok(varve_world_view(r->world, "blood", array, &view, &test_error));
    return view;
}

size_t rig_read(rig *r, const char *array) {
    varve_view view = rig_view(r, array);
    size_t count = varve_view_elements(&view) / 2;
    free(r->rows);
    r->rows = calloc(count + 1, sizeof(varve_vec2));
    assert_non_null(r->rows);
    assert_true(varve_view_read(&view, NULL, NULL, r->rows));
    return count;
}

varve_vec2 rig_first(rig *r, const char *array) {
    assert_true(rig_read(r, array) > 0);
    return r->rows[0];
}
