/* A plugin written against release 1, and never edited. It fills in or reads each struct that a
 * plugin shares with the library, and has two or more rows in every table: so if one of them grows
 * and the library strides by its own sizeof, or reads past `size`, the bits change.
 *
 * A dock has decks, which are solid, and kites, which are movers that shade what lies behind them.
 */
#include <varve/subsystem.h>

enum { MOST = 4 };

typedef struct deck {
    varve_id id;
    varve_vec3 position, size;
} deck;

typedef struct dock_params {
    VARVE_LIST(deck) decks;
    double radius;
} dock_params;

typedef struct kite {
    varve_id id;
    varve_vec3 position, velocity;
} kite;

typedef struct kite_name {
    varve_id id;
} kite_name;

typedef struct launch_row {
    varve_vec3 position;
    int32_t aloft;
} launch_row;

typedef struct dock {
    varve_context *context;
    const dock_params *params;
    VARVE_LIST(kite) kites;
    varve_mover *movers; /* exactly MOST of them, so that a sanitizer sees a read past the end */
    double points[MOST][3], boxes[MOST][6];
    double heard;
} dock;

/* ---- Tables ---------------------------------------------------------------------------------- */

static const varve_field deck_fields[] = {
    {VARVE_FIELD(deck, id), .declares = "old-dock.deck", .required = true, .help = "Its name"},
    {VARVE_FIELD(deck, position), VARVE_POSITION, .help = "Its centre"},
    {VARVE_FIELD(deck, size), .unit = "m", .min = 0.1, .max = 100, .initial_vector = {2, 1, 2},
     .help = "Its edges"},
};
static const varve_table deck_table = {VARVE_TABLE(deck, deck_fields)};

static const varve_field param_fields[] = {
    {VARVE_LIST_FIELD(dock_params, decks), .table = &deck_table, .max_count = MOST,
     .help = "Solid boxes"},
    {VARVE_FIELD(dock_params, radius), .unit = "m", .initial = 0.25, .min = 0.01, .max = 10,
     .help = "Each kite's radius"},
};
static const varve_table param_table = {VARVE_TABLE(dock_params, param_fields)};

static const varve_field kite_fields[] = {
    {VARVE_FIELD(kite, id), .declares = "old-dock.kite", .required = true, .help = "Its name"},
    {VARVE_FIELD(kite, position), VARVE_POSITION, .help = "Its centre"},
    {VARVE_FIELD(kite, velocity), .unit = "m/s", .min = -10, .max = 10, .help = "Its velocity"},
};
static const varve_table kite_table = {VARVE_TABLE(kite, kite_fields)};

static const varve_field name_fields[] = {
    {VARVE_FIELD(kite_name, id), .refers = "old-dock.kite", .required = true, .help = "Which"},
};
static const varve_table name_table = {VARVE_TABLE(kite_name, name_fields)};

static const varve_field launch_fields[] = {
    {VARVE_FIELD(launch_row, position), VARVE_POSITION, .help = "Where"},
    {VARVE_FIELD(launch_row, aloft), .help = "How many kites there are now"},
};
static const varve_table launch_table = {VARVE_TABLE(launch_row, launch_fields)};

enum { EVENT_LAUNCHED, EVENT_STOWED };
static const varve_event_type events[] = {
    {VARVE_EVENT("launched"), .table = &launch_table, .help = "A kite went up"},
    {VARVE_EVENT("stowed"), .help = "A kite came down"},
};

enum { METRIC_MOVERS, METRIC_RADII, METRIC_HEARD, METRIC_X, METRIC_CLEARANCE };
static const varve_quantity metrics[] = {
    {VARVE_QUANTITY("movers"), .help = "The movers of all subsystems"},
    {VARVE_QUANTITY("radii"), .unit = "m", .help = "The sum of their radii"},
    {VARVE_QUANTITY("heard"), .help = "Collisions that physics has reported"},
    {VARVE_QUANTITY("x"), .unit = "m", .of = "old-dock.kite", .help = "As the core shows it"},
    {VARVE_QUANTITY("clearance"), .unit = "m", .of = "old-dock.kite", .help = "Over a solid"},
};

enum { COUNTER_MOVES, COUNTER_RAYS };
static const varve_quantity counters[] = {
    {VARVE_QUANTITY("moves"), .help = "Kites moved"},
    {VARVE_QUANTITY("rays"), .help = "Rays cast"},
};

enum { TIMER_FLY, TIMER_LOOK };
static const varve_quantity timers[] = {
    {VARVE_QUANTITY("fly"), .help = "Moving the kites"},
    {VARVE_QUANTITY("look"), .help = "Asking the core"},
};

enum { ARRAY_KITES, ARRAY_DECKS };
static const varve_array arrays[] = {
    {VARVE_ARRAY("kites", VARVE_F64, VARVE_POINTS), .unit = "m", .colour = 0xd04040,
     .help = "Their centres"},
    {VARVE_ARRAY("decks", VARVE_F64, VARVE_BOXES), .unit = "m", .colour = 0x806040,
     .help = "Their corners"},
};

/* ---- Decks ----------------------------------------------------------------------------------- */

static varve_part deck_part(const deck *it) {
    varve_shape box = {.kind = VARVE_BOX, .size = it->size, .position = it->position};
    return (varve_part){.shape = varve_convex_of(&box), .id = it->id};
}

static void cast(void *state, uint32_t mask, const varve_ray *rays, varve_hit *hits, size_t count) {
    const dock_params *params = ((dock *)state)->params;
    (void)mask;
    for (size_t d = 0; d < params->decks.count; d++) {
        varve_part part = deck_part(&params->decks.items[d]);
        for (size_t i = 0; i < count; i++) {
            varve_hit hit = {.id = part.id};
            if (varve_convex_cast(&part.shape, rays[i].from, rays[i].along, &hit.t, &hit.normal) &&
                hit.t < hits[i].t) {
                hits[i] = hit;
            }
        }
    }
}

static bool gather(void *state, uint32_t mask, varve_bounds box, varve_part_sink *sink,
                   void *user) {
    const dock_params *params = ((dock *)state)->params;
    (void)mask, (void)box;
    for (size_t d = 0; d < params->decks.count; d++) {
        varve_part part = deck_part(&params->decks.items[d]);
        if (!sink(user, &part)) {
            return false;
        }
    }
    return true;
}

static const varve_solids solids = {
    .size = sizeof(varve_solids), .mask = VARVE_BLOCKS_MOTION, .cast = cast, .gather = gather};

/* ---- Kites ----------------------------------------------------------------------------------- */

static varve_status show(void *state) {
    dock *self = state;
    if (self->kites.count > MOST) {
        return varve_fail(self->context, VARVE_BROKEN, "there are too many kites");
    }
    for (size_t i = 0; i < self->kites.count; i++) {
        const kite *it = &self->kites.items[i];
        varve_shape ball = {
            .kind = VARVE_SPHERE, .radius = self->params->radius, .position = it->position};
        self->movers[i] = (varve_mover){.size = sizeof(varve_mover),
                                        .id = it->id,
                                        .shape = varve_convex_of(&ball),
                                        .velocity = it->velocity,
                                        .blocks_light = true};
        self->points[i][0] = it->position.x;
        self->points[i][1] = it->position.y;
        self->points[i][2] = it->position.z;
    }
    varve_set_movers(self->context, self->movers, self->kites.count);
    return VARVE_OK;
}

static varve_status launch(void *state, const varve_call *call) {
    dock *self = state;
    const kite *it = call->args;
    if (self->kites.count == MOST) {
        return varve_refuse(self->context, NULL, "the sky is full");
    }
    if (!VARVE_PUSH(self->context->memory, &self->kites, *it)) {
        return VARVE_NO_MEMORY;
    }
    varve_emit(self->context, EVENT_LAUNCHED, it->id,
               &(launch_row){it->position, (int32_t)self->kites.count});
    return show(self);
}

static size_t find_kite(const dock *self, varve_id id) {
    size_t i = 0;
    while (self->kites.items[i].id != id) {
        i++;
    }
    return i;
}

static varve_status stow(void *state, const varve_call *call) {
    dock *self = state;
    varve_id id = ((const kite_name *)call->args)->id;
    size_t at = find_kite(self, id);
    self->kites.items[at] = self->kites.items[--self->kites.count];
    varve_emit(self->context, EVENT_STOWED, 0, NULL);
    return show(self);
}

static varve_status steer(void *state, const varve_call *call) {
    dock *self = state;
    kite *it = &self->kites.items[find_kite(self, ((const kite *)call->args)->id)];
    VARVE_TRY(varve_patch(self->context, &kite_table, it, call));
    return show(self);
}

static const varve_command_type commands[] = {
    {VARVE_COMMAND("launch"), .table = &kite_table, .apply = launch, .help = "Adds a kite"},
    {VARVE_COMMAND("steer"), .table = &kite_table, .patches = true, .apply = steer,
     .help = "Changes a kite"},
    {VARVE_COMMAND("stow"), .table = &name_table, .removes = true, .apply = stow,
     .help = "Removes a kite"},
};

/* ---- The frame ------------------------------------------------------------------------------- */

/* Reads back, through the core, what this plugin and the built-in subsystems show. */
static varve_status look(dock *self) {
    varve_context *context = self->context;
    double radii = 0;
    for (size_t i = 0; i < varve_mover_count(context); i++) {
        radii += varve_mover_at(context, i)->shape.radius;
    }
    const varve_events *collisions = varve_last_events(context, "physics.collision");
    self->heard += collisions != NULL ? (double)collisions->count : 0;
    varve_set_metric(context, 0, METRIC_MOVERS, (double)varve_mover_count(context));
    varve_set_metric(context, 0, METRIC_RADII, radii);
    varve_set_metric(context, 0, METRIC_HEARD, self->heard);
    for (size_t i = 0; i < self->kites.count; i++) {
        const varve_mover *mover = varve_mover_find(context, self->kites.items[i].id);
        if (mover == NULL) {
            return varve_fail(context, VARVE_BROKEN, "the core has lost a kite");
        }
        varve_hit hit;
        varve_cast(context, VARVE_BLOCKS_MOTION, &(varve_ray){mover->shape.centre, {0, -8, 0}},
                   &hit, 1);
        varve_count(context, COUNTER_RAYS, 1);
        varve_set_metric(context, mover->id, METRIC_X, mover->shape.centre.x);
        varve_set_metric(context, mover->id, METRIC_CLEARANCE, 8 * hit.t);
    }
    return VARVE_OK;
}

static varve_status step(void *state) {
    dock *self = state;
    varve_timer_start(self->context, TIMER_FLY);
    for (size_t i = 0; i < self->kites.count; i++) {
        kite *it = &self->kites.items[i];
        it->position = varve_advance(it->position, it->velocity, self->context->dt);
    }
    varve_count(self->context, COUNTER_MOVES, self->kites.count);
    varve_timer_stop(self->context, TIMER_FLY);
    VARVE_TRY(show(self));
    varve_timer_start(self->context, TIMER_LOOK);
    varve_status status = look(self);
    varve_timer_stop(self->context, TIMER_LOOK);
    return status;
}

static varve_status create(varve_context *context, const void *params, void **state) {
    dock *self = *state = varve_alloc(context->memory, 1, sizeof *self);
    if (self == NULL) {
        return VARVE_NO_MEMORY;
    }
    self->context = context;
    self->params = params;
    self->movers = varve_alloc(context->memory, MOST, sizeof *self->movers);
    for (size_t d = 0; d < self->params->decks.count; d++) {
        const deck *it = &self->params->decks.items[d];
        for (int side = 0; side < 2; side++) {
            varve_vec3 corner = varve_advance(it->position, it->size, side - 0.5);
            self->boxes[d][3 * side] = corner.x;
            self->boxes[d][3 * side + 1] = corner.y;
            self->boxes[d][3 * side + 2] = corner.z;
        }
    }
    return self->movers != NULL ? VARVE_OK : VARVE_NO_MEMORY;
}

static void visit(void *state, varve_visitor *visitor) {
    dock *self = state;
    varve_visit_records(visitor, "aloft", &kite_table, &self->kites);
    varve_visit_values(visitor, "heard", VARVE_F64, &self->heard, 1);
}

static void publish(const void *state, varve_publisher *publisher) {
    const dock *self = state;
    varve_publish(publisher, &(varve_view){.size = sizeof(varve_view),
                                           .array = &arrays[ARRAY_KITES],
                                           .rank = 2,
                                           .shape = {self->kites.count, 3},
                                           .data = self->points});
    varve_publish(publisher, &(varve_view){.size = sizeof(varve_view),
                                           .array = &arrays[ARRAY_DECKS],
                                           .rank = 2,
                                           .shape = {self->params->decks.count, 6},
                                           .data = self->boxes});
}

static const varve_subsystem dock_subsystem = {
    VARVE_SUBSYSTEM("old-dock"),
    .help = "Decks and kites",
    .stage = VARVE_MOVE,
    .behaviour = 1,
    .params = &param_table,
    VARVE_COMMANDS(commands),
    VARVE_EVENTS(events),
    VARVE_METRICS(metrics),
    VARVE_ARRAYS(arrays),
    VARVE_TIMERS(timers),
    VARVE_COUNTERS(counters),
    .solids = &solids,
    .create = create,
    .step = step,
    .visit = visit,
    .rebuild = show,
    .publish = publish,
};

VARVE_PLUGIN(dock_subsystem)
