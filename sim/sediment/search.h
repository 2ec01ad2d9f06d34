/* Finds chunks, lights, queries and movers without looking at them all: by id, or by place. */
#ifndef SEDIMENT_SEARCH_H
#define SEDIMENT_SEARCH_H

#include "platform/bits.h"
#include "sediment/sediment.h"

/* Around a chunk's bounds in the tree, against rounding. */
#define SEDIMENT_TREE_MARGIN 1e-6

/* A set of chunks, as a bitmap of two levels. Taking them from it sorts them, so the shape of the
 * tree, which depends on history, cannot reach a result. */
typedef struct sediment_found {
    uint64_t used; /* the other words are unset */
    uint64_t words[SEDIMENT_MAX_CHUNKS / 64];
} sediment_found;

_Static_assert(SEDIMENT_MAX_CHUNKS <= 64 * 64, "one word tells which words are used");

/* The chunks whose bounds touch a box. Any thread may ask. Returns how many nodes it looked at, and
 * gives up once that is above `most`. */
uint32_t sediment_find_chunks(const sediment_state *state, varve_bounds box, uint32_t most,
                              sediment_found *found);

/* The same, for the thread that steps the world, which counts the work. */
void sediment_search_chunks(const sediment_state *state, varve_bounds box, sediment_found *found);

/* Takes out the first, in the order of the state's list. NULL once there is none. */
static inline sediment_chunk *sediment_take_chunk(const sediment_state *state,
                                                  sediment_found *found) {
    if (found->used == 0) {
        return NULL;
    }
    int word = bits_lowest64(found->used), bit = bits_lowest64(found->words[word]);
    found->words[word] &= found->words[word] - 1;
    found->used &= found->used - (found->words[word] == 0);
    return state->chunks.items[64 * word + bit];
}

/* Enters the last chunk of the list. */
varve_status sediment_index_chunk(sediment_state *state);

/* After an edit, and after the last chunk has taken the place of one that was removed. */
void sediment_index_move(sediment_state *state, size_t place);
varve_status sediment_index_swap_remove(sediment_state *state, size_t place);

/* Notes an entity's place in the list of its kind. */
varve_status sediment_index_id(sediment_state *state, varve_id id, size_t place);

/* Enters every id afresh, and every chunk if the tree has been freed. */
varve_status sediment_index_rebuild(sediment_state *state);

/* Lists the movers that block light and the actors, for about so many searches. */
varve_status sediment_index_movers(sediment_state *state, size_t searches);

/* They come in no set order. */
bvh_search sediment_search_movers(const sediment_state *state, varve_bounds box);
const varve_mover *sediment_next_mover(const sediment_state *state, bvh_search *search);

#endif
