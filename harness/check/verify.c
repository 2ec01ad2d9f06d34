/* The first run notes every frame's hashes, and each other way of running is held to them. Only
 * when one differs is the first run made again, to that frame, to see what is wrong. */
#include "check/verify.h"

#include "check/contrast.h"
#include "no_memory.h"

#include <string.h>

typedef enum twist { STRAIGHT, REBUILT, RESUMED, REWOUND } twist;

typedef struct way {
    varve_kernel kernel;
    uint32_t threads;
    twist twist;
    int32_t only_frame; /* if above 0: rebuild there alone, and go no further */
    char name[VERIFY_WAY_SIZE];
} way;

typedef struct verifier {
    const verify_plan *plan;
    varve_memory *memory;
    varve_kernel kernel; /* of the first run */
    int32_t frames;
    uint64_t stream;
    size_t width;       /* of a row of hashes: each subsystem's, then the world's */
    uint64_t *standard; /* a row for each frame */
    uint64_t *row;
    uint64_t *work; /* each frame's counters, hashed, with the latest kernel on one thread */
    bool work_known;
    const char *cannot_rebuild, *cannot_restore; /* a subsystem that says so, or NULL */

    /* The attempt in hand. */
    const way *way;
    varve_run *run;
    int32_t frame;
    int32_t twisted_at; /* the last frame rebuilt or restored, or -1 */
    void *snapshot;
    size_t snapshot_size;
    finding *found;
    varve_error error;
} verifier;

/* Steps return this once `found` is filled in, and any other failure through `error`. */
static const varve_status FOUND = VARVE_BROKEN;

static varve_status open_run(verifier *v, varve_kernel kernel, uint32_t threads, varve_run **run) {
    varve_options options = v->plan->options;
    options.kernel = kernel;
    options.threads = threads;
    options.progress = NULL;
    options.warn = v->standard ? NULL : options.warn;
    return varve_run_create(v->plan->scenario, &options, v->plan->frames, run, &v->error);
}

static varve_status advance(verifier *v, varve_run *run, int32_t frame) {
    while (varve_run_frame(run) < frame) {
        job_beat(v->plan->pulse, varve_run_frame(run) + 1);
        VARVE_TRY(varve_run_step(run, &v->error));
    }
    return VARVE_OK;
}

static varve_status hash_row(verifier *v, varve_run *run, uint64_t *row) {
    return varve_world_hash(varve_run_world(run), &row[v->width - 1], row, &v->error);
}

static uint64_t *standard_row(const verifier *v) {
    return &v->standard[(size_t)v->frame * v->width];
}

static uint64_t hash_counters(const varve_world *world) {
    uint64_t hash = 0;
    for (size_t i = 0; i < varve_world_count(world, VARVE_ALL_COUNTERS); i++) {
        double value = varve_world_value(world, VARVE_ALL_COUNTERS, i);
        hash = varve_hash(&value, sizeof value, hash);
    }
    return hash;
}

/* ---- Mismatches ----------------------------------------------------------------------------- */

/* The first subsystem whose hash in `row` is not the standard's, or NULL. */
static const char *first_wrong(const verifier *v) {
    for (size_t i = 0; i < v->width; i++) {
        if (v->row[i] != standard_row(v)[i]) {
            return i + 1 < v->width ? varve_world_subsystem(varve_run_world(v->run), i)->name
                                    : "the world";
        }
    }
    return NULL;
}

static varve_status mismatch(verifier *v, const char *who, const char *how) {
    finding_set(v->found, FINDING_MISMATCH, v->frame, "%s %s", who, how);
    snprintf(v->found->signature, sizeof v->found->signature, "%s: %s", v->way->name, who);
    if (v->twisted_at >= 0) {
        finding_append(v->found, ", after a %s at frame %d",
                       v->way->twist == REBUILT ? "rebuild" : "restore", v->twisted_at);
    }
    return FOUND;
}

/* Adds what differs from a plain run on one thread. The mismatch stands even if this fails. */
static varve_status explain(verifier *v, bool counters) {
    varve_run *plain = NULL;
    varve_status status = open_run(v, counters ? v->way->kernel : v->kernel, 1, &plain);
    status = status == VARVE_OK ? advance(v, plain, v->frame) : status;
    if (status == VARVE_OK && counters) {
        contrast_counters(varve_run_world(plain), varve_run_world(v->run), v->found);
    } else if (status == VARVE_OK) {
        contrast_state(varve_run_world(plain), varve_run_world(v->run), v->found, NULL);
    }
    varve_run_destroy(plain);
    return FOUND;
}

static varve_status compare_hashes(verifier *v) {
    VARVE_TRY(hash_row(v, v->run, v->row));
    const char *wrong = first_wrong(v);
    if (wrong) {
        mismatch(v, wrong, "differs");
        return explain(v, false);
    }
    return VARVE_OK;
}

/* Counters may differ between kernels, so a kernel's first run sets its own standard. */
static varve_status compare_counters(verifier *v) {
    uint64_t work = hash_counters(varve_run_world(v->run));
    if (!v->work_known) {
        v->work[v->frame] = work;
    } else if (v->work[v->frame] != work) {
        mismatch(v, "a counter", "differs");
        return explain(v, true);
    }
    return VARVE_OK;
}

/* ---- Twists --------------------------------------------------------------------------------- */

/* The ends are always taken: the first frame after set-up is a special case in most code, and the
 * last has had the longest to go wrong. */
static bool is_sampled(const verifier *v) {
    uint64_t draw = varve_random(varve_mix(v->stream, v->way->twist), (uint64_t)v->frame);
    return v->frame == 0 || v->frame == v->frames ||
           draw % (uint64_t)v->frames < (uint64_t)v->plan->samples;
}

static void add_term(void *user, size_t subsystem, const char *sort, const char *owner,
                     const char *name, uint64_t hash) {
    (void)sort;
    (void)owner;
    (void)name;
    ((uint64_t *)user)[subsystem] += hash;
}

static varve_status rebuild(verifier *v) {
    varve_world *world = varve_run_world(v->run);
    memset(v->row, 0, (v->width - 1) * sizeof *v->row);
    VARVE_TRY(varve_world_hash_terms(world, add_term, v->row, &v->error));
    const char *wrong = first_wrong(v);
    if (wrong) {
        v->twisted_at = -1;
        return mismatch(v, wrong,
                        "hashes otherwise from scratch: an array changed, and its stamp "
                        "did not");
    }
    VARVE_TRY(varve_world_rebuild(world, &v->error));
    v->twisted_at = v->frame;
    return compare_hashes(v);
}

static varve_status take_snapshot(verifier *v) {
    varve_free(v->snapshot);
    v->snapshot = NULL;
    return varve_run_snapshot(v->run, v->memory, &v->snapshot, &v->snapshot_size, &v->error);
}

static varve_status restore(verifier *v) {
    VARVE_TRY(varve_run_restore(v->run, v->snapshot, v->snapshot_size, &v->error));
    v->twisted_at = v->frame = varve_run_frame(v->run);
    VARVE_TRY(compare_hashes(v));
    return varve_world_check(varve_run_world(v->run), &v->error);
}

/* Goes on in a new world, which knows only what the snapshot tells it. */
static varve_status resume(verifier *v) {
    VARVE_TRY(take_snapshot(v));
    varve_run_destroy(v->run);
    v->run = NULL;
    VARVE_TRY(open_run(v, v->kernel, 1, &v->run));
    VARVE_TRY(varve_run_step(v->run, &v->error));
    return restore(v);
}

static varve_status offer_damaged_snapshots(verifier *v) {
    uint8_t *byte = (uint8_t *)v->snapshot + varve_random(v->stream, 0) % v->snapshot_size;
    *byte ^= 1U;
    bool taken = varve_run_restore(v->run, v->snapshot, v->snapshot_size, NULL) == VARVE_OK;
    *byte ^= 1U;
    if (taken || varve_run_restore(v->run, v->snapshot, v->snapshot_size / 2, NULL) == VARVE_OK) {
        return mismatch(v, "a damaged snapshot", "was accepted");
    }
    return compare_hashes(v);
}

/* Takes the same world back from the end to a snapshot of its own, once. */
static varve_status rewind_once(verifier *v) {
    if (v->twisted_at >= 0) {
        return VARVE_OK;
    }
    if ((uint64_t)v->frame == varve_random(v->stream, 1) % (uint64_t)(v->frames / 2 + 1)) {
        VARVE_TRY(take_snapshot(v));
    }
    if (v->frame < v->frames) {
        return VARVE_OK;
    }
    VARVE_TRY(offer_damaged_snapshots(v));
    return restore(v);
}

/* ---- Ways ----------------------------------------------------------------------------------- */

static varve_status follow(verifier *v) {
    const way *w = v->way;
    VARVE_TRY(open_run(v, w->kernel, w->threads, &v->run));
    int32_t last = w->only_frame > 0 ? w->only_frame : v->frames;
    for (v->frame = 0; v->frame <= last; v->frame++) {
        VARVE_TRY(advance(v, v->run, v->frame));
        VARVE_TRY(compare_hashes(v));
        if (w->twist == STRAIGHT) {
            VARVE_TRY(compare_counters(v));
        } else if (w->twist == REWOUND) {
            VARVE_TRY(rewind_once(v));
        } else if (w->only_frame > 0 ? v->frame == last : is_sampled(v)) {
            VARVE_TRY(w->twist == REBUILT ? rebuild(v) : resume(v));
        }
    }
    return VARVE_OK;
}

static varve_status set_standard(verifier *v) {
    VARVE_TRY(open_run(v, v->kernel, 1, &v->run));
    varve_world *world = varve_run_world(v->run);
    v->frames = varve_run_frames(v->run);
    v->stream = varve_world_context(world)->seed;
    v->width = varve_world_count(world, VARVE_ALL_SUBSYSTEMS) + 1;
    for (size_t i = 0; i + 1 < v->width; i++) {
        const varve_subsystem *subsystem = varve_world_subsystem(world, i);
        v->cannot_rebuild =
            subsystem->cannot & VARVE_CANNOT_REBUILD ? subsystem->name : v->cannot_rebuild;
        v->cannot_restore =
            subsystem->cannot & VARVE_CANNOT_RESTORE ? subsystem->name : v->cannot_restore;
    }
    v->memory = varve_memory_create(NULL);
    if (v->memory) {
        v->standard = varve_alloc(v->memory, (size_t)v->frames + 1, v->width * sizeof(uint64_t));
        v->work = varve_alloc(v->memory, (size_t)v->frames + 1, sizeof(uint64_t));
        v->row = varve_alloc(v->memory, v->width, sizeof(uint64_t));
    }
    if (!v->standard || !v->work || !v->row) {
        return no_memory(&v->error);
    }
    for (v->frame = 0; v->frame <= v->frames; v->frame++) {
        VARVE_TRY(advance(v, v->run, v->frame));
        VARVE_TRY(compare_counters(v));
        VARVE_TRY(varve_world_check(world, &v->error));
        VARVE_TRY(hash_row(v, v->run, standard_row(v)));
    }
    return VARVE_OK;
}

static bool attempt(verifier *v, const way *w, finding *found) {
    *found = (finding){0};
    v->way = w;
    v->found = found;
    v->frame = v->twisted_at = -1;
    job_stage(v->plan->pulse, w->name);
    bool first_run = !v->standard;
    varve_status status = first_run ? set_standard(v) : follow(v);
    if (status == VARVE_BAD_INPUT && !first_run) {
        /* The first run has shown that the input is good. */
        mismatch(v, "this way alone is refused:", v->error.message);
    } else if (status != VARVE_OK && found->kind == FINDING_NONE) {
        finding_of_error(found, v->frame, &v->error);
    }
    varve_run_destroy(v->run);
    v->run = NULL;
    return status == VARVE_OK;
}

/* A sampled rebuild shows that something went stale; bisection shows when. */
static void narrow(verifier *v, way w, finding *found) {
    for (int32_t good = 0, bad = found->frame; good + 1 < bad;) {
        finding earlier;
        w.only_frame = good + (bad - good) / 2;
        if (attempt(v, &w, &earlier)) {
            good = w.only_frame;
        } else {
            bad = w.only_frame;
            *found = earlier;
        }
    }
}

/* False if it failed, or was left out for an earlier failure. */
static bool try_way(verifier *v, way w, const char *remark, finding *first) {
    if (first->kind != FINDING_NONE && !v->plan->report) {
        return false;
    }
    if (w.twist == STRAIGHT) {
        snprintf(w.name, sizeof w.name, "%s kernel, %u thread%s%s", varve_kernel_name(w.kernel),
                 w.threads, w.threads == 1 ? "" : "s", remark);
    } else {
        snprintf(w.name, sizeof w.name, "%s", remark);
    }
    finding found;
    bool passed = attempt(v, &w, &found);
    if (v->plan->report) {
        if (!passed && w.twist == REBUILT) {
            narrow(v, w, &found);
        }
        v->plan->report(v->plan->user, w.name, &found);
    }
    if (!passed && first->kind == FINDING_NONE) {
        *first = found;
        if (found.kind == FINDING_MISMATCH) {
            finding_append(first, "\nwhen run as: %s", w.name);
        }
    }
    return passed;
}

/* A count of threads that the user asked for is the only one tried. Otherwise the fastest kernel
 * runs on two, three and eight threads, and the others on two. */
static void try_threads(verifier *v, varve_kernel kernel, finding *first) {
    static const uint32_t counts[] = {2, 3, 8};
    uint32_t asked = v->plan->options.threads;
    if (asked > 1) {
        try_way(v, (way){.kernel = kernel, .threads = asked}, "", first);
    } else if (asked == 0) {
        size_t tries = kernel == v->kernel ? VARVE_COUNT(counts) : 1;
        for (size_t i = 0; i < tries; i++) {
            try_way(v, (way){.kernel = kernel, .threads = counts[i]}, "", first);
        }
    }
}

/* More threads are worth trying only with a kernel that is right on one. */
static bool try_kernel(verifier *v, varve_kernel kernel, const char *remark, finding *first) {
    v->work_known = false;
    if (!try_way(v, (way){.kernel = kernel, .threads = 1}, remark, first)) {
        return false;
    }
    v->work_known = true;
    bool fastest = kernel == v->kernel;
    if (fastest && !try_way(v, (way){.kernel = kernel, .threads = 1}, ", again", first)) {
        return false;
    }
    try_threads(v, kernel, first);
    return true;
}

static void try_twist(verifier *v, twist turn, const char *name, const char *unable,
                      finding *first) {
    if (unable == NULL) {
        try_way(v, (way){.kernel = v->kernel, .threads = 1, .twist = turn}, name, first);
    } else if (v->plan->skip) {
        v->plan->skip(v->plan->user, name, unable);
    }
}

void verify_scenario(const verify_plan *plan, finding *first) {
    *first = (finding){0};
    verifier v = {.plan = plan, .kernel = plan->options.kernel};
    bool all_kernels = v.kernel == VARVE_KERNEL_AUTO;
    for (varve_kernel k = VARVE_KERNEL_REFERENCE; all_kernels && varve_kernel_name(k); k++) {
        v.kernel = varve_kernel_available(k) ? k : v.kernel;
    }
    if (try_kernel(&v, v.kernel, ", with invariants", first)) {
        for (varve_kernel k = VARVE_KERNEL_REFERENCE; all_kernels && k < v.kernel; k++) {
            if (varve_kernel_available(k)) {
                try_kernel(&v, k, "", first);
            }
        }
        try_twist(&v, REBUILT, "derived data and hashes rebuilt", v.cannot_rebuild, first);
        try_twist(&v, RESUMED, "resumed from snapshots", v.cannot_restore, first);
        try_twist(&v, REWOUND, "rewound to a snapshot", v.cannot_restore, first);
    }
    job_stage(plan->pulse, "");
    varve_memory_destroy(v.memory);
}
