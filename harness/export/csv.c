/* Writes the metrics, the commands and each type of event as CSV (RFC 4180, with plain newlines).
 */
#include "output/csv.h"
#include "export/export.h"
#include "no_memory.h"
#include "output/file.h"

enum { BATCH_VALUES = 1 << 20 };

typedef struct sheet {
    FILE *stream;
    const trace_table *table;
    double tick_rate;
} sheet;

static void write_moment(FILE *stream, double frame, double tick_rate) {
    csv_write_number(stream, frame);
    fputc(',', stream);
    csv_write_number(stream, frame / tick_rate);
}

static varve_status finish(export_job *job, output_file *output, varve_status status,
                           varve_error *error) {
    if (status != VARVE_OK) {
        output_discard(output);
        return status;
    }
    job->files_written++;
    return output_close(output, error);
}

static varve_status write_metric_rows(export_job *job, const trace_metrics *list, FILE *stream,
                                      varve_error *error) {
    const trace_summary *summary = trace_reader_summary(job->reader);
    size_t metrics = list->count;
    size_t frames = (size_t)summary->frames + 1;
    size_t batch = BATCH_VALUES / (metrics + 1) + 1;
    double *values = varve_alloc(job->memory, batch * metrics, sizeof(double));
    if (values == NULL) {
        return no_memory(error);
    }
    for (size_t first = 0; first < frames; first += batch) {
        size_t count = frames - first < batch ? frames - first : batch;
        for (size_t i = 0; i < metrics; i++) {
            VARVE_TRY(trace_reader_series(job->reader, &list->items[i], first, count,
                                          values + i * count, error));
        }
        for (size_t row = 0; row < count; row++) {
            write_moment(stream, (double)(first + row), summary->tick_rate);
            for (size_t i = 0; i < metrics; i++) {
                fputc(',', stream);
                csv_write_number(stream, values[i * count + row]);
            }
            fputc('\n', stream);
        }
    }
    return VARVE_OK;
}

static varve_status write_metrics(export_job *job, const char *name, const trace_metrics *list,
                                  varve_error *error) {
    char path[EXPORT_PATH_SIZE];
    output_file output;
    VARVE_TRY(output_open(&output, export_path(job, name, "", "", ".csv", path), error));
    fputs("frame,time", output.stream);
    for (size_t i = 0; i < list->count; i++) {
        fputc(',', output.stream);
        csv_write_text(output.stream, list->items[i].name);
    }
    fputc('\n', output.stream);
    return finish(job, &output, write_metric_rows(job, list, output.stream, error), error);
}

static bool write_row(void *user, const trace_cell *row) {
    const sheet *out = user;
    write_moment(out->stream, row[0].number, out->tick_rate);
    for (size_t i = 1; i < out->table->column_count; i++) {
        fputc(',', out->stream);
        if (row[i].text != NULL) {
            csv_write_text(out->stream, row[i].text);
        } else {
            csv_write_number(out->stream, row[i].number);
        }
    }
    return fputc('\n', out->stream) != EOF;
}

static varve_status write_table(export_job *job, const char *prefix, const trace_table *table,
                                varve_error *error) {
    char path[EXPORT_PATH_SIZE];
    output_file output;
    export_path(job, prefix, prefix != table->name ? table->name : "", "", ".csv", path);
    VARVE_TRY(output_open(&output, path, error));
    fputs("frame,time", output.stream);
    for (size_t i = 1; i < table->column_count; i++) {
        fputc(',', output.stream);
        csv_write_text(output.stream, table->columns[i].name);
    }
    fputc('\n', output.stream);
    sheet out = {output.stream, table, trace_reader_summary(job->reader)->tick_rate};
    return finish(job, &output, trace_reader_each_row(job->reader, table, write_row, &out, error),
                  error);
}

varve_status export_csv(export_job *job, varve_error *error) {
    const trace_summary *summary = trace_reader_summary(job->reader);
    VARVE_TRY(write_metrics(job, "metrics", &summary->metrics, error));
    if (summary->counters.count > 0) {
        VARVE_TRY(write_metrics(job, "counters", &summary->counters, error));
    }
    VARVE_TRY(write_table(job, summary->commands.name, &summary->commands, error));
    for (size_t i = 0; i < summary->events.count; i++) {
        VARVE_TRY(write_table(job, "events", &summary->events.items[i], error));
    }
    return VARVE_OK;
}
