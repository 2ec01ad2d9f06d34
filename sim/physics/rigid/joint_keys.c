/* The keys of joints. */
#include "physics/rigid/joint_set.h"

static const char *const kind_names[] = {"ball", "hinge", "rope", NULL};

static bool check_joint(const void *record, varve_complaint *complaint) {
    const rigid_joint_def *def = record;
    if (def->body == def->other) {
        return varve_complain(complaint, &def->other, "a joint cannot tie a body to itself");
    }
    if (def->kind != RIGID_HINGE && (rigid_has_limits(def) || varve_length(def->axis) > 0)) {
        return varve_complain(complaint, &def->kind, "only a hinge has an axis and limits");
    }
    if (def->kind != RIGID_ROPE && (physics_is_given(def->to) || def->length >= 0)) {
        return varve_complain(complaint, &def->kind, "only a rope has \"to\" and a length");
    }
    if (def->kind == RIGID_HINGE && varve_length(def->axis) < 1e-9) {
        return varve_complain(complaint, &def->axis, "a hinge needs an axis");
    }
    if (def->kind == RIGID_ROPE && !physics_is_given(def->to)) {
        return varve_complain(complaint, &def->to,
                              "a rope needs \"to\", the point at its other end");
    }
    if (def->limits.x > def->limits.y) {
        return varve_complain(complaint, &def->limits, "the lower limit must come first");
    }
    return true;
}

/* The rows of a joint in a record, where `path` leads to it. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot be parenthesised */
#define JOINT_FIELDS(record, path)                                                                 \
    {VARVE_FIELD_AS("id", record, path id), .declares = "physics.joint", .required = true,         \
     .help = "The joint's name"},                                                                  \
    {VARVE_FIELD_AS("kind", record, path kind), .choices = kind_names,                             \
     .help = "A ball turns every way, a hinge about its axis, and a rope only pulls"},             \
    {VARVE_FIELD_AS("body", record, path body), .refers = "physics.body", .required = true,        \
     .help = "The body that it holds"},                                                            \
    {VARVE_FIELD_AS("other", record, path other), .refers = "physics.body",                        \
     .help = "The body at its other end; if left out, the world"},                                 \
    {VARVE_FIELD_AS("position", record, path position), VARVE_POSITION, .required = true,          \
     .help = "Where it is in the world at first; for a rope, its end on the body"},                \
    {VARVE_FIELD_AS("axis", record, path axis), VARVE_DIRECTION,                                   \
     .help = "A hinge's axis in the world at first"},                                              \
    {VARVE_FIELD_AS("limits", record, path limits), .unit = "deg", .min = -180, .max = 180,        \
     .initial_vector = PHYSICS_NOT_GIVEN,                                                          \
     .help = "The least and the greatest angle of a hinge, right-handed from where it starts"},    \
    {VARVE_FIELD_AS("to", record, path to), VARVE_POSITION, .initial_vector = PHYSICS_NOT_GIVEN,   \
     .help = "A rope's other end, in the world at first"},                                         \
    {VARVE_FIELD_AS("length", record, path length), .unit = "m", .initial = -1, .min = 0,          \
     .max = 1e8, .help = "A rope's length; if left out, the distance between its ends"},           \
    {VARVE_FIELD_AS("break_force", record, path break_force), .unit = "N", .initial = -1,          \
     .min = 0, .max = 1e18, .help = "It breaks in a frame in which it bears more than this"},      \
    {VARVE_FIELD_AS("collide", record, path collide),                                              \
     .help = "Whether the two bodies of a ball or a hinge collide; those of a rope always do"}
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

static const varve_field joint_fields[] = {JOINT_FIELDS(rigid_joint_def, )};

const varve_table rigid_joint_table = {VARVE_TABLE(rigid_joint_def, joint_fields),
                                       .check = check_joint};

#define STATE(key, member, most, text)                                                             \
    { VARVE_FIELD_AS(key, rigid_joint, member), .min = -(most), .max = (most), .help = (text) }

static const varve_field state_fields[] = {
    JOINT_FIELDS(rigid_joint, def.),
    STATE("anchor_a", sides[0].anchor, 1e8, "On the body"),
    STATE("axis_a", sides[0].axis, 2, "On the body"),
    STATE("mark_a", sides[0].mark, 2, "On the body"),
    STATE("anchor_b", sides[1].anchor, 1e8, "On the other"),
    STATE("axis_b", sides[1].axis, 2, "On the other"),
    STATE("mark_b", sides[1].mark, 2, "On the other"),
    STATE("impulse", impulse, 1e30, "At the anchor"),
    STATE("moment", moment, 1e30, "About the anchor"),
    STATE("limit_impulse", limit_impulse, 1e30, "Of a limit or a rope"),
};

const varve_table rigid_joint_state_table = {VARVE_TABLE(rigid_joint, state_fields)};

static const varve_field break_fields[] = {
    {VARVE_FIELD(varve_physics_break, position), .unit = "m", .help = "Where it held its body"},
    {VARVE_FIELD(varve_physics_break, force), .unit = "N",
     .help = "What it bore in its last frame"},
};

const varve_table rigid_break_table = {VARVE_TABLE(varve_physics_break, break_fields)};
