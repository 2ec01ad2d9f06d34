/* What is alike in the forms without mask registers, where a mask is a vector. */
#ifndef PLATFORM_LANES_VECTOR_MASKS_H
#define PLATFORM_LANES_VECTOR_MASKS_H

static inline lane_mask lanes_equal(uint_lanes a, uint_lanes b) {
    return (lane_mask)(a == b);
}

static inline lane_mask lanes_is_zero(uint_lanes a) {
    return (lane_mask)(a == 0);
}

static inline uint_lanes lanes_add_if(lane_mask mask, uint_lanes a, uint_lanes b) {
    return a + (b & mask);
}

static inline uint_lanes lanes_or_if(lane_mask mask, uint_lanes a, uint_lanes b) {
    return a | (b & mask);
}

static inline uint_lanes lanes_bit_at(uint_lanes index) {
    return lanes_splat(1) << (index & 31);
}

static inline lane_mask float_lanes_less(float_lanes a, float_lanes b) {
    return (lane_mask)(a < b);
}

static inline uint32_t lanes_nonzero_u16x32(const uint16_t *values) {
    static const uint16_t zeros[32];
    return lanes_differ_u16x32(values, zeros);
}

/* The positions of the bits that are set among four, a byte each, and then zeros. */
static inline uint32_t lanes_positions(uint32_t four_bits) {
    static const uint32_t positions[16] = {0x0,    0x0,      0x1,      0x0100,    0x2,    0x0200,
                                           0x0201, 0x020100, 0x03,     0x0300,    0x0301, 0x030100,
                                           0x0302, 0x030200, 0x030201, 0x03020100};
    return positions[four_bits];
}

#endif
