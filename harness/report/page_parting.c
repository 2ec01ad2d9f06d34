/* The report's section on two traces: the frame where they part, and the metrics that then differ.
 */
#include "report/page.h"

#include <string.h>

enum { BATCH_FRAMES = 4096, MOST_PLOTS = 60 };

typedef struct pair {
    FILE *html;
    trace_reader *readers[2];
    const trace_summary *summaries[2];
    size_t frames; /* that both have */
} pair;

/* The first frame at which a hash or a metric differs, or the count of shared frames. */
static varve_status first_difference(const pair *traces, const char *name, bool is_metric,
                                     size_t *frame, varve_error *error) {
    union {
        uint64_t bits[BATCH_FRAMES];
        double values[BATCH_FRAMES];
    } batches[2];
    for (*frame = 0; *frame < traces->frames;) {
        size_t count =
            traces->frames - *frame < BATCH_FRAMES ? traces->frames - *frame : BATCH_FRAMES;
        for (size_t side = 0; side < 2; side++) {
            trace_reader *reader = traces->readers[side];
            VARVE_TRY(
                is_metric
                    ? trace_reader_metric(reader, name, *frame, count, batches[side].values, error)
                    : trace_reader_hashes(reader, name, *frame, count, batches[side].bits, error));
        }
        for (size_t i = 0; i < count; i++, (*frame)++) {
            if (batches[0].bits[i] != batches[1].bits[i]) {
                return VARVE_OK;
            }
        }
    }
    return VARVE_OK;
}

static const trace_subsystem *find_subsystem(const trace_summary *summary, const char *name) {
    for (size_t i = 0; i < summary->subsystems.count; i++) {
        if (strcmp(summary->subsystems.items[i].name, name) == 0) {
            return &summary->subsystems.items[i];
        }
    }
    return NULL;
}

static varve_status write_subsystem(const pair *traces, const char *name, varve_error *error) {
    const trace_subsystem *a = find_subsystem(traces->summaries[0], name);
    const trace_subsystem *b = find_subsystem(traces->summaries[1], name);
    if (a == NULL || b == NULL) {
        page_write(traces->html, "<tr><td>$<td>runs only in $\n", name,
                   traces->summaries[a == NULL]->path);
        return VARVE_OK;
    }
    size_t frame = 0;
    VARVE_TRY(first_difference(traces, name, false, &frame, error));
    page_write(traces->html,
               frame < traces->frames ? "<tr><td>$<td>differs from frame ~"
                                      : "<tr><td>$<td>the same",
               name, (double)frame);
    page_write(traces->html, a->behaviour != b->behaviour ? ", with behaviour ~ against ~\n" : "\n",
               (double)a->behaviour, (double)b->behaviour);
    return VARVE_OK;
}

static varve_status write_subsystems(const pair *traces, varve_error *error) {
    fputs("<table><tr><th>Subsystem<th>Hash\n", traces->html);
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < traces->summaries[side]->subsystems.count; i++) {
            const char *name = traces->summaries[side]->subsystems.items[i].name;
            if (side == 0 || find_subsystem(traces->summaries[0], name) == NULL) {
                VARVE_TRY(write_subsystem(traces, name, error));
            }
        }
    }
    fputs("</table>\n", traces->html);
    return VARVE_OK;
}

static varve_status write_plot(const pair *traces, const char *name, size_t from, size_t parting,
                               varve_error *error) {
    export_outline outlines[2];
    for (size_t side = 0; side < 2; side++) {
        VARVE_TRY(export_outline_metric(traces->readers[side], name, EXPORT_MOST_SPANS,
                                        &outlines[side], error));
    }
    page_write(traces->html,
               "<figure><figcaption>$ <small>differs from frame ~</small></figcaption>", name,
               (double)from);
    page_plot plot = {.html = traces->html,
                      .width = PLOT_NARROW,
                      .last_frame =
                          varve_max(traces->summaries[0]->frames, traces->summaries[1]->frames),
                      .least = fmin(outlines[0].least, outlines[1].least),
                      .most = fmax(outlines[0].most, outlines[1].most)};
    plot_open(&plot, name);
    plot_moment(&plot, (double)parting, "Where the traces part");
    for (size_t side = 0; side < 2; side++) {
        plot_line(&plot, &outlines[side], side, traces->summaries[side]->path);
    }
    plot_close(&plot);
    fputs("</figure>\n", traces->html);
    return VARVE_OK;
}

/* Both lists are in the order of their names. */
static varve_status write_metrics(const pair *traces, size_t parting, varve_error *error) {
    const trace_summary *a = traces->summaries[0];
    const trace_summary *b = traces->summaries[1];
    size_t differing = 0;
    fputs("<div class=\"plots\">\n", traces->html);
    for (size_t i = 0, j = 0; i < a->metrics.count && j < b->metrics.count;) {
        const trace_metric *metric = &a->metrics.items[i];
        int order = strcmp(metric->name, b->metrics.items[j].name);
        size_t frame = traces->frames;
        if (order == 0 && !metric->cache) {
            VARVE_TRY(first_difference(traces, metric->name, true, &frame, error));
        }
        if (frame < traces->frames && differing++ < MOST_PLOTS) {
            VARVE_TRY(write_plot(traces, metric->name, frame, parting, error));
        }
        i += order <= 0;
        j += order >= 0;
    }
    page_write(
        traces->html,
        "</div>\n<p class=\"dim\">Metrics that differ: ~$. <code>varve diff</code> finds the "
        "first array and cell.</p>\n",
        (double)differing, differing > MOST_PLOTS ? ", not all of them plotted" : "");
    return VARVE_OK;
}

varve_status page_parting(FILE *html, trace_reader *a, trace_reader *b, size_t id,
                          varve_error *error) {
    pair traces = {html, {a, b}, {trace_reader_summary(a), trace_reader_summary(b)}, 0};
    const trace_summary *first = traces.summaries[0];
    const trace_summary *second = traces.summaries[1];
    traces.frames = (size_t)(first->frames < second->frames ? first->frames : second->frames) + 1;
    size_t parting = 0;
    VARVE_TRY(first_difference(&traces, "world", false, &parting, error));
    page_write(html,
               "<section id=\"parting-~\">\n<h2>Comparison</h2>\n"
               "<p><span class=\"key c0\">$</span><span class=\"key c1\">$</span></p>\n",
               (double)id, first->path, second->path);
    if (parting == traces.frames) {
        page_write(html, "<p class=\"good\">The traces agree in $.</p>\n",
                   first->frames == second->frames ? "every frame" : "every frame that both have");
    } else {
        page_write(html, "<p class=\"bad\">The traces part at frame ~.</p>\n<p>$</p>\n",
                   (double)parting,
                   strcmp(first->scenario, second->scenario) == 0 ? "Their scenarios are the same."
                                                                  : "Their scenarios differ.");
        VARVE_TRY(write_subsystems(&traces, error));
        VARVE_TRY(write_metrics(&traces, parting, error));
    }
    fputs("</section>\n", html);
    return VARVE_OK;
}
