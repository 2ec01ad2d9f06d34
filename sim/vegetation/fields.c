/* Scatters a field's plants onto the ground, and finds those in a box. */
#include "vegetation/vegetation.h"

enum { PLANTS_A_CELL = 4, BATCH = 128 };

/* How far below its position a field looks for ground. */
#define DEEPEST 1e4

static uint32_t cell_along(double offset, double size, uint32_t cells) {
    return (uint32_t)varve_clamp((offset / size + 0.5) * cells, 0, cells - 1);
}

static uint32_t cell_of(const vegetation_stand *field, vegetation_spot spot) {
    const vegetation_scatter *scatter = field->scatter;
    return cell_along(spot.z, field->area.size.y, scatter->rows) * scatter->columns +
           cell_along(spot.x, field->area.size.x, scatter->columns);
}

static vegetation_spot spot_of(const vegetation_area *area, uint64_t stream, size_t draw) {
    double x = varve_random_unit(stream, 2 * draw) - 0.5;
    double z = varve_random_unit(stream, 2 * draw + 1) - 0.5;
    return (vegetation_spot){(float)(x * area->size.x), (float)(z * area->size.y)};
}

/* Places the plants along x and z, which depends on the seed and the field's keys alone. */
varve_status vegetation_lay_out(varve_context *context, vegetation_stand *stand) {
    const vegetation_area *area = &stand->area;
    vegetation_scatter *scatter = stand->scatter = varve_alloc(context->memory, 1, sizeof *scatter);
    if (scatter == NULL) {
        return VARVE_NO_MEMORY;
    }
    size_t count = (size_t)area->count;
    double wanted = 1 + (double)count / PLANTS_A_CELL;
    scatter->columns = (uint32_t)varve_clamp(sqrt(wanted * area->size.x / area->size.y), 1, wanted);
    scatter->rows = (uint32_t)(wanted / scatter->columns);
    size_t cells = (size_t)scatter->columns * scatter->rows;
    scatter->starts = varve_alloc(context->memory, cells + 1, sizeof *scatter->starts);
    scatter->spots = varve_alloc(context->memory, count, sizeof *scatter->spots);
    scatter->levels = varve_alloc(context->memory, count, sizeof *scatter->levels);
    if (scatter->starts == NULL || scatter->spots == NULL || scatter->levels == NULL) {
        return VARVE_NO_MEMORY;
    }

    /* A counting sort. Drawing each spot twice is cheaper than keeping it. */
    uint64_t stream = varve_stream(context, stand->def.id, "scatter");
    for (size_t draw = 0; draw < count; draw++) {
        scatter->starts[cell_of(stand, spot_of(area, stream, draw))]++;
    }
    for (size_t cell = 1; cell <= cells; cell++) {
        scatter->starts[cell] += scatter->starts[cell - 1];
    }
    for (size_t draw = 0; draw < count; draw++) {
        vegetation_spot spot = spot_of(area, stream, draw);
        scatter->spots[--scatter->starts[cell_of(stand, spot)]] = spot;
    }
    return VARVE_OK;
}

/* Asking the terrain for its height is far cheaper than casting down into it. So rays stop just
 * above it, and go on only where there is none, or where the field lies beneath its surface. */
static void drop_batch(varve_context *context, vegetation_stand *field, size_t first,
                       size_t count) {
    varve_vec3 origin = field->def.position;
    double top = origin.y + field->area.ceiling;
    varve_ray rays[BATCH] = {0};
    varve_hit hits[BATCH];
    double otherwise[BATCH];
    for (size_t i = 0; i < count; i++) {
        vegetation_spot spot = field->scatter->spots[first + i];
        varve_vec3 from = {origin.x + spot.x, top, origin.z + spot.z};
        double ground = varve_ground(context, from.x, from.z);
        bool terrain = ground != 0 && ground <= top;
        double bottom = terrain ? varve_min(ground + 1e-3, top) : origin.y - DEEPEST;
        rays[i] = (varve_ray){from, {0, bottom - top, 0}};
        otherwise[i] = terrain ? ground : origin.y;
    }
    varve_cast(context, VARVE_BLOCKS_MOTION, rays, hits, count);
    for (size_t i = 0; i < count; i++) {
        double y = hits[i].t <= 1 ? top + rays[i].along.y * hits[i].t : otherwise[i];
        /* Whole micrometres, so that the rounding of a long ray does not show on a level floor. */
        field->scatter->levels[first + i] = (float)(rint((y - origin.y) * 1e6) / 1e6 + 0.0);
    }
}

void vegetation_drop(varve_context *context, vegetation_stand *stand) {
    size_t count = (size_t)stand->area.count;
    for (size_t first = 0; first < count; first += BATCH) {
        drop_batch(context, stand, first, count - first < BATCH ? count - first : BATCH);
        if (first % (512 * (size_t)BATCH) == 0 && first > 0) {
            varve_progress(context, "scattering plants", first, count);
        }
    }
    if (count > 512 * (size_t)BATCH) {
        varve_progress(context, "scattering plants", count, count);
    }
    vegetation_measure_levels(stand);
}

void vegetation_measure_levels(vegetation_stand *stand) {
    vegetation_scatter *scatter = stand->scatter;
    for (int32_t i = 0; i < stand->area.count; i++) {
        float level = scatter->levels[i];
        scatter->lowest = i == 0 || level < scatter->lowest ? level : scatter->lowest;
        scatter->highest = i == 0 || level > scatter->highest ? level : scatter->highest;
    }
}

void vegetation_free_scatter(vegetation_stand *stand) {
    if (stand->scatter != NULL) {
        varve_free(stand->scatter->starts);
        varve_free(stand->scatter->spots);
        varve_free(stand->scatter->levels);
        varve_free(stand->scatter);
        stand->scatter = NULL;
    }
}

/* Gives the sink every plant whose root is in the box, and some beside it, in order. */
varve_status vegetation_search_field(const vegetation_stand *field, uint32_t stand,
                                     varve_bounds box, vegetation_plant_sink *sink, void *user) {
    const vegetation_scatter *scatter = field->scatter;
    varve_vec2 size = field->area.size;
    varve_vec3 low = varve_sub(box.low, field->def.position);
    varve_vec3 high = varve_sub(box.high, field->def.position);
    if (high.y < scatter->lowest || low.y > scatter->highest) {
        return VARVE_OK;
    }
    uint32_t left = cell_along(low.x, size.x, scatter->columns);
    uint32_t right = cell_along(high.x, size.x, scatter->columns);
    uint32_t last_row = cell_along(high.z, size.y, scatter->rows);
    for (uint32_t row = cell_along(low.z, size.y, scatter->rows); row <= last_row; row++) {
        const uint32_t *starts = &scatter->starts[(size_t)row * scatter->columns];
        for (uint32_t index = starts[left]; index < starts[right + 1]; index++) {
            VARVE_TRY(sink(user, stand, index));
        }
    }
    return VARVE_OK;
}
