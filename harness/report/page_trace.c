/* The report's section on one trace: pictures, commands and events, metrics, and the scenario. */
#include "export/picture.h"
#include "no_memory.h"
#include "output/console.h"
#include "report/page.h"

#include <varve/scenario.h>

#include <inttypes.h>
#include <string.h>

/* Past these a page is slow to open and no easier to read; `export` has the rest. */
enum { MOST_PLOTS = 120, MOST_METRICS = 2000, MOST_COMMANDS = 500, MOST_SCENARIO_BYTES = 200000 };

static void write_heading(FILE *html, const trace_summary *summary) {
    char seed[24];
    snprintf(seed, sizeof(seed), "%" PRIu64, summary->seed);
    page_write(html, "<h2>$</h2>\n<p class=\"dim\">$ &middot; seed $ &middot; ~ frames at ^ Hz",
               summary->name, summary->path, seed, varve_max(summary->frames, 0),
               summary->tick_rate);
    for (size_t i = 0; i < summary->subsystems.count; i++) {
        page_write(html, i == 0 ? " &middot; $" : ", $", summary->subsystems.items[i].name);
    }
    fputs("</p>\n", html);
    if (!summary->complete) {
        fputs("<p class=\"bad\">This trace is partial: its run did not end cleanly.</p>\n", html);
    }
    varve_value *scenario = NULL;
    if (varve_json_parse(summary->scenario, strlen(summary->scenario), summary->path, &scenario,
                         NULL) == VARVE_OK) {
        page_write(html, "<p>$</p>\n", varve_value_text(varve_value_find(scenario, "description")));
        varve_value_destroy(scenario);
    }
}

/* ---- Pictures ------------------------------------------------------------------------------- */

static varve_status write_picture(FILE *html, varve_memory *memory, trace_reader *reader,
                                  const export_framing *framing, int32_t frame,
                                  varve_error *error) {
    const trace_summary *summary = trace_reader_summary(reader);
    export_image image;
    trace_state *state = NULL;
    VARVE_TRY(trace_state_open(reader, frame, &state, error));
    varve_status status = export_picture(memory, state, framing, &image, error);
    trace_state_close(state);
    VARVE_TRY(status);
    uint8_t *bytes = NULL;
    size_t size = 0;
    VARVE_TRY(export_encode_png(memory, &image, &bytes, &size, error));
    bool is_last = frame == summary->states.items[summary->states.count - 1];
    fprintf(html, "<img alt=\"frame %d, %.2f s\" data-at=\"%.5f\"%s src=\"data:image/png;base64,",
            frame, frame / summary->tick_rate, frame / varve_max(summary->frames, 1),
            is_last ? "" : " hidden");
    page_write_base64(html, bytes, size);
    fputs("\">\n", html);
    varve_free(bytes);
    varve_free(image.pixels);
    return VARVE_OK;
}

static varve_status write_pictures(FILE *html, varve_memory *memory, trace_reader *reader,
                                   const page_pictures *pictures, varve_error *error) {
    const trace_summary *summary = trace_reader_summary(reader);
    size_t states = summary->states.count;
    size_t count = states < pictures->most ? states : pictures->most;
    export_framing framing = {0};
    if (count > 0) {
        VARVE_TRY(export_frame_action(memory, reader, &pictures->filter, &pictures->lens, &framing,
                                      error));
    }
    if (!framing.subject.found) {
        return VARVE_OK;
    }
    fputs("<div class=\"pictures\">\n", html);
    varve_status status = VARVE_OK;
    for (size_t i = 0; i < count && status == VARVE_OK; i++) {
        console_progress("drawing", i, count);
        size_t state = count > 1 ? i * (states - 1) / (count - 1) : states - 1;
        status = write_picture(html, memory, reader, &framing, summary->states.items[state], error);
    }
    console_progress("drawing", count, count);
    page_write(html,
               "</div>\n<div class=\"player\"><button>Play</button><input type=\"range\" min=\"0\" "
               "max=\"~\" value=\"~\" aria-label=\"Frame\"><output></output></div>\n",
               (double)(count - 1), (double)(count - 1));
    return status;
}

/* ---- Metrics and commands ------------------------------------------------------------------- */

typedef struct extremes {
    double first, least, most, last;
} extremes;

static void write_metric_table(FILE *html, const trace_summary *summary, const extremes *found,
                               size_t count) {
    page_write(html,
               "<details><summary>~ metrics in figures</summary>\n<table><tr><th>Metric<th "
               "class=\"n\">First"
               "<th class=\"n\">Least<th class=\"n\">Most<th class=\"n\">Last<th>Unit<th>Meaning\n",
               (double)count);
    for (size_t i = 0; i < count; i++) {
        const trace_metric *metric = &summary->metrics.items[i];
        page_write(html,
                   "<tr><td>$<td class=\"n\">^<td class=\"n\">^<td class=\"n\">^<td "
                   "class=\"n\">^<td>$<td>$\n",
                   metric->name, found[i].first, found[i].least, found[i].most, found[i].last,
                   metric->unit, metric->help);
    }
    fputs("</table></details>\n", html);
}

static varve_status write_metrics(FILE *html, varve_memory *memory, trace_reader *reader, size_t id,
                                  varve_error *error) {
    const trace_summary *summary = trace_reader_summary(reader);
    size_t count = summary->metrics.count < MOST_METRICS ? summary->metrics.count : MOST_METRICS;
    extremes *found = varve_alloc(memory, count, sizeof(*found));
    if (found == NULL) {
        return no_memory(error);
    }
    fputs("<h3>Metrics</h3>\n<p class=\"dim\">Those that change, by frame, with <span "
          "class=\"command\">commands</span> and <span class=\"event\">events</span> marked.</p>\n"
          "<div class=\"plots\">\n",
          html);
    size_t changing = 0;
    for (size_t i = 0; i < count; i++) {
        const trace_metric *metric = &summary->metrics.items[i];
        export_outline outline;
        VARVE_TRY(export_outline_metric(reader, metric->name, EXPORT_MOST_SPANS, &outline, error));
        found[i] = (extremes){outline.first, outline.least, outline.most, outline.last};
        if (outline.most > outline.least && changing++ < MOST_PLOTS) {
            page_write(html,
                       "<figure><figcaption title=\"$\">$ <small>ends at ^ $</small></figcaption>",
                       metric->help, metric->name, outline.last, metric->unit);
            page_plot plot = {.html = html,
                              .width = PLOT_NARROW,
                              .last_frame = summary->frames,
                              .least = outline.least,
                              .most = outline.most};
            plot_open(&plot, metric->name);
            plot_marks(&plot, id);
            plot_line(&plot, &outline, 0, metric->name);
            plot_close(&plot);
            fputs("</figure>\n", html);
        }
    }
    fputs("</div>\n", html);
    if (changing > MOST_PLOTS || count < summary->metrics.count) {
        page_write(
            html, "<p>Not all are plotted: <code>varve export --format csv</code> has all ~.</p>\n",
            (double)summary->metrics.count);
    }
    write_metric_table(html, summary, found, count);
    return VARVE_OK;
}

static varve_status write_commands(FILE *html, varve_memory *memory, trace_reader *reader,
                                   varve_error *error) {
    const trace_table *table = &trace_reader_summary(reader)->commands;
    size_t count = table->rows < MOST_COMMANDS ? table->rows : MOST_COMMANDS;
    if (count == 0) {
        return VARVE_OK;
    }
    trace_cell *cells = NULL;
    VARVE_TRY(trace_reader_rows(reader, table, 0, count, memory, &cells, error));
    page_write(
        html,
        "<details><summary>$~ commands</summary>\n<table><tr><th>Frame<th>Command<th>Arguments\n",
        count < table->rows ? "The first " : "", (double)count);
    for (size_t i = 0; i < count; i++) {
        const trace_cell *row = cells + i * table->column_count;
        page_write(html, "<tr><td>~<td>$<td><code>$</code>\n", row[TRACE_COMMAND_FRAME].number,
                   row[TRACE_COMMAND_NAME].text, row[TRACE_COMMAND_ARGUMENTS].text);
    }
    fputs("</table></details>\n", html);
    return VARVE_OK;
}

varve_status page_trace(FILE *html, varve_memory *memory, trace_reader *reader, size_t id,
                        const page_pictures *pictures, varve_error *error) {
    const trace_summary *summary = trace_reader_summary(reader);
    fprintf(html, "<section id=\"part-%zu\">\n", id);
    write_heading(html, summary);
    VARVE_TRY(write_pictures(html, memory, reader, pictures, error));

    export_tallies tallies;
    VARVE_TRY(export_tally_trace(memory, reader, EXPORT_MOST_SPANS, &tallies, error));
    fputs("<h3>Commands and events</h3>\n", html);
    plot_timeline(html, &tallies, summary->frames);
    plot_define_marks(html, id, &tallies, summary->frames);
    VARVE_TRY(write_metrics(html, memory, reader, id, error));
    VARVE_TRY(write_commands(html, memory, reader, error));
    if (strlen(summary->scenario) <= MOST_SCENARIO_BYTES) {
        page_write(html, "<details><summary>The scenario</summary><pre>$</pre></details>\n",
                   summary->scenario);
    }
    fputs("</section>\n", html);
    return VARVE_OK;
}
