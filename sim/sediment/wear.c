/* Saves and loads a chunk block by block, so that the cost follows what has melted or frozen. */
#include "sediment/wear.h"

#include "platform/lanes.h"
#include "sediment/fill.h"
#include "sediment/regrow.h"

/* The lists are in the order of the places. */
typedef struct wear {
    sediment_rows lacking; /* sculpted, and short of full */
    sediment_rows partial; /* those of them that are not empty */
    sediment_rows frozen;
    size_t fill_count, wait_count, freezes;
    uint16_t fills[SEDIMENT_BLOCK_VOXELS];   /* of the partial ones */
    int32_t last_lit[SEDIMENT_BLOCK_VOXELS]; /* of those that lack, if the chunk regrows */
} wear;

enum { WORDS = SEDIMENT_BLOCK_VOXELS / 64 };

static bool is_worn(const sediment_chunk *chunk, uint32_t block) {
    return chunk->block_lost[block] > 0 || chunk->block_frozen[block] > 0;
}

static void clear(wear *w) {
    memset(w, 0, offsetof(wear, fills));
}

/* A block's fill by place, with zeros beyond the chunk. */
static void read_fill(const sediment_chunk *chunk, ibox box, uint16_t *fill) {
    varve_ivec3 size = ibox_size(box);
    if (ibox_volume(box) < SEDIMENT_BLOCK_VOXELS) {
        memset(fill, 0, SEDIMENT_BLOCK_VOXELS * sizeof *fill);
    }
    for (int32_t z = 0; z < size.z; z++) {
        for (int32_t y = 0; y < size.y; y++) {
            const uint16_t *from =
                chunk->fill + sediment_index(chunk, box.low.x, box.low.y + y, box.low.z + z);
            uint16_t *to = fill + sediment_place_of(ivec3(0, y, z));
            if (size.x == VARVE_BLOCK) {
                memcpy(to, from, VARVE_BLOCK * sizeof *to);
            } else {
                memcpy(to, from, (size_t)size.x * sizeof *to);
            }
        }
    }
}

static size_t index_of(const sediment_chunk *chunk, varve_ivec3 corner, uint32_t place) {
    varve_ivec3 at = sediment_at_place(corner, place);
    return sediment_index(chunk, at.x, at.y, at.z);
}

static void read_wear(const sediment_chunk *chunk, uint32_t block, wear *w) {
    ibox box = sediment_block_box(chunk, block);
    uint16_t fill[SEDIMENT_BLOCK_VOXELS], full[32];
    sediment_rows sculpted;
    memset(full, 0xff, sizeof full);
    clear(w);
    read_fill(chunk, box, fill);
    sediment_read_rows(chunk, chunk->sculpted, block, &sculpted);
    for (size_t i = 0; i < WORDS; i++) {
        const uint16_t *some = fill + 64 * i;
        uint64_t short_of_full =
            lanes_differ_u16x32(some, full) | (uint64_t)lanes_differ_u16x32(some + 32, full) << 32;
        uint64_t filled = lanes_nonzero_u16x32(some) | (uint64_t)lanes_nonzero_u16x32(some + 32)
                                                           << 32;
        w->lacking.words[i] = sculpted.words[i] & short_of_full;
        w->partial.words[i] = filled & short_of_full;
    }
    for (sediment_places p = {.rows = &w->partial}; sediment_next_place(&p);) {
        w->fills[w->fill_count++] = fill[p.place];
    }
    for (sediment_places p = {.rows = &w->lacking}; chunk->growth && sediment_next_place(&p);) {
        w->last_lit[w->wait_count++] = chunk->growth->wounds[block]->last_lit[p.place];
    }
    w->freezes = chunk->block_frozen[block] > 0;
    for (sediment_places p = {.rows = &sculpted}; w->freezes && sediment_next_place(&p);) {
        if (chunk->frozen[index_of(chunk, box.low, p.place)]) {
            sediment_rows_add(&w->frozen, p.place);
        }
    }
}

static bool visit_wear(wear *w, varve_visitor *visitor) {
    varve_visit_values(visitor, "lacking", VARVE_U64, w->lacking.words, WORDS);
    varve_visit_values(visitor, "partial", VARVE_U64, w->partial.words, WORDS);
    varve_visit_count(visitor, "fills", &w->fill_count, SEDIMENT_BLOCK_VOXELS);
    varve_visit_values(visitor, "fill", VARVE_U16, w->fills, w->fill_count);
    varve_visit_count(visitor, "waits", &w->wait_count, SEDIMENT_BLOCK_VOXELS);
    varve_visit_values(visitor, "last_lit", VARVE_I32, w->last_lit, w->wait_count);
    varve_visit_count(visitor, "freezes", &w->freezes, 1);
    varve_visit_values(visitor, "frozen", VARVE_U64, w->frozen.words, w->freezes * WORDS);
    size_t nothing = 0;
    return varve_visit_count(visitor, "end", &nothing, 0);
}

/* What is derived takes it on trust that only sculpted voxels are filled, frozen or waiting. */
static bool fits(const sediment_chunk *chunk, const wear *w, const sediment_rows *sculpted) {
    size_t partial = 0, lacking = 0;
    bool sound = true;
    for (size_t i = 0; i < WORDS; i++) {
        sound &= ((w->lacking.words[i] | w->frozen.words[i]) & ~sculpted->words[i]) == 0 &&
                 (w->partial.words[i] & ~w->lacking.words[i]) == 0;
        partial += (size_t)bits_count64(w->partial.words[i]);
        lacking += (size_t)bits_count64(w->lacking.words[i]);
    }
    for (size_t i = 0; i < w->fill_count; i++) {
        sound &= w->fills[i] > 0 && w->fills[i] < SEDIMENT_FULL;
    }
    for (size_t i = 0; i < w->wait_count; i++) {
        sound &= w->last_lit[i] != 0;
    }
    return sound && partial == w->fill_count && w->wait_count == (chunk->growth ? lacking : 0);
}

/* Brings the fill from one wear to another. Both lists of fills are walked in step. */
static varve_status restore_fill(const varve_context *context, sediment_chunk *chunk,
                                 uint32_t block, const wear *from, const wear *to) {
    varve_ivec3 corner = sediment_block_corner(chunk, block);
    sediment_rows doubtful;
    for (size_t i = 0; i < WORDS; i++) {
        doubtful.words[i] = (from->lacking.words[i] ^ to->lacking.words[i]) |
                            from->partial.words[i] | to->partial.words[i];
    }
    uint32_t flips[SEDIMENT_BLOCK_VOXELS];
    size_t next = 0, flip_count = 0;
    int64_t fill[2] = {0, 0};
    int32_t voxels[2] = {0, 0};
    for (sediment_places p = {.rows = &doubtful}; sediment_next_place(&p);) {
        varve_ivec3 at = sediment_at_place(corner, p.place);
        uint16_t *own = &chunk->fill[sediment_index(chunk, at.x, at.y, at.z)];
        uint16_t whole = sediment_rows_have(&to->lacking, p.place) ? 0 : SEDIMENT_FULL;
        sediment_change change = {sediment_voxel_at(at.x, at.y, at.z), *own,
                                  sediment_rows_have(&to->partial, p.place) ? to->fills[next++]
                                                                            : whole};
        if (change.before == change.after) {
            continue;
        }
        if (chunk->derived && !VARVE_PUSH(chunk->memory, &chunk->changes, change)) {
            return VARVE_NO_MEMORY;
        }
        *own = change.after;
        int32_t gained = (change.after > 0) - (change.before > 0);
        fill[change.after > change.before] += change.after - change.before;
        voxels[change.after > change.before] += gained;
        flips[flip_count] = p.place;
        flip_count += gained != 0;
        sediment_growth_note(chunk, change);
    }
    sediment_chunk_flip(chunk, corner, flips, flip_count);
    /* Apart, or else a loss and a gain could cancel. */
    sediment_chunk_account(context, chunk, block, fill[0], voxels[0]);
    sediment_chunk_account(context, chunk, block, fill[1], voxels[1]);
    return VARVE_OK;
}

static varve_status restore_waits(sediment_chunk *chunk, uint32_t block, const wear *from,
                                  const wear *to) {
    sediment_rows either;
    for (size_t i = 0; i < WORDS; i++) {
        either.words[i] = from->lacking.words[i] | to->lacking.words[i];
    }
    size_t was = 0, next = 0;
    for (sediment_places p = {.rows = &either}; sediment_next_place(&p);) {
        int32_t before = sediment_rows_have(&from->lacking, p.place) ? from->last_lit[was++] : 0;
        int32_t after = sediment_rows_have(&to->lacking, p.place) ? to->last_lit[next++] : 0;
        if (before != after) {
            VARVE_TRY(sediment_growth_mark(chunk, block, p.place, after));
        }
    }
    return VARVE_OK;
}

static varve_status restore_frozen(const varve_context *context, sediment_chunk *chunk,
                                   uint32_t block, const wear *from, const wear *to) {
    varve_ivec3 corner = sediment_block_corner(chunk, block);
    sediment_rows flipped;
    for (size_t i = 0; i < WORDS; i++) {
        flipped.words[i] = from->frozen.words[i] ^ to->frozen.words[i];
    }
    for (sediment_places p = {.rows = &flipped}; sediment_next_place(&p);) {
        VARVE_TRY(sediment_chunk_allow_freezing(chunk));
        sediment_chunk_flip_frozen(context, chunk, sediment_at_place(corner, p.place));
    }
    return VARVE_OK;
}

static varve_status restore_block(varve_context *context, sediment_chunk *chunk, uint32_t block,
                                  const wear *to) {
    sediment_rows sculpted;
    sediment_read_rows(chunk, chunk->sculpted, block, &sculpted);
    if (!fits(chunk, to, &sculpted)) {
        return varve_fail(context, VARVE_BROKEN, "the voxels of %s do not fit its shape",
                          varve_name(context, chunk->def.id));
    }
    wear from;
    read_wear(chunk, block, &from);
    VARVE_TRY(restore_fill(context, chunk, block, &from, to));
    VARVE_TRY(restore_frozen(context, chunk, block, &from, to));
    return chunk->growth ? restore_waits(chunk, block, &from, to) : VARVE_OK;
}

static void save(const sediment_chunk *chunk, uint64_t key, varve_visitor *visitor) {
    for (uint32_t block = 0; block <= chunk->block_count; block++) {
        if (block < chunk->block_count && !is_worn(chunk, block)) {
            continue;
        }
        /* The number past the last block's ends the list. */
        uint32_t number = block;
        varve_visit_values(visitor, "block", VARVE_U32, &number, 1);
        if (block < chunk->block_count && varve_visit_begin(visitor, varve_mix(key, block))) {
            wear w;
            read_wear(chunk, block, &w);
            visit_wear(&w, visitor);
            varve_visit_end(visitor, varve_mix(key, block));
        }
    }
}

static varve_status load(varve_context *context, sediment_chunk *chunk, uint64_t key,
                         varve_visitor *visitor) {
    bool changed = false;
    wear w;
    for (uint32_t block = 0;; block++) {
        uint32_t next = UINT32_MAX;
        varve_visit_values(visitor, "block", VARVE_U32, &next, 1);
        if (next < block || next > chunk->block_count) {
            return varve_fail(context, VARVE_BROKEN, "a chunk's blocks are out of order");
        }
        clear(&w);
        for (; block < next; block++) {
            if (is_worn(chunk, block)) {
                VARVE_TRY(restore_block(context, chunk, block, &w));
                changed = true;
            }
        }
        if (block == chunk->block_count) {
            break;
        }
        /* A section that is passed over must be one of this very chunk, and not of one it replaced.
         */
        if (varve_visit_begin(visitor, varve_mix(chunk->derived ? key : ~key, block))) {
            if (!visit_wear(&w, visitor)) {
                return VARVE_BAD_INPUT;
            }
            VARVE_TRY(restore_block(context, chunk, block, &w));
            changed = true;
        }
    }
    for (uint32_t block = 0; changed && block < chunk->block_count; block++) {
        sediment_growth_wake(chunk, block);
    }
    return VARVE_OK;
}

varve_status sediment_wear_visit(varve_context *context, sediment_chunk *chunk, uint64_t key,
                                 varve_visitor *visitor) {
    if (varve_visiting(visitor) == VARVE_LOADING) {
        return load(context, chunk, key, visitor);
    }
    save(chunk, key, visitor);
    return VARVE_OK;
}
