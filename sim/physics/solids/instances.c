/* Queries against one instance of a mesh: they go into the mesh's coordinates, and what they find
 * comes back into the world's. */
#include "geometry/convex.h"
#include "geometry/ray_box.h"
#include "physics/physics.h"

static varve_vec3 direction_in_mesh(const physics_solid *solid, varve_vec3 direction) {
    return varve_scale(varve_unrotate(&solid->shape.axes, direction), 1 / solid->scale);
}

static varve_vec3 point_in_mesh(const physics_solid *solid, varve_vec3 point) {
    return direction_in_mesh(solid, varve_sub(point, solid->shape.centre));
}

static varve_vec3 point_in_world(const physics_solid *solid, varve_vec3 point) {
    return varve_advance(solid->shape.centre, varve_rotate(&solid->shape.axes, point),
                         solid->scale);
}

varve_bounds physics_instance_bounds(const physics_solid *solid) {
    const triangle_tree *tree = &solid->mesh->tree;
    varve_bounds padded = varve_bounds_grow(tree->bounds, tree->padding);
    varve_convex box = {.kind = VARVE_BOX,
                        .centre = point_in_world(solid, tree->centre),
                        .half = varve_scale(bounds_extent(padded), solid->scale / 2),
                        .axes = solid->shape.axes};
    return varve_convex_bounds(&box);
}

bool physics_cast_instance(const physics_solid *solid, const varve_ray *ray, varve_hit *hit) {
    const varve_axes *axes = &solid->shape.axes;
    varve_ray local = {point_in_mesh(solid, ray->from), direction_in_mesh(solid, ray->along)};
    varve_vec3 up = {axes->x.y, axes->y.y, axes->z.y};
    if (!triangle_tree_cast(&solid->mesh->tree, &local, up, hit)) {
        return false;
    }
    /* Adding zero turns the negative zeros, which would show in events, into plain ones. */
    hit->normal = varve_add(varve_rotate(axes, hit->normal), varve_v3(0, 0, 0));
    return true;
}

typedef struct gathering {
    const physics_solid *solid;
    varve_id id;
    varve_bounds box;
    varve_vec3 inverse; /* of the box's way */
    varve_part_sink *sink;
    void *user;
} gathering;

static bool offer_triangle(void *user, const triangle_tree_entry *entry) {
    const gathering *query = user;
    varve_part part = {.shape.kind = VARVE_TRIANGLE, .id = query->id, .part = entry->triangle};
    for (int i = 0; i < 3; i++) {
        part.shape.corners[i] =
            point_in_world(query->solid, query->solid->mesh->tree.vertices[entry->vertices[i]]);
    }
    varve_bounds own = varve_bounds_grow(varve_convex_bounds(&part.shape), PHYSICS_SOLID_PADDING);
    return !ray_box_sweeps(&query->box, query->inverse, &own) || query->sink(query->user, &part);
}

bool physics_gather_instance(const physics_solid *solid, varve_id id, varve_bounds box,
                             varve_vec3 along, varve_part_sink *sink, void *user) {
    const varve_axes *axes = &solid->shape.axes;
    const varve_axes spread = {convex_abs(axes->x), convex_abs(axes->y), convex_abs(axes->z)};
    varve_vec3 size = bounds_extent(varve_bounds_grow(box, PHYSICS_SOLID_PADDING));
    varve_vec3 half = varve_scale(varve_unrotate(&spread, size), 0.5 / solid->scale);
    varve_vec3 centre = point_in_mesh(solid, bounds_centre(box));
    gathering query = {solid, id, box, ray_box_inverse(along), sink, user};
    return triangle_tree_search(&solid->mesh->tree,
                                (varve_bounds){varve_sub(centre, half), varve_add(centre, half)},
                                direction_in_mesh(solid, along), offer_triangle, &query);
}
