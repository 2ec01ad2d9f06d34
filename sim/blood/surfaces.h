/* The polylines that drops hit, and the line cast against them. */
#ifndef VARVE_BLOOD_SURFACES_H
#define VARVE_BLOOD_SURFACES_H

#include "blood/plane.h"
#include "containers/hash_map.h"

enum { BLOOD_MAX_POINTS = 1000000 };

/* The most moves that are cast at once. */
enum { BLOOD_BATCH = 512 };

/* A segment is solid out to this distance all round, which closes every seam and corner. */
#define BLOOD_ZONE (BLOOD_SKIN / 2)

typedef struct blood_surface {
    varve_id id;
    VARVE_LIST(varve_vec2) points;
    bool on_ground;
} blood_surface;

typedef struct blood_segment {
    varve_vec2 start;
    varve_vec2 normal; /* on the side that a drop exactly on the line belongs to */
    double low, high;  /* how far it reaches from `start`, along the normal turned clockwise */
} blood_segment;

/* Where a move meets a surface or a solid. */
typedef struct blood_contact {
    double t;          /* along the move, or VARVE_MISS */
    varve_vec2 normal; /* towards the drop; zero if the drop is inside a solid */
    double gap;        /* from the surface, at the start of the move */
    double closing;    /* how much of that the whole move would take away */
    uint32_t segment;
    uint32_t carrier; /* see blood_carrier_number */
} blood_contact;

/* Square cells over a box. A point outside belongs to the nearest cell. */
typedef struct blood_lattice {
    varve_vec2 origin;
    double per_metre;
    int32_t columns, rows;
} blood_lattice;

typedef struct blood_link {
    uint32_t segment, next;
} blood_link;

/* The broad phase of the tuned kernels. */
typedef struct blood_grid {
    /* For each cell, a lower bound on the steps, diagonal ones included, that lead to a cell that
     * a segment is in. */
    blood_lattice fine;
    uint8_t *clearance;

    /* For each bin, the segments that are in it. */
    blood_lattice coarse;
    uint32_t *bin_starts;
    uint32_t *bin_segments;

    /* For each bin, a chain of those that came after the grid was built. Link 0 ends a chain. */
    uint32_t *bin_chains;
    VARVE_LIST(blood_link) links;
    blood_box room; /* within which they must lie */
} blood_grid;

typedef struct blood_line {
    varve_vec2 from, to;
} blood_line;

/* What observers see of the surfaces. Only they and a build bring it up to date, so that one change
 * does not pay for all the surfaces. */
typedef struct blood_drawing {
    bool current;
    VARVE_LIST(blood_line) lines;
    uint64_t hash;
} blood_drawing;

typedef struct blood_surfaces {
    VARVE_LIST(blood_surface) list; /* a removal leaves a gap, which has no points */
    hash_map places;                /* by id */
    size_t point_count;

    /* Derived, unless `stale`. */
    bool stale;
    VARVE_LIST(uint32_t) first_segments; /* one for each of the list */
    VARVE_LIST(blood_segment) segments;  /* in the list's order; nothing meets a removed one */
    blood_grid grid;
    blood_drawing *drawing;
    uint64_t stamp;

    /* What decides that the grid is better built again than edited. */
    bool outgrown;       /* a surface fell outside its room, so the next gets some to spare */
    size_t cells_edited; /* since the last refresh */
    size_t points_removed;
    uint64_t chained_casts; /* made while it had chains */
} blood_surfaces;

/* These two give the box that changed. */
varve_status blood_surfaces_add(blood_surfaces *surfaces, varve_context *context,
                                const blood_surface *surface, double plane_z, blood_box *changed);
bool blood_surfaces_remove(blood_surfaces *surfaces, const varve_context *context, varve_id id,
                           blood_box *changed);

/* Comes between changes and casts. */
varve_status blood_surfaces_refresh(blood_surfaces *surfaces, varve_context *context);

/* Closes the gaps in the list, which changes no answer. */
void blood_surfaces_pack(blood_surfaces *surfaces);

const blood_drawing *blood_surfaces_draw(const blood_surfaces *surfaces);

/* With `roomy`, it leaves space all round for more lines. */
varve_status blood_grid_build(blood_grid *grid, varve_memory *memory, const blood_line *lines,
                              size_t count, bool roomy);

/* The line must be within the grid's room. Adds the cells that were written to `cells`. */
varve_status blood_grid_insert(blood_grid *grid, varve_memory *memory, blood_line line,
                               uint32_t segment, size_t *cells);
void blood_grid_unchain(blood_grid *grid, blood_line line, uint32_t segment);

/* The first contact, or at a tie that of the first segment. The two give the same answer: one tries
 * every segment, and the other those in the bins on the way. */
blood_contact blood_cast_all(const blood_surfaces *surfaces, blood_line move);
void blood_cast_binned(const blood_surfaces *surfaces, const blood_line *moves,
                       blood_contact *contacts, size_t count);

/* Replaces the contact if the move meets this segment sooner. It goes by the distances of the two
 * rounded ends from the line, so the side on which a move ends is the side where the next starts.
 */
static inline void blood_cast_segment(const blood_segment *segments, uint32_t index,
                                      blood_line move, blood_contact *contact) {
    const blood_segment *segment = &segments[index];
    varve_vec2 start = blood_sub(move.from, segment->start);
    varve_vec2 end = blood_sub(move.to, segment->start);
    double signed_gap = blood_dot(segment->normal, start) + 0.0; /* which makes -0 into 0 */
    double side = copysign(1, signed_gap);
    double gap = fabs(signed_gap);
    double end_gap = side * blood_dot(segment->normal, end);
    if (end_gap >= varve_min(gap, BLOOD_ZONE)) {
        return;
    }
    double closing = gap - end_gap;
    double enter = varve_max((gap - BLOOD_ZONE) / closing, 0);
    double leave = varve_min((gap + BLOOD_ZONE) / closing, 1);
    varve_vec2 tangent = {segment->normal.y, -segment->normal.x};
    double along = blood_dot(tangent, start);
    double travel = blood_dot(tangent, end) - along;
    double first = along + travel * enter;
    double last = along + travel * leave;
    if (varve_max(first, last) < segment->low || varve_min(first, last) > segment->high) {
        return;
    }
    if (enter < contact->t || (enter == contact->t && index < contact->segment)) {
        *contact =
            (blood_contact){enter, blood_scale(segment->normal, side), gap, closing, index, 0};
    }
}

static inline size_t blood_lattice_size(const blood_lattice *lattice) {
    return (size_t)lattice->columns * (size_t)lattice->rows;
}

/* `place` is in cells from the origin. */
static inline int32_t blood_lattice_index(double place, int32_t count) {
    return (int32_t)varve_clamp(place, 0, count - 1);
}

static inline varve_vec2 blood_lattice_place(const blood_lattice *lattice, varve_vec2 point) {
    return blood_scale(blood_sub(point, lattice->origin), lattice->per_metre);
}

static inline varve_ivec2 blood_lattice_cell(const blood_lattice *lattice, varve_vec2 point) {
    varve_vec2 place = blood_lattice_place(lattice, point);
    return (varve_ivec2){blood_lattice_index(place.x, lattice->columns),
                         blood_lattice_index(place.y, lattice->rows)};
}

#endif
