/* Hashes of subsystems. Each is a sum of named terms, and an array's term is a sum over its blocks,
 * so only what has changed is read again. */
#include "core/visit.h"
#include "platform/processor.h"

#include <stdio.h>

enum { BLOCK_ELEMENTS = VARVE_BLOCK * VARVE_BLOCK * VARVE_BLOCK };

/* What is remembered of one view. */
typedef struct hashed_view {
    uint64_t stamp;                 /* the world's, when it was hashed */
    uint64_t shape[VARVE_MAX_RANK]; /* it is hashed, so no size_t */
    uint64_t sum;
    uint64_t *blocks; /* only for a grid with block stamps */
} hashed_view;

typedef struct hashed_views {
    VARVE_LIST(hashed_view) list;
    hash_map index;
} hashed_views;

/* Each pass moves the views that it meets from `before` to `now`, and forgets the rest. */
typedef struct core_hash_cache {
    hashed_views before, now;
    uint64_t scratch[BLOCK_ELEMENTS];
} core_hash_cache;

typedef struct pass {
    varve_world *world;
    size_t subsystem;
    varve_term_sink *sink; /* if there is one, nothing remembered is trusted */
    void *user;
    uint64_t sum;
    varve_status status;
} pass;

static void add_term(pass *at, const char *sort, uint64_t scope, const char *name, uint64_t hash) {
    uint64_t term =
        varve_mix(varve_mix(varve_mix(varve_id_of(sort), scope), varve_id_of(name)), hash);
    at->sum += term;
    if (at->sink) {
        at->sink(at->user, at->subsystem, sort, varve_name(&at->world->host.context, scope), name,
                 term);
    }
}

static void add_state_term(void *user, uint64_t scope, const char *name, uint64_t hash) {
    add_term(user, "state", scope, name, hash);
}

/* ---- Arrays ---------------------------------------------------------------------------------- */

/* How an array is cut into blocks, with the axes that it lacks as 1. */
typedef struct tiling {
    size_t shape[3], edge[3], blocks[3];
    size_t count;
    bool cubes;
} tiling;

static tiling tile(const varve_view *view) {
    varve_role role = view->array->role;
    tiling tiles = {.count = 1,
                    .cubes = view->rank == 3 && (role == VARVE_GRID || role == VARVE_VOXELS)};
    size_t room = BLOCK_ELEMENTS;
    for (uint32_t axis = 3; axis-- > 0;) {
        size_t extent = axis < view->rank ? view->shape[axis] : 1;
        size_t edge = tiles.cubes ? VARVE_BLOCK : extent && extent < room ? extent : room;
        room /= edge;
        tiles.shape[axis] = extent;
        tiles.edge[axis] = edge;
        tiles.blocks[axis] = (extent + edge - 1) / edge;
        tiles.count *= tiles.blocks[axis];
    }
    return tiles;
}

static uint64_t hash_block(pass *at, const varve_view *view, const tiling *tiles, size_t index) {
    size_t low[3], high[3], size = varve_element_size(view->array->element), rest = index;
    for (int axis = 2; axis >= 0; rest /= tiles->blocks[axis--]) {
        low[axis] = rest % tiles->blocks[axis] * tiles->edge[axis];
        high[axis] = low[axis] + tiles->edge[axis];
        high[axis] = high[axis] < tiles->shape[axis] ? high[axis] : tiles->shape[axis];
        size *= high[axis] - low[axis];
    }
    void *scratch = at->world->hash_cache->scratch;
    if (!varve_view_read(view, low, high, scratch)) {
        at->status = varve_fail(&at->world->host.context, VARVE_SYSTEM, "cannot read %s of %s",
                                view->array->name, view->owner);
    }
    return varve_mix(index, varve_hash(scratch, size, 0));
}

static void update_view(pass *at, const varve_view *view, hashed_view *known) {
    tiling tiles = tile(view);
    bool trusted = !at->sink && known->stamp != 0 && view->stamp != 0 &&
                   view->reset <= known->stamp && known->shape[0] == tiles.shape[0] &&
                   known->shape[1] == tiles.shape[1] && known->shape[2] == tiles.shape[2];
    if (trusted && view->stamp <= known->stamp) {
        return;
    }
    bool by_block = tiles.cubes && view->block_stamps;
    if (!trusted || !by_block || known->blocks == NULL) {
        varve_free(known->blocks);
        *known = (hashed_view){.shape = {tiles.shape[0], tiles.shape[1], tiles.shape[2]}};
        if (by_block && !(known->blocks = varve_alloc(at->world->memory, tiles.count, 8))) {
            at->status = VARVE_NO_MEMORY;
        }
    }
    for (size_t i = 0; i < tiles.count && at->status == VARVE_OK; i++) {
        if (!by_block) {
            known->sum += hash_block(at, view, &tiles, i);
        } else if (known->stamp == 0 || view->block_stamps[i] > known->stamp) {
            known->sum -= known->blocks[i];
            known->blocks[i] = hash_block(at, view, &tiles, i);
            known->sum += known->blocks[i];
        }
    }
    known->stamp = at->status == VARVE_OK ? at->world->host.context.stamp : 0;
}

static bool add_view(void *user, const varve_view *view) {
    pass *at = user;
    if (view->array->self_hashed || varve_view_elements(view) == 0) {
        return true;
    }
    char name[160];
    snprintf(name, sizeof name, "%s%s%s", view->array->name, view->part[0] ? "/" : "", view->part);
    uint64_t key = varve_mix(varve_mix(at->subsystem, view->id), varve_id_of(name)) | 1;

    core_hash_cache *cache = at->world->hash_cache;
    hashed_view known = {0};
    size_t index = hash_map_find(&cache->before.index, key);
    if (index != HASH_MAP_ABSENT) {
        known = cache->before.list.items[index];
        cache->before.list.items[index] = (hashed_view){0};
    }
    update_view(at, view, &known);
    if (!VARVE_PUSH(at->world->memory, &cache->now.list, known) ||
        !hash_map_put(at->world->memory, &cache->now.index, key, cache->now.list.count - 1)) {
        at->status = VARVE_NO_MEMORY;
    }

    const varve_vec3 place[] = {view->origin, view->spacing, view->rotation};
    uint64_t frame =
        varve_hash(place, sizeof place, varve_hash(known.shape, sizeof known.shape, 0));
    add_term(at, "array", view->id, name, varve_mix(frame, known.sum));
    return at->status == VARVE_OK;
}

/* If not, even listing the views would cost more than what has changed. */
static bool has_arrays_to_hash(const varve_subsystem *descriptor) {
    for (size_t i = 0; i < descriptor->array_count; i++) {
        if (!descriptor->arrays[i].self_hashed) {
            return true;
        }
    }
    return false;
}

static void turn_cache(core_hash_cache *cache) {
    hashed_views spare = cache->before;
    for (size_t i = 0; i < spare.list.count; i++) {
        varve_free(spare.list.items[i].blocks);
    }
    spare.list.count = 0;
    hash_map_clear(&spare.index);
    cache->before = cache->now;
    cache->now = spare;
}

/* ---- Events and metrics ---------------------------------------------------------------------- */

static void add_events(pass *at, const core_instance *instance) {
    for (size_t i = 0; i < instance->descriptor->event_count; i++) {
        const varve_events *events = varve_world_events(at->world, instance->first_event + i);
        const varve_table *table = events->type->table;
        if (events->type->on_request || events->count == 0) {
            continue;
        }
        uint64_t hash = varve_hash(events->ids, events->count * sizeof(varve_id), 0);
        for (size_t row = 0; table && row < events->count; row++) {
            const char *record = (const char *)events->rows + row * table->record_size;
            hash = varve_mix(hash, core_record_hash(table, record));
        }
        add_term(at, "event", 0, events->type->name, hash);
    }
}

static void add_metrics(pass *at, const core_instance *instance) {
    for (size_t i = 0; i < instance->remembered.count; i++) {
        const core_entity *entity = &at->world->entities.items[instance->remembered.items[i]];
        for (size_t j = 0; j < entity->kind->metric_count; j++) {
            const core_metric *metric = &at->world->metrics.items[entity->first_metric + j];
            uint64_t bits;
            memcpy(&bits, &metric->value, sizeof bits);
            if (bits != 0 && !metric->quantity->cache) {
                add_term(at, "metric", entity->id, metric->quantity->name, bits);
            }
        }
    }
}

static varve_status hash_world(pass *at, uint64_t *hash, uint64_t *subsystems, varve_error *error) {
    varve_world *world = at->world;
    VARVE_TRY(core_require_running(world, error));
    if (!world->hash_cache &&
        !(world->hash_cache = varve_alloc(world->memory, 1, sizeof *world->hash_cache))) {
        return core_no_memory(error);
    }
    uint64_t mode = platform_float_enter();
    *hash = varve_id_of("world");
    for (; at->subsystem < world->instances.count && at->status == VARVE_OK; at->subsystem++) {
        core_instance *instance = &world->instances.items[at->subsystem];
        varve_visitor visitor = {
            .mode = VARVE_HASHING, .instance = instance, .term = add_state_term, .user = at};
        at->sum = 0;
        instance->descriptor->visit(instance->state, &visitor);
        if (has_arrays_to_hash(instance->descriptor)) {
            core_publish(instance, add_view, at);
        }
        add_events(at, instance);
        add_metrics(at, instance);
        core_outcome(instance, VARVE_OK);
        *hash += varve_mix(instance->id, at->sum);
        if (subsystems) {
            subsystems[at->subsystem] = at->sum;
        }
    }
    platform_float_leave(mode);
    turn_cache(world->hash_cache);
    return at->status == VARVE_NO_MEMORY ? core_no_memory(error) : core_failure(world, error);
}

varve_status varve_world_hash(varve_world *world, uint64_t *hash, uint64_t *subsystems,
                              varve_error *error) {
    return hash_world(&(pass){.world = world}, hash, subsystems, error);
}

varve_status varve_world_hash_terms(varve_world *world, varve_term_sink *sink, void *user,
                                    varve_error *error) {
    return hash_world(&(pass){.world = world, .sink = sink, .user = user}, &(uint64_t){0}, NULL,
                      error);
}
