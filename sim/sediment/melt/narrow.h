/* The operations of lanes.h that are alike on instruction sets without mask registers, where a
 * `choice` is lanes of all ones or all zeros. */
#ifndef SEDIMENT_MELT_NARROW_H
#define SEDIMENT_MELT_NARROW_H

static inline choice is_zero(lanes a) {
    return (choice)(a == 0);
}

static inline lanes add_if(choice chosen, lanes a, lanes b) {
    return a + (b & chosen);
}

static inline lanes or_if(choice chosen, lanes a, lanes b) {
    return a | (b & chosen);
}

static inline lanes bit_at(lanes index) {
    return ((lanes){0} + 1) << (index & 31);
}

/* The positions of the bits that are set among four, a byte each, and then zeros. */
static inline uint32_t kept_lanes(uint32_t wanted) {
    static const uint32_t positions[16] = {0x0,    0x0,      0x1,      0x0100,    0x2,    0x0200,
                                           0x0201, 0x020100, 0x03,     0x0300,    0x0301, 0x030100,
                                           0x0302, 0x030200, 0x030201, 0x03020100};
    return positions[wanted];
}

#endif
