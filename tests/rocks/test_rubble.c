/* Rubble, debris and blasts; hulls; and formations that come and go. */
#include "model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RIGID                                                                                      \
    "'physics': {'solver': 'rigid', 'solids': [{'id': 'floor', 'size': [400, 1, 400], "            \
    "'position': [0, -0.5, 0]}"

typedef struct survey {
    const char *array;
    uint64_t since;
    size_t triangles, changed;
    varve_bounds bounds;
    const varve_convex *solids; /* to measure how far the triangles are in them */
    size_t solid_count;
    double depth;
} survey;

static bool survey_view(void *user, const varve_view *view) {
    survey *s = user;
    if (strcmp(view->array->name, s->array) != 0 || strcmp(view->subsystem, "rocks") != 0) {
        return true;
    }
    size_t low[VARVE_MAX_RANK], high[VARVE_MAX_RANK];
    s->triangles += view->shape[0];
    s->changed += varve_view_changed(view, s->since, low, high) ? high[0] - low[0] : 0;
    varve_vec3 *points = calloc(3 * view->shape[0] + 1, sizeof *points);
    assert_true(varve_view_read(view, NULL, NULL, points));
    for (size_t i = 0; i < 3 * view->shape[0]; i++) {
        varve_vec3 point = varve_view_place(view, points[i]);
        s->bounds = varve_bounds_union(s->bounds, (varve_bounds){point, point});
        points[i] = point;
    }
    for (size_t i = 0; i < view->shape[0] * s->solid_count; i++) {
        varve_convex triangle = {.kind = VARVE_TRIANGLE};
        memcpy(triangle.corners, &points[3 * (i / s->solid_count)], sizeof triangle.corners);
        s->depth = varve_max(s->depth,
                             -varve_convex_gap(&triangle, &s->solids[i % s->solid_count]).distance);
    }
    free(points);
    return true;
}

static survey look(const varve_run *run, survey s) {
    s.array = s.array ? s.array : "mesh";
    s.bounds = (varve_bounds){{1e9, 1e9, 1e9}, {-1e9, -1e9, -1e9}};
    varve_world_views(varve_run_world(run), survey_view, &s);
    return s;
}

static uint64_t stamp_of(const varve_run *run) {
    return varve_world_context(varve_run_world(run))->stamp;
}

/* The keys of a rock about 3 m across, whose middle is 4.5 m up. Valid until the next call. */
static const char *rock_of(int seed) {
    static const struct {
        const char *mesh, *keys;
    } rocks[] = {
        {NULL, "'shape': 'boulder', 'size': [3, 2, 3], 'position': [0, 4.5, 0]"},
        {NULL, "'size': [3, 1, 2], 'rotation': [20, 30, 40], 'position': [0, 4.5, 0]"},
        {"scenarios/bench/ring.obj",
         "'scale': 1.2, 'rotation': [15, 0, 0], 'position': [0, 4.5, 0]"},
        {"tests/cases/rocks/u.obj", "'rotation': [10, 0, 0], 'position': [-1.5, 3, -0.7]"},
    };
    static char keys[1024];
    size_t i = (size_t)seed % VARVE_COUNT(rocks);
    if (rocks[i].mesh == NULL) {
        return rocks[i].keys;
    }
    snprintf(keys, sizeof keys, "'mesh': '%s', %s", test_source(rocks[i].mesh), rocks[i].keys);
    return keys;
}

/* A rock in the air, over an actor and beside a wall, which is blasted as it comes down. */
static varve_run *collapse(int seed) {
    return test_run(NULL,
                    "{'frames': 2000, 'seed': %d, " RIGID
                    ", {'id': 'wall', 'size': [1, 9, 40], 'position': [2.7, 4.5, 0]}],"
                    "'actors': [{'id': 'miner', 'position': [-1.6, 0.9, 0]}]},"
                    "'rocks': {'formations': [{'id': 'rock', %s, "
                    "'shards': 24, 'pieces': [2, 4], 'rubble': true,"
                    "'anchor': 'contact', 'debris': 0.5, 'spawns': ['ore']}], 'resources': [{'id': "
                    "'ore', 'size': [0.3, 0.3, 0.3], 'falls': true}]},"
                    "'script': [{'frame': 20, 'do': 'rocks.blast', 'position': [0.9, 4, 0], "
                    "'radius': 1, 'damage': 300, 'speed': 3},"
                    "{'frame': 90, 'every': 10, 'until': 120, 'do': 'rocks.hit', 'origin': [0.3, "
                    "0.2, 9], 'direction': [0, 0, -1], 'damage': 60}]}",
                    seed, rock_of(seed));
}

static void every_heap_adds_up_keeps_out_of_solids_and_falls_asleep(void **state) {
    (void)state;
    for (int seed = 0; seed < test_rounds(8); seed++) {
        varve_run *run = collapse(seed);
        double whole = test_metric(run, "rock.volume");
        int frame = 1;
        for (size_t moving = 1; frame < 200 || moving > 0; frame++) {
            assert_true(frame < 1500);
            uint64_t before = stamp_of(run);
            test_run_to(run, frame);
            assert_near(test_metric(run, "rock.volume") + test_metric(run, "rock.loose_volume") +
                            test_metric(run, "rock.burst_volume"),
                        whole, 1e-9 * whole);
            assert_ok(varve_world_check(varve_run_world(run), &test_error));
            moving = frame % 10 ? moving : look(run, (survey){.since = before}).changed;
        }
        assert_true(test_metric(run, "rock.loose") >= 8 &&
                    test_metric(run, "rock.burst_volume") > 0);
        varve_vec3 miner = {test_metric(run, "miner.x"), test_metric(run, "miner.y"),
                            test_metric(run, "miner.z")};
        varve_convex solids[] = {
            varve_convex_box((varve_bounds){{2.2, 0, -20}, {3.2, 9, 20}}),
            varve_convex_of(&(varve_shape){
                .kind = VARVE_CAPSULE, .radius = 0.3, .height = 1.8, .position = miner})};
        survey heap = look(run, (survey){.solids = solids, .solid_count = VARVE_COUNT(solids)});
        assert_near(heap.depth, 0, 0.02);
        assert_near(heap.bounds.low.y, 0, 0.02);
        assert_near(test_metric(run, "rock.debris"), 0, 0);
        test_end(run);
    }
}

/* Nothing has weight, and a slow landing breaks the links. The hulls of concave shards overlap. */
static void shards_that_start_in_touch_do_not_fly_apart(void **state) {
    (void)state;
    for (int seed = 0; seed < test_rounds(8); seed++) {
        varve_run *run = test_run(
            NULL,
            "{'frames': 999, 'seed': %d, 'gravity': [0, 0, 0], " RIGID
            "]}, 'rocks': {'formations': "
            "[{'id': 'rock', %s, 'shards': 24, 'pieces': [0, 0], 'rubble': true, 'anchor': "
            "'contact', "
            "'breaking_speed': 0.2}]}, 'script': [{'frame': 2, 'do': 'rocks.blast', 'position': "
            "[0, 100, 0], 'radius': 1000, 'damage': 0, 'speed': 2}]}",
            seed, rock_of(seed));
        test_run_to(run, 2);
        double energy = test_metric(run, "physics.energy");
        for (int frame = 3; frame <= 180; frame++) {
            test_run_to(run, frame);
            assert_true(test_metric(run, "physics.energy") <= 1.001 * energy);
        }
        assert_true(test_counter(run, "rocks.groups") >= 20);
        test_end(run);
    }
}

static void a_collapse_resumes_from_any_frame(void **state) {
    (void)state;
    varve_memory *memory = varve_memory_create(NULL);
    for (int seed = 0; seed < test_rounds(3); seed++) {
        varve_run *run = collapse(seed), *other = collapse(seed);
        for (int frame = 22; frame < 85; frame += 15) {
            void *bytes;
            size_t size;
            test_run_to(run, frame);
            assert_ok(
                varve_world_snapshot(varve_run_world(run), memory, &bytes, &size, &test_error));
            assert_ok(varve_world_restore(varve_run_world(other), bytes, size, &test_error));
            for (int i = 0; i < 7; i++) {
                assert_int_equal(test_hash(other), test_hash(run));
                test_run_to(run, frame + i + 1);
                assert_ok(varve_world_step(varve_run_world(other), &test_error));
            }
        }
        test_end(run);
        test_end(other);
    }
    varve_memory_destroy(memory);
}

static void a_soft_landing_keeps_a_group_whole_and_a_hard_one_parts_it(void **state) {
    (void)state;
    for (int hard = 0; hard < 2; hard++) {
        varve_run *run = test_run(
            NULL,
            "{'frames': 200, " RIGID
            "]}, 'rocks': {'formations': [{'id': 'rock', 'size': [2, 1, 2], 'position': [0, %g, 0],"
            "'shards': 12, 'pieces': [0, 0], 'rubble': true, 'anchor': 'contact'}]}}",
            hard ? 6 : 0.7);
        test_run_to(run, 200);
        size_t count, broken = 0;
        uint8_t *links = read_array(run, "link_broken", &count);
        for (size_t i = 0; i < count; i++) {
            broken += links[i];
        }
        assert_true(hard ? broken > count / 2 : broken == 0);
        assert_near(test_metric(run, "rock.loose"), 12, 0);
        free(links);
        test_end(run);
    }
}

static void an_overhang_of_random_shards_does_not_hang_on_once_it_has_broken(void **state) {
    (void)state;
    for (int seed = 0; seed < test_rounds(3); seed++) {
        varve_run *run = test_run(NULL,
                                  "{'frames': 200, 'seed': %d, " RIGID
                                  ", {'id': 'wall', 'size': [1, 4, 2], 'position': [-3, 2, 0]}]},"
                                  "'rocks': {'formations': [{'id': 'rock', 'size': [6, 2, 2], "
                                  "'position': [0, 5, 0], 'shards': 60, 'pieces': [0, 0],"
                                  "'rubble': true, 'anchor': 'contact', 'strength': 3e5}]}}",
                                  seed);
        test_run_to(run, 180);
        assert_true(look(run, (survey){0}).bounds.low.y < 0.05);
        test_end(run);
    }
}

static void debris_and_falling_resources_keep_to_their_caps(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, "{'frames': 200, " RIGID "]}, 'rocks': {'max_debris': 7, 'max_falling': 2, "
                       "'formations': [{'id': 'rock', 'size': [1, 1, 1],"
                       "'position': [0, 3, 0], 'shards': 1, 'debris': 2, 'spawns': ['ore']}], "
                       "'resources': [{'id': 'ore', 'size': [0.3, 0.3, 0.3], 'falls': true}]}}");
    test_command(run, "rocks.hit", "{'origin': [0, 3, 5], 'direction': [0, 0, -1], 'damage': 100}");
    test_run_to(run, 120);
    assert_near(test_metric(run, "rock.debris"), 7, 0);
    assert_near(look(run, (survey){.array = "debris_mesh"}).bounds.low.y, 0, 0.02);
    double revealed = test_metric(run, "rocks.resources");
    test_command(run, "rocks.collect", "{'position': [0, -1000, 0], 'radius': 1001}");
    test_run_to(run, 121);
    assert_near(test_metric(run, "rock.debris"), 0, 0);
    assert_near(test_metric(run, "rocks.resources"), revealed - 2, 0);
    test_end(run);
}

static void debris_does_not_throw_the_resources_that_it_starts_around(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, "{'frames': 99, 'gravity': [0, 0, 0], " RIGID "]}, 'rocks': {"
                       "'formations': [{'id': 'rock', 'size': [1, 1, 1], 'position': [0, 3, 0], "
                       "'shards': 1, 'debris': 2, 'spawns': ['ore'], 'spawn_spacing': 2}], "
                       "'resources': [{'id': 'ore', 'size': [0.3, 0.3, 0.3], 'falls': true}]}}");
    test_command(run, "rocks.hit", "{'origin': [0, 3, 5], 'direction': [0, 0, -1], 'damage': 100}");
    test_run_to(run, 60);
    assert_true(test_metric(run, "rock.debris") > 0);
    test_command(run, "rocks.collect", "{'position': [0, 3, 0], 'radius': 0.001}");
    test_run_to(run, 61);
    assert_int_equal(test_event_total(run, "rocks.collected"), 1);
    test_end(run);
}

static void a_blast_damages_by_distance_and_throws_what_it_frees(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL,
        "{'frames': 9, 'gravity': [0, 0, 0], " RIGID
        "]}, 'rocks': {'formations': [{'id': 'rock', 'size': [1, 3, 1], 'position': [0, 1.5, 0],"
        "'pattern': 'square', 'grid': [1, 3, 1], 'pieces': [0, 0], 'rubble': true}]}}");
    test_command(run, "rocks.blast",
                 "{'position': [0, 1.5, 0], 'radius': 2, 'damage': 120, 'speed': 5}");
    test_run_to(run, 6);
    size_t count;
    double *damage = read_array(run, "shard_damage", &count);
    assert_memory_equal(damage, ((double[]){60, 120, 60}), 3 * sizeof *damage);
    assert_near(look(run, (survey){0}).bounds.high.y, 3 + 5 / 1.25 * 0.1, 1e-3);
    free(damage);
    test_end(run);
}

/* An L is two boxes, and one hull of it holds a sixth more. */
static void a_concave_shard_gets_hulls_that_fit_it(void **state) {
    (void)state;
    model *m = model_new();
    model_box(m, varve_v3(0, 0, 0), varve_v3(2, 1, 1), ALL_SIDES);
    model_box(m, varve_v3(0, 1, 0), varve_v3(1, 2, 1), ALL_SIDES);
    model_move(m, 0, varve_v3(10, 20, 30), varve_v3(0, 0, 0));
    for (int most = 1; most <= 6; most += 5) {
        varve_run *run;
        assert_ok(model_try(m, 0, &run, "'shards': 1, 'pieces': [0, 0], 'hulls': %d", most));
        size_t count;
        double *volumes = read_array(run, "hull_volume", &count);
        assert_int_equal(count, most == 1 ? 1 : 2);
        assert_near(volumes[0] + volumes[1], most == 1 ? 3.5 : 3, 1e-3);
        free(volumes);
        test_end(run);
    }
}

/* A whole mesh changes its length when a shard first shows its pieces, so only later blows count.
 */
static void cracking_one_shard_marks_only_its_triangles(void **state) {
    (void)state;
    for (int parts = 0; parts < 2; parts++) {
        varve_run *run =
            test_run(NULL,
                     "{'frames': 9, 'rocks': {'formations': [{'id': 'rock', 'size': [9, 9, 9], "
                     "'shards': 420, 'pieces': [2, 3], 'mesh_parts': %s}]}}",
                     parts ? "true" : "false");
        for (int blow = 0; blow < 2; blow++) {
            uint64_t before = stamp_of(run);
            test_command(run, "rocks.hit",
                         "{'origin': [0, 0, 9], 'direction': [0, 0, -1], 'damage': 10}");
            test_run_to(run, 2 * blow + 2);
            survey s = look(run, (survey){.since = before});
            assert_true(parts || blow ? s.changed >= 8 && s.changed <= s.triangles / 100
                                      : s.changed == s.triangles);
        }
        test_end(run);
    }
}

static void the_changed_rows_of_a_whole_mesh_hold_every_change(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 999, 'rocks': {'formations': [{'id': 'rock', "
                                    "'size': [2, 6, 1], 'shards': 20, 'pieces': [2, 3]}]}}");
    size_t rows, now, low[VARVE_MAX_RANK], high[VARVE_MAX_RANK];
    facet *copy = read_array(run, "mesh", &rows);
    for (int frame = 1; frame <= 150; frame++) {
        uint64_t before = stamp_of(run);
        test_command(run, "rocks.hit",
                     "{'origin': [%g, %g, 9], 'direction': [0, 0, -1], 'damage': 30}",
                     varve_random_between(1, (uint64_t)frame, -1, 1),
                     varve_random_between(2, (uint64_t)frame, -2, 2));
        test_run_to(run, frame);
        varve_view view = test_view(run, "rock", "mesh");
        facet *mesh = read_array(run, "mesh", &now);
        if (!varve_view_changed(&view, before, low, high)) {
            low[0] = high[0] = 0;
        }
        assert_true(now == rows || (low[0] == 0 && high[0] == now));
        for (size_t i = 0; i < now; i++) {
            if (i < low[0] || i >= high[0]) {
                assert_memory_equal(&mesh[i], &copy[i], sizeof *mesh);
            }
        }
        free(copy);
        copy = mesh;
        rows = now;
    }
    assert_true(test_event_total(run, "rocks.detached") > 0);
    free(copy);
    test_end(run);
}

/* Each rock is one cube, which comes loose where it lies. */
static void rubble_costs_only_where_it_moves_or_is_struck(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 999, " RIGID "]}, 'rocks': {}}");
    for (int i = 0; i < 30; i++) {
        test_command(run, "rocks.add",
                     "{'id': 'r%d', 'size': [1, 1, 1], 'position': [%d, 0.52, 0], 'shards': 1, "
                     "'pieces': [0, 0], 'rubble': true, 'anchor': 'contact'}",
                     i, 3 * i);
    }
    test_run_to(run, 5);
    assert_near(test_counter(run, "rocks.groups"), 30, 0);
    test_run_to(run, 60);
    assert_near(test_counter(run, "rocks.groups") + test_counter(run, "rocks.busy"), 0, 0);
    test_command(run, "rocks.hit",
                 "{'origin': [30, 0.5, 5], 'direction': [0, 0, -1], 'damage': 100}");
    test_run_to(run, 61);
    assert_near(test_metric(run, "r10.loose"), 0, 0);
    assert_near(test_counter(run, "rocks.groups"), 1, 0);
    test_command(run, "rocks.blast", "{'position': [60, 0.5, 0], 'radius': 1, 'damage': 200}");
    test_run_to(run, 62);
    assert_near(test_metric(run, "r20.loose"), 0, 0);
    assert_near(test_counter(run, "rocks.groups"), 1, 0);
    test_end(run);
}

static double depth_at(varve_run *run, double x) {
    varve_hit hit;
    varve_cast(varve_world_context(varve_run_world(run)), VARVE_BLOCKS_MOTION,
               &(varve_ray){{x, 10, 0}, {0, -10, 0}}, &hit, 1);
    return hit.t;
}

static void formations_come_and_go_and_a_restore_undoes_it(void **state) {
    (void)state;
    varve_memory *memory = varve_memory_create(NULL);
    varve_run *run = test_run(
        NULL, "{'frames': 99, 'rocks': {'formations': [{'id': 'old', 'size': [2, 2, 2]}]}}");
    varve_world *world = varve_run_world(run);
    void *bytes[2];
    size_t sizes[2];
    uint64_t hashes[2];
    for (int i = 0; i < 2; i++) {
        if (i == 1) {
            test_command(run, "rocks.add",
                         "{'id': 'new', 'size': [4, 4, 4], 'position': [9, 0, 0], 'shards': 3}");
            test_command(run, "rocks.remove", "{'id': 'old', 'forget': true}");
        }
        test_run_to(run, i + 1);
        hashes[i] = test_hash(run);
        assert_ok(varve_world_snapshot(world, memory, &bytes[i], &sizes[i], &test_error));
    }
    assert_near(test_metric(run, "new.volume"), 64, 1e-9);
    for (int i = 0; i < 4; i++) {
        assert_ok(varve_world_restore(world, bytes[i % 2], sizes[i % 2], &test_error));
        assert_int_equal(test_hash(run), hashes[i % 2]);
        assert_near(depth_at(run, 0), i % 2 ? VARVE_MISS : 0.9, 1e-12);
        assert_near(depth_at(run, 9), i % 2 ? 0.8 : VARVE_MISS, 1e-12);
    }
    test_end(run);
    varve_memory_destroy(memory);
}

/* The third rock feels far around itself. Once it is undone, the first must not. */
static void a_formation_that_a_restore_undid_leaves_no_trace(void **state) {
    (void)state;
    varve_memory *memory = varve_memory_create(NULL);
    varve_run *run = test_run(
        NULL,
        "{'frames': 99, " RIGID "]}, 'rocks': {'formations': ["
        "{'id': 'a', 'size': [1, 1, 1], 'position': [0, 0.5, 0], 'shards': 1, 'anchor': 'contact'},"
        "{'id': 'b', 'size': [1, 1, 1], 'position': [5, 0.5, 0], 'shards': 1}]}}");
    varve_world *world = varve_run_world(run);
    void *bytes;
    size_t size;
    test_run_to(run, 1);
    assert_ok(varve_world_snapshot(world, memory, &bytes, &size, &test_error));
    double felt[2];
    for (int i = 0; i < 2; i++) {
        test_command(run, "rocks.remove", "{'id': 'b'}");
        assert_ok(varve_world_step(world, &test_error));
        felt[i] = test_counter(run, "rocks.felt");
        test_command(run, "rocks.add",
                     "{'id': 'c', 'size': [1, 1, 1], 'position': [50, 0.5, 0], 'shards': 1, "
                     "'anchor': 'contact', 'anchor_depth': 9}");
        assert_ok(varve_world_step(world, &test_error));
        assert_ok(varve_world_restore(world, bytes, size, &test_error));
    }
    assert_near(felt[1], felt[0], 0);
    test_end(run);
    varve_memory_destroy(memory);
}

/* More of them lie along the ray than one search of the tree gives. */
static void a_ray_meets_the_nearest_of_many_formations(void **state) {
    (void)state;
    varve_run *run = test_run(NULL, "{'frames': 9, 'rocks': {}}");
    for (int i = 0; i < 70; i++) {
        test_command(run, "rocks.add",
                     "{'id': 'r%d', 'size': [1, 0.1, 1], 'position': [0, %g, 0], 'shards': 1, "
                     "'pieces': [0, 0]}",
                     i, 0.1 * i + 0.05);
    }
    test_run_to(run, 1);
    assert_near(depth_at(run, 0), 0.3, 1e-9);
    test_end(run);
}

/* Each allocation in turn fails, in set-up or in the run. */
static void a_lack_of_memory_is_reported_and_leaks_nothing(void **state) {
    (void)state;
    varve_status status = VARVE_NO_MEMORY;
    for (size_t fail_at = 1; status != VARVE_OK; fail_at += 1 + fail_at / 150) {
        test_allocator counting;
        test_allocator_init(&counting);
        counting.fail_at = fail_at;
        varve_options options = {sizeof options, .threads = 1, .allocator = &counting.allocator};
        status = test_try(
            &options,
            "{'frames': 0, " RIGID "]}, 'rocks': {'resources': [{'id': 'ore', 'size': [0.2, 0.2, "
            "0.2], 'falls': true}]}, 'script': ["
            "{'frame': 0, 'do': 'rocks.add', 'id': 'rock', 'size': [1, 3, 1], 'rotation': [0, 30, "
            "0], 'position': [0, 1.5, 0], 'sites': [[0, -1, 0], [0.1, 0, 0], [0, 1, 0]],"
            "'pieces': [2, 2], 'rubble': true, 'strength': 1e6, 'debris': 1, 'anchor': 'contact', "
            "'spawns': ['ore'], 'spawn_spacing': 2},"
            "{'frame': 0, 'do': 'rocks.blast', 'position': [0, 0.5, 0], 'radius': 0.7, 'damage': "
            "1000},"
            "{'frame': 0, 'do': 'rocks.remove', 'id': 'rock'}]}");
        assert_int_equal(status, counting.allocations < fail_at ? VARVE_OK : VARVE_NO_MEMORY);
        assert_int_equal(counting.live_bytes, 0);
    }
}

static void keys_that_need_bodies_name_the_key_to_add(void **state) {
    (void)state;
    static const char *const keys[] = {
        "'formations': [{'id': 'a', 'size': [1, 1, 1], 'rubble': true}]",
        "'formations': [{'id': 'a', 'size': [1, 1, 1], 'debris': 1}]",
        "'resources': [{'id': 'a', 'size': [1, 1, 1], 'falls': true}]"};
    for (size_t i = 0; i < VARVE_COUNT(keys); i++) {
        assert_refused(test_try(NULL, "{'frames': 1, 'rocks': {%s}}", keys[i]),
                       "\"solver\": \"rigid\"");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_heap_adds_up_keeps_out_of_solids_and_falls_asleep),
        cmocka_unit_test(shards_that_start_in_touch_do_not_fly_apart),
        cmocka_unit_test(a_collapse_resumes_from_any_frame),
        cmocka_unit_test(a_soft_landing_keeps_a_group_whole_and_a_hard_one_parts_it),
        cmocka_unit_test(an_overhang_of_random_shards_does_not_hang_on_once_it_has_broken),
        cmocka_unit_test(debris_and_falling_resources_keep_to_their_caps),
        cmocka_unit_test(debris_does_not_throw_the_resources_that_it_starts_around),
        cmocka_unit_test(a_blast_damages_by_distance_and_throws_what_it_frees),
        cmocka_unit_test(a_concave_shard_gets_hulls_that_fit_it),
        cmocka_unit_test(cracking_one_shard_marks_only_its_triangles),
        cmocka_unit_test(the_changed_rows_of_a_whole_mesh_hold_every_change),
        cmocka_unit_test(rubble_costs_only_where_it_moves_or_is_struck),
        cmocka_unit_test(formations_come_and_go_and_a_restore_undoes_it),
        cmocka_unit_test(a_formation_that_a_restore_undid_leaves_no_trace),
        cmocka_unit_test(a_ray_meets_the_nearest_of_many_formations),
        cmocka_unit_test(a_lack_of_memory_is_reported_and_leaks_nothing),
        cmocka_unit_test(keys_that_need_bodies_name_the_key_to_add),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
