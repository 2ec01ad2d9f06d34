/* Revealed resources: where they lie or fall, and how they break and are collected. */
#include "rocks/rocks.h"

#include "geometry/ray_box.h"

static const rocks_resource_def *def_of(const rocks_state *rocks, size_t index) {
    return &rocks->params->resources.items[(size_t)rocks->resources.items[index].kind];
}

static varve_id body_id(uint32_t serial) {
    return varve_mix(varve_id_of("rocks.resource"), serial);
}

varve_bounds rocks_resource_box(const rocks_state *rocks, size_t index) {
    uint32_t serial = rocks->resource_bodies.items[index];
    varve_body body = {.size = sizeof body};
    if (serial == 0 || !varve_body_get(rocks->context, body_id(serial), &body)) {
        return rocks->resources.items[index].box;
    }
    varve_vec3 half = varve_scale(def_of(rocks, index)->size, 0.5);
    return (varve_bounds){varve_sub(body.position, half), varve_add(body.position, half)};
}

/* Gives the last resource a body. One that cannot have it stays where it appears. */
static varve_status let_fall(rocks_state *rocks, const rocks_pose *from, varve_vec3 thrown) {
    size_t index = rocks->resources.count - 1;
    const rocks_resource_def *def = def_of(rocks, index);
    varve_vec3 centre = bounds_centre(rocks->resources.items[index].box);
    rocks_pose pose = {.loose = true,
                       .position = centre,
                       .axes = from->axes,
                       .velocity = rocks_pose_velocity(from, centre),
                       .spin = from->spin};
    if (!VARVE_PUSH(rocks->context->memory, &rocks->pieces,
                    (varve_piece){.shape.size = def->size})) {
        return VARVE_NO_MEMORY;
    }
    varve_body_def body = {.id = body_id(++rocks->bodies_made),
                           .velocity = thrown,
                           .mass = def->density * def->size.x * def->size.y * def->size.z,
                           .friction = 0.6,
                           .name = def->id,
                           .ignores_debris = true}; /* it starts inside that of its shard */
    varve_status status = rocks_add_body(rocks, body, &pose, varve_v3(0, 0, 0));
    if (status == VARVE_OK) {
        rocks->resource_bodies.items[index] = rocks->bodies_made;
        rocks->falling_resources++;
    }
    return status == VARVE_BAD_INPUT ? VARVE_OK : status;
}

varve_status rocks_reveal(rocks_state *rocks, varve_bounds box, uint32_t kind, varve_id formation,
                          const rocks_pose *from, const rocks_blast_args *blast) {
    varve_memory *memory = rocks->context->memory;
    if (!VARVE_PUSH(memory, &rocks->resources, (rocks_resource){box, kind, 0}) ||
        !VARVE_PUSH(memory, &rocks->resource_bodies, 0)) {
        return VARVE_NO_MEMORY;
    }
    const rocks_resource_def *def = &rocks->params->resources.items[kind];
    varve_vec3 centre = bounds_centre(box);
    rocks->resource_stamp = rocks->context->stamp;
    varve_emit(rocks->context, ROCKS_SPAWNED, def->id, &(varve_rocks_spawned){centre, formation});
    if (!def->falls || rocks->falling_resources >= (size_t)rocks->params->max_falling) {
        return VARVE_OK;
    }
    return let_fall(rocks, from, blast ? rocks_blast_velocity(blast, centre) : varve_v3(0, 0, 0));
}

static void drop_body(rocks_state *rocks, size_t index) {
    if (rocks->resource_bodies.items[index] != 0) {
        (void)varve_body_remove(rocks->context, body_id(rocks->resource_bodies.items[index]));
        rocks->falling_resources--;
    }
    rocks->resource_stamp = rocks->context->stamp;
}

static void move_resource(rocks_state *rocks, size_t to, size_t from) {
    rocks->resources.items[to] = rocks->resources.items[from];
    rocks->resource_bodies.items[to] = rocks->resource_bodies.items[from];
}

static void remove_resource(rocks_state *rocks, size_t index) {
    drop_body(rocks, index);
    rocks->resource_bodies.count = --rocks->resources.count;
    move_resource(rocks, index, rocks->resources.count);
}

void rocks_lose_fallen_resources(rocks_state *rocks) {
    for (size_t i = rocks->resources.count; rocks->falling_resources > 0 && i-- > 0;) {
        if (rocks->resource_bodies.items[i] == 0) {
            continue;
        }
        varve_vec3 fallen =
            varve_sub(rocks_resource_box(rocks, i).low, rocks->resources.items[i].box.low);
        if (varve_dot(fallen, rocks->down) > ROCKS_BOTTOMLESS) {
            remove_resource(rocks, i);
        }
    }
}

/* Stacks what a resource yields in its place: along x, then in rows along z, then in layers. */
static varve_status stack_yields(rocks_state *rocks, const rocks_resource_def *def,
                                 varve_bounds box) {
    static const rocks_pose still = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    varve_vec3 room = varve_scale(def->size, 1 + 1e-9);
    varve_vec3 at = {0};
    varve_vec3 used = {0};
    for (size_t i = 0; i < def->yields.count; i++) {
        uint32_t kind = rocks_kind_of(rocks->params, def->yields.items[i]);
        varve_vec3 size = rocks->params->resources.items[kind].size;
        if (at.x + size.x > room.x) {
            at = varve_v3(0, at.y, used.z);
        }
        if (at.z + size.z > room.z) {
            at = used = varve_v3(0, used.y, 0);
        }
        used = varve_highest(used, varve_add(at, size));
        varve_bounds place = bounds_shift((varve_bounds){at, varve_add(at, size)}, box.low);
        VARVE_TRY(rocks_reveal(rocks, place, kind, 0, &still, NULL));
        at.x += size.x;
    }
    return VARVE_OK;
}

varve_status rocks_damage_resource(rocks_state *rocks, size_t index, double damage,
                                   varve_rocks_blow row) {
    const rocks_resource_def *def = def_of(rocks, index);
    row.damage = rocks->resources.items[index].damage += damage;
    rocks->resource_stamp = rocks->context->stamp;
    bool breaks = row.damage >= def->health;
    varve_emit(rocks->context, breaks ? ROCKS_BROKEN : ROCKS_CHIPPED, def->id, &row);
    if (!breaks) {
        return VARVE_OK;
    }
    varve_bounds box = rocks_resource_box(rocks, index);
    remove_resource(rocks, index);
    return stack_yields(rocks, def, box);
}

size_t rocks_cast_resources(const rocks_state *rocks, const varve_ray *ray, varve_hit *hit) {
    size_t nearest = SIZE_MAX;
    for (size_t i = 0; i < rocks->resources.count; i++) {
        double t = ray_box_enter(ray->from, ray->along, rocks_resource_box(rocks, i), 1);
        if (t >= 0 && t < hit->t) {
            hit->t = t;
            nearest = i;
        }
    }
    if (nearest != SIZE_MAX) {
        varve_vec3 point = varve_advance(ray->from, ray->along, hit->t);
        varve_vec3 off = varve_sub(point, bounds_centre(rocks_resource_box(rocks, nearest)));
        varve_vec3 size = def_of(rocks, nearest)->size;
        int axis = longest_axis(varve_v3(off.x / size.x, off.y / size.y, off.z / size.z));
        double way = varve_component(off, axis) < 0 ? -1 : 1;
        hit->normal = rocks_with(varve_v3(0, 0, 0), axis, hit->t > 0 ? way : 0);
    }
    return nearest;
}

void rocks_push_resources(rocks_state *rocks, const rocks_blast_args *blast) {
    for (size_t i = 0; rocks->falling_resources > 0 && i < rocks->resources.count; i++) {
        const rocks_resource_def *def = def_of(rocks, i);
        varve_vec3 centre = bounds_centre(rocks_resource_box(rocks, i));
        if (rocks->resource_bodies.items[i] != 0 &&
            rocks_distance2(centre, blast->position) < blast->radius * blast->radius) {
            double mass = varve_min(def->density * def->size.x * def->size.y * def->size.z, 1e9);
            varve_body_push(rocks->context, body_id(rocks->resource_bodies.items[i]),
                            varve_scale(rocks_blast_velocity(blast, centre), mass), centre);
        }
    }
}

varve_status rocks_collect(void *state, const varve_call *call) {
    rocks_state *rocks = state;
    const rocks_collect_args *args = call->args;
    varve_vec3 position = args->position;
    VARVE_TRY(rocks_locate(rocks, args->follow, args->on_ground, &position));
    size_t count = 0;
    for (size_t i = 0; i < rocks->resources.count; i++) {
        varve_rocks_collected row = {bounds_centre(rocks_resource_box(rocks, i))};
        varve_id id = def_of(rocks, i)->id;
        if (rocks_distance2(row.position, position) <= args->radius * args->radius &&
            (!args->resource || args->resource == id)) {
            varve_emit(rocks->context, ROCKS_COLLECTED, id, &row);
            drop_body(rocks, i);
        } else {
            move_resource(rocks, count++, i);
        }
    }
    rocks->resources.count = rocks->resource_bodies.count = count;
    return VARVE_OK;
}
