/* The terrain subsystem's state, and what its parts offer one another. */
#ifndef TERRAIN_STATE_H
#define TERRAIN_STATE_H

#include "geometry/bvh.h"
#include "terrain/meshes.h"
#include "terrain/rings.h"

/* How far the meshes ahead of a viewer have been prepared, along one axis. */
typedef struct terrain_lead {
    int32_t plane; /* of the chunks that it will reach next */
    int32_t done;
} terrain_lead;

typedef struct terrain_viewer {
    terrain_viewer_def def;
    varve_ivec3 centre; /* its chunk */
    int32_t radius;
    int32_t shells;            /* shown since it came there; 0 until it has a place */
    VARVE_LIST(uint8_t) shown; /* for each chunk of its cube */

    /* Derived, or only a guess at the future. */
    size_t count;
    VARVE_LIST(uint8_t) spare;
    bool located;
    varve_vec3 position;
    terrain_lead leads[3];
    terrain_ring rings[TERRAIN_MAX_RINGS];
} terrain_viewer;

/* What a probe knows of one chunk. */
typedef struct terrain_tally {
    uint64_t hash;
    uint32_t solid;
    bool current;
} terrain_tally;

typedef struct terrain_probe {
    terrain_probe_def def;

    /* Derived. */
    varve_ivec3 block;
    ibox box, chunks;
    ibox outdated; /* around the chunks whose tallies are not current */
    terrain_tally *tallies;
    uint64_t solid, hash, stamp;
    uint64_t term; /* its share of probe_hash */
    bool listed;   /* in outdated_probes */
    uint16_t type;
} terrain_probe;

/* Only an observer lists these, so that an edit does not pay for all that went before it. */
typedef struct terrain_range_array {
    terrain_ranges list;
    bool listed;
    uint64_t stamp;
} terrain_range_array;

typedef VARVE_LIST(terrain_viewer) terrain_viewers;
typedef VARVE_LIST(terrain_probe) terrain_probes;

typedef struct terrain_state {
    varve_context *context;
    const terrain_params *params;
    varve_id id;
    terrain_blocks blocks;
    uint64_t written; /* blocks, by commands */
    terrain_viewers viewers;
    terrain_probes probes;

    /* Derived. */
    terrain_meshes meshes;
    terrain_outlines outlines;
    bvh probe_tree;
    hash_map probes_by_id;
    VARVE_LIST(varve_id) outdated_probes;
    uint64_t ring_hash, probe_hash, probed_chunks;
    struct terrain_survey *survey;
    terrain_range_array *ranges;
} terrain_state;

/* viewers.c */
varve_status terrain_viewer_add(terrain_state *state, const terrain_viewer_def *def);
terrain_viewer *terrain_viewer_find(const terrain_state *state, varve_id id);
void terrain_viewer_remove(terrain_state *state, terrain_viewer *viewer);
void terrain_viewer_free(terrain_viewer *viewer);
int32_t terrain_viewer_rings(const terrain_state *state, const terrain_viewer *viewer);
varve_status terrain_viewers_start(terrain_state *state);
varve_status terrain_viewers_step(terrain_state *state);
varve_status terrain_viewers_rebuild(terrain_state *state);
varve_status terrain_viewers_mesh(terrain_state *state);
varve_status terrain_viewers_check(const terrain_state *state);
/* Puts loaded viewers in place of the state's, from which they take what is still of use. The list
 * is left with the old ones. Probes are exchanged likewise. */
varve_status terrain_viewers_exchange(terrain_state *state, terrain_viewers *loaded);

/* prefetch.c */
varve_status terrain_prefetch_meshes(terrain_state *state, terrain_viewer *viewer,
                                     varve_vec3 moved);
void terrain_prefetch_blocks(terrain_state *state);

/* probes.c */
varve_status terrain_probe_add(terrain_state *state, const terrain_probe_def *def);
void terrain_probe_remove(terrain_state *state, varve_id id);
varve_status terrain_probes_outdate(terrain_state *state, ibox box);
varve_status terrain_probes_update(terrain_state *state);
varve_status terrain_probes_rebuild(terrain_state *state);
varve_status terrain_probes_exchange(terrain_state *state, terrain_probes *loaded);

/* commands.c */
varve_status terrain_outdate(terrain_state *state, ibox box);
void terrain_outdate_builds(terrain_state *state, ibox chunks);
enum { TERRAIN_COMMANDS = 11 };
extern const varve_command_type terrain_commands[TERRAIN_COMMANDS];

/* restore.c */
varve_status terrain_edits_save(const terrain_blocks *blocks, terrain_bytes *out);
varve_status terrain_edits_load(terrain_state *state, const terrain_bytes *bytes);

/* snapshot.c */
void terrain_visit(void *self, varve_visitor *visitor);

/* views.c */
enum { TERRAIN_ARRAYS = 12 };
extern const varve_array terrain_arrays[TERRAIN_ARRAYS];
void terrain_ranges_update(terrain_state *state);
void terrain_publish(const void *self, varve_publisher *publisher);

#endif
