/* Rigid bodies that a subsystem or a plugin makes and owns, and that physics moves.
 *
 * Physics keeps all of a body's state, in hashes and snapshots too, so the owner keeps only its id.
 * These are for the thread that steps the world, from the commands of frame 0 on. Those that change
 * nothing may also be called from `rebuild` and `publish`. A subsystem of a stage before VARVE_MOVE
 * sees a body as the last frame left it. */
#ifndef VARVE_BODIES_H
#define VARVE_BODIES_H

#include <varve/subsystem.h>

enum { VARVE_MOST_PIECES = 10000 };

/* A convex piece of a body, in the body's frame: a shape, or the hull of some points, which the
 * shape's position and rotation then place. Frozen. */
typedef struct varve_piece {
    varve_shape shape;
    const varve_vec3 *points; /* NULL for a shape; a hull keeps at most 128 of them as corners */
    size_t point_count;
} varve_piece;

/* All is copied. The origin should be among the pieces: others see a box about it. */
typedef struct varve_body_def {
    uint32_t size;
    varve_id id; /* any number that no other mover has, such as a varve_mix of the owner's id */
    const varve_piece *pieces;
    size_t piece_count;
    varve_vec3 position;         /* of the origin */
    varve_axes axes;             /* all zeros for the world's */
    varve_vec3 velocity;         /* of the origin */
    varve_vec3 angular_velocity; /* radians a second, about the world's axes */
    double mass;                 /* it is spread evenly over the pieces */
    double bounce, friction, rolling_friction;
    varve_id name; /* the entity that its events name; with 0 it raises none of its own */
    bool debris;   /* actors and other debris pass through it */
    bool blocks_light;
    bool hidden; /* the owner draws it, so physics does not */
    bool ignores_debris;
} varve_body_def;

/* A body's hardest collision in the last step of physics. Frozen. */
typedef struct varve_impact {
    double speed; /* at which the two closed; 0 if there was none */
    varve_vec3 point;
    varve_vec3 impulse; /* on this body, in N s */
    varve_id other;
} varve_impact;

typedef struct varve_body {
    uint32_t size;       /* the caller sets it */
    varve_vec3 position; /* of the origin */
    varve_axes axes;
    varve_vec3 velocity; /* of the origin */
    varve_vec3 angular_velocity;
    varve_vec3 centre_of_mass; /* in the world */
    varve_impact impact;
    int32_t moved_frame; /* the last in which it was added or stepped */
    bool awake;          /* and not asleep, held by sediment, or stuck */
} varve_body;

/* Whether the world's physics has the rigid solver. It may be asked in `create` too. */
VARVE_API bool varve_bodies_available(const varve_context *context);

/* Pieces that are flat are left out. Bodies that start in each other part at 1 m/s or less, and
 * gain no speed by it. VARVE_BAD_INPUT, which does not fail the world, means that nothing was
 * added: there is no rigid solver or no room, the id is taken, a number is outside the range of its
 * scenario key, or no piece is left. */
VARVE_API varve_status varve_body_add(varve_context *context, const varve_body_def *def);

/* Wakes what lay against it. VARVE_BAD_INPUT if the caller has no such body. */
VARVE_API varve_status varve_body_remove(varve_context *context, varve_id id);

/* Builds the hulls of some pieces now, and holds them, so that a body of the same points costs
 * little to add later. It changes no result. Call it again with `hold` false to let them go. */
VARVE_API varve_status varve_pieces_hold(varve_context *context, const varve_piece *pieces,
                                         size_t count, bool hold);

/* These two take any body, whoever owns it, and are false if there is none. */
VARVE_API bool varve_body_get(const varve_context *context, varve_id id, varve_body *body);
VARVE_API bool varve_body_push(varve_context *context, varve_id id, varve_vec3 impulse,
                               varve_vec3 point);

/* These two give the caller's own bodies, in an order that must not reach a result: those that are
 * awake, and at least those within `radius` of a ray, which may have no length. The sink must
 * change no body. It may return false to stop, and then so do they. */
typedef bool varve_body_sink(void *user, varve_id id);
VARVE_API bool varve_bodies_awake(const varve_context *context, varve_body_sink *sink, void *user);
VARVE_API bool varve_bodies_near(varve_context *context, const varve_ray *ray, double radius,
                                 varve_body_sink *sink, void *user);

/* What the subsystem that moves bodies provides. `self` is its state. */
typedef struct varve_body_service {
    uint32_t size;
    bool (*available)(const void *params);
    varve_status (*add)(void *self, varve_id owner, const varve_body_def *def);
    varve_status (*remove)(void *self, varve_id owner, varve_id id);
    bool (*get)(const void *self, varve_id id, varve_body *body);
    bool (*push)(void *self, varve_id id, varve_vec3 impulse, varve_vec3 point);
    varve_status (*hold)(void *self, const varve_piece *pieces, size_t count, bool hold);
    bool (*each_awake)(const void *self, varve_id owner, varve_body_sink *sink, void *user);
    bool (*each_near)(void *self, varve_id owner, const varve_ray *ray, double radius,
                      varve_body_sink *sink, void *user);
} varve_body_service;

#endif
