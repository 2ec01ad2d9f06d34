/* Blood's descriptor: its keys, commands, events, metrics and arrays. */
#include "blood/blood.h"

#define VELOCITY .unit = "m/s", .min = -1e6, .max = 1e6, .help = "The drops' velocity"
#define SPREAD                                                                                     \
    .unit = "m/s", .min = 0, .max = 1e6, .help = "The radius of a random velocity added to each"

static const varve_field surface_fields[] = {
    {VARVE_FIELD(blood_surface, id), .declares = "blood.surface", .help = "The surface's name"},
    {VARVE_LIST_FIELD(blood_surface, points), VARVE_POSITION, .required = true, .min_count = 2,
     .max_count = BLOOD_MAX_POINTS,
     .help = "A line that is solid from both sides; repeat the first point to close it"},
    {VARVE_FIELD(blood_surface, on_ground),
     .help = "Whether each point's y is measured from the terrain's surface"},
};
const varve_table blood_surface_table = {VARVE_TABLE(blood_surface, surface_fields)};

static bool check_emitter(const void *record, varve_complaint *complaint) {
    return varve_motion_check(&((const blood_emitter *)record)->motion, complaint);
}

static const varve_field emitter_fields[] = {
    {VARVE_FIELD(blood_emitter, id), .declares = "blood.emitter", .help = "The emitter's name"},
    VARVE_MOTION_FIELDS(blood_emitter, motion, true),
    {VARVE_FIELD(blood_emitter, rate), .unit = "1/s", .initial = 100, .min = 0, .max = 1e8,
     .help = "Drops a second"},
    {VARVE_FIELD(blood_emitter, velocity), VELOCITY},
    {VARVE_FIELD(blood_emitter, spread), SPREAD},
    {VARVE_FIELD(blood_emitter, duration), .unit = "s", .min = 1e-3, .max = 1e6,
     .help = "How long after it was added it stops; without this it never does"},
};
const varve_table blood_emitter_table = {VARVE_TABLE(blood_emitter, emitter_fields),
                                         .check = check_emitter};

static bool check_params(const void *record, varve_complaint *complaint) {
    const blood_params *params = record;
    size_t points = 0;
    for (size_t i = 0; i < params->surfaces.count; i++) {
        points += params->surfaces.items[i].points.count;
    }
    return points <= BLOOD_MAX_POINTS ||
           varve_complain(complaint, &params->surfaces,
                          "the surfaces have %zu points in all, and the most is %d", points,
                          BLOOD_MAX_POINTS);
}

static const varve_field param_fields[] = {
    {VARVE_FIELD(blood_params, plane_z), VARVE_POSITION,
     .help = "The z of the plane that the drops move in"},
    {VARVE_FIELD(blood_params, capacity), .initial = 100000, .min = 1, .max = 5e7,
     .help = "How many drops can live at once; any more are dropped"},
    {VARVE_FIELD(blood_params, lifetime), .unit = "s", .initial = 10, .min = 1e-3, .max = 1e6,
     .help = "How long a drop lives"},
    {VARVE_FIELD(blood_params, bounce), .initial = 0.2, .min = 0, .max = 1,
     .help = "The share of its speed into a surface that a drop rebounds with, before stickiness"},
    {VARVE_FIELD(blood_params, stickiness), .initial = 0.5, .min = 0, .max = 1,
     .help = "How much surfaces hold drops: at 1 they cling to walls and ceilings"},
    {VARVE_FIELD(blood_params, damping), .initial = 0.1, .min = 0, .max = 1,
     .help = "The share of its speed along a surface that a hit, or 1/60 s of sliding, takes"},
    {VARVE_FIELD(blood_params, spill), .initial = 1, .min = 0, .max = 1000,
     .help = "How readily a crowd of drops spreads along a surface"},
    {VARVE_FIELD(blood_params, spill_half_life), .unit = "s", .initial = 1, .min = 0.01, .max = 1e6,
     .help = "The time in which a cell's count of hits halves"},
    {VARVE_FIELD(blood_params, cell_size), .unit = "m", .initial = 0.1, .min = 1e-3, .max = 1e4,
     .help = "The edge of the cells that count hits"},
    {VARVE_FIELD(blood_params, max_cells), .initial = 32768, .min = 1, .max = 4194304,
     .help = "How many cells can hold a count at once; hits in others are not counted"},
    {VARVE_FIELD(blood_params, stride), .initial = 1, .min = 1, .max = BLOOD_TURN + 1,
     .help = "Each drop moves once in this many frames, by that much more"},
    {VARVE_FIELD(blood_params, particle_size), .unit = "m", .initial = 0.02, .min = 1e-6,
     .max = 1e3, .help = "The width of a drop's quad"},
    {VARVE_LIST_FIELD(blood_params, surfaces), .table = &blood_surface_table,
     .max_count = BLOOD_MAX_POINTS / 2, .help = "Lines that drops hit, besides the solids"},
    {VARVE_LIST_FIELD(blood_params, emitters), .table = &blood_emitter_table,
     .max_count = BLOOD_MAX_EMITTERS, .help = "Steady sources of drops"},
    {VARVE_FIELD(blood_params, hits_movers),
     .help = "Whether drops meet bodies and actors, and ride on what they cling to"},
};
static const varve_table param_table = {VARVE_TABLE(blood_params, param_fields),
                                        .check = check_params};

static const varve_field burst_fields[] = {
    {VARVE_FIELD(blood_burst, position), VARVE_POSITION, .help = "Where the drops start"},
    {VARVE_FIELD(blood_burst, on_ground), VARVE_ON_GROUND},
    {VARVE_FIELD(blood_burst, count), .initial = 100, .min = 0, .max = 1e9,
     .help = "How many drops"},
    {VARVE_FIELD(blood_burst, velocity), VELOCITY},
    {VARVE_FIELD(blood_burst, spread), SPREAD},
};
static const varve_table burst_table = {VARVE_TABLE(blood_burst, burst_fields)};

static const varve_field removal_fields[] = {
    {VARVE_FIELD(blood_removal, id), .refers = "blood.emitter blood.surface", .required = true,
     .help = "An emitter or a surface"},
    {VARVE_FORGET(blood_removal)},
};
static const varve_table removal_table = {VARVE_TABLE(blood_removal, removal_fields)};

static varve_status apply_burst(void *state, const varve_call *call) {
    blood_state *blood = state;
    VARVE_TRY(blood_surfaces_refresh(&blood->surfaces, blood->context));
    blood_run_burst(blood, call->args);
    return VARVE_OK;
}

static varve_status apply_add(void *state, const varve_call *call) {
    return blood_add_emitter(state, call->args);
}

static varve_status apply_emitter(void *state, const varve_call *call) {
    blood_state *blood = state;
    blood_emitter *emitter = blood_find_emitter(blood, ((const blood_emitter *)call->args)->id);
    if (!emitter) {
        return varve_refuse(blood->context, NULL, "there is no such emitter");
    }
    VARVE_TRY(varve_patch(blood->context, &blood_emitter_table, emitter, call));
    return blood_resume_emitter(blood, emitter);
}

static varve_status apply_add_surface(void *state, const varve_call *call) {
    blood_state *blood = state;
    blood_box changed;
    VARVE_TRY(blood_surfaces_add(&blood->surfaces, blood->context, call->args,
                                 blood->params->plane_z, &changed));
    blood_note_change(&blood->frame, changed);
    return VARVE_OK;
}

static varve_status apply_remove(void *state, const varve_call *call) {
    blood_state *blood = state;
    varve_id id = ((const blood_removal *)call->args)->id;
    blood_box changed;
    if (!blood_remove_emitter(blood, id) &&
        blood_surfaces_remove(&blood->surfaces, blood->context, id, &changed)) {
        blood_note_change(&blood->frame, changed);
    }
    return VARVE_OK;
}

static const varve_command_type commands[] = {
    {VARVE_COMMAND("burst"), .table = &burst_table, .apply = apply_burst,
     .help = "Emits drops all at once"},
    {VARVE_COMMAND("add"), .table = &blood_emitter_table, .apply = apply_add,
     .help = "Adds an emitter; one with no id is gone once its duration is over"},
    {VARVE_COMMAND("emitter"), .table = &blood_emitter_table, .patches = true,
     .apply = apply_emitter, .help = "Changes an emitter"},
    {VARVE_COMMAND("add_surface"), .table = &blood_surface_table, .apply = apply_add_surface,
     .help = "Adds a surface"},
    {VARVE_COMMAND("remove"), .table = &removal_table, .removes = true, .apply = apply_remove,
     .help = "Removes an emitter, whose drops live on, or a surface, whose drops fall"},
};

static const varve_field splat_fields[] = {
    {VARVE_FIELD(varve_blood_splat, point), .unit = "m", .help = "The mean place of the hits"},
    {VARVE_FIELD(varve_blood_splat, count), .help = "How many hits"},
    {VARVE_FIELD(varve_blood_splat, speed), .unit = "m/s",
     .help = "The greatest speed into the surface among them"},
};
static const varve_table splat_table = {VARVE_TABLE(varve_blood_splat, splat_fields)};

static const varve_event_type events[] = {
    [BLOOD_SPLAT] = {VARVE_EVENT("splat"), .table = &splat_table,
                     .help = "The drops that landed in one cell in this frame"},
};

static const varve_quantity metrics[] = {
    [BLOOD_ALIVE] = {VARVE_QUANTITY("alive"), .help = "Drops in the pool"},
    [BLOOD_DROPPED] = {VARVE_QUANTITY("dropped"), .help = "Drops that found the pool full, so far"},
    [BLOOD_RESTING_COUNT] = {VARVE_QUANTITY("resting"), .help = "Drops that lie still"},
    [BLOOD_MIN_X] = {VARVE_QUANTITY("min_x"), .unit = "m", .help = "The least x of a drop, or 0"},
    [BLOOD_MAX_X] = {VARVE_QUANTITY("max_x"), .unit = "m", .help = "The greatest x, or 0"},
    [BLOOD_MIN_Y] = {VARVE_QUANTITY("min_y"), .unit = "m", .help = "The least y of a drop, or 0"},
    [BLOOD_MAX_Y] = {VARVE_QUANTITY("max_y"), .unit = "m", .help = "The greatest y, or 0"},
    [BLOOD_EMITTED] = {VARVE_QUANTITY("emitted"), .help = "Drops so far, the dropped included"},
    [BLOOD_EXPIRED] = {VARVE_QUANTITY("expired"), .help = "Drops whose lifetime is over, so far"},
    [BLOOD_CELLS] = {VARVE_QUANTITY("cells"), .help = "Cells that hold a count of hits"},
};

/* The pool and the cells are hashed as state, which is faster than through these views. */
static const varve_array arrays[] = {
    [BLOOD_POSITION] = {VARVE_ARRAY("position", VARVE_F64, VARVE_POINTS), .unit = "m",
                        .self_hashed = true, .colour = 0xa8101c, .help = "Each drop's x and y"},
    [BLOOD_VELOCITY] = {VARVE_ARRAY("velocity", VARVE_F64, VARVE_PLAIN), .unit = "m/s",
                        .self_hashed = true, .help = "Each drop's velocity along x and y"},
    [BLOOD_SPILL] = {VARVE_ARRAY("spill", VARVE_F64, VARVE_PLAIN), .self_hashed = true,
                     .help = "For each cell hit lately: its centre's x and y, and its count"},
    [BLOOD_QUADS] = {VARVE_ARRAY("quads", VARVE_F64, VARVE_POLYGONS), .unit = "m", .derived = true,
                     .self_hashed = true, .colour = 0xa8101c,
                     .help = "The mesh: x and y of the four corners of each drop"},
    [BLOOD_SEGMENTS] = {VARVE_ARRAY("surfaces", VARVE_F64, VARVE_STRANDS), .unit = "m",
                        .colour = 0x707880, .help = "The two ends of each segment of a surface"},
};

static const varve_quantity timers[] = {
    [BLOOD_TIME_EMIT] = {VARVE_QUANTITY("emit"), .help = "Expiring drops and running the emitters"},
    [BLOOD_TIME_MOVE] = {VARVE_QUANTITY("move"), .help = "Moving the drops among the surfaces"},
    [BLOOD_TIME_WORLD] = {VARVE_QUANTITY("world"), .help = "Moving the drops that are near solids"},
    [BLOOD_TIME_SPILL] = {VARVE_QUANTITY("spill"), .help = "Counting hits and raising splats"},
};

static const varve_quantity counters[] = {
    [BLOOD_CASTS] = {VARVE_QUANTITY("casts"), .help = "Line casts against the surfaces"},
    [BLOOD_RAYS] = {VARVE_QUANTITY("rays"), .help = "Rays against the solids, for moving drops"},
    [BLOOD_HITS] = {VARVE_QUANTITY("hits"), .help = "Hits, those of sliding drops included"},
    [BLOOD_LOST_HITS] = {VARVE_QUANTITY("lost_hits"),
                         .help = "Hits that made no splat because max_cells was reached"},
    [BLOOD_INDEXED] = {VARVE_QUANTITY("indexed"),
                       .help =
                           "Segments put into the map of the surfaces, singly or by building it"},
    [BLOOD_EMITTERS] = {VARVE_QUANTITY("emitters"),
                        .help = "Emitters that were run, or found to be spent"},
};

const varve_subsystem varve_blood_subsystem = {
    VARVE_SUBSYSTEM("blood"),
    .help = "Drops in a plane that splat, cling, slide and pool, and never tunnel",
    .stage = VARVE_REACT,
    .behaviour = 1,
    .params = &param_table,
    VARVE_COMMANDS(commands),
    VARVE_EVENTS(events),
    VARVE_METRICS(metrics),
    VARVE_ARRAYS(arrays),
    VARVE_TIMERS(timers),
    VARVE_COUNTERS(counters),
    .create = blood_create,
    .start = blood_start,
    .step = blood_step,
    .visit = blood_visit,
    .rebuild = blood_rebuild,
    .restored = blood_restored,
    .publish = blood_publish,
    .check = blood_check,
    .destroy = blood_destroy,
};
