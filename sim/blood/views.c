/* Blood's arrays. Those of the drops are views straight into the pool. */
#include "blood/blood.h"

/* Corners go anticlockwise from the lower left. */
static bool read_quads(const varve_view *view, const size_t low[], const size_t high[], void *out) {
    const blood_state *blood = view->source;
    const double *centres[] = {blood->pool.x, blood->pool.y};
    double half = blood->params->particle_size / 2;
    const double corners[4][2] = {{-half, -half}, {half, -half}, {half, half}, {-half, half}};
    double *next = out;
    for (size_t drop = low[0]; drop < high[0]; drop++) {
        for (size_t corner = low[1]; corner < high[1]; corner++) {
            for (size_t axis = low[2]; axis < high[2]; axis++) {
                *next++ = centres[axis][drop] + corners[corner][axis];
            }
        }
    }
    return true;
}

static bool read_spill(const varve_view *view, const size_t low[], const size_t high[], void *out) {
    const blood_cells *cells = &((const blood_state *)view->source)->cells;
    double *next = out;
    for (size_t cell = low[0]; cell < high[0]; cell++) {
        varve_vec2 centre = blood_cell_point(cells, cells->known.keys[cell], 0.5, 0.5);
        double row[] = {centre.x, centre.y, cells->crowds[cell].count};
        for (size_t column = low[1]; column < high[1]; column++) {
            *next++ = row[column];
        }
    }
    return true;
}

static varve_view view_of(const blood_state *blood, size_t array, uint64_t stamp) {
    return (varve_view){
        .size = sizeof(varve_view),
        .array = &varve_blood_subsystem.arrays[array],
        .source = blood,
        .origin = {0, 0, blood->params->plane_z},
        .stamp = stamp,
    };
}

static void set_shape(varve_view *view, size_t rows, size_t columns, size_t depth) {
    view->rank = depth > 0 ? 3 : 2;
    view->shape[0] = rows;
    view->shape[1] = columns;
    view->shape[2] = depth;
}

static void publish_pairs(const blood_state *blood, size_t array, const double *x, const double *y,
                          varve_publisher *publisher) {
    varve_view view = view_of(blood, array, blood->pool.stamp);
    set_shape(&view, blood->pool.alive, 2, 0);
    view.strides[0] = sizeof(double);
    view.strides[1] = (const char *)y - (const char *)x;
    view.data = blood->pool.alive > 0 ? x : NULL;
    varve_publish(publisher, &view);
}

void blood_publish(const void *state, varve_publisher *publisher) {
    const blood_state *blood = state;
    publish_pairs(blood, BLOOD_POSITION, blood->pool.x, blood->pool.y, publisher);
    publish_pairs(blood, BLOOD_VELOCITY, blood->pool.vx, blood->pool.vy, publisher);

    varve_view spill = view_of(blood, BLOOD_SPILL, blood->cells.stamp);
    set_shape(&spill, blood->cells.known.count, 3, 0);
    spill.read = read_spill;
    varve_publish(publisher, &spill);

    varve_view quads = view_of(blood, BLOOD_QUADS, blood->pool.stamp);
    set_shape(&quads, blood->pool.alive, 4, 2);
    quads.read = read_quads;
    varve_publish(publisher, &quads);

    varve_view lines = view_of(blood, BLOOD_SEGMENTS, blood->surfaces.stamp);
    const blood_drawing *drawing = blood_surfaces_draw(&blood->surfaces);
    set_shape(&lines, drawing->lines.count, 2, 2);
    lines.data = drawing->lines.count > 0 ? drawing->lines.items : NULL;
    varve_publish(publisher, &lines);
}
