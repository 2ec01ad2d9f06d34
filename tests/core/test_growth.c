/* Structs that start with their size, as a program would pass them whose headers had fewer members,
 * or more. Each is allocated at exactly its size, so that a sanitizer sees any read beyond it. */
#define near /* as windows.h does */
#define far
#include "support.h"
#undef near
#undef far

#include "toy.h"

#include <string.h>

static varve_memory *memory;

static void *cut_rows(const void *rows, size_t count, size_t size) {
    char *cut = varve_alloc(memory, count, size);
    for (size_t i = 0; i < count; i++) {
        memcpy(cut + i * size, varve_row(rows, i), size);
        memcpy(cut + i * size, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
    }
    return cut;
}

/* Without the table's `check`, and the fields' `refers`. */
static const varve_table *cut_table(const varve_table *table) {
    varve_table *cut = cut_rows(table, 1, offsetof(varve_table, check));
    varve_field *fields = cut_rows(table->fields, table->field_count, sizeof *fields);
    for (size_t i = 0; i < table->field_count; i++) {
        fields[i].table = fields[i].table ? cut_table(fields[i].table) : NULL;
    }
    cut->fields = cut_rows(fields, table->field_count, offsetof(varve_field, refers));
    return cut;
}

static uint64_t last_hash_with(const varve_subsystem *plugin) {
    varve_options options = {
        .size = sizeof options, .threads = 1, .plugins = &plugin, .plugin_count = 1};
    varve_run *run = test_run(&options, "{'frames': 6, 'toy-cells': {'colonies': [{'id': 'moss'}]},"
                                        " 'script': [{'frame': 2, 'do': 'toy-cells.tune',"
                                        "             'id': 'moss', 'rate': 700}]}");
    test_run_to(run, 6);
    assert_near(test_metric(run, "toy-cells.colonies"), 1, 0);
    uint64_t hash = test_hash(run);
    test_end(run);
    return hash;
}

static void a_plugin_with_fewer_members_in_every_struct_gives_the_same_bits(void **state) {
    (void)state;
    varve_subsystem plugin = toy_subsystem;
    size_t quantity = offsetof(varve_quantity, cache);
    plugin.params = cut_table(plugin.params);
    plugin.counters = cut_rows(plugin.counters, plugin.counter_count, quantity);
    plugin.timers = cut_rows(plugin.timers, plugin.timer_count, quantity);
    plugin.arrays = cut_rows(plugin.arrays, plugin.array_count, offsetof(varve_array, palette));
    varve_command_type *commands =
        cut_rows(plugin.commands, plugin.command_count, sizeof *commands);
    for (size_t i = 0; i < plugin.command_count; i++) {
        commands[i].table = commands[i].table ? cut_table(commands[i].table) : NULL;
    }
    plugin.commands = commands;
    const varve_subsystem *cut = cut_rows(&plugin, 1, offsetof(varve_subsystem, destroy));
    assert_int_equal(last_hash_with(cut), last_hash_with(&toy_subsystem));
}

static void a_plugin_of_this_layout_is_not_copied(void **state) {
    (void)state;
    const varve_subsystem *plugin = &toy_subsystem;
    assert_ok(varve_upgrade_plugins(memory, &plugin, 1, &test_error));
    assert_ptr_equal(plugin, &toy_subsystem);
}

static void a_row_of_a_later_version_is_refused_by_name(void **state) {
    (void)state;
    struct {
        varve_quantity known;
        double added;
    } later = {{.size = sizeof later, .name = "novelty"}, 1};
    varve_subsystem plugin = toy_subsystem;
    plugin.metrics = &later.known;
    plugin.metric_count = 1;
    assert_refused(
        varve_upgrade_plugins(memory, &(const varve_subsystem *){&plugin}, 1, &test_error),
        "metric \"novelty\" was built against a later version");
}

static void a_field_of_a_type_that_no_table_holds_is_refused_by_name(void **state) {
    (void)state;
    typedef struct keys {
        uint16_t flags;
    } keys;
    static const varve_field fields[] = {{VARVE_FIELD(keys, flags)}};
    varve_subsystem plugin = toy_subsystem;
    plugin.params = &(varve_table){VARVE_TABLE(keys, fields)};
    assert_refused(
        varve_upgrade_plugins(memory, &(const varve_subsystem *){&plugin}, 1, &test_error),
        "field \"flags\" is of no type");
}

static void records_are_walked_by_the_size_of_their_rows(void **state) {
    (void)state;
    const varve_table *table = cut_table(&varve_path_key_table);
    varve_value *value = varve_value_create(NULL), *written = varve_value_create(NULL);
    varve_set_number(value, "at", 3);
    varve_set_vector(value, "position", 4, 5, 6);
    varve_path_key key, copy;
    assert_ok(varve_record_read(memory, table, value, &key, &test_error));
    assert_ok(varve_record_copy(memory, table, &copy, &key));
    varve_record_write(table, &copy, written);
    assert_near(varve_value_number(varve_value_find(written, "position[2]")), 6, 0);
    assert_true(varve_given(&(varve_call){.given = 2}, table, "position"));
    varve_value_destroy(value);
    varve_value_destroy(written);
}

static varve_context *toy_context;

static varve_status create_and_keep_context(varve_context *context, const void *params,
                                            void **state) {
    toy_context = context;
    return toy_subsystem.create(context, params, state);
}

static void movers_are_read_at_their_own_stride(void **state) {
    (void)state;
    varve_subsystem plugin = toy_subsystem;
    plugin.create = create_and_keep_context;
    const varve_subsystem *plugins[] = {&plugin};
    varve_options options = {.size = sizeof options, .plugins = plugins, .plugin_count = 1};
    varve_run *run = test_run(&options, "{'frames': 1, 'toy-cells': {'colonies': [{'id': 'b'}]}}");
    const varve_context *host = varve_world_context(varve_run_world(run));
    const size_t sizes[] = {offsetof(varve_mover, limbs), sizeof(varve_mover) + 24};
    for (size_t i = 0; i < VARVE_COUNT(sizes); i++) {
        char *movers = varve_alloc(memory, 2, sizes[i]);
        for (size_t j = 0; j < 2; j++) {
            varve_mover mover = {.size = (uint32_t)sizes[i], .id = varve_id_of(j ? "b" : "a")};
            memcpy(movers + j * sizes[i], &mover, offsetof(varve_mover, limbs));
        }
        varve_set_movers(toy_context, (const varve_mover *)movers, 2);
        memcpy(movers + sizes[i] + offsetof(varve_mover, velocity), &(double){7}, sizeof(double));
        assert_near(varve_mover_find(host, varve_id_of("b"))->velocity.x, 7, 0);
        assert_int_equal(varve_mover_at(host, 0)->id, varve_id_of("a"));
        assert_null(varve_mover_at(host, 0)->limbs);
    }
    test_end(run);
}

static bool always_near(void *self, uint32_t mask, varve_bounds box) {
    return self == NULL && mask && box.high.x >= box.low.x;
}

static double high_ground(void *self, double x, double z) {
    return self ? x + z : 50;
}

static void members_beyond_the_size_of_a_table_of_solids_are_not_called(void **state) {
    (void)state;
    varve_solids solids = {.size = offsetof(varve_solids, ground),
                           .mask = VARVE_BLOCKS_MOTION,
                           .near = always_near,
                           .ground = high_ground};
    varve_run *run = test_run(&(varve_options){.size = sizeof(varve_options), .solids = &solids},
                              "{'frames': 1}");
    varve_context *context = varve_world_context(varve_run_world(run));
    assert_true(varve_near(context, VARVE_BLOCKS_MOTION, (varve_bounds){0}));
    assert_near(varve_ground(context, 0, 0), 0, 0);
    solids.size = sizeof solids;
    assert_near(varve_ground(context, 0, 0), 50, 0);
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plugin_with_fewer_members_in_every_struct_gives_the_same_bits),
        cmocka_unit_test(a_plugin_of_this_layout_is_not_copied),
        cmocka_unit_test(a_row_of_a_later_version_is_refused_by_name),
        cmocka_unit_test(a_field_of_a_type_that_no_table_holds_is_refused_by_name),
        cmocka_unit_test(records_are_walked_by_the_size_of_their_rows),
        cmocka_unit_test(movers_are_read_at_their_own_stride),
        cmocka_unit_test(members_beyond_the_size_of_a_table_of_solids_are_not_called),
    };
    memory = varve_memory_create(NULL);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    varve_memory_destroy(memory);
    return failed;
}
