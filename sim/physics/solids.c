/* The fixed solids, and how they answer the world's queries. */
#include "physics/physics.h"

enum { BLOCKS = VARVE_BLOCKS_LIGHT | VARVE_BLOCKS_MOTION };

static physics_solid solid_of(const physics_solid_def *def) {
    varve_convex shape = varve_convex_of(&def->shape);
    return (physics_solid){shape, {shape.centre, def->shape.rotation, shape.half, shape.radius}};
}

/* The padding covers the rounding of a ray's test against the box. */
static varve_bounds solid_box(const void *user, size_t item) {
    const physics_state *physics = user;
    return varve_bounds_grow(varve_convex_bounds(&physics->solids.items[item].shape), 1e-7);
}

/* Commands only mark the tree, so that many in one frame cost one build. */
void physics_index_solids(physics_state *physics) {
    if (physics->solid_tree_stale) {
        physics_tree_build(&physics->solid_tree, physics->solids.count, solid_box, physics);
        physics->solid_tree_stale = false;
    }
}

static void note_change(physics_state *physics) {
    physics->solid_tree_stale = true;
    physics->solid_stamp = physics->context->stamp;
}

varve_status physics_add_solid(physics_state *physics, const physics_solid_def *def) {
    varve_memory *memory = physics->context->memory;
    physics_solid_def placed = *def;
    placed.shape.position = physics_locate(physics, def->shape.position, def->on_ground);
    placed.on_ground = false;
    if (!physics_tree_reserve(&physics->solid_tree, memory, physics->solids.count + 1) ||
        !VARVE_PUSH(memory, &physics->solid_defs, placed) ||
        !VARVE_PUSH(memory, &physics->solids, solid_of(&placed))) {
        return VARVE_NO_MEMORY;
    }
    note_change(physics);
    return VARVE_OK;
}

void physics_remove_solid(physics_state *physics, varve_id id) {
    for (size_t i = 0; i < physics->solids.count; i++) {
        if (physics->solid_defs.items[i].id == id) {
            varve_changed(physics->context, (varve_change){solid_box(physics, i), BLOCKS, false});
            physics->solid_defs.items[i] = physics->solid_defs.items[--physics->solid_defs.count];
            physics->solids.items[i] = physics->solids.items[--physics->solids.count];
            note_change(physics);
            return;
        }
    }
}

varve_status physics_derive_solids(physics_state *physics) {
    varve_memory *memory = physics->context->memory;
    size_t count = physics->solid_defs.count;
    if (!physics_tree_reserve(&physics->solid_tree, memory, count) ||
        !VARVE_RESIZE(memory, &physics->solids, count)) {
        return VARVE_NO_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        physics->solids.items[i] = solid_of(&physics->solid_defs.items[i]);
    }
    note_change(physics);
    physics_index_solids(physics);
    return VARVE_OK;
}

/* A huge finite value stands in for infinity, which would give NaN on a box's face. */
static double reciprocal(double x) {
    return fabs(x) > 1e-200 ? 1 / x : 1e200;
}

static varve_vec3 inverse_of(varve_vec3 v) {
    return varve_v3(reciprocal(v.x), reciprocal(v.y), reciprocal(v.z));
}

static bool crosses(const varve_bounds *box, varve_vec3 from, varve_vec3 inverse, double until) {
    varve_vec3 to_low = varve_mul(varve_sub(box->low, from), inverse);
    varve_vec3 to_high = varve_mul(varve_sub(box->high, from), inverse);
    varve_vec3 in = varve_lowest(to_low, to_high);
    varve_vec3 out = varve_highest(to_low, to_high);
    return varve_max(varve_max(in.x, in.y), varve_max(in.z, 0)) <=
           varve_min(varve_min(out.x, out.y), varve_min(out.z, until));
}

static void cast_one(const physics_state *physics, const varve_ray *ray, varve_hit *hit) {
    const physics_node *nodes = physics->solid_tree.nodes.items;
    varve_vec3 inverse = inverse_of(ray->along);
    bool ours = false;
    uint32_t stack[40];
    size_t depth = 0;
    stack[depth++] = 0;
    while (depth > 0) {
        uint32_t at = stack[--depth];
        const physics_node *node = &nodes[at];
        if (!crosses(&node->box, ray->from, inverse, varve_min(hit->t, 1))) {
            continue;
        }
        if (node->item == PHYSICS_NONE) {
            /* The nearer child goes on top, since a hit in it prunes the other. */
            bool rising = varve_component(ray->along, (int)node->axis) >= 0;
            stack[depth++] = rising ? nodes[at + 1].after : at + 1;
            stack[depth++] = rising ? at + 1 : nodes[at + 1].after;
            continue;
        }
        varve_hit found = {.id = physics->solid_defs.items[node->item].id};
        if (varve_convex_cast(&physics->solids.items[node->item].shape, ray->from, ray->along,
                              &found.t, &found.normal) &&
            (found.t < hit->t || (ours && found.t == hit->t && found.id < hit->id))) {
            *hit = found;
            ours = true;
        }
    }
}

static void cast(void *self, uint32_t mask, const varve_ray *rays, varve_hit *hits, size_t count) {
    physics_state *physics = self;
    if ((mask & BLOCKS) == 0 || physics->solids.count == 0) {
        return;
    }
    physics_index_solids(physics);
    for (size_t i = 0; i < count; i++) {
        cast_one(physics, &rays[i], &hits[i]);
    }
}

static varve_part part_of(const physics_state *physics, uint32_t item) {
    return (varve_part){.shape = physics->solids.items[item].shape,
                        .id = physics->solid_defs.items[item].id};
}

/* Gives the sink each solid whose bounds a moving box meets, once however long the way is. */
void physics_gather_along(const physics_state *physics, varve_bounds box, varve_vec3 along,
                          varve_part_sink *sink, void *user) {
    const physics_tree *tree = &physics->solid_tree;
    varve_vec3 inverse = inverse_of(along);
    for (uint32_t at = 0; at < tree->nodes.count;) {
        const physics_node *node = &tree->nodes.items[at];
        varve_bounds shifts = {varve_sub(node->box.low, box.high),
                               varve_sub(node->box.high, box.low)};
        bool met = crosses(&shifts, varve_v3(0, 0, 0), inverse, 1);
        if (met && node->item != PHYSICS_NONE) {
            varve_part part = part_of(physics, node->item);
            sink(user, &part);
        }
        at = met ? at + 1 : node->after;
    }
}

static bool gather(void *self, uint32_t mask, varve_bounds box, varve_part_sink *sink, void *user) {
    physics_state *physics = self;
    if ((mask & BLOCKS) == 0) {
        return true;
    }
    physics_index_solids(physics);
    uint32_t cursor = 0;
    uint32_t item;
    while ((item = physics_tree_next(&physics->solid_tree, &box, &cursor)) != PHYSICS_NONE) {
        varve_part part = part_of(physics, item);
        if (!sink(user, &part)) {
            return false;
        }
    }
    return true;
}

const varve_solids physics_solids = {
    .size = sizeof(varve_solids), .mask = BLOCKS, .cast = cast, .gather = gather};
