/* Arrays: what a subsystem shows of itself to hosts, hashes, traces and pictures. */
#ifndef VARVE_VIEW_H
#define VARVE_VIEW_H

#include <varve/maths.h>

/* What an array's numbers mean, so that it can be drawn and exported by code that knows no
 * subsystem. Points are local: see varve_view_place. Where they have two coordinates, z is 0. */
typedef enum varve_role {
    VARVE_PLAIN,    /* numbers with no place */
    VARVE_GRID,     /* [z][y][x]: a value for each cell */
    VARVE_VOXELS,   /* a grid whose cells are solid where they are not 0 */
    VARVE_POINTS,   /* n x 2 or 3 */
    VARVE_BOXES,    /* n x 6: the low corner, then the high one */
    VARVE_STRANDS,  /* n x k x 2 or 3: lines through k points */
    VARVE_POLYGONS, /* n x 3 or 4 x 2 or 3: triangles or quads, anticlockwise from outside */
    VARVE_CELLS,    /* n x 8 x 3: hexahedra; bits 0, 1 and 2 of a corner's index are x, y and z */
    VARVE_SHAPES,   /* n x 10: centre, rotation, and the `half` and `radius` of a varve_convex */
    /* n x 3: triangles, anticlockwise from outside, as rows of the array NAME_vertices of the same
     * owner and part. That is m x 3, or m x 6 with a unit normal, which `spacing` does not stretch.
     */
    VARVE_INDEXED,
    /* n x 9: the origin, rotation and scale of each copy of a mesh. The mesh is m x 3 x 3, in the
       array whose name is this one's and "_mesh", of the same owner and part. */
    VARVE_INSTANCES,
} varve_role;

/* One row of a subsystem's table of arrays. Start it with VARVE_ARRAY. */
typedef struct varve_array {
    uint32_t size;
    const char *name;
    varve_element element;
    varve_role role;
    const char *unit;
    const char *help;
    bool derived;     /* a pure function of the authoritative state */
    bool self_hashed; /* `visit` accounts for it in the hash, so the core leaves it out */

    /* For pictures. An array is drawn if it has a colour, as 0xRRGGBB. `tint` may name an integer
     * array with a value for each row or voxel, which picks its colour: a block's type, a shard.
     * `palette` has the colours of the first values, of the tint or of the voxels; other values
     * vary `colour`. */
    uint32_t colour;
    const char *tint;
    const uint32_t *palette;
    size_t palette_count;
} varve_array;

#define VARVE_ARRAY(key, of_element, in_role)                                                      \
    .size = sizeof(varve_array), .name = (key), .element = (of_element), .role = (in_role)

enum { VARVE_MAX_RANK = 3, VARVE_BLOCK = 16 };

/* One array of one entity, valid until the world next changes. */
typedef struct varve_view {
    uint32_t size;
    const varve_array *array;
    varve_id id;   /* 0 for the subsystem's own */
    char part[48]; /* tells apart several views of one array and id: letters, digits, _ and - */

    uint32_t rank;
    size_t shape[VARVE_MAX_RANK];
    ptrdiff_t strides[VARVE_MAX_RANK]; /* in bytes; a subsystem leaves them 0 for packed data */
    const void *data;                  /* NULL if it is empty, or only to be had through `read` */

    /* For an array that is not kept whole: writes the elements from `low` up to but excluding
     * `high`, packed, and changes nothing. `source` and `source_key` are the subsystem's to use. */
    bool (*read)(const struct varve_view *view, const size_t low[], const size_t high[], void *out);
    const void *source;
    uint64_t source_key;

    varve_vec3 origin;   /* of local coordinates; a grid's low corner */
    varve_vec3 spacing;  /* metres to a local unit; a subsystem may leave it 0 for 1 */
    varve_vec3 rotation; /* degrees, about the origin */

    /* The world's stamp when the array last changed, or 0 for "assume that it did". A grid may also
     * have one for each block of VARVE_BLOCK cubed cells, as [z][y][x]. A stamp may be too new. */
    uint64_t stamp;
    const uint64_t *block_stamps;

    /* Filled in by the core. `owner` is the entity's name, or else the subsystem's. */
    const char *subsystem;
    const char *owner;
    uint64_t reset; /* the stamp of the last rebuild, or of a restore that changed everything */
} varve_view;

/* Copies the elements from `low` up to but excluding `high`, packed, wherever the view keeps them.
 * NULL stands for the start and the end. False if the subsystem could not read them. */
VARVE_API bool varve_view_read(const varve_view *view, const size_t low[], const size_t high[],
                               void *out);

VARVE_API size_t varve_view_elements(const varve_view *view);

/* Whether the array may have changed after the world had the stamp `since`, and if so a region,
 * from `low` up to but excluding `high`, that holds every change. */
VARVE_API bool varve_view_changed(const varve_view *view, uint64_t since, size_t low[],
                                  size_t high[]);

/* A local point, or a grid's x, y and z index, in the world: origin + rotated(point * spacing). */
VARVE_API varve_vec3 varve_view_place(const varve_view *view, varve_vec3 point);

#endif
