/* The state of the vegetation subsystem, and what its files offer one another. */
#ifndef VEGETATION_VEGETATION_H
#define VEGETATION_VEGETATION_H

#include "containers/hash_map.h"
#include "containers/sort.h"
#include "vegetation/pose.h"

#include <varve/events.h>
#include <varve/subsystem.h>

enum {
    VEGETATION_SCALES = 32,
    VEGETATION_MOST_STANDS = 2000000,
    VEGETATION_MOST_PLANTS = 20000000,
    VEGETATION_MOST_ADDED = 100000, /* in a field that a command adds */
};

#define VEGETATION_KINDS "vegetation.plant vegetation.field"

enum { VEGETATION_SKINNED, VEGETATION_RIGID };
enum { VEGETATION_WOKE_EVENT, VEGETATION_SLEPT_EVENT, VEGETATION_LOST_EXIT_EVENT };
enum { VEGETATION_TESTED_COUNTER, VEGETATION_STEMS_COUNTER, VEGETATION_INDEXED_COUNTER };

/* ---- What scenarios write ------------------------------------------------------------------- */

/* When a plant goes back to sleep. In a plant or a field, a negative value stands for the
 * subsystem's. */
typedef struct vegetation_timing {
    double settle, watchdog, watchdog_distance;
} vegetation_timing;

/* A named plant, or what the plants of a field have in common. */
typedef struct vegetation_def {
    varve_id id;
    varve_vec3 position;
    bool on_ground;
    int32_t kind, stems;
    double height;
    varve_vec3 trigger;
    vegetation_timing timing;
    double arch; /* negative if it was not given */
} vegetation_def;

static inline bool vegetation_is_arched(const vegetation_def *def) {
    return def->arch >= 0;
}

typedef struct vegetation_area {
    varve_vec2 size;
    int32_t count;
    double ceiling;
} vegetation_area;

typedef struct vegetation_field_def {
    vegetation_def plant;
    vegetation_area area;
} vegetation_field_def;

typedef struct vegetation_wind {
    varve_vec3 direction;
    double strength, frequency;
} vegetation_wind;

typedef struct vegetation_params {
    VARVE_LIST(vegetation_def) plants;
    VARVE_LIST(vegetation_field_def) fields;
    vegetation_wind wind;
    vegetation_timing timing;
    int32_t max_dynamic;
    bool pushed_by_bodies;
} vegetation_params;

extern const varve_table vegetation_plant_table, vegetation_field_table, vegetation_wind_table,
    vegetation_params_table;

/* ---- State ---------------------------------------------------------------------------------- */

/* Metres from a field's position. */
typedef struct vegetation_spot {
    float x, z;
} vegetation_spot;

/* A field's plants, in the order of the cells of a grid, row by row. This is all that a static
 * plant costs. */
typedef struct vegetation_scatter {
    uint32_t columns, rows;
    uint32_t *starts; /* of each cell's plants, and then their count */
    vegetation_spot *spots;
    float *levels; /* of the ground under them */
    float lowest, highest;
} vegetation_scatter;

/* A stand is a named plant or a whole field. */
typedef struct vegetation_stand {
    vegetation_def def;   /* its position is on the ground already */
    vegetation_area area; /* of no size, with one plant, for a named one */
    bool field;
    bool removed;
    vegetation_scatter *scatter;
    uint64_t hash;
    uint64_t stamp;          /* 0 from when it is loaded until it is derived */
    uint32_t next, previous; /* in its cell of the index */
} vegetation_stand;

/* A bone, as how far its direction is from the one that the wind alone gives it. */
typedef struct vegetation_spring {
    varve_vec3 offset, rate;
} vegetation_spring;

/* What a frame does to every spring. */
typedef struct vegetation_swing {
    double offset_kept, offset_per_rate, rate_per_offset, rate_kept;
} vegetation_swing;

/* An actor or a body that has entered a trigger, and whose exit has not been noticed. */
typedef struct vegetation_visitor {
    varve_id actor;
    uint64_t lost; /* 1 if it has in fact left */
} vegetation_visitor;

typedef struct vegetation_plant {
    int32_t stand, index;
    int32_t woke;    /* frames */
    int32_t visited; /* the last that it had a visitor in, or lost one */
    VARVE_LIST(vegetation_visitor) visitors;
    VARVE_LIST(vegetation_spring) springs; /* two a stem, or one for a rigid plant */

    /* Derived. */
    varve_vec3 root;
    double yaw;
    VARVE_LIST(vegetation_bones) still; /* its stems in still air */
    double bend;
    size_t first_stem;                      /* in `joints` */
    VARVE_LIST(const varve_mover *) inside; /* good for one step */
} vegetation_plant;

/* A row of the `dynamic` array. */
typedef struct vegetation_label {
    uint64_t id, index, stems;
} vegetation_label;

typedef VARVE_LIST(uint32_t) vegetation_places;

typedef struct vegetation_state {
    varve_context *context;
    const vegetation_params *params;
    vegetation_swing swing;
    vegetation_wind wind;
    double max_pop;

    /* A stand keeps its place for good. Those of the set-up come first, and stay whole when they
     * are removed, so that a snapshot need only name them. */
    VARVE_LIST(vegetation_stand) stands;
    size_t set_up;
    VARVE_LIST(uint32_t) removed; /* stands of the set-up */
    VARVE_LIST(uint32_t) vacant;  /* places of later ones */
    size_t plant_count;

    /* Derived from the stands. */
    bool reloaded;        /* a load has changed them */
    uint64_t stamp, hash; /* the first is the named plants' */
    uint64_t named_hash;
    uint32_t at_scale[VEGETATION_SCALES];
    uint32_t scales; /* bit n: the index has a stand in cells of 2^n metres */
    hash_map cells;  /* to the first stand in each */
    hash_map by_id;
    vegetation_places named, fields; /* in order */

    VARVE_LIST(vegetation_plant *) dynamic; /* by stand, then by index */
    VARVE_LIST(varve_stem) joints;
    VARVE_LIST(vegetation_label) labels;
    VARVE_LIST(sort_item) found;
} vegetation_state;

static inline const vegetation_def *vegetation_def_of(const vegetation_state *vegetation,
                                                      const vegetation_plant *plant) {
    return &vegetation->stands.items[plant->stand].def;
}

static inline varve_wind vegetation_wind_now(const vegetation_state *vegetation) {
    const vegetation_wind *wind = &vegetation->wind;
    return (varve_wind){wind->direction, wind->strength, wind->frequency,
                        vegetation->context->time};
}

/* fields.c */
typedef varve_status vegetation_plant_sink(void *user, uint32_t stand, uint32_t index);
varve_status vegetation_lay_out(varve_context *context, vegetation_stand *stand);
void vegetation_drop(varve_context *context, vegetation_stand *stand);
void vegetation_measure_levels(vegetation_stand *stand);
void vegetation_free_scatter(vegetation_stand *stand);
varve_status vegetation_search_field(const vegetation_stand *field, uint32_t stand,
                                     varve_bounds box, vegetation_plant_sink *sink, void *user);

/* stands.c */
varve_vec3 vegetation_root(const vegetation_stand *stand, size_t index);
double vegetation_yaw(const varve_context *context, const vegetation_stand *stand, size_t index);

uint64_t vegetation_hash_stand(const varve_context *context, const vegetation_stand *stand);
varve_status vegetation_add_stand(vegetation_state *vegetation, const vegetation_def *def,
                                  const vegetation_area *area);
varve_status vegetation_remove_stand(vegetation_state *vegetation, uint32_t stand);

/* index.c */
varve_status vegetation_index_add(vegetation_state *vegetation, uint32_t place);
void vegetation_index_remove(vegetation_state *vegetation, uint32_t place);
varve_status vegetation_index_rebuild(vegetation_state *vegetation);
varve_status vegetation_search(vegetation_state *vegetation, varve_bounds box,
                               vegetation_plant_sink *sink, void *user);

/* triggers.c */
void vegetation_free_plant(vegetation_plant *plant);
varve_status vegetation_take_notices(vegetation_state *vegetation);
bool vegetation_drop_dynamic(vegetation_state *vegetation, int32_t stand);
void vegetation_settle(vegetation_state *vegetation);

/* stems.c */
size_t vegetation_spring_count(const vegetation_def *def);
varve_status vegetation_derive_plant(const vegetation_state *vegetation, vegetation_plant *plant);
double vegetation_pose(const vegetation_state *vegetation, const vegetation_plant *plant,
                       varve_stem *stems);
vegetation_swing vegetation_swing_over(double dt);
void vegetation_bend(const vegetation_state *vegetation, vegetation_plant *plant);
bool vegetation_at_rest(const vegetation_state *vegetation, const vegetation_plant *plant);

/* views.c */
enum { VEGETATION_ARRAY_COUNT = 7 };
extern const varve_array vegetation_arrays[VEGETATION_ARRAY_COUNT];
void vegetation_publish(const void *state, varve_publisher *publisher);

/* state.c */
void vegetation_visit(void *state, varve_visitor *visitor);
varve_status vegetation_check(const void *state);

#endif
