/* Keeps the list of surfaces, and cuts them into segments. A change edits the grid, until the edits
 * have cost about as much as to build it again. */
#include "blood/blood.h"

/* No move meets it: its normal is zero, and it ends before it starts. */
static const blood_segment removed_segment = {.low = 1};

static blood_box bounds_of(const blood_surface *surface) {
    blood_box box = blood_no_box();
    for (size_t i = 0; i < surface->points.count; i++) {
        box = blood_box_with(box, surface->points.items[i]);
    }
    return box;
}

/* The next line of a surface; start `point` at 0. A repeated point has no direction, and its
 * neighbours' zones cover it. */
static bool next_line(const blood_surface *surface, size_t *point, blood_line *line) {
    while (++*point < surface->points.count) {
        *line = (blood_line){surface->points.items[*point - 1], surface->points.items[*point]};
        if (blood_max_norm(blood_sub(line->to, line->from)) > 1e-12) {
            return true;
        }
    }
    return false;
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

const blood_drawing *blood_surfaces_draw(const blood_surfaces *surfaces) {
    blood_drawing *drawing = surfaces->drawing;
    if (drawing->current) {
        return drawing;
    }
    drawing->hash = drawing->lines.count = 0;
    for (size_t i = 0; i < surfaces->list.count; i++) {
        const blood_surface *surface = &surfaces->list.items[i];
        blood_line line;
        for (size_t point = 0; next_line(surface, &point, &line);) {
            drawing->lines.items[drawing->lines.count++] = line;
        }
        if (surface->points.count > 0) {
            drawing->hash = varve_mix(varve_mix(drawing->hash, surface->id), drawing->lines.count);
        }
    }
    drawing->current = true;
    return drawing;
}

/* ---- Changes --------------------------------------------------------------------------------- */

static void note_change(blood_surfaces *surfaces, const varve_context *context) {
    surfaces->drawing->current = false;
    surfaces->stamp = context->stamp;
}

/* Gives up, and leaves the grid stale, once the cells written would have paid for a build. */
static varve_status insert_segments(blood_surfaces *surfaces, varve_context *context,
                                    const blood_surface *surface) {
    blood_line line;
    for (size_t point = 0; !surfaces->stale && next_line(surface, &point, &line);) {
        VARVE_TRY(blood_grid_insert(&surfaces->grid, context->memory, line,
                                    (uint32_t)surfaces->segments.count, &surfaces->cells_edited));
        if (!VARVE_PUSH(context->memory, &surfaces->segments, segment_of(line))) {
            return VARVE_NO_MEMORY;
        }
        varve_count(context, BLOOD_INDEXED, 1);
        surfaces->stale = surfaces->cells_edited >
                          blood_lattice_size(&surfaces->grid.fine) + 32 * surfaces->point_count;
    }
    return VARVE_OK;
}

varve_status blood_surfaces_add(blood_surfaces *surfaces, varve_context *context,
                                const blood_surface *surface, double plane_z, blood_box *changed) {
    if (surfaces->point_count + surface->points.count > BLOOD_MAX_POINTS) {
        return varve_refuse(context, NULL, "blood's surfaces may have %d points in all",
                            BLOOD_MAX_POINTS);
    }
    size_t place = surfaces->list.count;
    if (!VARVE_RESERVE(context->memory, &surfaces->list, place + 1) ||
        !VARVE_RESIZE(context->memory, &surfaces->first_segments, place + 1) ||
        (surface->id && !hash_map_put(context->memory, &surfaces->places, surface->id, place))) {
        return VARVE_NO_MEMORY;
    }
    blood_surface *added = &surfaces->list.items[place];
    VARVE_TRY(varve_record_copy(context->memory, &blood_surface_table, added, surface));
    /* Once and for all, so that the surface stays put when the ground is dug. */
    for (size_t i = 0; added->on_ground && i < added->points.count; i++) {
        varve_vec2 *point = &added->points.items[i];
        point->y += varve_ground(context, point->x, plane_z);
    }
    added->on_ground = false;
    surfaces->list.count++;
    surfaces->point_count += added->points.count;
    surfaces->first_segments.items[place] = (uint32_t)surfaces->segments.count;
    if (!VARVE_RESERVE(context->memory, &surfaces->drawing->lines, surfaces->point_count)) {
        return VARVE_NO_MEMORY;
    }
    note_change(surfaces, context);
    *changed = bounds_of(added);
    if (!surfaces->stale && !(blood_box_holds(&surfaces->grid.room, changed->low) &&
                              blood_box_holds(&surfaces->grid.room, changed->high))) {
        surfaces->stale = surfaces->outgrown = true;
    }
    return insert_segments(surfaces, context, added);
}

bool blood_surfaces_remove(blood_surfaces *surfaces, const varve_context *context, varve_id id,
                           blood_box *changed) {
    size_t place = hash_map_find(&surfaces->places, id);
    if (place == HASH_MAP_ABSENT) {
        return false;
    }
    blood_surface *surface = &surfaces->list.items[place];
    uint32_t segment = surfaces->first_segments.items[place];
    blood_line line;
    for (size_t point = 0; !surfaces->stale && next_line(surface, &point, &line); segment++) {
        blood_grid_unchain(&surfaces->grid, line, segment);
        surfaces->segments.items[segment] = removed_segment;
    }
    *changed = bounds_of(surface);
    surfaces->point_count -= surface->points.count;
    surfaces->points_removed += surface->points.count;
    note_change(surfaces, context);
    hash_map_remove(&surfaces->places, id);
    varve_record_free(&blood_surface_table, surface);
    *surface = (blood_surface){0};
    return true;
}

void blood_surfaces_pack(blood_surfaces *surfaces) {
    size_t kept = 0;
    for (size_t i = 0; i < surfaces->list.count; i++) {
        blood_surface surface = surfaces->list.items[i];
        if (surface.points.count > 0 && surface.id != 0 && kept < i && !surfaces->stale) {
            hash_map_probe(&surfaces->places, surface.id)->value = kept + 1;
        }
        surfaces->first_segments.items[kept] = surfaces->first_segments.items[i];
        surfaces->list.items[kept] = surface;
        kept += surface.points.count > 0;
    }
    surfaces->list.count = surfaces->first_segments.count = kept;
}

/* ---- Building -------------------------------------------------------------------------------- */

/* From the list alone, which may have been loaded. */
static varve_status cut_into_segments(blood_surfaces *surfaces, varve_memory *memory) {
    if (!VARVE_RESIZE(memory, &surfaces->first_segments, surfaces->list.count)) {
        return VARVE_NO_MEMORY;
    }
    blood_surfaces_pack(surfaces);
    hash_map_clear(&surfaces->places);
    surfaces->point_count = surfaces->segments.count = 0;
    for (size_t i = 0; i < surfaces->list.count; i++) {
        const blood_surface *surface = &surfaces->list.items[i];
        surfaces->point_count += surface->points.count;
        if ((surface->id && !hash_map_put(memory, &surfaces->places, surface->id, i)) ||
            !VARVE_RESERVE(memory, &surfaces->segments, surfaces->point_count) ||
            !VARVE_RESERVE(memory, &surfaces->drawing->lines, surfaces->point_count)) {
            return VARVE_NO_MEMORY;
        }
        surfaces->first_segments.items[i] = (uint32_t)surfaces->segments.count;
        blood_line line;
        for (size_t point = 0; next_line(surface, &point, &line);) {
            surfaces->segments.items[surfaces->segments.count++] = segment_of(line);
        }
    }
    return VARVE_OK;
}

/* Chains take memory and slow every cast, and so do removed segments. The map goes with the last
 * surface. */
static bool is_worn(const blood_surfaces *surfaces) {
    size_t build_cost = blood_lattice_size(&surfaces->grid.fine) / 8 + 4 * surfaces->point_count;
    size_t most_removed = surfaces->point_count > 0 ? surfaces->point_count + 64 : 0;
    return surfaces->grid.links.count + surfaces->chained_casts > build_cost ||
           surfaces->points_removed > most_removed;
}

varve_status blood_surfaces_refresh(blood_surfaces *surfaces, varve_context *context) {
    surfaces->cells_edited = 0;
    if (!surfaces->stale && !is_worn(surfaces)) {
        return VARVE_OK;
    }
    if (surfaces->stale) {
        note_change(surfaces, context);
    }
    VARVE_TRY(cut_into_segments(surfaces, context->memory));
    const blood_drawing *drawing = blood_surfaces_draw(surfaces);
    VARVE_TRY(blood_grid_build(&surfaces->grid, context->memory, drawing->lines.items,
                               drawing->lines.count, surfaces->outgrown));
    varve_count(context, BLOOD_INDEXED, drawing->lines.count);
    surfaces->stale = surfaces->outgrown = false;
    surfaces->chained_casts = surfaces->points_removed = 0;
    return VARVE_OK;
}

blood_contact blood_cast_all(const blood_surfaces *surfaces, blood_line move) {
    blood_contact contact = {.t = VARVE_MISS};
    for (uint32_t i = 0; i < surfaces->segments.count; i++) {
        blood_cast_segment(surfaces->segments.items, i, move, &contact);
    }
    return contact;
}
