/* Blood's parameters and state, and the phases of its step. */
#ifndef VARVE_BLOOD_BLOOD_H
#define VARVE_BLOOD_BLOOD_H

#include "blood/carriers.h"
#include "blood/cells.h"
#include "blood/pool.h"
#include "blood/sift.h"
#include "blood/surfaces.h"

#include <varve/events.h>

enum { BLOOD_MAX_EMITTERS = 100000 };

typedef struct blood_emitter {
    varve_id id;
    varve_motion motion;
    double rate;
    varve_vec2 velocity;
    double spread;
    double duration;
} blood_emitter;

/* What an emitter remembers between frames. It is visited as raw 64-bit words. */
typedef struct blood_flow {
    uint64_t stream;
    uint64_t emitted;
    uint64_t frames;  /* that it has run for */
    uint64_t located; /* 1 once `at` is known */
    double owed;      /* drops times the tick rate, so that whole rates come out exactly */
    varve_vec2 at;
} blood_flow;

typedef struct blood_burst {
    varve_vec2 position;
    bool on_ground;
    int32_t count;
    varve_vec2 velocity;
    double spread;
} blood_burst;

typedef struct blood_removal {
    varve_id id;
    bool forget;
} blood_removal;

typedef struct blood_params {
    double plane_z;
    int32_t capacity;
    double lifetime;
    double bounce, stickiness, damping;
    double spill, spill_half_life, cell_size;
    int32_t max_cells;
    int32_t stride;
    double particle_size;
    VARVE_LIST(blood_surface) surfaces;
    VARVE_LIST(blood_emitter) emitters;
    bool hits_movers;
} blood_params;

enum { BLOOD_SPLAT };
enum { BLOOD_POSITION, BLOOD_VELOCITY, BLOOD_SPILL, BLOOD_QUADS, BLOOD_SEGMENTS };
enum { BLOOD_TIME_EMIT, BLOOD_TIME_MOVE, BLOOD_TIME_WORLD, BLOOD_TIME_SPILL };
enum { BLOOD_CASTS, BLOOD_RAYS, BLOOD_HITS, BLOOD_LOST_HITS, BLOOD_INDEXED, BLOOD_EMITTERS };
enum {
    BLOOD_ALIVE,
    BLOOD_DROPPED,
    BLOOD_RESTING_COUNT,
    BLOOD_MIN_X,
    BLOOD_MAX_X,
    BLOOD_MIN_Y,
    BLOOD_MAX_Y,
    BLOOD_EMITTED,
    BLOOD_EXPIRED,
    BLOOD_CELLS,
};

enum { BLOOD_MAX_CHANGES = 16 };

/* What is the same for every drop of one frame. */
typedef struct blood_frame {
    varve_vec2 gravity;
    double adhesion; /* how hard a surface holds on to a drop, as an acceleration */
    double hold;     /* the greatest acceleration along a surface that friction cancels */
    uint64_t pushes; /* random streams, with a number for each place in the pool */
    uint64_t stirs;
    uint32_t turn;                        /* of the drops that move */
    blood_box changes[BLOOD_MAX_CHANGES]; /* where surfaces and solids changed */
    size_t change_count;
} blood_frame;

typedef struct blood_worker blood_worker;

typedef struct blood_state {
    varve_context *context;
    const blood_params *params;

    blood_pool pool;
    blood_cells cells;
    blood_surfaces surfaces;
    blood_carriers carriers;
    VARVE_LIST(blood_emitter) emitters;
    VARVE_LIST(blood_flow) flows; /* one for each emitter */
    hash_map emitter_places;      /* by id */
    VARVE_LIST(uint32_t) running; /* the places of those not known to be spent, in order */
    uint64_t unnamed_emitters;    /* so far */
    bool emitters_have_gaps;      /* in this frame */
    uint64_t bursts;              /* in this frame */

    bool pool_loaded, cells_loaded; /* by the restore that is under way */

    blood_frame frame;
    blood_tiles tiles;
    blood_worker *workers;
} blood_state;

extern const varve_subsystem varve_blood_subsystem;
extern const varve_table blood_emitter_table;
extern const varve_table blood_surface_table;

/* step.c */
varve_status blood_create(varve_context *context, const void *params, void **state);
varve_status blood_start(void *state);
varve_status blood_step(void *state);
void blood_visit(void *state, varve_visitor *visitor);
varve_status blood_rebuild(void *state);
varve_status blood_restored(void *state);
varve_status blood_check(const void *state);
void blood_destroy(void *state);

/* views.c */
void blood_publish(const void *state, varve_publisher *publisher);

/* emitters.c */
varve_status blood_add_emitter(blood_state *blood, const blood_emitter *emitter);
bool blood_remove_emitter(blood_state *blood, varve_id id);
blood_emitter *blood_find_emitter(const blood_state *blood, varve_id id);
/* After a change of its keys, which may give a spent one more time. */
varve_status blood_resume_emitter(blood_state *blood, const blood_emitter *emitter);
/* Closes the gaps that removals left, which keeps the order of the rest. */
varve_status blood_pack_emitters(blood_state *blood);
varve_status blood_index_emitters(blood_state *blood);
varve_status blood_run_emitters(blood_state *blood);
void blood_run_burst(blood_state *blood, const blood_burst *burst);

/* carriers.c */
varve_status blood_carry(blood_state *blood);
varve_status blood_carriers_index(blood_carriers *carriers, varve_memory *memory);
bool blood_carriers_are_possible(const blood_carriers *carriers);

/* wake.c */
void blood_note_change(blood_frame *frame, blood_box box);
void blood_note_world_changes(blood_state *blood);
/* Wakes the resting drops among these that are near a change, or that new blood stirs. */
void blood_wake(blood_state *blood, size_t first, size_t count);

/* move.c and reference.c: two ways to the same bits */
varve_status blood_move_create(blood_state *blood);
void blood_move(blood_state *blood);
void blood_move_reference(blood_state *blood);

#endif
