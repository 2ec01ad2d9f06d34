/* Holds the libraries alone to goldens, where the varve program may not run, and carries snapshots
 * from one system to another.
 *
 *   player check GOLDENS SNAPSHOTS SCENARIO...    also leaves a snapshot of each middle frame
 *   player resume GOLDENS SNAPSHOTS SCENARIO...   plays on from those to the golden's last hash */
#include <varve/golden.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct playback {
    varve_memory *memory;
    varve_run *run;
    char golden[4096], snapshot[4096];
    varve_golden *expected, *found;
    varve_error error;
} playback;

static varve_status read_file(playback *s, const char *path, void **bytes, size_t *size) {
    FILE *file = fopen(path, "rb");
    *size = file && fseek(file, 0, SEEK_END) == 0 ? (size_t)ftell(file) : 0;
    *bytes = varve_alloc(s->memory, *size + 1, 1);
    bool read =
        file && *bytes && fseek(file, 0, SEEK_SET) == 0 && fread(*bytes, 1, *size, file) == *size;
    if (file) {
        fclose(file);
    }
    return read ? VARVE_OK : varve_error_set(&s->error, VARVE_SYSTEM, "cannot read %s", path);
}

static varve_status leave_snapshot(playback *s) {
    void *bytes;
    size_t size;
    VARVE_TRY(varve_run_snapshot(s->run, s->memory, &bytes, &size, &s->error));
    FILE *file = fopen(s->snapshot, "wb");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    written = file && fclose(file) == 0 && written;
    return written ? VARVE_OK
                   : varve_error_set(&s->error, VARVE_SYSTEM, "cannot write %s", s->snapshot);
}

static varve_status check(playback *s) {
    varve_world *world = varve_run_world(s->run);
    VARVE_TRY(varve_golden_create(&s->found, &s->error));
    for (int32_t frame = 0; frame <= varve_run_frames(s->run); frame++) {
        VARVE_TRY(varve_run_step(s->run, &s->error));
        VARVE_TRY(varve_golden_add_frame(s->found, world, &s->error));
        VARVE_TRY(frame == varve_run_frames(s->run) / 2 ? leave_snapshot(s) : VARVE_OK);
    }
    VARVE_TRY(varve_golden_finish(s->found, world, varve_run_scenario(s->run), &s->error));
    char *report;
    return varve_golden_agrees(s->expected, s->found, false, s->memory, &report, &(int32_t){0})
               ? VARVE_OK
               : varve_error_set(&s->error, VARVE_BROKEN, "%s", report);
}

static varve_status resume(playback *s) {
    void *bytes;
    size_t size;
    VARVE_TRY(read_file(s, s->snapshot, &bytes, &size));
    VARVE_TRY(varve_run_step(s->run, &s->error));
    VARVE_TRY(varve_run_restore(s->run, bytes, size, &s->error));
    while (varve_run_frame(s->run) < varve_run_frames(s->run)) {
        VARVE_TRY(varve_run_step(s->run, &s->error));
    }
    uint64_t hash;
    char line[32];
    VARVE_TRY(varve_world_hash(varve_run_world(s->run), &hash, NULL, &s->error));
    snprintf(line, sizeof line, "\nhash %016" PRIx64 "\n", hash);
    return strstr(varve_golden_text(s->memory, s->expected), line)
               ? VARVE_OK
               : varve_error_set(&s->error, VARVE_BROKEN, "it ends with another hash");
}

static varve_status play(playback *s, varve_scenario *scenario, bool resuming) {
    void *bytes;
    size_t size;
    VARVE_TRY(read_file(s, s->golden, &bytes, &size));
    VARVE_TRY(varve_golden_parse(bytes, size, s->golden, &s->expected, &s->error));
    VARVE_TRY(varve_run_create(scenario, NULL, -1, &s->run, &s->error));
    VARVE_TRY(resuming ? resume(s) : check(s));
    return varve_run_passed(s->run)
               ? VARVE_OK
               : varve_error_set(&s->error, VARVE_BROKEN, "an expectation failed");
}

int main(int argc, char **argv) {
    int passed = 0, failed = 0;
    for (int i = 4; i < argc; i++) {
        playback s = {.memory = varve_memory_create(NULL)};
        const char *slash = strrchr(argv[i], '/'), *name = slash ? slash + 1 : argv[i];
        int length = (int)(strlen(name) - strlen(".json"));
        snprintf(s.golden, sizeof s.golden, "%s/%.*s.golden", argv[2], length, name);
        snprintf(s.snapshot, sizeof s.snapshot, "%s/%.*s.bin", argv[3], length, name);
        varve_scenario *scenario = NULL;
        if (varve_scenario_load(argv[i], &scenario, &s.error) == VARVE_OK &&
            play(&s, scenario, strcmp(argv[1], "resume") == 0) == VARVE_OK) {
            passed++;
        } else {
            failed++;
            printf("FAIL %s: %s\n", argv[i], s.error.message);
        }
        varve_golden_destroy(s.expected);
        varve_golden_destroy(s.found);
        varve_run_destroy(s.run);
        varve_scenario_destroy(scenario);
        varve_memory_destroy(s.memory);
    }
    printf("%d passed, %d failed\n", passed, failed);
    return passed > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
