/* A program written against release 1. It is never edited: every later release must compile it and
 * pass it, and read the files of that release beside it. Its argument is this folder. */
#include <varve/scenario.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Programs already built rely on these: frozen structs keep their size, and the others keep their
 * members where they are. */
_Static_assert(sizeof(varve_error) == 2316 && sizeof(varve_shape) == 96, "frozen");
_Static_assert(sizeof(varve_convex) == 136 && sizeof(varve_gap) == 56, "frozen");
_Static_assert(sizeof(varve_hit) == 48 && sizeof(varve_part) == 160, "frozen");
_Static_assert(sizeof(varve_change) == 56 && sizeof(varve_motion) == 64, "frozen");
_Static_assert(offsetof(varve_options, asset_user) == 112, "grows only at the end");
_Static_assert(offsetof(varve_context, store_writable) == 104, "grows only at the end");
_Static_assert(offsetof(varve_view, reset) == 264, "grows only at the end");
_Static_assert(offsetof(varve_field, refers) == 168, "grows only at the end");
_Static_assert(offsetof(varve_subsystem, destroy) == 208, "grows only at the end");
_Static_assert(offsetof(varve_expectation, found) == 40, "grows only at the end");

static varve_error error;

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "%s does not hold (last error: %s)\n", what, error.message);
        exit(1);
    }
}

#define REQUIRE(condition) require(condition, #condition)
#define OK(call) require((call) == VARVE_OK, #call)

/* What the host brings: an allocator, a parallel loop, and a floor whose top is at y = -2. */
typedef struct host {
    size_t live_bytes, jobs;
} host;

static void *allocate(void *user, size_t bytes) {
    ((host *)user)->live_bytes += bytes;
    return malloc(bytes);
}

static void release(void *user, void *block, size_t bytes) {
    ((host *)user)->live_bytes -= bytes;
    free(block);
}

static void run_backwards(void *user, uint32_t count, void (*job)(void *, uint32_t), void *data) {
    for (; count > 0; ((host *)user)->jobs++) {
        job(data, --count);
    }
}

static bool gather_floor(void *self, uint32_t mask, varve_bounds box, varve_part_sink *sink,
                         void *user) {
    (void)self;
    (void)mask;
    varve_bounds floor = {{-50, -3, -50}, {50, -2, 50}};
    varve_part part = {.shape = varve_convex_box(floor)};
    return !varve_bounds_touch(box, floor) || sink(user, &part);
}

static double metric(const varve_world *world, const char *name) {
    size_t index;
    OK(varve_world_find(world, VARVE_ALL_METRICS, name, &index, &error));
    return varve_world_value(world, VARVE_ALL_METRICS, index);
}

static varve_world *create(const varve_options *options) {
    varve_value *level = varve_value_create(NULL);
    varve_set_kind(level, "physics", VARVE_OBJECT);
    varve_set_text(level, "sediment.chunks[0].id", "slab");
    varve_set_vector(level, "sediment.chunks[0].size", 6.4, 3.2, 1);
    varve_set_number(level, "sediment.chunks[0].voxel_size", 0.025);
    varve_set_text(level, "sediment.lights[0].id", "lamp");
    varve_set_vector(level, "sediment.lights[0].position", 0, 0, 5);
    varve_set_number(level, "sediment.lights[0].rate", 60);
    varve_world *world;
    OK(varve_world_create(level, options, &world, &error));
    varve_value_destroy(level);
    OK(varve_world_start(world, &error));
    return world;
}

static void embed_a_world(void) {
    host game = {0};
    varve_allocator allocator = {sizeof allocator, &game, allocate, release};
    varve_solids floor = {
        .size = sizeof floor, .mask = VARVE_BLOCKS_MOTION, .gather = gather_floor};
    varve_world *world = create(&(varve_options){.size = sizeof(varve_options),
                                                 .threads = 3,
                                                 .user = &game,
                                                 .allocator = &allocator,
                                                 .solids = &floor,
                                                 .parallel_for = run_backwards});
    varve_value *ball = varve_value_create(NULL);
    varve_set_text(ball, "id", "ball");
    varve_set_text(ball, "shape", "sphere");
    varve_set_vector(ball, "position", 20, -1.4, 0);
    REQUIRE(varve_world_command(world, "physics.add", ball, &error) == VARVE_BAD_INPUT);
    varve_set_number(ball, "radius", 0.5);
    OK(varve_world_command(world, "physics.add", ball, &error));
    varve_value_destroy(ball);

    uint64_t before = varve_world_context(world)->stamp;
    OK(varve_world_step_begin(world, &error));
    OK(varve_world_step_end(world, &error));
    REQUIRE(metric(world, "slab.filled") == 256 * 128 * 39);

    varve_view fill = {.size = sizeof fill};
    size_t low[3], high[3];
    uint16_t corner[2];
    OK(varve_world_view(world, "slab", "fill", &fill, &error));
    REQUIRE(varve_view_changed(&fill, before, low, high) && low[0] > 0 && high[0] == 40);
    REQUIRE(varve_view_read(&fill, (size_t[]){38, 0, 0}, (size_t[]){40, 1, 1}, corner));
    REQUIRE(corner[0] == 65535 && corner[1] == 0);

    while (varve_world_context(world)->frame < 60) {
        OK(varve_world_step(world, &error));
    }
    REQUIRE(fabs(metric(world, "ball.y") + 1.5) < 0.01);
    OK(varve_world_check(world, &error));
    OK(varve_world_finish(world, &error));
    varve_world_destroy(world);
    REQUIRE(game.live_bytes == 0 && game.jobs > 0);
}

static void resume_a_stored_run(const char *folder) {
    static uint8_t bytes[1 << 20];
    char path[4096];
    snprintf(path, sizeof path, "%s/snapshot_1.bin", folder);
    FILE *file = fopen(path, "rb");
    REQUIRE(file != NULL);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);

    varve_scenario *scenario;
    varve_run *run;
    snprintf(path, sizeof path, "%s/scenario_1.json", folder);
    OK(varve_scenario_load(path, &scenario, &error));
    OK(varve_run_create(scenario, NULL, -1, &run, &error));
    OK(varve_run_restore(run, bytes, size, &error));
    REQUIRE(varve_run_frame(run) == 30);
    while (varve_run_frame(run) < varve_run_frames(run)) {
        OK(varve_run_step(run, &error));
    }
    REQUIRE(varve_run_passed(run) && varve_run_expectation(run, 0)->verdict == VARVE_PASSED);
    varve_run_destroy(run);
    varve_scenario_destroy(scenario);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    embed_a_world();
    resume_a_stored_run(argv[1]);
    return 0;
}
