/* A file of what a host's solids answered while it was played, which stands in for the host in a
 * replay. docs/recording.md has the layout. */
#ifndef HARNESS_ANSWERS_H
#define HARNESS_ANSWERS_H

#include <varve/varve.h>

enum { ANSWERS_VERSION = 1 };
#define ANSWERS_MAGIC "VARVESOL"

enum { ANSWERS_HAS_NEAR = 1, ANSWERS_HAS_GROUND = 2 };

typedef struct answers_header {
    char magic[8];
    uint32_t version;
    uint16_t mask, callbacks;
} answers_header;

typedef enum answer_kind {
    ANSWER_HIT,    /* a varve_hit; a ray that missed has no record */
    ANSWER_GATHER, /* the numbers of parts, as uint32_t */
    ANSWER_NEAR,   /* a double, 0 or 1 */
    ANSWER_GROUND, /* a double */
    ANSWER_PART,   /* an answer_part, which takes the next number */
    ANSWER_CHANGE, /* an answer_change, told before the frame */
} answer_kind;

/* It is followed by `size` bytes. None of these structs has padding. */
typedef struct answer_head {
    uint64_t query; /* its hash */
    int32_t frame;
    uint32_t kind;
    uint64_t size;
} answer_head;

typedef struct answer_part {
    varve_vec3 centre, half;
    double radius;
    varve_axes axes;
    uint64_t id, part;
    int32_t kind;
    uint32_t buried;
    uint64_t mask; /* of the query that found it */
} answer_part;

typedef struct answer_change {
    varve_bounds box;
    uint32_t mask, grew;
} answer_change;

static inline uint64_t answer_query(answer_kind kind, uint32_t mask, const void *query,
                                    size_t size) {
    return varve_hash(query, size, varve_mix(kind, mask));
}

/* ---- Replaying ------------------------------------------------------------------------------- */

typedef struct answers answers;

/* The bytes must outlive the result, which is from `memory`. */
varve_status answers_read(varve_memory *memory, const uint8_t *bytes, size_t size, answers **read,
                          varve_error *error);

/* Their `self` is the answers. */
const varve_solids *answers_solids(const answers *recorded);

/* Around each step: the first also tells the world of the host's changes. */
varve_status answers_begin_frame(answers *recorded, varve_world *world, int32_t frame,
                                 varve_error *error);
void answers_end_frame(answers *recorded);

#endif
