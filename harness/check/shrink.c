/* Delta debugging on a scenario's document. A cut is tried on a child's copy, and made for good
 * only if the child fails alike. One that leaves the scenario invalid simply fails otherwise, so
 * nothing here needs to know what refers to what. */
#include "check/shrink.h"

#include "no_memory.h"

#include <string.h>

/* Removes `count` siblings from `first` on or, if that is NULL, ends the run at `frames`. */
typedef struct cut {
    varve_value *first;
    size_t count;
    int32_t frames; /* -1 for no cut at all */
} cut;

/* A cut that another process can follow: `place` counts the document's values in preorder. */
typedef struct placed_cut {
    size_t place, count;
    int32_t frames;
} placed_cut;

/* A child's notes: all the cuts that have been made, and then the one to try. */
typedef struct attempt {
    bool verify, without_script;
    size_t cut_count;
    placed_cut cuts[];
} attempt;

typedef struct shrinker {
    shrink_plan plan;
    varve_scenario *scenario;
    varve_value *document;

    int32_t frames;
    shrink_result *result;
    /* Almost any expectation can be made to fail by emptying the world. So where the script is
     * what makes it fail, that has to stay so. */
    bool script_to_blame;
    varve_memory *memory;
    VARVE_LIST(placed_cut) made;
    varve_status status;
    varve_error *error;
    finding seen; /* in the last run */
} shrinker;

static const cut NO_CUT = {.frames = -1};

/* ---- Cuts ----------------------------------------------------------------------------------- */

static void make_cut(shrinker *self, cut c) {
    for (size_t i = 0; i < c.count; i++, c.first = varve_value_next(c.first)) {
        varve_value_remove(c.first);
    }
    if (c.count == 0 && c.frames >= 0) {
        varve_value_remove(varve_value_find(self->document, "duration"));
        varve_set_number(self->document, "frames", c.frames);
        varve_value *to = varve_value_find(self->document, "expect[0].to");
        if (varve_value_number(to) > c.frames) {
            varve_set_number(to, "", c.frames);
        }
        self->frames = c.frames;
    }
}

/* Walks in preorder, with `place` counting, until it comes to `wanted` or to `last`. */
static varve_value *walk(varve_value *value, const varve_value *wanted, size_t last,
                         size_t *place) {
    varve_value *found = value == wanted || *place == last ? value : NULL;
    for (varve_value *item = varve_value_first(value); item && !found;
         item = varve_value_next(item)) {
        ++*place;
        found = walk(item, wanted, last, place);
    }
    return found;
}

static placed_cut place_cut(const shrinker *self, cut c) {
    placed_cut placed = {0, c.count, c.frames};
    walk(self->document, c.first, c.count ? SIZE_MAX : 0, &placed.place);
    return placed;
}

static void keep_cut(shrinker *self, cut c) {
    if (!VARVE_PUSH(self->memory, &self->made, place_cut(self, c))) {
        self->status = no_memory(self->error);
    }
    make_cut(self, c);
}

/* A forked child has its parent's cuts already, and a spawned one has none. */
static void work(void *user, size_t index, job_pulse *pulse, FILE *out) {
    (void)index;
    shrinker *self = user;
    const attempt *asked = job_notes(pulse);
    for (size_t i = self->made.count; i < asked->cut_count; i++) {
        placed_cut c = asked->cuts[i];
        make_cut(self, (cut){walk(self->document, NULL, c.place, &(size_t){0}), c.count, c.frames});
    }
    if (asked->without_script) {
        varve_value_remove(varve_value_find(self->document, "script"));
    }
    self->plan.trial.verify = asked->verify;
    trial_run(&self->plan.trial, self->scenario, pulse, out);
}

static varve_status done(void *user, size_t index, const job_result *result, varve_error *error) {
    (void)index;
    (void)error;
    ((shrinker *)user)->seen = *job_finding(result);
    return VARVE_OK;
}

/* False if the work has to stop. */
static bool run(shrinker *self, cut c, bool without_script) {
    if (self->status != VARVE_OK || (self->plan.stop && self->plan.stop())) {
        return false;
    }
    size_t count = self->made.count, size = sizeof(attempt) + (count + 1) * sizeof(placed_cut);
    attempt *notes = varve_alloc(self->memory, 1, size);
    if (notes == NULL) {
        self->status = no_memory(self->error);
        return false;
    }
    *notes = (attempt){self->plan.trial.verify, without_script, count + 1};
    for (size_t i = 0; i <= count; i++) {
        notes->cuts[i] = i < count ? self->made.items[i] : place_cut(self, c);
    }
    self->result->runs++;
    job_plan job = {1, 1, self->plan.timeout, self, work, done, notes, size};
    self->status = jobs_run(&job, self->error);
    varve_free(notes);
    return self->status == VARVE_OK && !(self->plan.stop && self->plan.stop());
}

static bool fails_alike(const shrinker *self) {
    const finding *wanted = &self->result->found;
    return finding_alike(&self->seen, wanted) &&
           (!self->plan.exact || self->seen.found == wanted->found);
}

static bool try_cut(shrinker *self, cut c) {
    if (!run(self, c, false) || !fails_alike(self)) {
        return false;
    }
    finding found = self->seen;
    if (self->script_to_blame && (!run(self, c, true) || fails_alike(self))) {
        return false;
    }
    keep_cut(self, c);
    self->result->found = found;
    return true;
}

/* ---- What to try ---------------------------------------------------------------------------- */

/* Tries all of a list's items, then halves, quarters and so on down to single ones. */
static void thin_out(shrinker *self, varve_value *list) {
    for (size_t size = varve_value_count(list); size > 0; size = size == 1 ? 0 : (size + 1) / 2) {
        for (varve_value *item = varve_value_first(list); item;) {
            cut c = {.first = item};
            for (; item && c.count < size; item = varve_value_next(item)) {
                c.count++;
            }
            try_cut(self, c);
        }
    }
}

static bool holds_records(const varve_value *value) {
    varve_kind kind = varve_value_kind(varve_value_first(value));
    return varve_value_kind(value) == VARVE_SEQUENCE && kind != VARVE_NUMBER;
}

/* An expectation is about the entities as they are, so for one their keys stay. */
static void prune(shrinker *self, varve_value *value) {
    bool keys_too = self->result->found.kind != FINDING_EXPECTATION;
    if (holds_records(value)) {
        thin_out(self, value);
    }
    for (varve_value *item = varve_value_first(value); item; item = varve_value_next(item)) {
        bool optional =
            varve_value_kind(value) == VARVE_OBJECT && (keys_too || holds_records(item));
        if (!optional || !try_cut(self, (cut){item, 1, -1})) {
            prune(self, item);
        }
    }
}

/* What is judged at the end may go wrong well before it. */
static void cut_frames(shrinker *self) {
    for (int32_t low = 0; low < self->frames;) {
        int32_t middle = low + (self->frames - low) / 2;
        low = try_cut(self, (cut){.frames = middle}) ? low : middle + 1;
    }
}

static void cut_sections(shrinker *self) {
    for (varve_value *item = varve_value_first(self->document); item;
         item = varve_value_next(item)) {
        bool section = varve_value_kind(item) == VARVE_OBJECT || holds_records(item);
        if (section && !try_cut(self, (cut){item, 1, -1}) &&
            strcmp(varve_value_key(item), "expect") != 0) {
            prune(self, item);
        }
    }
}

static void keep_the_failed_expectation(shrinker *self) {
    const finding *found = &self->result->found;
    varve_value *expect = varve_value_find(self->document, "expect");
    size_t index = 0;
    for (varve_value *entry = varve_value_first(expect); entry; entry = varve_value_next(entry)) {
        if (index++ != found->entry || found->kind != FINDING_EXPECTATION) {
            keep_cut(self, (cut){entry, 1, -1});
        }
    }
}

/* Finds the failure to keep: that of a plain run or, failing that, one that only verifying shows.
 */
static void diagnose(shrinker *self) {
    self->plan.trial.verify = false;
    bool ran = run(self, NO_CUT, false);
    if (ran && self->seen.kind == FINDING_NONE) {
        self->plan.trial.verify = true;
        ran = run(self, NO_CUT, false);
    }
    if (!ran) {
        return;
    }
    self->result->found = self->seen;
    if (self->seen.kind != FINDING_NONE) {
        keep_the_failed_expectation(self);
    }
    if (self->seen.kind == FINDING_EXPECTATION && run(self, NO_CUT, true)) {
        self->script_to_blame = self->seen.kind == FINDING_NONE;
    }
}

varve_status shrink_scenario(const shrink_plan *plan, varve_scenario *scenario,
                             shrink_result *result, varve_error *error) {
    *result = (shrink_result){0};
    shrinker self = {.plan = *plan,
                     .scenario = scenario,
                     .document = varve_scenario_document(scenario),
                     .result = result,
                     .error = error};
    varve_run *whole = NULL;
    VARVE_TRY(varve_run_create(scenario, &plan->trial.options, -1, &whole, error));
    self.frames = varve_run_frames(whole);
    varve_run_destroy(whole);

    self.memory = varve_memory_create(NULL);
    self.status = self.memory ? VARVE_OK : no_memory(error);
    diagnose(&self);
    for (size_t before = SIZE_MAX;
         result->found.kind != FINDING_NONE && before != self.made.count;) {
        before = self.made.count;
        if (result->found.frame >= 0 && result->found.frame < self.frames) {
            try_cut(&self, (cut){.frames = result->found.frame});
        }
        thin_out(&self, varve_value_find(self.document, "script"));
        cut_sections(&self);
        cut_frames(&self);
    }
    varve_memory_destroy(self.memory);
    VARVE_TRY(self.status);
    return varve_value_status(self.document, error);
}
