/* An actor's limbs: the default figure, and where its sway puts them. */
#include "physics/actors/actors.h"

#define THINNEST_DEFAULT 0.12

/* Heights are shares of the actor's height, and the rest are shares of its radius. */
static const struct {
    double y, z, radius, height;
} default_limbs[] = {
    {.y = 0.43, .radius = 0.4},                              /* head */
    {.y = 0.22, .radius = 0.75, .height = 0.3},              /* chest */
    {.y = 0.02, .radius = 0.65},                             /* waist */
    {.y = -0.25, .z = -0.35, .radius = 0.42, .height = 0.5}, /* legs */
    {.y = -0.25, .z = 0.35, .radius = 0.42, .height = 0.5},
};

static varve_shape limb_of(const physics_actor_def *def, size_t index) {
    if (def->limbs.items != NULL) {
        return def->limbs.items[index];
    }
    double radius = varve_max(default_limbs[index].radius * def->radius, THINNEST_DEFAULT);
    double height = default_limbs[index].height * def->height;
    return (varve_shape){.kind = height > 2 * radius ? VARVE_CAPSULE : VARVE_SPHERE,
                         .radius = radius,
                         .height = height,
                         .position = {0, default_limbs[index].y * def->height,
                                      default_limbs[index].z * def->radius}};
}

varve_status physics_make_limbs(varve_memory *memory, physics_actor *actor) {
    size_t count =
        actor->def.limbs.items != NULL ? actor->def.limbs.count : VARVE_COUNT(default_limbs);
    if (!VARVE_RESIZE(memory, &actor->limbs, count) ||
        !VARVE_RESIZE(memory, &actor->limb_outlines, count)) {
        return VARVE_NO_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        varve_shape limb = limb_of(&actor->def, i);
        varve_convex shape = varve_convex_of(&limb);
        actor->limbs.items[i] = shape;
        actor->limb_outlines.items[i] = (physics_outline){
            .rotation = limb.rotation, .half = shape.half, .radius = shape.radius};
    }
    return VARVE_OK;
}

/* The figure leans about its feet, and its top draws a figure of eight. */
void physics_place_limbs(physics_actor *actor, varve_vec3 centre, double time) {
    const physics_actor_def *def = &actor->def;
    double angle = 360 * fmod(time * def->sway_frequency, 1);
    varve_vec3 lean = {def->sway * varve_sin_degrees(angle), 0,
                       def->sway * varve_sin_degrees(2 * angle) / 2};
    for (size_t i = 0; i < actor->limbs.count; i++) {
        varve_vec3 offset = limb_of(def, i).position;
        double height = varve_clamp(offset.y / def->height + 0.5, 0, 1);
        varve_vec3 limb = varve_add(centre, varve_advance(offset, lean, height));
        actor->limbs.items[i].centre = limb;
        actor->limb_outlines.items[i].centre = limb;
    }
}
