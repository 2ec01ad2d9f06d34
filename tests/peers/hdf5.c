/* Records every frame of a 128-cubed chunk under a narrow spot: with Varve's writer, and with
 * HDF5's own shuffle and deflate filters at their quickest level, on the same grids and chunk size.
 * Then it checks that a run ten times as long takes no more memory. Times are processor time. */
#include "trace/format.h"
#include "trace/reader.h"
#include "trace/writer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { FRAMES = 60, MEMORY_FRAMES = 300, SIDE = 128, GRID_BYTES = SIDE * SIDE * SIDE * 4 };

/* The hole grows back behind the spot. */
static const char scenario_text[] =
    "{\"frames\": %d, \"record\": {\"every\": 1, \"only\": [%s]}, \"sediment\": {"
    "\"chunks\": [{\"id\": \"block\", \"size\": [6.4, 6.4, 6.4], \"voxel_size\": 0.05,"
    "  \"regrow_rate\": 30, \"regrow_delay\": 0.2}],"
    "\"lights\": [{\"id\": \"spot\", \"kind\": \"spot\", \"angle\": 8, \"rate\": 30,"
    "  \"direction\": [0, -1, 0]}]}}";

typedef struct contest {
    const char *only;
    const char *grids[5];
    char folder[32], ours[48], theirs[48];
    uint8_t *grid, *other;
    double our_time, their_time, hash_time;
} contest;

static varve_error error;

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "%s failed: %s\n", what, error.message);
        exit(1);
    }
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static varve_run *make_run(const contest *race, int frames) {
    static const varve_options options = {.size = sizeof(options), .threads = 1};
    char text[sizeof(scenario_text) + 128];
    snprintf(text, sizeof(text), scenario_text, frames, race->only);
    varve_value *document = NULL;
    varve_scenario *scenario = NULL;
    varve_run *run = NULL;
    require(varve_json_parse(text, strlen(text), "spot.json", &document, &error) == VARVE_OK,
            "parsing");
    /* It crosses the top once a second, to and fro. */
    for (int second = 0; second <= frames / 60; second++) {
        varve_value *key = varve_set_kind(document, "sediment.lights[0].path[]", VARVE_OBJECT);
        double side = second % 2 == 0 ? -1 : 1;
        varve_set_number(key, "at", second);
        varve_set_vector(key, "position", 2.5 * side, 6, 2 * side);
    }
    require(varve_scenario_create(document, "spot.json", &scenario, &error) == VARVE_OK &&
                varve_run_create(scenario, &options, -1, &run, &error) == VARVE_OK,
            "making the run");
    varve_value_destroy(document);
    return run;
}

static void end_run(varve_run *run) {
    varve_scenario *scenario = varve_run_scenario(run);
    varve_run_destroy(run);
    varve_scenario_destroy(scenario);
}

static void record_with_filters(contest *race, varve_run *run, hid_t file, const char *grid) {
    varve_view view = {.size = sizeof(view)};
    require(varve_world_view(varve_run_world(run), "block", grid, &view, &error) == VARVE_OK &&
                varve_view_read(&view, NULL, NULL, race->grid),
            "reading a grid");
    char name[64];
    snprintf(name, sizeof(name), "%d.%s", varve_run_frame(run), grid);
    race->their_time -= milliseconds();
    hid_t type = trace_format_element(view.array->element);
    hid_t space = H5Screate_simple(3, (const hsize_t[]){SIDE, SIDE, SIDE}, NULL);
    hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(creation, 3, (const hsize_t[]){32, 32, 32});
    H5Pset_shuffle(creation);
    H5Pset_deflate(creation, 1);
    hid_t dataset = H5Dcreate2(file, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    require(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, race->grid) >= 0 &&
                H5Dclose(dataset) >= 0,
            "H5Dwrite");
    H5Pclose(creation);
    H5Sclose(space);
    race->their_time += milliseconds();
}

/* The world is hashed first and timed apart, since the other side records no hashes. */
static void record(contest *race, int frames, bool both) {
    varve_run *run = make_run(race, frames);
    trace_writer *writer = NULL;
    require(trace_writer_open(race->ours, run, NULL, &writer, &error) == VARVE_OK, "opening");
    hid_t file = both ? H5Fcreate(race->theirs, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT) : 0;
    for (int frame = 0; frame <= frames; frame++) {
        require(varve_run_step(run, &error) == VARVE_OK, "a step");
        double start = milliseconds();
        require(varve_world_hash(varve_run_world(run), &(uint64_t){0}, NULL, &error) == VARVE_OK,
                "hashing");
        double hashed = milliseconds();
        require(trace_writer_frame(writer, false, &error) == VARVE_OK, "recording");
        require(frame < frames || trace_writer_close(writer, &error) == VARVE_OK, "closing");
        race->our_time += milliseconds() - hashed;
        race->hash_time += hashed - start;
        for (size_t i = 0; both && race->grids[i] != NULL; i++) {
            record_with_filters(race, run, file, race->grids[i]);
        }
    }
    trace_format_close(file);
    end_run(run);
}

static void check_agreement(contest *race) {
    trace_reader *reader = NULL;
    require(trace_reader_open(race->ours, &reader, &error) == VARVE_OK, "reading the trace");
    hid_t file = H5Fopen(race->theirs, H5F_ACC_RDONLY, H5P_DEFAULT);
    for (int frame = 0; frame <= FRAMES; frame += 6) {
        trace_state *state = NULL;
        require(trace_state_open(reader, frame, &state, &error) == VARVE_OK, "reading a state");
        for (size_t i = 0; race->grids[i] != NULL; i++) {
            char name[64];
            snprintf(name, sizeof(name), "%d.%s", frame, race->grids[i]);
            const varve_view *view = scene_find(state, "block", race->grids[i], "");
            hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
            require(view != NULL && varve_view_read(view, NULL, NULL, race->grid) &&
                        H5Dread(dataset, trace_format_element(view->array->element), H5S_ALL,
                                H5S_ALL, H5P_DEFAULT, race->other) >= 0 &&
                        memcmp(race->grid, race->other,
                               varve_view_elements(view) *
                                   varve_element_size(view->array->element)) == 0,
                    "comparing the two files");
            H5Dclose(dataset);
        }
        trace_state_close(state);
    }
    H5Fclose(file);
    trace_reader_close(reader);
}

static double megabytes_of(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 ? (double)file.st_size / 1e6 : NAN;
}

static void compare_speed(contest *race) {
    race->our_time = race->their_time = race->hash_time = 0;
    record(race, FRAMES, true);
    check_agreement(race);
    printf("%s\n  varve %.2f ms a frame (and %.2f to hash the world), %.1f MB\n"
           "  HDF5  %.2f ms a frame, %.1f MB\n  ratio %.1f\n",
           race->only, race->our_time / (FRAMES + 1), race->hash_time / (FRAMES + 1),
           megabytes_of(race->ours), race->their_time / (FRAMES + 1), megabytes_of(race->theirs),
           race->their_time / race->our_time);
}

/* In a process of its own, so that the peak is this run's. */
static double peak_megabytes(contest *race, int frames) {
    pid_t child = fork();
    if (child == 0) {
        record(race, frames, false);
        _exit(0);
    }
    int status = 1;
    struct rusage usage;
    require(wait4(child, &status, 0, &usage) == child && status == 0, "a run");
    return (double)usage.ru_maxrss * 1024 / 1e6;
}

int main(void) {
    contest race = {.only = "\"fill\"", .grids = {"fill"}, .folder = "/tmp/varve-hdf5-XXXXXX"};
    require(mkdtemp(race.folder) != NULL, "mkdtemp");
    snprintf(race.ours, sizeof(race.ours), "%s/varve.h5", race.folder);
    snprintf(race.theirs, sizeof(race.theirs), "%s/hdf5.h5", race.folder);
    double brief = peak_megabytes(&race, MEMORY_FRAMES);
    double lengthy = peak_megabytes(&race, 10 * MEMORY_FRAMES);
    printf("peak memory\n  %d frames %.1f MB\n  %d frames %.1f MB\n  ratio %.3f\n", MEMORY_FRAMES,
           brief, 10 * MEMORY_FRAMES, lengthy, lengthy / brief);

    race.grid = malloc(GRID_BYTES);
    race.other = malloc(GRID_BYTES);
    require(race.grid != NULL && race.other != NULL, "malloc");
    compare_speed(&race);
    race.only = "\"fill\", \"frozen\", \"piece\", \"sdf\"";
    memcpy(race.grids, (const char *[]){"fill", "frozen", "piece", "sdf"},
           4 * sizeof(const char *));
    compare_speed(&race);
    free(race.grid);
    free(race.other);
    return unlink(race.ours) | unlink(race.theirs) | rmdir(race.folder);
}
