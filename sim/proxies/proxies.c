/* Kinematic proxies for a game's own characters and bodies. The game moves them, and the other
 * subsystems meet them as movers. They come in by commands, so they are recorded, hashed and rolled
 * back like any other input. */
#include <varve/subsystem.h>

#include "containers/hash_map.h"
#include "geometry/bvh.h"

enum { MOST_PROXIES = 1000000, MOST_LIMBS = 64 };

typedef struct limb_def {
    varve_shape shape;
} limb_def;

typedef struct proxy_def {
    varve_id id;
    varve_shape shape;
    varve_vec3 velocity;
    bool actor, blocks_light;
    VARVE_LIST(limb_def) limbs;
} proxy_def;

typedef struct proxies_params {
    VARVE_LIST(proxy_def) movers;
} proxies_params;

typedef struct remove_args {
    varve_id id;
    bool forget;
} remove_args;

/* A row of a VARVE_SHAPES array. */
typedef struct outline {
    varve_vec3 centre, rotation, half;
    double radius;
} outline;

typedef struct proxies {
    varve_context *context;
    VARVE_LIST(proxy_def) defs;
    /* Derived, and in the order of `defs`. Each mover owns its limbs. */
    VARVE_LIST(varve_mover) movers;
    VARVE_LIST(outline) outlines;
    hash_map index_of_id;
    bvh tree;
    VARVE_LIST(sort_item) found; /* a stack of the gathers that are under way */
    uint64_t stamp;
    bool loaded; /* since the last rebuild */
} proxies;

/* ---- Keys ------------------------------------------------------------------------------------ */

static bool check_limb(const void *record, varve_complaint *complaint) {
    return varve_shape_check(&((const limb_def *)record)->shape, complaint);
}

static const varve_field limb_fields[] = {VARVE_SHAPE_FIELDS(limb_def, shape)};
static const varve_table limb_table = {VARVE_TABLE(limb_def, limb_fields), .check = check_limb};

static bool check_proxy(const void *record, varve_complaint *complaint) {
    return varve_shape_check(&((const proxy_def *)record)->shape, complaint);
}

static const varve_field proxy_fields[] = {
    {VARVE_FIELD(proxy_def, id), .declares = "proxies.mover", .required = true,
     .help = "The proxy's name"},
    VARVE_SHAPE_FIELDS(proxy_def, shape),
    {VARVE_FIELD(proxy_def, velocity), .unit = "m/s", .min = -1e6, .max = 1e6,
     .help = "How fast the game is moving it; Varve does not"},
    {VARVE_FIELD(proxy_def, actor), .help = "Whether it is a character, which wakes plants"},
    {VARVE_FIELD(proxy_def, blocks_light), .help = "Whether it casts a shadow"},
    {VARVE_LIST_FIELD(proxy_def, limbs), .table = &limb_table, .max_count = MOST_LIMBS,
     .help = "Shapes about its centre, along the world's axes, that push plants; by default its "
             "own"},
};
static const varve_table proxy_table = {VARVE_TABLE(proxy_def, proxy_fields), .check = check_proxy};

static const varve_field params_fields[] = {
    {VARVE_LIST_FIELD(proxies_params, movers), .table = &proxy_table, .max_count = MOST_PROXIES,
     .help = "The proxies that are there from the start"},
};
static const varve_table params_table = {VARVE_TABLE(proxies_params, params_fields)};

static const varve_field remove_fields[] = {
    {VARVE_FIELD(remove_args, id), .refers = "proxies.mover", .required = true,
     .help = "The proxy"},
    {VARVE_FORGET(remove_args)},
};
static const varve_table remove_table = {VARVE_TABLE(remove_args, remove_fields)};

static const varve_array arrays[] = {
    {VARVE_ARRAY("proxies", VARVE_F64, VARVE_SHAPES), .unit = "m", .derived = true,
     .colour = 0x4f8fd9, .help = "Each proxy's centre, rotation, half edges and radius"},
};

enum { TIMER_POSE };
static const varve_quantity timers[] = {
    {VARVE_QUANTITY("pose"), .unit = "ms", .help = "Placing the proxies that were moved"},
};

enum { COUNTER_MOVES };
static const varve_quantity counters[] = {
    {VARVE_QUANTITY("moves"), .help = "Proxies that were moved"},
};

/* ---- What the others see --------------------------------------------------------------------- */

static varve_status show(proxies *self, size_t index) {
    const proxy_def *def = &self->defs.items[index];
    varve_mover *mover = &self->movers.items[index];
    bool is_new = mover->size == 0;
    varve_convex shape = varve_convex_of(&def->shape);
    size_t count = def->limbs.count ? def->limbs.count : def->actor;
    varve_convex *limbs = (varve_convex *)mover->limbs;
    if (count != mover->limb_count) {
        varve_free(limbs);
        limbs = varve_alloc(self->context->memory, count, sizeof *limbs);
    }
    count = limbs ? count : 0; /* the pool's failure ends the step */
    for (size_t i = 0; i < count; i++) {
        limbs[i] = def->limbs.count ? varve_convex_of(&def->limbs.items[i].shape) : shape;
        limbs[i].centre =
            def->limbs.count ? varve_add(shape.centre, limbs[i].centre) : shape.centre;
    }
    *mover = (varve_mover){.size = sizeof *mover,
                           .id = def->id,
                           .shape = shape,
                           .velocity = def->velocity,
                           .limbs = limbs,
                           .limb_count = count,
                           .actor = def->actor,
                           .blocks_light = def->blocks_light};
    self->outlines.items[index] =
        (outline){shape.centre, def->shape.rotation, shape.half, shape.radius};
    self->stamp = self->context->stamp;
    (is_new ? bvh_insert : bvh_move)(&self->tree, (uint32_t)index, varve_convex_bounds(&shape));
    return hash_map_put(self->context->memory, &self->index_of_id, def->id, index)
               ? VARVE_OK
               : VARVE_NO_MEMORY;
}

static varve_status fit_derived(proxies *self) {
    varve_memory *memory = self->context->memory;
    bool room = VARVE_RESIZE(memory, &self->movers, self->defs.count) &&
                VARVE_RESIZE(memory, &self->outlines, self->defs.count) &&
                bvh_reserve(&self->tree, memory, BVH_EDITABLE, self->defs.count);
    varve_set_movers(self->context, self->movers.items, room ? self->movers.count : 0);
    self->stamp = self->context->stamp;
    return room ? VARVE_OK : VARVE_NO_MEMORY;
}

static varve_status rebuild(void *state) {
    proxies *self = state;
    while (self->movers.count) {
        varve_free(self->movers.items[--self->movers.count].limbs);
    }
    self->loaded = false;
    hash_map_clear(&self->index_of_id);
    bvh_free(&self->tree);
    VARVE_TRY(fit_derived(self));
    for (size_t i = 0; i < self->defs.count; i++) {
        VARVE_TRY(show(self, i));
    }
    return self->index_of_id.count == self->defs.count
               ? VARVE_OK
               : varve_fail(self->context, VARVE_BROKEN, "two proxies have one id");
}

/* ---- Queries --------------------------------------------------------------------------------- */

static bool is_wanted(const varve_mover *mover, uint32_t mask) {
    return (mask & (mover->actor ? VARVE_ACTORS : VARVE_BODIES)) != 0;
}

/* Of proxies that are met at once, the one with the lowest id is. */
static void cast(void *state, uint32_t mask, const varve_ray *rays, varve_hit *hits, size_t count) {
    const proxies *self = state;
    for (size_t i = 0; i < count && self->movers.count; i++) {
        bvh_search search = bvh_search_ray(&self->tree, self->movers.count, &rays[i], 1e-6);
        varve_hit best = {.t = VARVE_MISS};
        for (uint32_t item; bvh_search_next(&search, &item);) {
            const varve_mover *mover = &self->movers.items[item];
            varve_hit hit = {.id = mover->id};
            if (is_wanted(mover, mask) &&
                varve_convex_cast(&mover->shape, rays[i].from, rays[i].along, &hit.t,
                                  &hit.normal) &&
                (hit.t < best.t || (hit.t == best.t && hit.id < best.id))) {
                best = hit;
            }
        }
        hits[i] = best.t < hits[i].t ? best : hits[i];
    }
}

/* In the order of the proxies, which no history of the tree can change. */
static bool gather(void *state, uint32_t mask, varve_bounds box, varve_part_sink *sink,
                   void *user) {
    proxies *self = state;
    size_t first = self->found.count;
    bool going = true;
    for (uint32_t cursor = 0, item;
         going && (item = bvh_next(&self->tree, &box, &cursor)) != BVH_NONE;) {
        going = !is_wanted(&self->movers.items[item], mask) ||
                VARVE_PUSH(self->context->memory, &self->found, (sort_item){.value = item});
    }
    size_t end = self->found.count;
    if (end > first) {
        sort_items(self->found.items + first, end - first);
    }
    for (size_t i = first; going && i < end; i++) {
        const varve_mover *mover = &self->movers.items[self->found.items[i].value];
        going = sink(user, &(varve_part){.shape = mover->shape, .id = mover->id});
    }
    self->found.count = first;
    return going;
}

static const varve_solids solids = {.size = sizeof solids,
                                    .mask = VARVE_BODIES | VARVE_ACTORS,
                                    .cast = cast,
                                    .gather = gather,
                                    .try_cast = cast};

/* ---- Commands -------------------------------------------------------------------------------- */

static varve_status add(proxies *self, const proxy_def *def) {
    if (self->defs.count == MOST_PROXIES) {
        return varve_refuse(self->context, NULL, "there are already %d proxies", MOST_PROXIES);
    }
    proxy_def own;
    VARVE_TRY(varve_record_copy(self->context->memory, &proxy_table, &own, def));
    if (!VARVE_PUSH(self->context->memory, &self->defs, own)) {
        return VARVE_NO_MEMORY;
    }
    VARVE_TRY(fit_derived(self));
    return show(self, self->defs.count - 1);
}

static varve_status apply_add(void *state, const varve_call *call) {
    return add(state, call->args);
}

/* Only a forged snapshot can have an entity that is present but no proxy. */
static varve_status find(proxies *self, varve_id id, size_t *index) {
    *index = hash_map_find(&self->index_of_id, id);
    return *index != HASH_MAP_ABSENT ? VARVE_OK
                                     : varve_refuse(self->context, NULL, "no such proxy");
}

static varve_status apply_move(void *state, const varve_call *call) {
    proxies *self = state;
    size_t index;
    VARVE_TRY(find(self, ((const proxy_def *)call->args)->id, &index));
    VARVE_TRY(varve_patch(self->context, &proxy_table, &self->defs.items[index], call));
    varve_count(self->context, COUNTER_MOVES, 1);
    varve_timer_start(self->context, TIMER_POSE);
    varve_status status = show(self, index);
    varve_timer_stop(self->context, TIMER_POSE);
    return status;
}

static varve_status apply_remove(void *state, const varve_call *call) {
    proxies *self = state;
    varve_id id = ((const remove_args *)call->args)->id;
    size_t index;
    VARVE_TRY(find(self, id, &index));
    size_t last = --self->defs.count;
    varve_record_free(&proxy_table, &self->defs.items[index]);
    varve_free(self->movers.items[index].limbs);
    hash_map_remove(&self->index_of_id, id);
    bvh_remove(&self->tree, (uint32_t)index);
    if (index < last) {
        bvh_renumber(&self->tree, (uint32_t)last, (uint32_t)index);
    }
    self->defs.items[index] = self->defs.items[last];
    self->movers.items[index] = self->movers.items[last];
    VARVE_TRY(fit_derived(self));
    return index < last ? show(self, index) : VARVE_OK;
}

static const varve_command_type commands[] = {
    {VARVE_COMMAND("add"), .table = &proxy_table, .apply = apply_add, .help = "Adds a proxy"},
    {VARVE_COMMAND("move"), .table = &proxy_table, .patches = true, .apply = apply_move,
     .help = "Changes a proxy's pose, or any other of its keys"},
    {VARVE_COMMAND("remove"), .table = &remove_table, .removes = true, .apply = apply_remove,
     .help = "Removes a proxy"},
};

/* ---- The descriptor -------------------------------------------------------------------------- */

static varve_status create(varve_context *context, const void *params, void **state) {
    const proxies_params *given = params;
    proxies *self = *state = varve_alloc(context->memory, 1, sizeof *self);
    if (self == NULL) {
        return VARVE_NO_MEMORY;
    }
    self->context = context;
    for (size_t i = 0; i < given->movers.count; i++) {
        VARVE_TRY(add(self, &given->movers.items[i]));
    }
    return VARVE_OK;
}

static varve_status step(void *state) {
    (void)state;
    return VARVE_OK;
}

static void visit(void *state, varve_visitor *visitor) {
    proxies *self = state;
    if (varve_visit_begin(visitor, 0)) {
        varve_visit_records(visitor, "movers", &proxy_table, &self->defs);
        varve_visit_end(visitor, 0);
        if (varve_visiting(visitor) == VARVE_LOADING) {
            self->loaded = true;
        }
    }
}

static varve_status restored(void *state) {
    return ((proxies *)state)->loaded ? rebuild(state) : VARVE_OK;
}

static varve_status check(const void *state) {
    const proxies *self = state;
    for (size_t i = 0; i < self->defs.count; i++) {
        varve_id id = self->defs.items[i].id;
        if (hash_map_find(&self->index_of_id, id) != i || self->movers.items[i].id != id) {
            return varve_fail(self->context, VARVE_BROKEN, "%s is not shown where it is kept",
                              varve_name(self->context, id));
        }
    }
    return VARVE_OK;
}

static void publish(const void *state, varve_publisher *publisher) {
    const proxies *self = state;
    varve_publish(publisher,
                  &(varve_view){.size = sizeof(varve_view),
                                .array = &arrays[0],
                                .rank = 2,
                                .shape = {self->outlines.count, sizeof(outline) / sizeof(double)},
                                .data = self->outlines.count ? self->outlines.items : NULL,
                                .stamp = self->stamp});
}

const varve_subsystem varve_proxies_subsystem = {
    VARVE_SUBSYSTEM("proxies"),
    .help = "A game's own characters and bodies, for plants, blood and light to meet",
    .stage = VARVE_MOVE,
    .behaviour = 1,
    .params = &params_table,
    VARVE_COMMANDS(commands),
    VARVE_ARRAYS(arrays),
    VARVE_TIMERS(timers),
    VARVE_COUNTERS(counters),
    .solids = &solids,
    .create = create,
    .step = step,
    .visit = visit,
    .rebuild = rebuild,
    .publish = publish,
    .check = check,
    .restored = restored,
};
