/* How whatever is solid, a subsystem or the host, answers queries. */
#ifndef VARVE_SOLIDS_H
#define VARVE_SOLIDS_H

#include <varve/shape.h>

/* What a solid does. A query asks for one of them, or for the last two together: all that blocks
 * motion, but a solid that holds in its exact shape and not as coarser colliders. */
enum {
    VARVE_BLOCKS_LIGHT = 1,
    VARVE_BLOCKS_MOTION = 2,
    VARVE_HOLDS = 4, /* a body inside it is stuck */
};

/* A query meets movers only if its mask has these too. The `id` is then the mover's, and `part` its
 * piece. A hull is gathered as its triangles and the largest sphere about its centre. */
enum { VARVE_BODIES = 8, VARVE_ACTORS = 16 };

/* The segment from `from` to from + along. Frozen, as are the next two. */
typedef struct varve_ray {
    varve_vec3 from, along;
} varve_ray;

/* The t of a ray that has met nothing. */
#define VARVE_MISS 2.0

/* The t of a ray that varve_try_cast has left to varve_cast. No hit is nearer. */
#define VARVE_UNANSWERED (-1.0)

typedef struct varve_hit {
    double t;          /* 0 to 1 along the ray, or VARVE_MISS */
    varve_vec3 normal; /* outward; zero for a ray that starts inside */
    varve_id id;       /* the entity, or varve_id_of a subsystem's name */
    uint64_t part;     /* which of its pieces; only its owner knows the meaning */
} varve_hit;

typedef struct varve_part {
    varve_convex shape;
    varve_id id;
    uint64_t part;
    /* A box's faces that lie against more of the solid, so that nothing can be touching them: bit
     * 2 * axis for the low face, and the next for the high one. 0 is always allowed. */
    uint32_t buried;
} varve_part;

/* Takes the parts that a query finds, and returns false to end it. */
typedef bool varve_part_sink(void *user, const varve_part *part);

/* windows.h defines `near` as nothing. After it, #undef near to name that member. */
#pragma push_macro("near")
#undef near

/* All but `try_cast` run on the thread that steps the world, one at a time, and `self` is the
 * subsystem's state or the host's pointer. What they answer, and in which order, must depend on the
 * authoritative state alone. A subsystem that cannot answer calls varve_fail. */
typedef struct varve_solids {
    uint32_t size;
    uint32_t mask; /* all that any of its solids does */

    /* Replaces each hit for which it has a strictly nearer one. Rays meet the exact surface. */
    void (*cast)(void *self, uint32_t mask, const varve_ray *rays, varve_hit *hits, size_t count);

    /* Gives the sink every convex part that touches the box, and perhaps some that are only near.
     * For motion the parts may overfill, as colliders do. Returns false if the sink did. */
    bool (*gather)(void *self, uint32_t mask, varve_bounds box, varve_part_sink *sink, void *user);

    /* Optional: a cheap test, for a box of any size, that is false only if nothing is there.
     * Without it, `gather` is asked. */
    bool (*near)(void *self, uint32_t mask, varve_bounds box);

    /* Optional: the height of the ground that `on_ground` measures from. */
    double (*ground)(void *self, double x, double z);

    /* Optional: `cast`, for several threads at once while no other callback runs. Where it would
     * have to change something first, as to fill a cache, it sets t to VARVE_UNANSWERED. */
    void (*try_cast)(void *self, uint32_t mask, const varve_ray *rays, varve_hit *hits,
                     size_t count);
} varve_solids;

#pragma pop_macro("near")

#endif
