/* The headline on two runs: where their worlds first differ, as `varve diff` finds it. */
#include "report/runs.h"
#include "text/text.h"

#include <string.h>

varve_status parting_find(runs_part *part, varve_error *error) {
    trace_reader *const traces[2] = {part->runs[0]->trace, part->runs[1]->trace};
    const trace_diff *diff = &part->diff;
    VARVE_TRY(diff_traces(part->job->memory, traces, part->job->options, &part->diff, error));
    /* A changed parameter is in the hash from frame 0, long before it has any effect. */
    const int32_t frames[] = {diff->cell.found ? diff->cell_frame : DIFF_NEVER, diff->event.frame,
                              diff->metric.frame};
    part->parting = DIFF_NEVER;
    for (size_t i = 0; i < VARVE_COUNT(frames); i++) {
        part->parting = frames[i] < part->parting ? frames[i] : part->parting;
    }
    return VARVE_OK;
}

static void write_heading(FILE *html, const runs_part *part) {
    const trace_diff *diff = &part->diff;
    if (part->parting != DIFF_NEVER) {
        fputs("<h2 class=\"warn\">The worlds first differ at ", html);
        page_write_link(html, part->id, part->parting, NULL,
                        diff->cell.found ? diff->cell.owner : NULL);
    } else if (diff->length_only) {
        page_write(html, "<h2 class=\"warn\">The runs agree in the ~ frames that both have",
                   varve_max(diff->frame - 1, 0));
    } else if (diff->frame != DIFF_NEVER) {
        fputs("<h2 class=\"warn\">No recorded array differs, but the hashes do from ", html);
        page_write_link(html, part->id, diff->frame, NULL, NULL);
    } else {
        fputs("<h2 class=\"good\">The runs agree in every frame", html);
    }
    page_write(html,
               "</h2>\n<p><b class=\"side-0\">A</b> $ &emsp;<b class=\"side-1\">B</b> $</p>\n",
               part->runs[0]->summary->path, part->runs[1]->summary->path);
}

static void write_cell(FILE *html, const trace_diff *diff) {
    const cell_difference *cell = &diff->cell;
    char name[CELL_NAME_SIZE];
    page_write(
        html,
        "<li><code>$</code> is $ in A and $ in B, in frame ~. ~ of its array's ~ cells differ.\n",
        cells_name(cell, name), cell->a.present ? cell->a.text : "missing",
        cell->b.present ? cell->b.text : "missing", (double)diff->cell_frame, (double)cell->count,
        (double)cell->total);
}

static void write_entry(FILE *html, const char *kind, const diff_entry *entry) {
    if (entry->frame == DIFF_NEVER) {
        return;
    }
    page_write(html, "<li>The $ <code>$</code> $ is ", kind, entry->name, entry->column);
    for (size_t side = 0; side < 2; side++) {
        const trace_cell *value = &entry->values[side];
        char digits[TEXT_NUMBER_SIZE];
        page_write(html, side == 0 ? "$ in A and " : "$ in B",
                   !entry->present[side] ? "missing"
                   : value->text         ? value->text
                                         : text_from_number(value->number, digits));
    }
    page_write(html, ", in frame ~.\n", (double)entry->frame);
}

varve_status parting_write(const runs_part *part, varve_error *error) {
    FILE *html = part->pack->html;
    const trace_diff *diff = &part->diff;
    write_heading(html, part);
    fputs("<ul>\n", html);
    if (diff->cell.found) {
        write_cell(html, diff);
    }
    write_entry(html, "event", &diff->event);
    write_entry(html, "metric", &diff->metric);
    if (part->parting != DIFF_NEVER) {
        const trace_cell *row = NULL;
        VARVE_TRY(
            diff_last_command(part->job->memory, part->runs[1]->trace, part->parting, &row, error));
        if (row != NULL) {
            page_write(html, "<li>B's last command was <code>$</code> $, in ",
                       row[TRACE_COMMAND_NAME].text, row[TRACE_COMMAND_ID].text);
            page_write_link(html, part->id, row[TRACE_COMMAND_FRAME].number, NULL, NULL);
            fputs(".\n", html);
        }
    }
    for (size_t i = 0; i < diff->subsystems.count; i++) {
        page_write(html, "<li class=\"dim\">The hash of $ differs from frame ~$.\n",
                   diff->subsystems.items[i], (double)diff->frame,
                   diff->frame < part->parting ? ": it covers parameters and hidden state too"
                                               : "");
    }
    for (size_t i = 0; i < diff->notes.count; i++) {
        if (strstr(diff->notes.items[i], "was simulated again") == NULL) {
            page_write(html, "<li class=\"dim\">$.\n", diff->notes.items[i]);
        }
    }
    fputs("</ul>\n", html);
    return keys_write_differences(part, error);
}
