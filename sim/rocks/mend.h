/* From triangles as an artist saved them to a solid that is fit to be cut. `memory` is scratch
 * space: what these functions leave in it goes when the caller destroys it. */
#ifndef ROCKS_MEND_H
#define ROCKS_MEND_H

#include "rocks/solid.h"

/* ---- seal.c ---------------------------------------------------------------------------------- */

/* The edges that have no reverse. */
bool rocks_open_edges(varve_memory *memory, const rocks_edges *edges, rocks_edges *open);

/* How far the ends of open edges may be moved. A cautious seal also keeps to a fraction of each
 * vertex's shortest open edge, so that it cannot wear away the rim of a real opening. */
typedef struct rocks_gap {
    double width;
    bool cautious;
} rocks_gap;

/* Makes one vertex of open ones that are near each other. */
bool rocks_weld_gaps(varve_memory *memory, rocks_solid *solid, rocks_gap gap);

/* Splits open edges at the open vertices that lie along them. */
bool rocks_stitch_gaps(varve_memory *memory, rocks_solid *solid, rocks_gap gap);

/* Replaces a draft with the triangles of a solid, whose vertices it takes. */
bool rocks_draft_of(varve_memory *memory, const rocks_solid *solid, double tolerance,
                    rocks_draft *draft);

/* ---- mend.c ---------------------------------------------------------------------------------- */

typedef struct rocks_repairs {
    size_t open_edges;   /* once vertices at the same point are one */
    size_t uneven_edges; /* of those, the ones round openings that are neither small nor flat */
    varve_vec3 uneven_at;
    size_t turned; /* triangles that faced against their neighbours */
    bool inside_out;
    size_t mirrored; /* shells that faced inward with no rock around them */
    double lost;     /* the area of surface that could be seen, but had no rock on either side */
    bool tangled;    /* its inside could not be worked out well, or in time */
} rocks_repairs;

/* The mean thickness, as a fraction of the diagonal, below which a mended mesh is suspect. */
#define ROCKS_SLIVER 4e-3

static inline void rocks_turn_over(rocks_triangle *triangle) {
    *triangle = (rocks_triangle){{triangle->corner[0], triangle->corner[2], triangle->corner[1]}};
}

/* Closes a mesh whose diagonal is `scale`, and makes it face outward. */
bool rocks_mend(varve_memory *memory, rocks_draft *draft, double scale, rocks_repairs *repairs);

/* ---- openings.c ------------------------------------------------------------------------------ */

/* Caps every opening of a solid. Its vertices, to which this may add, become a copy. */
bool rocks_plug_openings(varve_memory *memory, rocks_solid *solid, double scale,
                         rocks_repairs *repairs);

/* ---- shells.c -------------------------------------------------------------------------------- */

/* Sets `sides`, which start as 0, for the triangles of faces that have a back, and of those backs.
 */
enum { ROCKS_FRONT = 1, ROCKS_BACK };
bool rocks_find_two_sided(varve_memory *memory, const rocks_draft *draft, uint8_t *sides);

/* Turns over the closed shells that face inward and are not cavities, and counts them. */
bool rocks_turn_mirrored(varve_memory *memory, rocks_draft *draft, double scale, size_t *turned);

/* ---- unite.c --------------------------------------------------------------------------------- */

/* Leaves of a closed mesh only the surface of the space where its winding number is above zero. */
bool rocks_unite(varve_memory *memory, rocks_draft *draft, double scale, rocks_repairs *repairs);

/* ---- faces.c --------------------------------------------------------------------------------- */

/* A tag for each triangle, and whether a face of one tag may take in a triangle of another. */
typedef struct rocks_tagging {
    const int32_t *tags;
    bool (*alike)(const void *user, int32_t tag, int32_t other, const varve_vec3 corners[3]);
    const void *user;
} rocks_tagging;

/* Makes one face of neighbouring triangles that lie in a plane, and parts the surface wherever it
 * only touches itself. `tagging` may be NULL. */
bool rocks_solid_of(varve_memory *memory, const rocks_draft *draft, double scale,
                    const rocks_tagging *tagging, rocks_solid *solid);

#endif
