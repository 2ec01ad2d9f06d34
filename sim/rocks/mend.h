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
    size_t open_edges; /* once vertices at the same point are one */
    size_t left_open;  /* if not 0, the mesh could not be closed */
    varve_vec3 left_open_at;
    size_t turned; /* triangles that faced against their neighbours */
    bool inside_out;
    size_t hollow; /* triangles that face inward with no rock around them */
    bool tangled;  /* its inside could not be worked out well, or in time */
} rocks_repairs;

/* Closes a mesh whose diagonal is `scale`, and makes it face outward. */
bool rocks_mend(varve_memory *memory, rocks_draft *draft, double scale, rocks_repairs *repairs);

/* ---- unite.c --------------------------------------------------------------------------------- */

/* Leaves of a closed mesh only the surface of the space where its winding number is above zero. */
bool rocks_unite(varve_memory *memory, rocks_draft *draft, double scale, rocks_repairs *repairs);

/* ---- faces.c --------------------------------------------------------------------------------- */

/* Makes one face of neighbouring triangles that lie in a plane, and parts the surface wherever it
 * only touches itself. */
bool rocks_solid_of(varve_memory *memory, const rocks_draft *draft, double scale,
                    rocks_solid *solid);

#endif
