/* The sediment subsystem's parameters and state, and the indices of its descriptor's tables. */
#ifndef SEDIMENT_SEDIMENT_H
#define SEDIMENT_SEDIMENT_H

#include "containers/hash_map.h"
#include "geometry/bvh.h"
#include "sediment/chunk.h"

#include <varve/events.h>

enum {
    SEDIMENT_METRIC_FILLED, /* of chunks, webs and queries */
    SEDIMENT_METRIC_VOLUME,
    SEDIMENT_METRIC_FROZEN,
    SEDIMENT_METRIC_MELTED,
    SEDIMENT_METRIC_COLLIDERS,
    SEDIMENT_METRIC_COLLIDER_VOLUME,
    SEDIMENT_METRIC_PARTICLES,
    SEDIMENT_METRIC_ALL_COLLIDERS,
    SEDIMENT_METRIC_AUDIO_LEVEL,
};

enum {
    SEDIMENT_EVENT_FILL_CHANGED,
    SEDIMENT_EVENT_FROZE,
    SEDIMENT_EVENT_QUERY_CHANGED,
    SEDIMENT_EVENT_PARTICLE,
    SEDIMENT_EVENT_AUDIO,
};

enum {
    SEDIMENT_ARRAY_FILL,
    SEDIMENT_ARRAY_FROZEN,
    SEDIMENT_ARRAY_PIECE,
    SEDIMENT_ARRAY_SDF,
    SEDIMENT_ARRAY_INSTANCES,
    SEDIMENT_ARRAY_COLLIDERS,
    SEDIMENT_ARRAY_INSTANCE_PIECE,
    SEDIMENT_ARRAY_MESH,
    SEDIMENT_ARRAY_MESH_VERTICES,
    SEDIMENT_ARRAY_MESH_PIECE,
    SEDIMENT_ARRAY_MESH_FROZEN,
};

enum {
    SEDIMENT_TIMER_MELT,
    SEDIMENT_TIMER_REGROW,
    SEDIMENT_TIMER_SDF,
    SEDIMENT_TIMER_INSTANCES,
    SEDIMENT_TIMER_COLLIDERS,
    SEDIMENT_TIMER_QUERIES,
    SEDIMENT_TIMER_EFFECTS,
    SEDIMENT_TIMER_MESH,
};

enum {
    SEDIMENT_COUNTER_RAYS,
    SEDIMENT_COUNTER_WORLD_RAYS,
    SEDIMENT_COUNTER_CHANGES,
    SEDIMENT_COUNTER_BOX_TESTS,
    SEDIMENT_COUNTER_MESHED_BLOCKS,
};

#define SEDIMENT_CHUNK_KINDS "sediment.chunk sediment.web"

enum { SEDIMENT_POINT, SEDIMENT_SPOT };

typedef struct sediment_light_def {
    varve_id id;
    int32_t kind;
    varve_motion motion;
    varve_vec3 direction;
    double angle;
    double range;
    double rate;
    bool on;
    bool melts;
} sediment_light_def;

typedef struct sediment_light {
    sediment_light_def def;
    varve_vec3 position, direction; /* in this frame */
} sediment_light;

typedef struct sediment_query_def {
    varve_id id;
    varve_shape shape;
    bool on_ground;
} sediment_query_def;

typedef struct sediment_params {
    VARVE_LIST(sediment_chunk_def) chunks;
    VARVE_LIST(sediment_chunk_def) webs; /* as written: see sediment_turn_web */
    VARVE_LIST(sediment_light_def) lights;
    VARVE_LIST(sediment_query_def) queries;
} sediment_params;

/* The movers that matter to melting and regrowth in this frame. */
typedef struct sediment_movers {
    VARVE_LIST(varve_mover) list; /* copies, which any thread may read */
    VARVE_LIST(varve_bounds) boxes;
    bvh tree;
    bool in_tree;
} sediment_movers;

typedef struct sediment_state {
    varve_context *context;
    const sediment_params *params;
    VARVE_LIST(sediment_chunk *) chunks; /* webs too; the last takes a removed one's place */
    VARVE_LIST(sediment_light) lights;
    bvh tree;        /* of the chunks */
    hash_map places; /* from an id to its place among the chunks, the lights or the queries */
    sediment_movers movers;
    VARVE_LIST(sediment_chunk *) tasks; /* for sediment_spread */
    struct sediment_melter *melter;
    struct sediment_outputs *outputs; /* the derived side's own: queries, effects and scratch */
} sediment_state;

enum { SEDIMENT_MAX_CHUNKS = 4096, SEDIMENT_MAX_LIGHTS = 1024 };

/* The arguments of a freeze or a thaw. */
typedef struct sediment_sphere {
    varve_vec3 position;
    double radius;
    bool on_ground;
} sediment_sphere;

typedef struct sediment_removal {
    varve_id id;
    bool forget;
} sediment_removal;

extern const varve_subsystem varve_sediment_subsystem;
extern const varve_table sediment_params_table, sediment_chunk_table, sediment_web_table;
extern const varve_table sediment_light_table, sediment_sphere_table, sediment_removal_table;

/* ---- The descriptor's callbacks (commands.c, step.c, state.c...) ----------------------------- */

varve_status sediment_create(varve_context *context, const void *params, void **self);
varve_status sediment_apply_add(void *self, const varve_call *call);
varve_status sediment_apply_add_web(void *self, const varve_call *call);
varve_status sediment_apply_add_light(void *self, const varve_call *call);
varve_status sediment_apply_edit(void *self, const varve_call *call);
varve_status sediment_apply_light(void *self, const varve_call *call);
varve_status sediment_apply_freeze(void *self, const varve_call *call);
varve_status sediment_apply_thaw(void *self, const varve_call *call);
varve_status sediment_apply_remove(void *self, const varve_call *call);
varve_status sediment_start(void *self);
varve_status sediment_step(void *self);
void sediment_visit(void *self, varve_visitor *visitor);
varve_status sediment_rebuild(void *self);
varve_status sediment_restored(void *self);
void sediment_publish(const void *self, varve_publisher *publisher);
varve_status sediment_check(const void *self);

/* As written, a web's size is x, z and then its height. This goes from that to a chunk's, or back.
 */
static inline sediment_chunk_def sediment_turn_web(sediment_chunk_def def) {
    def.size = varve_v3(def.size.x, def.size.z, def.size.y);
    return def;
}

/* ---- What is derived from the fill (derived/) ------------------------------------------------ */

extern const varve_table sediment_query_table;
extern const varve_table sediment_query_changed_table;
extern const varve_table sediment_particle_table;
extern const varve_table sediment_audio_table;
extern const varve_solids sediment_solids;

/* The commands that add a query and that patch one. Both take sediment_query_table. */
varve_status sediment_apply_add_query(void *state, const varve_call *call);
varve_status sediment_apply_query(void *self, const varve_call *call);

/* Takes out the query at a place. */
varve_status sediment_queries_remove(sediment_state *state, size_t place);

/* Has the queries near a chunk that was made, or is about to go, counted again. */
void sediment_queries_doubt(sediment_state *state, const sediment_chunk *chunk);

/* Once, before any chunk is made: sets up `outputs` and the queries of the parameters. */
varve_status sediment_outputs_create(sediment_state *state);

/* Works out a chunk's derived data from its fill, in chunk->memory, and raises no events. It is
 * called once a chunk is made, edited or loaded, with chunk->derived NULL, and by a rebuild, when
 * it must free what is there. */
varve_status sediment_derived_build(sediment_state *state, sediment_chunk *chunk);

/* Ends every frame, frame 0 too: brings derived data and queries up to date with what the chunks
 * say that the frame did, raises their events and sets their metrics. */
varve_status sediment_outputs_update(sediment_state *state);

/* After sediment_derived_build of every chunk, in a rebuild. Raises no events. */
varve_status sediment_outputs_rebuild(sediment_state *state);

/* After a load: the same as an update, but that it tells the world nothing. */
varve_status sediment_outputs_catch_up(sediment_state *state);

/* After the chunks' own state. */
void sediment_outputs_visit(sediment_state *state, varve_visitor *visitor);

void sediment_derived_publish(const sediment_chunk *chunk, varve_publisher *publisher);
varve_status sediment_outputs_check(const sediment_state *state);

#endif
