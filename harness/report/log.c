/* Packs the commands and the events: how many there were in each frame, and the rows themselves. */
#include "no_memory.h"
#include "report/runs.h"
#include "text/text.h"

#include <string.h>

/* RARE: a type of event with no more rows than this counts as a command does for keeping states. */
enum { MOST_ROWS = 5000, MOST_COUNTS = 4000, LONGEST_TEXT = 600, RARE = 32 };

typedef struct logging {
    runs_part *part;
    const trace_table *table;
    runs_rank rank;
    page_series counts;
    double frame, count; /* being counted */
    bool wanted;         /* something failed in that frame */
    size_t seen, kept;
    varve_value *rows;
} logging;

static bool fails_in(const runs_part *part, double frame) {
    EACH_VALUE(failure, varve_value_find(part->data, "failures")) {
        if (number_at(failure, "frame") == frame) {
            return true;
        }
    }
    return frame == part->parting;
}

static void close_frame(logging *self, double next) {
    page_series_add(&self->counts, self->frame, self->count);
    if (next > self->frame + 1) {
        page_series_add(&self->counts, self->frame + 1, 0);
    }
    self->frame = next;
    self->count = 0;
}

static void keep_row(logging *self, const trace_cell *row) {
    varve_value *cells = varve_set_kind(self->rows, "[]", VARVE_SEQUENCE);
    for (size_t i = 0; i < self->table->column_count; i++) {
        char cut[LONGEST_TEXT + sizeof "..."];
        if (row[i].text == NULL) {
            varve_set_number(cells, "[]", row[i].number);
        } else {
            snprintf(cut, sizeof cut, "%.*s%s", LONGEST_TEXT, row[i].text,
                     strlen(row[i].text) > LONGEST_TEXT ? "..." : "");
            varve_set_text(cells, "[]", cut);
        }
    }
    self->kept++;
}

/* Of a flood it keeps every nth row, and those of the frames in which something failed. */
static bool take_row(void *user, const trace_cell *row) {
    logging *self = user;
    if (row[0].number > self->frame) {
        close_frame(self, row[0].number);
    }
    if (self->count++ == 0) {
        runs_rank_frame(self->part, self->frame, self->rank);
        self->wanted = fails_in(self->part, self->frame);
    }
    size_t stride = (self->table->rows + MOST_ROWS - 1) / MOST_ROWS;
    if (self->seen++ % stride == 0 || (self->wanted && self->count <= 100)) {
        keep_row(self, row);
    }
    return true;
}

static varve_status pack_table(runs_part *part, size_t side, const trace_table *table,
                               varve_error *error) {
    const report_run *run = part->runs[side];
    bool commands = table == &run->summary->commands;
    varve_value *tree = varve_value_create(NULL);
    if (tree == NULL) {
        return no_memory(error);
    }
    logging self = {part, table, commands || table->rows <= RARE ? RANK_RARE : RANK_EVENT,
                    .rows = varve_set_kind(tree, "rows", VARVE_SEQUENCE)};
    page_series_start(&self.counts, part->job->memory, run->summary->frames, MOST_COUNTS);
    varve_status status = trace_reader_each_row(run->trace, table, take_row, &self, error);
    close_frame(&self, run->summary->frames + 1.0);
    varve_value *out = varve_set_kind(part->data, "tables[]", VARVE_OBJECT);
    varve_set_text(out, "name", table->name);
    varve_set_number(out, "side", (double)side);
    varve_set_flag(out, "commands", commands);
    varve_set_number(out, "total", (double)table->rows);
    for (size_t i = 0; i < table->column_count; i++) {
        varve_set_text(out, "columns[]", table->columns[i].name);
    }
    page_series_finish(&self.counts, part->pack, varve_set_kind(out, "counts", VARVE_OBJECT));
    page_pack_json(part->pack, out, "rows", self.rows);
    varve_value_destroy(tree);
    if (self.kept < table->rows) {
        page_write(part->pack->html,
                   "<li>~ of the ~ rows of $ in $ are left out, evenly: <code>varve export "
                   "--format csv</code> has them all.\n",
                   (double)(table->rows - self.kept), (double)table->rows, table->name,
                   run->summary->path);
    }
    return status;
}

varve_status log_pack(runs_part *part, size_t side, varve_error *error) {
    const trace_summary *summary = part->runs[side]->summary;
    for (size_t i = 0; i <= summary->events.count; i++) {
        const trace_table *table = i == 0 ? &summary->commands : &summary->events.items[i - 1];
        if (table->rows > 0) {
            VARVE_TRY(pack_table(part, side, table, error));
        }
    }
    return VARVE_OK;
}
