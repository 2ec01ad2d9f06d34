/* The table that left-packs lanes on AVX2. */
#include <stdint.h>

extern const uint64_t avx2_bit_positions[256];

/* Entry n has a byte for each bit that is set in n, the lowest first. Each macro doubles a table by
 * one more low bit, which pushes the bytes so far up. */
#define WITH(rest, bit) ((rest) << 8 | (bit))
#define BITS_1(rest) (rest), WITH(rest, 0)
#define BITS_2(rest) BITS_1(rest), BITS_1(WITH(rest, 1))
#define BITS_3(rest) BITS_2(rest), BITS_2(WITH(rest, 2))
#define BITS_4(rest) BITS_3(rest), BITS_3(WITH(rest, 3))
#define BITS_5(rest) BITS_4(rest), BITS_4(WITH(rest, 4))
#define BITS_6(rest) BITS_5(rest), BITS_5(WITH(rest, 5))
#define BITS_7(rest) BITS_6(rest), BITS_6(WITH(rest, 6))

const uint64_t avx2_bit_positions[256] = {BITS_7(UINT64_C(0)), BITS_7(UINT64_C(7))};
