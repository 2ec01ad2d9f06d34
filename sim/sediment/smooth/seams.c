/* Grooves where pieces meet. The vertices of the cells that a fracture crosses slide along the
 * surface on to its true boundary and sink, and those of the cells beside them slide to the
 * groove's lips. */
#include "sediment/smooth/smooth.h"

/* In voxels. */
#define DEPTH 0.7
#define HALF_WIDTH 0.7

/* The latest of the pieces that meet in a cell, or 0 if there is only one. */
static uint16_t seam_in(const sediment_chunk *chunk, varve_ivec3 cell) {
    uint16_t first = UINT16_MAX, last = 0;
    for (int corner = 0; corner < 8; corner++) {
        varve_ivec3 at = ivec3_add(cell, ivec3(corner & 1, corner >> 1 & 1, corner >> 2));
        if (sediment_inside(chunk, at.x, at.y, at.z) && sediment_bit(chunk, chunk->sculpted, at)) {
            uint16_t piece = chunk->piece[sediment_index(chunk, at.x, at.y, at.z)];
            first = piece < first ? piece : first;
            last = piece > last ? piece : last;
        }
    }
    return first < last ? last : 0;
}

static bool is_one_piece(const sediment_chunk *chunk, ibox box) {
    uint16_t first = chunk->piece[sediment_index(chunk, box.low.x, box.low.y, box.low.z)];
    IBOX_EACH(at, box) {
        if (chunk->piece[sediment_index(chunk, at.x, at.y, at.z)] != first) {
            return false;
        }
    }
    return true;
}

void smooth_find_seams(const sediment_chunk *chunk, uint32_t block) {
    varve_ivec3 origin = smooth_origin(chunk, block);
    if (is_one_piece(chunk, ibox_intersection(ibox_cube(origin, SMOOTH_SIDE),
                                              (ibox){.high = chunk->count}))) {
        return;
    }
    uint32_t *rows = varve_alloc(chunk->derived->memory, SMOOTH_LAYER, sizeof *rows);
    const ibox cells = ibox_cube(ivec3(0, 0, 0), SMOOTH_SIDE - 1);
    IBOX_EACH(cell, cells) {
        if (rows && seam_in(chunk, ivec3_add(origin, cell)) != 0) {
            ibox around = ibox_intersection(ibox_around(cell, 1), cells);
            IBOX_EACH(at, around) {
                rows[at.z * SMOOTH_SIDE + at.y] |= 1U << at.x;
            }
        }
    }
    chunk->derived->smooth->blocks[block].seams = rows;
}

static uint16_t seam_beside(const sediment_chunk *chunk, varve_ivec3 cell) {
    uint16_t latest = 0;
    for (int side = 0; side < 6; side++) {
        uint16_t piece = seam_in(chunk, sediment_across(cell, side));
        latest = piece > latest ? piece : latest;
    }
    return latest;
}

bool smooth_cut_seam(const sediment_chunk *chunk, varve_ivec3 cell, bool on_edge,
                     smooth_vertex *vertex) {
    uint16_t own = seam_in(chunk, cell),
             piece = own != 0 || on_edge ? own : seam_beside(chunk, cell);
    if (piece == 0) {
        return false;
    }
    const sediment_smooth *smooth = chunk->derived->smooth;
    float *at = vertex->position;
    varve_vec3 normal = varve_v3(vertex->normal[0], vertex->normal[1], vertex->normal[2]), across;
    double distance =
        smooth_shape_distance(&smooth->shapes[smooth->fractures[piece - 1]],
                              smooth_to_sculpt(chunk, varve_v3(at[0], at[1], at[2])), &across);
    varve_vec3 sideways = varve_advance(across, normal, -varve_dot(across, normal));
    double sine = varve_length(sideways);
    /* A fracture that runs along the surface cuts no groove. */
    if (sine < 0.25) {
        return false;
    }
    /* A shape that was added after the fracture meets it away from its boundary. */
    double wanted = own != 0 ? 0 : copysign(HALF_WIDTH, distance);
    double slide = fabs(distance) < 2.5 ? varve_clamp(wanted - distance / sine, -1.5, 1.5) : 0;
    varve_vec3 move =
        varve_advance(varve_scale(sideways, slide / sine), normal, own != 0 ? -DEPTH : 0);
    for (int axis = 0; axis < 3; axis++) {
        at[axis] += (float)(varve_component(move, axis) / varve_component(smooth->edges, axis));
    }
    return true;
}
