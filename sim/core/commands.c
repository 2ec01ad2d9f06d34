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

/* A command's single value of a name and a type, or NULL if it has no such key. */
static const void *argument(const core_command *command, const char *name, varve_type type,
                            const varve_field **field) {
    size_t index = core_table_find(command->type->table, name);
    *field = index == CORE_ABSENT ? NULL : &command->type->table->fields[index];
    bool has = *field && (*field)->type == type && !(*field)->list;
    return has ? core_field_items(*field, command->args).items : NULL;
}

/* The id of the entity that a command is about, or 0. */
static varve_id subject_of(const core_command *command, const varve_field **field) {
    const varve_id *id = argument(command, "id", VARVE_ID, field);
    return id ? *id : 0;
}

static bool forgets(const core_command *command) {
    const varve_field *field;
    const bool *forget = argument(command, "forget", VARVE_BOOL, &field);
    /* A plugin may have a key of that name for its own ends. */
    return command->type->removes && forget && *forget && field->help &&
           strcmp(field->help, VARVE_FORGET_HELP) == 0;
}

/* ---- Checking -------------------------------------------------------------------------------- */

static bool declares(const core_command *command, const core_id_use *use) {
    return use->field->declares && !(command->type->patches && use->record == command->args);
}

static bool is_queued_to_be_forgotten(const varve_world *world, varve_id id) {
    for (size_t i = world->queue.count; i-- > 0;) {
        const core_command *command = &world->queue.items[i];
        if (subject_of(command, &(const varve_field *){0}) == id && forgets(command)) {
            return true;
        }
    }
    return false;
}

/* An id may pass to another kind once it has been forgotten. */
static varve_status check_id_is_free(const core_command *command, const core_id_use *use,
                                     varve_error *error) {
    const varve_world *world = command->instance->world;
    const core_entity *own = core_entity_slot(command->instance, use->id, use->field->declares);
    for (const core_entity *holder = core_entity_find(world, use->id); holder;
         holder = core_entity_namesake(world, holder)) {
        if (holder != own && core_is_remembered(holder) &&
            !is_queued_to_be_forgotten(world, use->id)) {
            return core_refuse_taken_id(use, holder, error);
        }
    }
    return VARVE_OK;
}

static varve_status check_ids(const core_command *command, bool queued, const core_binder *binder) {
    for (size_t i = 0; i < binder->ids.count; i++) {
        const core_id_use *use = &binder->ids.items[i];
        const char *kinds = use->field->declares ? use->field->declares : use->field->refers;
        if (declares(command, use)) {
            VARVE_TRY(core_check_new_id(binder->world, use, binder->error));
            /* How things will stand when a prepared command runs is not known. */
            VARVE_TRY(queued ? check_id_is_free(command, use, binder->error) : VARVE_OK);
        } else {
            VARVE_TRY(core_check_reference(binder->world, use, kinds, binder->error));
        }
    }
    return VARVE_OK;
}

/* What an entity will be when a patch reaches it is not known, so the patch is refused only if it
 * suits the entity neither as it was described nor as the patches prepared so far would leave it.
 * Queued patches are tried only on an untouched entity; varve_patch has the last word. */
static varve_status check_patch(const core_command *command, const varve_value *args, bool queued,
                                const core_binder *binder) {
    const varve_table *table = command->type->table;
    core_entity *entity =
        core_entity_find(binder->world, subject_of(command, &(const varve_field *){0}));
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
    VARVE_TRY(check_ids(command, queued, binder));
    varve_complaint complaint = {0};
    if (type->check && !type->check(command->instance->params, command->args, &complaint)) {
        return core_refuse_complaint(&complaint, type->table, command->args, args, binder->error);
    }
    if (type->patches) {
        VARVE_TRY(check_patch(command, args, queued, binder));
    }
    for (size_t i = 0; i < binder->ids.count; i++) {
        const core_id_use *use = &binder->ids.items[i];
        if (!declares(command, use)) {
            continue;
        }
        core_entity *entity =
            core_entity_add(command->instance, varve_value_text(use->value), use->field->declares);
        if (entity == NULL) {
            return core_no_memory(binder->error);
        }
        entity->pinned = entity->pinned || !queued;
        if (queued) {
            core_remember(entity);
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

static varve_status skip(const core_command *command, varve_skip_reason reason, varve_id id) {
    varve_context *context = &command->instance->context;
    varve_world *world = command->instance->world;
    char message[sizeof world->failure.message];
    if (reason == VARVE_TURNED_DOWN) {
        memcpy(message, world->failure.message, sizeof message);
        world->failure.status = VARVE_OK;
    } else {
        snprintf(message, sizeof message, "%s is %s there", varve_name(context, id),
                 reason == VARVE_ALREADY_THERE ? "already" : "not");
    }
    varve_skip skipped = {.size = sizeof skipped,
                          .reason = reason,
                          .index = (size_t)(command - world->queue.items),
                          .subsystem = command->instance->descriptor->name,
                          .command = command->type->name,
                          .id = id,
                          .message = varve_alloc_text(world->memory, message)};
    varve_warn(context, "frame %d: %s.%s was skipped: %s", context->frame, skipped.subsystem,
               skipped.command, message);
    return skipped.message && VARVE_PUSH(world->memory, &world->skipped, skipped)
               ? VARVE_OK
               : core_no_memory(&world->failure);
}

const varve_skip *varve_world_skipped(const varve_world *world, size_t index) {
    return index < world->skipped.count ? &world->skipped.items[index] : NULL;
}

void core_forget_skips(varve_world *world) {
    while (world->skipped.count) {
        varve_free(world->skipped.items[--world->skipped.count].message);
    }
}

/* Whether the entity that a command is about is there, or for one that adds it, is not. */
static bool suits_subject(const varve_world *world, varve_id id, const varve_field *field,
                          bool adds) {
    const core_entity *current = core_entity_find(world, id);
    if (id == 0 || (current && current->kind->name == NULL)) {
        return true;
    }
    if (current == NULL || !current->present) {
        return adds;
    }
    const char *kinds = field->declares ? field->declares : field->refers;
    return !adds && (!kinds || varve_kinds_include(kinds, current->kind->name));
}

/* Whether a command may bring a path, at any depth. */
static bool has_records(const core_command *command) {
    const varve_table *table = command->type->table;
    for (size_t i = 0; table && i < table->field_count; i++) {
        if (command->given >> i & 1 && table->fields[i].type == VARVE_RECORD) {
            return true;
        }
    }
    return false;
}

static void settle_subject(const core_command *command, core_entity *subject, bool adds) {
    subject->present = adds;
    subject->table = NULL;
    if (forgets(command)) {
        command->instance->world->reuses_slots = true;
        core_forget(subject);
    }
}

static varve_status run_command(const core_command *command) {
    core_instance *instance = command->instance;
    varve_world *world = instance->world;
    const varve_field *field;
    varve_id id = subject_of(command, &field);
    bool adds = id && field->declares && !command->type->patches;
    core_entity *current = core_entity_find(world, id);
    if (forgets(command) && current && current->kind->name && !current->present &&
        core_is_remembered(current)) {
        settle_subject(command, current, false); /* it was removed before, and is forgotten now */
        return VARVE_OK;
    }
    if (!suits_subject(world, id, field, adds)) {
        return skip(command, adds ? VARVE_ALREADY_THERE : VARVE_NOT_THERE, id);
    }
    core_entity *subject = adds ? core_entity_slot(instance, id, field->declares) : current;
    if (adds) {
        core_make_current(subject);
    }
    varve_call call = {sizeof call, command->args, command->given};
    if (has_records(command)) {
        core_forget_paths(instance);
    }
    core_timer_start(world, instance->timer);
    varve_status status = core_outcome(instance, command->type->apply(instance->state, &call));
    core_timer_stop(world, instance->timer);
    if (status == VARVE_BAD_INPUT) {
        return skip(command, VARVE_TURNED_DOWN, id);
    }
    if (status == VARVE_OK && subject && subject->kind->name && (adds || command->type->removes)) {
        settle_subject(command, subject, adds);
    }
    return status;
}

varve_status core_run_commands(varve_world *world) {
    core_forget_skips(world);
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
