/* Query volumes: shapes that count the centres of the filled voxels in them, over all chunks. The
 * octree gives the first count, and the voxels that fill or empty keep it up to date. */
#include "platform/bits.h"
#include "sediment/derived/derived.h"
#include "sediment/search.h"

#include <assert.h>

/* In metres. A centre on the surface counts, whichever way it is rounded. */
#define ALLOWANCE 1e-9

enum { MAX_QUERIES = 100000 };

static const varve_field query_fields[] = {
    {VARVE_FIELD(sediment_query_def, id), .required = true, .declares = "sediment.query",
     .help = "Its name"},
    VARVE_SHAPE_FIELDS(sediment_query_def, shape),
    {VARVE_FIELD(sediment_query_def, on_ground), VARVE_ON_GROUND},
};

static bool check_query(const void *record, varve_complaint *complaint) {
    return varve_shape_check(&((const sediment_query_def *)record)->shape, complaint);
}

const varve_table sediment_query_table = {VARVE_TABLE(sediment_query_def, query_fields),
                                          .check = check_query};

static const varve_field changed_fields[] = {
    {VARVE_FIELD(varve_sediment_query_changed, position), .unit = "m",
     .help = "The query's centre"},
    {VARVE_FIELD(varve_sediment_query_changed, before), .help = "Its count in the frame before"},
    {VARVE_FIELD(varve_sediment_query_changed, filled), .help = "Its count now"},
};

const varve_table sediment_query_changed_table = {
    VARVE_TABLE(varve_sediment_query_changed, changed_fields)};

static void place(sediment_query *query) {
    query->shape = varve_convex_of(&query->def.shape);
    query->shape.centre.y += query->ground;
    query->shape.radius += ALLOWANCE;
    query->bounds = varve_convex_bounds(&query->shape);
}

static void settle(varve_context *context, sediment_query *query) {
    varve_vec3 at = query->def.shape.position;
    query->ground = query->def.on_ground ? varve_ground(context, at.x, at.z) : 0;
    query->moved = true;
    place(query);
}

varve_status sediment_queries_add(sediment_state *state, const sediment_query_def *def) {
    sediment_outputs *outputs = state->outputs;
    if (outputs->queries.count == MAX_QUERIES) {
        return varve_refuse(state->context, NULL, "there are %d queries already", MAX_QUERIES);
    }
    sediment_query query = {.def = *def};
    settle(state->context, &query);
    return VARVE_PUSH(state->context->memory, &outputs->queries, query)
               ? sediment_index_id(state, def->id, outputs->queries.count - 1)
               : VARVE_NO_MEMORY;
}

varve_status sediment_queries_remove(sediment_state *state, size_t place) {
    sediment_outputs *outputs = state->outputs;
    assert(place < outputs->queries.count);
    sediment_query *query = &outputs->queries.items[place];
    varve_set_metric(state->context, query->def.id, SEDIMENT_METRIC_FILLED, 0);
    *query = outputs->queries.items[--outputs->queries.count];
    return place < outputs->queries.count ? sediment_index_id(state, query->def.id, place)
                                          : VARVE_OK;
}

void sediment_queries_doubt(sediment_state *state, const sediment_chunk *chunk) {
    state->outputs->remade = varve_bounds_union(state->outputs->remade, chunk->bounds);
}

varve_status sediment_apply_add_query(void *state, const varve_call *call) {
    return sediment_queries_add(state, call->args);
}

varve_status sediment_apply_query(void *self, const varve_call *call) {
    sediment_state *state = self;
    size_t at = hash_map_find(&state->places, ((const sediment_query_def *)call->args)->id);
    if (at < state->outputs->queries.count) {
        sediment_query *query = &state->outputs->queries.items[at];
        VARVE_TRY(varve_patch(state->context, &sediment_query_table, &query->def, call));
        settle(state->context, query);
    }
    return VARVE_OK;
}

typedef enum share { NONE, SOME, ALL } share;

/* How many of a box's centres a query holds. In any doubt it is SOME, so that only the test of a
 * single centre ever decides. */
static share share_of(const sediment_query *query, const sediment_chunk *chunk, ibox box) {
    varve_convex centres = sediment_box_shape(chunk, box);
    centres.half = varve_advance(centres.half, chunk->spacing, -0.5);
    double doubt = 1e-7 + 1e-3 * chunk->spacing.x;
    varve_convex middle = {.kind = VARVE_SPHERE, .centre = centres.centre};
    double distance = varve_convex_gap(&middle, &query->shape).distance;
    double reach = varve_length(centres.half) + doubt;
    return distance > reach ? NONE : distance < -reach ? ALL : SOME;
}

static bool holds(const sediment_query *query, const sediment_chunk *chunk, varve_ivec3 at) {
    return varve_convex_contains(&query->shape, sediment_centre(chunk, at));
}

static int64_t count_node(const sediment_query *query, const sediment_chunk *chunk,
                          const sediment_node *node, int level) {
    ibox box = sediment_node_box(node);
    if (node->filled <= 1) {
        return node->filled == 1 && holds(query, chunk, box.low);
    }
    share held = share_of(query, chunk, box);
    if (held != SOME) {
        return held == ALL ? node->filled : 0;
    }
    sediment_node children[8];
    int64_t count = 0;
    for (int i = sediment_octree_children(chunk, node, level, children); i-- > 0;) {
        count += count_node(query, chunk, &children[i], level - 1);
    }
    return count;
}

static int64_t count_afresh(const sediment_state *state, const sediment_query *query) {
    int64_t count = 0;
    sediment_found found;
    sediment_find_chunks(state, query->bounds, UINT32_MAX, &found);
    for (const sediment_chunk *chunk; (chunk = sediment_take_chunk(state, &found));) {
        if (varve_bounds_touch(chunk->bounds, query->bounds)) {
            sediment_node root = sediment_octree_root(chunk);
            count += count_node(query, chunk, &root, chunk->derived->octree.root);
        }
    }
    return count;
}

static int64_t count_flips(const sediment_query *query, const sediment_chunk *chunk,
                           const sediment_touch *touch, ibox box) {
    uint32_t span = (2U << ((box.high.x - 1) & 15)) - (1U << (box.low.x & 15));
    int64_t gained = 0;
    for (int32_t z = box.low.z; z < box.high.z; z++) {
        for (int32_t y = box.low.y; y < box.high.y; y++) {
            for (uint32_t bits = touch->flips[z & 15][y & 15] & span; bits; bits &= bits - 1) {
                varve_ivec3 at = {(box.low.x & ~15) + bits_lowest32(bits), y, z};
                if (holds(query, chunk, at)) {
                    gained += sediment_filled(chunk, at.x, y, z) ? 1 : -1;
                }
            }
        }
    }
    return gained;
}

static int64_t count_gained(const sediment_query *query, const sediment_chunk *chunk) {
    if (chunk->derived->touches.count == 0 || !varve_bounds_touch(chunk->bounds, query->bounds)) {
        return 0;
    }
    ibox reached = sediment_box_near(chunk, query->bounds);
    int64_t gained = 0;
    for (size_t i = 0; i < chunk->derived->touches.count; i++) {
        const sediment_touch *touch = &chunk->derived->touches.items[i];
        ibox box = ibox_intersection(touch->box, reached);
        share held = ibox_empty(box) ? NONE : share_of(query, chunk, touch->box);
        if (held != NONE) {
            gained += held == ALL ? touch->gained : count_flips(query, chunk, touch, box);
        }
    }
    return gained;
}

static int64_t count_now(const sediment_state *state, const sediment_query *query) {
    const sediment_outputs *outputs = state->outputs;
    if (query->moved || varve_bounds_touch(outputs->remade, query->bounds)) {
        return count_afresh(state, query);
    }
    int64_t count = query->filled;
    if (outputs->touched.count > 0) {
        sediment_found found;
        sediment_search_chunks(state, query->bounds, &found);
        for (const sediment_chunk *chunk; (chunk = sediment_take_chunk(state, &found));) {
            count += count_gained(query, chunk);
        }
    }
    return count;
}

void sediment_queries_update(sediment_state *state) {
    for (size_t i = 0; i < state->outputs->queries.count; i++) {
        sediment_query *query = &state->outputs->queries.items[i];
        varve_sediment_query_changed row = {query->shape.centre, query->filled,
                                            count_now(state, query)};
        if (row.filled != row.before) {
            varve_set_metric(state->context, query->def.id, SEDIMENT_METRIC_FILLED,
                             (double)row.filled);
            if (query->counted) {
                varve_emit(state->context, SEDIMENT_EVENT_QUERY_CHANGED, query->def.id, &row);
            }
        }
        query->filled = row.filled;
        query->counted = true;
        query->moved = false;
    }
    state->outputs->remade = bounds_empty();
}

void sediment_queries_catch_up(sediment_state *state) {
    for (size_t i = 0; i < state->outputs->queries.count; i++) {
        sediment_query *query = &state->outputs->queries.items[i];
        if (query->moved) {
            place(query);
        }
        query->filled = count_now(state, query);
        query->counted = true;
        query->moved = false;
    }
    state->outputs->remade = bounds_empty();
}

void sediment_queries_rebuild(sediment_state *state) {
    for (size_t i = 0; i < state->outputs->queries.count; i++) {
        state->outputs->queries.items[i].moved = true;
    }
    sediment_queries_catch_up(state);
}

void sediment_queries_visit(sediment_state *state, varve_visitor *visitor) {
    sediment_outputs *outputs = state->outputs;
    size_t count = outputs->queries.count;
    varve_visit_scope(visitor, 0);
    if (!varve_visit_count(visitor, "queries", &count, MAX_QUERIES)) {
        return;
    }
    if (count != outputs->queries.count &&
        !VARVE_RESIZE(state->context->memory, &outputs->queries, count)) {
        varve_fail(state->context, VARVE_NO_MEMORY, "out of memory");
        return;
    }
    for (size_t i = 0; i < count; i++) {
        sediment_query *query = &outputs->queries.items[i];
        uint64_t key = varve_mix(varve_id_of("query"), i);
        if (varve_visit_begin(visitor, key)) {
            varve_visit_scope(visitor, query->def.id);
            varve_visit_record(visitor, "query", &sediment_query_table, &query->def);
            varve_visit_values(visitor, "query_ground", VARVE_F64, &query->ground, 1);
            varve_visit_end(visitor, key);
            if (varve_visiting(visitor) == VARVE_LOADING) {
                query->moved = true;
            }
        }
    }
}

varve_status sediment_queries_check(const sediment_state *state) {
    for (size_t i = 0; i < state->outputs->queries.count; i++) {
        const sediment_query *query = &state->outputs->queries.items[i];
        int64_t count = count_afresh(state, query);
        if (count != query->filled) {
            return varve_fail(state->context, VARVE_BROKEN, "%s counts %lld voxels, and holds %lld",
                              varve_name(state->context, query->def.id), (long long)query->filled,
                              (long long)count);
        }
    }
    return VARVE_OK;
}
