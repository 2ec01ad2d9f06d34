/* The table of the levels that shifted, and the lines for the script to plot. */
#include "report/history.h"

#include "report/bench.h"

enum { NAME_SIZE = 512, MOST_SHIFTS = 300 };

static const history_run *run_at(const history *past, const history_line *line, size_t index) {
    return &past->runs.items[line->runs.items[index]];
}

static const char *name_of(const history_line *line, char name[NAME_SIZE]) {
    snprintf(name, NAME_SIZE, "%s/%s%s", line->scenario, line->counter ? "work:" : "", line->name);
    return name;
}

size_t report_history_shifts(const history *past) {
    size_t count = 0;
    for (size_t i = 0; i < past->lines.count; i++) {
        count += past->lines.items[i].shifts.count;
    }
    return count;
}

/* The whole line in small, with a stroke at the shift. It needs no script. */
static void write_sketch(FILE *html, const history_line *line, size_t at) {
    double least = INFINITY, most = -INFINITY, last = (double)line->values.count - 1;
    for (size_t i = 0; i < line->values.count; i++) {
        least = fmin(least, line->values.items[i]);
        most = fmax(most, line->values.items[i]);
    }
    page_write(html,
               "<td><svg class=\"trend\" viewBox=\"0 0 120 24\" aria-hidden=\"true\"><path "
               "class=\"failure\" d=\"M~ 0V24\"/><path d=\"",
               120 * (double)at / last);
    for (size_t i = 0; i < line->values.count && most > least; i++) {
        page_write(html, i == 0 ? "M~ ~" : "L~ ~", 120 * (double)i / last,
                   22 - 20 * (line->values.items[i] - least) / (most - least));
    }
    fputs("\"/></svg>\n", html);
}

static void write_shift(FILE *html, const history *past, const history_line *line,
                        statistics_shift shift, size_t part) {
    const history_run *run = run_at(past, line, shift.at);
    const char *unit = line->counter ? "" : " ms";
    char name[NAME_SIZE], title[HISTORY_TITLE_SIZE], doubt[HISTORY_DOUBT_SIZE];
    bool worse = shift.after > shift.before;
    fputs("<tr><td class=\"wide\">", html);
    page_open_link(html, part, (double)run->place, name_of(line, name), NULL);
    page_write(html, "$</a> <small>$</small><td class=\"wide\">$ <small>machine&nbsp;~</small>",
               history_title(run, title), history_doubt(past, line, shift, doubt), name,
               (double)line->machine + 1);
    page_write_cell(html, "Before", line->counter ? shift.before : row_round_ms(shift.before),
                    unit);
    page_write_cell(html, "After", line->counter ? shift.after : row_round_ms(shift.after), unit);
    page_write(html, "<td class=\"n $\">", worse ? "bad" : "good");
    page_write_change(html, shift.after / shift.before);
    write_sketch(html, line, shift.at);
}

void report_history_write_shifts(FILE *html, const history *past, size_t part) {
    size_t count = report_history_shifts(past), rows = 0;
    page_write(html,
               count == 0   ? "<h2 class=\"good\">No level shifted"
               : count == 1 ? "<h2 class=\"warn\">1 level shifted"
                            : "<h2 class=\"warn\">~ levels shifted",
               (double)count);
    page_write(
        html, " <small>by more than the noise, in <a href=\"#part-~\">~ results</a></small></h2>\n",
        (double)part, (double)past->runs.count);
    if (count == 0) {
        return;
    }
    fputs("<table class=\"cards shifts\"><thead><tr><th>At<th>What<th class=\"n\">Before<th "
          "class=\"n\">After<th class=\"n\">Change<th>Trend<tbody>\n",
          html);
    /* The latest first: that is the one that someone has come to look for. */
    for (size_t place = past->place_count; place-- > 0 && rows < MOST_SHIFTS;) {
        for (size_t i = 0; i < past->lines.count; i++) {
            const history_line *line = &past->lines.items[i];
            for (size_t k = 0; k < line->shifts.count; k++) {
                if (run_at(past, line, line->shifts.items[k].at)->place == place &&
                    rows++ < MOST_SHIFTS) {
                    write_shift(html, past, line, line->shifts.items[k], part);
                }
            }
        }
    }
    page_write(html,
               count > MOST_SHIFTS
                   ? "</table>\n<p>~ earlier ones are marked only in the plots.</p>\n"
                   : "</table>\n",
               (double)count - MOST_SHIFTS);
}

/* A commit that a machine ran more than once has the least of its values. */
static void pack_line(page_pack *pack, const history *past, const history_line *line,
                      varve_value *out) {
    VARVE_LIST(page_sample) samples = {0};
    for (size_t i = 0; i < line->values.count; i++) {
        page_sample sample = {(double)run_at(past, line, i)->place, line->values.items[i]};
        if (samples.count > 0 && samples.items[samples.count - 1].frame == sample.frame) {
            sample.value = fmin(sample.value, samples.items[--samples.count].value);
        }
        (void)VARVE_PUSH(pack->memory, &samples, sample);
    }
    varve_value *series = varve_set_kind(out, "series", VARVE_OBJECT);
    page_pack_samples(pack, series, samples.items, samples.count);
    varve_set_flag(series, "exact", false);
    varve_set_number(series, "last", (double)past->place_count - 1);
    varve_list_free(&samples);
    varve_set_number(out, "machine", (double)line->machine);
    varve_value *shifts = varve_set_kind(out, "shifts", VARVE_SEQUENCE);
    for (size_t k = 0; k < line->shifts.count; k++) {
        varve_set_number(shifts, "[]", (double)run_at(past, line, line->shifts.items[k].at)->place);
    }
}

varve_status report_history_write(page_pack *pack, const history *past, size_t part,
                                  varve_error *error) {
    page_write(pack->html,
               "<section class=\"part\" id=\"part-~\">\n<h2>History <small>each timer's mean and "
               "each counter's total</small></h2>\n",
               (double)part);
    for (size_t i = 0; i < past->machines.count; i++) {
        page_write(pack->html, "<p class=\"dim\"><b>machine ~</b> $</p>\n", (double)i + 1,
                   past->machines.items[i]);
    }
    varve_value *data = varve_value_create(NULL);
    varve_set_text(data, "kind", "history");
    varve_set_number(data, "id", (double)part);
    varve_value *titles = varve_set_kind(data, "titles", VARVE_SEQUENCE);
    for (size_t i = 0; i < past->runs.count; i++) {
        char title[HISTORY_TITLE_SIZE];
        if (past->runs.items[i].place == varve_value_count(titles)) {
            varve_set_text(titles, "[]", history_title(&past->runs.items[i], title));
        }
    }
    varve_value *tree = varve_value_create(NULL);
    varve_value *lines = varve_set_kind(tree, "lines", VARVE_SEQUENCE);
    for (size_t i = 0; i < past->lines.count; i++) {
        const history_line *line = &past->lines.items[i];
        char name[NAME_SIZE];
        varve_value *out = varve_set_kind(lines, "[]", VARVE_OBJECT);
        varve_set_text(out, "name", name_of(line, name));
        varve_set_text(out, "unit", line->counter ? "" : "ms");
        pack_line(pack, past, line, out);
    }
    page_pack_json(pack, data, "lines", lines);
    varve_value_destroy(tree);
    VARVE_TRY(page_write_part(pack->html, pack->memory, data, error));
    fputs("</section>\n", pack->html);
    return VARVE_OK;
}
