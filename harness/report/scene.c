/* Chooses the states that a page keeps, packs them, and draws one for readers with no scripts. */
#include "report/scene.h"

#include "no_memory.h"
#include "output/console.h"

#include <stdlib.h>

/* No further state is begun past any of these: bytes in the page and in the browser, items, and
 * numbers read from the trace. */
enum { MOST_WRITTEN = 3000000, MOST_INFLATED = 48 << 20, MOST_ITEMS = 20000, MOST_READ = 1 << 28 };

typedef struct candidate {
    int32_t frame;
    runs_rank rank;
    int32_t gap; /* to the nearest that is kept, so 0 once it is kept itself */
} candidate;

typedef VARVE_LIST(candidate) candidates;

/* The frames that either run recorded. Those that only the second did come after the first's. */
static void list_candidates(const runs_part *part, candidates *list) {
    const trace_summary *a = part->runs[0]->summary;
    for (size_t i = 0; i < a->states.count; i++) {
        (void)VARVE_PUSH(part->job->memory, list,
                         (candidate){a->states.items[i], (runs_rank)part->ranks[i], INT32_MAX});
    }
    const trace_summary *b = part->runs[part->count - 1]->summary;
    for (size_t i = 0, j = 0; j < b->states.count; j++) {
        int32_t frame = b->states.items[j];
        while (i < a->states.count && a->states.items[i] < frame) {
            i++;
        }
        if (i == a->states.count || a->states.items[i] != frame) {
            runs_rank rank =
                frame == part->parting || j + 1 == b->states.count ? RANK_END : RANK_QUIET;
            (void)VARVE_PUSH(part->job->memory, list, (candidate){frame, rank, INT32_MAX});
        }
    }
}

/* The best rank first, and within a rank the farthest from those kept (farthest-point sampling). */
static int32_t take_candidate(candidates *list) {
    const candidate *best = NULL;
    for (size_t i = 0; i < list->count; i++) {
        const candidate *it = &list->items[i];
        if (it->gap > 0 && (best == NULL || it->rank < best->rank ||
                            (it->rank == best->rank && it->gap >= best->gap))) {
            best = it;
        }
    }
    int32_t frame = best != NULL ? best->frame : -1;
    for (size_t i = 0; i < list->count; i++) {
        int32_t gap = abs(list->items[i].frame - frame);
        list->items[i].gap = gap < list->items[i].gap ? gap : list->items[i].gap;
    }
    return frame;
}

static int compare_states(const void *a, const void *b) {
    return ((const scene_state *)a)->frame - ((const scene_state *)b)->frame;
}

static varve_status keep_states(scene *self, varve_error *error) {
    const runs_part *part = self->part;
    page_pack *pack = part->pack;
    candidates list = {0};
    list_candidates(part, &list);
    page_pack_flush(pack);
    size_t written = pack->written, size = pack->size;
    size_t most = list.count < part->job->most_states ? list.count : part->job->most_states;
    bool room = true;
    for (int32_t frame = 0;
         self->states.count < most && room && (frame = take_candidate(&list)) >= 0;) {
        console_progress("packing", self->states.count, most);
        VARVE_TRY(scene_keep_state(self, frame, error));
        page_pack_flush(pack);
        room = self->states.count < 2 || (pack->written - written < MOST_WRITTEN * part->count &&
                                          pack->size - size < MOST_INFLATED &&
                                          self->items.count < MOST_ITEMS && self->read < MOST_READ);
    }
    console_progress("packing", most, most);
    if (self->states.count > 1) {
        qsort(self->states.items, self->states.count, sizeof(scene_state), compare_states);
    }
    if (self->states.count < list.count) {
        page_write(pack->html,
                   "<li>~ of the ~ recorded states are left out, $. Those near failures, commands "
                   "and events were kept first.\n",
                   (double)(list.count - self->states.count), (double)list.count,
                   self->states.count < most ? "to keep the page small"
                                             : "past what --pictures allows");
    }
    varve_list_free(&list);
    return VARVE_OK;
}

/* ---- For the script -------------------------------------------------------------------------- */

static void set_box(varve_value *parent, const char *key, varve_bounds box) {
    varve_set_numbers(
        parent, key,
        (const double[]){box.low.x, box.low.y, box.low.z, box.high.x, box.high.y, box.high.z}, 6);
}

static void set_indices(varve_value *parent, const char *key, const scene_indices *list) {
    varve_value *numbers = varve_set_kind(parent, key, VARVE_SEQUENCE);
    for (size_t i = 0; i < list->count; i++) {
        varve_set_number(numbers, "[]", (double)list->items[i]);
    }
}

static void describe(const scene *self) {
    const export_lens *lens = &self->framing.lens;
    const trace_diff *diff = &self->part->diff;
    varve_set_numbers(self->data, "angles",
                      (const double[]){lens->azimuth, lens->elevation, lens->zoom}, 3);
    set_box(self->data, "whole", self->framing.subject.box);
    if (lens->cut < INFINITY) {
        varve_set_number(self->data, "cut", lens->cut);
    }
    if (lens->has_eye) {
        varve_set_vector(self->data, "eye", lens->eye.x, lens->eye.y, lens->eye.z);
    }
    if (lens->has_target) {
        varve_set_vector(self->data, "target", lens->target.x, lens->target.y, lens->target.z);
    }
    if (diff->cell.found && diff->cell.grid) {
        varve_set_vector(self->data, "firstCell", diff->cell.position.x, diff->cell.position.y,
                         diff->cell.position.z);
    }
    for (size_t side = 0; side < self->part->count; side++) {
        varve_value *run = varve_set_kind(self->data, "runs[]", VARVE_SEQUENCE);
        for (size_t i = 0; i < self->states.count; i++) {
            const scene_state *state = &self->states.items[i];
            if (state->has[side]) {
                varve_value *out = varve_set_kind(run, "[]", VARVE_OBJECT);
                varve_set_number(out, "frame", state->frame);
                set_indices(out, "shown", &state->shown[side]);
                set_indices(out, "marks", &state->marks[side]);
                set_box(out, "focus", state->focus);
            }
        }
    }
    page_pack_json(self->part->pack, self->part->data, "scene", self->data);
}

/* ---- For readers with no scripts ------------------------------------------------------------- */

static varve_status write_picture(const scene *self, size_t side, const scene_state *kept,
                                  varve_error *error) {
    const runs_part *part = self->part;
    export_framing framing = self->framing;
    framing.subject.box = kept->focus;
    framing.subject.travels = false;
    export_image image;
    trace_state *state = NULL;
    VARVE_TRY(trace_state_open(part->runs[side]->trace, kept->frame, &state, error));
    varve_status status = export_picture(part->job->memory, state, &framing, &image, error);
    if (status == VARVE_OK && side == 0) {
        status = export_warn_if_buried(part->job->memory, state, &framing, error);
    }
    trace_state_close(state);
    VARVE_TRY(status);
    uint8_t *bytes = NULL;
    size_t size = 0;
    VARVE_TRY(export_encode_png(part->job->memory, &image, &bytes, &size, error));
    page_write(part->pack->html, "<figure><img alt=\"frame ~\" src=\"data:image/png;base64,",
               (double)kept->frame);
    page_write_base64(part->pack->html, bytes, size);
    page_write(part->pack->html, "\"><figcaption>$ at frame ~</figcaption></figure>\n",
               part->runs[side]->summary->path, (double)kept->frame);
    varve_free(bytes);
    varve_free(image.pixels);
    return VARVE_OK;
}

/* A run's last state up to a frame or, failing that, its first. NULL if it has none. */
static const scene_state *state_at(const scene *self, size_t side, int32_t frame) {
    const scene_state *found = NULL;
    for (size_t i = 0; i < self->states.count; i++) {
        const scene_state *state = &self->states.items[i];
        found = state->has[side] && (found == NULL || state->frame <= frame) ? state : found;
    }
    return found;
}

static varve_status pack_scene(scene *self, int32_t *start, varve_error *error) {
    const runs_part *part = self->part;
    const report_job *job = part->job;
    if (job->most_states > 0 && part->runs[0]->summary->states.count > 0) {
        VARVE_TRY(export_frame_action(job->memory, part->runs[0]->trace, &job->filter, &job->lens,
                                      &self->framing, error));
    }
    /* The side that shows the most change may be from under the ground, where one is lost. */
    if (self->framing.lens.elevation < 0 && !job->lens.has_angles) {
        self->framing.lens.elevation = -self->framing.lens.elevation;
    }
    if (self->framing.subject.found) {
        varve_set_kind(self->data, "items", VARVE_SEQUENCE);
        scene_gather_names(self);
        VARVE_TRY(keep_states(self, error));
        scene_find_action(self);
        describe(self);
    }
    if (*start == DIFF_NEVER) {
        *start = scene_busiest_frame(self, part->runs[0]->summary->frames);
    }
    for (size_t i = self->states.count; i-- > 0;) {
        const scene_state *state = &self->states.items[i];
        *start = state->marks[0].count + state->marks[1].count > 0 ? state->frame : *start;
    }
    fputs("</ul>\n<div class=\"still pictures\">\n", part->pack->html);
    for (size_t side = 0; side < part->count; side++) {
        if (state_at(self, side, *start) != NULL) {
            VARVE_TRY(write_picture(self, side, state_at(self, side, *start), error));
        }
    }
    fputs("</div>\n<p class=\"still dim\">With scripts allowed, this page has the world in 3D, "
          "plots, commands and events.</p>\n",
          part->pack->html);
    return VARVE_OK;
}

varve_status scene_pack(runs_part *part, int32_t *start, varve_error *error) {
    scene self = {.part = part, .data = varve_value_create(NULL)};
    varve_status status = self.data != NULL ? pack_scene(&self, start, error) : no_memory(error);
    varve_value_destroy(self.data);
    return status;
}
