/* Where the 3D world crosses the plane: rays against it, and the cache of where it is not. */
#include "blood/flight.h"

#include <string.h>

/* Tiles are large enough for a drop at this speed to stay within one. */
#define TILE_SPEED 15.0

/* Around a tile, for the rays' overshoot and for rounding. */
#define TILE_MARGIN 1e-3

static bool starts_inside(const varve_hit *hit) {
    return hit->t != VARVE_MISS && varve_dot(hit->normal, hit->normal) == 0;
}

void blood_world_contact(const blood_flight *flight, const varve_hit *hit, blood_contact *contact) {
    if (hit->t == VARVE_UNANSWERED || contact->t == VARVE_UNANSWERED) {
        contact->t = VARVE_UNANSWERED;
        return;
    }
    if (starts_inside(hit)) {
        *contact = (blood_contact){.t = 0};
        return;
    }
    /* A hit in the overshoot counts as one at the very end. */
    double t = hit->t * blood_overshoot(flight->leg);
    if (hit->t == VARVE_MISS || varve_min(t, 1) >= contact->t) {
        return;
    }
    varve_vec2 normal = {hit->normal.x, hit->normal.y};
    if (!(blood_max_norm(normal) > 1e-9)) {
        normal = blood_scale(flight->leg, -1); /* a face that lies in the plane, met edge on */
    }
    double length = sqrt(blood_dot(normal, normal));
    if (length > 1e-100) {
        normal = (varve_vec2){normal.x / length, normal.y / length};
        double closing = varve_max(-blood_dot(flight->leg, normal), 0);
        *contact = (blood_contact){varve_min(t, 1), normal, closing * t, closing, 0, 0};
    }
}

void blood_mover_contact(const blood_state *blood, const blood_flight *flight, const varve_hit *hit,
                         blood_contact *contact) {
    if (hit->t == VARVE_MISS) {
        return;
    }
    double before = contact->t;
    blood_world_contact(flight, hit, contact);
    if (contact->t != before) {
        contact->carrier = blood_carrier_number(&blood->carriers, hit->id);
    }
}

static bool is_inside(blood_state *blood, varve_vec2 point) {
    varve_ray ray = {{point.x, point.y, blood->params->plane_z}, {0, BLOOD_SKIN, 0}};
    varve_hit hit;
    varve_cast(blood->context, VARVE_BLOCKS_MOTION, &ray, &hit, 1);
    return starts_inside(&hit);
}

varve_vec2 blood_world_surface(blood_state *blood, varve_vec2 point) {
    static const varve_vec2 ways[] = {{0, 1}, {-1, 0}, {1, 0}, {0, -1}};
    static const double distances[] = {4 * BLOOD_SKIN, 1e-3, 2e-2};
    if (!is_inside(blood, point)) {
        return point;
    }
    for (size_t step = 0; step < VARVE_COUNT(distances); step++) {
        for (size_t way = 0; way < VARVE_COUNT(ways); way++) {
            varve_vec2 out = blood_advance(point, ways[way], distances[step]);
            blood_contact contact;
            blood_cast_binned(&blood->surfaces, &(blood_line){point, out}, &contact, 1);
            if (contact.t == VARVE_MISS && !is_inside(blood, out)) {
                return out;
            }
        }
    }
    return point;
}

varve_status blood_tiles_create(blood_tiles *tiles, varve_context *context, int32_t stride) {
    tiles->size = 0.25;
    while (tiles->size < TILE_SPEED * stride / context->tick_rate) {
        tiles->size *= 2;
    }
    tiles->per_metre = 1 / tiles->size;
    tiles->entries = varve_alloc(context->memory, BLOOD_TILES * BLOOD_TILES, sizeof(uint32_t));
    return tiles->entries ? VARVE_OK : VARVE_NO_MEMORY;
}

void blood_tiles_forget(blood_tiles *tiles, blood_box box) {
    /* An entry reaches two tiles and a margin past its own corner. */
    varve_ivec2 low = {blood_tile_of(tiles, box.low.x) - 3, blood_tile_of(tiles, box.low.y) - 3};
    int32_t columns = blood_tile_of(tiles, box.high.x) + 2 - low.x;
    int32_t rows = blood_tile_of(tiles, box.high.y) + 2 - low.y;
    rows = columns > BLOOD_TILES ? BLOOD_TILES : rows; /* other laps lie in other rows */
    for (int32_t row = 0; row < rows && row < BLOOD_TILES; row++) {
        for (int32_t column = 0; column < columns && column < BLOOD_TILES; column++) {
            tiles->entries[blood_tile_slot((varve_ivec2){low.x + column, low.y + row})] = 0;
        }
    }
}

void blood_tiles_forget_all(blood_tiles *tiles) {
    memset(tiles->entries, 0, BLOOD_TILES * BLOOD_TILES * sizeof *tiles->entries);
}

static bool is_near(const blood_tiles *tiles, varve_context *context, blood_box box,
                    double plane_z) {
    varve_bounds flat = {{box.low.x, box.low.y, plane_z}, {box.high.x, box.high.y, plane_z}};
    flat = varve_bounds_grow(flat, TILE_MARGIN);
    return varve_near(context, VARVE_BLOCKS_MOTION, flat) ||
           blood_movers_near(tiles->carriers, context, flat);
}

void blood_tiles_look(blood_tiles *tiles, varve_context *context, double plane_z) {
    double edge = 100 * VARVE_WORLD_EXTENT;
    tiles->needed = is_near(tiles, context, (blood_box){{-edge, -edge}, {edge, edge}}, plane_z);
}

blood_tile_state blood_tiles_learn(blood_tiles *tiles, varve_context *context, double plane_z,
                                   varve_ivec2 tile) {
    varve_vec2 low = {(tile.x - BLOOD_TILE_CENTRE) * tiles->size,
                      (tile.y - BLOOD_TILE_CENTRE) * tiles->size};
    blood_box box = {low, blood_advance(low, (varve_vec2){2, 2}, tiles->size)};
    bool solid = is_near(tiles, context, box, plane_z);
    tiles->entries[blood_tile_slot(tile)] = blood_tile_tag(tile) | (solid ? BLOOD_TILE_SOLID : 0);
    return solid ? BLOOD_NEAR_SOLIDS : BLOOD_CLEAR;
}
