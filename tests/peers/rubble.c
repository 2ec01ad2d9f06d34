/* What a collapse costs, beside as many plain boxes that fall in a heap. All is on one thread. A
 * frame's time is the processor's, and the least of several turns.
 *
 *     peer_rubble [SHARDS [FACTOR]]
 *
 * The defaults are 400 and 10; a second rock has FACTOR times the shards.
 *
 * The rock is a slab of random shards, a cubic metre each, that lies on two walls. It stands until
 * one wall is taken away; then stress breaks it and it comes down. While it stands, a frame must
 * cost what one of the same world with no rock does. The status is 1 if a figure is beyond its
 * bound. */
#include <varve/scenario.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { FRAMES = 240, TURNS = 2, RELEASE = 120, QUIET_FRAMES = 20000, QUIET_TURNS = 5 };

/* In microseconds: what a frame may spend on finding that no rock has work. */
#define IDLE_COST 1.0

static varve_error error;

static void must(varve_status status) {
    if (status != VARVE_OK) {
        char text[2048];
        fprintf(stderr, "%s\n", varve_error_text(&error, text, sizeof text));
        exit(2);
    }
}

static void add_solid(varve_value *document, const char *id, varve_vec3 size, varve_vec3 at) {
    varve_value *solid = varve_set_kind(document, "physics.solids[]", VARVE_OBJECT);
    varve_set_text(solid, "id", id);
    varve_set_vector(solid, "size", size.x, size.y, size.z);
    varve_set_vector(solid, "position", at.x, at.y, at.z);
}

static varve_value *ground(void) {
    varve_value *document = varve_value_create(NULL);
    varve_set_number(document, "frames", RELEASE + FRAMES);
    varve_set_text(document, "physics.solver", "rigid");
    add_solid(document, "ground", varve_v3(900, 1, 900), varve_v3(0, -0.5, 0));
    return document;
}

/* Both are 10 m wide and 4 m deep, and grow in length. */
static varve_value *rock(int count) {
    varve_value *document = ground();
    double length = count / 40.0;
    add_solid(document, "left", varve_v3(1, 4, length), varve_v3(-5, 2, 0));
    add_solid(document, "right", varve_v3(1, 4, length), varve_v3(5, 2, 0));
    varve_value *slab = varve_set_kind(document, "rocks.formations[]", VARVE_OBJECT);
    varve_set_text(slab, "id", "slab");
    varve_set_vector(slab, "size", 10, 4, length);
    varve_set_vector(slab, "position", 0, 6, 0);
    varve_set_number(slab, "shards", count);
    varve_set_numbers(slab, "pieces", (double[]){0, 0}, 2);
    varve_set_flag(slab, "rubble", true);
    varve_set_text(slab, "anchor", "contact");
    varve_set_number(slab, "strength", 6e5);
    varve_value *entry = varve_set_kind(document, "script[]", VARVE_OBJECT);
    varve_set_number(entry, "frame", RELEASE);
    varve_set_text(entry, "do", "physics.remove");
    varve_set_text(entry, "id", "right");
    return document;
}

static varve_value *boxes(int count) {
    varve_value *document = ground();
    for (int i = 0; i < count; i++) {
        char id[16];
        snprintf(id, sizeof id, "b%d", i);
        int layer = i / 10 % 4, row = i / 40;
        varve_value *box = varve_set_kind(document, "physics.bodies[]", VARVE_OBJECT);
        varve_set_text(box, "id", id);
        varve_set_vector(box, "size", 1, 1, 1);
        varve_set_vector(box, "position", 1.3 * (i % 10) + 0.4 * layer, 4 + 1.5 * layer,
                         1.3 * row + 0.3 * layer);
        varve_set_vector(box, "rotation", varve_random_between(1, (uint64_t)i, -10, 10), 0,
                         varve_random_between(2, (uint64_t)i, -10, 10));
    }
    return document;
}

typedef struct cost {
    double frames[FRAMES]; /* in ms */
    double worst, total, loose;
} cost;

static double timed_step(varve_run *run) {
    clock_t start = clock();
    must(varve_run_step(run, &error));
    return 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC;
}

static varve_run *start(const varve_value *document, varve_scenario **scenario, int frames) {
    varve_run *run;
    must(varve_scenario_create(document, NULL, scenario, &error));
    must(varve_run_create(*scenario, &(varve_options){sizeof(varve_options), .threads = 1}, -1,
                          &run, &error));
    for (int i = 0; i < frames; i++) {
        must(varve_run_step(run, &error));
    }
    return run;
}

/* In microseconds a frame. The world is stepped without its script, so the wall stays. */
static double standing_cost(const varve_value *document) {
    varve_scenario *scenario;
    varve_run *run = start(document, &scenario, RELEASE - 1);
    double least = INFINITY;
    for (int turn = 0; turn < QUIET_TURNS; turn++) {
        clock_t begun = clock();
        for (int i = 0; i < QUIET_FRAMES; i++) {
            must(varve_world_step(varve_run_world(run), &error));
        }
        least = varve_min(least, 1e6 * (double)(clock() - begun) / CLOCKS_PER_SEC / QUIET_FRAMES);
    }
    varve_run_destroy(run);
    varve_scenario_destroy(scenario);
    return least;
}

static void take_turn(const varve_value *document, int turn, cost *c) {
    bool is_rock = varve_value_find(document, "rocks") != NULL;
    varve_scenario *scenario;
    varve_run *run = start(document, &scenario, is_rock ? RELEASE : 1);
    c->worst = c->total = 0;
    for (int i = 0; i < FRAMES; i++) {
        double time = timed_step(run);
        c->frames[i] = turn == 0 ? time : varve_min(c->frames[i], time);
        c->worst = varve_max(c->worst, c->frames[i]);
        c->total += c->frames[i];
    }
    if (is_rock) {
        size_t index;
        must(varve_world_find(varve_run_world(run), VARVE_ALL_METRICS, "slab.loose", &index,
                              &error));
        c->loose = varve_world_value(varve_run_world(run), VARVE_ALL_METRICS, index);
    }
    varve_run_destroy(run);
    varve_scenario_destroy(scenario);
}

int main(int argc, char **argv) {
    static cost costs[3];
    int count = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 400;
    int factor = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 10;
    varve_value *documents[3] = {boxes(count), rock(count), rock(factor * count)};
    for (int turn = 0; turn < TURNS; turn++) {
        for (int i = 0; i < 3; i++) {
            take_turn(documents[i], turn, &costs[i]);
        }
    }
    varve_value *bare = ground();
    double standing[3] = {standing_cost(bare), standing_cost(documents[1]),
                          standing_cost(documents[2])};
    double idle = varve_max(standing[1], standing[2]) - standing[0];
    varve_value_destroy(bare);
    printf("%-8s %6s %6s %12s %12s\n", "", "count", "loose", "worst ms", "total ms");
    for (int i = 0; i < 3; i++) {
        printf("%-8s %6d %6.0f %12.2f %12.1f\n", i ? "shards" : "boxes",
               i == 2 ? factor * count : count, costs[i].loose, costs[i].worst, costs[i].total);
        varve_value_destroy(documents[i]);
    }
    double worst = costs[1].worst / costs[0].worst, growth = costs[2].total / costs[1].total;
    printf("worst frame, shards over boxes: %.2f (at most 3)\n", worst);
    printf("total time, %d times the shards: %.1f (at most %.1f)\n", factor, growth, 1.2 * factor);
    printf("a frame with no rock, and with each one standing, in us: %.2f, %.2f, %.2f (at most "
           "%.0f more)\n",
           standing[0], standing[1], standing[2], IDLE_COST);
    return idle > IDLE_COST || worst > 3 || growth > 1.2 * factor || costs[1].loose < count / 2.0 ||
           costs[2].loose < factor * count / 2.0;
}
