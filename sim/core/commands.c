/* Commands: checked whole, queued, and run at the start of a frame. */
#include "core/world.h"
#include "platform/processor.h"

#include <stdio.h>

static bool find_type(const varve_world *world, const char *name, core_command *command) {
    CORE_EACH_INSTANCE(instance, world) {
        const varve_subsystem *descriptor = instance->descriptor;
        size_t length = strlen(descriptor->name);
        if (strncmp(name, descriptor->name, length) != 0 || name[length] != '.') {
            continue;
        }
        for (size_t i = 0; i < descriptor->command_count; i++) {
            if (strcmp(name + length + 1, descriptor->commands[i].name) == 0) {
                *command = (core_command){.instance = instance, .type = &descriptor->commands[i]};
                return true;
            }
        }
    }
    return false;
}

const varve_command_type *varve_world_command_type(const varve_world *world, const char *name) {
    core_command command;
    return find_type(world, name, &command) ? command.type : NULL;
}

static varve_status refuse_name(const varve_world *world, const char *name, varve_error *error) {
    varve_nearest nearest = {.wanted = name};
    char offered[160], best[160];
    const varve_subsystem *descriptor;
    for (size_t i = 0; (descriptor = varve_options_subsystem(&world->options, i)); i++) {
        for (size_t j = 0; j < descriptor->command_count; j++) {
            snprintf(offered, sizeof offered, "%s.%s", descriptor->name,
                     descriptor->commands[j].name);
            if (strcmp(offered, name) == 0) {
                return varve_error_set(error, VARVE_BAD_INPUT,
                                       "\"%s\" needs the subsystem: add \"%s\": {} at the top",
                                       name, descriptor->name);
            }
            varve_nearest_offer(&nearest, offered);
            if (nearest.best == offered) {
                nearest.best = memcpy(best, offered, sizeof best);
            }
        }
    }
    return core_refuse_unknown(NULL, "command", &nearest, error);
}

static void free_command(core_command *command) {
    if (command->args && command->type->table) {
        varve_record_free(command->type->table, command->args);
    }
    varve_free(command->args);
}

/* The entity that a command is about, if it has an `id`. */
static core_entity *subject_of(const core_command *command, const varve_field **field) {
    size_t index = core_table_find(command->type->table, "id");
    *field = index == CORE_ABSENT ? NULL : &command->type->table->fields[index];
    if (*field == NULL || (*field)->type != VARVE_ID || (*field)->list) {
        return NULL;
    }
    return core_entity_find(command->instance->world,
                            *(const varve_id *)core_field_items(*field, command->args).items);
}

/* ---- Checking -------------------------------------------------------------------------------- */

static bool declares(const core_command *command, const core_id_use *use) {
    return use->field->declares && !(command->type->patches && use->record == command->args);
}

static varve_status check_ids(const core_command *command, const core_binder *binder) {
    for (size_t i = 0; i < binder->ids.count; i++) {
        const core_id_use *use = &binder->ids.items[i];
        const char *kinds = use->field->declares ? use->field->declares : use->field->refers;
        VARVE_TRY(declares(command, use)
                      ? core_check_new_id(binder->world, use, binder->error)
                      : core_check_reference(binder->world, use, kinds, binder->error));
    }
    return VARVE_OK;
}

/* What an entity will be when a patch reaches it is not known, so the patch is refused only if it
 * suits the entity neither as it was described nor as the patches prepared so far would leave it.
 * Queued patches are tried only on an untouched entity; varve_patch has the last word. */
static varve_status check_patch(const core_command *command, const varve_value *args, bool queued,
                                const core_binder *binder) {
    const varve_table *table = command->type->table;
    const varve_field *field;
    core_entity *entity = subject_of(command, &field);
    if (!table->check || !entity || entity->table != table || (queued && entity->patched)) {
        return VARVE_OK;
    }
    void *merged = varve_alloc(binder->memory, 1, table->record_size);
    if (merged == NULL) {
        return core_no_memory(binder->error);
    }
    varve_complaint complaint = {0};
    const void *const bases[] = {entity->patched, entity->record};
    bool suits = false;
    for (size_t i = entity->patched ? 0 : 1; i < VARVE_COUNT(bases) && !suits; i++) {
        core_record_merge(table, bases[i], command->args, command->given, merged);
        suits = table->check(merged, &complaint);
    }
    varve_status status = VARVE_OK;
    if (!suits) {
        status = core_refuse_complaint(&complaint, table, merged, args, binder->error);
    } else if (varve_record_copy(binder->memory, table, merged, merged) != VARVE_OK) {
        status = core_no_memory(binder->error);
    } else {
        void *outdated = entity->patched;
        entity->patched = merged;
        merged = outdated;
        if (outdated) {
            varve_record_free(table, outdated);
        }
    }
    varve_free(merged);
    return status;
}

static varve_status read_args(core_command *command, const varve_value *args, bool queued,
                              core_binder *binder) {
    const varve_command_type *type = command->type;
    command->args = varve_alloc(binder->memory, 1, type->table ? type->table->record_size : 0);
    if (command->args == NULL) {
        return core_no_memory(binder->error);
    }
    if (type->table) {
        varve_record_init(type->table, command->args);
    }
    VARVE_TRY(
        core_bind_record(binder, type->table, args, type->patches, command->args, &command->given));
    VARVE_TRY(check_ids(command, binder));
    varve_complaint complaint = {0};
    if (type->check && !type->check(command->instance->params, command->args, &complaint)) {
        return core_refuse_complaint(&complaint, type->table, command->args, args, binder->error);
    }
    if (type->patches) {
        VARVE_TRY(check_patch(command, args, queued, binder));
    }
    for (size_t i = 0; i < binder->ids.count; i++) {
        const core_id_use *use = &binder->ids.items[i];
        if (declares(command, use) && !core_entity_find(binder->world, use->id) &&
            !core_entity_add(command->instance, varve_value_text(use->value),
                             use->field->declares)) {
            return core_no_memory(binder->error);
        }
    }
    return VARVE_OK;
}

static varve_status submit(varve_world *world, const char *name, const varve_value *args,
                           bool queue, varve_error *error) {
    core_command command;
    if (!find_type(world, name, &command)) {
        return refuse_name(world, name, error);
    }
    if (args) {
        VARVE_TRY(varve_value_status(args, error));
    }
    if (queue && !VARVE_RESERVE(world->memory, &world->queue, world->queue.count + 1)) {
        return core_no_memory(error);
    }
    core_binder binder = {.memory = world->memory, .world = world, .error = error};
    uint64_t mode = platform_float_enter();
    varve_status status = read_args(&command, args, queue, &binder);
    platform_float_leave(mode);
    varve_list_free(&binder.ids);
    if (status == VARVE_OK && queue) {
        world->queue.items[world->queue.count++] = command;
    } else {
        free_command(&command);
    }
    return status;
}

varve_status varve_world_command(varve_world *world, const char *name, const varve_value *args,
                                 varve_error *error) {
    return submit(world, name, args, true, error);
}

varve_status varve_world_prepare(varve_world *world, const char *name, const varve_value *args,
                                 varve_error *error) {
    return submit(world, name, args, false, error);
}

/* ---- Running --------------------------------------------------------------------------------- */

static void warn_skipped(const core_command *command, const char *subject, const char *reason) {
    varve_context *context = &command->instance->context;
    varve_warn(context, "frame %d: %s.%s was skipped: %s%s", context->frame,
               command->instance->descriptor->name, command->type->name, subject, reason);
}

static varve_status run_command(const core_command *command) {
    core_instance *instance = command->instance;
    varve_world *world = instance->world;
    const varve_field *id;
    core_entity *subject = subject_of(command, &id);
    bool adds = subject && id->declares && !command->type->patches;
    if (subject && subject->kind->name && subject->present == adds) {
        warn_skipped(command, subject->name, adds ? " is already there" : " is not there");
        return VARVE_OK;
    }
    varve_call call = {sizeof call, command->args, command->given};
    core_timer_start(world, instance->timer);
    varve_status status = core_outcome(instance, command->type->apply(instance->state, &call));
    core_timer_stop(world, instance->timer);
    if (status == VARVE_BAD_INPUT) {
        warn_skipped(command, "", world->failure.message);
        world->failure.status = VARVE_OK;
        return VARVE_OK;
    }
    if (status == VARVE_OK && subject && (adds || command->type->removes)) {
        subject->present = adds;
        subject->table = NULL;
    }
    return status;
}

varve_status core_run_commands(varve_world *world) {
    for (size_t i = 0; i < world->queue.count; i++) {
        VARVE_TRY(run_command(&world->queue.items[i]));
    }
    core_drop_commands(world);
    return VARVE_OK;
}

void core_drop_commands(varve_world *world) {
    for (size_t i = 0; i < world->queue.count; i++) {
        free_command(&world->queue.items[i]);
    }
    world->queue.count = 0;
}

/* ---- Services -------------------------------------------------------------------------------- */

bool varve_given(const varve_call *call, const varve_table *table, const char *name) {
    size_t index = core_table_find(table, name);
    return index != CORE_ABSENT && (call->given >> index & 1);
}

varve_status varve_patch(varve_context *context, const varve_table *table, void *record,
                         const varve_call *call) {
    void *merged = varve_alloc(context->memory, 1, table->record_size);
    if (merged == NULL) {
        return VARVE_NO_MEMORY;
    }
    core_record_merge(table, record, call->args, call->given, merged);
    varve_complaint complaint = {0};
    varve_status status = !core_table_accepts(table, merged, &complaint)
                              ? varve_refuse(context, NULL, "%s", complaint.message)
                              : varve_record_copy(context->memory, table, merged, merged);
    if (status == VARVE_OK) {
        varve_record_free(table, record);
        memcpy(record, merged, table->record_size);
    }
    varve_free(merged);
    return status;
}
