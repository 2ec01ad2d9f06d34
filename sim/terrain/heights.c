/* Heights are predicted from the neighbours before them, by weights that the encoder fits to each
 * tile by least squares. A height is then found by questions of "is it at least k?", starting at
 * the prediction, whose odds come from online logistic regression. Decoding is all in integers, and
 * world files rest on every number here. */
#include "terrain/heights.h"

#include "platform/bits.h"
#include "platform/compiler.h"
#include "terrain/range_coder.h"

#include <stdlib.h>
#include <string.h>

enum {
    TAPS = 16,
    REACH = 3,
    WEIGHT_SHIFT = 6,
    QUESTIONS = 8, /* after which the rest is an exponential Golomb code */
    STAGES = 3,
    LEVELS = 12,
    PATTERNS = 64,
};

/* As (x, z), nearest first. Heights are taken relative to the one on the left, which is not here.
 */
static const int8_t taps[TAPS][2] = {{0, -1}, {-1, -1}, {1, -1}, {-2, 0},  {0, -2}, {-2, -1},
                                     {2, -1}, {-1, -2}, {1, -2}, {-2, -2}, {2, -2}, {-3, 0},
                                     {0, -3}, {-3, -1}, {3, -1}, {-1, -3}};

typedef struct neighbours {
    int32_t left;
    int16_t rises[TAPS];
    bool at_edge;
} neighbours;

static bool is_present(const terrain_heights *heights, int32_t x, int32_t z) {
    return heights->present >> (x / TERRAIN_SIDE + z / TERRAIN_SIDE * 4) & 1;
}

/* The height on the left, or failing that behind. */
static int32_t height_before(const terrain_heights *heights, int32_t x, int32_t z) {
    return x > 0 ? heights->at[z][x - 1] : z > 0 ? heights->at[z - 1][0] : 0;
}

/* Where there is no height, the one behind stands in for its neighbours' sake. */
static void fill_gap(terrain_heights *heights, int32_t x, int32_t z) {
    heights->at[z][x] = z > 0 ? heights->at[z - 1][x] : (uint8_t)height_before(heights, x, z);
}

static NO_INLINE void gather_at_edge(const terrain_heights *heights, int32_t x, int32_t z,
                                     neighbours *around) {
    for (size_t i = 0; i < TAPS; i++) {
        int32_t column = terrain_clamp(x + taps[i][0], 0, TERRAIN_TILE - 1),
                row = terrain_max(z + taps[i][1], 0);
        around->rises[i] =
            (int16_t)(row < z || column < x ? heights->at[row][column] - around->left : 0);
    }
}

static ALWAYS_INLINE void gather(const terrain_heights *heights, int32_t x, int32_t z,
                                 neighbours *around) {
    around->left = height_before(heights, x, z);
    around->at_edge = x == 0 || z == 0;
    if (x < REACH || z < REACH || x >= TERRAIN_TILE - REACH) {
        gather_at_edge(heights, x, z, around);
        return;
    }
    for (size_t i = 0; i < TAPS; i++) {
        around->rises[i] = (int16_t)(heights->at[z + taps[i][1]][x + taps[i][0]] - around->left);
    }
}

/* ---- Fitting -------------------------------------------------------------------------------- */

/* The normal equations, with the right-hand side as their last column. A row's samples lie side by
 * side, so that each sum is a dot product. Cliffs and walls are left out, or they would rule the
 * fit. */
static void add_row(const terrain_heights *heights, int32_t z, double sums[TAPS][TAPS + 1]) {
    enum { STEEPEST = 12, SHARPEST = 3 };
    int16_t samples[TAPS + 1][TERRAIN_TILE] = {{0}};
    for (int32_t x = REACH; x < TERRAIN_TILE - REACH; x++) {
        neighbours around;
        gather(heights, x, z, &around);
        int32_t rise = heights->at[z][x] - around.left;
        if (is_present(heights, x, z) &&
            abs(rise - around.rises[0] + around.rises[1]) <= SHARPEST && abs(rise) <= STEEPEST) {
            for (size_t i = 0; i < TAPS; i++) {
                samples[i][x] = around.rises[i];
            }
            samples[TAPS][x] = (int16_t)rise;
        }
    }
    for (size_t i = 0; i < TAPS; i++) {
        for (size_t k = i; k <= TAPS; k++) {
            int32_t sum = 0;
            for (size_t x = 0; x < TERRAIN_TILE; x++) {
                sum += samples[i][x] * samples[k][x];
            }
            sums[i][k] += sum;
        }
    }
}

/* Ridge regression, by Gaussian elimination on the upper triangle. Each weight is rounded before
 * the next is solved for, which makes up for much of the rounding. */
static void fit_weights(const terrain_heights *heights, int16_t *weights) {
    enum { RIDGE = 8, MOST = 4 << WEIGHT_SHIFT };
    double sums[TAPS][TAPS + 1] = {{0}};
    for (int32_t z = REACH; z < TERRAIN_TILE; z++) {
        if (heights->present >> z / TERRAIN_SIDE * 4 & 15) {
            add_row(heights, z, sums);
        }
    }
    for (size_t i = 0; i < TAPS; i++) {
        sums[i][i] += RIDGE;
        for (size_t row = i + 1; row < TAPS; row++) {
            double factor = sums[i][row] / sums[i][i];
            for (size_t k = row; k <= TAPS; k++) {
                sums[row][k] -= factor * sums[i][k];
            }
        }
    }
    for (size_t i = TAPS; i-- > 0;) {
        double rest = sums[i][TAPS] * (1 << WEIGHT_SHIFT);
        for (size_t k = i + 1; k < TAPS; k++) {
            rest -= sums[i][k] * weights[k];
        }
        weights[i] = (int16_t)varve_clamp(rint(rest / sums[i][i]), -MOST, MOST);
    }
}

/* ---- The odds ------------------------------------------------------------------------------- */

/* Each step of a search has its own. The log odds of "yes" are slope * (the prediction's lead over
 * k - 1/2) + bias. The slope is a sum over contexts, and so is the bias. All are in 65536ths. */
typedef struct odds {
    int32_t by_error[LEVELS], by_slope[LEVELS];
    int32_t by_pattern[PATTERNS];
} odds;

typedef struct model {
    range_coder coder;
    int16_t weights[TAPS];
    odds stages[STAGES];
    uint16_t errors[2][TERRAIN_TILE + 4]; /* of the last two rows' predictions, in 256ths */
} model;

typedef struct setting {
    const neighbours *around;
    int32_t predicted; /* in 256ths, above the left height */
    size_t error, slope;
} setting;

/* 65536 / (1 + e^-x), for x in 256ths, interpolated between halves. */
static int32_t logistic(int32_t x) {
    static const int32_t table[] = {32768, 40793, 47911, 53581, 57724, 60565, 62428,
                                    63615, 64357, 64816, 65097, 65269, 65374, 65438,
                                    65476, 65500, 65514, 65523, 65528, 65531, 65533};
    int32_t size = terrain_min(abs(x), 20 * 128 - 1), at = size >> 7;
    int32_t chance = table[at] + ((table[at + 1] - table[at]) * (size & 127) >> 7);
    return x < 0 ? RANGE_CODER_CERTAIN - chance : chance;
}

static void learn(int32_t *weight, int32_t step) {
    *weight = terrain_clamp(*weight + step, -(64 << 16), 64 << 16);
}

/* Codes whether the height is at least `k` above the left one, and takes a step of gradient
 * descent. */
static ALWAYS_INLINE bool ask(model *state, const setting *at, int32_t question, int32_t k,
                              int32_t rise) {
    odds *stage = &state->stages[terrain_min(question, STAGES - 1)];
    const int16_t *rises = at->around->rises;
    size_t pattern = (size_t)((0 >= k) | (rises[0] >= k) << 1 | (rises[1] >= k) << 2 |
                              (rises[2] >= k) << 3 | (rises[3] >= k) << 4 | (rises[4] >= k) << 5);
    int32_t lead = terrain_clamp(at->predicted - k * 256 + 128, -768, 768);
    int32_t slope = stage->by_error[at->error] + stage->by_slope[at->slope];
    int32_t chance = logistic(((slope >> 8) * lead >> 8) + (stage->by_pattern[pattern] >> 8));
    bool yes = range_coder_bit(&state->coder, (uint32_t)chance, rise >= k);
    int32_t miss = (yes ? RANGE_CODER_CERTAIN : 0) - chance;
    int32_t step = miss * lead >> 10;
    learn(&stage->by_error[at->error], step);
    learn(&stage->by_slope[at->slope], step);
    learn(&stage->by_pattern[pattern], miss >> 4);
    return yes;
}

static int32_t code_golomb(range_coder *coder, int32_t number) {
    int wanted = number > 0 ? bits_highest32((uint32_t)number + 1) : 0, count = 0;
    while (count < 12 && range_coder_bits(coder, 1, count < wanted)) {
        count++;
    }
    return (int32_t)(range_coder_bits(coder, count, (uint32_t)number + 1) | 1U << count) - 1;
}

static ALWAYS_INLINE int32_t code_rise(model *state, const setting *at, int32_t rise) {
    int32_t k = (at->predicted >> 8) + 1;
    bool up = ask(state, at, 0, k, rise);
    for (int32_t question = 1; question < QUESTIONS; question++) {
        k += up ? 1 : -1;
        if (ask(state, at, question, k, rise) != up) {
            return up ? k - 1 : k;
        }
    }
    return up ? k + code_golomb(&state->coder, rise - k)
              : k - 1 - code_golomb(&state->coder, k - 1 - rise);
}

/* Two levels to an octave. */
static size_t level_of(int32_t size) {
    int top = bits_highest32((uint32_t)size + 2);
    return (size_t)terrain_min(2 * top - 2 + ((size + 2) >> (top - 1) & 1), LEVELS - 2);
}

static void code_row(model *state, terrain_heights *heights, int32_t z) {
    uint16_t *errors = state->errors[z & 1] + 2;
    const uint16_t *behind = state->errors[~z & 1] + 2;
    for (int32_t x = 0; x < TERRAIN_TILE; x++) {
        if (!is_present(heights, x, z)) {
            fill_gap(heights, x, z);
            errors[x] = 256;
            continue;
        }
        neighbours around;
        gather(heights, x, z, &around);
        int32_t sum = 0;
        for (size_t i = 0; i < TAPS; i++) {
            sum += state->weights[i] * around.rises[i];
        }
        const int16_t *rises = around.rises;
        int32_t error = 2 * (errors[x - 1] + behind[x]) + behind[x - 1] + behind[x + 1] +
                        errors[x - 2] + errors[x];
        int32_t slope = abs(rises[0]) + abs(rises[1]) + abs(rises[2] - rises[0]) + abs(rises[3]) +
                        abs(rises[4] - rises[0]) + abs(rises[1] - rises[0]);
        setting at = {&around, terrain_clamp(sum * (256 >> WEIGHT_SHIFT), -65536, 65536),
                      around.at_edge ? LEVELS - 1 : level_of(error >> 6), level_of(slope)};
        int32_t rise = code_rise(state, &at, heights->at[z][x] - around.left);
        heights->at[z][x] = (uint8_t)(around.left + rise);
        errors[x] = (uint16_t)terrain_min(abs(rise * 256 - at.predicted), 1024);
    }
}

static void code_tile(model *state, terrain_heights *heights) {
    heights->present = (uint16_t)range_coder_bits(&state->coder, 16, heights->present);
    for (size_t i = 0; i < TAPS; i++) {
        int32_t weight = state->weights[i], zigzag = weight < 0 ? -2 * weight - 1 : 2 * weight;
        int32_t eights = code_golomb(&state->coder, zigzag >> 3);
        zigzag = eights << 3 | (int32_t)range_coder_bits(&state->coder, 3, (uint32_t)zigzag);
        state->weights[i] = (int16_t)((zigzag >> 1) ^ -(zigzag & 1));
    }
    for (size_t i = 0; i < STAGES * LEVELS; i++) {
        state->stages[i / LEVELS].by_error[i % LEVELS] = 3 << 16;
        state->stages[i / LEVELS].by_slope[i % LEVELS] = 2 << 16;
    }
    for (int32_t z = 0; z < TERRAIN_TILE; z++) {
        code_row(state, heights, z);
    }
}

size_t terrain_heights_encode(terrain_heights *heights, uint8_t *out, size_t room) {
    model state = {.coder = range_coder_encoding(out, room)};
    for (int32_t i = 0; i < TERRAIN_TILE * TERRAIN_TILE; i++) {
        if (!is_present(heights, i % TERRAIN_TILE, i / TERRAIN_TILE)) {
            fill_gap(heights, i % TERRAIN_TILE, i / TERRAIN_TILE);
        }
    }
    fit_weights(heights, state.weights);
    code_tile(&state, heights);
    return range_coder_finish(&state.coder);
}

void terrain_heights_decode(terrain_heights *heights, const uint8_t *bytes, size_t size) {
    model state = {.coder = range_coder_decoding(bytes, size)};
    memset(heights, 0, sizeof *heights);
    code_tile(&state, heights);
}
