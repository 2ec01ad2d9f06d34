/* The arrays of the bodies that are not one plain shape. They are worked out only when read. */
#include "physics/physics.h"
#include "physics/rigid/body.h"

static bool is_drawn(const physics_mover *mover) {
    return mover->rigid != NULL && !mover->body->hidden && !physics_is_plain(&mover->body->def);
}

static bool is_hull(const rigid_piece *piece) {
    return piece->shape.hull != NULL && !piece->is_box;
}

/* Takes the rows of an array in turn, and writes what is asked of those in a range. */
typedef struct row_writer {
    size_t row, rank;
    const size_t *low, *high;
    double *out;   /* NULL to count */
    varve_id *ids; /* if not NULL, it takes each counted row's body */
} row_writer;

static void write_row(row_writer *writer, const double *values) {
    size_t row = writer->row++;
    if (writer->out == NULL || row < writer->low[0] || row >= writer->high[0]) {
        return;
    }
    for (size_t i = writer->low[1]; i < writer->high[1]; i++) {
        if (writer->rank == 2) {
            *writer->out++ = values[i];
        }
        for (size_t j = writer->rank == 3 ? writer->low[2] : 0;
             writer->rank == 3 && j < writer->high[2]; j++) {
            *writer->out++ = values[3 * i + j];
        }
    }
}

static void write_shape(row_writer *writer, const physics_mover *mover, const rigid_piece *piece) {
    varve_convex shape = rigid_piece_shape(mover, piece);
    varve_vec3 degrees = writer->out != NULL ? matrix_degrees(&shape.axes) : shape.half;
    write_row(writer,
              (const double[]){shape.centre.x, shape.centre.y, shape.centre.z, degrees.x, degrees.y,
                               degrees.z, shape.half.x, shape.half.y, shape.half.z, shape.radius});
}

static void write_triangles(row_writer *writer, const physics_mover *mover,
                            const rigid_piece *piece) {
    const hull *shape = piece->shape.hull;
    rigid_pose whole = rigid_pose_of(mover), pose = rigid_piece_pose(&whole, piece);
    for (const hull_face *face = shape->faces; face < shape->faces + shape->face_count; face++) {
        if (writer->out == NULL) {
            writer->row += face->count > 2 ? face->count - 2U : 0;
            continue;
        }
        const uint8_t *corners = shape->corners + face->first;
        for (uint32_t i = 2; i < face->count; i++) {
            varve_vec3 a = rigid_to_outer(&pose, shape->vertices[corners[0]]);
            varve_vec3 b = rigid_to_outer(&pose, shape->vertices[corners[i - 1]]);
            varve_vec3 c = rigid_to_outer(&pose, shape->vertices[corners[i]]);
            write_row(writer, (const double[]){a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z});
        }
    }
}

static void write_rows(const physics_state *physics, row_writer *writer) {
    for (size_t i = 0;
         i < physics->movers.count && (writer->out == NULL || writer->row < writer->high[0]); i++) {
        const physics_mover *mover = &physics->movers.items[i];
        for (uint32_t j = 0; is_drawn(mover) && j < mover->rigid->collider->piece_count; j++) {
            const rigid_piece *piece = &mover->rigid->collider->pieces[j];
            size_t first = writer->row;
            if (is_hull(piece) && writer->rank == 3) {
                write_triangles(writer, mover, piece);
            } else if (!is_hull(piece) && writer->rank == 2) {
                write_shape(writer, mover, piece);
            }
            for (; writer->ids != NULL && first < writer->row; first++) {
                if (first >= writer->low[0] && first < writer->high[0]) {
                    *writer->ids++ = mover->id;
                }
            }
        }
    }
}

static bool read_rows(const varve_view *view, const size_t low[], const size_t high[], void *out) {
    write_rows(view->source, &(row_writer){0, view->rank, low, high, out, NULL});
    return true;
}

static bool read_ids(const varve_view *view, const size_t low[], const size_t high[], void *out) {
    write_rows(view->source, &(row_writer){0, (size_t)view->source_key, low, high, NULL, out});
    return true;
}

void rigid_publish(const physics_state *physics, const varve_array *array, const varve_array *ids,
                   varve_publisher *publisher) {
    bool shapes = array->role == VARVE_SHAPES;
    row_writer counter = {.rank = shapes ? 2 : 3};
    write_rows(physics, &counter);
    varve_view view = {.size = sizeof view,
                       .array = array,
                       .rank = (uint32_t)counter.rank,
                       .shape = {counter.row, shapes ? 10 : 3, shapes ? 0 : 3},
                       .read = read_rows,
                       .source = physics,
                       .stamp = physics->mover_stamp};
    if (counter.row > 0) {
        varve_publish(publisher, &view);
        varve_publish(publisher, &(varve_view){.size = sizeof view,
                                               .array = ids,
                                               .rank = 1,
                                               .shape = {counter.row},
                                               .read = read_ids,
                                               .source = physics,
                                               .source_key = counter.rank,
                                               .stamp = view.stamp});
    }
}
