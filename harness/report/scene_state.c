/* Turns one frame's arrays into items, each of which is made once however many states show it. */
#include "no_memory.h"
#include "report/scene.h"

#include <string.h>

/* About as many faces as the page can still turn. */
enum { MOST_WEIGHT = 500000 };

static void add_name(scene *self, const char *text, size_t length) {
    varve_memory *memory = self->part->job->memory;
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)length, text);
    varve_id id = varve_id_of(name);
    if (page_index_find(&self->names.index, id) == SIZE_MAX) {
        const char *kept = varve_alloc_text(memory, name);
        if (kept != NULL && VARVE_PUSH(memory, &self->names.texts, kept)) {
            page_index_add(memory, &self->names.index, id, self->names.texts.count - 1);
        }
    }
}

/* A trace has no list of its entities, but each is in the scenario or has metrics. */
void scene_gather_names(scene *self) {
    for (size_t side = 0; side < self->part->count; side++) {
        const report_run *run = self->part->runs[side];
        keys_ids ids = {0};
        keys_gather_ids(self->part->job->memory, run->scenario, &ids);
        for (size_t i = 0; i < ids.count; i++) {
            add_name(self, ids.items[i], strlen(ids.items[i]));
        }
        varve_list_free(&ids);
        for (size_t i = 0; i < run->summary->metrics.count; i++) {
            const char *name = run->summary->metrics.items[i].name;
            add_name(self, name, strcspn(name, "."));
        }
    }
}

/* An array is drawn from itself and its tints. One of a later role, such as an indexed mesh, may
 * draw on any other of its owner and its part. */
static uint64_t key_of(const item_source *source, uint64_t key) {
    const varve_view *view = source->view;
    if (view == NULL) {
        return varve_mix(key, 0);
    }
    const varve_view *tints = scene_tints(source->state, view);
    key = varve_mix(varve_mix(key, view->source_key), varve_id_of(view->owner));
    for (size_t i = 0; i < source->state->view_count && view->array->role > VARVE_SHAPES; i++) {
        const varve_view *other = &source->state->views[i];
        if (strcmp(other->part, view->part) == 0 && strcmp(other->owner, view->owner) == 0) {
            key = varve_mix(key, other->source_key);
        }
    }
    return varve_mix(key, tints != NULL ? tints->source_key : 0);
}

/* True the first time that it is asked about an array for a reason. */
static bool is_news(scene *self, const varve_view *view, uint64_t reason) {
    uint64_t key =
        varve_mix(varve_mix(varve_id_of(view->owner), varve_id_of(view->array->name)), reason);
    bool news = page_index_find(&self->told, key) == SIZE_MAX;
    if (news) {
        page_index_add(self->part->job->memory, &self->told, key, 0);
    }
    return news;
}

static varve_status make_item(scene *self, item_job *job, varve_error *error) {
    const varve_view *view = job->own.view;
    varve_role role = view->array->role;
    VARVE_TRY(role == VARVE_VOXELS   ? item_pack_voxels(job, error)
              : role == VARVE_SHAPES ? item_pack_shapes(job, error)
                                     : item_pack_pieces(job, error));
    const varve_bounds box = job->made->box;
    varve_set_text(job->out, "owner", view->owner);
    varve_set_text(job->out, "array", view->array->name);
    varve_set_text(job->out, "subsystem", view->subsystem);
    varve_set_text(job->out, "part", view->part);
    varve_set_numbers(
        job->out, "box",
        (const double[]){box.low.x, box.low.y, box.low.z, box.high.x, box.high.y, box.high.z}, 6);
    self->read += job->made->read;
    if (job->made->step > 1 && is_news(self, view, 0)) {
        page_write(self->part->pack->html,
                   role == VARVE_VOXELS ? "<li>Detail of $.$ is left out: it is drawn with ~ cells "
                                          "a side merged into one.\n"
                                        : "<li>Rows of $.$ are left out: one in ~ is drawn.\n",
                   view->owner, view->array->name, (double)job->made->step);
    }
    return varve_memory_failed(job->scratch) ? no_memory(error) : VARVE_OK;
}

static bool is_scenery(const varve_view *view) {
    return view->part[0] != '\0' && strcmp(view->owner, view->subsystem) == 0;
}

/* Adds an item to a list, unless it is empty, and its weight to *weight. */
static varve_status show(scene *self, item_job *job, uint64_t key, scene_indices *list,
                         size_t *weight, varve_error *error) {
    varve_memory *memory = self->part->job->memory;
    size_t index = page_index_find(&self->known, key);
    if (index == SIZE_MAX) {
        index = self->items.count;
        if (!VARVE_PUSH(memory, &self->items,
                        (item){.box = SCENE_NO_BOX, .is_scenery = is_scenery(job->own.view)})) {
            return no_memory(error);
        }
        job->made = &self->items.items[index];
        job->out = varve_set_kind(self->data, "items[]", VARVE_OBJECT);
        job->scratch = varve_memory_child(memory);
        varve_status status = job->scratch ? make_item(self, job, error) : no_memory(error);
        varve_memory_destroy(job->scratch);
        VARVE_TRY(status);
        page_index_add(memory, &self->known, key, index);
    }
    *weight += self->items.items[index].weight;
    return self->items.items[index].weight == 0 || VARVE_PUSH(memory, list, index)
               ? VARVE_OK
               : no_memory(error);
}

static varve_status keep_side(scene *self, trace_state *const states[2], size_t side,
                              scene_state *kept, varve_error *error) {
    const runs_part *part = self->part;
    bool marks = states[!side] != NULL && kept->frame >= part->parting;
    size_t weight = 0;
    /* Scenery comes last, so that it is what a crowded state loses. */
    for (size_t i = 0; i < 2 * states[side]->view_count; i++) {
        const varve_view *view = &states[side]->views[i % states[side]->view_count];
        if (is_scenery(view) != (i >= states[side]->view_count) || varve_view_elements(view) == 0 ||
            !export_draws(&part->job->filter, view)) {
            continue;
        }
        if (weight > MOST_WEIGHT) {
            if (is_news(self, view, 1)) {
                page_write(part->pack->html,
                           "<li>$.$ is left out of crowded states, wholly or in part: "
                           "<code>--only</code> and <code>--hide</code> choose what is kept.\n",
                           view->owner, view->array->name);
            }
            continue;
        }
        item_job job = {.pack = part->pack, .names = &self->names, .own = {states[side], view}};
        uint64_t key = key_of(&job.own, side);
        /* Voxels that a mesh stands in for are still the cells that differ. */
        if (export_shows(&part->job->filter, states[side], view)) {
            VARVE_TRY(show(self, &job, key, &kept->shown[side], &weight, error));
        }
        item_source other = {
            states[!side],
            marks ? scene_find(states[!side], view->owner, view->array->name, view->part) : NULL};
        /* Terrain records only the chunks that were edited, so one that is missing is not empty. */
        bool unknown = other.view == NULL && is_scenery(view) && view->array->role == VARVE_VOXELS;
        if (marks && !unknown) {
            job.other = &other;
            VARVE_TRY(
                show(self, &job, key_of(&other, key), &kept->marks[side], &(size_t){0}, error));
        }
    }
    return VARVE_OK;
}

static bool has_state(const trace_summary *summary, int32_t frame) {
    for (size_t i = 0; i < summary->states.count; i++) {
        if (summary->states.items[i] == frame) {
            return true;
        }
    }
    return false;
}

varve_status scene_keep_state(scene *self, int32_t frame, varve_error *error) {
    const runs_part *part = self->part;
    trace_state *states[2] = {NULL, NULL};
    scene_state kept = {.frame = frame};
    varve_status status = VARVE_OK;
    for (size_t side = 0; side < part->count && status == VARVE_OK; side++) {
        kept.has[side] = has_state(part->runs[side]->summary, frame);
        status = kept.has[side]
                     ? trace_state_open(part->runs[side]->trace, frame, &states[side], error)
                     : VARVE_OK;
    }
    for (size_t side = 0; side < 2 && status == VARVE_OK; side++) {
        status = states[side] != NULL ? keep_side(self, states, side, &kept, error) : VARVE_OK;
    }
    trace_state_close(states[0]);
    trace_state_close(states[1]);
    VARVE_TRY(status);
    return VARVE_PUSH(part->job->memory, &self->states, kept) ? VARVE_OK : no_memory(error);
}
