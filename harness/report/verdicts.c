/* How a run was judged: what failed, in which frame, and by how much. */
#include "report/runs.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 500 };

static const trace_cell *row_at(const report_run *run, size_t index) {
    return run->verdicts + index * run->summary->verdicts.column_count;
}

static bool is(const trace_cell *row, const char *verdict) {
    return strcmp(row[TRACE_VERDICT_VERDICT].text, verdict) == 0;
}

/* The earliest failure comes first, since it is the likeliest cause of the others. */
static int by_frame_then_line(const void *left, const void *right) {
    const trace_cell *a = left, *b = right;
    size_t column = a[TRACE_VERDICT_FRAME].number != b[TRACE_VERDICT_FRAME].number
                        ? TRACE_VERDICT_FRAME
                        : TRACE_VERDICT_LINE;
    int order = (a[column].number > b[column].number) - (a[column].number < b[column].number);
    return order != 0 ? order : strcmp(a[TRACE_VERDICT_TEST].text, b[TRACE_VERDICT_TEST].text);
}

varve_status verdicts_read(varve_memory *memory, report_run *run, varve_error *error) {
    const trace_table *table = &run->summary->verdicts;
    trace_cell *cells = NULL;
    if (table->rows > 0) {
        VARVE_TRY(trace_reader_rows(run->trace, table, 0, table->rows, memory, &cells, error));
        qsort(cells, table->rows, table->column_count * sizeof *cells, by_frame_then_line);
    }
    run->verdicts = cells;
    for (size_t i = 0; i < table->rows; i++) {
        run->failed += is(row_at(run, i), "failed");
        run->passed += is(row_at(run, i), "passed");
    }
    return VARVE_OK;
}

const trace_cell *verdicts_failure(const report_run *run, size_t index) {
    return is(row_at(run, index), "failed") ? row_at(run, index) : NULL;
}

static size_t unrecorded(const report_run *run) {
    return run->summary->verdicts.column_count == 0
               ? varve_value_count(varve_value_find(run->scenario, "expect"))
               : 0;
}

bool verdicts_unknown(const report_run *run) {
    bool pending = false;
    for (size_t i = 0; i < run->summary->verdicts.rows; i++) {
        pending = pending || is(row_at(run, i), "pending");
    }
    return pending || !run->summary->complete || unrecorded(run) > 0;
}

static void write_row(FILE *html, const report_run *run, const trace_cell *row) {
    const char *subject = row[TRACE_VERDICT_SUBJECT].text;
    double frame = row[TRACE_VERDICT_FRAME].number, found = row[TRACE_VERDICT_FOUND].number;
    double under = row[TRACE_VERDICT_MIN].number - found,
           over = found - row[TRACE_VERDICT_MAX].number;
    page_write(html, "<tr><td class=\"$\">$<td class=\"wide lines\">$",
               is(row, "failed")   ? "bad"
               : is(row, "passed") ? "good"
                                   : "dim",
               row[TRACE_VERDICT_VERDICT].text, row[TRACE_VERDICT_TEST].text);
    page_write(html,
               row[TRACE_VERDICT_LINE].number > 0 ? " <small>line&nbsp;~</small><td>" : "<td>",
               row[TRACE_VERDICT_LINE].number);
    if (frame >= 0) {
        char owner[128];
        snprintf(owner, sizeof owner, "%.*s", (int)strcspn(subject, "."), subject);
        page_write_link(html, run->part, frame, *subject ? subject : NULL, *subject ? owner : NULL);
    }
    if (*subject) {
        page_write_cell(html, "Found", found, "");
    } else {
        fputs("<td>", html);
    }
    page_write(html,
               under > 0  ? "<td class=\"n bad\">^ too low\n"
               : over > 0 ? "<td class=\"n bad\">^ too high\n"
                          : "<td>\n",
               under > 0 ? under : over);
}

static void write_table(FILE *html, const report_run *run, bool failures) {
    fputs("<table class=\"cards\"><thead><tr><th>Verdict<th>Check<th>Where<th class=\"n\">Found<th "
          "class=\"n\">Missed by<tbody>\n",
          html);
    size_t rows = 0;
    for (size_t i = 0; i < run->summary->verdicts.rows; i++) {
        if (is(row_at(run, i), "failed") == failures && rows++ < MOST_ROWS) {
            write_row(html, run, row_at(run, i));
        }
    }
    page_write(html,
               rows > MOST_ROWS ? "</table>\n<p>~ more are in the trace's /verdicts.</p>\n"
                                : "</table>\n",
               (double)rows - MOST_ROWS);
}

static void write_heading(FILE *html, const report_run *run) {
    size_t others = 0; /* failures that are not of expectations */
    for (size_t i = 0; i < run->summary->verdicts.rows; i++) {
        others += row_at(run, i)[TRACE_VERDICT_SUBJECT].text[0] == '\0';
    }
    double judged = (double)(run->failed + run->passed) - (double)others;
    page_write(html, "<h2 class=\"$\">",
               run->failed             ? "bad"
               : verdicts_unknown(run) ? "warn"
               : run->passed           ? "good"
                                       : "dim");
    if (run->failed > others) {
        page_write(html, "~ of ~ expectations failed", (double)(run->failed - others), judged);
    } else if (run->failed > 0) {
        fputs("The run failed", html);
    } else if (run->passed > 0) {
        page_write(html, "~ of ~ expectations held", judged, judged);
    } else {
        fputs(unrecorded(run) > 0 ? "No verdicts were recorded" : "No expectation was judged",
              html);
    }
    page_write(html, " <small><a href=\"#part-~\">$</a></small></h2>\n", (double)run->part,
               run->summary->path);
}

void verdicts_write(FILE *html, const report_run *run) {
    size_t rest = run->summary->verdicts.rows - run->failed;
    write_heading(html, run);
    if (!run->summary->complete) {
        fputs("<p class=\"warn\">This trace is partial: its run did not end cleanly.</p>\n", html);
    } else if (unrecorded(run) > 0) {
        page_write(html,
                   "<p>The scenario has ~ expectations, but an earlier release wrote this trace. "
                   "Run it again to see them judged.</p>\n",
                   (double)unrecorded(run));
    }
    if (run->failed > 0) {
        write_table(html, run, true);
    }
    if (rest > 0) {
        page_write(html,
                   rest > run->passed
                       ? "<details><summary>~ that held, and ~ not judged</summary>\n"
                       : "<details><summary>The ~ that held</summary>\n",
                   (double)run->passed, (double)(rest - run->passed));
        write_table(html, run, false);
        fputs("</details>\n", html);
    }
}
