/* Queries against everything solid, and the list of where it has changed. */
#include "core/sized.h"
#include "core/world.h"
#include "geometry/part_sinks.h"
#include "platform/processor.h"

/* One provider of solids that a query is to ask. Start with all zeros. */
typedef struct provider {
    size_t next;
    const varve_solids *solids;
    void *self;
    uint32_t mask;     /* as the provider is told it */
    varve_solids wide; /* a copy, if its own table is of another size */
} provider;

static bool next_provider(const varve_context *context, uint32_t mask, provider *at) {
    const core_instance *asker = core_instance_of(context);
    const varve_world *world = asker->world;
    while (at->next <= world->instances.count) {
        const core_instance *instance = world->by_name[at->next++];
        bool host = instance == &world->host;
        at->solids = host                ? world->options.solids
                     : instance->created ? instance->descriptor->solids
                                         : NULL;
        if (at->solids && at->solids->size != sizeof at->wide) {
            size_t size = core_size_or(at->solids, CORE_SIZE_UP_TO(varve_solids, ground));
            at->solids = core_widen(&at->wide, sizeof at->wide, at->solids, size);
        }
        at->self = !host                        ? instance->state
                   : world->options.solids_user ? world->options.solids_user
                                                : world->options.user;
        at->mask = at->solids ? at->solids->mask & mask & ~(uint32_t)VARVE_OTHERS : 0;
        if (at->mask != 0 && !(instance == asker && (mask & VARVE_OTHERS))) {
            return true;
        }
    }
    return false;
}

/* Only the host's queries come from outside a step, where the floating-point mode is not set. */
static uint64_t begin_query(const varve_context *context) {
    return core_instance_of(context)->descriptor ? 0 : platform_float_enter();
}

static void end_query(const varve_context *context, uint64_t mode) {
    if (core_instance_of(context)->descriptor == NULL) {
        platform_float_leave(mode);
    }
}

void varve_cast(varve_context *context, uint32_t mask, const varve_ray *rays, varve_hit *hits,
                size_t count) {
    uint64_t mode = begin_query(context);
    for (size_t i = 0; i < count; i++) {
        hits[i] = (varve_hit){.t = VARVE_MISS};
    }
    for (provider at = {0}; count && next_provider(context, mask, &at);) {
        if (at.solids->cast) {
            at.solids->cast(at.self, at.mask, rays, hits, count);
        }
    }
    end_query(context, mode);
}

bool varve_try_cast(varve_context *context, uint32_t mask, const varve_ray *rays, varve_hit *hits,
                    size_t count) {
    uint64_t mode = begin_query(context);
    bool possible = true;
    for (provider at = {0}; next_provider(context, mask, &at);) {
        possible = possible && (at.solids->try_cast || !at.solids->cast);
    }
    for (size_t i = 0; i < count; i++) {
        hits[i] = (varve_hit){.t = possible ? VARVE_MISS : VARVE_UNANSWERED};
    }
    for (provider at = {0}; possible && count && next_provider(context, mask, &at);) {
        if (at.solids->try_cast) {
            at.solids->try_cast(at.self, at.mask, rays, hits, count);
        }
    }
    end_query(context, mode);
    return possible;
}

static bool gather_from(const provider *at, varve_bounds box, varve_part_sink *sink, void *user) {
    return !at->solids->gather || at->solids->gather(at->self, at->mask, box, sink, user);
}

bool varve_gather(varve_context *context, uint32_t mask, varve_bounds box, varve_part_sink *sink,
                  void *user) {
    uint64_t mode = begin_query(context);
    bool going = true;
    for (provider at = {0}; going && next_provider(context, mask, &at);) {
        going = gather_from(&at, box, sink, user);
    }
    end_query(context, mode);
    return going;
}

static bool is_near(const provider *at, varve_bounds box) {
    if (at->solids->near) {
        return at->solids->near(at->self, at->mask, box);
    }
    return !at->solids->gather || !gather_from(at, box, stop_if_touching, &box);
}

bool varve_near(varve_context *context, uint32_t mask, varve_bounds box) {
    uint64_t mode = begin_query(context);
    bool found = false;
    for (provider at = {0}; !found && next_provider(context, mask, &at);) {
        found = is_near(&at, box);
    }
    end_query(context, mode);
    return found;
}

double varve_ground(varve_context *context, double x, double z) {
    for (provider at = {0}; next_provider(context, VARVE_BLOCKS_MOTION, &at);) {
        if (at.solids->ground) {
            uint64_t mode = begin_query(context);
            double height = at.solids->ground(at.self, x, z);
            end_query(context, mode);
            return height;
        }
    }
    return 0;
}

/* ---- Sweeps and overlaps, over the parts that the providers gather --------------------------- */

typedef struct sweep {
    const varve_context *context;
    const provider *provider;
    const varve_convex *shape;
    varve_bounds bounds;
    varve_vec3 along;
    double stride; /* the longest span of t to gather for at once */
    varve_hit hit;
} sweep;

static bool comes_first(const sweep *query, double t, const varve_part *part) {
    if (t != query->hit.t) {
        return t < query->hit.t;
    }
    int order =
        strcmp(varve_name(query->context, part->id), varve_name(query->context, query->hit.id));
    return order ? order < 0 : part->part < query->hit.part;
}

static bool sweep_part(void *user, const varve_part *part) {
    sweep *query = user;
    double t;
    varve_gap gap;
    if (varve_convex_sweep(query->shape, query->along, &part->shape, &t, &gap) &&
        comes_first(query, t, part)) {
        query->hit = (varve_hit){t, gap.normal, part->id, part->part};
    }
    return true;
}

/* Halves a long span, so that a fast shape gathers only along its way and only up to its hit. */
static void sweep_span(sweep *query, double from, double to) {
    if (query->hit.t < from) {
        return;
    }
    varve_bounds way =
        varve_bounds_between(varve_scale(query->along, from), varve_scale(query->along, to));
    varve_bounds box = {varve_add(query->bounds.low, way.low),
                        varve_add(query->bounds.high, way.high)};
    if (to - from <= query->stride) {
        gather_from(query->provider, box, sweep_part, query);
    } else if (is_near(query->provider, box)) {
        sweep_span(query, from, (from + to) / 2);
        sweep_span(query, (from + to) / 2, to);
    }
}

void varve_sweep(varve_context *context, uint32_t mask, const varve_convex *shapes,
                 const varve_vec3 *alongs, varve_hit *hits, size_t count) {
    uint64_t mode = begin_query(context);
    for (size_t i = 0; i < count; i++) {
        varve_bounds bounds = varve_bounds_grow(varve_convex_bounds(&shapes[i]), 1e-6);
        double reach = varve_max(2, varve_length(varve_sub(bounds.high, bounds.low)));
        double stride = varve_clamp(reach / varve_max(varve_length(alongs[i]), reach), 0x1p-24, 1);
        hits[i] = (varve_hit){.t = VARVE_MISS};
        for (provider at = {0}; next_provider(context, mask, &at);) {
            sweep query = {context, &at, &shapes[i], bounds, alongs[i], stride, {.t = VARVE_MISS}};
            sweep_span(&query, 0, 1);
            hits[i] = query.hit.t < hits[i].t ? query.hit : hits[i];
        }
    }
    end_query(context, mode);
}

void varve_overlap(varve_context *context, uint32_t mask, const varve_convex *shapes, double depth,
                   bool *overlaps, size_t count) {
    uint64_t mode = begin_query(context);
    for (size_t i = 0; i < count; i++) {
        overlap query = {&shapes[i], depth};
        varve_bounds box = varve_bounds_grow(varve_convex_bounds(&shapes[i]), varve_max(-depth, 0));
        overlaps[i] = !varve_gather(context, mask, box, stop_if_deep, &query);
    }
    end_query(context, mode);
}

/* ---- Changes --------------------------------------------------------------------------------- */

varve_status varve_world_changed(varve_world *world, varve_change change, varve_error *error) {
    return VARVE_PUSH(world->memory, &world->changes, change) ? VARVE_OK : core_no_memory(error);
}

void varve_changed(varve_context *context, varve_change change) {
    if (varve_world_changed(core_instance_of(context)->world, change, NULL) != VARVE_OK) {
        varve_fail(context, VARVE_NO_MEMORY, "out of memory");
    }
}

const varve_change *varve_changes(const varve_context *context, size_t *count) {
    const core_instance *instance = core_instance_of(context);
    *count = instance->world->changes.count - instance->seen_changes;
    return *count ? instance->world->changes.items + instance->seen_changes : NULL;
}

void core_forget_seen_changes(varve_world *world) {
    /* The first to step has seen the fewest. */
    size_t seen =
        world->instances.count ? world->instances.items->seen_changes : world->changes.count;
    if (seen == 0) {
        return;
    }
    world->changes.count -= seen;
    memmove(world->changes.items, world->changes.items + seen,
            world->changes.count * sizeof(varve_change));
    CORE_EACH_INSTANCE(instance, world) {
        instance->seen_changes -= seen;
    }
}
