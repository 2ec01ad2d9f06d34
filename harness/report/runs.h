/* A part of the page that shows one run, or two side by side, under one frame cursor. */
#ifndef HARNESS_REPORT_RUNS_H
#define HARNESS_REPORT_RUNS_H

#include "check/diff.h"
#include "report/page.h"
#include "report/report.h"

typedef struct report_run {
    trace_reader *trace;
    const trace_summary *summary;
    varve_value *scenario;      /* NULL if it cannot be read */
    const trace_cell *verdicts; /* summary->verdicts.rows rows, by frame */
    size_t failed, passed;
    size_t part; /* the first that shows it */
} report_run;

/* How much it matters that a state near a frame is kept; the first matters most. */
typedef enum runs_rank { RANK_FAILURE, RANK_END, RANK_RARE, RANK_EVENT, RANK_QUIET } runs_rank;

typedef struct runs_part {
    const report_job *job;
    page_pack *pack;
    size_t id;
    report_run *runs[2];
    size_t count;
    trace_diff diff;   /* of two */
    int32_t parting;   /* where their worlds first differ, or DIFF_NEVER */
    uint8_t *ranks;    /* for each of the first run's recorded states */
    varve_value *data; /* a RunsPart */
} runs_part;

/* ---- runs.c ---------------------------------------------------------------------------------- */

varve_status runs_write(runs_part *part, varve_error *error);

/* Raises the rank of the recorded states on either side of a frame. */
void runs_rank_frame(runs_part *part, double frame, runs_rank rank);

/* ---- verdicts.c ------------------------------------------------------------------------------ */

varve_status verdicts_read(varve_memory *memory, report_run *run, varve_error *error);

/* A row of the run's verdicts if it is a failure, and otherwise NULL. */
const trace_cell *verdicts_failure(const report_run *run, size_t index);

/* Whether the trace cannot tell if the run passed. */
bool verdicts_unknown(const report_run *run);

void verdicts_write(FILE *html, const report_run *run);

/* ---- parting.c, keys.c ----------------------------------------------------------------------- */

/* Sets `diff` and `parting`. */
varve_status parting_find(runs_part *part, varve_error *error);
varve_status parting_write(const runs_part *part, varve_error *error);

/* Whether two runs are of one scenario, more or less. */
bool keys_related(varve_memory *memory, const report_run *a, const report_run *b);

/* Every `id` in a scenario, with repeats. */
typedef VARVE_LIST(const char *) keys_ids;
void keys_gather_ids(varve_memory *memory, const varve_value *value, keys_ids *ids);

varve_status keys_write_differences(const runs_part *part, varve_error *error);

/* ---- metrics.c, log.c, scene.c: each adds to `data`, and lists what it leaves out ------------ */

varve_status metrics_pack(runs_part *part, varve_error *error);
void metrics_write_table(const runs_part *part);
varve_status log_pack(runs_part *part, size_t side, varve_error *error);

/* Ends that list, and writes a picture of the state at *start, which it may move to one that shows
 * where two runs differ. If it is DIFF_NEVER, it chooses one. */
varve_status scene_pack(runs_part *part, int32_t *start, varve_error *error);

#endif
