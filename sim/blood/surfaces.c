/* Keeps the list of surfaces, and cuts them into segments. */
#include "blood/blood.h"

static varve_status index_surface(blood_surfaces *surfaces, varve_memory *memory, size_t place) {
    varve_id id = surfaces->list.items[place].id;
    return !id || hash_map_put(memory, &surfaces->places, id, place) ? VARVE_OK : VARVE_NO_MEMORY;
}

static blood_box bounds_of(const blood_surface *surface) {
    blood_box box = blood_no_box();
    for (size_t i = 0; i < surface->points.count; i++) {
        box = blood_box_with(box, surface->points.items[i]);
    }
    return box;
}

varve_status blood_surfaces_add(blood_surfaces *surfaces, varve_context *context,
                                const blood_surface *surface, double plane_z, blood_box *changed) {
    if (surfaces->point_count + surface->points.count > BLOOD_MAX_POINTS) {
        return varve_refuse(context, NULL, "blood's surfaces may have %d points in all",
                            BLOOD_MAX_POINTS);
    }
    if (!VARVE_RESERVE(context->memory, &surfaces->list, surfaces->list.count + 1)) {
        return VARVE_NO_MEMORY;
    }
    blood_surface *added = &surfaces->list.items[surfaces->list.count];
    VARVE_TRY(varve_record_copy(context->memory, &blood_surface_table, added, surface));
    /* Once and for all, so that the surface stays put when the ground is dug. */
    for (size_t i = 0; added->on_ground && i < added->points.count; i++) {
        varve_vec2 *point = &added->points.items[i];
        point->y += varve_ground(context, point->x, plane_z);
    }
    added->on_ground = false;
    surfaces->list.count++;
    surfaces->point_count += added->points.count;
    surfaces->stale = true;
    *changed = bounds_of(added);
    return index_surface(surfaces, context->memory, surfaces->list.count - 1);
}

bool blood_surfaces_remove(blood_surfaces *surfaces, varve_id id, blood_box *changed) {
    size_t place = hash_map_find(&surfaces->places, id);
    if (place == HASH_MAP_ABSENT) {
        return false;
    }
    blood_surface *surface = &surfaces->list.items[place];
    *changed = bounds_of(surface);
    surfaces->point_count -= surface->points.count;
    surfaces->stale = true;
    hash_map_remove(&surfaces->places, id);
    varve_record_free(&blood_surface_table, surface);
    *surface = (blood_surface){0};
    return true;
}

/* Closes the gaps that removals left, which keeps the order of the rest. */
static varve_status pack_and_index(blood_surfaces *surfaces, varve_memory *memory) {
    size_t kept = 0;
    hash_map_clear(&surfaces->places);
    surfaces->point_count = 0;
    for (size_t i = 0; i < surfaces->list.count; i++) {
        if (surfaces->list.items[i].points.count > 0) {
            surfaces->point_count += surfaces->list.items[i].points.count;
            surfaces->list.items[kept++] = surfaces->list.items[i];
        }
    }
    surfaces->list.count = kept;
    for (size_t i = 0; i < kept; i++) {
        VARVE_TRY(index_surface(surfaces, memory, i));
    }
    return VARVE_OK;
}

/* The normal points up, or if the segment is upright, to its left: into an anticlockwise loop. */
static blood_segment segment_of(blood_line line) {
    varve_vec2 along = blood_sub(line.to, line.from);
    double length = sqrt(blood_dot(along, along));
    varve_vec2 left = {-along.y / length, along.x / length};
    if (along.x < 0) {
        return (blood_segment){line.from, blood_scale(left, -1), -length - BLOOD_ZONE, BLOOD_ZONE};
    }
    return (blood_segment){line.from, left, -BLOOD_ZONE, length + BLOOD_ZONE};
}

static void cut_into_segments(blood_surfaces *surfaces, const blood_surface *surface) {
    for (size_t i = 1; i < surface->points.count; i++) {
        blood_line line = {surface->points.items[i - 1], surface->points.items[i]};
        /* A repeated point has no direction, and its neighbours' zones cover it. */
        if (blood_max_norm(blood_sub(line.to, line.from)) > 1e-12) {
            surfaces->lines.items[surfaces->lines.count++] = line;
            surfaces->segments.items[surfaces->segments.count++] = segment_of(line);
        }
    }
}

varve_status blood_surfaces_refresh(blood_surfaces *surfaces, varve_context *context) {
    if (!surfaces->stale) {
        return VARVE_OK;
    }
    VARVE_TRY(pack_and_index(surfaces, context->memory));
    if (!VARVE_RESERVE(context->memory, &surfaces->lines, surfaces->point_count) ||
        !VARVE_RESERVE(context->memory, &surfaces->segments, surfaces->point_count)) {
        return VARVE_NO_MEMORY;
    }
    surfaces->lines.count = surfaces->segments.count = 0;
    surfaces->hash = 0;
    for (size_t i = 0; i < surfaces->list.count; i++) {
        cut_into_segments(surfaces, &surfaces->list.items[i]);
        surfaces->hash = varve_mix(surfaces->hash, surfaces->list.items[i].id);
        surfaces->hash = varve_mix(surfaces->hash, surfaces->lines.count);
    }
    VARVE_TRY(blood_grid_build(&surfaces->grid, context->memory, surfaces->lines.items,
                               surfaces->lines.count));
    surfaces->stamp = context->stamp;
    surfaces->stale = false;
    return VARVE_OK;
}

blood_contact blood_cast_all(const blood_surfaces *surfaces, blood_line move) {
    blood_contact contact = {.t = VARVE_MISS};
    for (uint32_t i = 0; i < surfaces->segments.count; i++) {
        blood_cast_segment(surfaces->segments.items, i, move, &contact);
    }
    return contact;
}
