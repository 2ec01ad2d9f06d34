/* Chooses which commands to throw at a scenario, and when. Each seed switches on only some kinds
 * (swarm testing): with all of them at once, every run would look alike, and removals would undo
 * what additions build up. */
#include "check/chaos.h"

#include "check/draw.h"
#include "no_memory.h"

#include <stdio.h>
#include <stdlib.h>

enum { ATTEMPTS = 40, REPEATS = 3 };

typedef struct command_kind {
    char name[160];
    const varve_command_type *type;
} command_kind;

typedef struct chaos {
    drawer draw;
    varve_run *run;
    VARVE_LIST(command_kind) kinds;
    VARVE_LIST(int32_t) frames;
} chaos;

static void study(chaos *self) {
    const varve_world *world = varve_run_world(self->run);
    const varve_value *resolved = varve_run_resolved(self->run);
    for (size_t i = 0; i < varve_world_count(world, VARVE_ALL_SUBSYSTEMS); i++) {
        const varve_subsystem *subsystem = varve_world_subsystem(world, i);
        draw_learn(&self->draw, subsystem->params, varve_value_find(resolved, subsystem->name));
        for (size_t j = 0; j < subsystem->command_count; j++) {
            command_kind kind = {.type = &subsystem->commands[j]};
            snprintf(kind.name, sizeof kind.name, "%s.%s", subsystem->name, kind.type->name);
            (void)VARVE_PUSH(self->draw.memory, &self->kinds, kind);
        }
    }
    for (const varve_value *entry = varve_value_first(varve_value_find(resolved, "script")); entry;
         entry = varve_value_next(entry)) {
        const char *name = varve_value_text(varve_value_find(entry, "do"));
        draw_learn(&self->draw, varve_world_command_type(world, name)->table, entry);
    }
}

static void keep_some_kinds(chaos *self) {
    size_t count = self->kinds.count, kept = 1 + draw_below(&self->draw, count);
    command_kind *kinds = self->kinds.items;
    for (size_t i = 0; i < kept; i++) {
        size_t other = i + draw_below(&self->draw, count - i);
        command_kind swapped = kinds[i];
        kinds[i] = kinds[other];
        kinds[other] = swapped;
    }
    self->kinds.count = kept;
}

static int ascending(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* Commands often share a frame, where one meets what another has left half done. */
static void choose_frames(chaos *self) {
    int32_t *frames = self->frames.items;
    for (size_t i = 0; i < self->frames.count; i++) {
        frames[i] = i > 0 && draw_chance(&self->draw, 0.3)
                        ? frames[i - 1]
                        : (int32_t)draw_below(&self->draw, (size_t)varve_run_frames(self->run) + 1);
    }
    qsort(frames, self->frames.count, sizeof *frames, ascending);
}

static varve_status add_command(chaos *self, int32_t frame, varve_value *document,
                                varve_error *error) {
    const command_kind *kind = &self->kinds.items[draw_below(&self->draw, self->kinds.count)];
    varve_status status = VARVE_BAD_INPUT;
    for (int attempt = 0; attempt < ATTEMPTS && status == VARVE_BAD_INPUT; attempt++) {
        varve_value *args = varve_value_create(NULL);
        unsigned names = self->draw.names;
        draw_arguments(&self->draw, kind->type, args);
        status = args ? varve_world_prepare(varve_run_world(self->run), kind->name, args, error)
                      : no_memory(error);
        if (status == VARVE_OK) {
            varve_value *entry = varve_set_kind(document, "script[]", VARVE_OBJECT);
            varve_set_number(entry, "frame", frame);
            /* Repeating is also the one way in which a script can add an entity again. */
            if (draw_chance(&self->draw, 0.1)) {
                size_t every = 1 + draw_below(&self->draw, 8);
                varve_set_number(entry, "every", (double)every);
                varve_set_number(entry, "until", frame + (double)every * REPEATS);
            }
            varve_set_text(entry, "do", kind->name);
            for (varve_value *arg = varve_value_first(args); arg; arg = varve_value_next(arg)) {
                varve_set_copy(entry, varve_value_key(arg), arg);
            }
        } else {
            self->draw.names = names;
        }
        varve_value_destroy(args);
    }
    return status == VARVE_BAD_INPUT ? VARVE_OK : status;
}

static varve_status add_commands(chaos *self, size_t count, varve_value *document,
                                 varve_error *error) {
    varve_world *world = varve_run_world(self->run);
    self->draw.world = world;
    self->draw.stream = varve_mix(varve_id_of("chaos"), varve_world_context(world)->seed);
    study(self);
    if (!VARVE_RESIZE(self->draw.memory, &self->frames, count) ||
        varve_memory_failed(self->draw.memory)) {
        return no_memory(error);
    }
    if (self->kinds.count == 0 || count == 0) {
        return VARVE_OK;
    }
    keep_some_kinds(self);
    choose_frames(self);
    for (size_t i = 0; i < count; i++) {
        VARVE_TRY(add_command(self, self->frames.items[i], document, error));
    }
    return varve_value_status(document, error);
}

varve_status chaos_add(varve_scenario *scenario, const varve_options *options, size_t count,
                       varve_error *error) {
    varve_value *document = varve_scenario_document(scenario);

    varve_options quiet = *options;
    quiet.warn = NULL;
    chaos self = {.draw.memory = varve_memory_create(NULL)};
    varve_status status = self.draw.memory
                              ? varve_run_create(scenario, &quiet, -1, &self.run, error)
                              : no_memory(error);
    if (status == VARVE_OK) {
        status = add_commands(&self, count, document, error);
    }
    varve_run_destroy(self.run);
    varve_memory_destroy(self.draw.memory);
    return status;
}
