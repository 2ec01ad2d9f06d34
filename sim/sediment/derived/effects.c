/* What a game would show and play for a frame's melting and freezing: particle spawns, and a small
 * cloud of points to play the sound from. */
#include "sediment/derived/derived.h"

#include <string.h>

enum {
    MAX_SPAWNS =
        16384, /* events of one kind, a chunk and frame; past it, each stands for several */
    BINS = 4,  /* along each axis of a chunk, to add up the melting in */
};

/* Far more than any frame could show, and little enough to count for ten million frames. */
#define MAX_PARTICLES 1e12

static const char *const cause_names[] = {"melt", "freeze", NULL};

static const varve_field particle_fields[] = {
    {VARVE_FIELD(varve_sediment_particle, position), .unit = "m", .help = "Where it spawns"},
    {VARVE_FIELD(varve_sediment_particle, cause), .choices = cause_names,
     .help = "What spawned it"},
    {VARVE_FIELD(varve_sediment_particle, count),
     .help = "How many particles it stands for: 1, unless a frame has over 16384"},
};

const varve_table sediment_particle_table = {VARVE_TABLE(varve_sediment_particle, particle_fields)};

static const varve_field audio_fields[] = {
    {VARVE_FIELD(varve_sediment_audio, position), .unit = "m",
     .help = "The middle of some melting"},
    {VARVE_FIELD(varve_sediment_audio, weight), .unit = "m^3", .help = "How much melted there"},
    {VARVE_FIELD(varve_sediment_audio, total), .unit = "m^3",
     .help = "How much of the chunk melted"},
};

const varve_table sediment_audio_table = {VARVE_TABLE(varve_sediment_audio, audio_fields)};

typedef sediment_mass mass;

static uint64_t fill_of(sediment_change change, int cause) {
    if (cause == SEDIMENT_BY_FREEZING) {
        return change.after;
    }
    return change.before > change.after ? (uint64_t)(change.before - change.after) : 0;
}

static varve_vec3 spawn_point(const sediment_chunk *chunk, sediment_change change,
                              uint64_t stream) {
    varve_ivec3 at = sediment_coordinates(change.voxel);
    varve_vec3 within = {varve_random_unit(stream, 1), varve_random_unit(stream, 2),
                         varve_random_unit(stream, 3)};
    if (chunk->web) {
        within.y = (change.after + within.y * (change.before - change.after)) / SEDIMENT_FULL;
    }
    return sediment_to_world(chunk, varve_add(varve_v3(at.x, at.y, at.z), within));
}

/* Lays the changes end to end by their fill, cuts that length evenly, and spawns at a random place
 * in each cut. So the density is the same whatever the size of the voxels. */
static void spawn(varve_context *context, sediment_chunk *chunk, int cause,
                  const sediment_change *changes, uint64_t total) {
    double rate =
        cause == SEDIMENT_BY_MELTING ? chunk->def.melt_particles : chunk->def.freeze_particles;
    double owed =
        varve_clamp(chunk->particles_owed[cause] + rate * sediment_cubic_metres(chunk, total), 0,
                    MAX_PARTICLES);
    /* The allowance keeps ten tenths of a particle from falling short of one. */
    uint64_t due = total > 0 ? (uint64_t)(owed + 1e-9) : 0;
    chunk->particles_owed[cause] = varve_max(owed - (double)due, 0);
    chunk->particles += due;

    uint64_t spawns = due < MAX_SPAWNS ? due : MAX_SPAWNS;
    uint64_t frame = varve_mix(varve_stream(context, chunk->def.id, cause_names[cause]),
                               (uint64_t)context->frame);
    uint64_t passed = 0;
    for (uint64_t i = 0; i < spawns; i++) {
        uint64_t stream = varve_mix(frame, i);
        uint64_t target = (i * total + varve_random(stream, 0) % total) / spawns;
        for (; passed + fill_of(*changes, cause) <= target; changes++) {
            passed += fill_of(*changes, cause);
        }
        varve_sediment_particle row = {spawn_point(chunk, *changes, stream), cause,
                                       (int64_t)(due * (i + 1) / spawns - due * i / spawns)};
        varve_emit(context, SEDIMENT_EVENT_PARTICLE, chunk->def.id, &row);
    }
}

static void add_mass(mass *sum, mass more) {
    *sum = (mass){sum->fill + more.fill, sum->x + more.x, sum->y + more.y, sum->z + more.z};
}

static varve_vec3 middle_of(mass sum) {
    double fill = (double)sum.fill;
    return varve_v3((double)sum.x / fill + 0.5, (double)sum.y / fill + 0.5,
                    (double)sum.z / fill + 0.5);
}

static int32_t bin_of(varve_ivec3 scale, varve_ivec3 at) {
    return ((at.z * scale.z >> 16) * BINS + (at.y * scale.y >> 16)) * BINS + (at.x * scale.x >> 16);
}

/* Changes come block by block, and the sums within one fit in 32 bits, so two share a word. */
static mass add_run(const sediment_chunk *chunk, size_t *next) {
    const sediment_change *changes = chunk->changes.items;
    sediment_voxel corner = changes[*next].voxel & ~SEDIMENT_WITHIN_BLOCK;
    uint64_t x_and_y = 0, z_and_fill = 0;
    size_t i = *next;
    for (; i < chunk->changes.count && (changes[i].voxel & ~SEDIMENT_WITHIN_BLOCK) == corner; i++) {
        uint64_t fill = fill_of(changes[i], SEDIMENT_BY_MELTING), at = changes[i].voxel ^ corner;
        x_and_y += fill * ((at | at << 22) & UINT64_C(0xf0000000f));
        z_and_fill += fill * (at >> 20 | UINT64_C(1) << 32);
    }
    *next = i;
    varve_ivec3 low = sediment_coordinates(corner);
    uint64_t fill = z_and_fill >> 32;
    return (mass){fill, (uint32_t)x_and_y + fill * (uint64_t)low.x,
                  (x_and_y >> 32) + fill * (uint64_t)low.y,
                  (uint32_t)z_and_fill + fill * (uint64_t)low.z};
}

static mass bin_melting(const sediment_chunk *chunk, mass bins[BINS * BINS * BINS]) {
    varve_ivec3 scale = {(BINS << 16) / chunk->count.x, (BINS << 16) / chunk->count.y,
                         (BINS << 16) / chunk->count.z};
    const sediment_change *changes = chunk->changes.items;
    for (size_t i = 0; i < chunk->changes.count;) {
        sediment_voxel corner = changes[i].voxel & ~SEDIMENT_WITHIN_BLOCK;
        varve_ivec3 last = ivec3_min(sediment_coordinates(corner | SEDIMENT_WITHIN_BLOCK),
                                     ivec3_offset(chunk->count, -1));
        int32_t bin = bin_of(scale, sediment_coordinates(corner));
        if (bin == bin_of(scale, last)) {
            add_mass(&bins[bin], add_run(chunk, &i));
            continue;
        }
        for (; i < chunk->changes.count && (changes[i].voxel & ~SEDIMENT_WITHIN_BLOCK) == corner;
             i++) {
            uint64_t fill = fill_of(changes[i], SEDIMENT_BY_MELTING);
            varve_ivec3 at = sediment_coordinates(changes[i].voxel);
            add_mass(
                &bins[bin_of(scale, at)],
                (mass){fill, fill * (uint64_t)at.x, fill * (uint64_t)at.y, fill * (uint64_t)at.z});
        }
    }
    mass whole = {0};
    for (int i = 0; i < BINS * BINS * BINS; i++) {
        add_mass(&whole, bins[i]);
    }
    return whole;
}

void sediment_effects_weigh(sediment_chunk *chunk) {
    mass bins[BINS * BINS * BINS] = {{0}}, *octants = chunk->derived->melted;
    mass whole = bin_melting(chunk, bins);
    memset(octants, 0, sizeof chunk->derived->melted);
    for (int i = 0; i < BINS * BINS * BINS; i++) {
        if (bins[i].fill > 0) {
            varve_vec3 off = varve_sub(middle_of(bins[i]), middle_of(whole));
            add_mass(&octants[(off.x > 0) + 2 * (off.y > 0) + 4 * (off.z > 0)], bins[i]);
        }
    }
}

/* A point for each octant. Returns the fill that melted. */
static uint64_t sound(varve_context *context, const sediment_chunk *chunk) {
    const mass *octants = chunk->derived->melted;
    mass whole = {0};
    for (int i = 0; i < 8; i++) {
        add_mass(&whole, octants[i]);
    }
    for (int i = 0; i < 8; i++) {
        if (octants[i].fill > 0) {
            varve_sediment_audio row = {sediment_to_world(chunk, middle_of(octants[i])),
                                        sediment_cubic_metres(chunk, octants[i].fill),
                                        sediment_cubic_metres(chunk, whole.fill)};
            varve_emit(context, SEDIMENT_EVENT_AUDIO, chunk->def.id, &row);
        }
    }
    return whole.fill;
}

double sediment_effects_emit(varve_context *context, sediment_chunk *chunk) {
    uint64_t frozen = 0, melted = chunk->changes.count > 0 ? sound(context, chunk) : 0;
    for (size_t i = 0; i < chunk->freezes.count; i++) {
        frozen += fill_of(chunk->freezes.items[i], SEDIMENT_BY_FREEZING);
    }
    spawn(context, chunk, SEDIMENT_BY_FREEZING, chunk->freezes.items, frozen);
    spawn(context, chunk, SEDIMENT_BY_MELTING, chunk->changes.items, melted);
    varve_set_metric(context, chunk->def.id, SEDIMENT_METRIC_PARTICLES, (double)chunk->particles);
    return sediment_cubic_metres(chunk, melted);
}
