/* Draws the report's plots as SVG. */
#include "report/page.h"

enum { LEFT = 62, RIGHT = 14, TOP = 10, BOTTOM = 22, NARROW_HEIGHT = 160, WIDE_HEIGHT = 300 };

static double x_of(const page_plot *plot, double frame) {
    return plot->left + (plot->width - RIGHT - plot->left) * frame / varve_max(plot->last_frame, 1);
}

/* Halved first, so that the range of two huge values cannot overflow. */
static double y_of(const page_plot *plot, double value) {
    double fraction = (value / 2 - plot->least / 2) / (plot->most / 2 - plot->least / 2);
    return TOP + (plot->height - BOTTOM - TOP) * (1 - varve_clamp(fraction, 0, 1));
}

/* 1, 2 or 5 times a power of ten, that cuts a range into no more than `steps`. */
static double round_step(double range, double steps) {
    double power = pow(10, floor(log10(range / steps)));
    double rest = range / steps / power;
    return power * (rest <= 1 ? 1 : rest <= 2 ? 2 : rest <= 5 ? 5 : 10);
}

static void open_svg(const page_plot *plot, const char *label) {
    page_write(plot->html,
               "<svg viewBox=\"0 0 ~ ~\" role=\"img\" aria-label=\"$\" style=\"--span:~px\">",
               (double)plot->width, (double)plot->height, label,
               (double)(plot->width - RIGHT - plot->left));
    double step = varve_max(round_step(varve_max(plot->last_frame, 1), plot->width / 80.0), 1);
    for (int i = 0; i * step <= plot->last_frame; i++) {
        fprintf(plot->html, "<text class=\"middle\" x=\"%.1f\" y=\"%d\">%.0f</text>",
                x_of(plot, i * step), plot->height - 5, i * step);
    }
}

static void write_vertical(const page_plot *plot, double frame, int from, int to) {
    fprintf(plot->html, "M%.1f %dV%d", x_of(plot, frame), from, to);
}

void plot_open(page_plot *plot, const char *label) {
    plot->left = LEFT;
    plot->height = plot->width == PLOT_WIDE ? WIDE_HEIGHT : NARROW_HEIGHT;
    if (!(plot->most > plot->least)) {
        double value = isfinite(plot->least) ? plot->least : 0;
        plot->least = value - varve_max(fabs(value) / 100, 1);
        plot->most = value + varve_max(fabs(value) / 100, 1);
    }
    open_svg(plot, label);
    double step = round_step(plot->most - plot->least, plot->height / 35.0);
    double first = ceil(plot->least / step);
    /* As many digits as it takes to tell the rules apart. */
    double size = varve_max(fabs(plot->least), fabs(plot->most));
    int digits = (int)varve_clamp(ceil(log10(size / step)) + 1, size < 1e7 ? 7 : 1, 15);
    for (int i = 0; i < 12 && (first + i) * step <= plot->most; i++) {
        double value = (first + i) * step + 0.0;
        double y = y_of(plot, value);
        fprintf(plot->html,
                "<path class=\"rule\" d=\"M%d %.1fH%d\"/><text class=\"end\" x=\"%d\" "
                "y=\"%.1f\">%.*g</text>",
                plot->left, y, plot->width - RIGHT, plot->left - 6, y + 4, digits, value);
    }
}

/* A span's extreme that is nearer the last point comes first, so a slope stays a slope. */
void plot_line(const page_plot *plot, const export_outline *outline, size_t colour,
               const char *label) {
    fprintf(plot->html, "<path class=\"line c%zu\" d=\"", colour % PLOT_COLOURS);
    double last = NAN;
    for (size_t i = 0; i < outline->spans; i++) {
        double low = outline->low[i];
        double high = outline->high[i];
        if (isnan(low)) {
            last = NAN;
            continue;
        }
        bool falls = fabs(high - last) < fabs(low - last);
        double x = x_of(plot, (double)export_outline_frame(outline, i));
        fprintf(plot->html, "%c%.1f %.1f", isnan(last) ? 'M' : 'L', x,
                y_of(plot, falls ? high : low));
        if (low != high || isnan(last)) {
            fprintf(plot->html, "V%.1f", y_of(plot, falls ? low : high));
        }
        last = falls ? low : high;
    }
    page_write(plot->html, "\"><title>$</title></path>", label);
}

void plot_level(const page_plot *plot, double value, size_t colour, const char *label) {
    double y = y_of(plot, value);
    fprintf(
        plot->html,
        "<path class=\"level c%zu\" d=\"M%d %.1fH%d\"/><text class=\"end\" x=\"%d\" y=\"%.1f\">",
        colour % PLOT_COLOURS, plot->left, y, plot->width - RIGHT, plot->width - RIGHT, y - 5);
    page_write(plot->html, "$</text>", label);
}

void plot_moment(const page_plot *plot, double frame, const char *label) {
    fputs("<path class=\"moment\" d=\"", plot->html);
    write_vertical(plot, frame, TOP, plot->height - BOTTOM);
    page_write(plot->html, "\"><title>$</title></path>", label);
}

void plot_close(const page_plot *plot) {
    fputs("<path class=\"cursor\" d=\"", plot->html);
    write_vertical(plot, 0, 0, plot->height - BOTTOM);
    fputs("\"/></svg>\n", plot->html);
}

/* ---- Commands and events -------------------------------------------------------------------- */

void plot_define_marks(FILE *html, size_t id, const export_tallies *tallies, double last_frame) {
    const page_plot plot = {
        .html = html, .width = PLOT_NARROW, .last_frame = last_frame, .left = LEFT};
    int base = NARROW_HEIGHT - BOTTOM;
    fprintf(html, "<svg class=\"defs\"><defs><g id=\"marks-%zu\">", id);
    for (size_t i = 0; i < tallies->count; i++) {
        const export_tally *tally = &tallies->items[i];
        fputs(tally->is_command ? "<path class=\"command\" opacity=\".45\" d=\""
                                : "<path class=\"event\" d=\"",
              html);
        for (size_t span = 0; span < tally->outline.spans; span++) {
            if (tally->outline.high[span] > 0) {
                write_vertical(&plot, (double)export_outline_frame(&tally->outline, span),
                               tally->is_command ? TOP : base + 1,
                               tally->is_command ? base : base + 6);
            }
        }
        page_write(html, "\"><title>$</title></path>", tally->name);
    }
    fputs("</g></defs></svg>\n", html);
}

void plot_marks(const page_plot *plot, size_t id) {
    fprintf(plot->html, "<use href=\"#marks-%zu\"/>", id);
}

static void write_timeline_row(const page_plot *plot, const export_tally *tally, int base) {
    const export_outline *outline = &tally->outline;
    page_write(
        plot->html,
        "<path class=\"rule\" d=\"M~ ~H~\"/><text class=\"end\" x=\"~\" y=\"~\">$ &times;~</text>"
        "<g class=\"$\" stroke-width=\"2.5\">",
        (double)plot->left, (double)base, (double)(plot->width - RIGHT), plot->left - 10.0,
        base - 3.0, tally->name, (double)tally->total, tally->is_command ? "command" : "event");
    for (size_t span = 0; span < outline->spans; span++) {
        if (outline->high[span] > 0) {
            double frame = (double)export_outline_frame(outline, span);
            fputs("<path d=\"", plot->html);
            write_vertical(plot, frame, base - 4 - (int)(12 * outline->high[span] / outline->most),
                           base);
            page_write(plot->html, "\"><title>~ $ frame ~</title></path>", outline->high[span],
                       outline->spans == outline->frames ? "in" : "from", frame);
        }
    }
    fputs("</g>\n", plot->html);
}

void plot_timeline(FILE *html, const export_tallies *tallies, double last_frame) {
    enum { ROW = 22 };
    page_plot plot = {
        .html = html, .width = PLOT_WIDE, .last_frame = last_frame, .left = 240, .height = BOTTOM};
    for (size_t i = 0; i < tallies->count; i++) {
        plot.height += tallies->items[i].total > 0 ? ROW : 0;
    }
    if (plot.height == BOTTOM) {
        fputs("<p class=\"dim\">None.</p>\n", html);
        return;
    }
    open_svg(&plot, "Commands and events by frame");
    int base = 0;
    for (size_t i = 0; i < tallies->count; i++) {
        if (tallies->items[i].total > 0) {
            base += ROW;
            write_timeline_row(&plot, &tallies->items[i], base);
        }
    }
    plot_close(&plot);
}
