/* Regrowth. A frame finds the voxels that are due, lets the melt say which of them light falls on,
 * and grows the rest. All of it does nothing to a chunk that does not regrow. */
#ifndef SEDIMENT_REGROW_H
#define SEDIMENT_REGROW_H

#include "sediment/parts.h"
#include "sediment/rows.h"
#include "sediment/sediment.h"

/* A block's voxels that will grow unless they are lit. */
typedef struct sediment_due {
    uint32_t block;
    sediment_rows voxels;
    sediment_rows waiting; /* those among them that are empty, and not to grow in this frame */
    sediment_rows lit;     /* for the melt to set; it may set other voxels too */
} sediment_due;

/* A block in which some voxel is short of full. */
typedef struct sediment_wound {
    int32_t last_lit[SEDIMENT_BLOCK_VOXELS]; /* a frame, or 0 for a voxel that is whole */
    int32_t open;                            /* how many are not 0 */
} sediment_wound;

typedef struct sediment_growth {
    uint16_t gain; /* fill a frame */
    int32_t delay; /* frames */

    sediment_wound **wounds; /* for each block, or NULL; these alone are authoritative */
    uint64_t hash;           /* of the wounds */

    uint64_t *full; /* a bitset */
    sediment_parts parts;
    size_t lost_parts; /* those that melted wholly */

    /* No voxel of a block is due before its alarm, a frame; none of the chunk before the first. */
    int32_t *alarms;
    int32_t first_alarm;
    size_t looked_at; /* blocks, in the last frame */

    VARVE_LIST(sediment_due) due; /* in this frame, in the order of the blocks */
    uint32_t *due_index;          /* for each block: one more than its place in `due`, or 0 */
} sediment_growth;

varve_status sediment_growth_create(const varve_context *context, sediment_chunk *chunk);

/* Works out all but the wounds afresh, from them and the fill. */
void sediment_growth_rebuild(sediment_chunk *chunk);

/* Hashes the wounds, or loads them as release 1.0 saved them. */
varve_status sediment_growth_visit(sediment_chunk *chunk, varve_visitor *visitor);

/* The invariant: a voxel has a wait exactly if it is short of its sculpted fill. */
bool sediment_growth_waits_rightly(const sediment_chunk *chunk, varve_ivec3 at);

/* That, and what is derived agrees. */
bool sediment_growth_is_in_step(const sediment_chunk *chunk, varve_ivec3 at);

/* Notes the frame in which a voxel was last lit, or with 0 that it is whole again. */
varve_status sediment_growth_mark(sediment_chunk *chunk, uint32_t block, uint32_t place,
                                  int32_t frame);

/* Keeps `full` and the parts in step with a change that a load made. */
void sediment_growth_note(sediment_chunk *chunk, sediment_change change);

/* Has a block looked at again, since something may have become due in it. */
void sediment_growth_wake(sediment_chunk *chunk, uint32_t block);

varve_status sediment_growth_find_due(const sediment_state *state, sediment_chunk *chunk);

/* Runs after the melt, whose changes are all that the chunk lists so far. */
varve_status sediment_regrow(const sediment_state *state, sediment_chunk *chunk);

/* NULL if nothing is due in the block. */
static inline sediment_due *sediment_due_in(const sediment_chunk *chunk, uint32_t block) {
    const sediment_growth *growth = chunk->growth;
    return growth && growth->due_index[block] ? &growth->due.items[growth->due_index[block] - 1]
                                              : NULL;
}

#endif
