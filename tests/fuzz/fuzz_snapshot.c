/* Edits to a run's snapshot, which is then sealed again. The snapshots are taken here, so a corpus
 * outlives a change of layout. A restore must be refused and change nothing, or give a world that
 * can be hashed and stepped.
 *
 * The first byte picks a scenario of tests/conformance and a frame. Each eight after it are an
 * edit: its kind, three bytes for its place, and four for its value. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "support.h"

enum { MOMENTS = 5, STEPS = 3, EDIT_BYTES = 8, MOST_EDITS = 8, ROOM = 256 * MOST_EDITS };

/* Of a run's snapshot: see docs/compatibility.md. */
enum { WORLD_SIZE_AT = 56, SEAL = sizeof(uint64_t) };

static const char *const names[] = {"physics",    "sediment", "terrain",
                                    "vegetation", "blood",    "rocks"};

typedef struct moment {
    uint8_t *bytes;
    size_t size;
    uint64_t hash;
    VARVE_LIST(size_t) places; /* worth editing: few of them lie in the long runs of a grid */
} moment;

typedef struct subject {
    varve_run *run;
    moment moments[MOMENTS];
    const moment *shown; /* what the run holds, if it is one of these */
} subject;

static varve_memory *memory;
static subject subjects[VARVE_COUNT(names)];

static void require(bool condition, const char *fault) {
    if (!condition) {
        fprintf(stderr, "%s; the last error was: %s\n", fault, test_error.message);
        abort();
    }
}

static varve_run *open_run(const subject *of) {
    char path[64];
    snprintf(path, sizeof path, "tests/conformance/%s.json", names[of - subjects]);
    return test_run_file(NULL, test_source(path));
}

static void take_snapshots(subject *of) {
    memory = memory ? memory : varve_memory_create(NULL);
    of->run = open_run(of);
    for (int32_t i = 0; i < MOMENTS; i++) {
        moment *own = &of->moments[i];
        void *bytes;
        test_run_to(of->run, (varve_run_frames(of->run) - STEPS) * (i + 1) / MOMENTS);
        assert_ok(varve_run_snapshot(of->run, memory, &bytes, &own->size, &test_error));
        own->bytes = bytes;
        own->hash = test_hash(of->run);
        for (size_t at = 2 * SEAL; at < own->size; at++) {
            if (memcmp(own->bytes + at - 12, own->bytes + at - 8, 8) != 0 || at % 256 == 0) {
                assert_true(VARVE_PUSH(memory, &own->places, at));
            }
        }
    }
}

static void rewind_to(subject *of, const moment *own) {
    if (of->shown != own) {
        require(varve_run_restore(of->run, own->bytes, own->size, &test_error) == VARVE_OK,
                "a sound snapshot was refused");
        require(test_hash(of->run) == own->hash, "a forgery outlasted a sound restore");
        of->shown = own;
    }
}

/* Returns the new size. */
static size_t edit(uint8_t *bytes, size_t size, size_t at, uint8_t kind, const uint8_t value[4]) {
    static const double numbers[] = {NAN, INFINITY, 1e300, 9e29, 1e19, 3e9,    1e7,    1e6,
                                     1e4, 100,      1,     1e-3, 1e-6, 1e-160, 5e-324, 0};
    double number = numbers[value[0] % VARVE_COUNT(numbers)] * (value[1] & 1 ? -1 : 1);
    size_t left = size - at, span = value[0] < left ? value[0] : left;
    switch (kind % 8) {
    case 0:
        memmove(bytes + at, bytes + at + span, left - span);
        return size - span;
    case 1:
        memmove(bytes + at + span, bytes + at, left);
        return size + span;
    case 2:
        memcpy(bytes + at, value, 4);
        return size;
    case 3:
    case 4:
        memcpy(bytes + at, &number, sizeof number);
        return size;
    case 5:
        bytes[at] = value[0];
        return size;
    default:
        bytes[at] = (uint8_t)(bytes[at] + (value[0] & 1 ? 1 : -1));
        return size;
    }
}

static void put_word(uint8_t *at, uint64_t word) {
    memcpy(at, &word, sizeof word);
}

/* Whatever an edit added or took away counts as the world's. */
static void reseal(const moment *own, uint8_t *bytes, size_t size) {
    uint64_t world_size;
    memcpy(&world_size, own->bytes + WORLD_SIZE_AT, sizeof world_size);
    size_t start = own->size - SEAL - world_size;
    if (size >= start + SEAL + SEAL) {
        size_t end = size - SEAL;
        put_word(bytes + WORLD_SIZE_AT, end - start);
        put_word(bytes + end - SEAL, varve_hash(bytes + start, end - SEAL - start, 0));
        put_word(bytes + end, varve_hash(bytes, end, 0));
    }
}

static varve_status restore_edited(varve_run *run, const moment *own, const uint8_t *edits,
                                   size_t count) {
    size_t size = own->size;
    uint8_t *bytes = memcpy(varve_alloc(memory, size + ROOM + SEAL, 1), own->bytes, size);
    for (size_t i = 0; i < count && i < MOST_EDITS; i++, edits += EDIT_BYTES) {
        size_t place = (size_t)(edits[1] | edits[2] << 8 | edits[3] << 16) % own->places.count;
        size = edit(bytes, size, own->places.items[place] % size, edits[0], edits + 4);
    }
    reseal(own, bytes, size);
    uint8_t *exact = memcpy(varve_alloc(memory, size, 1), bytes, size);
    varve_status status = varve_run_restore(run, exact, size, &test_error);
    varve_free(exact);
    varve_free(bytes);
    return status;
}

static varve_status play(varve_run *run) {
    varve_world *world = varve_run_world(run);
    for (int step = 0; step < STEPS; step++) {
        VARVE_TRY(varve_world_hash(world, &(uint64_t){0}, NULL, &test_error));
        VARVE_TRY(varve_run_step(run, &test_error));
    }
    varve_world_check(world, &test_error);
    return varve_world_hash(world, &(uint64_t){0}, NULL, &test_error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 1 + EDIT_BYTES) {
        return 0;
    }
    subject *of = &subjects[data[0] % VARVE_COUNT(names)];
    const moment *own = &of->moments[data[0] / VARVE_COUNT(names) % MOMENTS];
    if (of->run == NULL) {
        take_snapshots(of);
    }
    if (of->shown == NULL) {
        rewind_to(of, own);
    }
    varve_status status = restore_edited(of->run, own, data + 1, (size - 1) / EDIT_BYTES);
    if (status != VARVE_OK) {
        require(status == VARVE_BAD_INPUT, "the refusal does not blame the input");
        require(test_hash(of->run) == of->shown->hash, "a refused restore changed the hash");
        return 0;
    }
    of->shown = NULL;
    status = play(of->run);
    if (status != VARVE_OK) {
        require(status != VARVE_NO_MEMORY, "a step asked for too much memory");
        test_end(of->run);
        of->run = open_run(of);
    }
    return 0;
}
