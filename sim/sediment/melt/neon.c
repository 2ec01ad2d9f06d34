/* The melt's vector kernel on NEON: four rays at a time, and a window in two tables of 64 bytes. */
#include "sediment/melt/beam.h"

#include <arm_neon.h>

enum { LANES = 4 };
typedef uint32x4_t lanes;
typedef lanes choice;

typedef struct window {
    lanes rows[SEDIMENT_WINDOW / LANES];
} window;

static inline choice greater(lanes a, lanes b) {
    return vcgtq_s32(vreinterpretq_s32_u32(a), vreinterpretq_s32_u32(b));
}

static inline uint32_t bits_of(choice chosen) {
    return vaddvq_u32(chosen & (lanes){1, 2, 4, 8});
}

static inline lanes either(choice chosen, lanes yes, lanes no) {
    return vbslq_u32(chosen, yes, no);
}

static inline lanes unsigned_max(lanes a, lanes b) {
    return vmaxq_u32(a, b);
}

static inline lanes magnitude(lanes a) {
    return vreinterpretq_u32_s32(vabsq_s32(vreinterpretq_s32_u32(a)));
}

/* A table look-up counts in bytes. */
static inline uint8x16_t bytes_of_words(lanes index) {
    return vreinterpretq_u8_u32(index * 0x04040404 + 0x03020100);
}

static inline lanes row_at(const window *w, lanes index) {
    const uint8_t *table = (const uint8_t *)w->rows;
    uint8x16_t bytes = bytes_of_words(index & 31);
    uint8x16_t low = vqtbl4q_u8(vld1q_u8_x4(table), bytes);
    return vreinterpretq_u32_u8(vqtbx4q_u8(low, vld1q_u8_x4(table + 64), bytes - 64));
}

#include "sediment/melt/narrow.h"

static inline size_t keep(uint32_t *out, lanes values, uint32_t wanted) {
    lanes index = vdupq_n_u32(kept_lanes(wanted)) >> (lanes){0, 8, 16, 24} & 3;
    uint8x16_t kept = vqtbl1q_u8(vreinterpretq_u8_u32(values), bytes_of_words(index));
    vst1q_u32(out, vreinterpretq_u32_u8(kept));
    return (size_t)(UINT64_C(0x4332322132212110) >> 4 * wanted & 15); /* a count of four bits */
}

static inline uint64_t nonzero_rows(const uint16_t rows[64]) {
    const uint16x8_t weights = {1, 2, 4, 8, 16, 32, 64, 128};
    uint64_t nonzero = 0;
    for (int first = 0; first < 64; first += 8) {
        uint16x8_t some = vld1q_u16(rows + first);
        nonzero |= (uint64_t)vaddvq_u16(vtstq_u16(some, some) & weights) << first;
    }
    return nonzero;
}

#include "sediment/melt/lanes.h"

const sediment_kernel sediment_neon_kernel = SEDIMENT_VECTOR_KERNEL;
