/* A stand-in for an engine that a studio wraps: it publishes no array, and warms a cache that no
 * snapshot holds. It is built twice, with two ways to round its friction. */
#include <varve/subsystem.h>

#include <math.h>

enum { WAKING_FRAME = 7, SAMPLES = 10000, MOST_PUCKS = 9 };

typedef struct puck {
    varve_id id;
    double grip;
} puck;

typedef struct engine_params {
    VARVE_LIST(puck) pucks;
    double spike;
} engine_params;

typedef struct engine {
    varve_context *context;
    const engine_params *params;
    double friction[MOST_PUCKS];
    double samples[SAMPLES];
    double cache, warmed;
} engine;

static const varve_field puck_fields[] = {
    {VARVE_FIELD(puck, id), .required = true, .declares = "test-engine.puck", .help = "Its name"},
    {VARVE_FIELD(puck, grip), .max = 10, .help = "Its own friction"},
};
static const varve_table puck_table = {VARVE_TABLE(puck, puck_fields)};

static const varve_field param_fields[] = {
    {VARVE_LIST_FIELD(engine_params, pucks), .table = &puck_table, .max_count = MOST_PUCKS,
     .help = "The pucks"},
    {VARVE_FIELD(engine_params, spike), .max = 10, .help = "One of the samples, once it wakes"},
};
static const varve_table param_table = {VARVE_TABLE(engine_params, param_fields)};

static varve_status create(varve_context *context, const void *params, void **state) {
    engine *self = *state = varve_alloc(context->memory, 1, sizeof *self);
    if (self == NULL) {
        return VARVE_NO_MEMORY;
    }
    self->context = context;
    self->params = params;
    return VARVE_OK;
}

static varve_status step(void *state) {
    engine *self = state;
    self->warmed = ++self->cache;
    for (size_t i = 0; i < self->params->pucks.count && self->context->frame >= WAKING_FRAME; i++) {
        double grip = self->params->pucks.items[i].grip;
        self->friction[i] = SPLIT_ROOT ? sqrt(grip) * sqrt(2) : sqrt(grip * 2);
        self->samples[SAMPLES - 1] = self->params->spike;
    }
    return VARVE_OK;
}

static void visit(void *state, varve_visitor *visitor) {
    engine *self = state;
    varve_visit_values(visitor, "warmed", VARVE_F64, &self->warmed, 1);
    varve_visit_values(visitor, "samples", VARVE_F64, self->samples, SAMPLES);
    for (size_t i = 0; i < self->params->pucks.count; i++) {
        varve_visit_scope(visitor, self->params->pucks.items[i].id);
        varve_visit_values(visitor, "friction", VARVE_F64, &self->friction[i], 1);
    }
}

static const varve_subsystem engine_subsystem = {
    VARVE_SUBSYSTEM("test-engine"),
    .help = "Pucks whose state is in no array",
    .stage = VARVE_MOVE,
    .behaviour = 1,
    .params = &param_table,
    .create = create,
    .step = step,
    .visit = visit,
    .cannot = SPLIT_ROOT ? 0 : VARVE_CANNOT_RESTORE,
};

VARVE_PLUGIN(engine_subsystem)
