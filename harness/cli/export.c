/* varve export: a trace as files for ParaView, spreadsheets, mesh tools and eyes. */
#include "check/sweep.h"
#include "cli/pictures.h"
#include "no_memory.h"
#include "output/console.h"
#include "output/escape.h"
#include "output/file.h"
#include "text/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct export_format {
    const char *name;
    varve_status (*write)(export_job *job, varve_error *error);
} export_format;

static varve_status find_format(const char *name, export_format *format, varve_error *error) {
    static const export_format formats[] = {
        {"xdmf", export_xdmf}, {"csv", export_csv}, {"obj", export_obj}, {"png", export_png}};
    for (size_t i = 0; i < VARVE_COUNT(formats) && name != NULL; i++) {
        if (strcmp(name, formats[i].name) == 0) {
            *format = formats[i];
            return VARVE_OK;
        }
    }
    return name != NULL
               ? varve_error_set(error, VARVE_BAD_INPUT,
                                 "--format is xdmf, csv, obj or png, not \"%s\"", name)
               : varve_error_set(error, VARVE_BAD_INPUT, "give --format xdmf, csv, obj or png");
}

/* Reads digits, and moves *text past them. Negative if there are none. */
static int64_t read_count(const char **text) {
    if (**text < '0' || **text > '9') {
        return -1;
    }
    char *end = NULL;
    long long count = strtoll(*text, &end, 10);
    *text = end;
    return count;
}

static int64_t read_frame(const trace_summary *summary, const char **text) {
    if (strncmp(*text, "last", 4) != 0) {
        return read_count(text);
    }
    *text += 4;
    return summary->states.count > 0 ? summary->states.items[summary->states.count - 1] : 0;
}

static varve_status refuse_frames(const trace_summary *summary, const char *item, int64_t from,
                                  varve_error *error) {
    if (summary->states.count == 0) {
        return varve_error_set(error, VARVE_BAD_INPUT, "--frame: the trace has no recorded state");
    }
    int32_t nearest = summary->states.items[0];
    for (size_t i = 1; i < summary->states.count; i++) {
        int32_t frame = summary->states.items[i];
        nearest = llabs(frame - from) < llabs(nearest - from) ? frame : nearest;
    }
    return varve_error_set(error, VARVE_BAD_INPUT,
                           "--frame %.*s: no state was recorded then; the nearest is frame %d",
                           (int)strcspn(item, ","), item, nearest);
}

/* A list of frames and ranges, as in "0,60..120,last". */
static varve_status mark_frames(const trace_summary *summary, const char *given, bool *chosen,
                                varve_error *error) {
    const char *at = given;
    do {
        const char *item = at;
        int64_t from = read_frame(summary, &at);
        int64_t to = from;
        if (strncmp(at, "..", 2) == 0) {
            at += 2;
            to = read_frame(summary, &at);
        }
        if (from < 0 || to < 0 || (*at != ',' && *at != '\0')) {
            return varve_error_set(error, VARVE_BAD_INPUT,
                                   "--frame takes frames as in 0,60..120,last, not \"%s\"", given);
        }
        bool any = false;
        for (size_t i = 0; i < summary->states.count; i++) {
            if (summary->states.items[i] >= from && summary->states.items[i] <= to) {
                chosen[i] = any = true;
            }
        }
        if (!any) {
            return refuse_frames(summary, item, from, error);
        }
    } while (*at++ == ',');
    return VARVE_OK;
}

static varve_status choose_frames(const cli_args *args, export_job *job, varve_error *error) {
    const trace_summary *summary = trace_reader_summary(job->reader);
    bool *chosen = varve_alloc(job->memory, summary->states.count, sizeof(bool));
    if (chosen == NULL || !VARVE_RESERVE(job->memory, &job->frames, summary->states.count)) {
        return no_memory(error);
    }
    for (size_t i = 0; i < args->flags.count; i++) {
        if (strcmp(args->flags.items[i].name, "frame") == 0) {
            VARVE_TRY(mark_frames(summary, args->flags.items[i].value, chosen, error));
        }
    }
    for (size_t i = 0; i < summary->states.count; i++) {
        if (chosen[i] || cli_value(args, "frame") == NULL) {
            job->frames.items[job->frames.count++] = summary->states.items[i];
        }
    }
    return VARVE_OK;
}

static varve_status choose_slices(const cli_args *args, export_job *job, varve_error *error) {
    for (size_t i = 0; i < args->flags.count; i++) {
        const char *given = args->flags.items[i].value;
        if (strcmp(args->flags.items[i].name, "slice") != 0) {
            continue;
        }
        const char *at = given[0] >= 'x' && given[0] <= 'z' && given[1] == '=' ? given + 2 : "";
        int64_t cell = read_count(&at);
        if (cell < 0 || *at != '\0') {
            return varve_error_set(error, VARVE_BAD_INPUT,
                                   "--slice takes an axis and a cell, as in y=12, not \"%s\"",
                                   given);
        }
        job->slices[given[0] - 'x'] = cell;
    }
    return VARVE_OK;
}

static varve_status export_sweep(const char *file, const export_format *format, export_job *job,
                                 varve_error *error) {
    varve_value *root = NULL;
    sweep_results results;
    VARVE_TRY(varve_json_load(file, &root, error));
    varve_status status = varve_value_find(root, "runs") != NULL
                              ? sweep_read(job->memory, root, &results, error)
                              : varve_error_set(error, VARVE_BAD_INPUT,
                                                "not a Varve trace, nor what `sweep --out` writes");
    varve_value_destroy(root);
    if (status != VARVE_OK) {
        return text_blame_file(error, status, file);
    }
    if (format->write != export_csv) {
        return varve_error_set(error, VARVE_BAD_INPUT, "a sweep's results export only as csv");
    }
    char path[EXPORT_PATH_SIZE];
    output_file output;
    VARVE_TRY(output_open(&output, export_path(job, "sweep", "", "", ".csv", path), error));
    status = sweep_write_csv(job->memory, &results, output.stream, error);
    if (status != VARVE_OK) {
        output_discard(&output);
        return status;
    }
    job->files_written++;
    return output_close(&output, error);
}

static varve_status export_trace(const cli_args *args, const export_format *format, export_job *job,
                                 varve_error *error) {
    VARVE_TRY(trace_reader_open(args->operands[0], &job->reader, error));
    VARVE_TRY(choose_frames(args, job, error));
    VARVE_TRY(cli_check_filter(&job->filter, &job->reader, 1, error));
    return format->write(job, error);
}

static varve_status export_file(const cli_args *args, export_job *job, varve_error *error) {
    export_format format = {0};
    VARVE_TRY(find_format(cli_value(args, "format"), &format, error));
    if (job->folder == NULL || job->folder[0] == '\0') {
        return varve_error_set(error, VARVE_BAD_INPUT, "give --out, the folder to write to");
    }
    if (strlen(job->folder) > EXPORT_PATH_SIZE - 2 * ESCAPE_NAME_SIZE) {
        return varve_error_set(error, VARVE_BAD_INPUT, "--out: %s", strerror(ENAMETOOLONG));
    }
    VARVE_TRY(cli_read_picture_flags(args, &job->filter, &job->lens, error));
    VARVE_TRY(choose_slices(args, job, error));
    VARVE_TRY(cli_looks_like_json(args->operands[0])
                  ? export_sweep(args->operands[0], &format, job, error)
                  : export_trace(args, &format, job, error));
    if (job->files_written == 0) {
        console_note("nothing was written: no array that suits %s was recorded or chosen",
                     format.name);
    } else {
        printf("wrote %zu file%s to ", job->files_written, job->files_written == 1 ? "" : "s");
        console_print_text(stdout, job->folder);
        putchar('\n');
    }
    return VARVE_OK;
}

static int export_main(cli_args *args) {
    export_job job = {
        .memory = args->memory, .folder = cli_value(args, "out"), .slices = {-1, -1, -1}};
    varve_error error;
    varve_status status = export_file(args, &job, &error);
    trace_reader_close(job.reader);
    return status == VARVE_OK ? EXIT_PASSED : cli_fail(&error);
}

static const cli_option options[] = {
    {"format", "FORMAT", "xdmf, csv, obj or png"},
    {"out", "DIR", "The folder to write to, which is made if it is missing"},
    {"frame", "FRAMES", "Which recorded frames, as in 0,60..120,last (default: all)"},
    {"slice", "AXIS=CELL", "Where to slice grids, as in y=12 (default: the middle of each axis)"},
    CLI_PICTURE_OPTIONS,
};

const cli_command cli_export_command = {
    .name = "export",
    .operands = "TRACE_OR_SWEEP",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Write a trace as XDMF, CSV, OBJ or PNG files",
    .description =
        "xdmf is a time series of each grid, mesh and set of particles, for ParaView. csv\n"
        "is the metrics, the commands and each type of event. obj is a mesh of each array\n"
        "at each frame. png is a shaded picture of the world at each frame, framed on\n"
        "what changes, and slices through its grids.\n"
        "\n"
        "The results of `sweep --out` export as csv: a row for each seed.\n",
    .examples = "varve export run.h5 --format png --out pictures --frame last\n"
                "varve export run.h5 --format obj --out meshes --only colliders\n"
                "varve export run.h5 --format xdmf --out paraview\n"
                "varve export sweep.json --format csv --out tables\n",
    CLI_OPTIONS(options),
    .main = export_main,
};
