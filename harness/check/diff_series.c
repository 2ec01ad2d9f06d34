/* Compares the hashes, metrics and events of two traces, a batch at a time. */
#include "check/diff.h"
#include "no_memory.h"

#include <string.h>

enum { BATCH = 4096 };

typedef struct series_pair {
    varve_memory *memory;
    trace_reader *const *traces;
    const trace_summary *summaries[2];
    int32_t last; /* nothing later can be the first difference */
    trace_diff *diff;
    varve_error *error;
} series_pair;

/* Finds the first frame up to p->last in which a metric's or a hash's bits differ. */
static varve_status first_unequal(const series_pair *p, const char *name, bool metric,
                                  diff_entry *found) {
    *found = (diff_entry){.frame = DIFF_NEVER, .name = name, .present = {true, true}};
    union {
        uint64_t bits[BATCH];
        double values[BATCH];
    } batch[2];
    for (int32_t first = 0; first <= p->last; first += BATCH) {
        size_t count = (size_t)(p->last - first < BATCH ? p->last - first + 1 : BATCH);
        for (int side = 0; side < 2; side++) {
            VARVE_TRY(metric ? trace_reader_metric(p->traces[side], name, (size_t)first, count,
                                                   batch[side].values, p->error)
                             : trace_reader_hashes(p->traces[side], name, (size_t)first, count,
                                                   batch[side].bits, p->error));
        }
        for (size_t i = 0; i < count; i++) {
            if (batch[0].bits[i] != batch[1].bits[i]) {
                found->frame = first + (int32_t)i;
                found->values[0].number = batch[0].values[i];
                found->values[1].number = batch[1].values[i];
                return VARVE_OK;
            }
        }
    }
    return VARVE_OK;
}

/* Finds the item of a name in a list of a summary, or gives NULL. Each item starts with its name.
 */
static const void *find_named(const void *items, size_t count, size_t size, const char *name) {
    for (size_t i = 0; i < count; i++) {
        const void *item = (const char *)items + i * size;
        if (strcmp(*(const char *const *)item, name) == 0) {
            return item;
        }
    }
    return NULL;
}

#define FIND_NAMED(list, name) find_named((list).items, (list).count, sizeof *(list).items, name)

/* Whether a difference in `frame` is the earliest so far, or as early. */
static bool leads(series_pair *p, int32_t frame) {
    if (frame > p->last) {
        return false;
    }
    if (frame < p->diff->frame) {
        p->diff->subsystems.count = 0;
        p->diff->event.frame = p->diff->metric.frame = DIFF_NEVER;
    }
    p->diff->frame = p->last = frame;
    return true;
}

static varve_status compare_hashes(series_pair *p) {
    diff_entry found;
    VARVE_TRY(first_unequal(p, "world", false, &found));
    leads(p, found.frame);
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < p->summaries[side]->subsystems.count; i++) {
            const char *name = p->summaries[side]->subsystems.items[i].name;
            bool shared = FIND_NAMED(p->summaries[!side]->subsystems, name);
            found.frame = shared ? DIFF_NEVER : 0;
            if (shared && side == 0) {
                VARVE_TRY(first_unequal(p, name, false, &found));
            }
            if (leads(p, found.frame) && !VARVE_PUSH(p->memory, &p->diff->subsystems, name)) {
                return no_memory(p->error);
            }
        }
    }
    return VARVE_OK;
}

static varve_status compare_metrics(series_pair *p) {
    for (size_t i = 0; i < p->summaries[0]->metrics.count; i++) {
        const trace_metric *metric = &p->summaries[0]->metrics.items[i];
        diff_entry found = {.frame = DIFF_NEVER};
        if (!metric->cache && FIND_NAMED(p->summaries[1]->metrics, metric->name)) {
            VARVE_TRY(first_unequal(p, metric->name, true, &found));
        }
        if (leads(p, found.frame) && found.frame < p->diff->metric.frame) {
            p->diff->metric = found;
        }
    }
    return VARVE_OK;
}

static bool same_cell(trace_cell a, trace_cell b) {
    if (a.text || b.text) {
        return a.text && b.text && strcmp(a.text, b.text) == 0;
    }
    return a.number == b.number || (isnan(a.number) && isnan(b.number));
}

static int32_t frame_of(const trace_cell *row) {
    return row ? (int32_t)varve_clamp(row[0].number, 0, DIFF_NEVER) : DIFF_NEVER;
}

/* A row is NULL past its table's end. Of rows in different frames, the earlier is the odd one. */
static bool rows_differ(const trace_table *const tables[2], const trace_cell *rows[2],
                        diff_entry *found) {
    int32_t frames[2] = {frame_of(rows[0]), frame_of(rows[1])};
    int earlier = frames[1] < frames[0];
    if (frames[earlier] == DIFF_NEVER) {
        return false;
    }
    *found = (diff_entry){.frame = frames[earlier], .name = tables[0]->name};
    found->id = tables[earlier]->column_count > 1 ? rows[earlier][1].text : NULL;
    found->values[earlier].text = found->id;
    found->present[earlier] = true;
    if (frames[0] != frames[1]) {
        return true;
    }
    for (size_t i = 1; i < tables[0]->column_count; i++) {
        const trace_column *twin = find_named(tables[1]->columns, tables[1]->column_count,
                                              sizeof *twin, tables[0]->columns[i].name);
        if (twin && !same_cell(rows[0][i], rows[1][twin - tables[1]->columns])) {
            found->column = twin->name;
            found->values[0] = rows[0][i];
            found->values[1] = rows[1][twin - tables[1]->columns];
            found->present[1] = true;
            return true;
        }
    }
    return false;
}

static varve_status compare_table(series_pair *p, const trace_table *const tables[2]) {
    size_t most = tables[0]->rows > tables[1]->rows ? tables[0]->rows : tables[1]->rows;
    diff_entry found = {0};
    for (size_t first = 0; first < most && found.frame <= p->last; first += BATCH) {
        trace_cell *cells[2] = {NULL, NULL};
        for (int side = 0; side < 2; side++) {
            size_t left = tables[side]->rows > first ? tables[side]->rows - first : 0;
            if (left > 0) {
                VARVE_TRY(trace_reader_rows(p->traces[side], tables[side], first,
                                            left < BATCH ? left : BATCH, p->memory, &cells[side],
                                            p->error));
            }
        }
        for (size_t row = first; row < most && row < first + BATCH; row++) {
            const trace_cell *rows[2];
            for (int side = 0; side < 2; side++) {
                rows[side] = row < tables[side]->rows
                                 ? &cells[side][(row - first) * tables[side]->column_count]
                                 : NULL;
            }
            if (rows_differ(tables, rows, &found)) {
                found.row = row;
                if (leads(p, found.frame) && found.frame < p->diff->event.frame) {
                    p->diff->event = found; /* which points into the batches, so they stay */
                }
                return VARVE_OK;
            }
        }
        varve_free(cells[0]);
        varve_free(cells[1]);
    }
    return VARVE_OK;
}

varve_status diff_series(varve_memory *memory, trace_reader *const traces[2], int32_t last,
                         trace_diff *diff, varve_error *error) {
    series_pair p = {
        memory, traces, {trace_reader_summary(traces[0]), trace_reader_summary(traces[1])},
        last,   diff,   error};
    diff->frame = diff->event.frame = diff->metric.frame = DIFF_NEVER;
    VARVE_TRY(compare_hashes(&p));
    VARVE_TRY(compare_metrics(&p));
    for (size_t i = 0; i < p.summaries[0]->events.count; i++) {
        const trace_table *table = &p.summaries[0]->events.items[i];
        const trace_table *tables[2] = {table, FIND_NAMED(p.summaries[1]->events, table->name)};
        if (tables[1]) {
            VARVE_TRY(compare_table(&p, tables));
        }
    }
    return VARVE_OK;
}

typedef struct row_count {
    int32_t frame;
    size_t rows;
} row_count;

static bool count_row(void *user, const trace_cell *row) {
    row_count *count = user;
    bool within = frame_of(row) <= count->frame;
    count->rows += within;
    return within;
}

varve_status diff_last_command(varve_memory *memory, trace_reader *trace, int32_t frame,
                               const trace_cell **row, varve_error *error) {
    const trace_table *commands = &trace_reader_summary(trace)->commands;
    row_count count = {frame, 0};
    trace_cell *cells = NULL;
    VARVE_TRY(trace_reader_each_row(trace, commands, count_row, &count, error));
    if (count.rows > 0) {
        VARVE_TRY(trace_reader_rows(trace, commands, count.rows - 1, 1, memory, &cells, error));
    }
    *row = cells;
    return VARVE_OK;
}
