/* The keys of plants, fields and the wind. */
#include "vegetation/vegetation.h"

static const char *const kinds[] = {"skinned", "rigid", NULL};

/* These give the rows of a struct in a record, where `path` leads to it. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot be parenthesised */
#define TIMING_FIELDS(record, path, settle_default, watchdog_default, distance_default, scope)     \
    {VARVE_FIELD_AS("settle", record, path timing.settle), .unit = "s",                            \
     .initial = (settle_default), .min = 0, .max = 3600,                                           \
     .help = "How long a plant stays dynamic after its last actor" scope},                         \
    {VARVE_FIELD_AS("watchdog", record, path timing.watchdog), .unit = "s",                        \
     .initial = (watchdog_default), .min = 1e-3, .max = 3600,                                      \
     .help = "How often a dynamic plant looks for a lost exit" scope},                             \
    {VARVE_FIELD_AS("watchdog_distance", record, path timing.watchdog_distance), .unit = "m",      \
     .initial = (distance_default), .min = 0, .max = 1e4,                                          \
     .help = "How far away an actor must be for its exit to count as lost" scope}

#define PLANT_FIELDS(record, path)                                                                 \
    {VARVE_FIELD_AS("on_ground", record, path on_ground), VARVE_ON_GROUND},                        \
    {VARVE_FIELD_AS("kind", record, path kind), .choices = kinds,                                  \
     .help = "Whether each stem bends, or the whole plant only tilts"},                            \
    {VARVE_FIELD_AS("height", record, path height), .unit = "m", .initial = 1, .min = 0.01,        \
     .max = 100, .help = "The length of a stem"},                                                  \
    {VARVE_FIELD_AS("stems", record, path stems), .initial = 6, .min = 1,                          \
     .max = VARVE_MAX_STEMS, .help = "How many stems a plant has"},                                \
    {VARVE_FIELD_AS("arch", record, path arch), .unit = "deg", .initial = -1, .min = 0,            \
     .max = 120, .help = "The lean of its outermost upper bone at rest; at 60 it is a fern"},      \
    {VARVE_FIELD_AS("trigger", record, path trigger), .unit = "m", .initial_vector = {2, 2, 2},    \
     .min = 0.01, .max = 1000,                                                                     \
     .help = "The edges of the box, centred on a plant's root, that wakes it"},                    \
    TIMING_FIELDS(record, path, -1, -1, -1, ", in place of the subsystem's")
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

static const varve_field plant_fields[] = {
    {VARVE_FIELD(vegetation_def, id), .declares = "vegetation.plant", .required = true,
     .help = "The plant's name"},
    {VARVE_FIELD(vegetation_def, position), VARVE_POSITION, .help = "Its root"},
    PLANT_FIELDS(vegetation_def, ),
};

const varve_table vegetation_plant_table = {VARVE_TABLE(vegetation_def, plant_fields)};

static const varve_field field_fields[] = {
    {VARVE_FIELD_AS("id", vegetation_field_def, plant.id), .declares = "vegetation.field",
     .required = true, .help = "The field's name"},
    {VARVE_FIELD_AS("position", vegetation_field_def, plant.position), VARVE_POSITION,
     .help = "Its centre; a plant with no ground under it stands at this height"},
    {VARVE_FIELD_AS("size", vegetation_field_def, area.size), .unit = "m", .required = true,
     .min = 0.01, .max = 1e5, .help = "Its extent along x and z"},
    {VARVE_FIELD_AS("count", vegetation_field_def, area.count), .required = true, .min = 0,
     .max = VEGETATION_MOST_PLANTS, .help = "How many plants it has"},
    {VARVE_FIELD_AS("ceiling", vegetation_field_def, area.ceiling), .unit = "m", .initial = 1e4,
     .min = 0, .max = 1e4,
     .help = "How far above its position the plants are dropped from; lower it under a roof"},
    PLANT_FIELDS(vegetation_field_def, plant.),
};

const varve_table vegetation_field_table = {VARVE_TABLE(vegetation_field_def, field_fields)};

static const varve_field wind_fields[] = {
    {VARVE_FIELD(vegetation_wind, direction), VARVE_DIRECTION, .initial_vector = {1, 0, 0},
     .help = "Where it blows to; only its level part leans a plant"},
    {VARVE_FIELD(vegetation_wind, strength), .min = 0, .max = 10,
     .help = "The tangent of the lean that a gust gives a plant"},
    {VARVE_FIELD(vegetation_wind, frequency), .unit = "Hz", .initial = 0.5, .min = 0, .max = 100,
     .help = "How often it gusts"},
};

const varve_table vegetation_wind_table = {VARVE_TABLE(vegetation_wind, wind_fields)};

static bool check_params(const void *record, varve_complaint *complaint) {
    const vegetation_params *params = record;
    size_t total = params->plants.count;
    for (size_t i = 0; i < params->fields.count; i++) {
        total += (size_t)params->fields.items[i].area.count;
        if (total > VEGETATION_MOST_PLANTS) {
            return varve_complain(complaint, &params->fields.items[i].area.count,
                                  "this makes %zu plants in all, and the limit is %d", total,
                                  VEGETATION_MOST_PLANTS);
        }
    }
    return true;
}

static const varve_field params_fields[] = {
    {VARVE_LIST_FIELD(vegetation_params, plants), .table = &vegetation_plant_table,
     .max_count = VEGETATION_MOST_STANDS / 2, .help = "Plants with names of their own"},
    {VARVE_LIST_FIELD(vegetation_params, fields), .table = &vegetation_field_table,
     .max_count = 10000, .help = "Rectangles of plants, scattered at random onto the ground"},
    {VARVE_FIELD(vegetation_params, wind), .table = &vegetation_wind_table,
     .help = "The wind, which moves static and dynamic plants alike"},
    TIMING_FIELDS(vegetation_params, , 1, 2, 5, ""),
    {VARVE_FIELD(vegetation_params, max_dynamic), .initial = 10000, .min = 1, .max = 100000,
     .help = "How many plants may be dynamic at once; others wait for room"},
    {VARVE_FIELD(vegetation_params, pushed_by_bodies),
     .help = "Whether bodies wake and push plants, as actors do"},
};

const varve_table vegetation_params_table = {VARVE_TABLE(vegetation_params, params_fields),
                                             .check = check_params};
