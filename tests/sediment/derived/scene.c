/* See scene.h. */
#include "scene.h"

static void set_vector(varve_value *value, const char *key, varve_vec3 v) {
    varve_set_vector(value, key, v.x, v.y, v.z);
}

double scene_roll(scene *s, double low, double high) {
    return varve_random_between(s->stream, s->rolls++, low, high);
}

varve_vec3 scene_roll_vector(scene *s, double low, double high) {
    double x = scene_roll(s, low, high);
    double y = scene_roll(s, low, high);
    return varve_v3(x, y, scene_roll(s, low, high));
}

static scene begin(uint64_t seed, bool web, varve_vec3 size) {
    scene s = {.stream = varve_mix(7, seed), .description = varve_value_create(NULL), .web = web};
    s.rock = varve_set_kind(s.description, web ? "sediment.webs[0]" : "sediment.chunks[0]",
                            VARVE_OBJECT);
    varve_set_text(s.rock, "id", "rock");
    varve_set_number(s.rock, "voxel_size", 0.1);
    if (web) {
        varve_set_numbers(s.rock, "size", (double[]){size.x, size.z}, 2);
        varve_set_number(s.rock, "height", size.y / 4);
    } else {
        set_vector(s.rock, "size", size);
    }
    return s;
}

scene scene_plain(int x, int y, int z) {
    return begin(0, false, varve_v3(x / 10.0, y / 10.0, z / 10.0));
}

varve_value *scene_sculpt(scene *s, const char *op, varve_vec3 size, varve_vec3 position) {
    varve_value *shape = varve_set_kind(s->rock, "sculpt[]", VARVE_OBJECT);
    varve_set_text(shape, "op", op);
    varve_set_text(shape, "shape", "box");
    set_vector(shape, "size", size);
    set_vector(shape, "position", position);
    return shape;
}

scene scene_random(uint64_t seed, int side) {
    static const char *const ops[] = {"subtract", "fracture", "add"};
    scene dice = {.stream = seed};
    varve_vec3 size = scene_roll_vector(&dice, 0.1, side / 10.0);
    if (seed % 3 != 0) {
        size = varve_v3(rint(size.x * 10) / 10, rint(size.y * 10) / 10, rint(size.z * 10) / 10);
    }
    /* Some rows must span several words. */
    size = seed % 7 == 2 ? varve_v3(size.x + 6.4, size.y / 2 + 0.1, size.z / 2 + 0.1) : size;
    scene s = begin(seed, seed % 5 == 4, size);
    set_vector(s.rock, "position",
               seed % 4 == 1 ? varve_v3(65000, 1000, -65000) : varve_v3(0, 0, 0));
    if (seed % 2 == 1) {
        set_vector(s.rock, "rotation", scene_roll_vector(&s, -180, 180));
    }
    varve_set_number(s.rock, "regrow_rate", 60);
    varve_set_number(s.rock, "regrow_delay", 0.02);
    varve_set_number(s.rock, "sdf_band", seed % 8 == 3 ? 16 : floor(scene_roll(&s, 1, 7)));
    varve_set_number(s.rock, "max_colliders", floor(scene_roll(&s, 1, seed % 3 == 1 ? 20 : 300)));
    varve_set_number(s.rock, "collider_depth", floor(scene_roll(&s, 0, 11)));
    for (int i = 0; i < 4; i++) {
        varve_vec3 edges = varve_mul(size, scene_roll_vector(&s, 0.2, 0.8));
        varve_vec3 at = varve_mul(size, scene_roll_vector(&s, -0.5, 0.5));
        at.y = s.web ? 0 : at.y;
        varve_value *shape = scene_sculpt(&s, ops[i % 3], edges, at);
        set_vector(shape, "rotation", scene_roll_vector(&s, -90, 90));
    }
    varve_set_text(s.description, "sediment.lights[0].id", "light0");
    varve_set_text(s.description, "sediment.lights[1].id", "light1");
    return s;
}

void scene_look(scene *s) {
    s->grid = test_view(s->run, "rock", "fill");
    for (int axis = 0; axis < 3; axis++) {
        s->count[axis] = (int)s->grid.shape[2 - axis];
    }
    s->fill = scene_read(s, "fill", NULL);
}

void scene_start(scene *s) {
    varve_options options = {.size = sizeof options, .threads = 1};
    if (s->plugin) {
        options.plugins = &s->plugin;
        options.plugin_count = 1;
        varve_set_kind(s->description, s->plugin->name, VARVE_OBJECT);
    }
    s->memory = varve_memory_create(NULL);
    varve_set_number(s->description, "frames", 1000);
    s->run = test_run_value(&options, s->description);
    s->world = varve_run_world(s->run);
    scene_look(s);
}

void scene_step(scene *s) {
    assert_ok(varve_world_step(s->world, &test_error));
    assert_ok(varve_world_check(s->world, &test_error));
    scene_look(s);
}

varve_vec3 scene_roll_point(scene *s) {
    varve_vec3 count = varve_v3(s->count[0], s->count[1], s->count[2]);
    return varve_view_place(&s->grid, varve_mul(count, scene_roll_vector(s, -0.3, 1.3)));
}

bool scene_stir(scene *s) {
    varve_value *args = varve_value_create(NULL);
    const char *command = "sediment.light";
    double choice = scene_roll(s, 0, 1);
    if (choice < 0.05) {
        command = s->web ? "sediment.edit_web" : "sediment.edit";
        varve_set_text(args, "id", "rock");
        varve_set_number(args, "voxel_size", choice < 0.025 ? 0.1 : 0.15);
    } else if (choice < 0.15) {
        command = "sediment.freeze";
        set_vector(args, "position", scene_roll_point(s));
        varve_set_number(args, "radius", 0.5);
    } else {
        varve_vec3 from = scene_roll_point(s);
        varve_set_text(args, "id", choice < 0.6 ? "light0" : "light1");
        varve_set_text(args, "kind", "spot");
        set_vector(args, "position", from);
        set_vector(args, "direction", varve_sub(scene_roll_point(s), from));
        varve_set_number(args, "angle", scene_roll(s, 10, 150));
        varve_set_number(args, "rate", scene_roll(s, 25, 100));
    }
    assert_ok(varve_world_command(s->world, command, args, &test_error));
    varve_value_destroy(args);
    scene_step(s);
    return choice >= 0.05;
}

void scene_start_stirred(scene *s, int frames) {
    scene_start(s);
    for (int frame = 0; frame < frames; frame++) {
        scene_stir(s);
    }
}

void scene_end(scene *s) {
    test_end(s->run);
    varve_value_destroy(s->description);
    varve_memory_destroy(s->memory);
}

void *scene_read(scene *s, const char *array, size_t *rows) {
    varve_view view = test_view(s->run, "rock", array);
    void *copy = varve_alloc(s->memory, varve_view_elements(&view) + 1,
                             varve_element_size(view.array->element));
    assert_true(copy && varve_view_read(&view, NULL, NULL, copy));
    if (rows) {
        *rows = view.shape[0];
    }
    return copy;
}

const varve_events *scene_events(const scene *s, const char *name) {
    size_t index = 0;
    assert_ok(varve_world_find(s->world, VARVE_ALL_EVENTS, name, &index, &test_error));
    return varve_world_events(s->world, index);
}

int scene_fill(const scene *s, int x, int y, int z) {
    bool inside =
        x >= 0 && y >= 0 && z >= 0 && x < s->count[0] && y < s->count[1] && z < s->count[2];
    return inside ? s->fill[(z * s->count[1] + y) * s->count[0] + x] : 0;
}

bool scene_next(const scene *s, int at[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if (++at[axis] < s->count[axis]) {
            return true;
        }
        at[axis] = 0;
    }
    return false;
}

varve_convex scene_voxel(const scene *s, const int at[3]) {
    double height = s->web ? scene_fill(s, at[0], at[1], at[2]) / 65535.0 : 1;
    varve_vec3 half = {0.5, height / 2, 0.5};
    return (varve_convex){
        .kind = VARVE_BOX,
        .centre = varve_view_place(&s->grid, varve_add(varve_v3(at[0], at[1], at[2]), half)),
        .half = varve_mul(half, s->grid.spacing),
        .axes = varve_rotation(s->grid.rotation)};
}
