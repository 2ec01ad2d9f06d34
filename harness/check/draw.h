/* Draws random arguments for a field table. Values from the whole of a field's range would nearly
 * always miss the scene, so most are variations on what the scenario itself holds. */
#ifndef HARNESS_DRAW_H
#define HARNESS_DRAW_H

#include <varve/varve.h>

/* A value that the scenario gives to a field. */
typedef struct draw_example {
    const varve_field *field;
    const varve_value *value;
} draw_example;

typedef struct drawer {
    varve_memory *memory;
    const varve_world *world; /* whose entities are referred to */
    uint64_t stream, draws;
    VARVE_LIST(draw_example) examples;
    VARVE_LIST(varve_vec3) places; /* where the scenario puts things */
    unsigned names;                /* new ids so far */

    /* Of the command in hand. */
    varve_vec3 focus; /* its positions are around here */
    double reach;
    double fullness; /* the chance that an optional key is given */
    bool extreme;    /* one number is still to go to an edge of its range */
} drawer;

/* Takes examples from a record's keys, which must outlive the drawer. */
void draw_learn(drawer *d, const varve_table *table, const varve_value *record);

bool draw_chance(drawer *d, double probability);
size_t draw_below(drawer *d, size_t count);

/* Sets the keys of `args`. Each is in range, but together they may break a table's rules. */
void draw_arguments(drawer *d, const varve_command_type *type, varve_value *args);

#endif
