/* Packs each metric and counter of one run or two, within a budget of samples. */
#include "report/runs.h"
#include "text/text.h"

#include <string.h>

enum {
    MOST_METRICS = 2000,
    MOST_SAMPLES = 300000,
    MOST_EACH = 20000,
    FEWEST_EACH = 128,
    BATCH_FRAMES = 2048
};

/* One name, as each run has it or NULL. */
typedef struct quantity {
    const trace_metric *sides[2];
} quantity;

typedef struct packing {
    runs_part *part;
    VARVE_LIST(quantity) all;
    size_t samples, left_out, thinned;
} packing;

static bool has_failed(const runs_part *part, const char *name) {
    EACH_VALUE(failure, varve_value_find(part->data, "failures")) {
        if (strcmp(text_at(failure, "subject"), name) == 0) {
            return true;
        }
    }
    return false;
}

/* Merges two lists that are in the order of their names. */
static void gather(packing *self, const trace_metrics *a, const trace_metrics *b) {
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        int order = i == a->count   ? 1
                    : j == b->count ? -1
                                    : strcmp(a->items[i].name, b->items[j].name);
        quantity both = {{order <= 0 ? &a->items[i] : NULL, order >= 0 ? &b->items[j] : NULL}};
        if (self->all.count < MOST_METRICS || has_failed(self->part, both.sides[order > 0]->name)) {
            (void)VARVE_PUSH(self->part->job->memory, &self->all, both);
        } else {
            self->left_out++;
        }
        i += order <= 0;
        j += order >= 0;
    }
}

/* Sets *differs to the first frame in which the two runs do, if there is one. */
static varve_status read_both(const runs_part *part, const quantity *both, page_series series[2],
                              double *differs, varve_error *error) {
    double values[2][BATCH_FRAMES];
    size_t counts[2] = {1, 1};
    for (size_t first = 0; counts[0] + counts[1] > 0; first += BATCH_FRAMES) {
        for (size_t side = 0; side < 2; side++) {
            double frames = both->sides[side] ? part->runs[side]->summary->frames + 1.0 : 0;
            counts[side] = (size_t)varve_clamp(frames - (double)first, 0, BATCH_FRAMES);
            if (counts[side] > 0) {
                VARVE_TRY(trace_reader_series(part->runs[side]->trace, both->sides[side], first,
                                              counts[side], values[side], error));
            }
            for (size_t i = 0; i < counts[side]; i++) {
                page_series_add(&series[side], (double)(first + i), values[side][i]);
            }
        }
        for (size_t i = 0; i < counts[0] && i < counts[1] && isnan(*differs); i++) {
            bool same =
                values[0][i] == values[1][i] || (isnan(values[0][i]) && isnan(values[1][i]));
            *differs = same ? NAN : (double)(first + i);
        }
    }
    return VARVE_OK;
}

static varve_status pack_one(packing *self, size_t index, varve_value *out, varve_error *error) {
    runs_part *part = self->part;
    const quantity *both = &self->all.items[index];
    const trace_metric *metric = both->sides[both->sides[0] == NULL];
    /* What a quiet metric does not use is left to those after it. */
    double share =
        (MOST_SAMPLES - (double)self->samples) / (double)(part->count * (self->all.count - index));
    size_t most = has_failed(part, metric->name)
                      ? 5 * MOST_EACH
                      : (size_t)varve_clamp(share, FEWEST_EACH, MOST_EACH);
    page_series series[2];
    double differs = NAN;
    for (size_t side = 0; side < part->count; side++) {
        page_series_start(&series[side], part->job->memory, part->runs[side]->summary->frames,
                          most);
    }
    VARVE_TRY(read_both(part, both, series, &differs, error));
    varve_set_text(out, "name", metric->name);
    varve_set_text(out, "unit", metric->unit);
    varve_set_text(out, "help", metric->help);
    varve_set_flag(out, "counter", metric->counter);
    varve_set_number(out, "differs", metric->cache ? NAN : differs);
    for (size_t side = 0; side < part->count; side++) {
        varve_value *line =
            varve_set_kind(out, "lines[]", both->sides[side] ? VARVE_OBJECT : VARVE_NULL);
        if (both->sides[side] != NULL) {
            varve_set_number(out, "ends[]", series[side].last.value);
            self->thinned += series[side].changes > most;
            self->samples += page_series_finish(&series[side], part->pack, line);
        }
    }
    return VARVE_OK;
}

varve_status metrics_pack(runs_part *part, varve_error *error) {
    static const trace_metrics none = {0};
    packing self = {.part = part};
    const trace_summary *a = part->runs[0]->summary,
                        *b = part->count == 2 ? part->runs[1]->summary : NULL;
    gather(&self, &a->counters, b ? &b->counters : &none);
    gather(&self, &a->metrics, b ? &b->metrics : &none);
    varve_value *list = varve_set_kind(part->data, "metrics", VARVE_SEQUENCE);
    for (size_t i = 0; i < self.all.count; i++) {
        VARVE_TRY(pack_one(&self, i, varve_set_kind(list, "[]", VARVE_OBJECT), error));
    }
    if (self.left_out > 0) {
        page_write(
            part->pack->html,
            "<li>~ metrics are left out: <code>varve export --format csv</code> has them all.\n",
            (double)self.left_out);
    }
    if (self.thinned > 0) {
        page_write(part->pack->html,
                   "<li>Of ~ long series, all but the extremes of each span of frames are left "
                   "out. A value that is from another frame says so.\n",
                   (double)self.thinned);
    }
    varve_list_free(&self.all);
    return VARVE_OK;
}

void metrics_write_table(const runs_part *part) {
    FILE *html = part->pack->html;
    fputs("<details class=\"still\"><summary>Metrics in the last frame</summary>\n<table>\n", html);
    EACH_VALUE(metric, varve_value_find(part->data, "metrics")) {
        page_write(html, "<tr><td>$ <small>$</small>", text_at(metric, "name"),
                   text_at(metric, "unit"));
        EACH_VALUE(end, varve_value_find(metric, "ends")) {
            page_write(html, "<td class=\"n\">^", varve_value_number(end));
        }
        fputc('\n', html);
    }
    fputs("</table></details>\n", html);
}
