/* The parts of a sculpted shape: its sets of voxels that are joined by faces. */
#ifndef SEDIMENT_PARTS_H
#define SEDIMENT_PARTS_H

#include "sediment/derived/occupancy.h"

typedef struct sediment_part {
    int32_t filled; /* voxels; for the owner to keep up to date */
    ibox box;
} sediment_part;

/* Sculpted voxels side by side in a row. */
typedef struct sediment_run {
    int16_t from, to;
} sediment_run;

typedef struct sediment_parts {
    VARVE_LIST(sediment_part) parts;
    VARVE_LIST(sediment_run) runs;
    VARVE_LIST(uint32_t)
    labels;              /* each run's part; until those are numbered, its union-find parent */
    uint32_t *first_run; /* of each row, and one past the last */
    int down;            /* the side of the grid that faces most nearly downwards */
} sediment_parts;

/* Leaves every `filled` at 0, for a recount to set. */
varve_status sediment_parts_find(const sediment_chunk *chunk, sediment_parts *parts);
void sediment_parts_recount(const sediment_chunk *chunk, sediment_parts *parts);

/* The voxel must be a sculpted one. */
sediment_part *sediment_part_at(const sediment_chunk *chunk, const sediment_parts *parts,
                                varve_ivec3 at);

/* The layer of a part's box that holds its lowest voxels. */
ibox sediment_part_floor(const sediment_parts *parts, const sediment_part *part);

#endif
