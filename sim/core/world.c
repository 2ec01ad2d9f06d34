/* From a description to a world that is ready to start, and back. */
#include "core/world.h"
#include "platform/processor.h"
#include "platform/team.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_THREADS = 1024 };

static const varve_field settings_fields[] = {
    {VARVE_FIELD(core_settings, tick_rate), .unit = "1/s", .initial = 60, .min = 1, .max = 1e4,
     .help = "Frames in a second of simulated time"},
    {VARVE_FIELD(core_settings, gravity), .unit = "m/s^2", .initial_vector = {0, -9.81, 0},
     .min = -1e4, .max = 1e4, .help = "The acceleration of whatever falls"},
};

static const varve_table settings_table = {VARVE_TABLE(core_settings, settings_fields)};

const varve_table *varve_world_table(void) {
    return &settings_table;
}

static varve_status settle_options(const varve_options *given, varve_options *options,
                                   varve_error *error) {
    *options = (varve_options){0};
    if (given && (given->size < sizeof given->size || given->size > sizeof *options)) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "varve_options.size is not set, or is a later version's than %s",
                               varve_version());
    }
    if (given) {
        memcpy(options, given, given->size);
    }
    if (!varve_kernel_available(options->kernel)) {
        const char *name = varve_kernel_name(options->kernel);
        return varve_error_set(error, VARVE_BAD_INPUT, "this processor cannot run the %s kernel",
                               name ? name : "unknown");
    }
    if (options->kernel == VARVE_KERNEL_AUTO) {
        options->kernel = VARVE_KERNEL_NEON;
        while (!varve_kernel_available(options->kernel)) {
            options->kernel--;
        }
    }
    if (options->threads == 0) {
        options->threads = varve_default_threads();
    }
    options->threads = options->threads < MOST_THREADS ? options->threads : MOST_THREADS;
    return VARVE_OK;
}

static varve_status take_plugins(varve_world *world, varve_error *error) {
    size_t count = world->options.plugin_count;
    const varve_subsystem **plugins = varve_alloc(world->memory, count, sizeof(void *));
    if (plugins == NULL) {
        return core_no_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        plugins[i] = world->options.plugins[i];
    }
    world->options.plugins = plugins;
    return varve_upgrade_plugins(world->memory, plugins, count, error);
}

/* ---- The description's own keys -------------------------------------------------------------- */

static varve_status read_seed(const varve_value *value, uint64_t *seed, varve_error *error) {
    const char *text = varve_value_text(value);
    double number = varve_value_number(value);
    if (varve_value_kind(value) == VARVE_NUMBER && number == floor(number) && number >= -0x1p63 &&
        number < 0x1p64) {
        *seed = number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
        return VARVE_OK;
    }
    if (text && text[text[0] == '-'] >= '0' && text[text[0] == '-'] <= '9') {
        char *end;
        int base = text[0] == '0' && (text[1] == 'x' || text[1] == 'X') ? 16 : 10;
        errno = 0;
        *seed = text[0] == '-' ? (uint64_t)strtoll(text, &end, base) : strtoull(text, &end, base);
        if (errno == 0 && *end == 0) {
            return VARVE_OK;
        }
    }
    return varve_value_refuse(value, error,
                              "expected a whole number of 64 bits, or a string that holds one");
}

static bool steps_before(const varve_subsystem *a, const varve_subsystem *b) {
    return a->stage != b->stage ? a->stage < b->stage : strcmp(a->name, b->name) < 0;
}

static varve_status add_instance(varve_world *world, const varve_value *member,
                                 varve_error *error) {
    varve_nearest nearest = {.wanted = varve_value_key(member)};
    const varve_subsystem *descriptor;
    for (size_t i = 0; (descriptor = varve_options_subsystem(&world->options, i)); i++) {
        if (strcmp(descriptor->name, nearest.wanted) == 0) {
            break;
        }
        varve_nearest_offer(&nearest, descriptor->name);
    }
    if (descriptor == NULL) {
        varve_nearest_offer(&nearest, "seed");
        for (size_t i = 0; i < VARVE_COUNT(settings_fields); i++) {
            varve_nearest_offer(&nearest, settings_fields[i].name);
        }
        return core_refuse_unknown(member, "key", &nearest, error);
    }
    if (!VARVE_RESIZE(world->memory, &world->instances, world->instances.count + 1)) {
        return core_no_memory(error);
    }
    core_instance *first = world->instances.items, *at = first + world->instances.count - 1;
    for (; at > first && steps_before(descriptor, at[-1].descriptor); at--) {
        *at = at[-1];
    }
    *at = (core_instance){
        .world = world, .descriptor = descriptor, .id = varve_id_of(descriptor->name)};
    return VARVE_OK;
}

static varve_status read_top_level(varve_world *world, const varve_value *description,
                                   core_binder *binder) {
    if (varve_value_kind(description) != VARVE_OBJECT) {
        return varve_value_refuse(description, binder->error, "expected an object");
    }
    varve_record_init(&settings_table, &world->settings);
    for (const varve_value *member = varve_value_first(description); member;
         member = varve_value_next(member)) {
        const char *key = varve_value_key(member);
        size_t index = core_table_find(&settings_table, key);
        if (index != CORE_ABSENT) {
            VARVE_TRY(core_bind_field(binder, &settings_table, &settings_fields[index], member,
                                      &world->settings));
        } else if (strcmp(key, "seed") == 0) {
            VARVE_TRY(read_seed(member, &world->host.context.seed, binder->error));
        } else {
            VARVE_TRY(add_instance(world, member, binder->error));
        }
        if (varve_value_find(description, key) != member) {
            return varve_value_refuse(member, binder->error, "the key is repeated");
        }
    }
    return VARVE_OK;
}

/* ---- The subsystems -------------------------------------------------------------------------- */

static bool make_contexts(varve_world *world) {
    world->host.world = world;
    world->host.context = (varve_context){
        .size = sizeof(varve_context),
        .memory = world->memory,
        .seed = world->host.context.seed,
        .tick_rate = world->settings.tick_rate,
        .dt = 1 / world->settings.tick_rate,
        .gravity = world->settings.gravity,
        .kernel = world->options.kernel,
        .workers = world->options.threads,
        .store = world->options.store,
        .store_writable = world->options.store_writable,
    };
    world->by_name = varve_alloc(world->memory, world->instances.count + 1, sizeof(void *));
    if (world->by_name == NULL) {
        return false;
    }
    world->by_name[world->instances.count] = &world->host;
    CORE_EACH_INSTANCE(instance, world) {
        size_t rank = 0;
        CORE_EACH_INSTANCE(other, world) {
            rank += strcmp(other->descriptor->name, instance->descriptor->name) < 0;
        }
        world->by_name[rank] = instance;
        instance->context = world->host.context;
        instance->context.memory = varve_memory_child(world->memory);
        instance->params = varve_alloc(world->memory, 1, instance->descriptor->params->record_size);
        if (!instance->context.memory || !instance->params) {
            return false;
        }
    }
    return true;
}

static varve_status declare(core_instance *instance, const core_id_use *use, varve_error *error) {
    VARVE_TRY(core_check_new_id(instance->world, use, error));
    const char *name = varve_value_text(use->value);
    const core_entity *holder = core_entity_find(instance->world, use->id);
    if (holder && strcmp(holder->kind->name, use->field->declares) != 0) {
        return core_refuse_taken_id(use, holder, error);
    }
    if (holder) {
        return varve_value_refuse(use->value, error, "the id \"%s\" is used twice", name);
    }
    core_entity *entity = core_entity_add(instance, name, use->field->declares);
    if (entity == NULL) {
        return core_no_memory(error);
    }
    entity->record = use->record;
    entity->table = use->table;
    entity->present = entity->pinned = true;
    core_remember(entity);
    return VARVE_OK;
}

static varve_status read_subsystems(varve_world *world, const varve_value *description,
                                    core_binder *binder) {
    CORE_EACH_INSTANCE(instance, world) {
        const varve_subsystem *descriptor = instance->descriptor;
        size_t first = binder->ids.count;
        varve_record_init(descriptor->params, instance->params);
        VARVE_TRY(core_bind_record(binder, descriptor->params,
                                   varve_value_find(description, descriptor->name), false,
                                   instance->params, &(uint64_t){0}));
        for (size_t i = first; i < binder->ids.count; i++) {
            if (binder->ids.items[i].field->declares) {
                VARVE_TRY(declare(instance, &binder->ids.items[i], binder->error));
            }
        }
    }
    for (size_t i = 0; i < binder->ids.count; i++) {
        const core_id_use *use = &binder->ids.items[i];
        if (!use->field->declares) {
            VARVE_TRY(core_check_reference(world, use, use->field->refers, binder->error));
        }
    }
    return VARVE_OK;
}

static uint64_t layout_of(const varve_world *world) {
    uint64_t hash =
        varve_mix(world->host.context.seed, core_record_hash(&settings_table, &world->settings));
    CORE_EACH_INSTANCE(instance, world) {
        hash += varve_mix(instance->id,
                          core_record_hash(instance->descriptor->params, instance->params));
    }
    for (size_t i = 0; i < world->assets.count; i++) {
        const core_asset *asset = world->assets.items[i];
        hash += varve_mix(varve_id_of(asset->asset.name), asset->hash);
    }
    return hash;
}

static varve_status read_description(varve_world *world, const varve_value *description,
                                     varve_error *error) {
    core_binder binder = {.memory = world->memory, .world = world, .error = error};
    VARVE_TRY(take_plugins(world, error));
    VARVE_TRY(read_top_level(world, description, &binder));
    world->team = team_create(world->memory, world->options.threads);
    if (!world->team || !make_contexts(world) || !core_fill_catalogues(world)) {
        return core_no_memory(error);
    }
    VARVE_TRY(read_subsystems(world, description, &binder));
    varve_list_free(&binder.ids);
    world->layout = layout_of(world);
    return VARVE_OK;
}

varve_status varve_world_create(const varve_value *description, const varve_options *options,
                                varve_world **world, varve_error *error) {
    *world = NULL;
    varve_options settled;
    VARVE_TRY(varve_value_status(description, error));
    VARVE_TRY(settle_options(options, &settled, error));
    varve_memory *memory = varve_memory_create(settled.allocator);
    varve_world *made = memory ? varve_alloc(memory, 1, sizeof *made) : NULL;
    if (made == NULL) {
        varve_memory_destroy(memory);
        return core_no_memory(error);
    }
    made->memory = memory;
    made->options = settled;
    platform_mutex_init(&made->failure_lock);

    uint64_t mode = platform_float_enter();
    varve_status status = read_description(made, description, error);
    platform_float_leave(mode);
    if (status == VARVE_OK) {
        *world = made;
    } else {
        varve_world_destroy(made);
    }
    return status;
}

void varve_world_destroy(varve_world *world) {
    if (world == NULL) {
        return;
    }
    core_stop_background(world);
    for (size_t i = world->instances.count; i-- > 0;) {
        const core_instance *instance = &world->instances.items[i];
        if (instance->state && instance->descriptor->destroy) {
            instance->descriptor->destroy(instance->state);
        }
    }
    team_destroy(world->team);
    platform_mutex_destroy(&world->failure_lock);
    varve_memory_destroy(world->memory);
}

varve_context *varve_world_context(varve_world *world) {
    return &world->host.context;
}

void varve_world_describe(const varve_world *world, varve_value *value) {
    char seed[24];
    snprintf(seed, sizeof seed, "%" PRIu64, world->host.context.seed);
    varve_set_text(value, "seed", seed);
    varve_record_write(&settings_table, &world->settings, value);
    CORE_EACH_INSTANCE(instance, world) {
        core_record_write(&instance->context, instance->descriptor->params, instance->params,
                          varve_set_kind(value, instance->descriptor->name, VARVE_OBJECT));
    }
}
