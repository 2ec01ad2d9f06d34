/* The vector kernels, written once. An instruction set's file defines LANES, the types `lanes`
 * (that many uint32_t), `choice` (a flag for each) and `window`, and the operations on them that
 * C's operators lack. Then it includes this. */
#ifndef SEDIMENT_MELT_LANES_H
#define SEDIMENT_MELT_LANES_H

#include "sediment/melt/beam.h"

#include <string.h>

typedef int32_t signed_lanes __attribute__((vector_size(sizeof(lanes))));

static inline lanes load(const uint32_t *from) {
    lanes value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline lanes all(int32_t value) {
    return (lanes){0} + (uint32_t)value;
}

static inline lanes shift_signed(lanes value, int bits) {
    return (lanes)((signed_lanes)value >> bits);
}

static inline lanes numbers(void) {
    static const uint32_t counting[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(counting);
}

/* Which lanes of a vector hold one of the `left` items that remain in a list. */
static inline uint32_t first_lanes(size_t left) {
    return (UINT32_C(1) << (left < LANES ? left : LANES)) - 1;
}

static size_t list_places(const sediment_rows *bits, uint32_t tag, uint32_t *out) {
    size_t count = 0;
    for (uint32_t first = 0; first < SEDIMENT_ROWS; first += 64) {
        for (uint64_t left = nonzero_rows(bits->rows + first); left != 0; left &= left - 1) {
            uint32_t row = first + (uint32_t)__builtin_ctzll(left);
            for (uint32_t x = 0; x < VARVE_BLOCK; x += LANES) {
                uint32_t wanted = (uint32_t)bits->rows[row] >> x & first_lanes(LANES);
                count += keep(out + count, numbers() + (tag + row * VARVE_BLOCK + x), wanted);
            }
        }
    }
    return count;
}

/* Rays, along one axis. */
typedef struct heading {
    lanes start;  /* the voxel that they leave */
    lanes facing; /* 1 if they leave it by a face on this axis, else 0 */
    lanes step;   /* 1 or -1 */
    lanes length; /* to the lamp, in fixed point */
} heading;

static inline heading heading_of(lanes faces, int axis, int32_t lamp) {
    heading h = {.start = faces >> 4 * axis & 15, .facing = faces >> (16 + axis) & 1};
    lanes along = all(lamp) - h.start * SEDIMENT_UNIT;
    h.step = shift_signed(along, 31) | 1;
    h.length = magnitude(along) - h.facing * SEDIMENT_HALF_UNIT;
    return h;
}

static inline lanes pack_cell(lanes u, lanes v) {
    return (u & 0xffff) | v << 16;
}

/* At a tie the earliest axis is the beam's. A ray then crosses no other plane before it leaves its
 * voxel's slab, so it can start in the next. */
static uint32_t pick_rays(const sediment_beam *shared, sediment_rays *rays) {
    const sediment_beam beam = *shared;
    size_t total = rays->face_count, count = 0;
    lanes starts = {0};
    for (size_t i = 0; i < total; i += LANES) {
        lanes faces = load(rays->faces + i);
        heading u = heading_of(faces, beam.u, beam.lamp[0]);
        heading v = heading_of(faces, beam.v, beam.lamp[1]);
        heading w = heading_of(faces, beam.w, beam.lamp[2]);
        /* A ray is of the beam if none of these is negative. */
        lanes against = (w.length - u.length - all(beam.u < beam.w)) |
                        (w.length - v.length - all(beam.v < beam.w)) | (w.step ^ all(beam.step)) |
                        (w.start - all(beam.from)) | (all(beam.to - 1) - w.start) |
                        (all((int32_t)(total - i) - 1) - numbers());
        choice ours = greater(against, all(-1));
        lanes cells = pack_cell(u.start + (u.step & -u.facing), v.start + (v.step & -v.facing));
        starts = or_if(ours, starts, bit_at(w.start));
        keep(rays->cells + count, cells, bits_of(ours));
        count += keep(rays->alive + count, faces, bits_of(ours));
    }
    rays->alive_count = count;
    uint32_t any = 0;
    for (int lane = 0; lane < LANES; lane++) {
        any |= starts[lane];
    }
    return any;
}

/* Rays between two slabs. The error terms are those of Bresenham's lines: each is the difference
 * of the two products that sediment_ray_is_clear compares, in half voxels, plus 1 if a tie counts.
 * The products may wrap around, since their difference is small. */
typedef struct packet {
    heading u, v, w;
    lanes at_u, at_v;
    lanes u_within, v_within; /* positive if the next plane of u, or v, comes before that of w */
    lanes u_before_v;
    lanes waiting; /* slabs until the ray starts; it crosses no plane of u or v before */
} packet;

static inline packet unpack(const sediment_beam *beam, lanes faces, lanes cells, int32_t slab) {
    packet p = {.u = heading_of(faces, beam->u, beam->lamp[0]),
                .v = heading_of(faces, beam->v, beam->lamp[1]),
                .w = heading_of(faces, beam->w, beam->lamp[2]),
                .at_u = shift_signed(cells << 16, 16),
                .at_v = shift_signed(cells, 16)};
    lanes slabs = (all(slab) - p.w.start) * all(beam->step);
    lanes plane_u = 2 * magnitude(p.at_u - p.u.start) + 1 - p.u.facing;
    lanes plane_v = 2 * magnitude(p.at_v - p.v.start) + 1 - p.v.facing;
    lanes plane_w = 2 * slabs + 1 - p.w.facing;
    p.u_within = plane_w * p.u.length - plane_u * p.w.length + all(beam->u < beam->w);
    p.v_within = plane_w * p.v.length - plane_v * p.w.length + all(beam->v < beam->w);
    p.u_before_v = plane_v * p.u.length - plane_u * p.v.length + 1;
    p.waiting = 1 - slabs;
    return p;
}

/* Returns lanes that are not 0 for the rays that met a filled voxel. */
static inline lanes cross_slabs(packet *p, const sediment_stage *stage, const window *windows) {
    const lanes zero = {0};
    lanes du = 2 * p->u.length, dv = 2 * p->v.length, dw = 2 * p->w.length;
    lanes hits = zero, entry = bit_at(p->at_u);
    for (int32_t i = 0; i < stage->count; i++) {
        choice u_moves = greater(p->u_within, zero), v_moves = greater(p->v_within, zero);
        choice u_first = greater(p->u_before_v, zero);
        p->u_within = either(u_moves, p->u_within + (du - dw), p->u_within + du);
        p->v_within = either(v_moves, p->v_within + (dv - dw), p->v_within + dv);
        p->u_before_v = add_if(v_moves, add_if(u_moves, p->u_before_v, -dv), du);

        lanes row = p->at_v - all(stage->windows[i].low_v);
        lanes entry_row = row_at(&windows[i], row);
        lanes exit_row = row_at(&windows[i], add_if(v_moves, row, p->v.step));
        p->at_u = add_if(u_moves, p->at_u, p->u.step);
        p->at_v = add_if(v_moves, p->at_v, p->v.step);
        lanes exit = bit_at(p->at_u);

        /* Up to three voxels: where the ray enters the slab, where it leaves, and one between. */
        lanes between = either(u_first, entry_row & exit, exit_row & entry);
        lanes met = (entry_row & entry) | (exit_row & exit) | between;
        hits = or_if(greater(all(i + 1), p->waiting), hits, met);
        entry = exit;
    }
    return hits;
}

/* Negative once a ray is past the chunk's side, never to come back. */
static inline lanes room_left(lanes at, lanes step, int32_t low, int32_t high) {
    return either(greater(step, all(0)), all(high - 1) - at, at - all(low));
}

static void march_rays(const sediment_beam *shared, const sediment_stage *stage,
                       sediment_rays *rays) {
    const sediment_beam beam = *shared;
    window windows[SEDIMENT_STAGE];
    for (int32_t i = 0; i < stage->count; i++) {
        const sediment_slab_window *w = &stage->windows[i];
        for (int part = 0; part < SEDIMENT_WINDOW / LANES; part++) {
            windows[i].rows[part] = (load(w->first + part * LANES) & w->from_first) |
                                    (load(w->second + part * LANES) & ~w->from_first);
        }
    }
    size_t total = rays->alive_count, alive = 0, clear = rays->clear_count;
    /* A block's corner is a multiple of 16, so its own u may be half a window from the chunk's. */
    lanes turn = all(-beam.low[0] & 16);
    for (size_t i = 0; i < total; i += LANES) {
        lanes faces = load(rays->alive + i);
        packet p = unpack(&beam, faces, load(rays->cells + i), stage->first_slab);
        p.at_u += turn;
        lanes hits = cross_slabs(&p, stage, windows);
        p.at_u -= turn;
        lanes room = room_left(p.at_u, p.u.step, beam.low[0], beam.high[0]) |
                     room_left(p.at_v, p.v.step, beam.low[1], beam.high[1]);
        uint32_t missed = bits_of(is_zero(hits)) & first_lanes(total - i);
        uint32_t gone = bits_of(greater(all(0), room));
        clear += keep(rays->clear + clear, faces, missed & gone);
        keep(rays->cells + alive, pack_cell(p.at_u, p.at_v), missed & ~gone);
        alive += keep(rays->alive + alive, faces, missed & ~gone);
    }
    rays->alive_count = alive;
    rays->clear_count = clear;
}

#define SEDIMENT_VECTOR_KERNEL                                                                     \
    { .list = list_places, .pick = pick_rays, .march = march_rays }

#endif
