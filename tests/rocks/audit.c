/* Checks a cut rock from its published arrays, by brute force. */
#include "model.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct lump {
    const facet *facets;
    size_t count;
    varve_bounds box;
    double volume;
    bool blemished;
} lump;

typedef struct lumps {
    lump *items;
    size_t count;
    facet *facets;
    bool blemished;
} lumps;

static int compare_keys(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Every edge is run as often one way as the other. More than once is a blemish. */
static void assert_closed(lump *l, const uint32_t *corners) {
    size_t count = 3 * l->count;
    uint64_t *keys = malloc(count * sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        uint64_t from = corners[i];
        uint64_t to = corners[i % 3 == 2 ? i - 2 : i + 1];
        keys[i] = from < to ? from << 33 | to << 1 : to << 33 | from << 1 | 1;
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t backward = 0;
        for (; end < count && keys[end] >> 1 == keys[first] >> 1; end++) {
            backward += keys[end] & 1;
        }
        assert_int_equal(2 * backward, end - first);
        l->blemished |= backward > 1;
    }
    free(keys);
}

static varve_vec3 normal_of(const facet *f) {
    return varve_cross(varve_sub(f->p[1], f->p[0]), varve_sub(f->p[2], f->p[0]));
}

static void measure(lump *l) {
    varve_vec3 apex = l->facets[0].p[0];
    l->box = (varve_bounds){apex, apex};
    for (const facet *f = l->facets; f < l->facets + l->count; f++) {
        l->volume += varve_dot(normal_of(f), varve_sub(f->p[0], apex)) / 6;
        for (int k = 0; k < 3; k++) {
            l->box = varve_bounds_union(l->box, (varve_bounds){f->p[k], f->p[k]});
        }
    }
}

/* A cap that covers a hole, or folds over, still closes the mesh and adds up. But then there is no
 * stone just behind one of its triangles, or there is some just in front. */
static void find_folds(lump *l, size_t samples) {
    for (size_t i = 0; i < l->count; i += 1 + l->count / samples) {
        const facet *f = &l->facets[i];
        varve_vec3 normal = normal_of(f);
        double size = varve_length(varve_sub(l->box.high, l->box.low));
        if (varve_length(normal) > 1e-4 * size * size && l->volume > 1e-5 * size * size) {
            varve_vec3 middle = varve_lerp(varve_lerp(f->p[0], f->p[1], 0.47), f->p[2], 0.31);
            varve_vec3 behind = varve_advance(middle, varve_normalize(normal), -1e-9 * size);
            varve_vec3 before = varve_advance(middle, varve_normalize(normal), 1e-9 * size);
            l->blemished |= !(fabs(winding_at(l->facets, l->count, behind) - 1) < 0.01);
            l->blemished |= !(fabs(winding_at(l->facets, l->count, before)) < 0.01);
        }
    }
}

static void *read_of(const varve_run *run, const char *kind, const char *name, size_t *rows) {
    char array[64];
    snprintf(array, sizeof array, "%s_%s", kind, name);
    return read_array(run, array, rows);
}

static lumps read_lumps(const varve_run *run, const char *kind, size_t samples) {
    size_t count;
    lumps all = {0};
    varve_vec3 origin = test_view(run, "rock", "shard_vertices").origin;
    double *volumes = read_of(run, kind, "volume", &all.count);
    varve_vec3 *vertices = read_of(run, kind, "vertices", &count);
    uint32_t *corners = read_of(run, kind, "triangles", &count);
    uint32_t *owners = read_of(run, kind, "triangle_owner", &count);
    all.items = calloc(all.count + 1, sizeof *all.items);
    all.facets = calloc(count + 1, sizeof *all.facets);
    for (size_t i = 0; i < 3 * count; i++) {
        all.facets[i / 3].p[i % 3] = varve_add(origin, vertices[corners[i]]);
        all.items[owners[i / 3]].count += i % 3 == 0;
    }
    for (size_t i = 0, first = 0; i < all.count; first += all.items[i++].count) {
        lump *l = &all.items[i];
        l->facets = all.facets + first;
        assert_true(l->count >= 4);
        assert_closed(l, corners + 3 * first);
        measure(l);
        assert_true(volumes[i] > 0);
        assert_near(l->volume, volumes[i], 1e-12 + 1e-9 * volumes[i]);
        find_folds(l, samples);
        all.blemished |= l->blemished;
    }
    free(volumes);
    free(vertices);
    free(corners);
    free(owners);
    return all;
}

static bool holds(const lump *l, varve_vec3 point) {
    return varve_bounds_touch(l->box, (varve_bounds){point, point}) &&
           winding_at(l->facets, l->count, point) > 0.5;
}

static void assert_same_space(const lumps *shards, const model *m) {
    lump whole = {m->facets, m->count, .volume = 0};
    measure(&whole);
    for (uint64_t i = 0; i < 40; i++) {
        varve_vec3 point = {varve_random_between(i, 0, whole.box.low.x, whole.box.high.x),
                            varve_random_between(i, 1, whole.box.low.y, whole.box.high.y),
                            varve_random_between(i, 2, whole.box.low.z, whole.box.high.z)};
        int holders = 0;
        for (size_t k = 0; k < shards->count; k++) {
            holders += holds(&shards->items[k], point);
        }
        assert_int_equal(holders, holds(&whole, point));
    }
}

/* By separating axes. */
static bool enters(const facet *f, varve_bounds box) {
    varve_vec3 middle = varve_lerp(box.low, box.high, 0.5);
    varve_vec3 half = varve_sub(box.high, middle);
    for (int i = 0; i < 13; i++) {
        varve_vec3 axis = {i % 3 == 0, i % 3 == 1, i % 3 == 2};
        if (i >= 3) {
            int edge = i / 3 % 3;
            axis = i == 12 ? normal_of(f)
                           : varve_cross(axis, varve_sub(f->p[(edge + 1) % 3], f->p[edge]));
        }
        double reach = fabs(axis.x) * half.x + fabs(axis.y) * half.y + fabs(axis.z) * half.z;
        int beyond = 0;
        for (int k = 0; k < 3; k++) {
            double height = varve_dot(axis, varve_sub(f->p[k], middle));
            beyond += (height > reach) - (height < -reach);
        }
        if (abs(beyond) == 3) {
            return false;
        }
    }
    return true;
}

static void assert_spawns_fit(const varve_run *run, const lumps *shards) {
    size_t count;
    varve_bounds *boxes = read_array(run, "spawn_box", &count);
    uint32_t *owners = read_array(run, "spawn_shard", &count);
    for (size_t i = 0; i < count; i++) {
        const lump *shard = &shards->items[owners[i]];
        varve_bounds box = varve_bounds_grow(boxes[i], -1e-9);
        assert_true(holds(shard, varve_lerp(box.low, box.high, 0.5)));
        for (size_t k = 0; k < shard->count; k++) {
            assert_false(enters(&shard->facets[k], box));
        }
        for (size_t k = i; k-- > 0 && owners[k] == owners[i];) {
            assert_false(varve_bounds_touch(box, boxes[k]));
        }
    }
    free(boxes);
    free(owners);
}

bool audit_blemished(const varve_run *run, const model *m) {
    assert_ok(varve_world_check(varve_run_world(run), &test_error));
    lumps shards = read_lumps(run, "shard", 12);
    lumps pieces = read_lumps(run, "piece", 2);
    size_t count;
    uint32_t *owners = read_array(run, "piece_shard", &count);
    double total = 0;
    for (size_t i = 0, piece = 0; i < shards.count; i++) {
        double volume = 0;
        for (; piece < count && owners[piece] == i; piece++) {
            volume += pieces.items[piece].volume;
        }
        assert_true(count == 0 || fabs(volume - shards.items[i].volume) < 1e-9 * (1 + volume));
        total += shards.items[i].volume;
    }
    assert_near(test_metric(run, "rock.volume"), total, 1e-9 * total);
    if (m) {
        assert_same_space(&shards, m);
    }
    assert_spawns_fit(run, &shards);
    free(owners);
    free(shards.items);
    free(shards.facets);
    free(pieces.items);
    free(pieces.facets);
    return shards.blemished || pieces.blemished;
}

void audit(const varve_run *run, const model *m) {
    assert_false(audit_blemished(run, m));
}
