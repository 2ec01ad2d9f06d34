/* The parts of the HTML report. It is plain markup and SVG; a script only moves the slider. */
#ifndef HARNESS_REPORT_PAGE_H
#define HARNESS_REPORT_PAGE_H

#include "export/export.h"
#include "export/outline.h"

#include <varve/value.h>

/* ---- page.c ---------------------------------------------------------------------------------- */

void page_begin(FILE *html, const char *title);
void page_end(FILE *html);

/* The only way that text gets into the page. `markup` is written as it is, but for $, which takes a
 * text and escapes it; ^, a double, in six digits; and ~, a double that counts something. */
void page_write(FILE *html, const char *markup, ...);

void page_write_base64(FILE *html, const uint8_t *bytes, size_t size);

/* ---- plot.c ---------------------------------------------------------------------------------- */

enum { PLOT_NARROW = 420, PLOT_WIDE = 1120, PLOT_COLOURS = 8 };

/* Values against frames. Set the first four members, then open it. */
typedef struct page_plot {
    FILE *html;
    int width;
    double last_frame;
    double least, most;
    int left, height;
} page_plot;

void plot_open(page_plot *plot, const char *label);
void plot_line(const page_plot *plot, const export_outline *outline, size_t colour,
               const char *label);
void plot_level(const page_plot *plot, double value, size_t colour, const char *label);
void plot_moment(const page_plot *plot, double frame, const char *label);
void plot_close(const page_plot *plot);

/* Defines, under an id, the marks of commands and events for narrow plots; and uses them. */
void plot_define_marks(FILE *html, size_t id, const export_tallies *tallies, double last_frame);
void plot_marks(const page_plot *plot, size_t id);

/* A row of marks for each command and event that happened. */
void plot_timeline(FILE *html, const export_tallies *tallies, double last_frame);

/* ---- The sections; `id` is unique in the page ------------------------------------------------ */

typedef struct page_pictures {
    export_filter filter;
    export_lens lens;
    size_t most;
} page_pictures;

varve_status page_trace(FILE *html, varve_memory *memory, trace_reader *reader, size_t id,
                        const page_pictures *pictures, varve_error *error);
varve_status page_parting(FILE *html, trace_reader *a, trace_reader *b, size_t id,
                          varve_error *error);
void page_bench(FILE *html, const varve_value *results, const char *file, size_t id);

#endif
