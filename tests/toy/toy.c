/* toy-cells: a subsystem that the harness has never heard of. Colonies are small grids whose cells
 * grow at random. Its `fault` parameter plants the bugs that the checks exist to find. */
#include "toy.h"

#include <stdlib.h>
#include <unistd.h>

enum { MAX_SIDE = 16, RIPE = 255, WORK_TASKS = 8 };
enum { NO_FAULT, THREADS, KERNEL, SNAPSHOT, STALE, STAMP, COUNTER, INVARIANT, CRASH, HANG };
enum { EVENT_RIPENED };
enum { METRIC_TOTAL, METRIC_RIPE, METRIC_COLONIES };
enum { ARRAY_LEVEL, ARRAY_LAYERS };
enum { TIMER_GROW };
enum { COUNTER_WORK };

typedef struct colony_def {
    varve_id id;
    varve_vec3 position;
    bool on_ground;
    varve_ivec3 size;
    double rate;
} colony_def;

typedef struct toy_params {
    VARVE_LIST(colony_def) colonies;
    int32_t work;
    int32_t fault;
    int32_t fault_frame;
    int32_t fault_level;
} toy_params;

typedef struct poke_args {
    varve_id id;
    varve_ivec3 cell;
    int32_t level;
} poke_args;

typedef struct tune_args {
    varve_id id;
    double rate;
} tune_args;

typedef struct remove_args {
    varve_id id;
    bool forget;
} remove_args;

typedef struct ripened_row {
    varve_vec3 position;
    int32_t cell;
} ripened_row;

typedef struct colony {
    colony_def def;
    uint8_t level[MAX_SIDE * MAX_SIDE * MAX_SIDE];
    double remainder;          /* of growth, carried to the next frame */
    uint64_t draws;            /* random numbers used so far */
    uint32_t layers[MAX_SIDE]; /* derived: the sum of each z layer */
    uint64_t stamp;
} colony;

typedef struct toy {
    varve_context *context;
    const toy_params *params;
    VARVE_LIST(colony) colonies;
    uint8_t provoked; /* a poke has reached fault_level */
    uint64_t rounds;  /* of busy work in a task */
    uint64_t spun[WORK_TASKS];
} toy;

/* ---- Tables --------------------------------------------------------------------------------- */

#define COLONY "toy-cells.colony"
#define RATE .unit = "1/s", .min = 0, .max = 1e4, .help = "Levels added to random cells"

static const varve_field colony_fields[] = {
    {VARVE_FIELD(colony_def, id), .required = true, .declares = COLONY, .help = "Its name"},
    {VARVE_FIELD(colony_def, position), VARVE_POSITION, .help = "Its low corner"},
    {VARVE_FIELD(colony_def, on_ground), VARVE_ON_GROUND},
    {VARVE_FIELD(colony_def, size), .initial_vector = {4, 4, 4}, .min = 1, .max = MAX_SIDE,
     .help = "Cells of a metre along each axis"},
    {VARVE_FIELD(colony_def, rate), RATE, .initial = 100},
};
static const varve_table colony_table = {VARVE_TABLE(colony_def, colony_fields)};

static const char *const fault_names[] = {"none",  "threads", "kernel",  "snapshot",
                                          "stale", "stamp",   "counter", "invariant",
                                          "crash", "hang",    NULL};

static const varve_field param_fields[] = {
    {VARVE_LIST_FIELD(toy_params, colonies), .table = &colony_table, .max_count = 1000,
     .help = "The colonies at the start"},
    {VARVE_FIELD(toy_params, work), .min = 0, .max = 1e6,
     .help = "Thousands of rounds of busy work in a step, which change no result"},
    {VARVE_FIELD(toy_params, fault), .choices = fault_names, .help = "The bug to plant"},
    {VARVE_FIELD(toy_params, fault_frame), .initial = 5, .min = 0, .max = 1e9,
     .help = "The frame from which the bug strikes"},
    {VARVE_FIELD(toy_params, fault_level), .initial = RIPE + 1, .min = 0, .max = RIPE + 1,
     .help = "A poke to this level or above makes the bug strike sooner"},
};
static const varve_table param_table = {VARVE_TABLE(toy_params, param_fields)};

static const varve_field poke_fields[] = {
    {VARVE_FIELD(poke_args, id), .required = true, .refers = COLONY, .help = "The colony"},
    {VARVE_FIELD(poke_args, cell), .min = 0, .max = MAX_SIDE - 1, .help = "The cell's x, y and z"},
    {VARVE_FIELD(poke_args, level), .required = true, .min = 0, .max = RIPE,
     .help = "Its new level"},
};
static const varve_table poke_table = {VARVE_TABLE(poke_args, poke_fields)};

static const varve_field tune_fields[] = {
    {VARVE_FIELD(tune_args, id), .required = true, .refers = COLONY, .help = "The colony"},
    {VARVE_FIELD(tune_args, rate), RATE, .required = true},
};
static const varve_table tune_table = {VARVE_TABLE(tune_args, tune_fields)};

static const varve_field remove_fields[] = {
    {VARVE_FIELD(remove_args, id), .required = true, .refers = COLONY, .help = "The colony"},
    {VARVE_FORGET(remove_args)},
};
static const varve_table remove_table = {VARVE_TABLE(remove_args, remove_fields)};

static const varve_field ripened_fields[] = {
    {VARVE_FIELD(ripened_row, position), VARVE_POSITION, .help = "The colony's low corner"},
    {VARVE_FIELD(ripened_row, cell), .min = 0, .max = MAX_SIDE * MAX_SIDE * MAX_SIDE,
     .help = "The cell's place in the grid"},
};
static const varve_table ripened_table = {VARVE_TABLE(ripened_row, ripened_fields)};

static const varve_event_type events[] = {
    {VARVE_EVENT("ripened"), .table = &ripened_table, .help = "A cell has reached level 255"},
};

static const varve_quantity metrics[] = {
    {VARVE_QUANTITY("total"), .of = COLONY, .help = "The sum of the cells' levels"},
    {VARVE_QUANTITY("ripe"), .of = COLONY, .help = "Cells at level 255"},
    {VARVE_QUANTITY("colonies"), .help = "How many colonies there are"},
};

static const varve_array arrays[] = {
    {VARVE_ARRAY("level", VARVE_U8, VARVE_VOXELS), .colour = 0x66aa44, .help = "Each cell's level"},
    {VARVE_ARRAY("layers", VARVE_U32, VARVE_PLAIN), .derived = true,
     .help = "The sum of the levels in each z layer"},
};

static const varve_quantity timers[] = {
    {VARVE_QUANTITY("grow"), .help = "Growing the cells, and the busy work"},
};

static const varve_quantity counters[] = {
    {VARVE_QUANTITY("work"), .help = "Levels added, and thousands of rounds of busy work"},
};

/* ---- Colonies ------------------------------------------------------------------------------- */

static bool strikes(const toy *self, int32_t fault) {
    return self->params->fault == fault &&
           (self->provoked || self->context->frame >= self->params->fault_frame);
}

static size_t layer_cells(const colony *c) {
    return (size_t)c->def.size.x * (size_t)c->def.size.y;
}

static size_t cells(const colony *c) {
    return layer_cells(c) * (size_t)c->def.size.z;
}

static colony *find(toy *self, varve_id id) {
    colony *c = self->colonies.items;
    while (c->def.id != id) {
        c++;
    }
    return c;
}

static void set_level(toy *self, colony *c, size_t cell, uint8_t level) {
    if (level == RIPE && c->level[cell] != RIPE) {
        ripened_row row = {c->def.position, (int32_t)cell};
        varve_emit(self->context, EVENT_RIPENED, c->def.id, &row);
    }
    if (!strikes(self, STALE)) {
        c->layers[cell / layer_cells(c)] += (uint32_t)(level - c->level[cell]);
    }
    if (!strikes(self, STAMP)) {
        c->stamp = self->context->stamp;
    }
    c->level[cell] = level;
}

static void grow(toy *self, colony *c) {
    c->remainder += c->def.rate * self->context->dt;
    uint64_t levels = (uint64_t)c->remainder;
    c->remainder -= (double)levels;
    uint64_t stream = varve_stream(self->context, c->def.id, "growth");
    for (uint64_t i = 0; i < levels; i++) {
        size_t cell = varve_random(stream, c->draws++) % cells(c);
        if (c->level[cell] < RIPE) {
            set_level(self, c, cell, (uint8_t)(c->level[cell] + 1));
        }
    }
    varve_count(self->context, COUNTER_WORK, levels);
}

static varve_status add_colony(toy *self, const colony_def *def) {
    colony c = {.def = *def, .stamp = self->context->stamp};
    if (def->on_ground) {
        c.def.position.y += varve_ground(self->context, def->position.x, def->position.z);
    }
    return VARVE_PUSH(self->context->memory, &self->colonies, c) ? VARVE_OK : VARVE_NO_MEMORY;
}

/* ---- Commands ------------------------------------------------------------------------------- */

static varve_status apply_add(void *state, const varve_call *call) {
    return add_colony(state, call->args);
}

static varve_status apply_remove(void *state, const varve_call *call) {
    toy *self = state;
    const remove_args *args = call->args;
    *find(self, args->id) = self->colonies.items[self->colonies.count - 1];
    self->colonies.count--;
    return VARVE_OK;
}

static varve_status apply_tune(void *state, const varve_call *call) {
    const tune_args *args = call->args;
    find(state, args->id)->def.rate = args->rate;
    return VARVE_OK;
}

static varve_status apply_poke(void *state, const varve_call *call) {
    toy *self = state;
    const poke_args *args = call->args;
    colony *c = find(self, args->id);
    varve_ivec3 at = args->cell, size = c->def.size;
    if (at.x >= size.x || at.y >= size.y || at.z >= size.z) {
        return varve_refuse(self->context, NULL, "the cell is outside the colony");
    }
    if (args->level >= self->params->fault_level) {
        self->provoked = true;
    }
    int32_t cell = (at.z * size.y + at.y) * size.x + at.x;
    set_level(self, c, (size_t)cell, (uint8_t)args->level);
    return VARVE_OK;
}

static const varve_command_type commands[] = {
    {VARVE_COMMAND("add"), .table = &colony_table, .apply = apply_add, .help = "Adds a colony"},
    {VARVE_COMMAND("remove"), .table = &remove_table, .removes = true, .apply = apply_remove,
     .help = "Removes a colony"},
    {VARVE_COMMAND("tune"), .table = &tune_table, .apply = apply_tune,
     .help = "Changes how fast a colony grows"},
    {VARVE_COMMAND("poke"), .table = &poke_table, .apply = apply_poke,
     .help = "Sets one cell's level"},
};

/* ---- The frame ------------------------------------------------------------------------------ */

static varve_status create(varve_context *context, const void *params, void **state) {
    toy *self = varve_alloc(context->memory, 1, sizeof *self);
    if (!self) {
        return VARVE_NO_MEMORY;
    }
    *self = (toy){.context = context, .params = params};
    *state = self;

    /* TOY_SLOWDOWN stands for a slower build: more time, in percent, for the same counted work. */
    const char *slowdown = getenv("TOY_SLOWDOWN");
    double percent = slowdown ? varve_clamp(strtod(slowdown, NULL), -100, 1e6) : 0;
    self->rounds = (uint64_t)(self->params->work * (1000 + 10 * percent) / WORK_TASKS);

    for (size_t i = 0; i < self->params->colonies.count; i++) {
        VARVE_TRY(add_colony(self, &self->params->colonies.items[i]));
    }
    return VARVE_OK;
}

static varve_status measure(void *state) {
    toy *self = state;
    for (size_t i = 0; i < self->colonies.count; i++) {
        const colony *c = &self->colonies.items[i];
        double total = 0, ripe = 0;
        for (size_t cell = 0; cell < cells(c); cell++) {
            total += c->level[cell];
            ripe += c->level[cell] == RIPE;
        }
        varve_set_metric(self->context, c->def.id, METRIC_TOTAL, total);
        varve_set_metric(self->context, c->def.id, METRIC_RIPE, ripe);
    }
    varve_set_metric(self->context, 0, METRIC_COLONIES, (double)self->colonies.count);
    return VARVE_OK;
}

static void spin(void *user, size_t index, uint32_t worker) {
    (void)worker;
    toy *self = user;
    uint64_t value = index;
    for (uint64_t round = 0; round < self->rounds; round++) {
        value = varve_mix(value, round);
    }
    self->spun[index] = value;
}

static void misbehave(toy *self) {
    const varve_context *context = self->context;
    bool wrong = (strikes(self, THREADS) && context->workers > 1) ||
                 (strikes(self, KERNEL) && context->kernel == VARVE_KERNEL_REFERENCE);
    if (wrong && self->colonies.count > 0) {
        colony *c = self->colonies.items;
        set_level(self, c, cells(c) - 1, c->level[cells(c) - 1] ^ 64U);
    }
    if (strikes(self, COUNTER)) {
        varve_count(self->context, COUNTER_WORK, context->workers);
    }
    if (strikes(self, CRASH)) {
        abort();
    }
    while (strikes(self, HANG)) {
        sleep(1000);
    }
}

static varve_status step(void *state) {
    toy *self = state;
    varve_timer_start(self->context, TIMER_GROW);
    for (size_t i = 0; i < self->colonies.count; i++) {
        grow(self, &self->colonies.items[i]);
    }
    if (self->rounds > 0) {
        varve_parallel(self->context, WORK_TASKS, spin, self);
    }
    varve_count(self->context, COUNTER_WORK, (uint64_t)self->params->work);
    varve_timer_stop(self->context, TIMER_GROW);
    misbehave(self);
    return measure(self);
}

/* ---- State ---------------------------------------------------------------------------------- */

static void visit(void *state, varve_visitor *visitor) {
    toy *self = state;
    varve_visit_values(visitor, "provoked", VARVE_U8, &self->provoked, 1);
    size_t count = self->colonies.count;
    if (!varve_visit_count(visitor, "colonies", &count, 1000000)) {
        return;
    }
    if (varve_visiting(visitor) == VARVE_LOADING &&
        !VARVE_RESIZE(self->context->memory, &self->colonies, count)) {
        varve_fail(self->context, VARVE_NO_MEMORY, "out of memory");
        return;
    }
    for (size_t i = 0; i < count; i++) {
        colony *c = &self->colonies.items[i];
        varve_visit_scope(visitor, i);
        varve_visit_record(visitor, "colony", &colony_table, &c->def);
        varve_visit_values(visitor, "remainder", VARVE_F64, &c->remainder, 1);
        if (self->params->fault != SNAPSHOT) {
            varve_visit_values(visitor, "draws", VARVE_U64, &c->draws, 1);
        }
        if (varve_visiting(visitor) != VARVE_HASHING) {
            varve_visit_values(visitor, "level", VARVE_U8, c->level, cells(c));
        }
    }
}

static varve_status rebuild(void *state) {
    toy *self = state;
    for (size_t i = 0; i < self->colonies.count; i++) {
        colony *c = &self->colonies.items[i];
        for (size_t z = 0; z < MAX_SIDE; z++) {
            c->layers[z] = 0;
        }
        for (size_t cell = 0; cell < cells(c); cell++) {
            c->layers[cell / layer_cells(c)] += c->level[cell];
        }
        c->stamp = self->context->stamp;
    }
    return VARVE_OK;
}

static void publish(const void *state, varve_publisher *publisher) {
    const toy *self = state;
    for (size_t i = 0; i < self->colonies.count; i++) {
        const colony *c = &self->colonies.items[i];
        varve_ivec3 size = c->def.size;
        varve_publish(publisher,
                      &(varve_view){.size = sizeof(varve_view),
                                    .array = &arrays[ARRAY_LEVEL],
                                    .id = c->def.id,
                                    .rank = 3,
                                    .shape = {(size_t)size.z, (size_t)size.y, (size_t)size.x},
                                    .data = c->level,
                                    .origin = c->def.position,
                                    .stamp = c->stamp});
        varve_publish(publisher, &(varve_view){.size = sizeof(varve_view),
                                               .array = &arrays[ARRAY_LAYERS],
                                               .id = c->def.id,
                                               .rank = 1,
                                               .shape = {(size_t)size.z},
                                               .data = c->layers,
                                               .stamp = c->stamp});
    }
}

static varve_status check(const void *state) {
    const toy *self = state;
    for (size_t i = 0; i < self->colonies.count; i++) {
        const colony *c = &self->colonies.items[i];
        if (strikes(self, INVARIANT) || !(c->remainder >= 0 && c->remainder < 1)) {
            return varve_fail(self->context, VARVE_BROKEN, "%s has lost track of its growth",
                              varve_name(self->context, c->def.id));
        }
    }
    return VARVE_OK;
}

const varve_subsystem toy_subsystem = {
    VARVE_SUBSYSTEM("toy-cells"),
    .help = "Grids of cells that grow at random, for testing the harness",
    .stage = VARVE_REACT,
    .behaviour = 1,
    .params = &param_table,
    VARVE_COMMANDS(commands),
    VARVE_EVENTS(events),
    VARVE_METRICS(metrics),
    VARVE_ARRAYS(arrays),
    VARVE_TIMERS(timers),
    VARVE_COUNTERS(counters),
    .create = create,
    .start = measure,
    .step = step,
    .visit = visit,
    .rebuild = rebuild,
    .publish = publish,
    .check = check,
};

VARVE_PLUGIN(toy_subsystem)
