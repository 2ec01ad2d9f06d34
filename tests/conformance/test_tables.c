/* Every subsystem's tables are whole: they cover their structs, and can be read as a manual. */
#include "support.h"
#include "toy.h"

#include <stdio.h>
#include <string.h>

#define require(condition, where, fault)                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg("%s: %s", where, fault);                                                      \
        }                                                                                          \
    } while (0)

static const varve_subsystem *subsystem_at(size_t index) {
    return index == 0 ? &toy_subsystem : varve_builtin(index - 1);
}

static void require_help(const char *where, const char *help) {
    require(help && help[0] && !strchr(help, '\n'), where, "it needs one line of help");
    require(help[strlen(help) - 1] != '.', where, "its help ends in a full stop");
}

static size_t alignment_of(const varve_field *field) {
    size_t alignment = field->list                   ? 8
                       : field->type == VARVE_BOOL   ? 1
                       : field->type == VARVE_INT    ? 4
                       : field->type == VARVE_RECORD ? 1
                                                     : 8;
    for (size_t i = 0; field->type == VARVE_RECORD && i < field->table->field_count; i++) {
        size_t inner = alignment_of(&field->table->fields[i]);
        alignment = inner > alignment ? inner : alignment;
    }
    return alignment;
}

/* Walks the struct in the order of its members. A gap must be shorter than the alignment that
 * could explain it, which for a member of a nested struct is that struct's. */
static void require_cover(const char *where, const varve_table *table) {
    size_t covered = 0, widest = 1;
    for (size_t done = 0; done < table->field_count; done++) {
        const varve_field *next = NULL;
        for (const varve_field *field = table->fields; field < table->fields + table->field_count;
             field++) {
            next =
                field->offset >= covered && (!next || field->offset < next->offset) ? field : next;
            widest = alignment_of(field) > widest ? alignment_of(field) : widest;
        }
        require(next, where, "two rows overlap");
        size_t gap = next->offset - covered;
        require(gap < alignment_of(next) || (gap < widest && next->offset % widest == 0), where,
                "a member has no row");
        covered = next->offset + (next->list ? sizeof(VARVE_LIST(char)) : next->item_size);
    }
    require(table->field_count == 0 || table->record_size - covered < widest, where,
            "the last member has no row");
}

static void require_table(const char *owner, const varve_table *table, bool input) {
    if (table == NULL) {
        return;
    }
    require_cover(owner, table);
    for (size_t i = 0; i < table->field_count; i++) {
        const varve_field *field = &table->fields[i];
        char where[256];
        snprintf(where, sizeof where, "%s.%s", owner, field->name);
        require_help(where, field->help);
        for (size_t j = 0; j < i; j++) {
            require(strcmp(table->fields[j].name, field->name) != 0, where, "it is repeated");
        }
        bool number = field->type > VARVE_BOOL && field->type <= VARVE_REAL && !field->choices;
        require(!input || !number || field->min < field->max, where, "it needs a range");
        require(!field->list || field->max_count > 0, where, "it needs a max_count");
        require(input || (field->type <= VARVE_ID && !field->list), where, "it is not a column");
        require(field->type != VARVE_ASSET || field->asset, where, "it needs a kind of asset");
        if (field->type == VARVE_RECORD) {
            require(field->table && field->table->record_size == field->item_size, where,
                    "its table is of another struct");
            require_table(where, field->table, input);
        }
    }
}

static void tables_cover_their_structs_and_explain_each_key(void **state) {
    (void)state;
    const varve_subsystem *subsystem;
    for (size_t i = 0; (subsystem = subsystem_at(i)); i++) {
        require_help(subsystem->name, subsystem->help);
        require(subsystem->behaviour >= 1, subsystem->name, "it needs a behaviour version");
        require_table(subsystem->name, subsystem->params, true);
        for (size_t j = 0; j < subsystem->command_count; j++) {
            require_help(subsystem->commands[j].name, subsystem->commands[j].help);
            require_table(subsystem->commands[j].name, subsystem->commands[j].table, true);
        }
        for (size_t j = 0; j < subsystem->event_count; j++) {
            require_help(subsystem->events[j].name, subsystem->events[j].help);
            require_table(subsystem->events[j].name, subsystem->events[j].table, false);
        }
    }
}

static void require_quantities(const varve_quantity *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        require(rows[i].name, "a metric, timer or counter", "its row is missing");
        require_help(rows[i].name, rows[i].help);
    }
}

static void outputs_are_explained(void **state) {
    (void)state;
    const varve_subsystem *subsystem;
    for (size_t i = 0; (subsystem = subsystem_at(i)); i++) {
        require_quantities(subsystem->metrics, subsystem->metric_count);
        require_quantities(subsystem->timers, subsystem->timer_count);
        require_quantities(subsystem->counters, subsystem->counter_count);
        for (size_t j = 0; j < subsystem->array_count; j++) {
            require_help(subsystem->arrays[j].name, subsystem->arrays[j].help);
        }
        require(subsystem->check && subsystem->timer_count && subsystem->counter_count,
                subsystem->name, "it needs invariants, timers and counters");
    }
}

static void commands_leave_the_scripts_keys_alone(void **state) {
    (void)state;
    const varve_subsystem *subsystem;
    for (size_t i = 0; (subsystem = subsystem_at(i)); i++) {
        for (size_t j = 0; j < subsystem->command_count; j++) {
            const varve_table *table = subsystem->commands[j].table;
            for (size_t k = 0; table && k < table->field_count; k++) {
                require(!varve_kinds_include("do frame at every until when upon delay description",
                                             table->fields[k].name),
                        subsystem->commands[j].name, "one of its keys is a script entry's");
            }
        }
    }
}

static void builtins_are_in_name_order_and_have_no_hyphen(void **state) {
    (void)state;
    for (size_t i = 0; varve_builtin(i); i++) {
        assert_null(strchr(varve_builtin(i)->name, '-'));
        assert_true(i == 0 || strcmp(varve_builtin(i - 1)->name, varve_builtin(i)->name) < 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_cover_their_structs_and_explain_each_key),
        cmocka_unit_test(outputs_are_explained),
        cmocka_unit_test(commands_leave_the_scripts_keys_alone),
        cmocka_unit_test(builtins_are_in_name_order_and_have_no_hyphen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
