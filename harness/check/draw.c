/* Random values for fields. Only the library's own maths is used, and one draw to a statement, so
 * that a seed gives the same commands on every machine. */
#include "check/draw.h"

#include <stdio.h>
#include <string.h>

/* ---- Dice ----------------------------------------------------------------------------------- */

static double between(drawer *d, double low, double high) {
    return varve_random_between(d->stream, d->draws++, low, high);
}

/* As likely to be in any one octave as in another. */
static double magnitude(drawer *d, double low, double high) {
    return varve_exp(between(d, varve_log(low), varve_log(high)));
}

bool draw_chance(drawer *d, double probability) {
    return between(d, 0, 1) < probability;
}

size_t draw_below(drawer *d, size_t count) {
    return (size_t)(varve_random(d->stream, d->draws++) % count);
}

static varve_vec3 in_cube(drawer *d, double half) {
    varve_vec3 v;
    v.x = between(d, -half, half);
    v.y = between(d, -half, half);
    v.z = between(d, -half, half);
    return v;
}

/* ---- Examples ------------------------------------------------------------------------------- */

static bool has_unit(const varve_field *field, const char *unit) {
    return field->unit && strcmp(field->unit, unit) == 0;
}

/* Metres or whole cells that may be far to either side of 0. */
static bool is_place(const varve_field *field) {
    return field->length > 1 && !field->nonzero && field->min < 0 &&
           (field->type == VARVE_INT || has_unit(field, "m"));
}

static varve_vec3 vector_of(const varve_value *value) {
    if (varve_value_kind(value) == VARVE_NUMBER) {
        return varve_v3(varve_value_number(value), 0, 0);
    }
    const varve_value *x = varve_value_first(value), *y = varve_value_next(x);
    return varve_v3(varve_value_number(x), varve_value_number(y),
                    varve_value_number(varve_value_next(y)));
}

static void learn_item(drawer *d, const varve_field *field, const varve_value *value) {
    if (field->type == VARVE_RECORD) {
        draw_learn(d, field->table, value);
    } else if (VARVE_PUSH(d->memory, &d->examples, (draw_example){field, value}) &&
               is_place(field)) {
        (void)VARVE_PUSH(d->memory, &d->places, vector_of(value));
    }
}

void draw_learn(drawer *d, const varve_table *table, const varve_value *record) {
    for (size_t i = 0; table && i < table->field_count; i++) {
        const varve_field *field = &table->fields[i];
        const varve_value *value = varve_value_find(record, field->name);
        if (value && !field->list) {
            learn_item(d, field, value);
        }
        for (value = field->list ? varve_value_first(value) : NULL; value;
             value = varve_value_next(value)) {
            learn_item(d, field, value);
        }
    }
}

static bool akin(const varve_field *a, const varve_field *b) {
    return a->type == b->type && a->length == b->length && a->asset == b->asset &&
           strcmp(a->name, b->name) == 0;
}

/* A value of this very field if the scenario has any, or else of one like it, or else NULL. */
static const varve_value *example_for(drawer *d, const varve_field *field) {
    for (int loose = 0; loose < 2; loose++) {
        const varve_value *chosen = NULL;
        for (size_t i = 0, seen = 0; i < d->examples.count; i++) {
            const draw_example *example = &d->examples.items[i];
            if ((loose ? akin(example->field, field) : example->field == field) &&
                draw_below(d, ++seen) == 0) {
                chosen = example->value;
            }
        }
        if (chosen) {
            return chosen;
        }
    }
    return NULL;
}

static varve_vec3 some_place(drawer *d) {
    return d->places.count ? d->places.items[draw_below(d, d->places.count)] : varve_v3(0, 0, 0);
}

/* ---- Numbers -------------------------------------------------------------------------------- */

static varve_vec3 draw_direction(drawer *d) {
    size_t sort = draw_below(d, 3);
    if (sort == 0) {
        return varve_sub(some_place(d), d->focus);
    }
    varve_vec3 v = in_cube(d, 1);
    /* Along an axis or a diagonal, rays meet edges and corners exactly. */
    return sort == 1 ? varve_v3(rint(v.x), rint(v.y), rint(v.z)) : v;
}

static varve_vec3 draw_place(drawer *d, const varve_field *field) {
    /* The field's own examples suit a position that is relative to something. */
    const varve_value *example = draw_chance(d, 0.3) ? example_for(d, field) : NULL;
    varve_vec3 centre = example ? vector_of(example) : d->focus;
    return draw_chance(d, 0.1) ? centre : varve_add(centre, in_cube(d, d->reach));
}

static double vary(drawer *d, const varve_field *field, double usual) {
    if (has_unit(field, "deg") && field->min < 0) {
        return draw_chance(d, 0.5) ? 45 * rint(between(d, -4, 4)) : between(d, -180, 180);
    }
    if (field->max - field->min <= (field->type == VARVE_REAL ? 2 : 1000) && draw_chance(d, 0.5)) {
        return between(d, field->min, field->max);
    }
    if (draw_chance(d, 0.1)) {
        return field->min <= 0 ? 0 : usual;
    }
    double size = usual != 0 ? fabs(usual) * magnitude(d, 0.3, 3) : magnitude(d, 0.1, 10);
    return field->min < 0 && draw_chance(d, 0.5) ? -size : size;
}

static varve_vec3 draw_near_usual(drawer *d, const varve_field *field) {
    const varve_value *example = example_for(d, field);
    varve_vec3 usual = example                           ? vector_of(example)
                       : !varve_field_has_default(field) ? varve_v3(0, 0, 0)
                       : field->length > 1               ? field->initial_vector
                                                         : varve_v3(field->initial, 0, 0);
    usual.x = vary(d, field, usual.x);
    usual.y = vary(d, field, usual.y);
    usual.z = vary(d, field, usual.z);
    return usual;
}

/* Short numbers make a failure easier to read, and round ones make ties. */
static double tidy(const varve_field *field, double number, bool round) {
    double steps = field->type != VARVE_REAL ? 1 : fabs(number) < 0.25 ? 1e4 : round ? 2 : 1e3;
    return varve_clamp(rint(number * steps) / steps + 0.0, field->min, field->max);
}

static void draw_numbers(drawer *d, const varve_field *field, varve_value *value) {
    varve_vec3 v = field->nonzero    ? draw_direction(d)
                   : is_place(field) ? draw_place(d, field)
                                     : draw_near_usual(d, field);
    bool round = draw_chance(d, 0.3);
    double numbers[] = {tidy(field, v.x, round), tidy(field, v.y, round), tidy(field, v.z, round)};
    size_t length = field->planar ? 2 : field->length;
    if (d->extreme && draw_chance(d, 0.4)) {
        d->extreme = false;
        size_t axis = draw_below(d, length + 1); /* one of them, or all */
        double edge = draw_chance(d, 0.5) ? field->min : field->max;
        for (size_t i = 0; i < length; i++) {
            numbers[i] = i == axis || axis == length ? edge : numbers[i];
        }
    }
    if (length == 1) {
        varve_set_number(value, "", numbers[0]);
    } else {
        varve_set_numbers(value, "", numbers, length);
    }
}

/* ---- Names and records ---------------------------------------------------------------------- */

static const char *some_entity(drawer *d, const char *kinds) {
    const char *chosen = NULL;
    for (size_t i = 0, seen = 0; i < varve_world_count(d->world, VARVE_ALL_ENTITIES); i++) {
        if (varve_kinds_include(kinds, varve_world_entity_kind(d->world, i)) &&
            draw_below(d, ++seen) == 0) {
            chosen = varve_world_name(d->world, VARVE_ALL_ENTITIES, i);
        }
    }
    return chosen;
}

static bool draw_id(drawer *d, const varve_field *field, bool patch, varve_value *value) {
    char fresh[32];
    const char *kinds = field->declares ? field->declares : field->refers, *name = fresh;
    if (field->declares && !patch) {
        do {
            snprintf(fresh, sizeof fresh, "chaos%u", ++d->names);
        } while (varve_world_find(d->world, VARVE_ALL_ENTITIES, fresh, &(size_t){0}, NULL) ==
                 VARVE_OK);
    } else {
        name = kinds ? some_entity(d, kinds) : NULL;
    }
    return name && varve_set_text(value, "", name);
}

static void draw_record(drawer *d, const varve_table *table, bool patch, varve_value *record);

/* False if there is nothing that the field could be given. */
static bool draw_item(drawer *d, const varve_field *field, bool patch, varve_value *value) {
    if (field->type == VARVE_ID) {
        return draw_id(d, field, patch, value);
    }
    if (field->type == VARVE_TEXT || field->type == VARVE_ASSET) {
        const varve_value *example = example_for(d, field);
        return example && varve_set_copy(value, "", example);
    }
    if (field->type == VARVE_RECORD) {
        draw_record(d, field->table, false, varve_set_kind(value, "", VARVE_OBJECT));
    } else if (field->type == VARVE_BOOL) {
        varve_set_flag(value, "", draw_chance(d, 0.5));
    } else if (field->choices) {
        size_t count = 1;
        while (field->choices[count]) {
            count++;
        }
        varve_set_text(value, "", field->choices[draw_below(d, count)]);
    } else {
        draw_numbers(d, field, value);
    }
    return true;
}

static bool draw_list(drawer *d, const varve_field *field, varve_value *list) {
    size_t count = field->min_count + draw_below(d, 4);
    varve_set_kind(list, "", VARVE_SEQUENCE);
    for (size_t i = 0; i < count && i < field->max_count; i++) {
        if (!draw_item(d, field, false, varve_value_append(list, NULL))) {
            return false;
        }
    }
    return true;
}

static void draw_record(drawer *d, const varve_table *table, bool patch, varve_value *record) {
    for (size_t i = 0; table && i < table->field_count; i++) {
        const varve_field *field = &table->fields[i];
        bool needed = patch ? strcmp(field->name, "id") == 0 : field->required;
        /* Left to their defaults, all new things would pile up at the origin. */
        bool likely = !patch && !field->list && is_place(field);
        if (needed || draw_chance(d, likely ? 0.9 : d->fullness)) {
            varve_value *value = varve_value_append(record, field->name);
            if (!(field->list ? draw_list(d, field, value) : draw_item(d, field, patch, value))) {
                varve_value_remove(value);
            }
        }
    }
}

void draw_arguments(drawer *d, const varve_command_type *type, varve_value *args) {
    d->focus = some_place(d);
    d->reach = magnitude(d, 0.1, 5);
    d->fullness = between(d, 0.1, 0.7);
    d->extreme = draw_chance(d, 0.1);
    draw_record(d, type->table, type->patches, args);
}
