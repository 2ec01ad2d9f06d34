/* A sweep's results as one tidy table: a row for each run, and a column for each metric. */
#include "check/sweep.h"
#include "no_memory.h"
#include "output/csv.h"

#include <inttypes.h>

static bool varies(const sweep_results *results, size_t metric) {
    const double *first = NULL;
    for (size_t i = 0; i < results->runs.count; i++) {
        const double *values = results->runs.items[i].values;
        if (values == NULL) {
            continue;
        }
        first = first != NULL ? first : &values[metric];
        if (values[metric] != *first && !(isnan(values[metric]) && isnan(*first))) {
            return true;
        }
    }
    return false;
}

static void write_cell(FILE *stream, const sweep_results *results, size_t cell) {
    for (size_t axis = 0; axis < results->axes.count; axis++) {
        const char *value = sweep_value(results, cell, axis);
        double number;
        fputc(',', stream);
        if (sweep_value_number(value, &number)) {
            csv_write_number(stream, number);
        } else {
            csv_write_text(stream, value);
        }
    }
}

static void write_run(FILE *stream, const sweep_results *results, const sweep_run *run,
                      const size_t *order) {
    fprintf(stream, "%" PRIu64, run->seed);
    write_cell(stream, results, run->cell);
    fprintf(stream, ",%d", run->failure == FINDING_NONE);
    for (size_t i = 0; i < results->metrics.count; i++) {
        fputc(',', stream);
        csv_write_number(stream, run->values != NULL ? run->values[order[i]] : NAN);
    }
    /* With 0x before it, no reader takes a hash such as 1e23... for a number. */
    fprintf(stream, run->values != NULL ? ",0x%016" PRIx64 : ",", run->hash);
    if (run->failure == FINDING_NONE) {
        fputs(",,,\n", stream);
        return;
    }
    fprintf(stream, ",%s,%d,", finding_kind_names[run->failure], run->frame);
    csv_write_text(stream, run->message);
    fputc('\n', stream);
}

varve_status sweep_write_csv(varve_memory *memory, const sweep_results *results, FILE *stream,
                             varve_error *error) {
    size_t count = results->metrics.count, placed = 0;
    size_t *order = varve_alloc(memory, count, sizeof *order);
    if (order == NULL) {
        return no_memory(error);
    }
    fputs("seed", stream);
    for (size_t i = 0; i < results->axes.count; i++) {
        /* A key may have a metric's name, as hero.speed has. */
        char name[512];
        snprintf(name, sizeof name, "vary.%s", results->axes.items[i].key);
        fputc(',', stream);
        csv_write_text(stream, name);
    }
    fputs(",passed", stream);
    for (int constant = 0; constant < 2; constant++) {
        for (size_t i = 0; i < count; i++) {
            if (varies(results, i) != constant) {
                order[placed++] = i;
                fputc(',', stream);
                csv_write_text(stream, results->metrics.items[i]);
            }
        }
    }
    fputs(",hash,failure,failure_frame,failure_message\n", stream);
    for (size_t i = 0; i < results->runs.count; i++) {
        write_run(stream, results, &results->runs.items[i], order);
    }
    varve_free(order);
    return VARVE_OK;
}
