/* libvarve-scenario: reads scenario files and their assets, and plays their scripts. */
#ifndef VARVE_SCENARIO_H
#define VARVE_SCENARIO_H

#include <varve/varve.h>

/* ---- JSON ----------------------------------------------------------------------------------- */

/* Reads JSON as people save it: with comments, trailing commas, a BOM, or in UTF-16. `file` names
 * it in errors. A `seed` at the top that a double cannot hold is kept as a string. */
VARVE_API varve_status varve_json_parse(const void *bytes, size_t size, const char *file,
                                        varve_value **root, varve_error *error);
VARVE_API varve_status varve_json_load(const char *file, varve_value **root, varve_error *error);

/* Strict JSON whose numbers read back exactly, on one line or indented; NaN and infinities become
 * null. The text is from `memory`; NULL if that, or the tree's, has run out. */
VARVE_API char *varve_json_text(varve_memory *memory, const varve_value *value, bool indented);

/* ---- Scenarios ------------------------------------------------------------------------------ */

/* A document and the files that it names. Its keys are checked when a run is made of it. Runs read
 * files into their scenario, so make the runs of one scenario from one thread. */
typedef struct varve_scenario varve_scenario;

VARVE_API varve_status varve_scenario_load(const char *file, varve_scenario **scenario,
                                           varve_error *error);

/* From a copy of a tree. `file` names it in errors, and is what its assets are relative to. */
VARVE_API varve_status varve_scenario_create(const varve_value *document, const char *file,
                                             varve_scenario **scenario, varve_error *error);
VARVE_API void varve_scenario_destroy(varve_scenario *scenario);

VARVE_API const char *varve_scenario_path(const varve_scenario *scenario);

/* The path of each file that `include` has merged in; NULL past the last. A scenario that is loaded
 * is merged at once, and one that is created when it is first set or run. */
VARVE_API const char *varve_scenario_included(const varve_scenario *scenario, size_t index);

/* Edits take effect in runs made afterwards. */
VARVE_API varve_value *varve_scenario_document(varve_scenario *scenario);

/* Applies "ID.KEY=VALUE". ID is an entity, a subsystem or `world`; VALUE is JSON or a bare word. */
VARVE_API varve_status varve_scenario_set(varve_scenario *scenario, const char *assignment,
                                          varve_error *error);

/* Supplies a copy of a file's bytes under the name that the document uses. Once one is supplied,
 * or `name` is NULL, the scenario reads nothing from disk. */
VARVE_API varve_status varve_scenario_supply(varve_scenario *scenario, const char *name,
                                             const void *bytes, size_t size, varve_error *error);

/* The files read or supplied so far. False past the last. */
VARVE_API bool varve_scenario_file(const varve_scenario *scenario, size_t index, const char **name,
                                   const void **bytes, size_t *size);

/* A varve_asset_loader whose `user` is a scenario. */
VARVE_API varve_status varve_scenario_asset(void *scenario, varve_asset_kind kind, const char *name,
                                            const varve_asset **asset, varve_error *error);

/* ---- Runs ----------------------------------------------------------------------------------- */

/* A world, driven by a scenario's script and judged by its `expect`. The scenario must outlive it.
 */
typedef struct varve_run varve_run;

/* Checks the whole scenario; its world is created but not started. `frames`, unless it is
 * negative, replaces the scenario's own, and entries past it are skipped with a warning. */
VARVE_API varve_status varve_run_create(varve_scenario *scenario, const varve_options *options,
                                        int32_t frames, varve_run **run, varve_error *error);
VARVE_API void varve_run_destroy(varve_run *run);

/* Computes frame 0 when first called, and after that the next frame. */
VARVE_API varve_status varve_run_step(varve_run *run, varve_error *error);

VARVE_API varve_world *varve_run_world(const varve_run *run);
VARVE_API varve_scenario *varve_run_scenario(const varve_run *run);
VARVE_API const char *varve_run_name(const varve_run *run);
VARVE_API int32_t varve_run_frame(const varve_run *run);  /* -1 before the first step */
VARVE_API int32_t varve_run_frames(const varve_run *run); /* the last frame */

/* The scenario with its defaults and overrides resolved; it runs alike. */
VARVE_API const varve_value *varve_run_resolved(const varve_run *run);

/* The commands that ran in this frame, each an object with `do` and the arguments. NULL past the
 * last. */
VARVE_API const varve_value *varve_run_command(const varve_run *run, size_t index);

/* How many events of a type, by its index in the world, there have been so far. */
VARVE_API uint64_t varve_run_event_total(const varve_run *run, size_t event);

/* A work counter: how often a test or a script entry has been looked at so far. */
VARVE_API uint64_t varve_run_work(const varve_run *run);

/* What `record` asks for: whether a frame's arrays are recorded, and whether an array or an event
 * is. `only` may name either as NAME, OWNER.NAME or SUBSYSTEM.NAME, or all of an OWNER or a
 * SUBSYSTEM. For an event, `owner` is the subsystem. */
VARVE_API bool varve_run_records_frame(const varve_run *run, int32_t frame);
VARVE_API bool varve_run_records(const varve_run *run, const char *subsystem, const char *owner,
                                 const char *name);

typedef enum varve_verdict {
    VARVE_PENDING,
    VARVE_PASSED,
    VARVE_FAILED,
    VARVE_SKIPPED, /* the run was cut short of it */
} varve_verdict;

/* An entry of `expect`. */
typedef struct varve_expectation {
    uint32_t size;
    varve_verdict verdict;
    const char *subject; /* the metric or the event */
    const char *text;    /* as in "slab.filled at frame 20 equals 8000" */
    int32_t line, column;
    int32_t frame;      /* in which it was decided */
    double found;       /* the value or the count then */
    double least, most; /* the values that would hold; infinite where there is no bound */
    const char *file;   /* where it is written: the scenario, or a file that it includes */
} varve_expectation;

/* In the file's order; NULL past the last. */
VARVE_API const varve_expectation *varve_run_expectation(const varve_run *run, size_t index);

/* Whether no expectation has failed so far. */
VARVE_API bool varve_run_passed(const varve_run *run);

/* As the world's snapshot and restore, with the script's and the expectations' progress. */
VARVE_API varve_status varve_run_snapshot(varve_run *run, varve_memory *memory, void **bytes,
                                          size_t *size, varve_error *error);
VARVE_API varve_status varve_run_restore(varve_run *run, const void *bytes, size_t size,
                                         varve_error *error);

#endif
