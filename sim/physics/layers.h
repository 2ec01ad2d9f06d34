/* Collision filtering: which movers and solids pass through each other. */
#ifndef PHYSICS_LAYERS_H
#define PHYSICS_LAYERS_H

#include <varve/table.h>

enum { PHYSICS_LAYERS = 32 };

/* The bits above the user's layers. */
#define PHYSICS_ACTOR_GROUP (UINT64_C(1) << PHYSICS_LAYERS)
#define PHYSICS_DEBRIS_GROUP (UINT64_C(2) << PHYSICS_LAYERS)

typedef struct physics_layer_def {
    int32_t layer;
    VARVE_LIST(int32_t) ignores;
} physics_layer_def;

/* The rows for a physics_layer_def called `member`. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot be parenthesised */
#define PHYSICS_LAYER_FIELDS(record, member)                                                       \
    {VARVE_FIELD_AS("layer", record, member.layer), .min = 0, .max = PHYSICS_LAYERS - 1,           \
     .help = "Its layer; terrain, sediment and rocks are in 0"},                                   \
    {VARVE_LIST_FIELD_AS("ignores", record, member.ignores), .min = 0, .max = PHYSICS_LAYERS - 1,  \
     .max_count = PHYSICS_LAYERS, .help = "The layers that it does not collide with"}
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

/* A bit for each group that something is in, and for each that it passes through. */
typedef struct physics_filter {
    uint64_t groups, ignored;
} physics_filter;

static inline physics_filter physics_filter_of(const physics_layer_def *def) {
    physics_filter filter = {UINT64_C(1) << (def->layer & (PHYSICS_LAYERS - 1)), 0};
    for (size_t i = 0; i < def->ignores.count; i++) {
        filter.ignored |= UINT64_C(1) << (def->ignores.items[i] & (PHYSICS_LAYERS - 1));
    }
    return filter;
}

static inline bool physics_filters_part(physics_filter a, physics_filter b) {
    return ((a.groups & b.ignored) | (b.groups & a.ignored)) != 0;
}

#endif
