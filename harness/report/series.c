/* Reduces a value by frame, however long the run, to what a page can hold. */
#include "report/page.h"

#include <varve/maths.h>

void page_series_start(page_series *series, varve_memory *memory, double last_frame, size_t most) {
    *series = (page_series){.memory = memory, .most = most, .frames = varve_max(last_frame, 0) + 1};
}

static void add_to_span(page_series *series, page_sample sample) {
    if (series->spans.count == 0 || isnan(sample.value)) {
        return;
    }
    double spans = (double)series->spans.count;
    page_span *span =
        &series->spans
             .items[(size_t)varve_clamp(sample.frame / series->frames * spans, 0, spans - 1)];
    span->least = !span->used || sample.value < span->least.value ? sample : span->least;
    span->most = !span->used || sample.value > span->most.value ? sample : span->most;
    span->used = true;
}

void page_series_add(page_series *series, double frame, double value) {
    bool same = value == series->last.value || (isnan(value) && isnan(series->last.value));
    series->last = (page_sample){frame, value};
    if (series->changes > 0 && same) {
        return;
    }

    if (++series->changes <= series->most) {
        (void)VARVE_PUSH(series->memory, &series->exact, series->last);
        return;
    }
    if (series->spans.count == 0 &&
        VARVE_RESIZE(series->memory, &series->spans, series->most / 2)) {
        for (size_t i = 0; i < series->exact.count; i++) {
            add_to_span(series, series->exact.items[i]);
        }
    }
    add_to_span(series, series->last);
}

static void keep(page_series *series, page_sample sample) {
    if (sample.frame > series->exact.items[series->exact.count - 1].frame) {
        (void)VARVE_PUSH(series->memory, &series->exact, sample);
    }
}

/* Leaves the first sample, the extremes and the last in `exact`. */
static void decimate(page_series *series) {
    series->exact.count = 1;
    for (size_t i = 0; i < series->spans.count; i++) {
        const page_span *span = &series->spans.items[i];
        bool rises = span->least.frame < span->most.frame;
        if (span->used) {
            keep(series, rises ? span->least : span->most);
            keep(series, rises ? span->most : span->least);
        }
    }
    keep(series, series->last);
}

void page_pack_samples(page_pack *pack, varve_value *out, const page_sample *samples,
                       size_t count) {
    int32_t *gaps = varve_alloc(pack->memory, count, sizeof *gaps);
    double *values = varve_alloc(pack->memory, count, sizeof *values);
    if (gaps != NULL && values != NULL) {
        for (size_t i = 0; i < count; i++) {
            gaps[i] = (int32_t)varve_clamp(samples[i].frame - (i > 0 ? samples[i - 1].frame : 0), 0,
                                           INT32_MAX);
            values[i] = samples[i].value;
        }
        page_pack_bytes(pack, out, "gaps", gaps, count * sizeof *gaps);
        page_pack_bytes(pack, out, "values", values, count * sizeof *values);
    }
    varve_free(gaps);
    varve_free(values);
}

size_t page_series_finish(page_series *series, page_pack *pack, varve_value *out) {
    bool exact = series->changes <= series->most;
    if (!exact && series->exact.count > 0) {
        decimate(series);
    }
    size_t count = series->exact.count;
    page_pack_samples(pack, out, series->exact.items, count);
    varve_set_flag(out, "exact", exact);
    varve_set_number(out, "last", series->frames - 1);
    varve_list_free(&series->exact);
    varve_list_free(&series->spans);
    return count;
}
