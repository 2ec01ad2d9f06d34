/* Slides a capsule along what it meets, and takes it up steps and into raised openings. */
#include "physics/actors/stride.h"

double stride_travel(stride *move, varve_vec3 along, physics_hit *hit) {
    double share = 1;
    hit->t = VARVE_MISS;
    along = varve_scale(along, physics_share_in_world(move->shape.centre, along));
    if (varve_dot(along, along) > 0 &&
        physics_trace(move->physics, move->mover, &move->shape, along, hit)) {
        share = varve_clamp(hit->distance / -varve_dot(along, hit->normal), 0, hit->t);
        /* Undoes what the slop let it sink by, so that it does not add up. */
        varve_vec3 out = varve_scale(hit->normal, varve_min(-hit->distance, move->mover->slop));
        physics_hit behind;
        if (hit->distance < -1e-9 && hit->mover == NULL &&
            !physics_trace(move->physics, move->mover, &move->shape, out, &behind)) {
            move->shape.centre = varve_add(move->shape.centre, out);
        }
    }
    move->shape.centre = varve_advance(move->shape.centre, along, share);
    return share;
}

void stride_slide(stride *move, varve_vec3 wanted) {
    varve_vec3 along = wanted;
    varve_vec3 last_wall = {0};
    for (int i = 0; i < MOST_SLIDES; i++) {
        physics_hit hit;
        along = varve_scale(level(along), 1 - stride_travel(move, along, &hit));
        if (hit.t > 1) {
            return;
        }
        move->met[move->met_count++] = hit;
        if (hit.normal.y >= WALKABLE && !is_pushable(&hit)) {
            along.y = -varve_dot(along, hit.normal) / hit.normal.y;
            move->climbed = varve_max(move->climbed, hit.point.y - move->mover->box.low.y);
            continue;
        }
        assert(move->wall_count < MOST_SLIDES);
        move->walls[move->wall_count++] = hit;
        varve_vec3 wall = varve_normalize(level(hit.normal));
        along = varve_advance(along, wall, -varve_dot(along, wall));
        if (varve_dot(along, wanted) <= 0 || varve_dot(along, last_wall) < -1e-12) {
            return;
        }
        last_wall = wall;
    }
}

/* Feels for a surface to stand on, with a small sphere that goes down from a point. */
static bool feel_for_ground(const stride *move, varve_vec3 from, double depth,
                            physics_hit *ground) {
    varve_convex toe = move->shape;
    toe.centre = from;
    toe.half.y = 0;
    toe.radius = 10 * move->mover->slop;
    return physics_trace(move->physics, move->mover, &toe, varve_v3(0, -depth, 0), ground) &&
           ground->t > 0 && ground->normal.y >= WALKABLE;
}

static varve_vec3 beyond(const physics_hit *hit, double distance) {
    return varve_advance(hit->point, varve_normalize(level(hit->normal)), -distance);
}

/* On the edge of a step the capsule's own normal is steep, so the surface just beyond the edge is
 * what decides. */
bool stride_gives_footing(const stride *move, const physics_hit *hit) {
    if (hit->t > 1 || hit->normal.y < BAREST) {
        return false;
    }
    if (hit->normal.y >= WALKABLE || is_pushable(hit)) {
        return hit->normal.y >= WALKABLE;
    }
    double unit = 10 * move->mover->slop;
    varve_vec3 above = varve_add(beyond(hit, 3 * unit), varve_v3(0, 10 * unit, 0));
    physics_hit ground;
    return feel_for_ground(move, above, 20 * unit, &ground);
}

/* Tries the same walk from `rise` higher, and takes it if it gets farther by more than `margin` and
 * ends on its feet. Returns whether it was taken with nothing in its way. */
static bool step_up(stride *move, const stride *flat, varve_vec3 wanted, double rise,
                    double margin) {
    const physics_mover *mover = move->mover;
    stride over = {move->physics, move->mover, mover->shape, .wall_count = 0};
    physics_hit hit;
    double highest = mover->actor->def.step_height + 2 * mover->slop;
    stride_travel(&over, varve_v3(0, rise, 0), &hit);
    /* The first stride onto a step has to get well beyond the slop to find a hold on its edge. */
    double least = flat->walls[0].normal.y < 0.1 ? 10 * mover->slop : 0;
    stride_slide(&over, varve_scale(wanted, varve_max(least / varve_length(wanted), 1)));
    stride_travel(&over, varve_v3(0, mover->shape.centre.y - over.shape.centre.y, 0), &hit);
    double gain =
        varve_dot(varve_sub(over.shape.centre, move->shape.centre), varve_normalize(wanted));
    bool passed_over = hit.t > 1;
    bool stands = stride_gives_footing(&over, &hit) && !is_pushable(&hit) &&
                  hit.point.y - mover->box.low.y <= highest;
    if (gain > margin && over.climbed <= highest && (passed_over || stands)) {
        *move = over;
        return over.wall_count == 0;
    }
    return false;
}

/* Whether the capsule, from where it has got to and with its feet at some height, can bring its
 * middle over the edge that it has met. If not, what lies there is a niche and no way through. */
static bool fits_over(const stride *flat, const physics_hit *edge, double height) {
    stride over = {flat->physics, flat->mover, flat->shape, .wall_count = 0};
    over.shape.centre.y = height + (flat->mover->shape.centre.y - flat->mover->box.low.y);
    varve_vec3 inward = varve_scale(varve_normalize(level(edge->normal)), -1);
    double way = varve_max(varve_dot(varve_sub(edge->point, over.shape.centre), inward), 0);
    stride_slide(&over, varve_scale(inward, way + over.shape.radius));
    return varve_dot(varve_sub(over.shape.centre, edge->point), inward) >= 0;
}

/* Steps up by just the height of each floor that is found some way past an edge. The probes are
 * half the actor's height apart, so one starts in every opening that it fits. */
static bool step_into_opening(stride *move, const stride *flat, varve_vec3 wanted,
                              const physics_hit *edge, double past) {
    const physics_actor_def *def = &move->mover->actor->def;
    double feet = move->mover->box.low.y, slop = move->mover->slop, span = def->height / 2;
    varve_vec3 spot = beyond(edge, past);
    for (int probe = 0; probe * span <= def->step_height; probe++) {
        spot.y = feet + varve_min((probe + 1) * span, def->step_height) + 20 * slop;
        physics_hit floor;
        if (feel_for_ground(move, spot, spot.y - feet - probe * span, &floor) &&
            floor.point.y > feet && fits_over(flat, edge, floor.point.y) &&
            step_up(move, flat, wanted, floor.point.y - feet, slop / 100)) {
            return true;
        }
    }
    return false;
}

/* A whole step up clears most things. Under a lintel that is too high, so then it looks for the top
 * of what it has met: just past the edge, and farther in, in case the edge is bevelled. */
void stride_climb(stride *move, varve_vec3 wanted) {
    const physics_mover *mover = move->mover;
    const stride flat = *move;
    bool through = step_up(move, &flat, wanted, mover->actor->def.step_height, 1e-9);
    for (size_t i = 0; i < flat.met_count && !through; i++) {
        const physics_hit *edge = &flat.met[i];
        through = edge->normal.y > -BAREST && !is_pushable(edge) &&
                  (step_into_opening(move, &flat, wanted, edge, 30 * mover->slop) ||
                   step_into_opening(move, &flat, wanted, edge, mover->shape.radius));
    }
}
