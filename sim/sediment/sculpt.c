/* Finds the voxels that a shape holds, and sculpts a chunk with its shapes. */
#include "sediment/fill.h"

typedef struct search {
    varve_vec3 spacing;
    varve_vec3 middle; /* of the chunk, in grid coordinates */
    const varve_convex *shape;
    double allowance;
    sediment_box_sink *sink;
    void *user;
} search;

static double signed_distance(const varve_convex *shape, varve_vec3 point) {
    varve_vec3 local = varve_unrotate(&shape->axes, varve_sub(point, shape->centre));
    varve_vec3 out = varve_sub(varve_v3(fabs(local.x), fabs(local.y), fabs(local.z)), shape->half);
    double within = varve_min(varve_max(out.x, varve_max(out.y, out.z)), 0);
    return varve_length(varve_highest(out, varve_v3(0, 0, 0))) + within - shape->radius;
}

/* Only boxes that the shape's surface may cross are split, so the cost follows its area. */
static void search_box(const search *s, ibox box) {
    varve_bounds centres = ibox_centres(box);
    varve_vec3 middle = varve_sub(varve_lerp(centres.low, centres.high, 0.5), s->middle);
    double reach = varve_length(varve_mul(varve_sub(centres.high, centres.low), s->spacing)) / 2;
    double distance = signed_distance(s->shape, varve_mul(middle, s->spacing)) - s->allowance;
    if (distance <= -reach) {
        s->sink(s->user, box);
    } else if (distance <= reach) {
        ibox halves[2];
        ibox_halve(box, halves);
        search_box(s, halves[0]);
        search_box(s, halves[1]);
    }
}

void sediment_voxels_in(const sediment_chunk *chunk, varve_vec3 spacing, const varve_convex *shape,
                        sediment_box_sink *sink, void *user) {
    search s = {
        .spacing = spacing,
        .middle = {chunk->count.x / 2.0, chunk->count.y / 2.0, chunk->count.z / 2.0},
        .shape = shape,
        /* A centre that lies on the surface is inside, whichever way its decimals were rounded. */
        .allowance = 1e-9 * spacing.x,
        .sink = sink,
        .user = user,
    };
    search_box(&s, (ibox){.high = chunk->count});
}

typedef struct stroke {
    sediment_chunk *chunk;
    int32_t op;
    uint16_t piece;
} stroke;

static void set_run(uint64_t *row, int32_t from, int32_t to, bool value) {
    for (int32_t x = from; x < to; x = (x | 63) + 1) {
        uint64_t mask = UINT64_MAX << (x & 63);
        if (to <= (x | 63)) {
            mask &= (UINT64_C(1) << (to & 63)) - 1;
        }
        row[x >> 6] = value ? row[x >> 6] | mask : row[x >> 6] & ~mask;
    }
}

static void apply_stroke(void *user, ibox box) {
    const stroke *s = user;
    sediment_chunk *chunk = s->chunk;
    for (int32_t z = box.low.z; z < box.high.z; z++) {
        for (int32_t y = box.low.y; y < box.high.y; y++) {
            uint64_t *row = chunk->sculpted + sediment_row(chunk, y, z);
            if (s->op != SEDIMENT_FRACTURE) {
                set_run(row, box.low.x, box.high.x, s->op == SEDIMENT_ADD);
            }
            if (s->op == SEDIMENT_ADD || !chunk->piece) {
                continue;
            }
            uint16_t *piece = chunk->piece + sediment_index(chunk, 0, y, z);
            for (int32_t x = box.low.x; x < box.high.x; x++) {
                piece[x] = row[x >> 6] >> (x & 63) & 1 ? s->piece : 0;
            }
        }
    }
}

varve_status sediment_sculpt_chunk(sediment_chunk *chunk) {
    const sediment_chunk_def *def = &chunk->def;
    stroke s = {.chunk = chunk, .op = SEDIMENT_ADD};
    if (def->start == SEDIMENT_START_FULL) {
        apply_stroke(&s, (ibox){.high = chunk->count});
    }
    /* The shapes apply before `scale`, which stretches what they made. */
    varve_vec3 spacing = {def->size.x / chunk->count.x, def->size.y / chunk->count.y,
                          def->size.z / chunk->count.z};
    for (size_t i = 0; i < def->sculpt.count; i++) {
        s.op = def->sculpt.items[i].op;
        if (s.op == SEDIMENT_FRACTURE && s.piece++ == 0) {
            chunk->piece = varve_alloc(chunk->memory, sediment_voxel_count(chunk), sizeof s.piece);
            if (!chunk->piece) {
                return VARVE_NO_MEMORY;
            }
        }
        varve_convex shape = varve_convex_of(&def->sculpt.items[i].shape);
        sediment_voxels_in(chunk, spacing, &shape, apply_stroke, &s);
    }
    return VARVE_OK;
}
