/* Rocks: formations that are cut into shards once, and then broken up for their resources. */
#ifndef ROCKS_ROCKS_H
#define ROCKS_ROCKS_H

#include "rocks/mend.h"
#include "rocks/outputs.h"
#include "rocks/state.h"

/* ---- Set-up ---------------------------------------------------------------------------------- */

/* One formation while it is being cut. What does not last comes from `scratch`. */
typedef struct rocks_quarry {
    varve_context *context;
    const rocks_params *params;
    rocks_formation *formation;
    varve_memory *scratch;
    rocks_mesh mesh;
    rocks_solid solid;
    rocks_cloud cloud;
    const uint32_t *first_shard; /* of each site, and one more */
    rocks_cutter **cutters;      /* one for each worker */
} rocks_quarry;

/* formation.c */
double rocks_ground_under(const rocks_state *rocks, const rocks_formation_def *def);
varve_status rocks_formation_create(rocks_state *rocks, const rocks_formation_def *def,
                                    uint32_t declared, double ground, rocks_formation **made);
void rocks_formation_destroy(rocks_state *rocks, rocks_formation *f);
void rocks_formation_refresh(const rocks_state *rocks, rocks_formation *f);
bool rocks_number_lumps(varve_memory *memory, rocks_lump_table *table);

/* varve_parallel in rounds, with progress between them. False if memory ran out in a task. */
bool rocks_parallel(rocks_quarry *quarry, const char *what, size_t count, varve_task *task,
                    void *user);

/* stone.c */
varve_status rocks_shape_stone(rocks_quarry *quarry);

/* A point in the mesh's coordinates, in the formation's. */
varve_vec3 rocks_place(const rocks_formation *f, varve_vec3 point);

/* looks.c */
enum { ROCKS_NO_MATERIAL = -1, ROCKS_CUT_MATERIAL = -2 };

/* How one corner of a triangle is drawn. */
typedef struct rocks_look {
    varve_vec3 uv, normal;
    int32_t material;
    bool has_uv; /* from the file */
} rocks_look;

bool rocks_tag_surface(const rocks_quarry *quarry, rocks_tagging *tagging);
void rocks_looks_of(const rocks_formation *f, const rocks_lump *lump, uint32_t triangle,
                    rocks_look looks[3]);

/* sites.c */
varve_status rocks_place_sites(rocks_quarry *quarry);
bool rocks_scatter(varve_memory *memory, const rocks_mesh *mesh, varve_bounds bounds,
                   uint64_t stream, size_t count, rocks_points *sites);

/* shards.c, links.c, pieces.c, spawns.c, hulls.c and springs.c */
varve_status rocks_cut_shards(rocks_quarry *quarry);
varve_status rocks_link_shards(rocks_quarry *quarry);
varve_status rocks_cut_pieces(rocks_quarry *quarry);
varve_status rocks_find_spawns(rocks_quarry *quarry);
varve_status rocks_fit_hulls(rocks_quarry *quarry);
bool rocks_make_springs(const rocks_quarry *quarry);
bool rocks_solid_of_lump(varve_memory *memory, const rocks_lump *lump, rocks_solid *solid,
                         rocks_keys *scratch);

/* Whether something of this volume is the whole of its bounding box, but for rounding. */
static inline bool rocks_fills_bounds(double volume, varve_bounds bounds) {
    varve_vec3 extent = bounds_extent(bounds);
    return volume >= extent.x * extent.y * extent.z * (1 - 1e-13);
}

/* The edges round one facet, added to a list. */
bool rocks_facet_outline(varve_memory *memory, const rocks_lump *lump, size_t facet,
                         rocks_edges *edges, rocks_keys *scratch);

/* ---- Running --------------------------------------------------------------------------------- */

static inline varve_vec3 rocks_shard_origin(const rocks_state *rocks, const rocks_formation *f,
                                            uint32_t shard) {
    return varve_advance(f->origin, rocks->down, f->drop[shard]);
}

/* Whether a link is whole, and joins two shards that stand. */
static inline bool rocks_is_intact(const rocks_formation *f, size_t link) {
    const uint32_t *ends = f->links.items[link].shards;
    return (f->status[ends[0]] | f->status[ends[1]] | f->broken[link]) == ROCKS_STANDING;
}

/* Where a shard now is. One that is not loose is only shifted, by `position`. */
typedef struct rocks_pose {
    bool loose;
    varve_vec3 position, pivot;
    varve_axes axes;
    varve_vec3 velocity, spin;
} rocks_pose;

/* roster.c */
varve_status rocks_add(void *state, const varve_call *call);
varve_status rocks_remove(void *state, const varve_call *call);
varve_status rocks_enlist(rocks_state *rocks, rocks_formation *f);
varve_bounds rocks_world_bounds(const rocks_formation *f);

/* Says that a formation's state has changed, which puts it among the busy ones. */
void rocks_touch(rocks_state *rocks, rocks_formation *f);

/* Finds the formations near a ray, or else a box, in the order of their indices. */
typedef struct rocks_nearby {
    const rocks_state *rocks;
    const varve_ray *ray;
    varve_bounds box;
    size_t next, count;
    uint32_t found[32];
} rocks_nearby;

rocks_formation *rocks_next_nearby(rocks_nearby *nearby);

/* state.c */
void rocks_visit(void *state, varve_visitor *visitor);

/* Works derived data out again: all of it, or what a load has outdated. */
varve_status rocks_derive(rocks_state *rocks, bool everything);

/* solids.c */
extern const varve_solids rocks_solids;

/* Lowers a hit to the nearest standing shard, and returns its formation or NULL. */
rocks_formation *rocks_cast(const rocks_state *rocks, const varve_ray *ray, varve_hit *hit);

/* Where a ray in the formation's frame meets one shard, if it may by `limit`. */
bool rocks_cast_shard(const rocks_formation *f, uint32_t index, const varve_ray *ray, double slack,
                      double limit, varve_hit *hit);
double rocks_slack(const rocks_formation *f, const varve_ray *ray);
bool rocks_gather_from(const rocks_formation *f, varve_bounds box, varve_part_sink *sink,
                       void *user);
varve_convex rocks_triangle_shape(const varve_vec3 corners[3]);

/* harvest.c. Here and below, `blast` is what threw it, or NULL. */
varve_status rocks_hit(void *state, const varve_call *call);
varve_status rocks_locate(rocks_state *rocks, varve_id follow, bool on_ground, varve_vec3 *point);

/* Cracks or bursts the row's shard. If a loose one goes, the caller must regroup. */
varve_status rocks_damage_shard(rocks_state *rocks, rocks_formation *f, double damage,
                                varve_rocks_blow row, const rocks_pose *pose,
                                const rocks_blast_args *blast);

/* Throws out a shard's pieces and reveals its resources, where it now is. */
varve_status rocks_burst(rocks_state *rocks, rocks_formation *f, uint32_t shard,
                         const rocks_pose *pose, const rocks_blast_args *blast);

/* resources.c */
varve_status rocks_collect(void *state, const varve_call *call);
varve_status rocks_reveal(rocks_state *rocks, varve_bounds box, uint32_t kind, varve_id formation,
                          const rocks_pose *from, const rocks_blast_args *blast);
varve_status rocks_damage_resource(rocks_state *rocks, size_t index, double damage,
                                   varve_rocks_blow row);
void rocks_push_resources(rocks_state *rocks, const rocks_blast_args *blast);

/* Takes away those that have fallen ROCKS_BOTTOMLESS. */
void rocks_lose_fallen_resources(rocks_state *rocks);

/* Its box, unturned, about where its centre now is. */
varve_bounds rocks_resource_box(const rocks_state *rocks, size_t index);

/* Lowers a hit to the nearest resource, and returns its index or SIZE_MAX. */
size_t rocks_cast_resources(const rocks_state *rocks, const varve_ray *ray, varve_hit *hit);

/* blast.c */
varve_status rocks_blast(void *state, const varve_call *call);
varve_vec3 rocks_blast_velocity(const rocks_blast_args *blast, varve_vec3 point);

/* debris.c */
varve_status rocks_throw_debris(rocks_state *rocks, rocks_formation *f, uint32_t shard,
                                const rocks_pose *pose, const rocks_blast_args *blast);
void rocks_expire_debris(rocks_state *rocks, rocks_formation *f, int32_t frame);
varve_id rocks_debris_id(const rocks_formation *f, uint32_t piece);

/* anchors.c */
void rocks_find_anchors(rocks_state *rocks, rocks_formation *f);
void rocks_follow_changes(rocks_state *rocks);

/* Says that a formation's stone has come or gone in a box of the world. */
void rocks_announce(rocks_state *rocks, const rocks_formation *f, varve_bounds box, bool grew);

/* stress.c */
void rocks_stress_prepare(const rocks_state *rocks, rocks_formation *f);
void rocks_bear_weight(rocks_state *rocks, rocks_formation *f);

/* collapse.c. A group that has fallen this many metres and met nothing is lost. */
#define ROCKS_BOTTOMLESS 1e4

/* Says that what holds a formation up has changed. */
void rocks_unsettle(rocks_state *rocks, rocks_formation *f);

/* Takes a shard from among those that stand. */
void rocks_unseat(rocks_state *rocks, rocks_formation *f, uint32_t shard, uint8_t status);

/* Lists in f->queue, and marks as reached, a shard and all that are linked to it. Returns how many.
 */
size_t rocks_flood_from(rocks_formation *f, uint32_t first);

/* Adds the lowest shard of each new group to `leaders`, which may be NULL. */
varve_status rocks_detach_unsupported(rocks_state *rocks, rocks_formation *f,
                                      rocks_indices *leaders);
varve_status rocks_fall(rocks_state *rocks, rocks_formation *f);

/* rubble.c */
#define ROCKS_EACH_MEMBER(shard, f, leader)                                                        \
    for (uint32_t shard = (leader); (shard) != ROCKS_NONE; (shard) = (f)->next_member[shard])

static inline bool rocks_leads(const rocks_formation *f, uint32_t shard) {
    return f->status[shard] == ROCKS_LOOSE && f->group[shard] == shard;
}

rocks_pose rocks_pose_of(const rocks_state *rocks, const rocks_formation *f, uint32_t shard);
rocks_pose rocks_pose_of_body(const varve_body *body, varve_vec3 pivot);
varve_vec3 rocks_pose_point(const rocks_pose *pose, varve_vec3 local);
varve_vec3 rocks_pose_velocity(const rocks_pose *pose, varve_vec3 point);

/* Makes a body of the pieces added since the last. It starts where `pose` has the pivot, moving
 * as that does and at def.velocity besides. */
bool rocks_add_piece(rocks_state *rocks, const rocks_lump *lump, bool box, varve_vec3 pivot);
varve_status rocks_add_body(rocks_state *rocks, varve_body_def def, const rocks_pose *pose,
                            varve_vec3 pivot);

/* Makes a group, and its body, of the loose shards that are the first `count` of f->queue. */
varve_status rocks_make_group(rocks_state *rocks, rocks_formation *f, size_t count,
                              const rocks_pose *pose);

/* Replaces a group that has lost shards or links with what is left of it. */
varve_status rocks_regroup(rocks_state *rocks, rocks_formation *f, uint32_t leader);

/* Has physics build a formation's hulls before they are needed, or let them go. */
varve_status rocks_hold_hulls(rocks_state *rocks, rocks_formation *f, bool hold);
varve_status rocks_derive_groups(rocks_state *rocks, rocks_formation *f);

/* Breaks the groups that have landed hard, and takes away what has fallen ROCKS_BOTTOMLESS. */
varve_status rocks_follow_bodies(rocks_state *rocks);
void rocks_clear_rubble(rocks_state *rocks, rocks_formation *f);

/* groups.c. These two fill rocks->found, in order. `others` is whether any body that is not a group
 * is awake. */
varve_status rocks_find_awake_groups(rocks_state *rocks, bool *others);
varve_status rocks_find_groups_near(rocks_state *rocks, const varve_ray *ray, double radius);

/* Lowers a hit to the nearest loose shard, and then sets its formation. */
varve_status rocks_cast_rubble(rocks_state *rocks, const varve_ray *ray, varve_hit *hit,
                               rocks_formation **formation);

/* views.c */
enum { ROCKS_ARRAY_COUNT = 44 };
extern const varve_array rocks_arrays[ROCKS_ARRAY_COUNT];
void rocks_publish(const void *state, varve_publisher *publisher);

static inline bool rocks_shows_parts(const rocks_formation *f) {
    return f->def->rubble || f->def->mesh_parts;
}

/* Whether a shard is drawn as its pieces. */
static inline bool rocks_shows_cracks(const rocks_formation *f, size_t shard) {
    return f->damage[shard] > 0 && f->info[shard + 1].first_piece > f->info[shard].first_piece;
}

/* check.c */
varve_status rocks_check(const void *state);

/* What must hold of loaded state before anything reads through it. */
varve_status rocks_check_indices(const rocks_state *rocks, bool everything);

#endif
