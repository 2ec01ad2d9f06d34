/* Two triangles for each face of a net, on the vertices of the four cells around it. */
#ifndef SEDIMENT_SMOOTH_QUADS_LANES_H
#define SEDIMENT_SMOOTH_QUADS_LANES_H

#include "platform/lanes/transpose.h"
#include "sediment/smooth/cells_lanes.h"

/* Quads a b c d as triangles a b c and a c d, which are two fours that overlap. */
static inline void store_quads(smooth_triangle *out, float_lanes a, float_lanes b, float_lanes c,
                               float_lanes d) {
    float *rows[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        rows[lane] = (void *)&out[2 * lane];
    }
    float_lanes_store_rows(rows, 0, (float_lanes[]){a, b, c, a});
    float_lanes_store_rows(rows, 2, (float_lanes[]){c, a, c, d});
}

static size_t join_faces(const smooth_net *net, int axis, const uint16_t *numbers,
                         smooth_triangle *out, uint16_t *sharp) {
    int32_t u = smooth_corner(1 << (axis + 1) % 3), v = smooth_corner(1 << (axis + 2) % 3);
    size_t count = net->face_counts[axis], sharp_count = 0;
    for (size_t first = 0; first < count; first += LANES) {
        uint_lanes faces = lanes_load_u16(net->faces[axis] + first);
        uint_lanes lowest = (faces & SMOOTH_UNTAGGED) - (uint32_t)(u + v);
        uint_lanes a = lanes_gather_pairs(numbers, lowest) & 0xffff;
        uint_lanes b = lanes_gather_pairs(numbers + u, lowest) & 0xffff;
        uint_lanes c = lanes_gather_pairs(numbers + u + v, lowest) & 0xffff;
        uint_lanes d = lanes_gather_pairs(numbers + v, lowest) & 0xffff;
        lane_mask backward = lanes_is_zero(faces & 1 << SMOOTH_TAG_SHIFT);
        store_quads(out + 2 * first, (float_lanes)a, (float_lanes)lanes_select(backward, d, b),
                    (float_lanes)c, (float_lanes)lanes_select(backward, b, d));
        uint32_t tagged = lanes_bits(lanes_greater(a | b | c | d, lanes_splat(SMOOTH_UNTAGGED)));
        sharp_count += append_shorts(sharp + sharp_count, lanes_iota() + (uint32_t)first,
                                     tagged & lanes_first(count - first));
    }
    return sharp_count;
}

#endif
