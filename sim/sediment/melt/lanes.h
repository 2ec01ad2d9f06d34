/* The vector kernels, written once. An instruction set's file defines LANES, the types `lanes`
 * (that many uint32_t), `choice` (a flag for each) and `window`, and the operations on them that
 * C's operators lack. Then it includes this. */
#ifndef SEDIMENT_MELT_LANES_H
#define SEDIMENT_MELT_LANES_H

#include "sediment/melt/beam.h"

#include <string.h>

typedef float float_lanes __attribute__((vector_size(sizeof(lanes))));
typedef int32_t signed_lanes __attribute__((vector_size(sizeof(lanes))));

static inline lanes load(const uint32_t *from) {
    lanes value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline void store(uint32_t *to, lanes value) {
    memcpy(to, &value, sizeof value);
}

static inline lanes all(int32_t value) {
    return (lanes){0} + (uint32_t)value;
}

static inline lanes shift_signed(lanes value, int bits) {
    return (lanes)((signed_lanes)value >> bits);
}

static inline float_lanes to_float(lanes value) {
    return __builtin_convertvector((signed_lanes)value, float_lanes);
}

static inline lanes numbers(void) {
    static const uint32_t counting[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(counting);
}

/* Which lanes of a vector hold one of the `left` items that remain in a list. */
static inline uint32_t first_lanes(size_t left) {
    return (UINT32_C(1) << (left < LANES ? left : LANES)) - 1;
}

/* Rays go through a few short loops, a batch at a time. The turns of each are independent, so the
 * processor overlaps them, where one long loop would leave it waiting on each packet in turn. */
enum { PACKETS = 16, BATCH = PACKETS * LANES };

static inline size_t packets_for(size_t left) {
    return left < BATCH ? (left + LANES - 1) / LANES : PACKETS;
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

static size_t collect_losses(sediment_tally *tally, sediment_loss *out) {
    size_t count = 0;
    for (uint32_t first = 0; first < SEDIMENT_ROWS; first += 64) {
        for (uint64_t left = nonzero_rows(tally->touched + first); left != 0; left &= left - 1) {
            uint32_t row = first + (uint32_t)__builtin_ctzll(left);
            for (uint32_t x = 0; x < VARVE_BLOCK; x += LANES) {
                uint32_t place = row * VARVE_BLOCK + x;
                lanes losses = load(tally->losses + place);
                lanes capped =
                    either(greater(losses, all(SEDIMENT_FULL)), all(SEDIMENT_FULL), losses);
                store(tally->losses + place, all(0));
                count += keep(out + count, capped << 16 | (numbers() + place),
                              bits_of(greater(losses, all(0))));
            }
        }
    }
    memset(tally->touched, 0, sizeof tally->touched);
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

/* The first voxel that they enter. */
static inline lanes neighbour(heading h) {
    return h.start + (h.step & -h.facing);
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
        starts = or_if(ours, starts, bit_at(w.start));
        count += keep(rays->alive + count, faces, bits_of(ours));
    }
    rays->alive_count = count;
    uint32_t any = 0;
    for (int lane = 0; lane < LANES; lane++) {
        any |= starts[lane];
    }
    return any;
}

/* The windows of a stage. One wraps around in u: a voxel's bit is its u in the chunk modulo 32. */
typedef struct stage {
    window windows[SEDIMENT_STAGE];
    uint32_t low_v[SEDIMENT_STAGE]; /* relative to the block */
} stage;

static inline lanes window_low(const sediment_flank *flank, lanes past_front) {
    return shift_signed(all(flank->start) + all(flank->slope) * past_front, 16);
}

/* Where a window's rows are in a strip. Those outside the chunk are the zeros at the start. */
static inline lanes find_rows(const sediment_beam *beam, lanes slab, lanes strip, lanes v) {
    const sediment_slabs *slabs = beam->slabs;
    lanes outside = strip | (all(slabs->strips - 1) - strip) | (v + SEDIMENT_WINDOW) |
                    (all(beam->flanks[1].count) - v);
    lanes rows = slab * (uint32_t)slabs->slab_stride + strip * (uint32_t)slabs->strip_stride + v;
    return (rows + SEDIMENT_WINDOW) & ~shift_signed(outside, 31);
}

static inline void load_stage(const sediment_beam *beam, int32_t first, int32_t stride,
                              int32_t count, stage *s) {
    uint32_t low_rows[SEDIMENT_STAGE], high_rows[SEDIMENT_STAGE], masks[SEDIMENT_STAGE];
    for (int32_t i = 0; i < SEDIMENT_STAGE; i += LANES) {
        lanes slab = all(first) + (numbers() + all(i)) * all(stride * beam->step);
        lanes past_front = (slab - all(beam->front)) * all(beam->step);
        past_front &= ~shift_signed(past_front, 31);
        lanes u = window_low(&beam->flanks[0], past_front);
        lanes v = window_low(&beam->flanks[1], past_front);
        store(low_rows + i, find_rows(beam, slab + all(beam->corner), shift_signed(u, 5), v));
        store(high_rows + i, find_rows(beam, slab + all(beam->corner), shift_signed(u, 5) + 1, v));
        store(masks + i, -bit_at(u));
        store(s->low_v + i, v - all(beam->flanks[1].corner));
    }
    const uint32_t *words = beam->slabs->words;
    for (int32_t i = 0; i < count; i++) {
        for (int part = 0; part < SEDIMENT_WINDOW / LANES; part++) {
            lanes low = load(words + low_rows[i] + part * LANES);
            lanes high = load(words + high_rows[i] + part * LANES);
            s->windows[i].rows[part] = ((low ^ high) & masks[i]) ^ high;
        }
    }
}

/* Keeps a voxel only if the next along u, along v and along both are filled too. Returns whether
 * any is left. */
static inline bool erode(stage *s, int32_t count) {
    lanes any = {0};
    for (int32_t i = 0; i < count; i++) {
        const window whole = s->windows[i];
        for (int part = 0; part < SEDIMENT_WINDOW / LANES; part++) {
            lanes pairs = whole.rows[part] & row_at(&whole, numbers() + all(part * LANES + 1));
            s->windows[i].rows[part] = pairs & (pairs >> 1 | pairs << 31);
            any |= s->windows[i].rows[part];
        }
    }
    return bits_of(is_zero(any)) != first_lanes(LANES);
}

/* How far rays go sideways in half a slab, in 65536ths of a voxel. */
static inline lanes half_slope(heading sideways, float_lanes scale) {
    return (lanes) __builtin_convertvector(to_float(sideways.length * sideways.step) * scale,
                                           signed_lanes);
}

/* Rays in the middle of a slab, less half a voxel, in 65536ths; and how far they go to the next. */
typedef struct sample {
    lanes at_u, at_v;
    lanes du, dv;
} sample;

static inline sample first_sample(const sediment_beam *beam, lanes faces, int32_t slab,
                                  int32_t stride) {
    heading u = heading_of(faces, beam->u, beam->lamp[0]);
    heading v = heading_of(faces, beam->v, beam->lamp[1]);
    heading w = heading_of(faces, beam->w, beam->lamp[2]);
    /* Lanes past the end of a list may have no length. */
    float_lanes scale = 32768 / to_float(unsigned_max(w.length, all(1)));
    lanes du = half_slope(u, scale), dv = half_slope(v, scale);
    lanes halves = 2 * magnitude(all(slab) - w.start) - w.facing;
    return (sample){
        ((u.start + neighbour(u) + all(2 * beam->flanks[0].corner)) << 15) + du * halves,
        ((v.start + neighbour(v)) << 15) + dv * halves, du * all(2 * stride), dv * all(2 * stride)};
}

/* Looks where each ray is in the middle of a few slabs. Its place is known to far better than half
 * a voxel, so if the four voxels nearest to it are filled, it is in one of them. */
static void probe_rays(const sediment_beam *shared, int32_t slab, int32_t stride, int32_t count,
                       sediment_rays *rays) {
    const sediment_beam beam = *shared;
    stage s;
    load_stage(&beam, slab, stride, count, &s);
    if (!erode(&s, count)) {
        return;
    }
    size_t total = rays->alive_count, alive = 0;
    for (size_t first = 0; first < total; first += BATCH) {
        size_t packets = packets_for(total - first);
        sample samples[PACKETS];
        lanes hits[PACKETS];
        for (size_t p = 0; p < packets; p++) {
            samples[p] = first_sample(&beam, load(rays->alive + first + p * LANES), slab, stride);
        }
        for (size_t p = 0; p < packets; p++) {
            sample at = samples[p];
            lanes met = {0};
            for (int32_t i = 0; i < count; i++, at.at_u += at.du, at.at_v += at.dv) {
                met |= row_at(&s.windows[i], (at.at_v >> 16) - s.low_v[i]) & bit_at(at.at_u >> 16);
            }
            hits[p] = met;
        }
        for (size_t p = 0, i = first; p < packets; p++, i += LANES) {
            uint32_t missed = bits_of(is_zero(hits[p])) & first_lanes(total - i);
            alive += keep(rays->alive + alive, load(rays->alive + i), missed);
        }
    }
    rays->alive_count = alive;
}

/* Rays between two slabs. The error terms are those of Bresenham's lines: each is the difference
 * of the two products that sediment_ray_is_clear compares, in half voxels, less 1 if a tie does not
 * count. The products may wrap around, since their difference is small. */
typedef struct packet {
    lanes at_u, at_v; /* u in the chunk, and v in the block */
    lanes step_u, step_v;
    lanes du, dv, dw;
    lanes u_crossed, v_crossed; /* negative: the next plane of u, or of v, is past the last of w */
    lanes u_first;              /* negative if the next plane of v comes before that of u */
    lanes waiting; /* slabs until the ray starts; it crosses no plane of u or v before */
    lanes hits;    /* not 0 once it has met a filled voxel */
} packet;

static inline void unpack(const sediment_beam *beam, lanes faces, const uint32_t *cells,
                          int32_t slab, packet *p) {
    heading u = heading_of(faces, beam->u, beam->lamp[0]);
    heading v = heading_of(faces, beam->v, beam->lamp[1]);
    heading w = heading_of(faces, beam->w, beam->lamp[2]);
    lanes at_u = cells ? shift_signed(load(cells) << 16, 16) : neighbour(u);
    lanes at_v = cells ? shift_signed(load(cells), 16) : neighbour(v);
    lanes slabs = (all(slab) - w.start) * w.step;
    lanes plane_u = 2 * magnitude(at_u - u.start) + 1 - u.facing;
    lanes plane_v = 2 * magnitude(at_v - v.start) + 1 - v.facing;
    lanes plane_w = 2 * slabs - 1 - w.facing;
    p->at_u = at_u + all(beam->flanks[0].corner);
    p->at_v = at_v;
    p->step_u = u.step;
    p->step_v = v.step;
    p->du = 2 * u.length;
    p->dv = 2 * v.length;
    p->dw = 2 * w.length;
    p->u_crossed = plane_w * u.length - plane_u * w.length - all(beam->w < beam->u);
    p->v_crossed = plane_w * v.length - plane_v * w.length - all(beam->w < beam->v);
    p->u_first = plane_v * u.length - plane_u * v.length;
    p->waiting = 1 - slabs;
}

static inline __attribute__((always_inline)) void cross_slabs(packet *p, const stage *s,
                                                              int32_t count, bool some_wait) {
    const lanes du = p->du, dv = p->dv, du_back = du - p->dw, dv_back = dv - p->dw;
    lanes u_crossed = p->u_crossed, v_crossed = p->v_crossed, order = p->u_first;
    lanes at_u = p->at_u, at_v = p->at_v, waiting = p->waiting;
    lanes hits = {0}, entry = bit_at(at_u);
    for (int32_t i = 0; i < count; i++) {
        choice u_moves = greater(u_crossed + du, all(-1)),
               v_moves = greater(v_crossed + dv, all(-1));
        choice u_first = greater(order, all(-1));
        /* The negative one, or the nearer to 0 if both are; and with no wait for the comparison. */
        u_crossed = unsigned_max(u_crossed + du, u_crossed + du_back);
        v_crossed = unsigned_max(v_crossed + dv, v_crossed + dv_back);
        order = add_if(v_moves, add_if(u_moves, order, -dv), du);

        lanes entry_row = row_at(&s->windows[i], at_v - s->low_v[i]);
        at_u = add_if(u_moves, at_u, p->step_u);
        at_v = add_if(v_moves, at_v, p->step_v);
        lanes exit_row = row_at(&s->windows[i], at_v - s->low_v[i]);
        lanes exit = bit_at(at_u);

        /* Up to three voxels: where the ray enters the slab, where it leaves, and one between. */
        lanes both = entry_row | exit_row;
        lanes met =
            (either(u_first, both, exit_row) & exit) | (either(u_first, entry_row, both) & entry);
        entry = exit;
        waiting -= 1;
        hits |= some_wait ? met & shift_signed(waiting, 31) : met;
    }
    p->at_u = at_u;
    p->at_v = at_v;
    p->hits = hits;
}

/* Not inlined, or else the caller's constants crowd the loop's out of the registers. */
static __attribute__((noinline)) void cross_stage(packet *packets, const packet *end,
                                                  const stage *s, int32_t count, bool some_wait) {
    for (packet *p = packets; p < end; p++) {
        if (some_wait) {
            cross_slabs(p, s, count, true);
        } else {
            cross_slabs(p, s, count, false);
        }
    }
}

/* Negative once a ray is past the chunk's side, never to come back. */
static inline lanes room_left(lanes at, lanes step, int32_t count) {
    return either(greater(step, all(0)), all(count - 1) - at, at);
}

static void march_rays(const sediment_beam *shared, int32_t slab, int32_t count,
                       sediment_rays *rays) {
    const sediment_beam beam = *shared;
    const sediment_flank *u = &beam.flanks[0], *v = &beam.flanks[1];
    stage s;
    packet packets[PACKETS];
    load_stage(&beam, slab, 1, count, &s);
    size_t total = rays->alive_count, alive = 0, clear = rays->clear_count;
    for (size_t first = 0; first < total; first += BATCH) {
        const packet *end = packets + packets_for(total - first);
        size_t i = first;
        for (packet *p = packets; p < end; p++, i += LANES) {
            unpack(&beam, load(rays->alive + i), slab == beam.back ? NULL : rays->cells + i, slab,
                   p);
        }
        cross_stage(packets, end, &s, count, (beam.front - slab) * beam.step > 0);
        i = first;
        for (const packet *p = packets; p < end; p++, i += LANES) {
            lanes faces = load(rays->alive + i);
            lanes room = room_left(p->at_u, p->step_u, u->count) |
                         room_left(p->at_v + all(v->corner), p->step_v, v->count);
            uint32_t missed = bits_of(is_zero(p->hits)) & first_lanes(total - i);
            uint32_t gone = bits_of(greater(all(0), room));
            clear += keep(rays->clear + clear, faces, missed & gone);
            keep(rays->cells + alive, pack_cell(p->at_u - all(u->corner), p->at_v), missed & ~gone);
            alive += keep(rays->alive + alive, faces, missed & ~gone);
        }
    }
    rays->alive_count = alive;
    rays->clear_count = clear;
}

#define SEDIMENT_VECTOR_KERNEL                                                                     \
    {                                                                                              \
        .list = list_places, .collect = collect_losses, .pick = pick_rays, .probe = probe_rays,    \
        .march = march_rays                                                                        \
    }

#endif
