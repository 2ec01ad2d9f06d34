/* Turns a trace into files for other programs. It knows arrays only by their roles. */
#ifndef HARNESS_EXPORT_H
#define HARNESS_EXPORT_H

#include "trace/reader.h"

/* Which arrays to take, each named as ARRAY, OWNER, SUBSYSTEM, OWNER.ARRAY or SUBSYSTEM.ARRAY. */
typedef struct export_filter {
    VARVE_LIST(const char *) only;
    VARVE_LIST(const char *) hidden;
} export_filter;

/* How pictures are taken. What is not given is chosen from what happens in the trace. */
typedef struct export_lens {
    uint32_t width, height;
    bool has_angles, has_eye, has_target, has_cut;
    double azimuth, elevation; /* degrees; 0 and 0 look along -z */
    varve_vec3 eye, target;
    double zoom;
    double cut; /* what is above this y is left out; INFINITY for nothing */
} export_lens;

typedef struct export_job {
    varve_memory *memory;
    trace_reader *reader;
    const char *folder;
    VARVE_LIST(int32_t) frames;
    export_filter filter;
    export_lens lens;
    int64_t slices[3]; /* a cell on x, y and z, or -1; if all are -1, the middle of each */
    size_t files_written;
} export_job;

varve_status export_csv(export_job *job, varve_error *error);
varve_status export_obj(export_job *job, varve_error *error);
varve_status export_png(export_job *job, varve_error *error);
varve_status export_xdmf(export_job *job, varve_error *error);

/* ---- job.c ----------------------------------------------------------------------------------- */

bool export_names_view(const char *name, const varve_view *view);
bool export_takes(const export_filter *filter, const varve_view *view);

/* Whether `only` names this very array, and not just all that its owner has. */
bool export_asks_for(const export_filter *filter, const varve_view *view);

/* How many of a state's views, from `first`, are parts of one array. */
size_t export_part_count(const trace_state *state, size_t first);

/* Opens the state of each of the job's frames in turn. */
typedef varve_status export_visitor(void *user, const trace_state *state, varve_error *error);
varve_status export_each_state(export_job *job, export_visitor *visit, void *user,
                               varve_error *error);

/* A file in the job's folder: the names that are not empty, made safe and joined by full stops,
 * then the suffix as it is. Returns `path`. */
enum { EXPORT_PATH_SIZE = 4096 };
const char *export_path(const export_job *job, const char *first, const char *second,
                        const char *third, const char *suffix, char path[EXPORT_PATH_SIZE]);

#endif
