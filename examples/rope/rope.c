/* A plugin: a rope that hangs from one end and drapes over whatever is solid.
 *
 *     cc -shared -fPIC -O2 $(pkg-config --cflags varve) rope.c -o rope.so
 *     varve run rope.json --plugin rope.so
 */
#include <varve/subsystem.h>

enum { KNOTS = 33, PASSES = 24 };
static const double thickness = 0.02;

typedef struct rope_params {
    varve_vec3 from, to;
} rope_params;

typedef struct rope_pin {
    varve_vec3 position;
} rope_pin;

typedef struct rope {
    varve_context *context;
    double link; /* the distance between knots */
    varve_vec3 knots[KNOTS], before[KNOTS];
} rope;

static const varve_field param_fields[] = {
    {VARVE_FIELD(rope_params, from), VARVE_POSITION, .help = "The end that is pinned"},
    {VARVE_FIELD(rope_params, to), VARVE_POSITION, .required = true,
     .help = "Where the free end starts"},
};
static const varve_table param_table = {VARVE_TABLE(rope_params, param_fields)};

static const varve_field pin_fields[] = {
    {VARVE_FIELD(rope_pin, position), VARVE_POSITION, .required = true, .help = "The new place"},
};
static const varve_table pin_table = {VARVE_TABLE(rope_pin, pin_fields)};

enum { METRIC_END_Y };
static const varve_quantity metrics[] = {
    {VARVE_QUANTITY("end_y"), .unit = "m", .help = "The height of the free end"},
};

enum { COUNTER_CONTACTS };
static const varve_quantity counters[] = {
    {VARVE_QUANTITY("contacts"), .help = "Times that a knot was pushed out of a solid"},
};

static const varve_array arrays[] = {
    {VARVE_ARRAY("knots", VARVE_F64, VARVE_STRANDS), .unit = "m", .colour = 0xc8a060,
     .help = "The knots, from the pinned end"},
};

static varve_status create(varve_context *context, const void *params, void **state) {
    const rope_params *ends = params;
    rope *self = *state = varve_alloc(context->memory, 1, sizeof *self);
    if (self == NULL) {
        return VARVE_NO_MEMORY;
    }
    self->context = context;
    self->link = varve_length(varve_sub(ends->to, ends->from)) / (KNOTS - 1);
    for (int i = 0; i < KNOTS; i++) {
        self->knots[i] = self->before[i] = varve_lerp(ends->from, ends->to, i / (KNOTS - 1.0));
    }
    varve_set_metric(context, 0, METRIC_END_Y, ends->to.y);
    return VARVE_OK;
}

static varve_status pin(void *state, const varve_call *call) {
    ((rope *)state)->knots[0] = ((const rope_pin *)call->args)->position;
    return VARVE_OK;
}

/* Moves a knot towards a place, and slides it along the first solid in the way. */
static void move(rope *self, int knot, varve_vec3 target) {
    varve_convex ball = varve_convex_of(&(varve_shape){.kind = VARVE_SPHERE, .radius = thickness});
    varve_vec3 along = varve_sub(target, self->knots[knot]);
    for (int slide = 0; slide < 2; slide++) {
        varve_hit hit;
        ball.centre = self->knots[knot];
        varve_sweep(self->context, VARVE_BLOCKS_MOTION, &ball, &along, &hit, 1);
        self->knots[knot] = varve_advance(ball.centre, along, varve_min(hit.t, 1));
        if (hit.t == VARVE_MISS) {
            return;
        }
        varve_count(self->context, COUNTER_CONTACTS, 1);
        along = varve_scale(along, 1 - hit.t);
        along = varve_advance(along, hit.normal, 1e-6 - varve_dot(along, hit.normal));
    }
}

static varve_status step(void *state) {
    rope *self = state;
    double dt = self->context->dt;
    varve_vec3 wanted[KNOTS] = {self->knots[0]};
    for (int i = 1; i < KNOTS; i++) {
        varve_vec3 coast = varve_scale(varve_sub(self->knots[i], self->before[i]), 0.97);
        wanted[i] =
            varve_advance(varve_add(self->knots[i], coast), self->context->gravity, dt * dt);
        self->before[i] = self->knots[i];
    }
    for (int pass = 0; pass < PASSES; pass++) {
        for (int i = 1; i < KNOTS; i++) {
            varve_vec3 span = varve_sub(wanted[i], wanted[i - 1]);
            double stretch = varve_max(varve_length(span) - self->link, 0);
            varve_vec3 pull = varve_scale(varve_normalize(span), i == 1 ? stretch : stretch / 2);
            wanted[i] = varve_sub(wanted[i], pull);
            wanted[i - 1] = i == 1 ? wanted[0] : varve_add(wanted[i - 1], pull);
        }
    }
    for (int i = 1; i < KNOTS; i++) {
        move(self, i, wanted[i]);
    }
    varve_set_metric(self->context, 0, METRIC_END_Y, self->knots[KNOTS - 1].y);
    return VARVE_OK;
}

static void visit(void *state, varve_visitor *visitor) {
    rope *self = state;
    varve_visit_values(visitor, "knots", VARVE_F64, self->knots, 3 * KNOTS);
    varve_visit_values(visitor, "before", VARVE_F64, self->before, 3 * KNOTS);
}

static void publish(const void *state, varve_publisher *publisher) {
    varve_publish(publisher, &(varve_view){.size = sizeof(varve_view),
                                           .array = &arrays[0],
                                           .rank = 3,
                                           .shape = {1, KNOTS, 3},
                                           .data = ((const rope *)state)->knots});
}

static varve_status check(const void *state) {
    const rope *self = state;
    for (int i = 0; i < KNOTS; i++) {
        if (!(varve_length(self->knots[i]) + varve_length(self->before[i]) < 1e12)) {
            return varve_fail(self->context, VARVE_BROKEN, "knot %d is out of range", i);
        }
    }
    return VARVE_OK;
}

/* The rope has nothing to derive after a load, but a snapshot may hold any numbers. */
static varve_status rebuild(void *state) {
    return check(state);
}

static const varve_command_type commands[] = {
    {VARVE_COMMAND("pin"), .table = &pin_table, .apply = pin, .help = "Moves the pinned end"},
};

static const varve_subsystem rope_subsystem = {
    VARVE_SUBSYSTEM("my-rope"),
    .help = "A rope that hangs on the world's solids",
    .stage = VARVE_REACT,
    .behaviour = 1,
    .params = &param_table,
    VARVE_COMMANDS(commands),
    VARVE_METRICS(metrics),
    VARVE_ARRAYS(arrays),
    VARVE_COUNTERS(counters),
    .create = create,
    .step = step,
    .visit = visit,
    .rebuild = rebuild,
    .publish = publish,
    .check = check,
};

VARVE_PLUGIN(rope_subsystem)
