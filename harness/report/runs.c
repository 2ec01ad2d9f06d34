/* The markup of a part that shows runs, and the order in which its data is gathered. */
#include "report/runs.h"

#include "no_memory.h"
#include "text/text.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_SCENARIO_BYTES = 200000, MOST_FAILURES = 500 };

void runs_rank_frame(runs_part *part, double frame, runs_rank rank) {
    const trace_summary *summary = part->runs[0]->summary;
    size_t low = 0, high = summary->states.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (summary->states.items[middle] < frame) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    bool exact = low < summary->states.count && summary->states.items[low] == frame;
    for (size_t i = low > 0 && !exact ? low - 1 : low; i <= low && i < summary->states.count; i++) {
        part->ranks[i] = rank < part->ranks[i] ? (uint8_t)rank : part->ranks[i];
    }
}

static void write_heading(FILE *html, const runs_part *part) {
    page_write(html, "<section class=\"part\" id=\"part-~\">\n<h2>$</h2>\n<p>$</p>\n",
               (double)part->id, part->runs[0]->summary->name,
               text_at(part->runs[0]->scenario, "description"));
    for (size_t side = 0; side < part->count; side++) {
        const trace_summary *summary = part->runs[side]->summary;
        char seed[24];
        snprintf(seed, sizeof(seed), "%" PRIu64, summary->seed);
        page_write(html,
                   part->count == 2 ? "<p class=\"dim\"><b class=\"side-~\">$</b> "
                                    : "<p class=\"dim\">",
                   (double)side, side ? "B" : "A");
        page_write(html, "$ &middot; seed $ &middot; ~ frames at ^ Hz", summary->path, seed,
                   varve_max(summary->frames, 0), summary->tick_rate);
        for (size_t i = 0; i < summary->subsystems.count; i++) {
            page_write(html, i == 0 ? " &middot; $" : ", $", summary->subsystems.items[i].name);
        }
        fputs("</p>\n", html);
    }
}

/* Lowers *start to the first failure, whose subject is then the first to be plotted. */
static void pack_failures(runs_part *part, const report_run *run, int32_t *start) {
    varve_value *list = varve_value_find(part->data, "failures");
    for (size_t i = 0; i < run->summary->verdicts.rows; i++) {
        const trace_cell *row = verdicts_failure(run, i);
        if (row == NULL || varve_value_count(list) == MOST_FAILURES) {
            continue;
        }
        double frame =
            varve_clamp(row[TRACE_VERDICT_FRAME].number, 0, varve_max(run->summary->frames, 0));
        varve_value *failure = varve_set_kind(list, "[]", VARVE_OBJECT);
        varve_set_number(failure, "frame", frame);
        varve_set_text(failure, "subject", row[TRACE_VERDICT_SUBJECT].text);
        varve_set_text(failure, "test", row[TRACE_VERDICT_TEST].text);
        varve_set_number(failure, "min", row[TRACE_VERDICT_MIN].number);
        varve_set_number(failure, "max", row[TRACE_VERDICT_MAX].number);
        runs_rank_frame(part, frame, RANK_FAILURE);
        if (frame < *start) {
            *start = (int32_t)frame;
            varve_set_text(part->data, "plot", row[TRACE_VERDICT_SUBJECT].text);
        }
    }
}

static varve_status pack_part(runs_part *part, varve_error *error) {
    const trace_summary *summary = part->runs[0]->summary;
    int32_t last = 0, start = DIFF_NEVER;
    memset(part->ranks, RANK_QUIET, summary->states.count);
    varve_set_text(part->data, "kind", "runs");
    varve_set_number(part->data, "id", (double)part->id);
    varve_set_number(part->data, "rate", summary->tick_rate);
    varve_set_kind(part->data, "failures", VARVE_SEQUENCE);
    varve_set_kind(part->data, "tables", VARVE_SEQUENCE);
    for (size_t side = 0; side < part->count; side++) {
        const report_run *run = part->runs[side];
        last = run->summary->frames > last ? run->summary->frames : last;
        varve_set_text(part->data, "labels[]", run->summary->path);
        varve_set_number(part->data, "ends[]", run->summary->frames);
        pack_failures(part, run, &start);
        VARVE_TRY(log_pack(part, side, error));
    }
    runs_rank_frame(part, 0, RANK_END);
    runs_rank_frame(part, last, RANK_END);
    if (part->parting != DIFF_NEVER) {
        runs_rank_frame(part, part->parting, RANK_FAILURE);
        varve_set_number(part->data, "parting", part->parting);
        start = part->parting;
    }

    VARVE_TRY(metrics_pack(part, error));
    VARVE_TRY(scene_pack(part, &start, error));
    varve_set_number(part->data, "last", last);
    varve_set_number(part->data, "start", start);
    return VARVE_OK;
}

varve_status runs_write(runs_part *part, varve_error *error) {
    FILE *html = part->pack->html;
    part->ranks = varve_alloc(part->job->memory, part->runs[0]->summary->states.count, 1);
    part->data = varve_value_create(NULL);
    write_heading(html, part);
    fputs("<ul class=\"omitted\" aria-label=\"Left out of this page\">\n", html);
    varve_status status = part->ranks && part->data ? pack_part(part, error) : no_memory(error);
    if (status != VARVE_OK) {
        varve_value_destroy(part->data);
        return status;
    }
    metrics_write_table(part);
    VARVE_TRY(page_write_part(html, part->job->memory, part->data, error));
    for (size_t side = 0; side < part->count; side++) {
        const trace_summary *summary = part->runs[side]->summary;
        page_write(html, "<details><summary>The scenario of $</summary><pre>$</pre></details>\n",
                   summary->path,
                   strlen(summary->scenario) <= MOST_SCENARIO_BYTES
                       ? summary->scenario
                       : "It is too long for this page: varve inspect --scenario prints it.");
    }
    fputs("</section>\n", html);
    return VARVE_OK;
}
